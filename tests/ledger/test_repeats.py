"""Money that comes again in other words is counted once."""

import pytest
from book_sources import TODAY, overdue, stored, take, upload
from duegraph.ledger.batch import ReadOptions
from duegraph.ledger.importing import import_files, undo_import

INVOICES = """id,number,customer,due_date,amount
i1,A,青葉商事,2026-08-31,100000
i2,B,山田商店,2026-08-31,5000"""
PAID = "invoice,date,amount"
HEAD = "number,customer,due_date,amount"


def pay(company, text):
    return take(company, text, kind="payments").files[0]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (f"{PAID}\nA,2026-09-01,40000", "invoice,invoice_id,date,amount\nA,i1,2026-09-01,40000"),
        (f"{PAID}\nA,2026-09-01,40000", "invoice_id,date,amount\ni1,2026-09-01,40000"),
        ("invoice_id,date,amount\ni1,2026-09-01,40000", f"id,{PAID}\np1,A,2026-09-01,40000"),
        ("customer,date,amount\n青葉商事,2026-09-01,40000", f"customer,{PAID}\n青葉商事,A,2026-09-01,40000"),
    ],
)
def test_a_payment_exported_again_with_other_references_is_the_same_payment(company, first, second):
    take(company, INVOICES)
    pay(company, first)
    assert pay(company, second).added == 0
    assert (overdue(company)["A"], len(stored(company).payments)) == (60_000, 1)


@pytest.mark.parametrize(("row", "left"), [("A,2026-09-12,40000", 60_000), ("A,2026-09-10,45000", 55_000)])
def test_a_corrected_export_of_the_same_days_replaces_a_payment_without_an_id(company, row, left):
    take(company, INVOICES)
    pay(company, f"{PAID}\nB,2026-09-01,5000\nA,2026-09-10,40000")
    part = pay(company, f"{PAID}\nB,2026-09-01,5000\n{row}")
    assert (part.added, part.changed, overdue(company)) == (0, 1, {"A": left})
    undo_import(company)
    assert overdue(company) == {"A": 60_000}


@pytest.mark.parametrize(("day", "lookalikes"), [("2026-09-03", [2]), ("2026-09-30", [])])
def test_a_payment_in_a_file_of_its_own_is_another_and_a_near_one_is_pointed_out(company, day, lookalikes):
    take(company, INVOICES)
    pay(company, f"{PAID}\nA,2026-09-01,40000")
    assert pay(company, f"{PAID}\nA,{day},40000").lookalikes == lookalikes
    assert overdue(company)["A"] == 20_000


def test_equal_payments_of_one_day_for_different_invoices_stay_two(company):
    take(company, f"{HEAD}\nA,x,2026-08-31,100\nB,x,2026-08-31,100")
    for number in "AB":
        pay(company, f"customer,{PAID}\nx,{number},2026-09-01,100")
    assert overdue(company) == {}


def test_a_deposit_in_another_of_the_banks_formats_is_the_same_and_keeps_its_key(company):
    take(company, INVOICES, "date,payer,amount\n2026-09-01,ｶ)ｱｵﾊﾞ,40000")
    before = stored(company).deposits
    take(company, "date,payer,amount\n2026-09-01,振込　カ）アオバ,40000")
    assert stored(company).deposits == before


@pytest.mark.parametrize(("first", "second"), [("00123", "123"), ("123", "00123")])
def test_an_invoice_whose_number_lost_its_zeros_in_a_spreadsheet_is_the_same(company, first, second):
    take(company, f"{HEAD}\n{first},x,2026-08-31,100")
    take(company, f"{HEAD}\n{second},x,2026-08-31,120")
    assert overdue(company) == {first: 120}


def test_a_number_used_again_for_another_sale_does_not_erase_the_unpaid_one(company):
    take(company, f"{HEAD}\n001,青葉商事,2025-08-31,100000")
    for _ in range(2):
        take(company, f"{HEAD}\n001,山田商店,2026-08-31,5000")
    assert sorted(row.customer for row in stored(company).invoices) == ["山田商店", "青葉商事"]


def test_files_that_name_no_currency_take_that_of_the_invoices_beside_them(company):
    files = [
        upload("bank.csv", "date,payer,amount\n2026-09-01,ACME,40"),
        upload("invoices.csv", f"{HEAD},currency\nA,Acme,2026-08-31,100,USD"),
    ]
    import_files(company, files, ReadOptions(), today=TODAY)
    assert [deposit.currency for deposit in stored(company).deposits] == ["USD"]


def test_an_invoices_currency_column_beats_the_option_for_its_payments_too(company):
    take(company, f"{PAID}\nA,2026-09-01,99", f"{HEAD},currency\nA,Acme,2026-08-31,100,USD")
    assert overdue(company) == {"A": 1}


STATEMENTS = """請求書番号,得意先名,請求日,支払期限,前回請求額,入金額,繰越額,今回請求額
A,青葉,2026/6/30,2026/7/31,0,0,0,100000
B,同上,2026/7/31,2026/8/31,100000,30000,70000,120000
C,〃,2026/8/31,2026/9/25,120000,100000,20000,60000"""


@pytest.mark.parametrize("payments", [[], [f"{PAID}\nA,2026-07-31,30000\nB,2026-08-31,100000"]])
def test_a_statement_of_account_pays_the_previous_invoice_once(company, payments):
    take(company, STATEMENTS, *payments)
    assert overdue(company) == {"B": 20_000, "C": 40_000}


def test_a_statement_of_account_pays_the_invoice_in_last_months_file(company):
    header, *rows = STATEMENTS.replace("同上", "青葉").replace("〃", "青葉").splitlines()
    for row in rows:
        take(company, f"{header}\n{row}")
    assert overdue(company) == {"B": 20_000, "C": 40_000}
