"""A list kept by hand never has its column of payments passed over in silence."""

from datetime import date

import pytest
from duegraph.errors import InputError
from saved_files import read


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
