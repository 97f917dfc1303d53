"""Rows of cells, whatever kind of file held them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any, BinaryIO, NamedTuple

# Small enough for a chunk's cells to stay in the processor's cache while each column is cleaned.
CHUNK_ROWS = 500

# The columns into which statements that are not tables are read.
STATEMENT_HEADER = (
    *("date", "payer", "amount", "currency", "memo"),
    *("direction", "cancelled", "correction", "booking"),
)

Opener = Callable[[], BinaryIO]


class Chunk(NamedTuple):
    rows: list[list[Any]]
    lines: Sequence[int]
    done: float


@dataclass(frozen=True)
class Grid:
    file: str
    chunks: Callable[[], Iterator[Chunk]]  # starts again at each call, so a column can be read ahead
    sheet: str | None = None
    hidden: bool = False
    separator: str | None = None
    ends_abruptly: bool = False  # no line break closes the last row

    @property
    def name(self) -> str:
        return f"{self.file} [{self.sheet}]" if self.sheet else self.file

    def below(self, line: int) -> Iterator[Chunk]:
        for rows, lines, done in self.chunks():
            start = sum(number <= line for number in lines) if lines[0] <= line else 0
            if start < len(rows):
                yield Chunk(rows[start:], lines[start:], done)


def of_rows(name: str, rows: Callable[[], Iterator[tuple[int, list[Any]]]]) -> Grid:
    """A grid of numbered rows."""

    def chunks() -> Iterator[Chunk]:
        for part in batched(rows(), CHUNK_ROWS, strict=False):
            yield Chunk([row for _, row in part], [line for line, _ in part], 0)

    return Grid(name, chunks)


def is_blank(cell: object) -> bool:
    # Ctrl-Z ends the files of some old Japanese programs.
    return cell is None or (isinstance(cell, str) and not cell.strip().strip("\x1a\ufeff\u200b"))
