"""A file's records, held in a temporary table until they are merged into the books."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import lru_cache
from itertools import pairwise
from typing import Any

from sqlalchemy import Date

from ..errors import InputError
from ..receivables.books import Kind
from . import book_tables as tables
from .book_sql import Sql

TABLES = {
    "invoices": tables.invoices,
    "payments": tables.payments,
    "credits": tables.payments,
    "deposits": tables.deposits,
    "notes": tables.notes,
    "customers": tables.customers,
}
_OURS = {"pk", "company", "import_id", "seen_on", "settled_on", "undated", "credit", "loose", "first_id"}
# What an empty cell or an absent column stands for.
_DEFAULTS: dict[str, dict[str, str]] = {
    "book_invoices": {
        "number": "s.id",
        "customer": "s.customer_id, ''",
        "status": "'open'",
        "type": "'invoice'",
        "instalment": "0",
        "carried_forward": "0",
        "disputed": "FALSE",
    },
    "book_payments": {"status": "'paid'"},
}
INVOICE_NAMED = "coalesce({0}.invoice_id, {0}.invoice, '')"


@lru_cache(maxsize=1 << 15)
def _iso(day: date | None) -> str | None:
    return day and day.isoformat()


class Stage:
    """The records of one kind from one sheet. In SQL, a staged row is `s` and a stored one is `t`."""

    def __init__(self, sql: Sql, number: int, kind: Kind, file: str) -> None:
        self.sql, self.kind, self.file = sql, kind, file
        self.name = f"stage_{number}"
        self.table = TABLES[kind]
        self.fields = [name for name in self.table.c.keys() if name not in _OURS]  # noqa: SIM118
        self.present: set[str] = set()
        self.size = 0
        dialect = sql.connection.dialect
        columns = ", ".join(f"{name} {self.table.c[name].type.compile(dialect)}" for name in self.fields)
        serial = "INTEGER PRIMARY KEY" if sql.is_sqlite else "BIGINT GENERATED ALWAYS AS IDENTITY"
        sql.run(f"CREATE TEMPORARY TABLE {self.name} (seq {serial}, line INTEGER, {columns})")

    def add(self, columns: Mapping[str, Sequence[Any]], lines: Sequence[int]) -> None:
        names = [name for name in self.fields if name in columns]
        self.present.update(names)
        # Binding a None costs several times as much as a value, and many columns hold nothing else.
        filled = [name for name in names if any(value is not None for value in columns[name])]
        values = [
            map(_iso, columns[name]) if isinstance(self.table.c[name].type, Date) else columns[name]
            for name in filled
        ]
        self.sql.insert(self.name, ["line", *filled], zip(lines, *values, strict=True))
        self.size += len(lines)

    def value(self, name: str) -> str:
        default = _DEFAULTS.get(self.table.name, {}).get(name)
        return f"coalesce(s.{name}, {default})" if default else f"s.{name}"

    @property
    def stored(self) -> str:
        """The condition for this company's stored rows of this kind."""
        credit = {"payments": " AND NOT t.credit", "credits": " AND t.credit"}.get(self.kind, "")
        return f"t.company = :company{credit}"

    def drop_repeats(self) -> int:
        """Rows with one id are one record, and must agree. A payment may be split over invoices."""
        if "id" not in self.present or self.kind == "invoices":  # the file reader has merged invoices
            return 0
        part = INVOICE_NAMED.format("s") if self.table is tables.payments else "''"
        repeated = f"SELECT id FROM {self.name} WHERE id IS NOT NULL GROUP BY id HAVING count(*) > 1"
        rows = self.sql.rows(f"""
            SELECT s.id, {part}, s.seq, s.line, {", ".join(map(self.value, self.fields))}
            FROM {self.name} AS s WHERE s.id IN ({repeated})""")
        repeats: list[int] = []
        for one, other in pairwise(sorted(rows, key=lambda row: row[:3])):
            if one[:2] != other[:2]:
                continue
            if one[4:] != other[4:]:
                raise InputError(
                    f"{self.file}: lines {one[3]} and {other[3]} both have the id {one[0]!r}, but differ. "
                    "Correct or remove one of them.",
                    f"{self.file}: {one[3]}行目と{other[3]}行目は同じID「{one[0]}」ですが、内容が異なります。"
                    "どちらかを修正または削除してください。",
                )
            repeats.append(other[2])
        self.sql.delete(f"{self.name} WHERE TRUE", "seq", repeats)
        self.size -= len(repeats)
        return len(repeats)
