"""DBOS delivers ids to workers. What an id stands for, and whether it is done, is in our own tables.

So a job may be lost or come twice, and the job tables hold nothing of any company's.
"""

import hashlib
import secrets
import sqlite3
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from dbos import DBOS, DBOSConfig, EnqueueOptions

from ..storage.database import Database, prepare_sqlite
from ..storage.tables import now
from .telemetry import log

_VERSION = "1"  # of the jobs' format. DBOS gives a job only to workers of its version.
_BATCH = 500

Handler = Callable[[str], None]


class Jobs:
    """One to a process, as DBOS is."""

    def __init__(self, database: Database, queues: Mapping[str, tuple[Handler, float]], slots: int) -> None:
        """`queues` gives each one's handler and polling interval. With no `slots`, it only adds jobs."""
        self._queues, self._slots = queues, slots
        self._in_hand: set[object] = set()
        config: DBOSConfig = {
            "name": "duegraph",
            "system_database_url": _url(database),
            "application_version": _VERSION,
            "executor_id": secrets.token_hex(8),  # one that is shared would run a live job twice
            "use_listen_notify": False,
            "notification_listener_polling_interval_sec": 0.25,  # shutdown waits for one round
            "sys_db_pool_size": 8,
            "sys_db_idle_transaction_timeout_sec": 5,  # frees the jobs that a paused worker was taking
            "log_level": "WARNING",
        }
        DBOS(config=config)

        def job(queue: str, id: str) -> None:
            self._handle(queue, id)

        DBOS.workflow(name="job")(job)
        DBOS.listen_queues(list(queues) if slots else [])
        DBOS.launch()
        for name, (_, interval) in queues.items():
            # Companies take turns, and none gets more than half a worker. The limits are per worker
            # because a dead worker's jobs would count against a shared one for ever.
            DBOS.register_queue(
                name,
                worker_concurrency=slots or 2,
                partition_worker_concurrency=(slots or 2) // 2,
                polling_interval_sec=interval,
                on_conflict="always_update" if slots else "never_update",
            )

    def add(self, queue: str, id: str, company: str, attempt: str = "") -> None:
        """Adding the same `attempt` again does nothing."""
        options: EnqueueOptions = {
            "workflow_name": "job",
            "queue_name": queue,
            "workflow_id": f"{id}.{attempt}",
            "queue_partition_key": hashlib.sha256(company.encode()).hexdigest()[:16],
            "app_version": _VERSION,
        }
        DBOS.enqueue_workflow_with_options(options, queue, id)
        self._wake(queue)

    def add_again(self, queue: str, id: str, company: str) -> None:
        # Workers that notice in the same second add one job between them.
        self.add(queue, id, company, f"at{int(time.time())}")

    def waiting(self, ids: Sequence[str]) -> set[str]:
        """Those with a job that no worker has taken yet."""
        found: set[str] = set()
        for start in range(0, len(ids), 200):
            jobs = DBOS.list_workflows(
                status="ENQUEUED",
                queues_only=True,
                workflow_id_prefix=list(ids[start : start + 200]),
                load_input=False,
                load_output=False,
            )
            found.update(job.workflow_id.partition(".")[0] for job in jobs)
        return found

    def forget_old(self, age: timedelta = timedelta(seconds=30)) -> None:
        """Deletes finished jobs, and those that a worker took a day ago and died with."""
        ended, abandoned = (now() - age).isoformat(), (now() - timedelta(days=1)).isoformat()
        for status, before in ((["SUCCESS", "ERROR", "CANCELLED"], ended), (["PENDING"], abandoned)):
            while jobs := DBOS.list_workflows(
                status=status, end_time=before, limit=_BATCH, load_input=False, load_output=False
            ):
                DBOS.delete_workflows([job.workflow_id for job in jobs])

    def close(self, seconds: int) -> None:
        """Takes no more jobs, and waits so long for those in hand."""
        self._slots = 0
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=seconds if self._in_hand else 0)

    def _handle(self, queue: str, id: str) -> None:
        self._in_hand.add(mark := object())
        try:
            self._queues[queue][0](id)
        except Exception:  # noqa: BLE001 - DBOS would store the error's words. The work is still due, and is found again.
            log.warning("job stopped", exc_info=True, extra={"fields": {"queue": queue, "id": id}})
        finally:
            self._in_hand.discard(mark)
            self._wake(queue)

    def _wake(self, queue: str) -> None:
        if self._slots:
            DBOS.wake_queue(queue)


def _url(database: Database) -> str:
    if not database.is_sqlite:
        return database.url.render_as_string(hide_password=False)
    # A file of its own: jobs then never wait for an import's write lock, and a backup can leave it out.
    path = Path(f"{database.url.database}-jobs")
    path.touch(mode=0o600)
    with closing(sqlite3.connect(path)) as connection:
        prepare_sqlite(connection)
    return f"sqlite:///{path}"
