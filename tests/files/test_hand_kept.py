"""A list kept by hand never has its column of payments passed over in silence."""

from datetime import date

import pytest
from duegraph.errors import InputError
from saved_files import read, refusal


def listed(header, cell):
    return f"請求No,取引先,請求額,支払期限,{header}\n1,青葉,110000,2026/8/31,\n2,山田,5000,2026/8/31,{cell}\n"


@pytest.mark.parametrize(
    ("header", "cell", "column", "value"),
    [
        ("入金確認", "済", "status", "paid"),
        ("入金", "○", "status", "paid"),
        ("入金", "5000", "paid", 5000),
        ("消込ステータス", "消込済", "status", "paid"),
        ("売掛残高", "0", "balance", 0),
        ("Date Received", "2026-09-01", "paid_date", date(2026, 9, 1)),
        ("Paid", "2026-09-01", "paid_date", date(2026, 9, 1)),
    ],
)
def test_a_usual_column_of_payments_is_read(header, cell, column, value):
    assert read(listed(header, cell)).of(column)[1] == value


@pytest.mark.parametrize(
    ("header", "cell", "advice"),
    [
        ("入金額1", "3000", "--map paid=入金額1"),
        ("着金確認", "済", "--map settled=着金確認"),
        ("経理欄", "入金済", "--map status=経理欄"),
        ("Last payment", "2026-09-01", "--map paid_date=Last payment"),
    ],
)
def test_an_unusual_one_is_asked_about_and_can_be_left_unread(header, cell, advice):
    with pytest.raises(InputError, match=advice):
        read(listed(header, cell))
    assert read(listed(header, cell), columns={"paid": ""}).of("amount") == [110000, 5000]


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("入金予定額", "5000"),
        ("支払方法", "振込"),
        ("Payment terms", "30"),
        ("送付", "済"),
        ("入金口座", "123"),
    ],
)
def test_terms_of_payment_are_not_payments(header, cell):
    assert read(listed(header, cell)).of("amount") == [110000, 5000]


def test_a_forms_spare_rows_are_left_out_but_not_an_unfinished_one():
    form = "請求No,取引先,請求額,支払期限,残高\n1,青葉,110000,2026/8/31,110000\n2,,,,0\n,,0,,0\n"
    assert (read(form).of("number"), read(form).skipped) == (["1"], {"unused rows": 2})
    assert read("No.,請求No,取引先,請求額,支払期限\n1,A,青葉,500,2026/8/31\n2,,,0,\n").of("number") == ["A"]
    assert "line 5" in refusal(form + "3,,5000,,0\n")
    assert "line 5" in refusal(form + "3,山田,,,0\n")


def test_one_year_is_not_given_to_a_list_that_crosses_new_year():
    october = "請求No,取引先,請求額,請求日,支払期限\n1,青葉,110000,10月31日,11月30日\n"
    assert "all its dates are in one year" in refusal(october)
    assert read(october, year=2026).of("due_date") == [date(2026, 11, 30)]
    assert 'line 3, column "支払期限"' in refusal(october + "2,山田,5000,12月31日,1月31日\n", year=2026)
