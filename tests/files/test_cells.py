import uuid
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from duegraph.errors import InputError
from duegraph.ledger.files import clean_rows
from saved_files import read, refusal


def table(*cells, column, currency="JPY", separator="\t"):
    usual = {"customer": "Aoba", "due_date": "2026-08-31", "amount": "100", "currency": currency}
    rows = [{"number": f"A-{number}", **usual, column: cell} for number, cell in enumerate(cells)]
    rows = [{name: cell for name, cell in row.items() if cell is not None} for row in rows]
    return "\n".join(separator.join(row) for row in [rows[0], *(row.values() for row in rows)])


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("R6.2.29", "2024-02-29"),
        ("令和元年5月1日", "2019-05-01"),
        ("R.01/07/01", "2019-07-01"),
        ("平成 30 年 07 月 20 日", "2018-07-20"),
        ("２０２６年９月３０日（水）", "2026-09-30"),
        ("2026年2月末", "2026-02-28"),
        ("2026.9.3", "2026-09-03"),
        ("20260930", "2026-09-30"),
        ("2026/9/30 0:00:00", "2026-09-30"),
        ("Sep 30, 2026", "2026-09-30"),
        ("Wednesday, September 30th, 2026", "2026-09-30"),
        ("30-Sep-26", "2026-09-30"),
        ("9/30/26 5:00 PM", "2026-09-30"),
        ("05/05/2026", "2026-05-05"),
        ("46295", "2026-09-30"),
    ],
)
def test_a_date_is_the_same_however_it_is_spelt(text, day):
    assert read(table(text, column="due_date")).of("due_date") == [date.fromisoformat(day)]


@pytest.mark.parametrize("text", ["2026-02-30", "2026-13-01", "soon", "2026-09", "#N/A", "0026-09-30", "8/9"])
def test_an_impossible_date_names_file_line_column_and_value(text):
    message = refusal(table(*["2026-08-31"] * 5, text, column="due_date"))
    assert message.startswith(f'invoices.csv, line 7, column "due_date": "{text}" is not a date')


def test_one_date_far_down_settles_the_order_of_the_first():
    days = read(table(*["04/09/2026"] * 5000, "25/09/2026", column="due_date")).of("due_date")
    assert days[0] == date(2026, 9, 4)


def test_another_date_column_settles_the_order():
    text = "number,customer,issue_date,due_date,amount\n1,A,8/25/2026,9/4/2026,$5"
    assert read(text).of("due_date") == [date(2026, 9, 4)]


@pytest.mark.parametrize(
    ("text", "order", "day"),
    [
        ("04/09/2026", "dmy", "2026-09-04"),
        ("04/09/2026", "mdy", "2026-04-09"),
        ("25/09/26", "ymd", "2025-09-26"),
    ],
)
def test_dates_that_could_be_either_need_the_order(text, order, day):
    assert f"--date-order {order} ({day})" in refusal(table(text, column="due_date"))
    assert read(table(text, column="due_date"), date_order=order).of("due_date") == [date.fromisoformat(day)]


def test_dates_in_two_orders_are_refused():
    message = refusal(table("25/09/2026", "09/26/2026", column="due_date"))
    assert all(part in message for part in ("line 3", "09/26/2026", "25/09/2026", "--date-order"))


def test_a_utc_time_falls_on_the_companys_day_but_midnight_is_just_a_date():
    cells = ("2026-08-31T16:00:00Z", "2026-08-31T23:00:00-05:00", "2026-08-31T00:00:00Z")
    for zone, first in ("Asia/Tokyo", date(2026, 9, 1)), ("America/New_York", date(2026, 8, 31)):
        days = read(table(*cells, column="due_date"), company={"time_zone": zone}).of("due_date")
        assert days == [first, date(2026, 8, 31), date(2026, 8, 31)]


def test_an_invoice_with_no_due_date_is_kept():
    assert read(table("", "未定", column="due_date")).of("number", "due_date") == [
        ("A-0", None),
        ("A-1", None),
    ]


@pytest.mark.parametrize(
    ("text", "currency", "amount"),
    [
        *(
            (text, "JPY", "12000")
            for text in ("12,000", "１２，０００円", "¥12,000", "\\12,000", "￥12,000-")
        ),
        *((text, "JPY", "-12000") for text in ("▲12,000", "△12000", "(12,000)", "-¥12,000", "−12000")),
        *((text, "EUR", "1234.5") for text in ("1.234,50", "1 234,50 €", "1'234.50", "EUR 1234.5", "1234,5")),
        ("($400.00)", "USD", "-400"),
        ("400.00-", "USD", "-400"),
        ("1.23450E+03", "USD", "1234.5"),
        ("1,200", "USD", "1200"),
        ("1,23,456.00", "INR", "123456"),
        ("0.30000000000000004", "USD", "0.3"),
        ("9999999999999.9999", "USD", "9999999999999.9999"),
    ],
)
def test_an_amount_is_the_same_however_it_is_spelt(text, currency, amount):
    assert read(table(text, column="amount", currency=currency)).of("amount") == [Decimal(amount)]


@pytest.mark.parametrize(
    "text",
    ["", "-", "abc", "1e5", "1.2E+11", "12,00,0", "1.23456", "inf", "10%", "11万", "1" * 15, "--5", "100-"],
)
def test_a_missing_or_broken_amount_is_never_zero(text):
    assert f'line 3, column "amount": "{text}"' in refusal(table("5", text, column="amount"))


def test_a_lone_point_before_three_digits_is_settled_by_the_column_or_by_an_option():
    alone = table("1.234", column="amount", currency="EUR")
    assert "--decimal" in refusal(alone)
    assert read(alone, decimal="comma").of("amount") == [1234]
    assert read(table(*["1.234"] * 3000, "9,50", column="amount", currency="EUR")).of("amount")[0] == 1234


def test_a_comma_before_three_digits_is_doubted_where_it_could_be_decimal():
    assert "--decimal" in refusal(table("1,234", column="amount", currency="KWD"))
    assert "--decimal" in refusal(table("1,234", column="amount", currency="EUR", separator=";"))
    assert "--decimal" in refusal(table("12,000", "12,00", column="amount"))


def test_a_dash_for_a_balance_is_zero_as_the_accounting_format_writes_it():
    assert read(table("-", "¥ -", "", column="balance")).of("balance") == [0, 0, None]


@pytest.mark.parametrize(
    ("header", "cell", "options", "company", "currency"),
    [
        ("amount", "€5", {"currency": "USD"}, "JPY", "EUR"),
        ("Amount (GBP)", "5", {"currency": "USD"}, "JPY", "GBP"),
        ("amount", "$5", {"currency": "cad"}, "USD", "CAD"),
        ("amount", "¥5", {"currency": "CNY"}, None, "CNY"),
        ("金額", "5", {}, "USD", "USD"),
        ("金額", "5", {}, None, "JPY"),
        ("金額（円）", "5", {}, "USD", "JPY"),
        ("amount", "$5", {}, None, "USD"),
    ],
)
def test_the_nearest_word_on_the_currency_stands(header, cell, options, company, currency):
    text = f"number,customer,due_date,{header}\n1,A,2026-08-31,{cell}"
    assert read(text, company={"currency": company}, **options).of("currency") == [currency]


def test_a_currency_column_beats_the_option_which_fills_its_gaps():
    assert read(table("usd", "", column="currency"), currency="JPY").of("currency") == ["USD", "JPY"]


def test_an_unknown_or_contradicted_currency_is_a_message():
    assert "--currency" in refusal(table("5", column="amount", currency=None))
    assert "--currency" in refusal(table("$5", column="amount", currency=None), company={"currency": "JPY"})
    assert '"€5" has the mark €, but the currency is USD' in refusal(
        table("€5", column="amount", currency="USD")
    )
    assert '"JYP"' in refusal(table("JYP", column="currency"))


def test_a_mark_on_the_first_row_speaks_for_the_column_unless_the_company_uses_another_currency():
    text = table("€5", "6", column="amount", currency=None)
    assert read(text).of("currency") == ["EUR", "EUR"]
    assert "--currency" in refusal(text, company={"currency": "USD"})
    assert read(text, currency="USD").of("currency") == ["EUR", "USD"]


def test_a_no_break_space_does_not_make_a_second_customer():
    assert read(table("A\xa0B", "\u200bA B ", column="customer")).of("customer") == ["A B", "A B"]


def test_a_payment_without_a_currency_is_left_to_its_invoice():
    assert read("請求書番号,入金日,入金額\n1,2026/9/1,5", company={"currency": "JPY"}, name="入金.csv").of(
        "currency"
    ) == [None]


def test_status_words_become_plain_and_an_unknown_one_is_named():
    words = ("Partially Paid", "OVERDUE", "入金済み", "下書き", "Voided", "")
    assert read(table(*words, column="status")).of("status") == [
        "open",
        "open",
        "paid",
        "draft",
        "void",
        None,
    ]
    assert '"escalated" is not a word known for status' in refusal(table("escalated", column="status"))
    assert read(table("Disputed", column="status")).of("status", "disputed") == [("open", True)]


def test_the_date_of_a_part_payment_does_not_settle_the_invoice():
    text = "請求書番号,取引先,支払期限,金額,入金状況,入金日\n1,A,2026/8/31,100,一部入金,2026/9/1"
    assert read(text).of("status", "paid_date") == [("open", None)]


def test_numbers_stay_text_and_a_mangled_one_is_refused():
    numbers = ("0012", '="0013"', "1001.0", "1,002", "ＩＮＶ－７", "1.10")
    assert read(table(*numbers, column="number")).of("number") == [
        "0012",
        "0013",
        "1001",
        "1002",
        "INV-7",
        "1.10",
    ]
    assert '"1.23457E+11"' in refusal(table("1.23457E+11", column="number"))


def test_null_is_not_a_customer_id_that_everyone_shares():
    assert read(table("NULL", "-", column="customer_id")).of("customer_id") == [None, None]


def test_native_values_are_cleaned_as_a_files_are():
    names = ["company", "id", "customer", "due_date", "amount", "paid", "status", "disputed"]
    rows = [
        (1, 7, "A", datetime(2026, 8, 31, 16, tzinfo=UTC), Decimal("10.500000"), 0.1 + 0.2, "sent", 1),
        (1, uuid.UUID(int=1), " B ", "2026-08-31 00:00:00", 3, None, None, False),
    ]
    assert clean_rows("invoices", names, rows, "SELECT", "USD", "Asia/Tokyo").columns == {
        "id": ["7", str(uuid.UUID(int=1))],
        "customer": ["A", "B"],
        "due_date": [date(2026, 9, 1), date(2026, 8, 31)],
        "amount": [105_000, 30_000],
        "paid": [3_000, None],
        "status": ["open", None],
        "disputed": [True, False],
        "currency": ["USD", "USD"],
    }


@pytest.mark.parametrize(
    ("column", "value"),
    [
        *(("amount", value) for value in (None, float("nan"), float("inf"), 10**14, Decimal("0.00001"), [1])),
        *(("customer", value) for value in (None, "a\0b", "a\ud800", b"x", "x" * 200_000)),
    ],
    ids=lambda value: ascii(value)[:12],
)
def test_a_bad_native_value_names_its_row_by_number(column, value):
    row = {"number": "A-1", "customer": "A", "amount": 5, column: value}
    with pytest.raises(InputError, match=f'the SELECT, row "A-1", column "{column}"'):
        clean_rows("invoices", list(row), [list(row.values())], "the SELECT", "USD")
