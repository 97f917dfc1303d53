"""Which deposits are unapplied, through the whole review. Yen, as of 2026-09-30."""

import pytest
from duegraph.receivables.books import Customer
from tiny_books import deposit, findings_of, invoice, payment, report_of, totals_of

AOBA = Customer("青葉商事", kana="アオバショウジ")
PAYER = "ｶ)ｱｵﾊﾞｼﾖｳｼﾞ"
ENDS = ("01-31", "02-28", "03-31", "04-30", "05-31", "06-30", "07-31", "08-31", "09-30")


def outcome(*rows, **options):
    report = report_of(AOBA, *rows, **options)
    return findings_of(report), totals_of(report)[2]


def monthly(paid_months, open_months=()):
    """55,000 billed at the end of each month, due at the end of the next."""
    status = dict.fromkeys(paid_months, "paid") | dict.fromkeys(open_months, "open")
    return [invoice(f"M{m}", 55_000, ENDS[m], ENDS[m - 1], status=status[m]) for m in status]


AUGUST = invoice("Aug", 55_000, "09-15", "08-15")


@pytest.mark.parametrize("payer", [PAYER, "ｽｽﾞｷ ｲﾁﾛｳ", ""])
@pytest.mark.parametrize(("amount", "on"), [(55_000, "08-31"), (54_340, "08-31"), (55_000, "08-24")])
def test_a_deposit_that_the_books_record_does_not_pay_the_next_invoice(payer, amount, on):
    july = invoice("Jul", 55_000, "08-15", "07-15"), payment("Jul", 55_000, "08-31")
    assert outcome(*july, AUGUST, deposit(payer, amount, on)) == ({"Aug": "unpaid"}, 0)


def test_a_deposit_more_than_a_week_from_the_receipt_is_other_money():
    july = invoice("Jul", 55_000, "08-15", "07-15"), payment("Jul", 55_000, "08-31")
    assert outcome(*july, AUGUST, deposit(PAYER, 55_000, "09-08")) == ({"Aug": "likely_paid"}, 55_000)


@pytest.mark.parametrize("amount", [55_000, 54_340, 49_895])
def test_nor_does_one_that_fits_an_invoice_marked_paid(amount):
    july = invoice("Jul", 55_000, "08-15", "07-15", status="paid")
    assert outcome(july, AUGUST, deposit(PAYER, amount, "08-31")) == ({"Aug": "unpaid"}, 0)


def test_the_deposit_dates_the_invoice_marked_paid():
    rows = invoice("Jul", 55_000, "07-31", "06-30", status="paid"), deposit(PAYER, 55_000, "09-03")
    assert outcome(*rows, as_of="08-31", today="09-30")[0] == {"Jul": "unpaid"}
    assert outcome(*rows, as_of="09-03", today="09-30")[0] == {}


def test_a_receipt_explains_one_deposit_and_the_nearer_one():
    july = invoice("Jul", 55_000, "08-15", "07-15"), payment("Jul", 55_000, "08-31")
    deposits = deposit(PAYER, 55_000, "08-27", key="other"), deposit(PAYER, 55_000, "08-31")
    assert [row.id for row in report_of(AOBA, *july, *deposits).unapplied] == ["other"]


def test_weekly_deposits_entered_days_later_are_all_recorded():
    days = (("08-03", "08-10"), ("08-10", "08-17"), ("08-17", "08-24"))
    rows = [(invoice(a, 9900, a), deposit(PAYER, 9900, a), payment(a, 9900, b)) for a, b in days]
    assert outcome(*(row for three in rows for row in three)) == ({}, 0)


@pytest.mark.parametrize("payer", [PAYER, "ｽｽﾞｷ ｲﾁﾛｳ"])
def test_one_deposit_less_a_fee_is_recorded_as_several_payments(payer):
    amounts = {f"N{at}": 11_000 + 3301 * at for at in range(15)}
    rows = [row for n, a in amounts.items() for row in (invoice(n, a, "08-31"), payment(n, a, "08-31"))]
    assert outcome(*rows, deposit(payer, sum(amounts.values()) - 880, "08-31")) == ({}, 0)


def test_several_deposits_are_recorded_as_one_payment():
    books = invoice("A", 110_000, "08-31"), payment("A", 110_000, "08-31")
    assert outcome(*books, deposit(PAYER, 60_000, "08-28"), deposit(PAYER, 50_000, "08-31")) == ({}, 0)


def test_a_payment_on_account_and_its_deposit_are_unapplied_once():
    rows = payment(None, 20_000, "08-31", customer="青葉商事"), deposit(PAYER, 20_000, "08-31")
    assert outcome(AUGUST, *rows) == ({"Aug": "unpaid"}, 20_000)


def test_recurring_deposits_pair_in_order_and_the_spare_one_is_the_last():
    days = (("06-30", 54_340), ("07-31", 55_000), ("09-05", 55_000))
    rows = *monthly([5, 6], [7]), *(deposit(PAYER, amount, on) for on, amount in days)
    assert outcome(*rows) == ({"M7": "likely_paid"}, 55_000)
    assert outcome(*rows, as_of="07-15", today="09-30") == ({}, 0)


def test_a_payer_who_is_always_a_month_late_still_owes_the_last_invoice():
    rows = *monthly([5, 6], [7]), deposit(PAYER, 55_000, "07-31"), deposit(PAYER, 55_000, "08-31")
    assert outcome(*rows) == ({"M7": "unpaid"}, 0)


def test_a_short_statement_dates_the_last_of_many_paid_invoices():
    rows = *monthly(range(1, 8)), deposit(PAYER, 55_000, "08-03"), deposit(PAYER, 55_000, "09-02")
    assert outcome(*rows, as_of="09-01", today="09-30", undated="paid")[0] == {"M7": "unpaid"}


def test_a_deposit_from_before_the_books_does_not_shift_the_series():
    rows = *monthly([5, 6], [7]), *(deposit(PAYER, 55_000, on) for on in ("05-31", "06-30", "07-31"))
    assert outcome(*rows) == ({"M7": "unpaid"}, 55_000)


def test_an_invoice_paid_long_before_the_statement_does_not_absorb_a_new_deposit():
    assert outcome(*monthly([1], [7]), deposit(PAYER, 55_000, "09-05")) == ({"M7": "likely_paid"}, 55_000)


def test_nobody_is_chased_where_the_statement_cannot_show_which_month_was_paid():
    deposits = (deposit(PAYER, 55_000, on) for on in ("06-30", "07-31", "08-31"))
    assert outcome(*monthly(range(1, 7), [7]), *deposits) == ({"M7": "needs_review"}, 0)


def test_a_deposit_made_after_the_invoice_was_seen_paid_is_not_its_payment():
    july = invoice("Jul", 55_000, "08-15", "07-15", status="paid", seen_on="08-20")
    assert outcome(july, AUGUST, deposit(PAYER, 55_000, "08-31")) == ({"Aug": "likely_paid"}, 55_000)


def test_a_deposit_that_quotes_the_open_invoice_is_not_for_the_one_marked_paid():
    rows = *monthly([6], [7]), deposit(PAYER, 55_000, "08-31", memo="M7")
    assert outcome(*rows) == ({"M7": "likely_paid"}, 55_000)


def recorded(number, amount, on, payer, **more):
    return invoice(number, amount, on, **more), payment(number, amount, on), deposit(payer, amount, on)


def test_history_names_a_payer_who_uses_another_name():
    rows = *recorded("Jul", 73_150, "07-31", "ｽｽﾞｷ ｲﾁﾛｳ"), AUGUST, deposit("ｽｽﾞｷ ｲﾁﾛｳ", 55_000, "09-15")
    assert outcome(*rows) == ({"Aug": "likely_paid"}, 55_000)


def test_an_agent_who_pays_for_several_customers_is_none_of_them():
    history = (
        *recorded("A", 73_150, "07-31", "PAYCO"),
        *recorded("B", 8800, "08-10", "PAYCO", customer="East"),
    )
    assert outcome(*history, AUGUST, deposit("PAYCO", 55_000, "09-15")) == ({"Aug": "needs_review"}, 55_000)


@pytest.mark.parametrize(
    ("payer", "memo"),
    [
        ("利息", None),
        ("ｹﾂｻﾝﾘｿｸ", None),
        ("受取利子", None),
        ("ｺﾞﾕｳｼ", None),
        ("ｶ)ﾐﾄﾞﾘｷﾞﾝｺｳ", "融資実行"),
        ("ｼﾌﾞﾔｾﾞｲﾑｼﾖ", None),
        ("国税還付金", None),
        ("ｶ)ﾐﾎﾝﾄﾞｳ", None),
        ("振込 ﾐﾎﾝ ﾀﾛｳ", None),
        ("Interest Paid", None),
        ("SBA LOAN 2231", None),
        ("HMRC VAT REPAY", None),
        ("Online Transfer from SAV 1234", None),
    ],
)
def test_interest_loans_refunds_and_own_transfers_are_not_unapplied(payer, memo):
    rows = AUGUST, deposit(payer, 55_000, "09-15", memo=memo)
    assert outcome(*rows, name="株式会社見本堂", own_names=("ミホン タロウ",)) == ({"Aug": "unpaid"}, 0)


@pytest.mark.parametrize("payer", ["Interest Media Ltd", "ﾔﾏﾀﾞ ﾕｳｼ", "ﾘｿﾅｼﾖｳｼﾞ", "SLOANE PARTNERS"])
def test_a_name_that_only_sounds_like_those_is_unapplied(payer):
    assert outcome(AUGUST, deposit(payer, 1234, "09-15"))[1] == 1234


def test_a_customers_deposit_counts_whatever_its_memo_says():
    rows = AUGUST, deposit(PAYER, 55_000, "09-15", memo="遅延利息なし")
    assert outcome(*rows) == ({"Aug": "likely_paid"}, 55_000)


@pytest.mark.parametrize(
    ("payer", "expected"),
    [
        (PAYER, ({"Aug": "unpaid"}, 0)),
        ("組戻 " + PAYER, ({"Aug": "unpaid"}, 0)),
        ("振込取消", ({"Aug": "unpaid"}, 0)),
        ("ｽｽﾞｷ ｲﾁﾛｳ", ({"Aug": "likely_paid"}, 55_000)),
    ],
)
def test_a_reversal_cancels_its_own_payers_deposit(payer, expected):
    assert outcome(AUGUST, deposit(PAYER, 55_000, "09-15"), deposit(payer, -55_000, "09-17")) == expected


def test_a_reversal_leaves_the_deposit_that_was_sent_again():
    rows = (
        deposit(PAYER, amount, on)
        for amount, on in ((55_000, "09-15"), (-55_000, "09-16"), (55_000, "09-17"))
    )
    assert outcome(AUGUST, *rows) == ({"Aug": "likely_paid"}, 55_000)


def test_two_equal_parts_that_the_invoice_shows_as_paid_do_not_pay_the_third():
    deposits = deposit(PAYER, 40_000, "08-10"), deposit(PAYER, 40_000, "09-10")
    bill = invoice("A", 120_000, "07-31", "06-30", paid=80_000)
    assert outcome(bill, *deposits) == ({"A": "part_paid"}, 0)
