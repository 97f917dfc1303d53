"""verify: nothing is saved until all in scope was read, each citation exists and the totals tie out."""

from typing import Literal

from langgraph.runtime import Runtime
from langgraph.types import Command

from ..errors import DuegraphError, LedgerError
from ..language.value_words import counted
from ..ledger.source import MOST_REREADS
from ..receivables.checks import faults, unread
from ..storage.pages import Packed, unpack
from .context import Context
from .state import State


class VerificationError(DuegraphError):
    """The report does not agree with its evidence."""


def verify(state: State, runtime: Runtime[Context]) -> Command[Literal["save", "read_detail"]]:
    context = runtime.context
    review, findings = context.review(state), context.findings(state)
    if missing := unread(review, findings):
        why = f"the details of {counted(len(missing), 'invoice')} are unread: {', '.join(missing[:5])}"
        rereads = state.get("rereads", 0) + 1
        if rereads % (MOST_REREADS + 1) == 0 and not _resumed_here(context):
            raise LedgerError(f"After {MOST_REREADS} more tries, {why}. Nothing was saved.")
        update: State = {"unread": context.evidence.put(missing, list[str]), "rereads": rereads, "why": why}
        return Command(goto="read_detail", update=update)
    report = unpack(context.evidence.get(state.get("report", ""), Packed), context.evidence)
    if found := faults(report, review, findings):
        raise VerificationError(
            f"The report failed its checks, so nothing was saved: {'; '.join(found[:5])}."
        )
    return Command(goto="save", update={"why": "all was read, every citation exists and the totals tie out"})


def _resumed_here(context: Context) -> bool:
    """Whoever resumes a run that gave up here gets as many tries again."""
    return context.observe("resumed", bool, lambda _: context.steps_done == context.steps_at_start).value
