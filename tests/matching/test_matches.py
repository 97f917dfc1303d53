"""Unapplied money against open invoices, through the whole review. Yen, as of 2026-09-30."""

import pytest
from duegraph.receivables.books import Customer
from duegraph.receivables.memory import Memory
from duegraph.receivables.payers import payer_key
from tiny_books import deposit, findings_of, invoice, money, note, payment, report_of, reviewed, totals_of

AOBA = Customer("青葉商事", kana="アオバショウジ")
PAYER = "ｶ)ｱｵﾊﾞｼﾖｳｼﾞ"
PAID = "likely_paid"


def findings(*rows, **options):
    return findings_of(report_of(AOBA, *rows, **options))


def late(*amounts):
    """Invoices A, B, C and so on, falling due a week apart from 1 July."""
    dues = ("07-01", "07-08", "07-15", "07-22", "07-29", "08-05", "08-12", "08-19")
    return [invoice(chr(65 + at), amount, dues[at], "06-01") for at, amount in enumerate(amounts)]


def paid(*rows, **options):
    return "".join(
        sorted(number for number, finding in findings(*rows, **options).items() if finding == PAID)
    )


def shares(*rows):
    matches = reviewed(AOBA, *rows)[1].matches
    return [
        (s.invoice, s.amount // money(1), s.short // money(1), s.short_by) for m in matches for s in m.shares
    ]


@pytest.mark.parametrize("customer", [AOBA, Customer("青葉商事")], ids=["kana", "no kana"])
def test_one_deposit_less_a_fee_pays_two_invoices_and_changes_no_total(customer):
    report = report_of(customer, *late(110_000, 55_000), deposit(PAYER, 164_340, "09-10"))
    assert findings_of(report) == {"A": PAID, "B": PAID}
    assert totals_of(report) == (165_000, 0, 164_340)


def test_the_last_invoice_bears_the_fee():
    rows = *late(110_000, 55_000), deposit(PAYER, 164_340, "09-10")
    assert shares(*rows) == [("A", 110_000, 0, ""), ("B", 54_340, 660, "fee")]


@pytest.mark.parametrize(
    ("amount", "finding"),
    [
        (110_000, PAID),
        (109_340, PAID),
        (109_123, PAID),
        (108_900, PAID),
        (108_899, "needs_review"),
        (110_001, "needs_review"),
        (99_790, PAID),
        (98_769, PAID),
        (99_350, PAID),
        (50_000, "needs_review"),
    ],
)
def test_a_deposit_covers_an_invoice_exactly_or_less_a_fee_or_withholding(amount, finding):
    rows = invoice("A", 110_000, "08-31", tax=10_000), deposit(PAYER, amount, "09-10")
    assert findings(*rows) == {"A": finding}


def test_tax_is_withheld_from_each_invoice_of_a_combined_payment():
    rows = *late(110_000, 55_000), deposit(PAYER, 149_685, "09-10")
    assert shares(*rows) == [("A", 99_790, 10_210, "withholding"), ("B", 49_895, 5105, "withholding")]


def test_one_deposit_pays_only_the_older_of_two_equal_invoices():
    assert findings(*late(55_000, 55_000), deposit(PAYER, 55_000, "09-10")) == {"A": PAID, "B": "unpaid"}


def test_a_deposit_passes_over_a_disputed_invoice_for_an_equal_one():
    first, second = late(55_000, 55_000)
    first.disputed = True
    assert findings(first, second, deposit(PAYER, 55_000, "09-10")) == {"A": "disputed", "B": PAID}


def test_invoices_need_not_be_neighbours():
    assert paid(*late(12_100, 47_300, 88_000, 5500, 231_000), deposit(PAYER, 331_100, "09-10")) == "ACE"


def test_small_invoices_are_paid_together_too():
    assert paid(*late(1100, 2200, 3300, 5500, 8800), deposit(PAYER, 20_460, "09-10")) == "ABCDE"


def test_two_invoices_are_found_among_thirty():
    rows = [invoice(f"N{at}", 20_011 + 977 * at * at, "08-31", "07-31") for at in range(30)]
    amount = (rows[13].amount + rows[29].amount) // money(1)
    assert paid(*rows, deposit(PAYER, amount, "09-10")) == "N13N29"


def test_two_readings_of_one_sum_are_left_to_a_person():
    found = findings(*late(10_000, 95_000, 20_000, 40_000, 99_000, 30_000), deposit(PAYER, 50_000, "09-10"))
    assert [number for number in sorted(found) if found[number] == "needs_review"] == ["A", "C", "D", "F"]


def test_an_exact_fit_is_not_lost_to_an_earlier_deposit_less_a_fee():
    rows = *late(55_000), deposit(PAYER, 54_340, "09-01"), deposit(PAYER, 55_000, "09-10")
    assert shares(*rows) == [("A", 55_000, 0, "")]


def test_an_invoice_not_yet_due_competes_for_the_deposit():
    rows = *late(110_000), invoice("N", 109_560, "10-31", "09-01"), deposit(PAYER, 109_560, "09-10")
    assert findings(*rows) == {"A": "unpaid"}


def test_arrears_are_paid_before_an_equal_invoice_that_is_weeks_from_due():
    assert paid(*late(55_000), invoice("N", 55_000, "10-31", "09-01"), deposit(PAYER, 55_000, "09-10")) == "A"


def test_a_deposit_just_in_time_for_this_month_may_not_be_for_an_older_equal_invoice():
    rows = *late(55_000), invoice("N", 55_000, "09-30", "08-31"), deposit(PAYER, 55_000, "09-28")
    assert findings(*rows) == {"A": "needs_review"}
    habit = invoice("O", 55_000, "04-30", "03-31"), payment("O", 55_000, "05-28")
    assert findings(*rows, *habit) == {"A": PAID}


def test_no_deposit_pays_an_invoice_issued_after_it():
    assert findings(invoice("A", 55_000, "08-31", "08-01"), deposit(PAYER, 55_000, "07-31")) == {
        "A": "unpaid"
    }


def test_a_deposit_months_before_the_due_date_is_not_for_an_invoice_with_no_issue_date():
    assert findings(invoice("A", 55_000, "08-31"), deposit(PAYER, 55_000, "04-30")) == {"A": "unpaid"}


def test_a_deposit_after_the_as_of_date_changes_only_the_next_action():
    report = report_of(AOBA, *late(55_000), deposit(PAYER, 55_000, "10-02"), today="10-20")
    assert [(line.finding, line.action) for line in report.invoices] == [("unpaid", "confirm_match")]
    assert totals_of(report) == (55_000, 0, 0)


@pytest.mark.parametrize("memo", [None, "INV-7"])
def test_another_known_customers_deposit_never_matches(memo):
    other = Customer("白樺フーズ", kana="シラカバフーズ"), deposit("ｶ)ｼﾗｶﾊﾞﾌ-ｽﾞ", 55_000, "09-10", memo=memo)
    assert findings(invoice("INV-7", 55_000, "08-31"), *other) == {"INV-7": "unpaid"}


def test_another_currency_never_matches():
    assert findings(*late(500), deposit(PAYER, 500, "09-10", currency="USD")) == {"A": "unpaid"}


def test_an_amount_alone_is_only_a_reason_to_look():
    assert findings(*late(73_150), deposit("ｽｽﾞｷ ｲﾁﾛｳ", 73_150, "09-10")) == {"A": "needs_review"}


def test_a_list_price_that_many_customers_owe_points_to_nobody():
    rows = [invoice(name, 55_000, "08-31", customer=name) for name in ("North", "South", "East", "West")]
    assert set(findings(*rows, deposit("J SMITH", 55_000, "09-10")).values()) == {"unpaid"}


def test_a_remembered_payer_is_sure_and_a_rejected_match_stays_rejected():
    rows = *late(55_000, 55_000), deposit("ｽｽﾞｷ ｲﾁﾛｳ", 55_000, "09-10", key="d")
    payers = {payer_key("ｽｽﾞｷ ｲﾁﾛｳ"): "name:青葉商事"}
    assert paid(*rows, memory=Memory(payers=payers)) == "A"
    assert findings(*rows, memory=Memory(payers=payers, rejected=[("d", "A")])) == {"A": "unpaid", "B": PAID}
    assert set(findings(*rows, memory=Memory(rejected=[("d", "A"), ("d", "B")])).values()) == {"unpaid"}


def test_rejecting_one_invoice_leaves_its_neighbour_to_look_at():
    rows = (
        invoice("A", 55_000, "08-31"),
        invoice("B", 73_150, "08-31"),
        deposit("X", 73_150, "09-10", key="d"),
    )
    assert findings(*rows, memory=Memory(rejected=[("d", "A")])) == {"A": "unpaid", "B": "needs_review"}


@pytest.mark.parametrize(
    ("payer", "memo"),
    [
        (PAYER, "ｉｎｖ－１０４２"),
        ("1042 " + PAYER, None),
        ("ｽｽﾞｷ ｲﾁﾛｳ", "請求書INV1042分"),
        ("INV-1042 SUZUKI", None),
    ],
)
def test_a_quoted_number_picks_the_invoice(payer, memo):
    rows = invoice("INV-104", 55_000, "07-31"), invoice("INV-1042", 55_000, "08-31")
    found = findings(*rows, deposit(payer, 55_000, "09-10", memo=memo))
    assert found == {"INV-104": "unpaid", "INV-1042": PAID}


def test_part_of_a_quoted_invoice_does_not_pay_another_of_that_size():
    rows = invoice("INV-1", 110_000, "07-31"), invoice("INV-2", 55_000, "08-31")
    assert set(findings(*rows, deposit(PAYER, 55_000, "09-10", memo="INV-1")).values()) == {"needs_review"}


def test_a_payers_code_is_no_invoice_number_unless_the_amount_agrees():
    assert findings(invoice("1042", 55_000, "08-31"), deposit("1042 ｽｽﾞｷ", 8000, "09-10")) == {
        "1042": "unpaid"
    }


def test_a_name_in_the_memo_counts_where_the_payer_column_has_none():
    assert paid(*late(55_000), deposit("振込", 55_000, "09-10", memo=PAYER)) == "A"


def test_a_deposit_pays_the_instalment_that_is_late():
    parts = invoice("A", 60_000, "08-31", instalment=1), invoice("A", 40_000, "10-31", instalment=2)
    assert findings(*parts, deposit(PAYER, 60_000, "09-10")) == {"A": PAID}
    assert findings(*parts, deposit(PAYER, 100_000, "09-10")) == {"A": PAID}
    assert findings(*parts, deposit(PAYER, 40_000, "09-10")) == {"A": "needs_review"}


def test_two_deposits_each_less_a_fee_pay_one_invoice():
    rows = *late(110_000), deposit(PAYER, 59_340, "09-01"), deposit(PAYER, 49_340, "09-10")
    assert shares(*rows) == [("A", 59_340, 0, ""), ("A", 49_340, 1320, "fee")]
    assert paid(*rows) == "A"


def credit(amount, **more):
    return payment(None, amount, "09-01", credit=True, **{"customer": "青葉商事", **more})


def test_a_credit_and_a_deposit_pay_one_invoice():
    assert paid(*late(100_000), credit(15_000), deposit(PAYER, 85_000, "09-10")) == "A"


def test_a_larger_credit_covers_the_invoices_that_it_can():
    assert findings(*late(30_000, 50_000, 8000), credit(45_000)) == {"A": PAID, "B": "unpaid", "C": PAID}


@pytest.mark.parametrize("amount", [15_000, 99_340])
def test_a_smaller_credit_says_nothing(amount):
    assert findings(*late(100_000), credit(amount)) == {"A": "unpaid"}


def test_an_overpayment_covers_another_invoice():
    assert findings(*late(50_000, 10_000), payment("A", 60_000, "07-01")) == {"B": PAID}


def namesakes(*amounts):
    customers = [Customer("山田商店", id, "ヤマダショウテン") for id in "12"]
    bills = zip("AB", "12", amounts, strict=True)
    return *customers, *(
        invoice(n, amount, "08-31", customer="山田商店", customer_id=id) for n, id, amount in bills
    )


def test_one_namesakes_credit_and_note_say_nothing_of_the_other():
    theirs = {"customer": "山田商店", "customer_id": "1"}
    rows = *namesakes(55_000, 55_000), credit(55_000, **theirs), note("支払予定", "09-01", **theirs)
    assert findings(*rows) == {"A": PAID, "B": "unpaid"}


def test_the_amount_tells_namesakes_apart_or_nobody_does():
    money_in = deposit("ﾔﾏﾀﾞｼﾖｳﾃﾝ", 55_000, "09-10")
    assert findings(*namesakes(33_000, 55_000), money_in) == {"A": "unpaid", "B": PAID}
    assert findings(*namesakes(55_000, 55_000), money_in) == {"A": "needs_review", "B": "needs_review"}


def test_two_thousand_equal_invoices_are_paid_oldest_first():
    rows = [invoice(f"N{at:04}", 55_000, "08-31", "07-31") for at in range(2000)]
    found = findings(*rows, *(deposit(PAYER, 54_340, "09-10") for _ in range(700)))
    assert sorted(number for number in found if found[number] == PAID) == [row.number for row in rows[:700]]


def test_one_invoice_less_a_fee_is_found_among_two_thousand():
    rows = [invoice(f"N{at}", 20_011 + 397 * at, "08-31", "07-31") for at in range(2000)]
    assert paid(*rows, deposit(PAYER, 20_011 + 397 * 40 - 660, "09-10")) == "N40"
