"""Some rows of a table on their way to a batch, and where to point when one is wrong."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, count
from typing import Any

from ...errors import InputError
from ...receivables.books import Kind
from ..batch import Batch
from .cells import Bad, storable, written
from .kinds import COLUMNS

# Why a row was left out, and the same in Japanese.
SKIP_REASONS = {
    "titles": "表題",
    "totals": "合計行",
    "repeated headers": "見出しの繰り返し",
    "headings and remarks": "小見出し・注記",
    "unused rows": "未使用の行",
    "line items": "明細行",
    "repeated": "重複",
    "incomplete drafts": "未完成の下書き",
    "incomplete and not receivable": "売掛金以外の不完全な行",
    "expenses": "支出",
    "withdrawals": "出金",
    "no amount moved": "入出金なし",
    "not booked": "未記帳",
    "empty notes": "空のメモ",
    "unread sheets": "読み取らなかったシート",
}


def quoted(cell: Any) -> str:
    """A value, safe to print in a message."""
    text = storable(written(cell))
    text = "".join(char if char.isprintable() or char == "\u3000" else " " for char in text[:61])
    return f'"{text[:60]}…"' if len(text) > 60 else f'"{text}"'


@dataclass(frozen=True)
class Source:
    """A table, as messages describe it."""

    name: str
    kind: Kind
    header: Sequence[str]
    positions: Mapping[str, int]  # of each column that is read
    has_lines: bool = True  # a database's rows have no line to point to
    advice: Mapping[str, str] = field(default_factory=dict[str, str])  # for an empty cell, by language
    skipped: Counter[str] = field(default_factory=Counter[str])

    def error(self, line: int, en: str, ja: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {en}", f"{self.name} {line}行目: {ja}")


@dataclass
class Frame:
    source: Source
    rows: Sequence[Sequence[Any]]  # as written
    lines: Sequence[int]
    columns: dict[str, list[Any]]  # cleaned
    done: float = 1
    marks: dict[str, list[str | None]] = field(default_factory=dict[str, list[str | None]])

    def __len__(self) -> int:
        return len(self.lines)

    def column(self, name: str) -> list[Any]:
        """Empty cells, if the table lacks it."""
        return self.columns[name] if name in self.columns else [None] * len(self)

    def cell(self, name: str, at: int) -> Any:
        return self.columns[name][at] if name in self.columns else None

    def blanks(self, name: str) -> list[int]:
        column = self.column(name)
        return [] if all(column) else [at for at, value in enumerate(column) if value is None]

    def where(self, name: str, *values: Any) -> Iterator[int]:
        return compress(count(), map(values.__contains__, self.columns.get(name, ())))

    def faults(self, names: Iterable[str]) -> list[tuple[int, str]]:
        faulty = (name for name in names if Bad in set(map(type, self.columns.get(name, ()))))
        return [
            (at, name) for name in faulty for at, value in enumerate(self.columns[name]) if type(value) is Bad
        ]

    def skip(self, reasons: Mapping[int, str]) -> None:
        """Drops rows, counting each under its reason. Empty rows have none."""
        if not reasons:
            return
        self.source.skipped.update(filter(None, reasons.values()))
        kept = [at not in reasons for at in range(len(self))]
        self.rows, self.lines = list(compress(self.rows, kept)), list(compress(self.lines, kept))
        self.columns = {name: list(compress(cells, kept)) for name, cells in self.columns.items()}
        self.marks = {name: list(compress(cells, kept)) for name, cells in self.marks.items()}

    def error(self, at: int, name: str, bad: Bad) -> InputError:
        source = self.source
        position = source.positions.get(
            name, source.positions.get("day", min(source.positions.values(), default=0))
        )
        header, value = quoted(source.header[position]), quoted(self.rows[at][position])
        if source.has_lines:
            en, ja = f", line {self.lines[at]}", f" {self.lines[at]}行目"
        else:
            keys = [key for key in ("id", "number", "invoice_id", "invoice") if key in source.positions]
            row = quoted(self.rows[at][source.positions[keys[0]]]) if keys else self.lines[at]
            en, ja = f", row {row}", f" 行 {row}"
        return InputError(
            f"{source.name}{en}, column {header}: {value} {bad.en}",
            f"{source.name}{ja}、列 {header}: {value} {bad.ja}",
        )

    def batch(self) -> Batch:
        kind = self.source.kind
        plain: dict[str, Sequence[Any]] = {
            name: cells for name, cells in self.columns.items() if name in (*COLUMNS[kind], "paid_before")
        }
        return Batch(kind, plain, self.lines, self.done)
