"""The steps from a table's rows to its batches."""

import re
from collections.abc import Callable, Container, Iterator
from typing import Any

from ..batch import Batch, Habits, ReadOptions, Table
from .amounts import Notation
from .cells import Bad, written
from .cleaner import Cleaner
from .currencies import Currencies
from .dates import Dates
from .deposits import join_date, keep_deposits
from .frame import Frame, Source
from .grid import Chunk, Grid, is_blank
from .header import Reading
from .invoices import invoice_batches
from .kinds import AMOUNTS, DATES
from .lines import Lines, fold_status
from .sift import Sifter, refuse_cut_off, squared
from .words import fold


class TableReader:
    def __init__(self, grid: Grid, reading: Reading, options: ReadOptions, company: Habits) -> None:
        header, layout = reading.header, reading.layout
        self.grid, self.reading, self.layout = grid, reading, layout
        advice = {str(language): text for language, text in layout.advice.items()}
        self.source = Source(grid.name, layout.kind, header.cells, reading.positions, advice=advice)
        self.dates = Dates(
            self._ahead(DATES),
            company.today,
            company.time_zone,
            options.date_order,
            layout.date_order,
            options.year,
            in_sequence=layout.kind == "deposits",
            utc=layout.utc,
            era_digits=layout.era_digits,
        )
        notation = Notation(self._ahead(AMOUNTS), options.decimal, grid.separator == ";")
        currencies = Currencies(
            options.currency or layout.currency,
            company.currency,
            japanese=any(_is_japanese(header.cells[at]) for at in reading.positions.values()),
            needed=layout.kind in ("invoices", "deposits"),
        )
        self.cleaner = Cleaner(self.source, self.dates, notation, currencies, layout.words)
        self.sifter, self.lines = Sifter(layout.grouped), Lines(layout)
        self.continues = next(iter(header.find(layout.continues or "")), None)
        self.rules = [
            (at, {fold(value) for value in rule.values}, rule.reason)
            for rule in layout.skip
            for at in header.find(rule.column)
        ]
        self.skipping: str | None = None

    def table(self) -> Table:
        header, source = self.reading.header, self.source
        if header.titles:
            source.skipped["titles"] = len(header.titles)
        columns = {name: header.cells[at] for name, at in source.positions.items()}
        # These two are remembered as they were given: a column left unread, and one named by position.
        columns |= {
            name: text for name, text in self.reading.mapped.items() if re.fullmatch(r"(#\d+)?", text)
        }
        batches = (batch for batch in self._batches() if batch.lines)
        return Table(
            source.name, self.layout.name, source.kind, header.signature, columns, batches, source.skipped
        )

    def _ahead(self, names: Container[str]) -> Callable[[], Iterator[Any]]:
        positions = [at for name, at in self.reading.positions.items() if name in names]
        return lambda: (
            row[at]
            for chunk in self.grid.below(self.reading.header.line)
            for row in chunk.rows
            for at in positions
            if at < len(row)
        )

    def _batches(self) -> Iterator[Batch]:
        frames = map(self._frame, map(self._without_skipped, self.grid.below(self.reading.header.line)))
        if self.source.kind == "invoices":
            return invoice_batches(frames, summed="line_amount" in self.source.positions)
        return map(Frame.batch, frames)

    def _is_continued(self, row: list[Any]) -> bool:
        return self.continues is not None and all(map(is_blank, row[self.continues : self.continues + 1]))

    def _without_skipped(self, chunk: Chunk) -> Chunk:
        """Applies the layout's rules. A row that continues another shares its fate."""
        if not self.rules:
            return chunk
        kept: list[int] = []
        for number, row in enumerate(chunk.rows):
            if not self._is_continued(row):
                reasons = (
                    why
                    for at, values, why in self.rules
                    if at < len(row) and fold(written(row[at])) in values
                )
                self.skipping = next(reasons, None)
            if self.skipping is None:
                kept.append(number)
            elif not all(map(is_blank, row)):
                self.source.skipped[self.skipping] += 1
        return Chunk([chunk.rows[at] for at in kept], [chunk.lines[at] for at in kept], chunk.done)

    def _frame(self, chunk: Chunk) -> Frame:
        cleaner = self.cleaner
        frame = cleaner.clean(squared(chunk, self.source, self.grid.separator), chunk.lines, chunk.done)
        if self.source.kind == "deposits" and "date" not in frame.columns:
            join_date(frame, cleaner.days)
        self.sifter.sift(frame, cleaner.faulty)
        cleaner.refuse_faults(frame)
        continued = None if self.continues is None else [self._is_continued(list(row)) for row in frame.rows]
        for name, default in self.layout.defaults.items():
            for at in frame.blanks(name):
                if not (continued and continued[at]):
                    frame.columns[name][at] = default
        match self.source.kind:
            case "invoices":
                fold_status(frame)
                self.lines.complete(frame, continued)
                if self.dates.gave_year:
                    _refuse_two_years(frame)
            case "deposits":
                keep_deposits(frame)
            case "payments" | "credits":
                _settle_payments(frame)
            case _:
                pass
        cleaner.finish(frame)
        if self.grid.ends_abruptly and chunk.rows:
            refuse_cut_off(chunk, frame)
        return frame


def _is_japanese(text: str) -> bool:
    return any("\u3040" <= char <= "\u9fff" for char in fold(text))


def _refuse_two_years(frame: Frame) -> None:
    """With one year for every date, December's invoice would fall due in the January before it."""
    for at, (issued, due) in enumerate(
        zip(frame.column("issue_date"), frame.column("due_date"), strict=True)
    ):
        if issued and due and due < issued:
            problem = Bad(
                "would be before the issue date, so the dates are not all in the year of --year. "
                "Save the file with full dates or as .xlsx.",
                "が請求日より前になります。年をまたぐファイルには --year を使えません。"
                "年を表示して保存し直すか、.xlsx で保存してください。",
            )
            raise frame.error(at, "due_date", problem)


def _settle_payments(frame: Frame) -> None:
    fold_status(frame)
    amounts = frame.columns["amount"]
    for at in frame.where("refund", True):
        amounts[at] = amounts[at] and -abs(amounts[at])
    frame.skip({at: "not booked" for at in frame.blanks("date") if frame.cell("status", at) == "void"})
