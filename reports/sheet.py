"""Typed cells on a worksheet. Text is only ever written as text, so no name can become a formula."""

import datetime as dt
import math
from collections.abc import Callable
from decimal import Decimal
from functools import cache
from typing import Any

from rich.cells import cell_len
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import CellNumberTuple, CellStringTuple, Worksheet

from ..language.value_words import figure_writer
from ..receivables.money import UNIT, digits, to_text
from ..receivables.policy import Language
from .table import Column, Table

INK, MUTED, ACCENT, WARNING = "#1F3A5F", "#5B6675", "#3F76B5", "#9A5B00"

_EPOCH = dt.date(1899, 12, 30)
_FIRST_TRUE_DAY = dt.date(1900, 3, 1)  # Excel's calendar is wrong before this
_EXACT_DIGITS = 15  # of an Excel number
_TALLEST_ROW = 409
_PADDING = 3

Style = Callable[..., Any]


def styles(book: Any) -> Style:
    """One shared format for each set of properties."""

    @cache
    def style(**properties: Any) -> Any:
        return book.add_format({"valign": "top", **properties})

    return style


_column_name = cache(xl_col_to_name)


class QuickWorksheet(Worksheet):
    """Writes plain cells without escaping their addresses, where a long sheet spends much of its time.

    A test holds its output to XlsxWriter's own, byte for byte.
    """

    fh: Any
    # As `write_string` and `write_number`, without two more calls for each cell to parse "A1" addresses.
    put_string, put_number = Worksheet._write_string, Worksheet._write_number

    def _write_cell(self, row: int, col: int, cell: Any) -> None:
        if cell.__class__ is CellStringTuple:
            rest = f' t="s"><v>{cell.string}'
        elif cell.__class__ is CellNumberTuple:
            number = cell.number  # a whole one has at most 15 digits here
            rest = f"><v>{number}" if number.__class__ is int else f"><v>{number:.16G}"
        else:
            super()._write_cell(row, col, cell)
            return
        self.fh.write(f'<c r="{_column_name(col)}{row + 1}" s="{cell.format._get_xf_index()}"{rest}</v></c>')


class Sheet:
    """Written from the top down."""

    def __init__(self, book: Any, style: Style, name: str, language: Language) -> None:
        self.cells = book.add_worksheet(name, QuickWorksheet)
        self.cells.hide_gridlines(2)
        self.name = name
        self.style = style
        self.date_format = "yyyy/mm/dd" if language == "ja" else "yyyy-mm-dd"
        self.row = 0
        self.widths: list[int] = []
        self._lines: dict[int, int] = {}

    def set_widths(self, widths: list[int]) -> None:
        self.widths = widths
        for index, width in enumerate(widths):
            self.cells.set_column(index, index, width)

    def sentence(self, text: str, font_size: int = 10, **properties: Any) -> None:
        """Across the whole sheet."""
        style = self.style(text_wrap=True, font_size=font_size, **properties)
        self.cells.merge_range(self.row, 0, self.row, len(self.widths) - 1, "", style)
        self.cells.write_string(self.row, 0, text, style)
        self._make_room(self.row, text, sum(self.widths), font_size)
        self.row += 1

    def _make_room(self, row: int, text: str, width: int, font_size: int = 10) -> None:
        """Not every program fits a row to its wrapped text, and none fits a merged one."""
        lines = math.ceil(cell_len(text) * font_size / 10 / width)
        if lines > self._lines.get(row, 0):
            self._lines[row] = lines
            self.cells.set_row(row, min(_TALLEST_ROW, lines * font_size * 1.5 + 2))

    def heading(self, text: str, color: str = INK) -> None:
        self.row += 1
        self.sentence(text, 12, bold=True, font_color=color)

    def table(self, table: Table, *, filters: bool = False) -> None:
        span = (self.row, 0, self.row + len(table.rows), len(table.columns) - 1)
        # A filter's button takes a line of its own, so that it hides no heading.
        self.cells.set_row(self.row, 32 if filters else 18)
        if filters:
            self.cells.autofilter(*span)
        # One rule draws every row's line, blank cells included, and survives sorting.
        lined = self.style(bottom=1, bottom_color="#D5DAE1")
        self.cells.conditional_format(*span, {"type": "no_errors", "format": lined})
        for index, column in enumerate(table.columns):
            figures = column.kind not in ("text", "date")
            side = {"align": "right" if figures else "left", "valign": "top" if filters else "vcenter"}
            header = self._padded(bold=True, font_color="white", bg_color=INK, **side)
            self.cells.write_string(self.row, index, column.heading, header)
            self._column(table, column, index)
        self.row += 1 + len(table.rows)

    def _padded(self, **properties: Any) -> Any:
        return self.style(indent=1, **properties)

    def _column(self, table: Table, column: Column, index: int) -> None:
        cells = column.values(table.rows)
        values = enumerate(cells, self.row + 1)
        text, number = self.cells.put_string, self.cells.put_number
        match column.kind:
            case "text":
                style = self._padded(align="left", text_wrap=True, num_format="@")
                room = self.widths[index] - _PADDING
                wrapped = {value for value in set(cells) if cell_len(value) > room}
                for row, value in values:
                    if value:
                        text(row, index, value, style)
                    if value in wrapped:
                        self._make_room(row, value, room)
            case "date":
                style = self._padded(align="left", num_format=self.date_format)
                for row, value in values:
                    if value and value >= _FIRST_TRUE_DAY:
                        number(row, index, (value - _EPOCH).days, style)
                    elif value:
                        text(row, index, value.isoformat(), style)
            case "count" | "share":
                style = self._padded(align="right", num_format="#,##0" if column.kind == "count" else "0.0%")
                for row, value in values:
                    if value is not None:
                        number(row, index, value, style)
            case "money":
                money = self._money_writer(index)
                for (row, value), record in zip(values, table.rows, strict=True):
                    if value is not None:
                        money(row, value, record.currency)

    def _money_writer(self, index: int) -> Callable[[int, int, str], None]:
        @cache
        def style(places: int) -> Any:
            return self._padded(align="right", num_format="#,##0" + ("." + "0" * places if places else ""))

        def write(row: int, amount: int, currency: str) -> None:
            if not amount % UNIT and abs(amount) < UNIT * 10**_EXACT_DIGITS:
                self.cells.put_number(row, index, amount // UNIT, style(digits(currency)))
                return
            exact = to_text(amount, currency)
            shown = style(len(exact.partition(".")[2]))
            if fits_a_number(amount):
                self.cells.write_number(row, index, Decimal(exact), shown)
            else:
                # As a number it would be rounded.
                self.cells.write_string(row, index, figure_writer(currency)(amount), shown)

        return write


def fits_a_number(amount: int) -> bool:
    return len(str(abs(amount)).rstrip("0")) <= _EXACT_DIGITS


def fitted_width(table: Table, column: Column, longest_text: int) -> int:
    """Room for the widest cell, since Excel shows #### for a figure that does not fit. Long text wraps."""
    if column.kind == "text":
        widest = min(longest_text, max(map(cell_len, set(column.values(table.rows))), default=0))
    elif column.kind == "money":
        widest = max(map(len, column.texts(table.rows, table.language)), default=0)
    else:
        widest = {"date": 10, "count": 5, "share": 6}[column.kind]
    return max(widest, cell_len(column.heading)) + _PADDING
