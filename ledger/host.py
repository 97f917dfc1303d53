"""A read-only connection to a billing product's database, and the SQL that each engine spells its own way."""

import json
import sqlite3
from collections.abc import Collection, Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, cast

from sqlalchemy import URL, Connection, Engine, QueuePool, create_engine, event
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from ..errors import InputError, LedgerError

ColumnType = Literal["integer", "number", "uuid", "date", "other"]
_CONNECT_SECONDS = 10

# By the code that each driver gives in a cursor's description. SQLite's columns have no fixed type.
_TYPES: dict[str, dict[ColumnType, tuple[int, ...]]] = {
    "postgresql": {"integer": (20, 21, 23), "number": (700, 701, 1700), "uuid": (2950,), "date": (1082,)},
    "mariadb": {"integer": (1, 2, 3, 8, 9), "number": (0, 4, 5, 246), "date": (10,)},
    "sqlite": {},
}
_BEGIN = {
    "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    "mariadb": "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
    "sqlite": "BEGIN",
}
_SESSION = {
    "postgresql": "SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY",
    "mariadb": "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
    "sqlite": "PRAGMA query_only = ON",
}


class Host:
    """Connects on first use, and may be shared between threads."""

    def __init__(self, url: URL, folder: Path) -> None:
        self.kind = url.get_backend_name().replace("mysql", "mariadb")
        if self.kind not in _TYPES or (self.kind == "sqlite" and not url.database):
            raise InputError("A ledger's url must be sqlite:///FILE, postgresql://... or mariadb://...")
        self.name = url.set(query={}).render_as_string()
        self._secrets = [url.password, *url.normalized_query.get("password", ())]
        self.engine = _engine(self.kind, url, folder)
        event.listen(self.engine, "connect", self._make_read_only)

    @contextmanager
    def reading(self) -> Generator[Reader]:
        """One snapshot. The database's errors leave it as `LedgerError`s that hold no password."""
        try:
            with self.engine.connect() as connection:
                connection.exec_driver_sql(_BEGIN[self.kind])
                try:
                    yield Reader(self.kind, connection)
                finally:
                    if not connection.invalidated:
                        connection.exec_driver_sql("ROLLBACK")
        except (SQLAlchemyError, self.engine.dialect.loaded_dbapi.Error) as error:
            cause = str(error.orig if isinstance(error, DBAPIError) else error).strip().partition("\n")[0]
            for secret in filter(None, self._secrets):
                cause = cause.replace(secret, "***")
            raise LedgerError(
                f"Cannot read {self.name}: {cause}", f"{self.name} を読み取れません: {cause}"
            ) from None

    def close(self) -> None:
        self.engine.dispose()

    def _make_read_only(self, connection: Any, _: object) -> None:
        cursor = connection.cursor()
        cursor.execute(_SESSION[self.kind])
        cursor.close()


def _engine(kind: str, url: URL, folder: Path) -> Engine:
    # The drivers send no BEGIN of their own, so that ours is the one that sets the snapshot.
    options: dict[str, Any] = {"isolation_level": "AUTOCOMMIT", "hide_parameters": True, "max_overflow": 20}
    if kind == "sqlite":
        address = f"{(folder / Path(url.database or '').expanduser()).resolve().as_uri()}?mode=ro"

        def connect() -> sqlite3.Connection:
            return sqlite3.connect(address, timeout=_CONNECT_SECONDS, uri=True, check_same_thread=False)

        return create_engine("sqlite://", creator=connect, poolclass=QueuePool, **options)
    arguments: dict[str, Any] = (
        {} if "connect_timeout" in url.query else {"connect_timeout": _CONNECT_SECONDS}
    )
    if kind == "postgresql":
        driver, extra = "postgresql+psycopg", "postgres"
        arguments["prepare_threshold"] = None  # a plan made for one company can be very slow for another
    else:
        driver, extra = "mysql+pymysql", "mariadb"
        arguments["charset"] = "utf8mb4"
    try:
        return create_engine(
            url.set(drivername=driver), connect_args=arguments, pool_pre_ping=True, **options
        )
    except ImportError:
        raise InputError(f"This ledger needs duegraph's `{extra}` extra: pip install '.[{extra}]'.") from None


class Reader:
    """Builds and runs statements within one snapshot. Every value is bound."""

    def __init__(self, kind: str, connection: Connection) -> None:
        self.kind = kind
        self.is_sqlite = kind == "sqlite"
        self._connection = connection
        self._values: dict[str, Any] = {}

    def rows(self, statement: str) -> list[tuple[Any, ...]]:
        with self._run(statement) as result:
            return cast("list[tuple[Any, ...]]", list(result.cursor.fetchall()))

    def distinct(self, columns: str, source: str) -> list[tuple[Any, ...]]:
        """For columns with few combinations. PostgreSQL expects one a row, and would sort them all."""
        statement = f"SELECT DISTINCT {columns} FROM {source}"
        if self.kind != "postgresql":
            return self.rows(statement)
        # A sort that it cannot avoid then looks so dear that it would compile the query first.
        self._run("SET LOCAL enable_sort = off; SET LOCAL jit = off")
        found = self.rows(statement)
        self._run("SET LOCAL enable_sort = DEFAULT")
        return found

    def columns(self, source: str) -> list[tuple[str, ColumnType]]:
        types: dict[int, ColumnType] = {
            code: kind for kind, codes in _TYPES[self.kind].items() for code in codes
        }
        with self._run(f"SELECT * FROM {source} AS probe LIMIT 0") as result:
            return [(each[0], types.get(cast("int", each[1]), "other")) for each in result.cursor.description]

    def _run(self, statement: str) -> Any:
        values = {name: value for name, value in self._values.items() if name in statement}
        # With no value at all, the drivers would leave a doubled % as it is.
        return self._connection.exec_driver_sql(statement, values or {"none": None})

    def subquery(self, select: str) -> str:
        """The host's own SELECT, to be run exactly as written."""
        return f"(\n{select if self.is_sqlite else select.replace('%', '%%')}\n)"

    def quote(self, name: str) -> str:
        return self._connection.dialect.identifier_preparer.quote_identifier(name)

    def bind(self, value: object) -> str:
        name = f"duegraph_{len(self._values)}_"
        self._values[name] = value
        return f":{name}" if self.is_sqlite else f"%({name})s"

    def among(self, expression: str, values: Collection[Any]) -> str:
        if not values:
            return "FALSE"
        if self.is_sqlite:
            listed = self.bind(json.dumps(list(values)))
            return f"{expression} IN (SELECT value FROM json_each({listed}))"
        if self.kind == "postgresql":
            return f"{expression} = ANY({self.bind(list(values))})"
        return f"{expression} IN {self.bind(tuple(values))}"

    def text(self, expression: str) -> str:
        """As text that equals only itself, whatever the column's collation says of case or spaces."""
        if self.kind == "mariadb":
            return f"CONVERT({expression} USING utf8mb4) COLLATE utf8mb4_nopad_bin"
        return f"CAST({expression} AS TEXT) COLLATE {'BINARY' if self.is_sqlite else '"C"'}"

    def key(self, expression: str) -> str:
        """As `text`, in a form that the engine can index for a join."""
        if self.is_sqlite:
            return f"{expression} COLLATE BINARY"
        return self.text(f"left({expression}, 190)" if self.kind == "mariadb" else expression)

    def spelling(self, expression: str) -> str:
        """As `receivables.accounts.spelling`."""
        folded = f"lower(replace({self.text(expression)}, ' ', ''))"
        if self.kind == "mariadb":
            return f"trim(LEADING '0' FROM trim(LEADING '#' FROM {folded}))"
        return f"ltrim({folded}, '#0')"

    def greatest(self, one: str, other: str) -> str:
        return f"{'max' if self.is_sqlite else 'greatest'}({one}, {other})"

    def absent(self, value: str, column: str, source: str) -> str:
        """No row of `source` has that value. Each engine is quadratic in the other's spelling."""
        if self.kind == "postgresql":
            return f"NOT EXISTS (SELECT 1 FROM {source} AND {column} = {value})"
        listed = f"SELECT {column} FROM {source} AND {column} IS NOT NULL"
        return f"({value} IS NULL OR {value} NOT IN ({listed}))"

    def use_time_zone(self, name: str) -> None:
        """PostgreSQL then gives each instant its day in that zone. The others hold local times."""
        if self.kind == "postgresql":
            self.rows(f"SELECT set_config('TimeZone', {self.bind(name)}, true)")
