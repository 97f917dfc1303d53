import re
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from duegraph.ledger.files.layout import built_in
from saved_files import read, refusal

MANUAL = Path(__file__).parents[2] / "docs" / "files.md"


def test_money_forward_takes_the_total_and_skips_the_lines():
    result = read("""csv_type(変更不可),行形式,取引先名称,請求日,お支払期限,請求書番号,メモ,小計,消費税,合計金額,入金ステータス,品名,金額
40101,請求書,青葉商事,2026/07/31,2026/08/31,7,9/5に電話,100000,10000,110000,未設定,,
40101,品目,,,,,,,,,,設計,100000
40101,請求書,山田商店,2026/07/31,2026/08/31,8,,500,50,550,入金済み,,""")
    assert result.of("number", "amount", "tax", "status", kind="invoices") == [
        ("7", 110000, 10000, "open"),
        ("8", 550, 50, "paid"),
    ]
    assert result.of("invoice", "text", kind="notes") == [("7", "9/5に電話")]
    assert result.skipped == {"line items": 1}


def test_freee_adds_up_lines_and_gives_its_payments_beside_them():
    result = read("""収支区分,管理番号,発生日,決済期日,取引先,勘定科目,金額,税計算区分,税額,決済日,決済金額
収入,F-1,2026/07/31,2026/08/31,青葉商事,売上高,55000,内税,5000,2026/08/31,30000
,,,,,売上高,50000,外税,5000,,
,,,,,,,,,2026/09/10,20000
支出,,2026/07/31,2026/08/31,家主,地代家賃,80000,内税,0,2026/08/31,80000
,,,,,水道光熱費,9000,内税,0,,
収入,,2026/08/01,2026/09/30,山田商店,売上高,1100,内税,100,,
収入,,2026/08/01,2026/09/30,山田商店,売上高,1100,内税,100,,
合計,,,,,,196200,,,,""")
    assert result.of("number", "amount", "tax", kind="invoices") == [
        ("F-1", 110000, 10000),
        ("2026-08-01 山田商店 1100", 1100, 100),
        ("2026-08-01 山田商店 1100 (2)", 1100, 100),
    ]
    assert result.of("invoice", "date", "amount", kind="payments") == [
        ("F-1", date(2026, 8, 31), 30000),
        ("F-1", date(2026, 9, 10), 20000),
    ]
    assert result.skipped == {"expenses": 2, "line items": 2, "totals": 1}


def test_a_statement_of_account_does_not_credit_last_months_payment_to_this_invoice():
    text = "請求書番号,得意先,支払期限,前回請求額,入金額,繰越額,今回請求額\n2,青葉,2026/9/25,130000,30000,100000,150000"
    assert read(text).of("amount", "carried_forward", "paid") == [(150000, 100000, None)]


def test_xero_repeats_totals_and_has_credit_notes_among_its_invoices():
    result = read("""ContactName,InvoiceNumber,InvoiceDate,DueDate,Total,InvoiceAmountPaid,InvoiceAmountDue,UnitAmount,Currency,Type,Status
Acme,INV-1,6/08/2026,20/08/2026,900.0000,100.0000,800.0000,400,NZD,Sales invoice,Awaiting Payment
Acme,INV-1,6/08/2026,20/08/2026,900.0000,100.0000,800.0000,500,NZD,Sales invoice,Awaiting Payment
Acme,CN-1,7/08/2026,,-50.0000,0.0000,-50.0000,50,NZD,Sales credit note,Awaiting Payment
Acme,,7/08/2026,,5.0000,0.0000,5.0000,5,NZD,Sales invoice,Draft""")
    assert result.of("type", "issue_date", "amount", "balance") == [
        ("invoice", date(2026, 8, 6), 900, 800),
        ("credit", date(2026, 8, 7), -50, -50),
    ]
    assert result.skipped == {"repeated": 1, "incomplete drafts": 1}


def test_quickbooks_aging_detail_has_groups_totals_and_a_footer():
    result = read(
        """A/R Aging Detail Report
Our Company
"As of September 30, 2026"

,Date,Transaction type,Num,Customer full name,Due date,Amount,Open balance
1 - 30 days past due,,,,,,,
,08/16/2026,Invoice,1001,Acme:West,09/15/2026,"5,000.00","4,000.00"
,09/01/2026,Credit Memo,1002,Acme,09/01/2026,-100.00,-100.00
Total for 1 - 30 days past due,,,,,,"$4,900.00","$3,900.00"
TOTAL,,,,,,"$4,900.00","$3,900.00"

"Wednesday, September 30, 2026 09:15 AM GMT-07:00",,,,,,,""",
        currency="USD",
    )
    assert result.of("customer", "type", "amount", "balance") == [
        ("Acme:West", "invoice", 5000, 4000),
        ("Acme", "credit", -100, -100),
    ]


def test_quickbooks_open_invoices_names_the_customer_only_above_the_rows():
    result = read(""",Date,Transaction type,Num,Term,Due date,Open balance
Acme,,,,,,
West,,,,,,
,08/16/2026,Invoice,1001,Net 30,09/15/2026,40.00
Total for West,,,,,,$40.00
,09/01/2026,Payment,,,,-10.00
Total for Acme,,,,,,$30.00
Bolt,,,,,,
,08/16/2026,Invoice,1003,Net 30,09/15/2026,7.00
Total for Bolt,,,,,,$7.00""")
    assert result.of("customer", "type", "amount", "currency") == [
        ("Acme:West", "invoice", 40, "USD"),
        ("Acme", "credit", -10, "USD"),
        ("Bolt", "invoice", 7, "USD"),
    ]


def test_the_quickbooks_template_is_added_up():
    text = "*InvoiceNo,*Customer,*InvoiceDate,*DueDate,*ItemAmount\n1,Acme,8/16/2026,9/15/2026,5\n1,,,,5"
    assert read(text, currency="USD").of("number", "amount") == [("1", 10)]


def test_stripes_paid_is_no_amount_and_its_amount_due_no_balance():
    text = """id,Amount Due,Currency,Customer,Date (UTC),Due Date (UTC),Number,Paid,Paid At (UTC),Total,Amount Paid,Status,Customer Name
in_1,"20,00",eur,cus_1,2026-08-01 09:00,2026-08-31 16:00,N-1,true,2026-09-01 01:00,"20,00","20,00",paid,Acme
in_2,"15,00",eur,cus_2,2026-08-01 09:00,,N-2,false,,"20,00","0,00",open,"""
    result = read(text, company={"time_zone": "Asia/Tokyo"})
    assert result.of("id", "customer", "due_date", "amount", "paid", "balance", "status") == [
        ("in_1", "Acme", date(2026, 9, 1), 20, 20, None, "paid"),
        ("in_2", "cus_2", None, 20, 0, 15, "open"),
    ]


def test_erpnext_numbers_are_in_its_id_column():
    text = "ID,Customer Name,Payment Due Date,Outstanding Amount,Grand Total,Status\nS-1,A,2026-08-31,4,5,Overdue"
    assert read(text, currency="INR").of("number", "amount", "balance") == [("S-1", 5, 4)]


@pytest.mark.parametrize(
    "header",
    [
        "請求日,請求番号,消費税設定,お支払い期限,品目1,単価1",
        "書類種別,行形式,期限,番号,取引先名称,内税/外税,単価,金額",
    ],
)
def test_an_upload_template_without_totals_says_so(header):
    assert "has no invoice totals" in refusal(header)


def test_the_layout_in_the_manual_reads_its_file(tmp_path):
    layout, text = re.search(r"```toml\n(.*?)```.*?```csv\n(.*?)```", MANUAL.read_text(), re.DOTALL).groups()
    (tmp_path / "ours.toml").write_text(layout)
    result = read(text, layout=str(tmp_path / "ours.toml"))
    assert result.of("number", "due_date", "amount", "status") == [
        ("R-1", date(2026, 9, 4), Decimal("1234.5"), "open")
    ]


def test_the_manual_lists_every_layout():
    assert [name for name in built_in() if f"`{name}`" not in MANUAL.read_text()] == []


@pytest.mark.parametrize(
    ("layout", "said"),
    [
        ("kind = ", "cannot be used"),
        ('kind = "invoices"\ncolums = 1', "colums"),
        ('kind = "invoices"\ncolumns.nr = "A"', "no column 'nr'"),
        ('kind = "invoices"\nwords.status.late = ["x"]', "words.status has 'late'"),
    ],
)
def test_a_mistake_in_a_layout_is_named(tmp_path, layout, said):
    (tmp_path / "ours.toml").write_text(layout)
    assert said in refusal("a,b", layout=str(tmp_path / "ours.toml"))


def test_ibms_ledger_has_its_known_overdue_totals(public_data):
    rows = read(public_data / "ibm-accounts-receivable.csv")
    assert (len(rows), rows[0]["number"], rows[0]["currency"]) == (2466, "0000611365", "USD")
    for day, count, total in (date(2012, 12, 31), 13, "788.74"), (date(2013, 6, 30), 12, "835.56"):
        late = [row["amount"] for row in rows if row["due_date"] < day < row["paid_date"]]
        assert (len(late), sum(late)) == (count, Decimal(total))


def test_invoice_ninjas_files_have_titles_a_repeat_and_refunds(public_data):
    invoices = read(public_data / "invoices/invoiceninja-invoices.csv")
    assert (len(invoices), invoices.skipped) == (400, {"titles": 2, "repeated": 1})
    assert invoices.of("amount", "paid", "currency")[0] == (Decimal("13.5"), Decimal("5.01"), "USD")
    payments = read(public_data / "invoices/invoiceninja-payments.csv")
    assert (
        payments.of("invoice", "date", "amount", kind="payments")[-2:]
        == [("801", date(2020, 1, 29), -400)] * 2
    )


def test_zohos_thirteen_lines_are_three_drafts(public_data):
    result = read(public_data / "invoices/zoho.csv")
    assert result.of("amount", "status") == [(Decimal("489.75"), "draft"), (460, "draft"), (390, "draft")]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("wave.csv", "no due dates"),
        ("xero-template.csv", "no totals"),
        ("quickbooks-aging-summary.xlsx", "A/R Aging Detail"),
    ],
)
def test_an_export_that_cannot_be_aged_says_which_is_needed(public_data, name, said):
    assert said in refusal(public_data / "invoices" / name)
