"""A page of one of a report's lists. Only a search reads more of the list than is shown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Any

from ...receivables.customers import name_key
from ...reports.table import Table
from ...reports.view import View
from .paging import ROWS, Window, window
from .visit import Visit

_LINES = ("reference", "customer", "due_date", "days_overdue", "outstanding", "finding", "next_action")
COLUMNS = {
    "invoices": _LINES,
    "customers": ("customer", "customer_id", "count", "overdue", "share", "oldest_days", "unapplied"),
    "unapplied": ("date", "kind", "customer", "text", "amount"),
    "due_today": tuple(key for key in _LINES if key != "days_overdue"),
    "left_out": ("number", "customer", "reason", "amount"),
}
_SEARCHED = ("customer", "number", "customer_id", "text")


@dataclass(frozen=True)
class Row:
    number: int  # its place in the whole list, from 1. A saved report never changes, so this is its address.
    value: Any
    cells: dict[str, str]


@dataclass(frozen=True)
class Listing:
    key: str
    note: str
    columns: list[tuple[str, str]]  # heading and kind
    rows: list[Row]
    window: Window
    narrowed: bool


def listing(visit: Visit, view: View, key: str, size: int = ROWS) -> Listing:
    whole: Table = getattr(view, key).only(*COLUMNS[key])
    found = _found(visit, whole.rows)
    places = range(len(whole.rows)) if found is None else found
    shown = window(visit, len(places), size)
    table = replace(whole, rows=[whole.rows[at] for at in shown.of(places)])
    table = table.without_empty("customer_id", "unapplied") if key == "customers" else table

    def money(currency: str) -> Any:
        return partial(visit.money, currency=currency)

    texts = {column.key: column.texts(table.rows, view.language, money) for column in table.columns}
    rows = [
        Row(at + 1, table.rows[index], {name: cells[index] for name, cells in texts.items()})
        for index, at in enumerate(shown.of(places))
    ]
    columns = [(column.heading, str(column.kind)) for column in table.columns]
    return Listing(key, table.note, columns, rows, shown, found is not None)


def _found(visit: Visit, rows: Sequence[Any]) -> list[int] | None:
    """The places of the rows that fit, or None where nothing is asked for."""
    words = name_key(visit.query("q"))
    exact = {"finding": visit.query("finding"), "customer_key": visit.query("customer")}
    exact = {field: value for field, value in exact.items() if value}
    if not (words or exact):
        return None
    rows = list(rows)
    fields = attrgetter(*(field for field in _SEARCHED if not rows or hasattr(rows[0], field)))
    # Folding all the text in one call is several times quicker than cell by cell. No cell holds a NUL.
    texts = name_key("\0".join("|".join(filter(None, fields(row))) for row in rows)).split("\0")
    return [
        at
        for at, row in enumerate(rows)
        if words in texts[at] and all(getattr(row, field, None) == value for field, value in exact.items())
    ]
