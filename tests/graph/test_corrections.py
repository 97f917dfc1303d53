"""Confirming, rejecting and marking, and what later runs make of it."""

import pytest
from duegraph import InputError, NotFoundError
from offices import INVOICES, csv, office

BOOKS = {
    "customers": "id,name,kana\nC1,青葉商事,アオバショウジ",
    "deposits": "date,payer,amount,currency\n2026-09-10,ｶ)ｱｵﾊﾞｼﾖｳｼﾞ,109340,JPY\n2026-09-12,ｽｽﾞｷ ﾀﾛｳ,30000,JPY",
}


@pytest.fixture
def client(any_database_url):
    with office(any_database_url, files=BOOKS) as client:
        yield client


def standing(client):
    report = client.run().report
    total = report["totals"][0]
    return total["overdue"], total["unapplied"], {row["number"]: row["finding"] for row in report["invoices"]}


def test_confirming_records_a_payment_that_survives_import_and_can_be_undone(client):
    before = standing(client)
    assert before == ("145000", "139340", {"A-1": "likely_paid", "Y-1": "needs_review", "Y-2": "unpaid"})
    [made] = client.confirm(all_sure=True, write_off=True)
    after = ("35000", "30000", {"Y-1": "needs_review", "Y-2": "unpaid"})
    assert standing(client) == after
    client.import_files(csv("invoices", INVOICES), csv("deposits", BOOKS["deposits"]))
    assert standing(client) == after
    with pytest.raises(NotFoundError):
        client.confirm("A-1")
    client.undo_correction(made.id)
    assert standing(client) == before


def test_the_fee_stays_unless_it_is_written_off_and_the_books_do_not_double_the_payment(client):
    client.confirm("A-1")
    client.import_files(csv("payments", "invoice,date,amount\nA-1,2026-09-11,109340"))
    assert standing(client)[:2] == ("35660", "30000")
    assert standing(client)[2]["A-1"] == "bank_fee"


def test_a_confirmed_payer_is_known_next_month(client):
    client.confirm("Y-1")
    client.import_files(
        csv(
            "invoices",
            "number,customer,customer_id,issue_date,due_date,amount,currency\nY-3,山田商店,C2,2026-09-01,2026-09-20,5000,JPY",
        ),
        csv("deposits", "date,payer,amount,currency\n2026-09-25,ｽｽﾞｷ ﾀﾛｳ,5000,JPY"),
    )
    assert standing(client)[2] == {"A-1": "likely_paid", "Y-2": "unpaid", "Y-3": "likely_paid"}


def test_naming_a_payer_makes_the_match_sure(client):
    assert [(row["customer_key"], row["basis"]) for row in client.payers()] == [("C2", "amount")]
    with pytest.raises(InputError, match=r"C2.*C3"):
        client.remember_payers({"スズキ タロウ": "山田商店"})
    client.remember_payers({"スズキ タロウ": "C2"})
    assert standing(client)[2]["Y-1"] == "likely_paid"


def test_a_person_may_pair_money_with_other_invoices(client):
    [unsure] = [row for row in client.matches() if not row["sure"]]
    client.confirm(unsure["money_id"], invoices=["Y-2"])
    assert standing(client)[:2] == ("140000", "134340")


def test_a_rejected_match_is_not_proposed_again(client):
    client.reject("Y-1")
    assert standing(client)[2]["Y-1"] == "unpaid"


def test_marks_make_a_new_revision(client):
    first = client.run().report
    client.mark("Y-1", "disputed", text="数量違い")
    client.mark("Y-2", "promised", date="2026-10-15")
    second = client.finish(client.start(client.revision_order(first.id))).report
    assert (second["revision"], second["totals"][0]["overdue"]) == (2, "145000")
    assert standing(client)[2] == {"A-1": "likely_paid", "Y-1": "disputed", "Y-2": "promised"}
    with pytest.raises(InputError):
        client.mark("Y-2", "promised")
