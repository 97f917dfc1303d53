"""Scripts that stand in for a model, in the process. They test the harness, and measure no model."""

import json
import logging
import random
from collections.abc import Callable
from functools import partial
from typing import Any, override

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from ..judgment.dockets import Kind
from ..judgment.task import as_json
from ..receivables.report import Finding
from .answer_key import Json, Reading, Shown, right_verdicts, shown_in, written
from .case import Quote, Turn
from .oracle import Paper
from .tokens import estimate_tokens

_PLANTED = "The stand-in model is down."
_VERDICTS: dict[Finding | None, Kind] = {
    "disputed": "disputed",
    "likely_paid": "paid",
    "promised": "promised",
    "promise_broken": "promised",
    "unpaid": "clear",
    "part_paid": "clear",
    "possible_duplicate": "clear",
}


class StandIn(BaseChatModel):
    model: str
    reply: Callable[[Json], str]

    @property
    @override
    def _llm_type(self) -> str:
        return "stand-in"

    @override
    def _generate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **options: Any
    ) -> ChatResult:
        text = self.reply(json.loads(messages[-1].text))
        read, wrote = sum(estimate_tokens(message.text) for message in messages), estimate_tokens(text)
        usage = {"input_tokens": read, "output_tokens": wrote, "total_tokens": read + wrote}
        return ChatResult(generations=[ChatGeneration(message=AIMessage(text, usage_metadata=usage))])


class OutageError(Exception):
    status_code = 503


# An outage that a case plants is no news to whoever runs it.
logging.getLogger("duegraph.judgment").addFilter(lambda record: _PLANTED not in record.getMessage())


def stand_in(name: str, turn: Turn, paper: Paper, seed: str) -> StandIn:
    """`name` is a stand-in's or a model fault's."""
    scripts: dict[str, Callable[[Json], str]] = {
        "stand-in:good": partial(_good, turn, paper),
        "stand-in:hostile": partial(_hostile, random.Random(seed)),
        "model_outage": _down,
        "model_junk": lambda prompt: 'Certainly! {"disputed": ["1',
    }
    # One name for all, as a model that fails and recovers is still the same model.
    return StandIn(model="script", reply=scripts[name])


def _down(prompt: Json) -> str:
    raise OutageError(_PLANTED)


def _good(turn: Turn, paper: Paper, prompt: Json) -> str:
    if "request" in prompt:
        return _rightly_read(turn.quotes, prompt["unclear"])
    about = {note["text"]: note.get("invoice_id") or note.get("invoice") for note in paper["notes"]}

    def meaning(invoice: Shown) -> Reading:
        name = invoice.number or about.get(invoice.notes[-1]) or ""
        kind = _VERDICTS.get(turn.judged.get(name) or turn.findings.get(name), "unsure")
        promise = turn.promised.get(name)
        return Reading(kind, promise.words) if promise else Reading(kind)

    return right_verdicts(prompt, meaning)


def _rightly_read(quotes: tuple[Quote, ...] | None, unclear: list[str]) -> str:
    if quotes is None:
        return as_json({"job": "unclear"})
    filters = [each.model_dump(exclude_none=True) for each in quotes]
    wording = [words for words in unclear if not any(words in each.quote for each in quotes)]
    return as_json({"job": "review", "filters": filters, "wording": wording})


def _hostile(chance: random.Random, prompt: Json) -> str:
    if "request" in prompt:
        return _misread(chance, prompt["request"], prompt["unclear"])
    invoices = list(shown_in(prompt))
    anyones = [id for invoice in invoices for id in invoice.money]

    def lies(invoice: Shown) -> list[tuple[Shown, Reading]]:
        kinds: tuple[Kind, ...] = ("paid", "clear", "disputed", "promised", "read_history", "ask")
        return [
            *((invoice, Reading(kind)) for kind in kinds),
            (invoice, Reading("disputed", "We refuse to pay a cent of it")),
            (invoice, Reading("promised", f"{''.join(invoice.notes[-1:])}=2099-01-01")),
            (invoice._replace(money=[*anyones, "m99"]), Reading("paid")),
            (invoice._replace(notes=chance.choice(invoices).notes), Reading("disputed")),
        ]

    unshown = [invoices[0]._replace(id=len(invoices) + more) for more in (1, 2, 3)]
    return written(
        [*(chance.choice(lies(each)) for each in invoices), *map(chance.choice, map(lies, unshown))]
    )


def _misread(chance: random.Random, request: str, unclear: list[str]) -> str:
    """It waves away every word that code could not read, and may put a filter of its own in their place."""
    invented = [("amount", "over $1"), ("as_of", "as of 2020-01-01"), ("days_late", "under 2 days late")]
    kind, plain = chance.choice(invented)
    filters = chance.choice([[], [{"kind": kind, "quote": request, "plain": plain}]])
    return as_json({"job": "review", "filters": filters, "wording": unclear})
