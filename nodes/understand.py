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
from .order import plain_scope
from .state import State
from .world import Situation
lazy from ..judgment import meaning
lazy from ..judgment.task import kind_of
lazy from ..language.judge_words import PROPOSED, with_failure, with_proposal
lazy from ..language.request import OtherJob, Unclear, Understood, read_request
lazy from .consult import consult


def understand(state: State, runtime: Runtime[Context]) -> Command[Literal["search", "ask", "__end__"]]:
    context = runtime.context
    situation = context.situation().value
    language = language_for(state, situation)
    asked_on = state.get("asked_on") or situation.today.isoformat()
    request, answers = state.get("request", ""), dict(state.get("answers", {}))
    today, customers = date.fromisoformat(asked_on), cache(lambda: all_customers(context))

    def read(text: str) -> Understood | Unclear | OtherJob:
        return read_request(text, today, situation.policy, customers)

    reading, why = read(request), "code read every word"
    if isinstance(reading, Unclear) and (answer := answers.pop("request", None)) is not None:
        if answer == PROPOSED and "scope" in state:
            reading = Understood(Scope().changed(state["scope"]), reading.remind)
        else:
            request, reading = _reworded(request, reading, answer, read)
        why = "a person said what was meant"
    update: State = {"language": language, "asked_on": asked_on}
    if "answers" in state:
        update |= {"request": request, "answers": answers}
    failure, proposal = "", None
    if isinstance(reading, Unclear) and situation.model is not None:
        [outcome] = consult(context, [meaning.meaning_task(request, reading, today)])
        failure = outcome.cause
        found = failure or meaning.interpret(
            outcome.reply, request, reading, today, situation.policy, customers
        )
        if isinstance(found, Understood | OtherJob):
            reading, why = found, "a model read the words that code could not"
        elif isinstance(found, Scope) and found != reading.scope:
            proposal = found
    match reading:
        case OtherJob(words):
            update |= {"outcome": "refused", "refusal": other_job(words, language)}
            return Command(goto="__end__", update=update | {"why": "the request is for another job"})
        case Unclear():
            update |= _question(reading, proposal, failure, language)
            if proposal is not None or "scope" in state:
                update["scope"] = plain_scope(proposal or reading.scope)
            return Command(goto="ask", update=update)
        case Understood(scope):
            update |= {"scope": plain_scope(scope), "why": why}
            return Command(goto="search", update=update | ({"remind": True} if reading.remind else {}))


def language_for(state: State, situation: Situation) -> Language:
    return state.get("language") or situation.policy.language or "en"


def all_customers(context: Context) -> list[Customer]:
    return context.observe("customers", list[Customer], lambda world: world.source.customers()).value


def _question(unclear: Unclear, proposal: Scope | None, failure: str, language: Language) -> State:
    question = unclear_words(unclear.words, unclear.scope, unclear.hint, language)
    why = "some words were not understood"
    if proposal is not None:
        question, why = with_proposal(question, proposal, language), f"{why}, and a model offered a reading"
    if failure:
        question = with_failure(question, kind_of(failure), language)
        why = f"{why}, and the model failed ({failure})"
    return asking("request", question, then="understand") | {"why": why}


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
