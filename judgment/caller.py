"""Our own model, behind the one retry layer."""

import logging
import random
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from pydantic import BaseModel

from .faults import fault_of
from .limits import Tokens
from .meter import UNUSED, Meter
from .models import Chat, spec_of, text_of, tokens_of
from .task import ModelFailure, Task

log = logging.getLogger("duegraph.judgment")

_FLAWS = {"truncated": "The reply was cut off at the output limit.", "refusal": "The model gave no answer."}
_ADVICE = {
    "not_found": "Its provider has no model of that name: check --model or DUEGRAPH_MODEL.",
    "key": "Check the API key, and that it may use this model.",
    "rejected": "Its provider would not take the request: check that this model suits it, or choose another.",
    "rate_limit": "Run the review again later, or lower DUEGRAPH_MODEL_CONCURRENCY.",
    "timeout": "Run the review again later, or raise DUEGRAPH_MODEL_TIMEOUT.",
    "unreachable": "Check the network and any proxy.",
}


class Line:
    """What the concurrent calls to one model know in common: whether it is down, and how long to wait."""

    def __init__(self, model: str | BaseChatModel | None, meter: Meter) -> None:
        self.meter, self._model = meter, model
        self._down: ModelFailure | None = None
        self._quiet_until = self._last_answer = 0.0

    @cached_property
    def spec(self) -> str:
        return spec_of(self._given)

    @cached_property
    def chat(self) -> Chat:
        return Chat(self._given, self.meter.limits.model_timeout)

    @property
    def _given(self) -> str | BaseChatModel:
        if self._model is None:
            raise ModelFailure("no_model", "No model is set.")
        return self._model

    def call[T](
        self, task: Task[Any], size: int, send: Callable[[Chat], AIMessage], read: Callable[[AIMessage], T]
    ) -> T:
        """`size` is the prompt's, in bytes. `read` may raise `ModelFailure`."""
        chat, meter, started = self.chat, self.meter, time.monotonic()
        # Digits and rare kanji come to about a token for every two bytes, and prose to half of that.
        most, attempt = Tokens(size // 2, task.max_output_tokens), 0
        while True:
            attempt += 1
            meter.sleep(self._quiet_until - time.monotonic())
            if self._down:
                raise ModelFailure(self._down.cause, str(self._down))
            call = meter.begin(task, "own", self.spec, most)
            sent = within(meter.limits.model_timeout, lambda: send(chat), meter)
            if error := sent.exception():
                fault = fault_of(error)
                meter.end(call, fault.cause, UNUSED if fault.turned_away else None)
                wait = max(fault.wait or 0, self._backoff(attempt))
                if (
                    not fault.passing
                    or attempt >= meter.limits.model_attempts
                    or wait > meter.limits.model_max_wait
                ):
                    raise self._given_up(ModelFailure(fault.cause, fault.message), fault.passing, started)
                self._quiet_until = max(self._quiet_until, time.monotonic() + (fault.wait or 0))
                meter.sleep(wait)
                continue
            message, self._last_answer = sent.result(), time.monotonic()
            try:
                if flaw := chat.flaw(message):
                    raise ModelFailure(flaw, _FLAWS[flaw], text_of(message))
                value = read(message)
            except ModelFailure as failure:
                meter.end(call, failure.cause, tokens_of(message), text_of(message))
                raise
            meter.end(call, "ok", tokens_of(message), text_of(message))
            return value

    def _backoff(self, attempt: int) -> float:
        limits = self.meter.limits
        return min(limits.model_backoff * 2 ** (attempt - 1) * random.uniform(1, 1.5), limits.model_max_wait)

    def _given_up(self, failure: ModelFailure, passing: bool, started: float) -> ModelFailure:
        """Where the fault is not this request's own, the calls that are still to come need not repeat it."""
        general = failure.cause in ("key", "not_found") or (passing and self._last_answer < started)
        if self._down is None:
            advice = _ADVICE.get(failure.cause, "Run the review again later.")
            log.warning("The model %s failed (%s). %s\n%s", self.spec, failure.cause, advice, failure)
        if general:
            self._down = failure
        return failure


@dataclass(frozen=True)
class Caller:
    """What a fallback is given: our own model, retried, limited and metered under its task.

    Both methods raise `ModelFailure`.
    """

    line: Line
    task: Task[Any]

    def ask[T: BaseModel](self, task: Task[T]) -> T:
        """One structured answer. A reply that this job has already paid for is used again."""
        for call in self.line.meter.earlier(task, self.line.spec):
            if (reply := self.line.meter.reply(call)) is not None:
                if call.outcome in _FLAWS:
                    raise ModelFailure(call.outcome, _FLAWS[call.outcome], reply)
                return task.parse(reply)
        size = len((task.instructions_with_schema + task.text).encode())
        return self.line.call(
            task, size, lambda chat: chat.structured(task), lambda m: task.parse(text_of(m))
        )

    def invoke(self, messages: Sequence[BaseMessage], tools: Sequence[Any] = ()) -> AIMessage:
        """One turn of a conversation, such as a tool loop."""
        size = sum(len(str(message.content).encode()) for message in messages)
        most = self.task.max_output_tokens
        return self.line.call(self.task, size, lambda chat: chat.free(messages, tools, most), lambda m: m)


def within[T](seconds: float, work: Callable[[], T], meter: Meter) -> Future[T]:
    """The work's result or error, or a `TimeoutError`.

    Not every client has a timeout, and those that do start it again with each byte that trickles in.
    """
    future, late = Future[T](), Future[T]()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # noqa: BLE001
            future.set_exception(error)

    thread = threading.Thread(target=run, name="model call", daemon=True)
    thread.start()
    deadline = time.monotonic() + seconds
    while not future.done() and (left := deadline - time.monotonic()) > 0:
        thread.join(min(left, 0.1))
        meter.sleep(0)
    if not future.done():
        late.set_exception(TimeoutError(f"no answer within {seconds:g} seconds"))
        return late
    if (error := future.exception()) and not isinstance(error, Exception):
        raise error
    return future
