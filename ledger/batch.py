"""What a file reader hands to an import."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from ..receivables.books import Kind


@dataclass(frozen=True)
class Upload:
    """A file that arrived as bytes."""

    name: str
    content: bytes


@dataclass(frozen=True)
class ReadOptions:
    """What a person may have to say about a file."""

    kind: Kind | None = None
    currency: str | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    encoding: str | None = None
    decimal: Literal["point", "comma"] | None = None
    sheet: str | None = None
    year: int | None = None  # of the last row, for dates written without one
    layout: str | None = None  # a built-in layout's name, or the path of a layout file
    columns: Mapping[str, str] = field(default_factory=dict[str, str])  # plain column: header


@dataclass(frozen=True)
class Batch:
    """Some hundreds of clean records of one kind, column by column.

    Columns have the plain names; one that the file lacks is absent, and an empty cell is None.
    Amounts are ints as in `receivables.money`, dates are `date`s, `instalment` is an int, `disputed`
    a bool, and the rest is text. `type` and `status` hold the plain words (a payment's status is
    `paid` or `void`). Invoices and deposits always have `currency`. Line items are already one
    record per invoice, across all the batches of a table; totals and withdrawals are already dropped.
    A negative deposit is the bank's reversal of an earlier one.
    """

    kind: Kind
    columns: dict[str, Sequence[Any]]
    lines: Sequence[int]  # where each record starts in its file, counted from 1
    done: float = 0  # the share of the file read so far


@dataclass(frozen=True)
class Habits:
    """What is known of the company, for the things that a file leaves unsaid."""

    language: str | None = None
    currency: str | None = None  # its setting, else the only currency in its books
    today: date = field(default_factory=date.today)
    time_zone: str = "UTC"
    # Header signature: the columns that were once given with --map.
    remembered: Mapping[str, Mapping[str, str]] = field(default_factory=dict[str, Mapping[str, str]])


@dataclass(frozen=True)
class Table:
    """One sheet or statement. Consume its batches before asking for the next table."""

    name: str  # the file, and the sheet
    layout: str
    kind: Kind
    signature: str  # of the header
    columns: Mapping[str, str]  # plain column: header as written
    batches: Iterator[Batch]  # may include other kinds, such as the payments beside invoices
    skipped: dict[str, int]  # reason: rows; complete once the batches are consumed
