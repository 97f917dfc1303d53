"""The PostgreSQL saver, on the storage's own health-checked pool."""

import time
from collections.abc import Generator
from contextlib import contextmanager
from typing import Any, cast, override

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from psycopg.rows import DictRow, dict_row
from sqlalchemy import Connection, func, select

from ..storage.database import Database
from ..storage.owner import Owner
from .owned import SERIALIZER, Owned

_LOCK = 0x64756568


class OwnedSaver(Owned, PostgresSaver):
    def __init__(self, owner: Owner) -> None:
        PostgresSaver.__init__(
            self, cast(Any, None), serde=SERIALIZER
        )  # `_cursor` is its only way to the database
        self.owner = owner

    @override
    @contextmanager
    def _cursor(self, *, pipeline: bool = False) -> Generator[psycopg.Cursor[DictRow]]:
        # The base class asks for a pipeline exactly when it writes.
        with (
            self.owner.write() if pipeline else self.owner.company.database.read() as connection,
            _driver(connection).cursor(binary=True, row_factory=dict_row) as cursor,
        ):
            yield cursor


def _driver(connection: Connection) -> psycopg.Connection[Any]:
    return cast(psycopg.Connection[Any], connection.connection.driver_connection)


def set_up(database: Database) -> None:
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        # Its indexes are built concurrently, which would deadlock with a session waiting for this lock.
        while not connection.scalar(select(func.pg_try_advisory_lock(_LOCK))):
            time.sleep(0.02)
        try:
            PostgresSaver(_driver(connection)).setup()
        finally:
            connection.execute(select(func.pg_advisory_unlock(_LOCK)))


@contextmanager
def owned_saver(owner: Owner) -> Generator[OwnedSaver]:
    yield OwnedSaver(owner)
