"""An engineer's own API behind search and read_detail."""

import runpy
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from book_sources import TODAY, InMemory, overdue, report_from
from duegraph.errors import InputError, LedgerError, NotFoundError
from duegraph.receivables.books import Query
from duegraph.receivables.policy import Policy

INVOICE = {"number": "A", "customer": "x", "due_date": "2026-08-31", "amount": 100, "currency": "JPY"}


def test_the_documented_ledger_is_asked_again_for_what_it_skipped():
    from duegraph import Client

    example = runpy.run_path(str(Path(__file__).parents[2] / "docs/examples/api_ledger.py"))
    common = {"client": {"id": 10, "name": "Alder"}, "issued_on": "2026-08-01", "due_on": "2026-08-31"}
    asked = []

    def get(path, open_since=None, invoice_ids=None):
        if path == "/tenants/1/invoices":
            paid = [{"on": "2026-09-05", "cents": 30000}]
            return [
                common
                | {"id": id, "number": f"INV-{id}", "currency": "USD", "total_cents": cents, "payments": paid}
                for id, cents in ((1, 80050), (2, 45000))
            ]
        asked.append(invoice_ids)
        comments = [{"invoice_id": 2, "on": "2026-09-12", "body": "Short delivery."}] * (invoice_ids == ["2"])
        return {"comments": comments, "skipped_ids": invoice_ids[1:]}

    with Client(company="1", ledger=example["BillingApi"](get), today=TODAY) as client:
        report = client.run().to_dict()["report"]
    assert asked == [["1", "2"], ["2"]]
    assert [(row["outstanding"], row["finding"]) for row in report["invoices"]] == [
        ("500.50", "part_paid"),
        ("150.00", "needs_review"),
    ]


def test_amounts_and_dates_may_be_native_values_or_text():
    rows = [
        INVOICE | {"number": number, "amount": amount, "due_date": due, "currency": "USD"}
        for number, amount, due in ((1, 0.1, date(2026, 8, 1)), (2, "2.50", "2026-08-02T10:00:00"))
    ]
    assert overdue(InMemory(a={"invoices": rows}).source("a")) == {"1": Decimal("0.1"), "2": Decimal("2.5")}


def test_the_companys_currency_stands_in_where_rows_give_none():
    ledger = InMemory(a={"invoices": [{key: INVOICE[key] for key in INVOICE if key != "currency"}]})
    assert report_from(ledger.source("a", Policy(currency="EUR"))).invoices[0].currency == "EUR"


def test_an_unknown_company_is_an_error_but_one_that_is_owed_nothing_is_not():
    class OpenOnly(InMemory):
        def search(self, company, since):
            return super().search(company, since) if since <= date(2026, 2, 1) else {"invoices": []}

    ledger = OpenOnly(a={"invoices": [INVOICE | {"paid_date": "2026-02-01"}]})
    assert overdue(ledger.source("a")) == {}
    with pytest.raises(NotFoundError):
        overdue(ledger.source("b"))


def test_deposits_widen_the_search_to_the_payments_that_may_record_them():
    asked = []

    class Listening(InMemory):
        def search(self, company, since):
            asked.append(since)
            return super().search(company, since)

    deposit = {"date": "2026-06-10", "payer": "x", "amount": 5, "currency": "JPY"}
    Listening(a={"invoices": [INVOICE], "deposits": [deposit]}).source("a").search(Query(TODAY))
    assert asked == [TODAY, date(2026, 6, 3)]


@pytest.mark.parametrize(
    ("books", "message"),
    [
        ({"invoices": [INVOICE | {"paid_on": "2026-09-01"}]}, "'paid_on'.* is not a column"),
        ({"invoices": [{"number": "A"}]}, "customer, due_date, amount is missing"),
        ({"invoices": [INVOICE, INVOICE | {"amount": None}]}, "amount"),
        ({"invoices": [INVOICE | {"due_date": "2026-02-30"}]}, "2026-02-30"),
        ({"invoices": [("A", "x")]}, "must be a dict"),
        ({"invoices": [INVOICE], "payment": []}, "keys among: invoices, payments"),
    ],
)
def test_a_slip_in_the_rows_is_an_error_that_names_it(books, message):
    with pytest.raises((InputError, LedgerError), match=message):
        overdue(InMemory(a=books).source("a"))


def test_a_failure_half_way_is_an_error_that_keeps_its_text_from_accountants():
    class Failing(InMemory):
        def search(self, company, since):
            def pages():
                yield INVOICE
                raise TimeoutError("token=hunter2")

            return {"invoices": pages()}

    with pytest.raises(LedgerError, match=r"^Failing\.search raised TimeoutError\.$") as caught:
        overdue(Failing().source("a"))
    assert isinstance(caught.value.__cause__, TimeoutError)
