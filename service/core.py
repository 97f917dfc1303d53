"""What HTTP, MCP and the page all call. Each action checks the role and the limits, stores, then queues."""

import datetime as dt
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from langgraph.runtime import RunControl

from ..errors import ConflictError
from ..graph.client import Client
from ..nodes.order import Order
from ..nodes.world import Ledgers, Resources
from ..receivables.policy import Policy
from ..settings import read
from ..storage import audit
from ..storage.runs import ACTIVE, Run, Runs
from .identity import SERVICE_USERS, Caller, Identity, permitted
from .limits import Limiter
from .settings import ServiceSettings
from .telemetry import around_node, event, log, ms_since, span
from .watching import Watch


class Service:
    """One to a process. Its methods block, and are safe to call from many threads."""

    def __init__(
        self,
        database_url: str | None = None,
        *,
        ledger: Path | Ledgers | None = None,
        model: str | None = None,
        today: dt.date | str | None = None,
    ) -> None:
        self.settings, self.limiter = read(ServiceSettings), Limiter()
        resources = Resources(permitted=permitted, allowance=self.limiter.allowance, around_node=around_node)
        self.client = Client(database_url, today=today, ledger=ledger, model=model, resources=resources)
        self.database = self.client.company.database
        self.stopping, self.control = threading.Event(), RunControl()
        self.watch = Watch(self.stopping)
        self._identity = Identity(self.client, self.settings)
        self.dispatch: Callable[[Run], None] = self._in_thread  # a `Worker` puts its queue here

    def authenticate(self, credential: str) -> Caller:
        """An API key or the host's JWT. Raises `UnauthenticatedError`."""
        return self._identity.authenticate(credential)

    def admit(self, credential: str) -> Caller:
        """Authenticates, and counts one request against the company's rate."""
        caller = self.authenticate(credential)
        self.limiter.count_request(caller.company)
        return caller

    def start(self, caller: Caller, order: Order, key: str | None = None) -> Run:
        """Make the order with `caller.client.order`, and never with files or a model that a caller named."""
        caller.require("preparer")
        if self._is_foreign(order):
            raise ConflictError(
                "That report was made from a ledger that this service does not read.",
                "このレポートは、このサービスが読み取っていない帳簿から作成されています。",
            )
        with self.limiter.room_for_run(caller.company, key):
            run = caller.client.start(order, key)
        return self.queue(run)

    def answer(self, caller: Caller, run_id: str, text: str) -> Run:
        self.answerable(caller, run_id)
        return self.queue(caller.client.answer(run_id, text))

    def answerable(self, caller: Caller, run_id: str) -> Run:
        """Call it before storing any answer, and `queue` after."""
        run = Runs(caller.require("preparer").company).get(run_id)
        if run.status == "needs_approval":
            caller.require("approver")
        if self._is_foreign(Order.model_validate(run.asked)):
            _must_be_ours(run)
        return run

    def cancel(self, caller: Caller, run_id: str) -> Run:
        run = Runs(caller.require("preparer").company).cancel(run_id, caller.user)
        self.watch.ring(run)
        return run

    def retry(self, caller: Caller, run_id: str) -> Run:
        """Queues a run that stopped on an error. Any other run is returned as it stands."""
        runs = Runs(caller.require("preparer").company)
        if not (run := runs.get(run_id)).cause or run.status in ACTIVE:
            return run
        _must_be_ours(run)
        with self.limiter.room_for_run(caller.company):
            run = runs.retry(run_id)
        return self.queue(run)

    def configure(self, caller: Caller, changes: Mapping[str, Any]) -> Policy:
        policy = caller.require("approver").company.configure(changes)
        changed = policy.model_dump(mode="json", include=set(changes))
        with self.database.write() as connection:
            audit.note(connection, caller.company, caller.user, "configured", "settings", changes=changed)
        return policy

    def pick_up(self, run: Run) -> Run:
        """Goes on with a run of the service's whose process has gone, where no worker may be sweeping."""
        if run.claimable and run.asked_by.startswith(SERVICE_USERS):
            self.dispatch(run)
        return run

    def queue(self, run: Run) -> Run:
        if run.status == "queued":
            try:
                self.dispatch(run)
            except Exception:  # noqa: BLE001 - the run is stored, so it is accepted: a sweep will find it
                log.warning("run not queued", exc_info=True, extra={"fields": {"run_id": run.id}})
        return run

    def advance(self, company: str, run_id: str) -> None:
        started = time.perf_counter()
        with span("run", company, run_id) as current:
            run = self.client.acting_for(company, "worker").advance(run_id, wait=False, control=self.control)
            current.set_attribute("duegraph.status", run.status)
            event(
                "run",
                company=company,
                run_id=run_id,
                status=run.status,
                cause=run.cause,
                ms=ms_since(started),
            )
        self.watch.ring(run)

    def close(self) -> None:
        self.client.close()

    def _is_foreign(self, order: Order) -> bool:
        """Whether it names a ledger other than ours, for which ours would wrongly stand in."""
        theirs, ours = (
            (origin.kind, [Path(path).resolve() for path in origin.paths])
            for origin in (order.origin, self.client.origin)
        )
        return order.origin.kind in ("mapping", "python") and theirs != ours

    def _in_thread(self, run: Run) -> None:
        threading.Thread(target=self.advance, args=(run.company, run.id), name=run.id).start()


def _must_be_ours(run: Run) -> None:
    if not run.asked_by.startswith(SERVICE_USERS):
        raise ConflictError(
            f"Run {run.id} was started outside the service. Go on with it there: duegraph resume {run.id}",
            f"実行 {run.id} はサービスの外で開始されました。duegraph resume {run.id} で続けてください。",
        )
