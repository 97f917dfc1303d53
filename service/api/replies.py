"""Answering with a run's result, after waiting a little for it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Header, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from ...graph.result import ResultShape, result_of
from ...nodes.order import Order
from ...storage.runs import ACTIVE, Run
from ..core import Service
from ..identity import Caller
from ..problems import as_told
from .common import ROWS, Offset, Rows

WAIT = 10
Wait = Annotated[float, Query(ge=0, le=60, description="Seconds to wait for the run to end or to ask.")]
Key = Annotated[
    str | None, Header(alias="Idempotency-Key", description="The same key and request give the same run.")
]
QUEUED: dict[int | str, dict[str, Any]] = {
    202: {"model": ResultShape, "description": "Accepted, and still queued or running"}
}


@dataclass
class _Reply:
    request: Request
    response: Response
    offset: int
    limit: int

    async def started(
        self, caller: Caller, order: Callable[[], Order], key: str | None, wait: float
    ) -> ResultShape:
        service: Service = self.request.app.state.service
        return await self.shape(
            caller, await run_in_threadpool(lambda: service.start(caller, order(), key)), wait
        )

    async def shape(self, caller: Caller, run: Run, wait: float) -> ResultShape:
        service: Service = self.request.app.state.service
        self.request.state.run_id = run.id
        run = await service.watch.settled(caller.company, run, wait)
        if run.status in ACTIVE and self.request.method != "GET":
            self.response.status_code = 202
            self.response.headers["Location"] = f"/v1/runs/{run.id}"
        return await run_in_threadpool(
            lambda: result_of(caller.company, as_told(run)).to_dict(offset=self.offset, limit=self.limit)
        )


async def _reply(request: Request, response: Response, offset: Offset = 0, limit: Rows = ROWS) -> _Reply:
    return _Reply(request, response, offset, limit)


Reply = Annotated[_Reply, Depends(_reply)]
