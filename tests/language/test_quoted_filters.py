"""A model only quotes; code turns the quotes into values and checks that nothing was passed over."""

from datetime import date
from decimal import Decimal

import pytest
from asking import TODAY
from duegraph.language.request import leftover, read_filter
from duegraph.receivables.policy import Policy

AUGUST = date(2026, 8, 1), date(2026, 8, 31)


@pytest.mark.parametrize(
    ("kind", "words", "fields"),
    [
        ("as_of", "先月末", {"as_of": date(2026, 9, 30)}),
        ("as_of", "as of August", {"as_of": AUGUST[1]}),
        ("as_of", "this month", {"as_of": None}),
        ("due", "August", {"due_from": AUGUST[0], "due_to": AUGUST[1]}),
        ("due", "due in August", {"due_from": AUGUST[0], "due_to": AUGUST[1]}),
        ("due", "8月まで", {"due_to": AUGUST[1]}),
        ("issued", "from August", {"issued_from": AUGUST[0]}),
        ("issued", "2025", {"issued_from": date(2025, 1, 1), "issued_to": date(2025, 12, 31)}),
        ("days_late", "more than 30 days", {"min_days": 31}),
        ("days_late", "over 90", {"min_days": 91}),
        ("days_late", "30日以上60日未満", {"min_days": 30, "max_days": 59}),
        ("amount", "over 90", {"min_amount": Decimal("90.01")}),
        ("amount", "五万円以上", {"min_amount": 50000, "currency": "JPY"}),
        ("currency", "ドル建て", {"currency": "USD"}),
        ("customers", "for March Trading", {"customers": ("March Trading",)}),
        ("customers", "はなの木様", {"customers": ("はなの木",)}),
        ("exclude_customers", "except Acme", {"exclude_customers": ("Acme",)}),
        ("exclude_customers", "青葉商事様を除いて", {"exclude_customers": ("青葉商事",)}),
    ],
)
def test_quoted_words_become_scope_fields(kind, words, fields):
    assert read_filter(kind, words, TODAY, Policy()) == fields


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("as_of", "next month"),
        ("as_of", "since August"),
        ("as_of", "due in August"),
        ("issued", "due in August"),
        ("due", "as of August"),
        ("due", "not in August"),
        ("days_late", "over $30"),
        ("days_late", "ages"),
        ("amount", "over 30 days"),
        ("amount", "$500"),
        ("amount", "in USD"),
        ("currency", "over $500"),
        ("currency", ""),
        ("customers", "except Acme"),
        ("exclude_customers", "Acme"),
    ],
)
def test_words_that_are_not_that_kind_of_filter_give_nothing(kind, words):
    assert read_filter(kind, words, TODAY, Policy()) is None


@pytest.mark.parametrize(
    ("text", "quoted", "left"),
    [
        ("check the overdue invoices and save this month's review as a draft", [], ()),
        ("本日時点の未入金を調べて督促メールを送って", [], ()),
        ("overdue invoices for Acme over $500", ["acme", "over $500"], ()),
        ("青葉様の３０日以上の未入金", ["青葉", "30日以上"], ()),
        ("overdue invoices for Acme over $500", ["Acme"], ("over $500",)),
        ("last month's review", [], ("last month",)),
        ("January's review", [], ("January",)),
        ("overdue invoices except Acme", ["Acme"], ("except",)),
        ("invoices due in August", ["August"], ("due",)),
        ("no more than 30 days late", ["more than 30 days"], ("no more than 30 days",)),
        ("over 130 days late", ["over", "30 days"], ("130 days late",)),
        ("urgent overdue invoices", ["", " ", *"urgent"], ("urgent",)),
    ],
)
def test_what_no_quote_accounts_for_is_left_over(text, quoted, left):
    assert leftover(text, quoted) == left
