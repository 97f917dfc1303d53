"""How much one file may hold."""

from ...errors import LimitError

FILE_BYTES = 2**30
LINES = 5_000_000
LINE_BYTES = 2**20
COLUMNS = 1_000
CELL_CHARACTERS = 131_072  # the csv module stops here too
EXPANDED_BYTES = 2**30  # a workbook, unpacked
SHEET_CELLS = 40_000_000  # rows times columns: a sheet is loaded as a full rectangle
XML_BYTES = 2**28

_UNITS = {
    "bytes": "バイト",
    "lines": "行",
    "bytes in a line": "バイト/行",
    "columns": "列",
    "characters in a cell": "文字/セル",
    "bytes unpacked": "バイト（展開後）",
    "cells in a sheet": "セル/シート",
}


def past(where: str, limit: int, unit: str) -> LimitError:
    return LimitError(
        f"{where} is past the limit of {limit:,} {unit}. Split it, or remove what is not needed.",
        f"{where} は上限（{limit:,} {_UNITS[unit]}）を超えています。分割するか、減らしてください。",
    )


def check(where: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise past(where, limit, unit)
