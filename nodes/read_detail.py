"""read_detail: adds notes to each candidate's payments and deposits, and settles what rules can."""

from typing import Literal

from langgraph.runtime import Runtime
from langgraph.types import Command
from msgspec import Struct

from ..language.value_words import counted
from ..receivables.books import Details
from ..receivables.facts import examine
from ..receivables.findings import cases
from .context import Context
from .state import State
from .world import Situation, World


class Detailed(Struct):
    """A stored format."""

    asked: list[str]
    details: Details


def read_detail(state: State, runtime: Runtime[Context]) -> Command[Literal["judge", "compute"]]:
    context = runtime.context
    review = context.review(state)
    wanted = {item.account.key: item.part for item in review.candidates}
    read, known = set[str](), Details([])
    if unread := state.get("unread"):  # verify sent the run back for these
        before = context.findings(state)
        read, known = set(before.read), before.details
        wanted = {key: wanted[key] for key in context.evidence.get(unread, list[str])}

    def fetch(world: World) -> Detailed:
        return Detailed(list(wanted), world.source.read_detail(list(wanted.values())))

    fresh = context.observe(
        "details", Detailed, fetch, lambda seen: wanted.keys() <= set(seen.asked)
    ).value.details
    missed = set(fresh.unread)
    read.update(key for key, row in wanted.items() if not missed or row.key not in missed)
    notes = {(note.key, note.text): note for note in (*known.notes, *fresh.notes)}
    findings = examine(review, Details(list(notes.values()), twins=known.twins + fresh.twins), read)

    update: State = {"findings": context.evidence.put(findings)}
    if state.get("unread") or state.get("verdicts"):
        update |= {"unread": None, "verdicts": None}
    if not (left := len(cases(review, findings))):
        return Command(goto="compute", update=update | {"why": "rules settled every case"})
    why = f"{counted(left, 'case')} {'needs' if left == 1 else 'need'} judgment"
    if context.evidence.get(state.get("situation", ""), Situation).model is None:
        return Command(goto="compute", update=update | {"why": f"{why}, and no model is set"})
    return Command(goto="judge", update=update | {"why": why})
