"""One step of the judge: a first hearing, a second after reading more, and people's answers."""

from typing import Any

from msgspec import Struct, field, structs

from ..errors import LedgerError
from ..judgment import background
from ..judgment.dockets import READINGS, Docket, Rulings, cut, dockets_of
from ..judgment.limits import Limits
from ..judgment.prompt import fingerprint
from ..judgment.verdicts import SUBJECT, Matter, matters, verdicts_of
from ..receivables.books import Customer
from ..receivables.findings import Verdicts, cases
from ..settings import read
from ..storage.evidence import digest_of
from .context import Context
from .hearing import Hearing
from .state import State
from .world import Situation, World

MOST_READINGS = 40  # dockets in one run, since a history takes queries of its own

Histories = dict[str, list[dict[str, Any]]]


class Judging(Struct):
    """The judge's work in progress. A stored format.

    All of it is filed by fingerprint, so nothing applies to a case that has changed during a wait.
    """

    ruled: dict[str, Rulings] = field(default_factory=dict[str, Rulings])
    more: dict[str, dict[str, Any]] = field(default_factory=dict[str, dict[str, Any]])
    read_at: int = 0  # the step that read `more`


class Sitting:
    def __init__(self, context: Context, state: State, situation: Situation) -> None:
        self._context, self._situation, self._answers = context, situation, state.get("answers", {})
        self._review, self._findings = context.review(state), context.findings(state)
        self._work = _resumed(context, state)
        self._hearing = Hearing(context, situation.policy, self._work.ruled)
        self._first = list(dockets_of(cases(self._review, self._findings), self._findings))
        self._rulings = self._hearing.hear(self._first)
        self._second: list[Docket] = []

    def read_more(self) -> bool:
        """Reads what the judge asked for. True if that is new to it, and so needs another step."""
        wanting = [docket for docket in self._first if self._wants(docket)][:MOST_READINGS]
        fresh = bool(wanting) and not self._work.read_at
        if fresh:
            histories = self._histories([d for d in wanting if "read_history" in self._wants(d)])
            self._work.more = {fingerprint(docket): self._more(docket, histories) for docket in wanting}
            self._work.read_at = self._context.steps_done + 1
        for docket in wanting:
            if more := self._work.more.get(fingerprint(docket)):
                self._second += cut(structs.replace(self._undecided(docket), more=more))
        if fresh and any(fingerprint(docket) not in self._work.ruled for docket in self._second):
            return True
        self._rulings |= self._hearing.hear(self._second)
        return False

    def open_matter(self) -> Matter | None:
        """Applies the answers given so far, and finds the largest matter that is still worth a question."""
        waiting: list[Matter] = []
        for docket in (*self._first, *self._second):
            for matter in list(matters(docket, self._work.ruled[fingerprint(docket)])):
                if matter.subject in self._answers:
                    self._settle(matter)
                elif self._matters_now(matter):
                    waiting.append(matter)
        if not waiting or sum(subject.startswith(SUBJECT) for subject in self._answers) >= self._allowed():
            return None
        return max(waiting, key=lambda matter: sum(doubt.debt.outstanding for doubt in matter.doubts))

    def verdicts(self) -> Verdicts:
        doubts = [doubt for docket in self._first for doubt in docket.doubts]
        return verdicts_of(doubts, self._rulings, self._situation.policy)

    def saved(self) -> str:
        return self._context.evidence.put(self._work)

    def why(self, branch: str) -> str:
        counts = (f"{count:,} {what}" for what, count in self._hearing.tally.items() if count)
        return "; ".join((branch, *counts))

    def _wants(self, docket: Docket) -> set[str]:
        return {self._rulings[doubt.debt.key].kind for doubt in docket.doubts}.intersection(READINGS)

    def _undecided(self, docket: Docket) -> Docket:
        return docket.only([d for d in docket.doubts if self._rulings[d.debt.key].kind in READINGS])

    def _more(self, docket: Docket, histories: Histories) -> dict[str, Any]:
        docket, wants, more = self._undecided(docket), self._wants(docket), dict[str, Any]()
        if "read_history" in wants:
            more["history"] = histories.get(docket.customer_key, "could not be read")
        if "read_notes" in wants:
            more["other_notes"] = background.other_notes(docket, self._review, self._findings)
        if "read_deposits" in wants:
            more["deposits"] = background.nearby_deposits(docket, self._review)
        return more

    def _histories(self, dockets: list[Docket]) -> Histories:
        known, as_of = self._review.position.directory.customers, self._review.terms.as_of
        customers = {d.customer_key: known.get(d.customer_key, Customer(d.customer)) for d in dockets}

        def fetch(world: World) -> Histories:
            try:
                return {
                    key: background.history(world.source.account(c), as_of) for key, c in customers.items()
                }
            except LedgerError:  # no amount depends on it, so the draft need not wait for it
                return {}

        what = f"histories {digest_of((list(customers), as_of))}"
        return self._context.observe(what, Histories, fetch).value if customers else {}

    def _settle(self, matter: Matter) -> None:
        ruling = matter.ruling(self._answers[matter.subject], self._situation.policy, self._situation.today)
        settled = {doubt.debt.key: ruling for doubt in matter.doubts}
        self._rulings |= settled
        self._work.ruled[fingerprint(matter.docket)] |= settled
        self._hearing.tally["answered by a person"] += len(settled)
        self._hearing.keep([matter.docket])

    def _matters_now(self, matter: Matter) -> bool:
        """Whether an answer could change what is to be done."""
        since = {self._findings.facts[doubt.debt.key].since for doubt in matter.doubts}
        choice = bool(matter.doubts[0].notes) or matter.payable(self._situation.policy)
        return choice and not since <= {"paid", "covered"}

    def _allowed(self) -> int:
        return self._context.observe(
            "model questions allowed", int, lambda _: read(Limits).max_questions
        ).value


def _resumed(context: Context, state: State) -> Judging:
    """A copy, since evidence must not change. After a wait, what failed or was read is out of date."""
    digest = state.get("judging")
    before = context.evidence.get(digest, Judging) if digest else Judging()
    ruled = {case: dict(rulings) for case, rulings in before.ruled.items()}
    if before.read_at == context.steps_done:
        return Judging(ruled, before.more, before.read_at)
    passing = ("outage", "budget", "key", "no_model")
    return Judging({c: rs for c, rs in ruled.items() if not any(r.because in passing for r in rs.values())})
