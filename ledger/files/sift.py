"""Telling records from the other rows that people and reports put among them."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Any

from .cells import written
from .frame import Frame, Source, quoted
from .grid import Chunk, is_blank
from .kinds import AMOUNTS, CODES, DATES
from .layout import key

_TOTAL = re.compile(
    r"[\W_]*(?:(?:grand |sub[- ]?|report )?totals?"
    r"(?: (?:for|of) .*| amount| due| outstanding|\s*[(:].*| [a-z]{3})?"
    r"|.* total|sum|summe|gesamt"
    r"|.*(?:合\s*計|小\s*計|総\s*計|累\s*計|[\s月日分先別]計)(?:金?額)?(?:\s*[(（:：].*|\s*\d+件)?|計)[\W_]*"
)
_COUNT = re.compile(r"[全計]?\s*\d+\s*(?:件|invoices?|rows?|records?|items?)", re.IGNORECASE)
_CODE = re.compile(r"[^\s:：※]*\d[^\s:：]*")
# A row that has these is a record.
_SIGNS_OF_LIFE = {
    "invoices": ("number", "customer", "due_date", "amount", "line_amount"),
    "payments": ("date", "amount"),
    "credits": ("date", "amount"),
    "deposits": ("date",),
    "notes": ("text", "invoice", "customer"),
    "customers": ("name",),
}


def squared(chunk: Chunk, source: Source, separator: str | None) -> list[list[Any]]:
    """Rows of the header's width. A longer one has had a cell split in two, so it is refused."""
    rows, width = chunk.rows, len(source.header)
    if set(map(len, rows)) == {width}:
        return rows
    amounts = [at for name, at in source.positions.items() if name in AMOUNTS and separator == ","]
    for row, line in zip(rows, chunk.lines, strict=True):
        if len(row) <= width:
            continue
        split = [",".join(row[at : at + 2]) for at in amounts]
        suspect = next((text for text in split if re.fullmatch(r"\D?\d{1,3},\d{3}(\.\d+)?", text)), None)
        if suspect or not all(map(is_blank, row[width:])):
            value = quoted(suspect or next(cell for cell in row[width:] if not is_blank(cell)))
            raise source.error(
                line,
                f"{len(row)} cells stand under {width} headers (see {value}). "
                "Put quotation marks around a value that holds the separator.",
                f"見出しは{width}列ですが、この行は{len(row)}列あります（{value}）。"
                '区切り文字を含む値は引用符（"）で囲んでください。',
            )
    return [row + [""] * (width - len(row)) for row in rows]


def refuse_cut_off(chunk: Chunk, frame: Frame) -> None:
    """For a file with no last line break: its one short row may have lost digits as well as cells."""
    *above, last = map(len, chunk.rows)
    is_record = len(frame) and frame.lines[-1] == chunk.lines[-1]
    if chunk.done == 1 and is_record and above and last < min(above) == len(frame.source.header):
        raise frame.source.error(
            frame.lines[-1],
            "the file ends in the middle of this row. Export or download it again.",
            "ファイルがこの行の途中で終わっています。出力し直してください。",
        )


class Sifter:
    """Drops totals, headings, remarks and empty rows. A broken record stays, and becomes an error."""

    def __init__(self, grouped: bool) -> None:
        self.grouped = grouped  # each customer is a heading above their rows
        self.groups: list[str] = []
        self.sum = 0

    def sift(self, frame: Frame, faulty: list[str]) -> None:
        signs = [name for name in _SIGNS_OF_LIFE[frame.source.kind] if name in frame.columns]
        suspects = {at for name in signs for at in frame.blanks(name)} | {
            at for at, _ in frame.faults(faulty)
        }
        if frame.source.kind in ("notes", "customers"):
            suspects.update(frame.where(signs[0], frame.source.header[frame.source.positions[signs[0]]]))
        reasons = {at: reason for at in sorted(suspects) if (reason := _reason(frame, at)) is not None}
        if "amount" in frame.columns:
            self._add_bare_totals(frame, suspects, reasons)
        if self.grouped:
            groups = [self._group(frame, at, reasons.get(at)) for at in range(len(frame))]
            frame.columns["customer"] = [frame.cell("customer", at) or name for at, name in enumerate(groups)]
        frame.skip(reasons)

    def _add_bare_totals(self, frame: Frame, suspects: set[int], reasons: dict[int, str]) -> None:
        """A row of nothing but amounts is a total if it is the sum of the rows above."""
        amounts, start = frame.columns["amount"], 0
        others = [cells for name, cells in frame.columns.items() if name not in AMOUNTS | {"currency"}]
        for at in sorted(suspects):
            self.sum += sum(filter(None, amounts[start:at]))
            start = at + 1
            if at in reasons or type(amounts[at]) is not int:
                continue
            if amounts[at] == self.sum and not any(cells[at] for cells in others):
                reasons[at] = "totals"
            else:
                self.sum += amounts[at]
        self.sum += sum(filter(None, amounts[start:]))

    def _group(self, frame: Frame, at: int, reason: str | None) -> str | None:
        label = next((written(cell).strip() for cell in frame.rows[at] if not is_blank(cell)), "")
        if reason == "headings and remarks":
            self.groups.append(label)
        elif reason == "totals" and self.groups and self.groups[-1] in label:
            self.groups.pop()
        return ":".join(self.groups) or None


def _reason(frame: Frame, at: int) -> str | None:
    """Why the row is no record: "" if it is empty. None if it may be one."""
    source, row = frame.source, frame.rows[at]
    values = {name: cells[at] for name, cells in frame.columns.items() if cells[at] not in (None, False)}
    is_dated = any(isinstance(values.get(name), date) for name in DATES)
    has_amount = any(type(frame.cell(name, at)) is int for name in AMOUNTS)
    codes = [
        value for name, value in values.items() if name in CODES - {"customer_id"} and type(value) is str
    ]
    is_numbered = any(not _is_total(code) and not _COUNT.fullmatch(code) for code in codes)
    if is_dated and has_amount and (is_numbered or source.kind != "invoices"):
        return None
    filled = {position: cell for position, cell in enumerate(row) if not is_blank(cell)}
    if not filled:
        return ""
    if all(key(written(row[it])[:100]) == key(source.header[it]) for it in source.positions.values()):
        return "repeated headers"
    is_named = is_dated and "customer" in values and not _is_total(values["customer"])
    if not is_numbered and not is_named and any(map(_is_total, filled.values())):
        return "totals"
    if source.kind == "invoices" and has_amount and _is_unused(frame, at, filled):
        return "unused rows"
    if has_amount or is_dated:
        return None
    if source.kind == "notes" and "text" in values:
        return "headings and remarks" if len(filled) == 1 and min(filled) == 0 else None
    if source.kind == "notes" and len(filled) > 1:
        return "empty notes"
    first = min(filled)
    starts_with_code = any(source.positions.get(name) == first for name in CODES) and _CODE.fullmatch(
        written(filled[first]).strip()
    )
    if len(filled) <= 2 and not starts_with_code:
        return "headings and remarks"
    if not values:
        return "line items" if source.kind == "invoices" else "headings and remarks"
    return "empty notes" if source.kind == "notes" else None


def _is_unused(frame: Frame, at: int, filled: Iterable[int]) -> bool:
    """A form's spare row: at most a number given in advance, and formulas that come to zero."""
    positions = frame.source.positions
    spare = {positions[name] for name in AMOUNTS & positions.keys() if frame.cell(name, at) == 0}
    return set(positions.values()).intersection(filled) <= spare | {positions.get("number")}


def _is_total(cell: Any) -> bool:
    return isinstance(cell, str) and len(cell) < 200 and bool(_TOTAL.fullmatch(cell.strip().lower()))
