"""One finding and one next action for each overdue invoice. Findings never change an amount."""

import datetime as dt
from collections import defaultdict
from typing import Literal, NamedTuple

from msgspec import Struct, field

from .books import Row
from .cash import Debt
from .facts import Facts, Findings
from .position import debts
from .report import Action, Evidence, Finding, Notice
from .review import Review


class Doubt(Row):
    """An overdue invoice with evidence that no rule can settle."""

    debt: Debt
    notes: tuple[Evidence, ...]
    money: tuple[Evidence, ...]  # that only might be for it


class Case(Row):
    """One customer's doubts: what a judge is shown, and all that its verdicts may cite."""

    customer_key: str
    customer: str
    doubts: list[Doubt]


class Verdict(Row):
    """A judge's reading of one invoice's evidence. `clear`: none of it is a reason to hold back."""

    kind: Literal["disputed", "likely_paid", "promised", "clear", "unsure"]
    evidence: tuple[Evidence, ...] = ()
    promised_date: dt.date | None = None
    decided_by: Literal["model", "person"] = "model"


class Verdicts(Struct):
    """What the judge hands on. A stored format."""

    by_invoice: dict[str, Verdict] = field(default_factory=dict[str, Verdict])
    notices: list[Notice] = field(default_factory=list[Notice])  # of cases left unjudged, and why


class Decision(NamedTuple):
    finding: Finding
    action: Action
    evidence: tuple[Evidence, ...] = ()
    promised_date: dt.date | None = None
    decided_by: Literal["rule", "model", "person"] = "rule"


_ACTIONS: dict[Finding, Action] = {
    "disputed": "resolve_dispute",
    "likely_paid": "confirm_match",
    "withholding_tax": "book_withholding",
    "bank_fee": "write_off_fee",
    "promised": "wait_for_promise",
    "promise_broken": "chase_promise",
    "needs_review": "review_evidence",
    "possible_duplicate": "check_duplicate",
    "part_paid": "chase_remainder",
    "unpaid": "chase",
}
CHASING: tuple[Action, ...] = ("chase", "chase_remainder", "chase_promise")
UNPAID = Decision("unpaid", "chase")


def cases(review: Review, findings: Findings) -> list[Case]:
    """What is left for a judge, by customer."""
    open = {key: facts for key, facts in findings.facts.items() if _in_doubt(facts)}
    if not open:
        return []
    doubts: dict[str, list[Doubt]] = defaultdict(list)
    overdue = debts(row.item for row in review.selection.overdue if row.item.account.key in open)
    for debt in sorted(overdue, key=lambda debt: (debt.customer, debt.key)):
        doubts[debt.customer].append(Doubt(debt, open[debt.key].notes, open[debt.key].maybe))
    return [Case(key, review.position.directory.name(key), group) for key, group in doubts.items()]


def unjudged(review: Review, findings: Findings) -> Verdicts:
    """The verdicts when there is no judge: none, and a count of the invoices that one could have judged."""
    count = sum(len(case.doubts) for case in cases(review, findings))
    return Verdicts(notices=[Notice("unjudged_no_model", count)] if count else [])


def _in_doubt(facts: Facts) -> bool:
    disputed = facts.mark is not None and facts.mark.kind == "disputed"
    return bool(facts.notes or facts.maybe) and not facts.settled and not disputed


def decide(
    facts: Facts, verdict: Verdict | None, part_paid: bool, as_of: dt.date, today: dt.date
) -> Decision:
    unread = _in_doubt(facts) and (verdict is None or verdict.kind == "unsure")
    decision = _finding(facts, _strongest(facts, verdict), unread, part_paid, as_of)
    action = _next_action(decision, facts, unread, today)
    return Decision(decision.finding, action, decision.evidence + facts.later, *decision[3:])


def _strongest(facts: Facts, verdict: Verdict | None) -> Verdict | None:
    """A judge's verdict is on evidence newer than a person's mark, so it comes first if it says anything."""
    mark = facts.mark
    if mark is None or mark.kind == "clear":
        return verdict
    if mark.kind == "promised" and verdict and verdict.kind not in ("clear", "unsure"):
        return verdict
    evidence = Evidence("mark", mark.id, mark.made_on, None, mark.text)
    return Verdict(mark.kind, (evidence,), mark.promised_date, "person")


def _finding(
    facts: Facts, verdict: Verdict | None, unread: bool, part_paid: bool, as_of: dt.date
) -> Decision:
    def found(finding: Finding, evidence: tuple[Evidence, ...], by: Verdict | None = None) -> Decision:
        decision = Decision(finding, _ACTIONS[finding], evidence)
        return decision._replace(promised_date=by.promised_date, decided_by=by.decided_by) if by else decision

    if verdict and verdict.kind == "disputed" and facts.settled != "disputed":
        return found("disputed", verdict.evidence, verdict)
    if facts.settled:
        return found(facts.settled, facts.evidence)
    if verdict and verdict.kind == "likely_paid":
        return found("likely_paid", verdict.evidence, verdict)
    if verdict and verdict.kind == "promised" and verdict.promised_date:
        return found(
            "promised" if verdict.promised_date >= as_of else "promise_broken", verdict.evidence, verdict
        )
    if unread:
        return found("needs_review", facts.notes + facts.maybe)
    if facts.twin:
        return found("possible_duplicate", (facts.twin,))
    cleared = verdict.evidence if verdict else ()
    return found("part_paid" if part_paid else "unpaid", facts.payments + cleared, verdict)


def _next_action(decision: Decision, facts: Facts, unread: bool, today: dt.date) -> Action:
    """The finding stands as of the as-of date. What to do about it depends on all that is known today."""
    if facts.since == "paid":
        return "none_paid_since"
    if decision.finding in ("disputed", "likely_paid"):
        return decision.action
    if facts.since == "covered":
        return "confirm_match"
    if facts.since in ("withholding_tax", "bank_fee"):
        return _ACTIONS[facts.since]
    action = decision.action
    if decision.promised_date and decision.promised_date < today:
        action = "chase_promise"
    if action in CHASING and (unread or facts.since == "unread"):
        return "review_evidence"
    return "chase_remainder" if action == "chase" and facts.since == "part_paid" else action
