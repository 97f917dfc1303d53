"""compute: ages the invoices and adds them up. Pure."""

from typing import Literal

from langgraph.runtime import Runtime
from langgraph.types import Command

from ..language.value_words import counted
from ..receivables.compute import compute as add_up
from ..receivables.findings import Verdicts, unjudged
from ..storage.pages import pack
from .context import Context
from .state import State


def compute(state: State, runtime: Runtime[Context]) -> Command[Literal["verify"]]:
    context = runtime.context
    review, findings = context.review(state), context.findings(state)
    judged = state.get("verdicts")
    verdicts = context.evidence.get(judged, Verdicts) if judged else unjudged(review, findings)
    report = add_up(review, findings, verdicts)
    count = report.summary.overdue
    why = f"{counted(count, 'invoice')} {'is' if count == 1 else 'are'} overdue"
    return Command(goto="verify", update={"report": pack(report, context.evidence), "why": why})
