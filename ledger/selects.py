"""One SELECT of a mapping, narrowed to one company."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, cast

from ..errors import InputError
from ..receivables.books import Kind
from ..receivables.policy import Policy
from .files import COLUMNS, missing
from .host import ColumnType, Reader
from .records import clean, records

NAMES: dict[str, tuple[str, ...]] = {**COLUMNS, "companies": tuple(Policy.model_fields)}

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Select:
    """`select["amount"]` is that column in SQL, or NULL if it has none."""

    def __init__(self, reader: Reader, kind: str, statement: str, policy: Policy) -> None:
        self.reader, self.kind, self.policy = reader, kind, policy
        self.where = f"the {kind} SELECT"
        self.subquery = reader.subquery(statement)
        self.alias = f"duegraph_{kind}"
        self.found = reader.columns(self.subquery)
        self.types: dict[str, ColumnType] = {name.lower(): type for name, type in self.found}
        self._written = {name.lower(): name for name, _ in self.found}
        self.names = [name for name in NAMES[kind] if name in self.types]
        self.filter = "FALSE"

    def __contains__(self, name: str) -> bool:
        return name in self.types

    def __getitem__(self, name: str) -> str:
        return f"{self.alias}.{self.reader.quote(self._written[name])}" if name in self else "NULL"

    def faults(self) -> list[str]:
        choices = [] if "company" in self else [("company",)]
        if self.kind in COLUMNS:
            choices += missing(self.kind, self.types)
        # SQLite tells the second of two equal names apart by a suffix.
        counts = Counter(name.lower().partition(":")[0] for name, _ in self.found)
        twice = [name for name in ("company", *self.names) if counts[name] > 1]
        return [
            *(f"The {self.kind} SELECT has no column {' or '.join(choice)}." for choice in choices),
            *(f"The {self.kind} SELECT has two columns named {name}." for name in twice),
        ]

    def narrow(self, company: str) -> Select:
        """Keep the rows whose company is spelled exactly so: 42 is not "42abc", nor acme "ACME"."""
        if faults := self.faults():
            raise InputError(" ".join(faults))
        reader, column, type = self.reader, self["company"], self.types["company"]
        number = int(company) if _INTEGER.fullmatch(company) and abs(int(company)) < 2**63 else None
        exact = f"{reader.text(column)} = {reader.bind(company)}"
        # Only the plain comparison can use the host's index.
        if type == "integer":
            self.filter = "FALSE" if number is None else f"{column} = {reader.bind(number)}"
        elif type == "uuid":
            self.filter = f"{column} = {reader.bind(company)}" if _UUID.fullmatch(company) else "FALSE"
        elif reader.kind == "postgresql":
            self.filter = f"CAST({column} AS TEXT) = {reader.bind(company)} AND {exact}"
        elif reader.is_sqlite and number is not None:
            self.filter = self._either_type(column, number, exact)
        else:
            self.filter = f"{column} = {reader.bind(company)} AND {exact}"
        return self

    def _either_type(self, column: str, number: int, exact: str) -> str:
        """A SQLite column may hold 42, "42" or both, and only some take one for the other."""
        as_number, as_text = self.reader.bind(number), self.reader.bind(str(number))
        either = f"{column} IN ({as_number}, {as_text}) AND {exact}"
        probe = (
            f"SELECT {column} = {as_number} AND {column} = {as_text} FROM {self.table} WHERE {either} LIMIT 1"
        )
        converts = self.reader.rows(probe) == [(1,)]
        return f"{column} = {as_number} COLLATE BINARY" if converts else either

    @property
    def table(self) -> str:
        return f"{self.subquery} AS {self.alias}"

    @property
    def source(self) -> str:
        """What follows FROM. More conditions may follow it."""
        return f"{self.table} WHERE {self.filter}"

    @property
    def columns(self) -> str:
        return ", ".join(self[name] for name in self.names) or "NULL"

    def read(self, condition: str = "TRUE") -> list[Any]:
        return self.records(self.reader.rows(f"SELECT {self.columns} FROM {self.source} AND {condition}"))

    def records(self, rows: Sequence[Sequence[Any]]) -> list[Any]:
        """Of rows that start with `columns`."""
        others = [""] * (len(rows[0]) - len(self.names)) if rows else []
        return records(cast("Kind", self.kind), [*self.names, *others], rows, self.where, self.policy)

    def clean(self, names: Sequence[str], rows: Sequence[Sequence[Any]]) -> Mapping[str, Sequence[Any]]:
        return clean(cast("Kind", self.kind), names, rows, self.where, self.policy).columns

    def settings(self, row: Sequence[Any]) -> dict[str, Any]:
        """Of a row of the `companies` SELECT."""
        return {name: value for name, value in zip(self.names, row, strict=False) if value not in (None, "")}

    def text(self, name: str) -> str:
        return self.reader.text(self[name])

    def exact(self, name: str) -> str:
        """As `text`, but left in its own type where that compares exactly, which is much quicker."""
        if self.types.get(name) in ("integer", "uuid"):
            return self[name]
        return self.reader.key(self[name]) if self.reader.is_sqlite else self.text(name)

    def moment(self, name: str) -> str:
        return f"nullif({self[name]}, '')" if self.reader.is_sqlite else self[name]

    def day(self, name: str) -> str:
        return self[name] if self.types.get(name) == "date" else f"substr({self.text(name)}, 1, 10)"

    def number(self, name: str) -> str:
        """For arithmetic. Where `is_number` does not hold, it means nothing."""
        usable = (self.reader.is_sqlite and name in self) or self.types.get(name) in ("integer", "number")
        return self[name] if usable else "nullif(0, 0)"

    def is_number(self, name: str) -> str:
        """Or NULL. An amount kept as text is for Python to read."""
        if self.reader.is_sqlite:
            return f"typeof({self[name]}) <> 'text'"
        return "TRUE" if self.types[name] in ("integer", "number") else f"{self[name]} IS NULL"
