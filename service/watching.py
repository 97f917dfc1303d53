"""Waiting for a run without holding a thread."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import contextmanager, suppress
from typing import Literal, TypedDict

from starlette.concurrency import run_in_threadpool

from ..storage.company import Company
from ..storage.runs import ACTIVE, Run, Runs, Status
from ..storage.steps import Step, steps_of

# A worker in this process rings at once. For one elsewhere we look, less often as time goes on.
_FIRST_LOOK, _LONGEST_LOOK = 0.1, 0.5


class StepEvent(TypedDict):
    number: int
    node: str
    outcome: Literal["done", "failed", "waiting"]
    why: str
    seconds: float


class StatusEvent(TypedDict):
    run_id: str
    status: Status
    report_id: str | None


class Watch:
    def __init__(self, stopping: threading.Event) -> None:
        self._stopping = stopping
        self._bells: dict[str, list[Callable[[Run], object]]] = {}

    def ring(self, run: Run) -> None:
        """From any thread."""
        for bell in list(self._bells.get(run.id, ())):
            with suppress(RuntimeError):  # its loop has closed
                bell(run)

    async def settled(self, company: Company, run: Run, seconds: float) -> Run:
        """The run once it has ended or waits for a person, or as it stands after so long."""
        loop, pause = asyncio.get_running_loop(), _FIRST_LOOK
        deadline = loop.time() + seconds
        with self._listening(run.id) as heard:
            while (
                run.status in ACTIVE and (left := deadline - loop.time()) > 0 and not self._stopping.is_set()
            ):
                run = await _next(heard, min(pause, left)) or await run_in_threadpool(
                    Runs(company).get, run.id
                )
                pause = min(pause * 1.5, _LONGEST_LOOK)
        return run

    async def events(
        self, company: Company, run_id: str, seen: int = 0, check: Callable[[], object] = lambda: None
    ) -> AsyncGenerator[tuple[Literal["step"], int, StepEvent] | tuple[Literal["status"], int, StatusEvent]]:
        """Each step after the first `seen`, and each change of status, until the run ends or waits.

        The number is how many steps have been told. `check` is called before each look, and may raise.
        """

        def look() -> tuple[Run, list[Step]]:
            check()
            # In this order, a run that has ended has all its steps.
            return Runs(company).get(run_id), steps_of(company, run_id, seen)

        status, pause = None, _FIRST_LOOK
        with self._listening(run_id) as heard:
            while True:
                run, steps = await run_in_threadpool(look)
                for step in steps:
                    seen += 1
                    yield "step", seen, _told(step)
                if run.status != status:
                    status = run.status
                    yield "status", seen, {"run_id": run.id, "status": status, "report_id": run.report_id}
                if status not in ACTIVE or self._stopping.is_set():
                    return
                pause = _FIRST_LOOK if steps else min(pause * 1.5, _LONGEST_LOOK)
                await _next(heard, pause)

    @contextmanager
    def _listening(self, run_id: str) -> Generator[asyncio.Queue[Run]]:
        loop, heard = asyncio.get_running_loop(), asyncio.Queue[Run]()

        def bell(run: Run) -> None:
            loop.call_soon_threadsafe(heard.put_nowait, run)

        bells = self._bells.setdefault(run_id, [])
        bells.append(bell)
        try:
            yield heard
        finally:
            bells.remove(bell)
            if not bells:
                del self._bells[run_id]


async def _next(heard: asyncio.Queue[Run], seconds: float) -> Run | None:
    with suppress(TimeoutError):
        return await asyncio.wait_for(heard.get(), seconds)
    return None


def _told(step: Step) -> StepEvent:
    return {
        "number": step.number,
        "node": step.node,
        "outcome": step.outcome,
        "why": step.why,
        "seconds": round(step.seconds, 4),
    }
