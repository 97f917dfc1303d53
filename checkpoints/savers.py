"""LangGraph's own savers, writing only as the run's owner."""

from collections.abc import Generator
from contextlib import contextmanager
from weakref import WeakSet

from langgraph.checkpoint.base import BaseCheckpointSaver
from sqlalchemy import Connection, column, delete, inspect, table

from ..storage.database import Database
from ..storage.owner import Owner
lazy from . import postgres_saver, sqlite_saver

_ready: WeakSet[Database] = WeakSet()


@contextmanager
def saver_for(owner: Owner) -> Generator[BaseCheckpointSaver[str]]:
    database = owner.company.database
    kind = sqlite_saver if database.is_sqlite else postgres_saver
    if database not in _ready:
        kind.set_up(database)
        _ready.add(database)
    with kind.owned_saver(owner) as saver:
        yield saver


def delete_checkpoints(connection: Connection, run_ids: list[str]) -> None:
    """In the caller's transaction, which a saver's own `delete_thread` cannot join."""
    names = {"checkpoints", "writes", "checkpoint_blobs", "checkpoint_writes"}
    for name in names.intersection(inspect(connection).get_table_names()):
        rows = table(name, column("thread_id"))
        connection.execute(delete(rows).where(rows.c.thread_id.in_(run_ids)))
