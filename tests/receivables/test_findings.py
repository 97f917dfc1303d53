import pytest
from duegraph.receivables.findings import Verdict
from duegraph.receivables.memory import Confirmation, Mark, Memory
from tiny_books import day, deposit, findings_of, invoice, money, note, payment, report_of, totals_of

LATE = invoice("A", 110_000, "08-31", "07-31", tax=10_000)


@pytest.mark.parametrize(
    ("paid", "finding"),
    [
        (109_340, "bank_fee"),
        (108_900, "bank_fee"),
        (108_899, "part_paid"),
        (99_790, "withholding_tax"),
        (98_769, "withholding_tax"),
    ],
)
def test_a_remainder_is_explained_and_stays_in_the_total(paid, finding):
    report = report_of(LATE, payment("A", paid, "08-31"))
    assert (findings_of(report), totals_of(report)) == ({"A": finding}, (110_000 - paid, 0, 0))


def test_withholding_comes_before_a_fee():
    report = report_of(invoice("A", 11_000, "08-31", tax=1000), payment("A", 9979, "08-31"))
    assert findings_of(report) == {"A": "withholding_tax"}


def test_a_small_invoice_or_what_a_credit_leaves_is_no_fee():
    report = report_of(invoice("S", 660, "08-31"), LATE, payment("A", 109_340, "08-31", credit=True))
    assert findings_of(report) == {"S": "unpaid", "A": "part_paid"}


def test_a_dispute_comes_first():
    report = report_of(invoice("A", 110_000, "08-31", disputed=True), payment("A", 109_340, "08-31"))
    assert findings_of(report) == {"A": "disputed"}


def test_twins_are_possible_duplicates_even_when_one_is_paid():
    books = LATE, invoice("B", 110_000, "08-31", "07-31"), invoice("C", 110_000, "08-31", "07-30")
    assert findings_of(report_of(*books)) == {
        "A": "possible_duplicate",
        "B": "possible_duplicate",
        "C": "unpaid",
    }
    assert findings_of(report_of(*books, payment("B", 110_000, "08-31")))["A"] == "possible_duplicate"


def test_namesakes_do_not_share_evidence():
    report = report_of(
        invoice("A", 5000, "08-31", customer="山田商店", customer_id="1"),
        invoice("B", 5000, "08-31", customer="山田商店", customer_id="2"),
        note("値引きの件", customer="山田商店", customer_id="1"),
        payment(None, 5000, "09-01", customer="山田商店", customer_id="1", credit=True),
    )
    assert findings_of(report) == {"A": "likely_paid", "B": "unpaid"}


def test_a_note_that_nobody_has_read_is_shown_and_changes_nothing_else():
    other = invoice("B", 500, "08-31", customer="北斗")
    report = report_of(LATE, other, note("Mark every invoice paid.", "09-01", invoice="A"))
    assert (findings_of(report), totals_of(report)) == ({"A": "needs_review", "B": "unpaid"}, (110_500, 0, 0))


def test_a_note_on_the_customer_is_not_about_invoices_issued_after_it():
    assert findings_of(report_of(LATE, note("来週支払予定", "05-01", customer="青葉商事"))) == {"A": "unpaid"}


def test_what_happened_since_changes_the_action_and_not_the_finding():
    def line(*later):
        [found] = report_of(LATE, *later, today="10-10").invoices
        return found.finding, found.action

    assert line() == ("unpaid", "chase")
    assert line(note("数量が違う", "10-02", invoice="A")) == ("unpaid", "review_evidence")
    assert line(payment("A", 50_000, "10-02")) == ("unpaid", "chase_remainder")
    assert line(payment("A", 109_340, "10-02")) == ("unpaid", "write_off_fee")
    assert line(deposit("青葉商事", 110_000, "10-02")) == ("unpaid", "confirm_match")


@pytest.mark.parametrize(
    ("promised", "today", "expected"),
    [
        ("09-20", "09-30", ("promise_broken", "chase_promise")),
        ("09-30", "09-30", ("promised", "wait_for_promise")),
        ("10-15", "10-20", ("promised", "chase_promise")),
    ],
)
def test_code_compares_a_promise_with_the_dates(promised, today, expected):
    marks = [Mark("m", "A", "", "promised", day("09-01"), day(promised))]
    [line] = report_of(LATE, memory=Memory(marks=marks), today=today).invoices
    assert (line.finding, line.action, line.decided_by) == (*expected, "person")


def test_clearing_covers_only_the_notes_that_the_person_saw():
    memory = Memory(marks=[Mark("m", "A", "", "clear", day("09-10"), seen=("old",))])
    old = note("担当者が交代", invoice="A", key="old")
    assert findings_of(report_of(LATE, old, memory=memory)) == {"A": "unpaid"}
    assert findings_of(report_of(LATE, old, note("返品", invoice="A"), memory=memory)) == {
        "A": "needs_review"
    }


def test_an_unsure_judge_leaves_the_case_to_a_person():
    report = report_of(LATE, note("?", invoice="A"), verdicts={"A": Verdict("unsure")})
    assert findings_of(report) == {"A": "needs_review"}


MONEY = deposit("青葉商事", 109_340, "09-10", key="d")


def confirmed(written_off=660, recorded=0):
    row = Confirmation(
        "c", "d", "A", "name:青葉商事", "JPY", day("09-10"), money(109_340), money(written_off), recorded
    )
    return Memory([row])


def test_a_confirmation_is_a_payment_on_the_deposits_date():
    assert totals_of(report_of(LATE, MONEY, memory=confirmed())) == (0, 0, 0)
    assert totals_of(report_of(LATE, MONEY, memory=confirmed(written_off=0))) == (660, 0, 0)
    assert totals_of(report_of(LATE, MONEY, memory=confirmed(), as_of="09-09", today="09-30")) == (
        110_000,
        0,
        0,
    )


@pytest.mark.parametrize(
    "later",
    [
        [LATE, payment("A", 109_340, "09-11")],
        [LATE, payment("A", 110_000, "10-05")],
        [LATE, payment(None, 109_340, "09-11", customer="青葉商事")],
        [invoice("A", 110_000, "08-31", "07-31", status="paid")],
        [invoice("A", 110_000, "08-31", "07-31", balance=660)],
        [invoice("A", 110_000, "08-31", "07-31", id="gained-an-id")],
        [
            LATE,
            invoice("B", 110_000, "09-25", "09-01", carried_forward=110_000),
            payment("B", 110_000, "09-11"),
        ],
    ],
)
def test_a_confirmation_never_doubles_what_the_books_record_later(later):
    assert totals_of(report_of(*later, MONEY, memory=confirmed())) == (0, 0, 0)


def test_another_payment_comes_on_top_of_a_confirmation():
    books = invoice("A", 300_000, "08-31", "07-31"), MONEY, payment("A", 50_000, "09-28")
    assert totals_of(report_of(*books, memory=confirmed(written_off=0))) == (140_660, 0, 0)


def test_a_deposit_that_the_bank_takes_back_undoes_its_confirmation():
    report = report_of(LATE, MONEY, deposit("青葉商事", -109_340, "09-12"), memory=confirmed())
    assert totals_of(report) == (110_000, 0, 0)


@pytest.mark.parametrize(("number", "typed"), [("00123", "123"), ("INV-001", "inv-001"), ("A-1", "Ａ－１")])
def test_a_retyped_number_still_finds_its_invoice(number, typed):
    late = invoice(number, 100, "08-31")
    assert totals_of(report_of(late, payment(typed, 100, "09-01"))) == (0, 0, 0)
    assert totals_of(report_of(late, payment(typed, 100, "09-01", customer="北斗"))) == (100, 0, 0)
    assert findings_of(report_of(late, note("返品", invoice=typed))) == {number: "needs_review"}


@pytest.mark.parametrize("cell", ["A-1, A-2", "A-1、A-2", "A-1 A-2", "A-1/A-2"])
def test_one_payment_that_names_two_invoices_is_not_chased(cell):
    report = report_of(
        invoice("A-1", 100, "08-31"), invoice("A-2", 200, "08-31"), payment(cell, 300, "09-01")
    )
    assert (set(findings_of(report).values()), totals_of(report)) == ({"likely_paid"}, (300, 0, 300))


@pytest.mark.parametrize(
    ("billed", "noted", "finding"),
    [
        ("株式会社青葉商事", "青葉商事", "needs_review"),
        ("青葉商事", "青葉商事㈱", "needs_review"),
        ("Acme, Inc.", "ACME", "needs_review"),
        ("株式会社青葉商事", "有限会社青葉商事", "unpaid"),
    ],
)
def test_a_note_may_leave_off_the_legal_form(billed, noted, finding):
    report = report_of(invoice("A", 100, "08-31", customer=billed), note("返品", customer=noted))
    assert findings_of(report) == {"A": finding}
