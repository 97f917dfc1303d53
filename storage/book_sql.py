"""Plain SQL on one company's books. They run to millions of rows, so values go to the driver as they are."""

import re
from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager
from itertools import batched, chain
from typing import Any, cast

from sqlalchemy import Connection, CursorResult

from .company import Company

Values = tuple[Any, ...]
_PAGE_CACHE_KIB = 64 * 1024
_ROWS_AT_ONCE = 200
_LARGE = 1000


class Sql:
    """Statements within one transaction. `:company` is always bound, and dates are bound as ISO text."""

    def __init__(self, company: Company, connection: Connection) -> None:
        self.company = company
        self.connection = connection
        self.is_sqlite = company.database.is_sqlite

    def run(self, statement: str, **values: Any) -> CursorResult[Any]:
        if not self.is_sqlite:
            statement = re.sub(r":([a-z_]+)", r"%(\1)s", statement)
        return self.connection.exec_driver_sql(statement, {**values, "company": self.company.id})

    def rows(self, statement: str, **values: Any) -> list[Values]:
        with self.run(statement, **values) as result:
            return cast("Any", result.cursor).fetchall()

    def value(self, statement: str, **values: Any) -> Any:
        return self.run(statement, **values).scalar()

    def exists(self, source: str, **values: Any) -> bool:
        return bool(self.rows(f"SELECT 1 FROM {source} LIMIT 1", **values))

    def mine(self, table: str) -> str:
        """The company's condition, for rows found by their `pk`. The + keeps SQLite to that key."""
        return f"{'+' if self.is_sqlite else ''}{table}.company = :company"

    def listed(self, name: str, kind: str = "text") -> str:
        """A subquery over a bound JSON array."""
        each = f"json_each(:{name})" if self.is_sqlite else f"json_array_elements_text(CAST(:{name} AS json))"
        return f"(SELECT CAST(value AS {kind}) FROM {each})"

    def insert(self, table: str, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        driver: Any = self.connection.connection.driver_connection
        target = f"{table} ({', '.join(names)})"
        if self.is_sqlite:
            # Many rows to a statement take half the time of `executemany`.
            marks = f"({', '.join('?' * len(names))})"
            for values in batched(chain.from_iterable(rows), _ROWS_AT_ONCE * len(names), strict=False):
                count = len(values) // len(names)
                driver.execute(f"INSERT INTO {target} VALUES {', '.join([marks] * count)}", values)
            return
        with driver.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

    def delete(self, rows: str, column: str, keys: Sequence[int]) -> None:
        """`rows` is a table and a WHERE clause."""
        if keys:
            among = self.listed("keys", "bigint")
            self.run(f"DELETE FROM {rows} AND {column} IN {among}", keys=str(list(keys)))


@contextmanager
def reading(company: Company) -> Generator[Sql]:
    with company.database.read() as connection:
        yield Sql(company, connection)


@contextmanager
def rewriting(company: Company) -> Generator[Sql]:
    """The only writer of this company's books, set up for work on all their rows at once."""
    with company.database.write() as connection:
        company.lock(connection)
        sql = Sql(company, connection)
        if not sql.is_sqlite:
            # Rows written in this transaction have no statistics yet, and a loop over them is quadratic.
            sql.run("SET LOCAL enable_nestloop = off")
            sql.run("SET LOCAL jit = off")
            sql.run("SET LOCAL work_mem = '64MB'")
            yield sql
            return
        usual = sql.value("PRAGMA cache_size")
        sql.run(f"PRAGMA cache_size = -{_PAGE_CACHE_KIB}")
        try:
            yield sql
        finally:
            if not connection.invalidated:
                sql.run(f"PRAGMA cache_size = {usual}")


def analyze(company: Company, written: int) -> None:
    """After a large import, tell PostgreSQL's planner now: the first review will not wait for autovacuum."""
    if written >= _LARGE and not company.database.is_sqlite:
        with company.database.write() as connection:
            connection.exec_driver_sql("ANALYZE (SKIP_LOCKED) book_invoices, book_payments")
