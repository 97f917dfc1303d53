"""The SQLite saver."""

import sqlite3
from collections.abc import Generator
from contextlib import closing, contextmanager
from typing import cast, override

from langgraph.checkpoint.sqlite import SqliteSaver
from sqlalchemy import Connection

from ..storage.database import Database
from ..storage.owner import Owner
from .owned import SERIALIZER, Owned


class OwnedSaver(Owned, SqliteSaver):
    def __init__(self, reader: sqlite3.Connection, owner: Owner) -> None:
        SqliteSaver.__init__(self, reader, serde=SERIALIZER)
        self.owner, self.is_setup = owner, True

    @override
    @contextmanager
    def cursor(self, transaction: bool = True) -> Generator[sqlite3.Cursor]:
        if not transaction:
            with super().cursor(transaction=False) as cursor:
                yield cursor
            return
        with self.owner.write() as connection, closing(_driver(connection).cursor()) as cursor:
            yield cursor


def _driver(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


def set_up(database: Database) -> None:
    with database.engine.connect() as connection:
        SqliteSaver(_driver(connection)).setup()


@contextmanager
def owned_saver(owner: Owner) -> Generator[OwnedSaver]:
    with owner.company.database.engine.connect() as connection:
        yield OwnedSaver(_driver(connection), owner)
