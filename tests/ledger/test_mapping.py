"""A billing product's own database, read in place."""

import socket
import traceback
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
import sqlalchemy as sa
from book_sources import TODAY, execute, overdue, report_from, write_mapping
from duegraph.errors import InputError, LedgerError, NotFoundError
from duegraph.ledger.host import Reader
from duegraph.ledger.mapping import open_mapping
from duegraph.receivables.books import Query
from duegraph.receivables.policy import Policy

DOCS = Path(__file__).parents[2] / "docs"
INVOICES = "SELECT tenant AS company, number, 'x' AS customer, due_date, amount, 'USD' AS currency FROM bills"
PAYMENTS = "SELECT tenant AS company, invoice, day AS date, amount FROM paid"


@pytest.fixture
def mapped(host_url, tmp_path):
    """Makes the tables with these rows, and opens a mapping onto them."""
    opened = []

    def make(bills, paid="", *, tenant="VARCHAR(40)", amount="NUMERIC(12, 2)", day="DATE", **selects):
        common = f"tenant {tenant}, amount {amount}"
        execute(
            host_url,
            f"CREATE TABLE bills ({common}, number VARCHAR(20), due_date {day})",
            f"CREATE TABLE paid ({common}, invoice VARCHAR(20), day {day})",
            f"INSERT INTO bills VALUES {bills}",
            *([f"INSERT INTO paid VALUES {paid}"] if paid else []),
        )
        path = write_mapping(tmp_path, host_url, **{"invoices": INVOICES, "payments": PAYMENTS, **selects})
        opened.append(open_mapping(path))
        return opened[-1]

    yield make
    for mapping in opened:
        mapping.close()


def test_the_documented_mapping_reviews_the_documented_schema(host_url, monkeypatch):
    execute(host_url, *(DOCS / "examples/billing.sql").read_text().split(";\n")[:-1])
    monkeypatch.setenv("BILLING_DATABASE_URL", host_url)
    with open_mapping(DOCS / "examples/billing.toml") as mapping:
        assert mapping.check("1") == []
        source = mapping.source("1")
        assert source.settings() == {"name": "Harbor Print", "time_zone": "America/New_York"}
        assert overdue(source) == {"INV-2": Decimal("500.50"), "INV-3": 450}
        lines = report_from(source).invoices
        assert [(line.id, line.finding) for line in lines] == [("101", "part_paid"), ("102", "needs_review")]
        assert overdue(mapping.source("2")) == {"INV-1": 777}
        with pytest.raises(NotFoundError, match="no company '3'"):
            overdue(mapping.source("3"))


@pytest.mark.parametrize("name", ["billing.toml", "api_ledger.py"])
def test_the_manual_shows_the_examples_as_they_are(name):
    assert (DOCS / "examples" / name).read_text() in (DOCS / "ledgers.md").read_text()


def test_a_text_company_is_only_itself_whatever_the_collation(mapped, host_url):
    names = ["acme", "ACME", "acme ", "ácme", "0"]
    rows = ", ".join(f"('{name}', {at + 1}, 'N{at}', '2026-08-31')" for at, name in enumerate(names))
    tenant = "TEXT COLLATE NOCASE" if host_url.startswith("sqlite") else "VARCHAR(40)"
    mapping = mapped(rows, "('ACME', 1, 'N0', '2026-01-01')", tenant=tenant)
    assert (overdue(mapping.source("acme")), overdue(mapping.source("0"))) == ({"N0": 1}, {"N4": 5})
    for stranger in ("Acme", "acm%", "' OR '1'='1"):
        with pytest.raises(NotFoundError, match="no invoices for company"):
            overdue(mapping.source(stranger))


def test_an_integer_company_is_not_any_text_that_starts_like_it(mapped):
    mapping = mapped("(42, 1, 'A', '2026-08-31'), (0, 2, 'B', '2026-08-31')", tenant="INTEGER")
    assert overdue(mapping.source("42")) == {"A": 1}
    for stranger in ("42abc", "042", "42.0", "default", "9" * 19):
        with pytest.raises(NotFoundError):
            overdue(mapping.source(stranger))


def test_a_company_may_be_a_uuid(mapped, host_url):
    one, other = (f"1b4e28ba-2fa1-41d2-883f-0016d3cca42{digit}" for digit in "78")
    tenant = "TEXT" if host_url.startswith("sqlite") else "UUID"
    mapping = mapped(f"('{one}', 1, 'A', '2026-08-31'), ('{other}', 2, 'B', '2026-08-31')", tenant=tenant)
    assert overdue(mapping.source(one)) == {"A": 1}
    with pytest.raises(NotFoundError):
        overdue(mapping.source("default"))


def test_a_company_may_be_a_constant(mapped):
    mapping = mapped("('a', 1, 'A', '2026-08-31')", invoices=INVOICES.replace("tenant", "7"))
    assert overdue(mapping.source("7")) == {"A": 1}


def test_a_payment_for_a_number_in_another_case_settles_it_as_in_a_file(mapped):
    mapping = mapped("('a', 5, 'INV', '2026-01-31')", "('a', 5, 'inv', '2026-02-01')")
    assert overdue(mapping.source("a")) == {}


def test_the_hosts_sql_is_run_as_written(mapped, host_url):
    cast = "amount::numeric" if host_url.startswith("postgresql") else "amount"
    select = f"""WITH mine AS (SELECT * FROM bills WHERE number LIKE 'A%' AND number <> ':company %s ?')
        SELECT tenant AS company, number, '10%(x)s 12:30' AS customer, due_date, {cast} AS amount
        FROM mine -- the last line is a comment"""
    mapping = mapped(
        "('a', 1, 'A1', '2026-08-31'), ('a', 2, 'B', '2026-08-31')", invoices=select, currency="usd"
    )
    [line] = report_from(mapping.source("a")).invoices
    assert (line.number, line.customer, line.currency) == ("A1", "10%(x)s 12:30", "USD")


@pytest.mark.parametrize("amount", ["DOUBLE PRECISION", "VARCHAR(20)"])
def test_amounts_may_be_floats_or_text(mapped, amount):
    paid = (
        "('a', '0.1', 'A', '2026-02-01'), ('a', '0.2', 'A', '2026-02-01'), ('a', '99.99', 'B', '2026-02-01')"
    )
    mapping = mapped("('a', '0.3', 'A', '2026-01-31'), ('a', '100', 'B', '2026-01-31')", paid, amount=amount)
    assert overdue(mapping.source("a")) == {"B": Decimal("0.01")}


def test_a_timestamp_counts_on_its_day(mapped):
    paid = "('a', 5, 'A', '2026-08-31 23:59:00'), ('a', 6, 'B', '2026-09-01 00:00:00')"
    bills = "('a', 5, 'A', '2026-07-31 09:00:00'), ('a', 6, 'B', '2026-07-31 09:00:00')"
    assert overdue(mapped(bills, paid, day="TIMESTAMP").source("a"), date(2026, 8, 31)) == {"B": 6}


@pytest.mark.parametrize("host_url", ["postgresql"], indirect=True)
def test_an_instant_counts_on_the_companys_day(mapped):
    mapping = mapped("('a', 5, 'A', '2026-07-31')", "('a', 5, 'A', '2026-08-31 16:00Z')", day="TIMESTAMPTZ")
    for zone, expected in (("Asia/Tokyo", {"A": 5}), ("UTC", {})):
        assert overdue(mapping.source("a", Policy(time_zone=zone)), date(2026, 8, 31)) == expected


def test_a_paid_date_beside_a_status_of_part_paid_settles_nothing(mapped):
    select = INVOICES.replace("number,", "number, 'partially paid' AS status, due_date AS paid_date,")
    assert overdue(mapped("('a', 5, 'A', '2026-01-31')", invoices=select).source("a")) == {"A": 5}


def test_dates_that_do_not_sort_as_dates_are_refused(mapped):
    mapping = mapped("('a', 5, 'A', '2026-07-31')", "('a', 5, 'A', '10/05/2026')", day="VARCHAR(20)")
    with pytest.raises(InputError, match="payments SELECT gives '10/05/2026' for a date"):
        overdue(mapping.source("a"))


def test_the_connection_cannot_write(mapped):
    mapping = mapped("('a', 1, 'A', '2026-08-31')")
    with pytest.raises(LedgerError, match=r"(?i)read.?only"), mapping._host.reading() as reader:
        reader.rows("DELETE FROM bills")
    assert overdue(mapping.source("a")) == {"A": 1}


def test_a_search_is_one_reading_though_the_host_writes_meanwhile(mapped, host_url, monkeypatch):
    mapping = mapped("('a', 100, 'A', '2026-08-31')", "('a', 1, 'A', '2026-09-01')")
    if host_url.startswith("sqlite"):
        execute(host_url, "PRAGMA journal_mode = WAL")
    rows = Reader.rows

    def pay_after_each_query(reader, statement):
        found = rows(reader, statement)
        execute(host_url, "INSERT INTO paid VALUES ('a', 1, 'A', '2026-09-02')")
        return found

    monkeypatch.setattr(Reader, "rows", pay_after_each_query)
    assert len(mapping.source("a").search(Query(TODAY)).payments) == 1
    assert len(mapping.source("a").search(Query(TODAY)).payments) > 2


def test_one_mapping_serves_many_companies_at_once(mapped):
    mapping = mapped(", ".join(f"('c{n}', {n}, 'A', '2026-08-31')" for n in range(1, 9)))
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda n: overdue(mapping.source(f"c{n}")), range(1, 9)))
    assert found == [{"A": n} for n in range(1, 9)]


def test_check_tells_every_problem(mapped):
    mapping = mapped(
        "('a', 1, 'A', '2026-08-31')",
        invoices=INVOICES.replace("tenant AS company", "due_date AS issued_date"),
        payments="SELECT * FROM nowhere",
        credits=INVOICES.replace("number, 'x'", "'odd' AS status, 'x'").replace(
            "due_date", "due_date AS date"
        ),
    )
    problems = mapping.check()
    for expected, problem in zip(
        ("no column company", "meant to be issue_date", "nowhere", "odd"), problems, strict=True
    ):
        assert expected in problem
    with pytest.raises(InputError, match="no column company"):
        mapping.source("a").find("A")


@pytest.mark.parametrize("host_url", ["sqlite", "postgresql"], indirect=True)
def test_check_notices_cents_lost_to_integer_division(mapped):
    select = INVOICES.replace("amount", "amount / 100 AS amount")
    [problem] = mapped("('a', 199, 'A', '2026-08-31')", amount="INTEGER", invoices=select).check()
    assert "Divide by 100.0" in problem


@pytest.mark.parametrize("scheme", ["postgresql", "mariadb"])
def test_no_error_shows_the_password(scheme, tmp_path, monkeypatch):
    monkeypatch.setenv("SECRET", "hunter@2/x")
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unanswered.getsockname()[1]}/billing"
        for url in (f"{scheme}://me:${{SECRET}}@{place}", f"{scheme}://me:x@hunter@{place}"):
            with pytest.raises((LedgerError, InputError)) as caught:
                open_mapping(write_mapping(tmp_path, url, invoices=INVOICES)).source("a").customers()
            assert "hunter" not in "".join(traceback.format_exception(caught.value, limit=0))


def test_a_sqlite_file_is_found_beside_the_mapping_and_never_created(tmp_path):
    with open_mapping(write_mapping(tmp_path, "sqlite:///billing.db", invoices=INVOICES)) as mapping:
        assert "Cannot read" in mapping.check()[0]
        assert not (tmp_path / "billing.db").exists()
        execute(sa.URL.create("sqlite", database=str(tmp_path / "billing.db")), "CREATE TABLE other (a)")
        assert "no such table: bills" in mapping.check()[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[ledger", "not a TOML file"),
        ("url = 'x'", r"one table, \[ledger\]"),
        ("[ledger]\nurl = 'sqlite:///a'", "needs `invoices`"),
        ("[ledger]\nurl = 'sqlite:///a'\ninvoices = 'x'\npayment = 'x'", "no key 'payment'"),
        ("[ledger]\nurl = 5\ninvoices = 'x'", "url must be a string"),
        ("[ledger]\nurl = '${NOT_SET_ANYWHERE}'\ninvoices = 'x'", "NOT_SET_ANYWHERE, which is not set"),
        ("[ledger]\nurl = 'oracle://a/b'\ninvoices = 'x'", "must be sqlite"),
    ],
)
def test_a_faulty_mapping_file_is_refused_with_the_reason(tmp_path, text, message):
    (tmp_path / "map.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        open_mapping(tmp_path / "map.toml")


def test_deposits_with_no_currency_are_in_the_only_one_that_is_billed(mapped):
    deposits = "SELECT tenant AS company, day AS date, 'x' AS payer, amount FROM paid"
    mapping = mapped("('a', 100, 'N', '2026-08-31')", "('a', 40, 'N', '2026-09-01')", deposits=deposits)
    assert [row.currency for row in mapping.source("a").search(Query(TODAY)).deposits] == ["USD"]
