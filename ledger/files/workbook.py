"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial, reduce
from itertools import batched
from typing import IO, Any

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ...errors import InputError
from . import limits
from .grid import CHUNK_ROWS, Chunk, Grid, Opener

_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,7})\d+"[^>/]{0,99}>')
_FILLED_ROW = re.compile(rb'(?s:.*) r="[A-Z]+(\d{1,10})"[^>/]{0,99}>')


def read_workbook(name: str, opener: Opener, only: str | None) -> list[Grid]:
    with _explained(name), opener() as file:
        is_zip = file.read(2) == b"PK"
        if is_zip:
            _check_archive(name, file)
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as book:
            sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            chosen = [sheet for sheet in sheets if only is None or sheet.name.strip() == only.strip()]
            if only is not None and not chosen:
                names = ", ".join(repr(sheet.name) for sheet in sheets)
                raise InputError(
                    f"{name} has no sheet {only!r}. --sheet takes one of: {names}.",
                    f"{name} にシート {only!r} はありません。--sheet に指定できるシート: {names}",
                )
            return [
                Grid(
                    name,
                    partial(_chunks, name, *_load(book, sheet.name)),
                    sheet.name,
                    hidden=only is None and sheet.visible != SheetVisibleEnum.Visible,
                )
                for sheet in chosen
            ]


@contextmanager
def _explained(name: str) -> Generator[None]:
    try:
        yield
    except PasswordError:
        raise InputError(
            f"{name} is protected by a password. Save a copy without it.",
            f"{name} はパスワードで保護されています。パスワードを外して保存し直してください。",
        ) from None
    except InputError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # A damaged file can make calamine panic, which is no Exception.
        raise InputError(
            f"{name} is damaged, or is not a workbook. Unpack an archive first; save a workbook again.",
            f"{name} は壊れているか、Excel ファイルではありません。ZIP は展開し、ブックは再保存します。",
        ) from error


def _check_archive(name: str, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
        limits.check(name, sum(part.file_size for part in parts), limits.EXPANDED_BYTES, "bytes unpacked")
        # Reading a part proves the size that it declares.
        for part in parts:
            with archive.open(part) as content:
                limits.check(name, _area(content), limits.SHEET_CELLS, "cells in a sheet")


def _area(sheet: IO[bytes]) -> int:
    """An upper bound, taken first because one stray cell in a far corner would exhaust the memory."""
    rows, columns = 0, 26
    while block := sheet.read(2**20):
        if last := _FILLED_ROW.match(block):
            rows = max(rows, int(last[1]))
        for letters in set(_FAR_COLUMN.findall(block)):
            columns = max(columns, reduce(lambda number, letter: number * 26 + letter - 64, letters, 0))
    return rows * columns


Merges = list[tuple[tuple[int, int], tuple[int, int]]]


def _load(book: CalamineWorkbook, name: str) -> tuple[CalamineSheet, Merges]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


def _chunks(name: str, sheet: CalamineSheet, merges: Merges) -> Iterator[Chunk]:
    if sheet.start is None or sheet.end is None:
        return
    limits.check(name, sheet.width, limits.COLUMNS, "columns")
    line = 1
    with_merges = _unmerged(sheet.iter_rows(preserve_errors=True), merges, sheet.start[1])
    while True:
        with _explained(name):
            rows = list(next(batched(with_merges, CHUNK_ROWS, strict=False), ()))
        if not rows:
            return
        yield Chunk(rows, range(line, line + len(rows)), min(1, (line + len(rows)) / (sheet.end[0] + 1)))
        line += len(rows)


def _unmerged(rows: Iterator[list[Any]], merges: Merges, left: int) -> Iterator[list[Any]]:
    """A name or date merged down several rows belongs to each. An amount does not: it would double."""
    starts: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in merges:
        if bottom > top and column >= left:
            starts.setdefault(top, []).append((column - left, bottom))
    if not starts:
        yield from rows
        return
    running: dict[int, tuple[int, Any]] = {}
    for number, row in enumerate(rows):
        for column, (bottom, value) in running.items():
            if number <= bottom:
                row[column] = value
        for column, bottom in starts.get(number, ()):
            if column < len(row) and isinstance(row[column], str | date):
                running[column] = bottom, row[column]
        yield row
