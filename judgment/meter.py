"""One job's spending: each attempt is written down before it is made, and none may pass a limit."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from sqlalchemy import Connection

from ..storage.company import Company
from ..storage.meter import Call, Implementation, calls_of, record_call
from ..storage.replies import keep_reply, reply_to
from ..storage.tables import new_id, now
from ..storage.tasks import TaskRecord, record_task
from .limits import Limits, Tokens, listed_price
from .task import ModelFailure, Task

UNUSED = Tokens(0, 0)


@dataclass
class Meter:
    """Safe to share between threads."""

    company: Company
    limits: Limits
    tag: str
    job: str
    write: Callable[[], AbstractContextManager[Connection]] | None  # None: nothing is written
    step: int | None = None  # None outside a run
    allowance: Decimal | None = None  # what the company may still spend
    abandoned: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        self._calls = calls_of(self.company, self.job) if self.write else []
        self._earlier = len(self._calls)
        self._flying: set[str] = set()
        self._landed = threading.Condition()

    def earlier(self, task: Task[Any], model: str) -> list[Call]:
        """Attempts at this very task from before a crash, a failure or a wait."""
        before = self._calls[: self._earlier]
        return [call for call in before if (call.task, call.model) == (task.digest, model)]

    def reply(self, call: Call) -> str | None:
        return reply_to(self.company, call.id)

    def begin(self, task: Task[Any], implementation: Implementation, model: str, most: Tokens) -> Call:
        """Raises `ModelFailure` unless the limits have room for the most that the attempt can use."""
        call = Call(
            *(new_id("call"), self.job, self.step, task.digest, self.tag, task.name, implementation, model),
            *(most.input + most.output, None, now()),
        )
        call.held_cost = self._price(call, most)
        with self._landed:
            # Attempts in flight hold more than they will use, so there may be room once they end.
            while (limit := self._passed(call)) and self._flying and not self.abandoned.is_set():
                self._landed.wait(0.1)
            if limit:
                raise ModelFailure("budget", f"Another model call would pass {limit}.")
            self._calls.append(call)
            self._flying.add(call.id)
        call.created_at = now()
        self.keep(call)
        return call

    def end(self, call: Call, outcome: str, tokens: Tokens | None, reply: str | None = None) -> None:
        call.outcome, call.seconds = outcome, (now() - call.created_at).total_seconds()
        if tokens is not None:
            call.cost = self._price(call, tokens)
            call.input_tokens, call.output_tokens, call.cached_tokens, call.thinking_tokens = tokens
        with self._landed:
            self._flying.discard(call.id)
            self._landed.notify_all()
        self.keep(call, reply)

    def keep(self, call: Call, reply: str | None = None) -> None:
        if self.write:
            with self.write() as connection:
                record_call(connection, self.company, call)
                if reply is not None:
                    keep_reply(connection, self.company, call.id, self._run_id, reply)

    def keep_task(self, record: TaskRecord, differences: str | None = None) -> None:
        if self.write:
            with self.write() as connection:
                record_task(connection, self.company, record)
                if differences:
                    keep_reply(connection, self.company, record.id, self._run_id, differences)

    def sleep(self, seconds: float) -> None:
        """Leaves the attempt unfinished, as a crash would, once nobody waits for its answer."""
        if self.abandoned.wait(max(seconds, 0)):
            raise KeyboardInterrupt

    @property
    def _run_id(self) -> str | None:
        return None if self.step is None else self.job

    def _price(self, call: Call, tokens: Tokens) -> Decimal | None:
        if tokens == UNUSED:
            return Decimal(0)
        price = self.limits.model_price if call.implementation == "own" else self.limits.managed_price
        return price.of(tokens) if price else listed_price(call.model, tokens, call.created_at)

    def _passed(self, call: Call) -> str | None:
        limits, calls = self.limits, [*self._calls, call]
        if len(calls) > limits.max_model_calls:
            return "DUEGRAPH_MAX_MODEL_CALLS"
        if sum(call.counted_tokens for call in calls) > limits.max_model_tokens:
            return "DUEGRAPH_MAX_MODEL_TOKENS"
        costs = [call.counted_cost for call in calls]
        if _over(costs, limits.max_model_usd):
            return "DUEGRAPH_MAX_MODEL_USD"
        if self.allowance is not None and _over(costs[self._earlier :], self.allowance):
            return "the company's monthly limit"
        return None


def _over(costs: list[Decimal], limit: Decimal) -> bool:
    """With nothing left, a model whose price is unknown may not be called either."""
    return sum(costs) > limit or limit <= 0
