"""Finding a table's header, and what its columns are."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

from ...errors import InputError
from ...receivables.books import Kind
from ..batch import ReadOptions
from .cells import storable, written
from .frame import quoted
from .grid import Grid, is_blank
from .kinds import READABLE, missing
from .layout import Layout, built_in, key, named, plain
from .words import DIRECTION_WORDS, FLAG_WORDS, TYPE_WORDS, fold

_ROWS_ABOVE = 100  # titles and remarks that may stand above a header


class HeaderError(InputError):
    """A table's columns cannot be read as they are. It holds what a form needs to ask about them."""

    header: tuple[str, ...] = ()
    kind: Kind | None = None  # the nearest, where columns are missing
    read: Mapping[str, str] = frozendict()  # plain column: header, as far as they were understood

    def recast[E: HeaderError](self, cls: type[E], en: str = "", ja: str = "") -> E:
        """The same error as another class, with these words added."""
        error = cls(f"{self}{en}", f"{self.say('ja')}{ja}")
        error.header, error.kind, error.read = self.header, self.kind, self.read
        return error


@dataclass(frozen=True)
class Header:
    name: str  # of its table
    line: int  # 0 where the file has no header, and its layout supplies one
    cells: Sequence[str]
    titles: Sequence[str]  # the rows above it
    sample: Sequence[Sequence[Any]]  # some rows below it

    @property
    def keys(self) -> list[str]:
        return [key(cell) for cell in self.cells]

    @property
    def signature(self) -> str:
        return hashlib.sha256(",".join(self.keys).rstrip(",").encode()).hexdigest()[:16]

    def find(self, name: str) -> list[int]:
        """The positions of the columns so named. #3 is the third."""
        if re.fullmatch(r"#[1-9][0-9]{0,3}", name) and int(name[1:]) <= len(self.cells):
            return [int(name[1:]) - 1]
        exact = [at for at, cell in enumerate(self.cells) if cell == name.strip()]
        wanted = key(name)
        return exact or [at for at, cell in enumerate(self.cells) if wanted and key(cell) == wanted]

    def values(self, position: int) -> set[str]:
        cells = (row[position] for row in self.sample if position < len(row))
        return {fold(text) or text.strip() for text in map(written, cells)} - {"", "-"}

    def listed(self) -> str:
        shown = [quoted(cell) for cell in self.cells if cell]
        return ", ".join(shown[:50]) + (", …" if len(shown) > 50 else "")

    def error(self, en: str, ja: str) -> HeaderError:
        line = self.line or 1
        error = HeaderError(f"{self.name}, line {line}: {en}", f"{self.name} {line}行目: {ja}")
        error.header = tuple(self.cells)
        return error


@dataclass(frozen=True)
class Reading:
    """One way to read a table."""

    header: Header
    layout: Layout
    positions: Mapping[str, int]
    mapped: Mapping[str, str]

    @property
    def kind(self) -> Kind:
        return self.layout.kind

    @property
    def missing(self) -> list[tuple[str, ...]]:
        supplied = ["customer"] * self.layout.grouped + ["number"] * self.layout.unnumbered
        return missing(self.kind, {*self.positions, *supplied})


@cache
def _known() -> frozenset[str]:
    layouts = [*built_in().values(), *map(plain, READABLE)]
    return frozenset(name for layout in layouts for name in _keys_of(layout))


def _keys_of(layout: Layout) -> Iterator[str]:
    yield from map(key, layout.recognise)
    for column in READABLE[layout.kind]:
        yield from map(key, layout.headers(column))


class Finder:
    """Knows every header that means something, for one set of options."""

    def __init__(self, options: ReadOptions, remembered: Mapping[str, Mapping[str, str]]) -> None:
        self.remembered = remembered
        self.layout = named(options.layout) if options.layout not in (None, "plain") else None
        self.layouts = [] if options.layout else list(built_in().values())
        given = [name for columns in (options.columns, *remembered.values()) for name in columns.values()]
        self.known = (_known() | {*map(key, given), *(_keys_of(self.layout) if self.layout else ())}) - {""}

    def knows(self, cell: str) -> bool:
        return len(cell) < 100 and key(cell) in self.known

    def header(self, grid: Grid) -> Header | None:
        """None if the grid is empty."""
        numbered = (pair for chunk in grid.chunks() for pair in zip(chunk.lines, chunk.rows, strict=True))
        head = list(islice((pair for pair in numbered if not all(map(is_blank, pair[1]))), 3 * _ROWS_ABOVE))
        if not head:
            return None
        lines, rows = [line for line, _ in head], [row for _, row in head]
        if layout := self._headerless(rows[0]):
            return Header(grid.name, 0, layout.header, (), rows)
        titles: list[str] = []
        best: tuple[tuple[int, int], Header] | None = None
        for at, row in enumerate(rows[:_ROWS_ABOVE]):
            cells = [storable(written(cell)[:200]).strip() for cell in row]
            header = Header(grid.name, lines[at], cells, tuple(titles), rows[at + 1 :])
            score = len({key(cell) for cell in cells if self.knows(cell)})
            if header.signature in self.remembered or (score > 2 and self._is_whole(header)):
                return header
            rank = score if score > 1 or len(cells) == 1 else 0, sum(map(bool, cells)) if score < 2 else 0
            if best is None or rank > best[0]:
                best = rank, header
            titles.append(" ".join(filter(None, cells)))
        return best and best[1]

    def _headerless(self, row: Sequence[Any]) -> Layout | None:
        if self.layout:
            return self.layout if self.layout.header else None
        cells = {fold(written(cell)[:100]) for cell in row}
        return next(
            (it for it in self.layouts if it.header and cells.issuperset(map(fold, it.recognise))), None
        )

    def _is_whole(self, header: Header) -> bool:
        layout = self.recognised(header)
        layouts = [layout] if layout else [plain(kind) for kind in ("invoices", "payments", "deposits")]
        return any(not read_as(header, layout, {}).missing for layout in layouts)

    def recognised(self, header: Header) -> Layout | None:
        """The layout that was asked for, else the one that the header shows most surely."""
        if self.layout:
            return self.layout
        if not header.line:
            return next(layout for layout in self.layouts if layout.header is header.cells)
        keys = set(header.keys)
        fitting = [it for it in self.layouts if it.recognise and keys.issuperset(map(key, it.recognise))]
        return max(fitting, key=lambda layout: len(layout.recognise), default=None)


def read_as(header: Header, layout: Layout, mapped: Mapping[str, str]) -> Reading:
    """`mapped` comes first; a column mapped to nothing is not read."""
    positions = {name: header.find(text)[0] for name, text in mapped.items() if text}
    keys, claimed = header.keys, set(positions.values())
    for name in READABLE[layout.kind]:
        if name in mapped or (name == "amount" and "line_amount" in mapped):
            continue
        # A layout may read one header twice. A usual name is read once.
        taken = claimed if name in layout.columns else set(positions.values())
        free = (at for text in layout.headers(name) if key(text) in keys for at in header.find(text))
        if (at := next((at for at in free if at not in taken), None)) is not None:
            positions[name] = at
    if layout.usual_names and layout.kind == "invoices":
        _drop_false_friends(header, positions, mapped)
    if layout.usual_names and layout.kind == "deposits" and "direction" not in mapped:
        _find_direction(header, positions)
    return Reading(header, layout, positions, mapped)


def _find_direction(header: Header, positions: dict[str, int]) -> None:
    """Where amounts have no sign, a column of any name that says debit or 出金 tells which go out."""
    if "amount" not in positions or not positions.keys().isdisjoint(("direction", "withdrawal")):
        return
    amounts = (written(cell) for row in header.sample for cell in row[positions["amount"] :][:1])
    if any(re.search("[-−▲△(]", amount) for amount in amounts):
        return
    outgoing = {word for word, plain in DIRECTION_WORDS.items() if plain == "withdrawal" and word != "d"}
    for at in range(len(header.cells)):
        if at != positions.get("payer") and not outgoing.isdisjoint(header.values(at)):
            positions["direction"] = at
            return


def _holds_dates(header: Header, position: int) -> bool:
    cells = [text for row in header.sample for cell in row[position:][:1] if (text := written(cell).strip())]
    return bool(cells) and all(re.match(r"\d+[-/年]\d+[-/月]\d", text) for text in cells)


def _drop_false_friends(header: Header, positions: dict[str, int], mapped: Mapping[str, str]) -> None:
    guessed = {name: at for name, at in positions.items() if name not in mapped}
    keys = {name: key(header.cells[at]) for name, at in guessed.items()}
    # 区分 and 種別 classify anything. They are the document's type only if they hold such words.
    if keys.get("type", "type") != "type" and header.values(guessed["type"]).isdisjoint(
        map(fold, TYPE_WORDS)
    ):
        del positions["type"]
    if "paid" in guessed:
        values = header.values(guessed["paid"])
        if values <= FLAG_WORDS.keys() and not values <= {"0", "1"}:
            positions["settled"] = positions.pop("paid")
        elif "paid_date" not in positions and _holds_dates(header, guessed["paid"]):
            positions["paid_date"] = positions.pop("paid")
    # Beside a paid column, it may be what was billed or what is left.
    if keys.get("amount") == "amountdue" and "paid" in positions:
        del positions["amount"]
