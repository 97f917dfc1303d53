"""Reading a company's imported books. Records come with their id, or "", in place of a key."""

import json
from collections.abc import Sequence
from datetime import date
from functools import cached_property
from operator import attrgetter
from types import GenericAlias
from typing import cast

import msgspec

from ..receivables.books import Deposit, Invoice, Note, Payment, Row
from . import book_summary
from .book_settling import INVOICES, STANDING
from .book_sql import Sql

# The payments that name an invoice in one way, the column that does it, and the field and SQL that it equals.
_LINKS = (
    ("invoice_id IS NOT NULL", "invoice_id", "key", "coalesce(id, number)"),
    ("invoice_id IS NULL", "invoice", "number", "number"),
)


class BookReader:
    """One consistent reading."""

    def __init__(self, sql: Sql) -> None:
        self.sql = sql

    @cached_property
    def summary(self) -> book_summary.Summary:
        return book_summary.load(self.sql)

    def unsettled(self, since: date, *, undated: bool) -> tuple[list[Invoice], list[Payment]]:
        """The invoices that may have a balance on that day or later, their payments and the loose ones."""
        parts = ["settled_on >= :since", *(["undated AND settled_on < :since"] if undated else [])]
        return self._with_payments(parts, since=since.isoformat())

    def has_undated(self, since: date) -> bool:
        """Whether an invoice that `unsettled` passes over may have been paid after that day."""
        late = f"{INVOICES} AND undated AND seen_on > :since AND settled_on < :since"
        return self.sql.exists(late, since=since.isoformat())

    def of_customers(self, names: Sequence[str]) -> tuple[list[Invoice], list[Payment]]:
        """Their invoices, and any others of the same numbers, since a payment may be for either."""
        theirs = f"SELECT number FROM {INVOICES} AND customer IN {self.sql.listed('names')}"
        return self._with_payments([f"number IN ({theirs})"], names=json.dumps(names))

    def numbered(self, number: str) -> list[Invoice]:
        sources = [f"{INVOICES} AND number = :number", f"{INVOICES} AND id = :number AND number <> :number"]
        return self._read(Invoice, sources, number=number)

    def deposits(self) -> list[Deposit]:
        return self._read(Deposit, ["book_deposits WHERE company = :company"])

    def notes(self) -> list[Note]:
        return self._read(Note, ["book_notes WHERE company = :company"])

    def _with_payments(self, parts: list[str], **values: str) -> tuple[list[Invoice], list[Payment]]:
        sql, sources = self.sql, [f"{INVOICES} AND {part}" for part in parts]

        def their(column: str) -> str:
            return f"({' UNION ALL '.join(f'SELECT {column} FROM {source}' for source in sources)})"

        # SQLite is quickest in the order of `pk`, and when it is given the keys that it has just found.
        in_order = [f"book_invoices WHERE pk IN {their('pk')}"]
        invoices = self._read(Invoice, in_order if sql.is_sqlite else sources, **values)
        payments = [f"{STANDING} AND loose"]
        for linked, reference, field, column in _LINKS:
            if sql.exists(f"{STANDING} AND {linked}"):
                among = sql.listed(field) if sql.is_sqlite else their(column)
                payments.append(f"{STANDING} AND {linked} AND {reference} IN {among} AND NOT loose")
                if sql.is_sqlite:
                    values[field] = msgspec.json.encode(list(map(attrgetter(field), invoices))).decode()
        return invoices, self._read(Payment, payments, **values)

    def _read[R: Row](self, row: type[R], sources: list[str], **values: str) -> list[R]:
        fields, rows = row.__struct_fields__, cast("type[list[R]]", GenericAlias(list, row))
        columns = ", ".join("coalesce(first_id, '')" if name == "key" else name for name in fields)
        if self.sql.is_sqlite:  # its driver takes twice as long to hand the values over one by one
            columns = f"CAST(json_group_array(json_array({columns})) AS BLOB)"
        query = " UNION ALL ".join(f"SELECT {columns} FROM {source}" for source in sources)
        found = self.sql.rows(query, **values)
        if not self.sql.is_sqlite:
            return msgspec.convert(found, rows)
        return [each for (part,) in found for each in msgspec.json.decode(part, type=rows, strict=False)]
