"""The one process that may write for a run.

LangGraph does not lock a thread, so every write for a run, the checkpointer's included, goes through
`Owner.write` and checks the run's token in its own transaction.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Table, bindparam, update
from sqlalchemy.exc import DBAPIError

from ..errors import OwnershipLostError
from .company import Company, owned
from .runs import Run, runs
from .tables import now

_SQLITE_FENCE = "SELECT token FROM runs WHERE id = ?"
# The row lock holds a takeover off until this transaction ends. So a process that is paused inside
# the transaction must lose its connection, or nobody could ever take over from it.
_POSTGRESQL_FENCE = (
    "SELECT token, set_config('idle_in_transaction_session_timeout', '5s', true) "
    "FROM runs WHERE id = %s FOR NO KEY UPDATE"
)
_MINE = update(runs).where(owned(runs), runs.c.id == bindparam("run"), runs.c.token == bindparam("held"))
_RENEW, _RELEASE = _MINE.where(runs.c.status == "running"), _MINE.returning(runs)


class Owner:
    def __init__(self, company: Company, run: Run, lease: timedelta) -> None:
        self.company, self.run, self._lease = company, run, lease
        self._mine = {"of": company.id, "run": run.id, "held": run.token}
        self._deferred: dict[Table, list[dict[str, Any]]] = defaultdict(list)
        self._postponed: list[Callable[[], object]] = []
        self._lock = threading.RLock()
        self._open: Connection | None = None
        self._since = time.monotonic()

    def defer(self, table: Table, row: dict[str, Any]) -> None:
        """Adds a row in the next write, so that a step's evidence commits with its checkpoint."""
        with self._lock:
            self._deferred[table].append({"company": self.company.id, **row})

    def postpone(self, writes: Callable[[], object]) -> None:
        """Calls it inside the next write, which any `write` of its own then joins."""
        with self._lock:
            self._postponed.append(writes)

    @contextmanager
    def write(self) -> Generator[Connection]:
        with self._lock:
            if self._open is not None:
                yield self._open
                return
            try:
                with self.company.database.write() as self._open:
                    self._begin(self._open)
                    yield self._open
            finally:
                self._open = None
            self._deferred.clear()
            self._postponed.clear()

    def _begin(self, connection: Connection) -> None:
        database = self.company.database
        fence = _SQLITE_FENCE if database.is_sqlite else _POSTGRESQL_FENCE
        if connection.exec_driver_sql(fence, (self.run.id,)).scalar() != self.run.token:
            raise OwnershipLostError(f"Run {self.run.id} was cancelled or taken over.")
        for table, rows in self._deferred.items():
            connection.execute(database.insert_new(table), rows)
        for writes in self._postponed:
            writes()

    @contextmanager
    def renewing(self) -> Generator[None]:
        """Keeps the lease alive while the block runs."""
        done = threading.Event()

        def renew() -> None:
            while not done.wait(self._lease.total_seconds() / 4):
                # A missed renewal is safe: at worst another process takes over, and the token decides.
                with suppress(DBAPIError), self.company.database.alone() as connection:
                    connection.execute(_RENEW, {"lease_until": now() + self._lease} | self._mine)

        threading.Thread(target=renew, name=f"lease {self.run.id}", daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def release(self, **values: Any) -> Run:
        """Records where the run now stands, and lets go of it."""
        seconds = self.run.seconds + time.monotonic() - self._since
        values |= {"lease_until": None, "updated_at": now(), "seconds": seconds}
        with self.write() as connection:
            return Run(*connection.execute(_RELEASE, values | self._mine).one())
