"""The worker: it advances runs, takes over those of the dead, starts schedules and sends webhooks."""

import threading
from collections.abc import Callable
from functools import partial

from ..storage.backlog import Unowned, company_of, evict_silent, unowned_by_company
from ..storage.runs import Run
from ..storage.webhooks import Deliveries
from .core import Service
from .identity import SERVICE_USERS
from .jobs import Jobs
from .schedules import start_due
from .telemetry import event, log
from .webhooks import Sender

POLL_SECONDS = 0.1  # for runs that another process queued; our own wake the queue at once
_EACH = 20  # of one company's runs or deliveries in one sweep
_GRACE_SECONDS = 3  # at shutdown, small runs end by themselves; longer ones then stop between two steps


class Worker:
    def __init__(self, service: Service, *, working: bool = True) -> None:
        """One that is not `working` only queues the service's runs for workers elsewhere."""
        self._service, self._deliveries = service, Deliveries(service.database)
        self._suspects: set[Unowned] = set()
        send = partial(Sender(service.settings.webhook_networks).attempt, service.database)
        # Takeovers have a queue of their own, so that they never wait behind a backlog.
        queues = {
            "runs": (self._advance, POLL_SECONDS),
            "takeovers": (self._advance, 1),
            "webhooks": (send, 1),
        }
        self.jobs = Jobs(service.database, queues, service.settings.worker_slots if working else 0)
        service.dispatch = self._dispatch
        chores = {
            "sweep": (self._sweep, 1),
            "schedules": (partial(start_due, service), 1),
            "webhooks": (self._offer_webhooks, 1),
            "tidy": (self._tidy, 30),
        }
        self._threads = [
            threading.Thread(target=self._repeat, args=(name, *chore), name=name, daemon=True)
            for name, chore in (chores.items() if working else ())
        ]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        """Drains: what is not done in time stays queued at its last checkpoint, for any other worker."""
        service = self._service
        service.stopping.set()
        timer = threading.Timer(_GRACE_SECONDS, service.control.request_drain)
        timer.start()
        for thread in self._threads:
            thread.join(0.5)
        self.jobs.close(service.settings.drain_seconds)
        timer.cancel()
        service.control.request_drain()

    def _dispatch(self, run: Run) -> None:
        self.jobs.add("runs", run.id, run.company, str(run.token))

    def _advance(self, run_id: str) -> None:
        if company := company_of(self._service.database, run_id):
            self._service.advance(company, run_id)

    def _sweep(self) -> None:
        """Queues again the runs that have neither an owner nor a job.

        Runs of the command line and Python are left to them: their files, model and graph are not ours.
        """
        unowned = unowned_by_company(self._service.database, SERVICE_USERS, _EACH)
        ids = [run.id for run in unowned]
        evict_silent(self._service.database, ids, self._service.client.engine.lease)
        waiting = self.jobs.waiting(ids)
        jobless = {run for run in unowned if run.id not in waiting}
        # For an instant, any run is between its job and its claim. Two sightings tell those apart.
        lost, self._suspects = jobless & self._suspects, jobless - self._suspects
        for run in lost:
            event("requeued", company=run.company, run_id=run.id)
            self.jobs.add_again("takeovers", run.id, run.company)

    def _offer_webhooks(self) -> None:
        self._deliveries.collect()
        due = self._deliveries.due(_EACH)
        waiting = self.jobs.waiting([id for id, _ in due])
        for id, company in due:
            if id not in waiting:
                self.jobs.add_again("webhooks", id, company)

    def _tidy(self) -> None:
        self.jobs.forget_old()
        self._deliveries.forget_old()

    def _repeat(self, name: str, chore: Callable[[], None], seconds: float) -> None:
        while not self._service.stopping.wait(seconds):
            try:
                chore()
            except Exception:  # noqa: BLE001 - the database may be back by the next round
                log.warning(f"{name} failed", exc_info=True)
