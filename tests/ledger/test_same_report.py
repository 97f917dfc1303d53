"""Wherever the books are kept, and however little of them is read, the report is the same."""

import random
from datetime import date, timedelta

import pytest
from book_sources import EVERYTHING, TODAY, InMemory, as_files, awkward_books, in_host, report_from, stored
from duegraph.ledger.batch import ReadOptions
from duegraph.ledger.importing import import_files, undo_import
from duegraph.ledger.scratch import from_files
from duegraph.ledger.stored import StoredLedger
from duegraph.receivables.books import Customer, Query
from duegraph.receivables.policy import Policy
from duegraph.storage import book_change, book_summary
from duegraph.storage.book_doubts import mark_loose, raise_doubts
from duegraph.storage.book_settling import INVOICES, settle
from duegraph.storage.book_sql import rewriting
from duegraph.storage.company import Company
from msgspec import structs

DAYS = (TODAY, date(2026, 7, 31))


def assert_same(source, books, seed):
    whole = InMemory(acme=books).source("acme")
    for as_of in DAYS:
        assert report_from(source, as_of) == report_from(whole, as_of), f"seed {seed}, as of {as_of}"
    assert source.customers() == whole.customers()
    account, expected = (each.account(Customer("Alder")) for each in (source, whole))
    assert (unseen(account.invoices), account.payments) == (expected.invoices, expected.payments), seed
    assert unseen(source.find("A-3")) == whole.find("A-3")


def unseen(invoices):
    return [structs.replace(invoice, seen_on=None) for invoice in invoices]


def test_files_give_the_report_of_the_whole_books():
    for seed in range(40):
        books = awkward_books(seed)
        with from_files(as_files(books), ReadOptions(), Policy(), TODAY) as source:
            assert_same(source, books, seed)


def test_storage_gives_it_with_other_companies_beside(company):
    companies = {seed: Company(company.database, f"c{seed}") for seed in range(100, 112)}
    for seed, each in companies.items():
        import_files(each, as_files(awkward_books(seed)), ReadOptions(), today=TODAY)
    for seed, each in companies.items():
        assert_same(StoredLedger(each), awkward_books(seed), seed)


def test_a_mapping_gives_it_with_another_company_beside(host_url, tmp_path):
    for seed in range(200, 240 if host_url.startswith("sqlite") else 215):
        books, others = awkward_books(seed), awkward_books(seed, 60)
        others["invoices"] = [row | {"amount": row["amount"] + 1} for row in others["invoices"]]
        with in_host(host_url, tmp_path, acme=books, ACME=others) as mapping:
            assert_same(mapping.source("acme"), books, seed)


def test_a_search_passes_over_what_was_settled_long_ago(company, host_url, tmp_path):
    row = {"customer": "Alder", "currency": "USD", "due_date": date(2026, 1, 31)}
    books = {
        "invoices": [row | {"number": f"N{n}", "amount": n} for n in range(1, 50)],
        "payments": [{"invoice": f"N{n}", "amount": n, "date": date(2026, 2, 1)} for n in range(2, 50)],
    }
    import_files(company, as_files(books), ReadOptions(), today=TODAY)
    with in_host(host_url, tmp_path, acme=books) as mapping:
        for source in (StoredLedger(company), mapping.source("acme")):
            found = source.search(Query(date(2026, 8, 31)))
            assert ([invoice.number for invoice in found.invoices], found.payments) == (["N1"], [])


@pytest.mark.parametrize("small", [20_000, 0], ids=["as small imports", "as large imports"])
def test_a_search_stays_right_through_imports_corrections_and_undoing(company, monkeypatch, small):
    monkeypatch.setattr(book_change, "_SMALL", small)
    for seed in range(25 if company.database.is_sqlite else 5):
        dice, each, history = random.Random(seed), Company(company.database, f"c{seed}"), []
        source, today = StoredLedger(each), TODAY
        for step in range(7):
            today += timedelta(dice.choice((0, 20)))
            if len(history) > 1 and dice.random() < 0.3:
                history.pop()
                undo_import(each)
                assert stored(each) == history[-1], (seed, step)
            else:
                books = part_of(awkward_books(seed), dice, first=not history)
                complete = "invoices" in books and dice.random() < 0.25
                import_files(each, as_files(books), ReadOptions(), today=today, open_items=complete)
                history.append(stored(each))
            for as_of in (today, DAYS[1]):
                whole = report_from(source, as_of, today, query=EVERYTHING)
                assert report_from(source, as_of, today) == whole, (seed, step)
            assert_as_if_worked_out_afresh(each, (seed, step))


def assert_as_if_worked_out_afresh(company, where):
    """The same summary and loose payments, and no invoice taken for settled any sooner."""

    def standing(sql):
        days = sql.rows(f"SELECT pk, settled_on, undated FROM {INVOICES} ORDER BY pk")
        loose = sql.rows("SELECT pk FROM book_payments WHERE company = :company AND loose ORDER BY pk")
        return days, loose, book_summary.load(sql)

    with rewriting(company) as sql:
        kept, *rest = standing(sql)
        settle(sql, INVOICES)
        mark_loose(sql)
        raise_doubts(sql, book_summary.refresh(sql))
        fresh, *expected = standing(sql)
        sql.connection.rollback()
    assert rest == expected, where
    for one, other in zip(kept, fresh, strict=True):
        assert one == other or (str(one[1]), one[2]) == ("9999-12-31", other[2]), where


def part_of(books, dice, *, first):
    """Some of the rows of some of the files, a few of them corrected."""
    kinds = {"invoices" if first else "payments", *dice.sample(sorted(books), 2)}
    if not books["payments"]:
        kinds.add("invoices")
    part = {kind: [dict(row) for row in books[kind] if dice.random() < 0.7] for kind in sorted(kinds)}
    for row in part.get("invoices", ()):
        row.setdefault("instalment", None)
        if dice.random() < 0.15:
            row |= dice.choice([{"amount": 2200}, {"status": "paid"}, {"status": "void"}, {"status": "open"}])
        elif dice.random() < 0.03:
            row |= dice.choice([{"customer": "Gum"}, {"issue_date": date(2025, 1, 1)}])
    return part


def test_a_settled_invoice_is_read_when_a_payment_names_it_in_another_spelling(company, host_url, tmp_path):
    paid = {"customer": "x", "currency": "JPY", "amount": 100, "due_date": date(2026, 1, 31)}
    books = {
        "invoices": [{**paid, "number": "00A1", "paid_date": date(2026, 1, 31)}],
        "payments": [{"invoice": "a1", "date": date(2026, 1, 31), "amount": 100}],
    }
    import_files(company, as_files(books), ReadOptions(), today=TODAY)
    with in_host(host_url, tmp_path, acme=books) as mapping:
        for source in (StoredLedger(company), mapping.source("acme")):
            assert report_from(source).left_out == []
