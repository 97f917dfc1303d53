"""Yen, as of 2026-09-30, unless a test says otherwise."""

from decimal import Decimal

import pytest
from duegraph.errors import InputError
from duegraph.receivables.money import from_major, to_text
from tiny_books import day, deposit, invoice, money, payment, report_of, totals_of


def lines(report):
    return [
        (line.days_overdue, report.summary.buckets[line.bucket], line.outstanding) for line in report.invoices
    ]


def test_a_payment_after_the_as_of_date_does_not_count():
    report = report_of(invoice("A", 100_000, "08-31"), payment("A", 100_000, "10-05"), today="10-20")
    assert totals_of(report) == (100_000, 0, 0)
    assert report.invoices[0].action == "none_paid_since"


def test_an_invoice_issued_later_is_out():
    report = report_of(invoice("A", 80_000, "10-31", "09-01"), invoice("B", 20_000, "10-31", "10-02"))
    assert totals_of(report) == (0, 80_000, 0)


def test_days_late_count_to_the_as_of_date_not_to_today():
    assert report_of(invoice("A", 1000, "09-10"), today="10-20").invoices[0].days_overdue == 20


def test_what_is_not_due_stays_out_of_the_overdue_total():
    report = report_of(invoice("A", 60_000, "08-31"), invoice("B", 40_000, "10-31"))
    assert totals_of(report) == (60_000, 40_000, 0)


@pytest.mark.parametrize(
    ("due", "days", "bucket"),
    [
        ("08-31", 30, "1-30"),
        ("08-30", 31, "31-60"),
        ("08-01", 60, "31-60"),
        ("07-02", 90, "61-90"),
        ("07-01", 91, "91+"),
    ],
)
def test_a_bucket_includes_its_upper_edge(due, days, bucket):
    assert lines(report_of(invoice("A", 1000, due))) == [(days, bucket, money(1000))]


def test_due_today_is_listed_apart_and_is_overdue_tomorrow():
    report = report_of(invoice("A", 70_000, "09-30"))
    assert totals_of(report) == (0, 70_000, 0)
    assert [(line.number, line.action) for line in report.due_today] == [("A", "await_payment")]
    assert totals_of(report_of(invoice("A", 70_000, "09-30"), as_of="10-01")) == (70_000, 0, 0)


def test_a_prepayment_is_not_aged_by_its_own_date():
    report = report_of(invoice("A", 90_000, "08-15"), payment("A", 20_000, "05-01"))
    assert lines(report) == [(46, "31-60", money(70_000))]


def test_only_the_late_instalment_is_overdue():
    report = report_of(
        invoice("A", 60_000, "08-31", instalment=1), invoice("A", 60_000, "10-31", instalment=2)
    )
    assert totals_of(report) == (60_000, 60_000, 0)


def test_instalments_are_paid_oldest_first_and_count_as_one_invoice():
    report = report_of(
        invoice("A", 40, "08-31", instalment=3),
        invoice("A", 60, "06-30", instalment=1),
        invoice("A", 100, "07-31", instalment=2),
        payment("A", 40, "07-01"),
        payment("A", 100, "08-01", credit=True),
    )
    assert [line.outstanding for line in report.invoices] == [money(20), money(40)]
    assert report.summary.totals[0].count == 1


@pytest.mark.parametrize(
    "credit",
    [
        payment(None, 15_000, "09-10", customer="青葉商事", credit=True),
        payment(None, -15_000, "09-10", customer="青葉商事", credit=True),
        invoice("CN", 15_000, None, "09-10", type="credit"),
        invoice("CN", -15_000, None, "09-10"),
        invoice("CN", -20_000, None, "09-10", type="credit", balance=-15_000),
    ],
)
def test_a_stand_alone_credit_is_unapplied_and_never_netted(credit):
    assert totals_of(report_of(invoice("A", 100_000, "08-31"), credit)) == (100_000, 0, 15_000)


def test_a_voided_credit_is_nothing():
    report = report_of(
        invoice("A", 40_000, "08-31"), invoice("CN", 10_000, None, "09-01", type="credit", status="void")
    )
    assert totals_of(report) == (40_000, 0, 0)


def test_an_overpayment_is_unapplied_until_it_is_refunded():
    books = invoice("A", 50_000, "08-31"), payment("A", 60_000, "09-01")
    assert totals_of(report_of(*books)) == (0, 0, 10_000)
    assert totals_of(report_of(*books, payment("A", -10_000, "09-05"))) == (0, 0, 0)
    assert totals_of(report_of(*books, payment(None, -10_000, "09-05", customer="青葉商事"))) == (0, 0, 0)


def test_a_refund_reopens_an_invoice():
    report = report_of(
        invoice("A", 500, "08-31", status="paid"), payment("A", 500, "08-31"), payment("A", -200, "09-05")
    )
    assert totals_of(report) == (200, 0, 0)


def test_one_cent_is_listed():
    report = report_of(invoice("A", 100, "08-31", currency="USD"), payment("A", "99.99", "09-01"))
    assert totals_of(report, "USD") == (Decimal("0.01"), 0, 0)
    assert report.invoices[0].finding == "part_paid"


def test_currencies_are_never_added_together():
    report = report_of(invoice("A", 100_000, "08-31"), invoice("B", 200, "08-31", currency="USD"))
    assert [(t.currency, t.overdue) for t in report.summary.totals] == [
        ("JPY", money(100_000)),
        ("USD", money(200)),
    ]


def test_a_payment_in_another_currency_is_not_netted():
    report = report_of(invoice("A", 100_000, "08-31"), payment("A", 700, "09-01", currency="USD"))
    assert (totals_of(report), totals_of(report, "USD")) == ((100_000, 0, 0), (0, 0, 700))


CARRIED = (
    invoice("A", 100_000, "08-31", "07-31"),
    invoice("B", 150_000, "09-25", "09-01", carried_forward=100_000),
)


def test_a_carried_balance_is_counted_once_on_the_original():
    assert lines(report_of(*CARRIED)) == [(30, "1-30", money(100_000)), (5, "1-30", money(50_000))]


@pytest.mark.parametrize(
    ("paid", "left"), [(150_000, {}), (120_000, {"B": 30_000}), (40_000, {"A": 60_000, "B": 50_000})]
)
def test_a_payment_on_the_later_invoice_settles_the_original_first(paid, left):
    report = report_of(*CARRIED, payment("B", paid, "09-25"))
    assert {line.number: line.outstanding for line in report.invoices} == {
        n: money(a) for n, a in left.items()
    }
    assert totals_of(report)[2] == 0


def test_paying_the_original_and_the_whole_later_invoice_is_an_overpayment():
    report = report_of(*CARRIED, payment("A", 100_000, "09-10"), payment("B", 150_000, "09-25"))
    assert totals_of(report) == (0, 0, 100_000)


def test_marking_both_paid_is_no_overpayment():
    report = report_of(
        invoice("A", 100_000, "08-31", "07-31", status="paid"),
        invoice("B", 150_000, "09-25", "09-01", carried_forward=100_000, status="paid"),
    )
    assert totals_of(report) == (0, 0, 0)


@pytest.mark.parametrize(
    ("original", "later", "payment_on_later", "overdue"),
    [
        ({"status": "paid"}, {"balance": 50_000}, 0, 50_000),
        ({"balance": 70_000}, {"balance": 120_000}, 0, 120_000),
        ({}, {"balance": 120_000}, 0, 120_000),
        ({"status": "paid"}, {}, 150_000, 0),
        ({"status": "paid"}, {}, 100_000, 50_000),
        ({"status": "paid"}, {}, 50_000, 0),
        ({"status": "paid"}, {"paid": 50_000}, 0, 0),
    ],
)
def test_one_payment_shown_on_both_invoices_counts_once(original, later, payment_on_later, overdue):
    report = report_of(
        invoice("A", 100_000, "08-31", "07-31", **original),
        invoice("B", 150_000, "09-25", "09-01", carried_forward=100_000, **later),
        *([payment("B", payment_on_later, "09-25")] if payment_on_later else []),
    )
    assert totals_of(report) == (overdue, 0, 0)


def test_a_payment_that_crossed_the_later_invoice_leaves_nothing_out():
    report = report_of(*CARRIED, payment("A", 100_000, "08-31"))
    assert (totals_of(report), list(report.left_out)) == ((50_000, 0, 0), [])


def test_a_carried_amount_with_no_original_is_left_out_once():
    report = report_of(CARRIED[1], invoice("C", 180_000, "09-28", "09-20", carried_forward=150_000))
    assert totals_of(report) == (80_000, 0, 0)
    assert [(row.number, row.amount, row.reason) for row in report.left_out] == [
        ("B", money(100_000), "carried_original_missing")
    ]


def test_a_due_date_moves_off_bank_holidays():
    [line] = report_of(invoice("A", 1000, "09-21"), holiday_shift="forward").invoices
    assert (line.due_date, line.days_overdue) == (day("09-24"), 6)
    [line] = report_of(invoice("A", 1000, "09-21"), holiday_shift="back").invoices
    assert (line.due_date, line.days_overdue) == (day("09-18"), 12)


def test_the_new_year_closure_is_a_bank_holiday():
    assert not report_of(invoice("A", 1000, "12-31"), as_of="2027-01-04", holiday_shift="forward").invoices
    [line] = report_of(invoice("A", 1000, "2027-01-03"), as_of="12-31", holiday_shift="back").invoices
    assert (line.due_date, line.days_overdue) == (day("12-30"), 1)


def test_grace_days_delay_being_overdue_but_do_not_shorten_the_days_late():
    assert totals_of(report_of(invoice("A", 1000, "09-28"), grace_days=3)) == (0, 1000, 0)
    assert report_of(invoice("A", 1000, "09-26"), grace_days=3).invoices[0].days_overdue == 4


def test_other_edges_and_calendar_months():
    books = invoice("A", 1, "09-10"), invoice("B", 2, "07-31"), invoice("C", 3, "05-31")
    assert [b for _, b, _ in lines(report_of(*books, bucket_edges=(15, 45)))] == ["46+", "46+", "16-45"]
    assert [b for _, b, _ in lines(report_of(*books, bucket_unit="months"))] == ["4m+", "2m", "0-1m"]


@pytest.mark.parametrize(
    "kind", [{"status": "draft"}, {"status": "void"}, {"type": "quote"}, {"type": "bill"}]
)
def test_only_live_invoices_count(kind):
    assert totals_of(report_of(invoice("A", 100, "08-31"), invoice("B", 900, "08-31", **kind))) == (100, 0, 0)


def test_money_paid_on_a_voided_invoice_is_unapplied():
    report = report_of(invoice("A", 900, "08-31", status="void"), payment("A", 900, "08-31"))
    assert totals_of(report) == (0, 0, 900)


@pytest.mark.parametrize(
    ("row", "payments", "overdue"),
    [
        ({"paid_date": "09-10"}, [], 0),
        ({"paid_date": "10-10"}, [], 1000),
        ({"status": "paid"}, [], 0),
        ({"paid": 300}, [], 700),
        ({"balance": 250}, [], 250),
        ({"paid": 300}, [(300, "09-01")], 700),
        ({"paid": 300, "seen_on": "09-05"}, [(200, "09-20")], 500),
        ({"status": "paid", "seen_on": "09-05"}, [(1000, "09-20")], 0),
    ],
)
def test_what_an_invoice_row_says_is_never_counted_twice_with_its_payments(row, payments, overdue):
    report = report_of(invoice("A", 1000, "08-31", **row), *(payment("A", *each) for each in payments))
    assert totals_of(report) == (overdue, 0, 0)


def test_nothing_is_dropped_in_silence():
    report = report_of(invoice("A", 500, None), payment("GONE", 70, "09-01", currency="JPY"))
    assert [(row.number, row.amount, row.reason) for row in report.left_out] == [
        ("A", money(500), "no_due_date"),
        ("GONE", money(70), "payment_for_unknown_invoice"),
    ]
    assert totals_of(report) == (0, 0, 0)


def test_ids_are_the_identity_where_numbers_repeat():
    books = invoice("001", 100, "08-31", id="x"), invoice("001", 200, "08-31", id="y")
    assert totals_of(report_of(*books, payment("001", 200, "09-01", invoice_id="y"))) == (100, 0, 0)
    unclear = report_of(*books, payment("001", 200, "09-01"))
    assert [row.reason for row in unclear.left_out] == ["payment_for_ambiguous_invoice"]


def test_one_invoice_with_two_amounts_is_an_error_not_a_sum():
    with pytest.raises(InputError, match="A is in the books twice"):
        report_of(invoice("A", 100, "08-31"), invoice("A", 200, "08-31"))


def test_the_previous_month_end_includes_what_has_been_paid_since():
    report = report_of(invoice("A", 700, "07-31"), payment("A", 700, "09-10"), invoice("B", 50, "09-15"))
    [total] = report.summary.totals
    assert (report.summary.previous, total.previous_overdue, total.overdue) == (
        day("08-31"),
        money(700),
        money(50),
    )


@pytest.mark.parametrize(
    ("paid", "reason"), [({"status": "paid"}, "undated_payments"), ({}, "no_payment_dates")]
)
def test_no_comparison_where_the_books_cannot_give_it(paid, reason):
    summary = report_of(invoice("A", 700, "07-31", **paid), invoice("B", 50, "09-15")).summary
    assert (summary.no_comparison, summary.totals[0].previous_overdue) == (reason, None)


@pytest.mark.parametrize(
    ("scope", "numbers"),
    [
        ({"min_days": 31}, "A"),
        ({"max_days": 30}, "B"),
        ({"min_amount": 200}, "B"),
        ({"max_amount": 199}, "A"),
        ({"due_from": "2026-08-01", "due_to": "2026-08-31"}, "B"),
        ({"issued_to": "2026-06-30"}, "A"),
        ({"currency": "USD"}, ""),
    ],
)
def test_filters_are_inclusive(scope, numbers):
    report = report_of(invoice("A", 100, "07-31", "06-30"), invoice("B", 200, "08-31", "07-31"), scope=scope)
    assert "".join(line.number for line in report.invoices) == numbers


@pytest.mark.parametrize(
    ("days", "kinds"),
    [
        ([], ["bank_missing"]),
        (["09-28"], []),
        (["09-10"], ["bank_stale"]),
        (["07-01", "09-29"], ["bank_gap"]),
    ],
)
def test_coverage_tells_of_the_bank_statement(days, kinds):
    report = report_of(invoice("A", 100, "08-31"), *(deposit("利息", 1, each) for each in days))
    assert [notice.kind for notice in report.summary.notices] == kinds


@pytest.mark.parametrize(
    ("value", "currency", "text"),
    [
        ("110000", "JPY", "110000"),
        ("0", "USD", "0.00"),
        ("-0.5", "USD", "-0.50"),
        ("1.125", "USD", "1.125"),
        ("2", "KWD", "2.000"),
    ],
)
def test_amounts_are_written_exactly(value, currency, text):
    assert to_text(from_major(Decimal(value)), currency) == text


@pytest.mark.parametrize("value", ["0.00001", "NaN", "1e14"])
def test_an_amount_that_cannot_be_held_exactly_is_refused(value):
    with pytest.raises(InputError):
        from_major(Decimal(value))
