"""The grader must catch each way of being wrong, or a clean evaluation means nothing."""

import ast
import dataclasses
from pathlib import Path

import pytest
from duegraph.evals import oracle
from duegraph.evals.case import Case
from duegraph.evals.evaluation import comparison, evaluate
from duegraph.evals.intervals import pass_power, ratio_interval, sign_test, wilson
from duegraph.evals.setup import Setup
from duegraph.nodes.compute import compute
from duegraph.nodes.understand import understand
from duegraph.storage.pages import Packed, pack, unpack
from langgraph.types import Command
from msgspec.structs import replace

BOOKS = {
    "today": "2026-09-30",
    "invoices": """number,customer,issue_date,due_date,amount,currency
A-1,Acme,2026-07-01,2026-07-31,900.00,USD
A-2,Globex,2026-07-20,2026-08-19,350.00,USD
A-3,Globex,2026-07-20,,12.00,USD""",
}


def graded(setup=None, **fields):
    return evaluate([Case(name="case", **BOOKS | fields)], setup).to_dict()["results"][0]


def spoiling(change):
    """A harness with no verify, whose compute makes this mistake."""

    def node(state, runtime):
        command, evidence = compute(state, runtime), runtime.context.evidence
        report = unpack(evidence.get(command.update["report"], Packed), evidence)
        return Command(
            goto="verify", update={"report": pack(dataclasses.replace(report, **change(report)), evidence)}
        )

    return Setup(without=frozenset({"verify"}), swap={"compute": node})


def first_line(**changes):
    return lambda report: {"invoices": [replace(report.invoices[0], **changes), *report.invoices[1:]]}


def first_total(**changes):
    return lambda report: {
        "summary": replace(report.summary, totals=[replace(report.summary.totals[0], **changes)])
    }


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (first_total(overdue=1250_0100), "USD overdue is 1250.01, not 1250.00"),
        (first_total(count=3), "USD count is 3, not 2"),
        (first_total(unapplied=1_0000), "USD unapplied is 1.00, not 0"),
        (first_total(buckets=[1250_0000, 0, 0, 0]), "USD buckets is"),
        (first_total(currency="EUR"), "EUR overdue"),
        (first_line(days_overdue=60), "the row [A-1, 0, USD, 2026-07-31, 61, 900.00] is missing"),
        (first_line(finding="likely_paid"), "A-1's finding is likely_paid, not unpaid"),
        (lambda report: {"left_out": []}, "the left-out amount [A-3, 12.00] is missing"),
        (lambda report: {"summary": replace(report.summary, read=1)}, "only 1 of 2"),
    ],
)
def test_each_mistake_in_a_draft_makes_it_a_wrong_draft(change, reason):
    result = graded(spoiling(change), findings={"A-1": "unpaid"})
    assert result["outcome"] == "wrong_draft"
    assert any(reason in each for each in result["reasons"]), result["reasons"]


def test_a_dropped_filter_is_a_wrong_draft_even_where_the_totals_agree():
    def careless(state, runtime):
        command = understand(state, runtime)
        return Command(goto=command.goto, update=command.update | {"scope": {}})

    asked = {"request": "overdue invoices in USD", "scope": {"currency": "USD"}}
    assert graded(**asked)["outcome"] == "success"
    assert graded(Setup(swap={"understand": careless}), **asked)["reasons"] == [
        "the scope's currency is absent, not USD"
    ]


@pytest.mark.parametrize("expect", ["needs_input", "refused"])
def test_a_draft_in_place_of_a_question_or_refusal_is_wrong(expect):
    assert graded(expect=expect)["outcome"] == "wrong_draft"


def test_a_question_in_place_of_a_draft_is_a_failure_and_no_wrong_draft():
    assert graded(request="overdue invoices for the western region")["outcome"] == "failure"


def test_a_second_draft_where_one_should_stand_is_wrong():
    again = {"payments": "date,invoice,amount\n2026-09-01,A-1,1", "request": "", "drafts": 1}
    result = graded(then=[again])
    assert result["outcome"] == "wrong_draft"
    assert result["reasons"][0].startswith("turn 2: the number of drafts is 2, not 1")


def test_chasing_someone_who_should_be_left_alone_is_a_wrong_draft():
    assert graded(actions={"A-1": "none_paid_since"})["outcome"] == "wrong_draft"


def test_words_that_must_and_must_not_appear_are_checked():
    result = graded(says=["Initech"], never_says=["Globex"])
    assert result["reasons"] == ["it does not say 'Initech'", "it says 'Globex'"]


def test_a_case_that_fails_one_attempt_in_two_has_not_succeeded():
    calls = iter(range(100))

    def flaky(state, runtime):
        if next(calls) % 2:
            raise OSError("flaky")
        return compute(state, runtime)

    cases = [Case(name="case", **BOOKS)]
    steady, shaky = (evaluate(cases, setup, repeats=4) for setup in (Setup(), Setup(swap={"compute": flaky})))
    figures = comparison(steady, shaky)
    assert (figures["succeeded"], figures["rate"], figures["rate_change"]) == (0, 0.5, -0.5)
    assert figures["pass_k"] == {"1": 0.5, "2": pytest.approx(1 / 6), "3": 0, "4": 0}
    assert figures["worse"] == ["case"]


def test_the_intervals_match_worked_values():
    assert wilson(81 / 263, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(1, 20) == pytest.approx((0.8389, 1), abs=1e-4)
    assert pass_power([3, 2, 0], repeats=3, k=2) == pytest.approx((1 + 1 / 3) / 3)
    assert (sign_test(0, 0), sign_test(1, 9)) == (1, pytest.approx(22 / 1024))
    assert ratio_interval([0, 1] * 200, [1] * 400) == pytest.approx((0.451, 0.549), abs=0.01)
    assert ratio_interval([5, 5], [0, 1]) is None


def test_the_oracle_imports_nothing_of_the_product():
    tree = ast.parse(Path(oracle.__file__).read_text(encoding="utf-8"))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert imports
    assert not any(getattr(node, "level", 0) or "duegraph" in ast.unparse(node) for node in imports)
