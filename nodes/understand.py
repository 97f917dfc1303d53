"""understand: the request in words becomes a typed scope, a question or a refusal."""

from collections.abc import Callable
from datetime import date
from functools import cache
from typing import Literal

from langgraph.runtime import Runtime
from langgraph.types import Command

from ..language.questions import other_job, unclear_words
from ..receivables.books import Customer
from ..receivables.policy import Language
from ..receivables.scope import Scope
from .ask import asking
from .context import Context
from .state import State
from .world import Situation
lazy from ..language.request import OtherJob, Unclear, Understood, read_request


def understand(state: State, runtime: Runtime[Context]) -> Command[Literal["search", "ask", "__end__"]]:
    context = runtime.context
    situation = context.situation().value
    language = language_for(state, situation)
    asked_on = state.get("asked_on") or situation.today.isoformat()
    request, answers = state.get("request", ""), dict(state.get("answers", {}))
    read = _reader(context, situation, asked_on)
    reading, why = read(request), "code read every word"
    if isinstance(reading, Unclear) and (answer := answers.pop("request", None)) is not None:
        request, reading = _reworded(request, reading, answer, read)
        why = "a person said what was meant"
    update: State = {"language": language, "asked_on": asked_on}
    if "answers" in state:
        update |= {"request": request, "answers": answers}
    match reading:
        case OtherJob(words):
            update |= {"outcome": "refused", "refusal": other_job(words, language)}
            return Command(goto="__end__", update=update | {"why": "the request is for another job"})
        case Unclear(words, scope):
            question = asking("request", unclear_words(words, scope, language), then="understand")
            return Command(goto="ask", update=update | question | {"why": "some words were not understood"})
        case Understood(scope):
            update |= {"scope": plain_scope(scope), "why": why}
            return Command(goto="search", update=update | ({"remind": True} if reading.remind else {}))


def language_for(state: State, situation: Situation) -> Language:
    return state.get("language") or situation.policy.language or "en"


def plain_scope(scope: Scope) -> dict[str, object]:
    return scope.model_dump(mode="json", exclude_defaults=True)


def all_customers(context: Context) -> list[Customer]:
    return context.observe("customers", list[Customer], lambda world: world.source.customers()).value


def _reader(
    context: Context, situation: Situation, asked_on: str
) -> Callable[[str], Understood | Unclear | OtherJob]:
    customers = cache(lambda: all_customers(context))
    return lambda text: read_request(text, date.fromisoformat(asked_on), situation.policy, customers)


def _reworded(
    request: str, unclear: Unclear, answer: str, read: Callable[[str], Understood | Unclear | OtherJob]
) -> tuple[str, Understood | Unclear | OtherJob]:
    """A few words stand in for the unclear ones, so the other filters survive. More are a new request."""
    if answer == "ignore":
        return request, Understood(unclear.scope, unclear.remind)
    if len(answer) < len(request) - sum(map(len, unclear.words)):
        mended = request.replace(unclear.words[0], f" {answer} ", 1)
        for word in unclear.words[1:]:
            mended = mended.replace(word, " ", 1)
        if isinstance(reading := read(mended), Understood | Unclear):
            return mended, reading
    return answer, read(answer)
