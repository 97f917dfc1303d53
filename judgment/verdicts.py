"""From rulings to the verdicts that a report shows, and to the questions that a person is asked."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..receivables.findings import Doubt, Verdict, Verdicts
from ..receivables.policy import Policy
from ..receivables.report import Notice
from ..storage.evidence import digest_of
from .cover import covers, uncovered
from .dockets import Docket, Ruling, Rulings
from .promises import days_named

SUBJECT = "case "  # how the subject of each of the judge's questions starts


def verdicts_of(doubts: list[Doubt], rulings: Rulings, policy: Policy) -> Verdicts:
    # Each batch was checked alone, and two of them may have claimed one deposit.
    clashing = uncovered(doubts, rulings, policy)
    verdicts, unjudged = Verdicts(), Counter[str]()
    for doubt in doubts:
        ruling = rulings[doubt.debt.key]
        if ruling.because or doubt.debt.key in clashing:
            unjudged[ruling.because or "invalid"] += 1
        elif verdict := _verdict(doubt, ruling):
            verdicts.by_invoice[doubt.debt.key] = verdict
    kinds = ("unjudged_no_model", "unjudged_key", "unjudged_outage", "unjudged_budget", "unjudged_invalid")
    verdicts.notices = [Notice(kind, n) for kind in kinds if (n := unjudged[kind.removeprefix("unjudged_")])]
    return verdicts


def _verdict(doubt: Doubt, ruling: Ruling) -> Verdict | None:
    if ruling.kind not in ("paid", "disputed", "promised", "clear"):
        return None
    notes = (note for note in doubt.notes if note.id in ruling.notes)
    evidence = (*notes, *(fund for fund in doubt.money if fund.id in ruling.money))
    return Verdict("likely_paid" if ruling.kind == "paid" else ruling.kind, evidence, ruling.date, ruling.by)


class Matter(NamedTuple):
    """Invoices with the same evidence, which one answer settles."""

    docket: Docket
    doubts: list[Doubt]

    @property
    def subject(self) -> str:
        """An answer holds only for the evidence that the person was shown."""
        return SUBJECT + digest_of((self.docket.customer_key, self.doubts))[:12]

    def payable(self, policy: Policy) -> bool:
        funds = self.doubts[0].money
        taken = any(self.docket.money[fund.id].taken for fund in funds)
        return not taken and covers(funds, [doubt.debt for doubt in self.doubts], policy)

    def ruling(self, answer: str, policy: Policy, today: dt.date) -> Ruling:
        """Words that are neither an option nor one day leave the case for review."""
        notes = tuple(note.id for note in self.doubts[0].notes[-1:])
        if answer == "paid" and self.payable(policy):
            return Ruling("paid", money=tuple(fund.id for fund in self.doubts[0].money), by="person")
        if answer == "chase" or (answer == "disputed" and notes):
            return Ruling("clear" if answer == "chase" else "disputed", notes, by="person")
        if notes and len(days := days_named(answer, 0, len(answer), today)) == 1:
            return Ruling("promised", notes, date=days.pop(), by="person")
        return Ruling("unsure", by="person")


def matters(docket: Docket, rulings: Rulings) -> Iterator[Matter]:
    """What the judge wants a person to say."""
    groups: dict[object, list[Doubt]] = {}
    for doubt in docket.doubts:
        if rulings[doubt.debt.key].kind == "ask":
            groups.setdefault((doubt.notes, doubt.money, doubt.debt.currency), []).append(doubt)
    return (Matter(docket, doubts) for doubts in groups.values())
