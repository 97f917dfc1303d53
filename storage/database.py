"""Opening the database, and the two kinds of transaction."""

import math
import sqlite3
import time
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Insert, Table, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, InvalidatePoolError
from sqlalchemy.pool import ConnectionPoolEntry
lazy from sqlalchemy.dialects import postgresql, sqlite

from ..errors import DuegraphError, InputError
from .schema import upgrade

BUSY_SECONDS = 120  # longer than an import of the largest file allowed
_FRESH_SECONDS = 0.25


class Database:
    """Our own storage: a SQLite file or PostgreSQL. Opening it applies any migrations due."""

    def __init__(self, url: str, *, only: Sequence[Table] = ()) -> None:
        """With `only`, it is a new SQLite file to be thrown away, with just those tables."""
        self.url = _checked(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        try:
            self.engine = _sqlite(self.url) if self.is_sqlite else _postgresql(self.url)
            if only:
                self._create(only)
            else:
                upgrade(self)
        except (DBAPIError, OSError) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            raise DuegraphError(f"Cannot open the database {self.url}: {cause}") from error

    def _create(self, tables: Sequence[Table]) -> None:
        with self._begin("PRAGMA synchronous = OFF") as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = MEMORY")
            tables[0].metadata.create_all(connection, tables, checkfirst=False)

    @contextmanager
    def read(self) -> Generator[Connection]:
        """One consistent reading."""
        with self._begin("BEGIN" if self.is_sqlite else None) as connection:
            if not self.is_sqlite:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Generator[Connection]:
        """All or nothing. On SQLite it holds the write lock from the start, so it never has to give way."""
        with self._begin("BEGIN IMMEDIATE" if self.is_sqlite else None) as connection:
            yield connection
            connection.commit()

    @contextmanager
    def alone(self) -> Generator[Connection]:
        """For one statement, which commits itself: no lock outlives it, even if this process is paused."""
        with self.engine.connect() as connection:
            yield connection if self.is_sqlite else connection.execution_options(isolation_level="AUTOCOMMIT")

    @contextmanager
    def _begin(self, statement: str | None) -> Generator[Connection]:
        with self.engine.connect() as connection:
            if statement:
                connection.exec_driver_sql(statement)
            yield connection

    def insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that can say what to do on a conflict."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def insert_new(self, table: Table, *, returning: bool = False) -> Insert:
        """An INSERT that passes over rows whose key is taken."""
        return _insert_new(self.is_sqlite, table, returning)

    def close(self) -> None:
        self.engine.dispose()


def is_disconnection(error: BaseException) -> bool:
    """Whether PostgreSQL went away, as SQLAlchemy or, under a checkpointer, the driver reports it."""
    cause = error.orig if isinstance(error, DBAPIError) else error
    if not type(cause).__module__.startswith("psycopg"):
        return False
    state = getattr(cause, "sqlstate", None)
    return (
        type(cause).__name__ == "OperationalError"
        if state is None
        else state.startswith(("08", "57P", "25P03"))
    )


@cache
def _insert_new(is_sqlite: bool, table: Table, returning: bool) -> Insert:
    statement = (sqlite.insert(table) if is_sqlite else postgresql.insert(table)).on_conflict_do_nothing()
    return statement.returning(table) if returning else statement


def _checked(text: str) -> URL:
    try:
        url = make_url(text.replace("postgres://", "postgresql://", 1))
    except ArgumentError:
        url = None
    if url and url.get_backend_name() == "postgresql":
        return url.set(drivername="postgresql+psycopg")
    if url and url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(database=str(Path(url.database or "").expanduser().resolve()))
    raise InputError("The database URL must be sqlite:///FILE or postgresql://USER@HOST/NAME.")


def _sqlite(url: URL) -> Engine:
    path = Path(url.database or "")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)  # the books are nobody else's to read
    # The driver's own BEGIN comes too late for a consistent reading, so `Database` sends it.
    arguments = {"timeout": BUSY_SECONDS, "isolation_level": None}
    engine = create_engine(url, connect_args=arguments, max_overflow=-1, hide_parameters=True)
    event.listen(engine, "connect", lambda connection, _: prepare_sqlite(connection))  # pyright: ignore[reportUnknownLambdaType, reportUnknownArgumentType]
    return engine


def prepare_sqlite(connection: sqlite3.Connection) -> None:
    # Switching a new file to WAL ignores the busy timeout, so processes that start together retry.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _postgresql(url: URL) -> Engine:
    try:
        engine = create_engine(url, pool_size=8, max_overflow=12, hide_parameters=True)
    except ImportError:
        raise InputError("PostgreSQL needs duegraph's `postgres` extra: pip install '.[postgres]'.") from None

    # As `pool_pre_ping` does, but not for a connection that was working an instant ago.
    def check(connection: Any, entry: ConnectionPoolEntry, _: object) -> None:
        if time.monotonic() - entry.info.get("used", math.inf) > _FRESH_SECONDS:
            try:
                engine.dialect.do_ping(connection)
            except engine.dialect.loaded_dbapi.Error as error:
                raise InvalidatePoolError from error

    def note(_: object, entry: ConnectionPoolEntry) -> None:
        entry.info["used"] = time.monotonic()

    event.listen(engine, "checkout", check)
    event.listen(engine, "checkin", note)
    return engine
