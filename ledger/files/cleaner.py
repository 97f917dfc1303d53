"""From cells to plain values, column by column: the part that files and databases share."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from operator import itemgetter
from typing import Any

from ...errors import InputError
from ...receivables.books import Kind
from ..batch import Batch
from .amounts import Amounts, Notation
from .cells import Bad, Converter, Memo, Texts, read_instalment, words, written
from .currencies import Currencies, read_currency, split_header
from .dates import Dates
from .frame import Frame, Source
from .kinds import AMOUNTS, CODES, COLUMNS, DATES, FLAGS, REQUIRED
from .words import (
    DIRECTION_WORDS,
    FLAG_WORDS,
    MARKER_WORDS,
    OPEN_WORDS,
    PAYMENT_STATUS_WORDS,
    STATUS_WORDS,
    TYPE_WORDS,
    fold,
)

Words = Mapping[str, Mapping[str, Sequence[str]]]  # column: plain word: a layout's own spellings


class Cleaner:
    def __init__(
        self, source: Source, dates: Dates, notation: Notation, currencies: Currencies, own_words: Words
    ) -> None:
        self.source, self.dates, self.notation, self.currencies = source, dates, notation, currencies
        self.days = Memo(dates.read)
        self.marks_seen: set[str] = set()
        # The currency comes first, because it bears on how 12,000 is read.
        names = sorted(source.positions, key=lambda name: name != "currency")
        self.converters = {name: self._converter(name, own_words.get(name, {})) for name in names}
        marks = (split_header(source.header[source.positions[name]])[1] for name in names if name in AMOUNTS)
        self.header_marks = [mark for mark in marks if mark]
        if currencies.default and "currency" not in names:
            notation.currencies.add(currencies.default)

    def _converter(self, name: str, own: Mapping[str, Sequence[str]]) -> Converter:
        if name in DATES:
            return self.days
        if name in AMOUNTS:
            return Amounts(self.notation, dash_is_zero=name == "balance")
        if table := word_table(self.source.kind, name):
            spellings = table | {word: plain for plain, spelt in own.items() for word in spelt}
            if name in MARKER_WORDS:
                marks = set(map(fold, spellings))
                return Memo(lambda cell: fold(written(cell)) in marks)
            memo = words(name, spellings, in_file=self.source.has_lines)
            return Memo(lambda cell: _flag(memo.read(cell))) if name in FLAGS else memo
        readers = {"currency": read_currency, "instalment": read_instalment}
        return Memo(readers[name]) if name in readers else Texts(codes=name in CODES)

    @property
    def faulty(self) -> list[str]:
        names = [name for name, converter in self.converters.items() if converter.faulty]
        return [*names, "date"] if self.days.faulty and "day" in self.converters else names

    def clean(self, rows: Sequence[Sequence[Any]], lines: Sequence[int], done: float = 1) -> Frame:
        frame = Frame(self.source, rows, lines, {}, done)
        for name, convert in self.converters.items():
            position = self.source.positions[name]
            cells = [row[position] for row in rows]
            values = frame.columns[name] = convert(
                self.dates.without_times(cells) if name in DATES else cells
            )
            if isinstance(convert, Amounts) and convert.marks:
                frame.marks[name] = convert.marks
                self.marks_seen.update(filter(None, convert.marks))
            elif name == "currency":
                self.notation.currencies.update(code for code in set(values) if type(code) is str)
        return frame

    def refuse_faults(self, frame: Frame) -> None:
        if faults := frame.faults(self.faulty):
            at, name = min(faults, key=itemgetter(0))
            raise frame.error(at, name, frame.columns[name][at])

    def finish(self, frame: Frame) -> None:
        """Checks that each row has what it needs, and gives it its currency."""
        kind = self.source.kind
        if kind == "invoices":
            _name_by_id(frame)
            _plain_status(frame)
        for choice in REQUIRED[kind]:
            if choice != ("due_date",):
                _require(frame, choice)
        if "amount" in COLUMNS[kind]:
            self._add_currency(frame)

    def _add_currency(self, frame: Frame) -> None:
        @cache
        def choose(named: str | None, *marks: str | None) -> str | Bad | None:
            own = [*filter(None, marks), *self.header_marks]
            try:
                if own or "currency" in self.converters:
                    return self.currencies.choose(named, own)
                return self.currencies.unmarked(sorted(self.marks_seen))
            except Bad as bad:
                return bad

        if frame.marks:
            chosen = list(map(choose, frame.column("currency"), *frame.marks.values(), strict=True))
        elif "currency" in frame.columns:
            chosen = list(map(choose, frame.columns["currency"]))
        else:
            chosen = [choose(None)] * len(frame)
        found = set(chosen)
        if any(type(value) is Bad for value in found) or (self.currencies.needed and None in found):
            self._refuse_currency(frame, chosen)
        if found != {None}:
            frame.columns["currency"] = chosen

    def _refuse_currency(self, frame: Frame, chosen: list[str | Bad | None]) -> None:
        amount = "line_amount" if "line_amount" in self.source.positions else "amount"
        if not self.source.has_lines and None in chosen and self.currencies.needed:
            raise InputError(
                f"A row of {self.source.name} has no currency. Return a currency column, "
                "or set the company's: duegraph settings currency=USD.",
                f"{self.source.name} に通貨のない行があります。currency 列を返すか、"
                "duegraph settings currency=JPY のように会社の通貨を設定してください。",
            )
        for at, value in enumerate(chosen):
            if isinstance(value, Bad):
                raise frame.error(
                    at, next((name for name in frame.marks if frame.marks[name][at]), amount), value
                )
            if value is None and self.currencies.needed:
                unnamed = Bad(
                    "names no currency. Give one with --currency, such as --currency USD.",
                    "の通貨が分かりません。--currency JPY のように指定してください。",
                )
                raise frame.error(at, amount, unnamed)


def word_table(kind: Kind, name: str) -> dict[str, str] | None:
    if name in ("status", "document_status"):
        return STATUS_WORDS | OPEN_WORDS if kind == "invoices" else PAYMENT_STATUS_WORDS
    tables = {"type": TYPE_WORDS, "direction": DIRECTION_WORDS, **MARKER_WORDS}
    return FLAG_WORDS if name in FLAGS else tables.get(name)


def _flag(word: str | None) -> bool | None:
    return None if word is None else word == "yes"


def _name_by_id(frame: Frame) -> None:
    if frame.columns.keys() >= {"customer", "customer_id"}:
        for at in frame.blanks("customer"):
            frame.columns["customer"][at] = frame.columns["customer_id"][at]


def _plain_status(frame: Frame) -> None:
    columns = frame.columns
    if {"partial", "disputed"}.isdisjoint(columns.get("status", ())):
        return
    for at in list(frame.where("status", "partial", "disputed")):
        if columns["status"][at] == "disputed":
            columns.setdefault("disputed", frame.column("disputed"))[at] = True
        elif "paid_date" in columns and frame.cell("paid", at) is None and frame.cell("balance", at) is None:
            columns["paid_date"][at] = None  # alone, it would say that all was paid
        columns["status"][at] = "open"


def _require(frame: Frame, choice: Sequence[str]) -> None:
    names = [name for name in choice if name in frame.columns]
    for at in frame.blanks(names[0]) if names else ():
        if all(frame.cell(name, at) is None for name in names):
            source = frame.source
            name = "line_amount" if names[0] == "amount" and "line_amount" in source.positions else names[0]
            empty = Bad(
                f"gives no {' or '.join(names)}, which each row needs. {source.advice.get('en', '')}".strip(),
                f"には値がありません。{' か '.join(names)} は必須です。{source.advice.get('ja', '')}",
            )
            raise frame.error(at, name, empty)


def clean_rows(
    kind: Kind,
    names: Sequence[str],
    rows: Sequence[Sequence[Any]],
    where: str,
    currency: str | None,
    time_zone: str = "UTC",
) -> Batch:
    """Cleans native values under the plain column names. Each row stays one record.

    Other columns are ignored. Required ones may be left out, but where given they cannot be empty.
    """
    positions = {name: at for at, name in enumerate(names) if name in COLUMNS[kind]}
    if not set(map(len, rows)) <= {len(names)}:
        raise InputError(f"{where}: each row must have the {len(names)} values {', '.join(names)}.")
    cleaner = Cleaner(
        Source(where, kind, names, positions, has_lines=False),
        Dates(
            lambda: (row[at] for row in rows for name, at in positions.items() if name in DATES),
            datetime.now(UTC).date(),
            time_zone,
        ),
        Notation(tuple, "point"),
        Currencies(usual=currency, needed=kind in ("invoices", "deposits")),
        {},
    )
    frame = cleaner.clean(rows, range(1, len(rows) + 1))
    cleaner.refuse_faults(frame)
    cleaner.finish(frame)
    return frame.batch()
