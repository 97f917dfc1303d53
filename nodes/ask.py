"""ask: waits for a person, for as long as it takes."""

from typing import Literal

from langgraph.runtime import Runtime
from langgraph.types import Command

from ..language.questions import CANCEL, Question
from ..receivables.customers import name_key
from .context import Context
from .state import State

_CANCELLING = {CANCEL, "キャンセル", "中止", "取り消し", "やめる"}


def asking(subject: str, question: Question, then: Literal["understand", "search"] = "search") -> State:
    """The update that goes with a branch to ask. A run that has waited reads the books again."""
    return {"asking": {"subject": subject, "question": question, "then": then}}


def ask(state: State, runtime: Runtime[Context]) -> Command[Literal["understand", "search", "__end__"]]:
    pending = state.get("asking")
    if pending is None:
        raise ValueError("A node that branches to ask must set `asking`.")
    answer = chosen(pending["question"], runtime.context.wait(pending["subject"], pending["question"]).text)
    if answer in _CANCELLING:
        return Command(
            goto="__end__", update={"asking": None, "outcome": "cancelled", "why": "a person cancelled"}
        )
    answers = {**state.get("answers", {}), pending["subject"]: answer}
    then = "understand" if pending["then"] == "understand" else "search"
    return Command(goto=then, update={"asking": None, "answers": answers, "why": "a person answered"})


def chosen(question: Question, answer: str) -> str:
    """The id of the option that the answer names, else its own words."""
    options = question["options"]
    named = [o["id"] for o in options if o["id"] == answer] or [
        o["id"] for o in options if name_key(answer) in (name_key(o["id"]), name_key(o["label"]))
    ]
    return named[0] if len(named) == 1 else answer.strip()
