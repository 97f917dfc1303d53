"""A table in no particular format. Cells are made a column at a time, which keeps long reports quick."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from ..language.value_words import date_in_figures, figure_writer
from ..receivables.policy import Language
from .text import plain

# money: an amount in the row's currency. share: a fraction of 1. A blank cell is None or "".
Kind = Literal["text", "money", "date", "count", "share"]


def _rewritten(values: list[Any], write: Callable[[Any], str]) -> list[str]:
    """Writes each distinct value once: a column mostly repeats its names and dates. None is blank."""
    texts = {value: "" if value is None else write(value) for value in set(values)}
    return list(map(texts.__getitem__, values))


@dataclass(frozen=True)
class Column:
    key: str
    heading: str
    kind: Kind
    read: Callable[[Sequence[Any]], list[Any]]
    words: Mapping[Any, str] | None = None  # for a column of codes

    def values(self, rows: Sequence[Any]) -> list[Any]:
        """For people: codes in words, and text made safe. Numbers and dates keep their types."""
        values = self.read(rows)
        if self.words is not None:
            return list(map(self.words.__getitem__, values))
        if self.kind != "text":
            return values
        texts = [value or "" for value in values]
        return texts if "".join(texts).isprintable() else _rewritten(texts, plain)

    def texts(
        self,
        rows: Sequence[Any],
        language: Language,
        money: Callable[[str], Callable[[int], str]] = figure_writer,
        count: str = ",",
    ) -> list[str]:
        values = self.values(rows)
        match self.kind:
            case "text":
                return values
            case "money":
                pairs = zip(rows, values, strict=True)
                return ["" if value is None else money(row.currency)(value) for row, value in pairs]
            case "date":
                return _rewritten(values, lambda day: date_in_figures(day, language))
            case "count" | "share":
                spec = count if self.kind == "count" else ".1%"
                return _rewritten(values, lambda number: format(number, spec))


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    language: Language
    columns: Sequence[Column]
    rows: Sequence[Any]  # each has a `currency`
    note: str = ""
    hidden: int = 0  # rows that `head` cut off

    def __getitem__(self, key: str) -> Column:
        return {column.key: column for column in self.columns}[key]

    def head(self, top: int | None, span: range | None = None) -> Self:
        """Reads the first `top` rows (None: all) of the span, and no others."""
        span = range(len(self.rows)) if span is None else span
        shown = span[:top]
        return replace(self, rows=list(self.rows[shown.start : shown.stop]), hidden=len(span) - len(shown))

    def only(self, *keys: str) -> Self:
        return replace(self, columns=[self[key] for key in keys])

    def without(self, *keys: str) -> Self:
        return replace(self, columns=[column for column in self.columns if column.key not in keys])

    def without_empty(self, *keys: str) -> Self:
        """Drops those of these columns that hold only blanks and zeros."""
        return self.without(*(key for key in keys if not any(self[key].read(self.rows))))

    def stacked(self, upper: str, lower: str, *, heading: bool = True) -> Self:
        """Puts one column under another as a second line, for a narrow page."""
        first, second = self[upper], self[lower]

        def read(rows: Sequence[Any]) -> list[str]:
            pairs = zip(first.texts(rows, self.language), second.texts(rows, self.language), strict=True)
            return [f"{above}\n{below}" if below else above for above, below in pairs]

        title = f"{first.heading}\n{second.heading}" if heading else first.heading
        both = _Written(upper, title, first.kind, read)
        return replace(self, columns=[both if c is first else c for c in self.columns if c is not second])

    def cells(self) -> list[tuple[str, ...]]:
        """Rows of text that is safe for a terminal. Only a stacked cell has a line break."""
        return list(zip(*(column.texts(self.rows, self.language) for column in self.columns), strict=True))


class _Written(Column):
    """A column whose cells are finished text already."""

    def texts(self, rows: Sequence[Any], *_: Any, **__: Any) -> list[str]:
        return self.read(rows)
