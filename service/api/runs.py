"""Starting, watching and steering runs."""

from collections.abc import AsyncIterable
from contextlib import suppress
from typing import Annotated

from fastapi import Depends, Header, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from ...checkpoints.history import StepRow
from ...errors import DuegraphError
from ...graph.result import ResultShape, RunRow, run_row
from ...nodes.order import Order
from ...receivables.policy import Language
from ...receivables.scope import Scope
from ...storage.runs import Run, Runs, Status
from ..gate import credential_in
from ..identity import Caller
from ..problems import as_told
from .common import Before, Body, Core, Items, Limit, Page, Preparer, Viewer, page, router
from .replies import QUEUED, WAIT, Key, Reply, Wait

routes = router("runs")


class Asked(Body):
    """With neither `request` nor `scope`, it is this month's review."""

    request: str | None = Field(default=None, examples=["今月の期限超過を確認して下書きを保存して"])
    scope: Scope | None = None
    language: Language | None = None
    remind: bool = Field(default=False, description="Go on to reminders, which then wait for approval.")
    tag: str = Field(default="review", pattern=r"^[\w .:/-]{1,100}$", description="Groups runs in the costs.")

    def order(self, caller: Caller) -> Order:
        return caller.client.order(**{name: getattr(self, name) for name in Asked.model_fields})


class Answer(Body):
    answer: str = Field(description="An option's id, or words.")


def _run(caller: Viewer, run_id: str) -> Run:
    return Runs(caller.company).get(run_id)


Found = Annotated[Run, Depends(_run)]


@routes.post("/runs", responses=QUEUED)
async def start_run(
    caller: Preparer,
    reply: Reply,
    asked: Asked | None = None,
    key: Key = None,
    wait: Wait = WAIT,
) -> ResultShape:
    return await reply.started(caller, lambda: (asked or Asked()).order(caller), key, wait)


@routes.get("/runs")
def list_runs(
    caller: Viewer, status: Status | None = None, limit: Limit = 50, before: Before = None
) -> Page[RunRow]:
    """Newest first."""
    found = Runs(caller.company).list(limit=limit + 1, before=before, status=status)
    return page([run_row(as_told(run)) for run in found], limit, lambda row: row["run_id"])


@routes.get("/runs/{run_id}")
async def get_run(caller: Viewer, run: Found, reply: Reply, wait: Wait = 0) -> ResultShape:
    return await reply.shape(caller, run, wait)


@routes.get("/runs/{run_id}/events", response_class=EventSourceResponse)
async def watch_run(
    caller: Viewer,
    service: Core,
    run: Found,
    request: Request,
    seen: Annotated[int, Header(alias="Last-Event-ID", ge=0, le=10**9)] = 0,
) -> AsyncIterable[ServerSentEvent]:
    """A `step` event for each step and a `status` event for each change, until the run ends or asks."""
    credential = credential_in(request.headers)
    events = service.watch.events(caller.company, run.id, seen, lambda: service.authenticate(credential))
    with suppress(DuegraphError):  # revoked or erased since: the stream ends, and asking again says why
        async for name, told, data in events:
            yield ServerSentEvent(event=name, id=str(told), data=data)


@routes.get("/runs/{run_id}/history")
def get_history(caller: Viewer, run_id: str) -> Items[StepRow]:
    """Each attempt at each step, and why it branched. Of an error, only its kind is told."""
    rows = caller.client.history(run_id)
    for row in rows:
        if row["error"]:
            row["error"]["message"] = row["error"]["traceback"] = ""
    return {"items": list(rows)}


@routes.post("/runs/{run_id}/answer", responses=QUEUED)
async def answer_run(
    caller: Preparer, service: Core, run_id: str, body: Answer, reply: Reply, wait: Wait = WAIT
) -> ResultShape:
    """A run that needs approval takes an answer only from an approver."""
    return await reply.shape(
        caller, await run_in_threadpool(service.answer, caller, run_id, body.answer), wait
    )


@routes.post("/runs/{run_id}/cancel")
async def cancel_run(caller: Preparer, service: Core, run_id: str, reply: Reply) -> ResultShape:
    """A run that has ended is returned as it stands."""
    return await reply.shape(caller, await run_in_threadpool(service.cancel, caller, run_id), 0)


@routes.post("/runs/{run_id}/retry", responses=QUEUED)
async def retry_run(
    caller: Preparer, service: Core, run_id: str, reply: Reply, wait: Wait = WAIT
) -> ResultShape:
    """Goes on from the step that failed. A run that did not stop on an error is returned as it stands."""
    return await reply.shape(caller, await run_in_threadpool(service.retry, caller, run_id), wait)
