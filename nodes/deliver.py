"""deliver: sends what was approved, once. What failed, or may have gone, goes back to a person."""

from typing import Literal

from langgraph.runtime import Runtime
from langgraph.types import Command

from .approve import APPROVAL, awaiting
from .context import Context
from .state import State
lazy from ..language import reminder_words as words
lazy from ..language.value_words import pick
lazy from .sending import Delivered, send_approved


def deliver(state: State, runtime: Runtime[Context]) -> Command[Literal["approve", "__end__"]]:
    context, language = runtime.context, state.get("language", "en")
    reminders, approval = state.get("reminders") or "", state.get("answers", {})[APPROVAL]
    done = context.act(
        "deliver", Delivered, lambda world: send_approved(world, reminders, approval), instead=Delivered({})
    )
    sent, failed, unknown = (done.counts.get(status, 0) for status in ("sent", "failed", "unknown"))
    why = "; ".join(f"{status}: {count:,}" for status, count in done.counts.items())
    if done.unapproved:
        question = words.send_question(done.unapproved, language)
        question["text"] = f"{pick(words.REVOKED, language)}\n{question['text']}"
        return Command(
            goto="approve", update=awaiting("send", question) | {"why": "the approval no longer holds"}
        )
    if failed or unknown:
        question = words.retry_question(sent, failed, unknown, language)
        return Command(goto="approve", update=awaiting("retry", question) | {"why": why})
    return Command(
        goto="__end__", update={"asking": None, "outcome": "sent" if sent else "saved", "why": why}
    )
