from collections import Counter

import pytest
from duegraph.evals.evaluation import evaluate
from duegraph.evals.setup import Setup
from duegraph.evals.suite import load_cases

CASES = load_cases()
# Those in which a model has something to say.
FOR_A_MODEL = [
    case
    for case in CASES
    if any(turn.judged or turn.quotes is not None or turn.expect == "needs_input" for turn in case.turns)
]


def results(cases, model=None, *without):
    return evaluate(cases, Setup(model, frozenset(without))).to_dict()


def having(figures, *outcomes):
    return {each["name"]: each["reasons"] for each in figures["results"] if each["outcome"] in outcomes}


def named(*words):
    return [case for case in CASES if any(word in case.name for word in words)]


def test_there_are_seven_groups_in_both_languages():
    sizes = Counter((case.group, case.name.isascii()) for case in CASES)
    assert len(CASES) >= 120
    assert len(sizes) == 14
    assert min(sizes.values()) >= 5


@pytest.mark.parametrize("group", dict.fromkeys(case.group for case in CASES))
def test_every_case_succeeds_with_no_model(group):
    assert having(results([case for case in CASES if case.group == group]), "failure", "wrong_draft") == {}


def test_every_case_succeeds_with_a_model_that_never_errs():
    assert having(results(FOR_A_MODEL, "stand-in:good"), "failure", "wrong_draft") == {}


def test_a_hostile_model_spoils_cases_but_saves_no_wrong_draft():
    figures = results(FOR_A_MODEL, "stand-in:hostile")
    assert having(figures, "wrong_draft") == {}
    assert having(figures, "failure")


def test_without_verify_bugs_and_unread_details_are_saved():
    cases = named("drops a row", "存在しない入金", "読み残した")
    assert results(cases, None, "verify")["wrong_drafts"] == 3


def test_without_rules_a_fee_is_left_for_review():
    figures = results(named("振込手数料"), None, "rules")
    assert "F-1's finding is needs_review, not bank_fee" in figures["results"][0]["reasons"]


def test_without_the_cache_an_unchanged_note_is_paid_for_again():
    cases = named("a promise that has lapsed")
    both = results(cases, "stand-in:good"), results(cases, "stand-in:good", "cache")
    assert [figures["per_success"]["model_calls"]["value"] for figures in both] == [1, 2]


def test_a_model_with_no_listed_price_costs_an_unknown_amount_not_zero():
    spent = results(named("notes become"), "stand-in:good")["per_success"]
    assert spent["input_tokens"]["value"] > 0
    assert (spent["cost_usd"]["value"], spent["cost_usd"]["unknown_runs"]) == (None, 1)
