"""From a file to its tables."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ..batch import Batch, Habits, ReadOptions, Table, Upload
from . import limits
from .cells import Bad, storable
from .choice import NoSuchColumnError, UnrelatedError, checked, choose
from .currencies import read_currency
from .delimited import read_delimited
from .grid import STATEMENT_HEADER, Grid, Opener, is_blank, of_rows
from .header import Finder, Header, HeaderError, Reading, read_as
from .layout import Layout, Skip
from .table import TableReader
from .zengin import START, zengin_rows
lazy from .camt import camt_rows
lazy from .workbook import read_workbook

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_XML = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|(\w+:)?Document)")
_FOREIGN = re.compile(
    rb"(\xef\xbb\xbf)?\s*(%PDF|\x1f\x8b|\x89PNG|\xff\xd8\xff|SQLite|(?i:<html|<!doctype|<table))"
)
_ZENGIN = Layout("deposits", "zengin", usual_names=True, currency="JPY", era_digits=True)
_CAMT = Layout(
    "deposits", "camt", usual_names=True, skip=[Skip("booking", ["PDNG", "INFO", "FUTR"], "not booked")]
)


class Found(NamedTuple):
    """A table whose header has been understood."""

    grid: Grid
    reading: Reading
    options: ReadOptions
    unread: Counter[str]

    def table(self, company: Habits) -> Table:
        table = TableReader(self.grid, self.reading, self.options, company).table()
        table.skipped.update(self.unread)
        return table


def read_files(files: Sequence[Path | Upload], options: ReadOptions, company: Habits) -> Iterator[Table]:
    """The tables of several files that share their options."""
    together = Together(company)
    for found in sorted(_find_all(files, options, company), key=Together.turn):
        if found.reading.kind not in ("invoices", "deposits") and together.billed - {found.options.currency}:
            # An invoice's currency column beats --currency, and so it does for the invoice's payments.
            found = found._replace(options=replace(found.options, currency=None))
        yield together.table(found)


class Together:
    """Reads the tables of one import, each in its `turn`. Invoices show the currency of the rest."""

    def __init__(self, company: Habits) -> None:
        self._company = company
        self.billed: set[str] = set()

    @staticmethod
    def turn(found: Found) -> int:
        return found.reading.kind != "invoices"

    def table(self, found: Found) -> Table:
        if found.reading.kind == "invoices":
            table = found.table(self._company)
            return replace(table, batches=map(self._noted, table.batches))
        only = next(iter(self.billed)) if len(self.billed) == 1 else None
        return found.table(replace(self._company, currency=self._company.currency or only))

    def _noted(self, batch: Batch) -> Batch:
        self.billed.update(batch.columns["currency"] if batch.kind == "invoices" else ())
        return batch


def _find_all(files: Sequence[Path | Upload], options: ReadOptions, company: Habits) -> Iterator[Found]:
    """--map goes to the files that have its columns, and one must."""
    unfit: list[NoSuchColumnError] = []
    for file in files:
        try:
            yield from find_tables(file, options, company)
        except NoSuchColumnError as error:
            unfit.append(error)
            if len(unfit) == len(files):
                raise unfit[0] from None
            yield from find_tables(file, replace(options, columns={}), company)


def read_file(file: Path | Upload, options: ReadOptions, company: Habits) -> Iterator[Table]:
    """A table for each sheet that holds books. Anything wrong raises an InputError, maybe from `batches`."""
    for found in find_tables(file, options, company):
        yield found.table(company)


def find_tables(file: Path | Upload, options: ReadOptions, company: Habits) -> list[Found]:
    name, options = storable(file.name), _with_currency_code(options)
    opener, size, start = _open(file, name)
    finder = Finder(options, company.remembered)
    unread: Counter[str] = Counter()
    if start.startswith(_WORKBOOK):
        readings = _sheets(read_workbook(name, opener, options.sheet), options, finder, unread)
    elif START.match(start):
        readings = [_statement(of_rows(name, partial(zengin_rows, name, opener)), _ZENGIN)]
    elif _XML.match(start):
        limits.check(name, size, limits.XML_BYTES, "bytes")
        readings = [_statement(of_rows(name, partial(camt_rows, name, opener)), _CAMT)]
    elif _FOREIGN.match(start):
        raise InputError(
            f"{name} is not CSV, Excel, 全銀 or camt.053. Export it, or save it again, as CSV or .xlsx.",
            f"{name} は CSV、Excel、全銀、camt.053 ではありません。CSV か .xlsx で保存し直してください。",
        )
    else:
        grid = read_delimited(name, opener, options.encoding, company.language, finder.knows)
        readings = _sheets([grid], options, finder, unread)
    if not readings:
        raise InputError(f"{name} is empty.", f"{name} は空です。")
    return [Found(*read, options, Counter() if at else unread) for at, read in enumerate(readings)]


def _with_currency_code(options: ReadOptions) -> ReadOptions:
    try:
        return replace(options, currency=read_currency(options.currency))
    except Bad as bad:
        given = f"--currency {options.currency!r}"
        raise InputError(f"{given} {bad.en}", f"{given} {bad.ja}") from None


def _open(file: Path | Upload, name: str) -> tuple[Opener, int, bytes]:
    """A way to read the file from its start, its size, and its first bytes."""
    try:
        if isinstance(file, Path) and not file.is_file():
            with file.open("rb") as pipe:  # it can be read only once
                file = Upload(name, pipe.read(limits.FILE_BYTES + 1))
        if isinstance(file, Upload):
            opener, size = partial(io.BytesIO, file.content), len(file.content)
        else:
            opener, size = partial(file.open, "rb"), file.stat().st_size
        limits.check(name, size, limits.FILE_BYTES, "bytes")
        with opener() as content:
            return opener, size, content.read(200)
    except OSError as error:
        path = storable(str(file))
        raise InputError(
            f"{path} cannot be read: {error.strerror}.", f"{path} を開けません: {error.strerror}"
        ) from None


def _statement(grid: Grid, layout: Layout) -> tuple[Grid, Reading]:
    return grid, checked(read_as(Header(grid.name, 0, STATEMENT_HEADER, (), ()), layout, {}))


def _sheets(
    grids: list[Grid], options: ReadOptions, finder: Finder, unread: Counter[str]
) -> list[tuple[Grid, Reading]]:
    """Hidden and unrelated sheets are left out, and counted in `unread`."""
    headers = [(grid, header) for grid in grids if not grid.hidden and (header := finder.header(grid))]
    for grid, header in headers:
        limits.check(grid.name, len(header.cells), limits.COLUMNS, "columns")
    if len(headers) == 1:
        readings = [(grid, choose(grid, header, options, finder)) for grid, header in headers]
    else:
        readings = _among(headers, options, finder)
    for grid in grids:
        if all(grid is not read for read, _ in readings):
            rows = (row for chunk in grid.chunks() for row in chunk.rows)
            unread += {f"unread sheets: {grid.sheet}": sum(not all(map(is_blank, row)) for row in rows)}
    return readings


def _among(
    headers: list[tuple[Grid, Header]], options: ReadOptions, finder: Finder
) -> list[tuple[Grid, Reading]]:
    """--map goes to the sheets that have its columns. --kind picks sheets, and settles the doubtful ones."""
    mappable = [all(header.find(text) for text in options.columns.values() if text) for _, header in headers]
    readings: list[tuple[Grid, Reading]] = []
    errors: list[HeaderError] = []
    for (grid, header), is_mapped in zip(headers, mappable, strict=True):
        own = options if is_mapped or not any(mappable) else replace(options, columns={})
        try:
            reading = _sheet(grid, header, own, finder)
        except NoSuchColumnError:
            raise
        except HeaderError as error:
            errors.append(error)
        else:
            readings += [(grid, reading)] if options.kind in (None, reading.kind) else []
    # A sheet that is nearly books stops the import: leaving out its rows would give wrong totals.
    stopping = [error for error in errors if not isinstance(error, UnrelatedError)]
    if stopping or (headers and not readings):
        file, names = headers[0][0].file, ", ".join(repr(grid.sheet) for grid, _ in headers)
        none = HeaderError(f"{file} has no {options.kind}.", f"{file} に {options.kind} はありません。")
        raise next(iter(stopping or errors), none).recast(
            HeaderError,
            f" To read one sheet alone, give --sheet and one of: {names}.",
            f" 1つのシートだけを読むには --sheet で指定してください: {names}",
        )
    return readings


def _sheet(grid: Grid, header: Header, options: ReadOptions, finder: Finder) -> Reading:
    try:
        return choose(grid, header, replace(options, kind=None), finder)
    except InputError as error:
        if options.kind is None:
            raise
        try:
            return choose(grid, header, options, finder)
        except InputError:
            raise error from None
