"""A report's top rows in the terminal. Everything reaches Rich as `Text`, so nothing is read as markup."""

import math
from collections.abc import Iterator
from dataclasses import replace

from rich.cells import cell_len
from rich.columns import Columns
from rich.console import Console, RenderableType
from rich.rule import Rule
from rich.table import Table as Grid
from rich.text import Text

from ..language.report_words import not_listed_in_words
from ..receivables.policy import Language
from ..receivables.report import Report
from .table import Table
from .view import Section, View

_WIDE = 110  # columns from which an invoice fits on one line
_BAR = 12
_LONGEST_TEXT = 120  # characters of one name; the files have the rest


def print_report(report: Report, console: Console, language: Language | None = None, top: int = 15) -> None:
    """`top` invoices are shown, shared among the currencies, and a third as many customers."""
    currencies = sum(1 for total in report.summary.totals if total.overdue)
    view = View(report, language, math.ceil(top / max(currencies, 1)))
    for part in _parts(view, console.width >= _WIDE):
        # Uncropped, a figure too wide for the window wraps instead of losing digits.
        console.print(part, crop=False)


def _parts(view: View, wide: bool) -> Iterator[RenderableType]:
    yield Text.assemble((view.title, "bold"), f"  {view.company}" if view.company else "")
    yield Text(view.scope)
    if not view.summary.overdue:
        yield Text("\n" + view.label("nothing_overdue"), "green")
    for section in view.sections:
        yield from _section(view, section, wide)
    yield Rule(style="dim")
    yield from _listing(view, view.left_out_brief, "bold yellow")
    for notice in view.notices:
        yield Text(notice, "yellow")
    for table in (view.due_today, view.unapplied):
        if table.rows:
            yield Text(f"{table.title}: {not_listed_in_words(len(table.rows), view.language)}")
    yield Text(f"{view.label('coverage')}: {' / '.join(view.coverage)}", "dim")


def _section(view: View, section: Section, wide: bool) -> Iterator[RenderableType]:
    yield Rule(style="dim")
    yield Text.assemble(view.label("overdue"), "  ", (section.overdue, "bold"), "  ", section.count)
    if change := section.change or view.no_comparison:
        yield Text(change)
    beside = f"{view.label('not_due')} {section.not_due}    {view.label('unapplied')} {section.unapplied}"
    yield Text(beside, "dim")
    if not section.total.overdue:
        return
    yield Text()
    ages = _grid(section.ages.without("share"), _bars(section.total.buckets))
    yield Columns([ages, _grid(section.findings.without("share"))], padding=(0, 4))
    customers = section.customers.only("rank", "customer", "count", "overdue", "share", "oldest_days")
    shown = customers.rows[: math.ceil((view.top or 0) / 3)]
    hidden = customers.hidden + len(customers.rows) - len(shown)
    yield from _listing(view, replace(customers, rows=shown, hidden=hidden))
    keys = ("customer", "reference", "due_date", "days_overdue", "outstanding", "finding", "next_action")
    invoices = section.invoices.only(*keys)
    if not wide:
        invoices = invoices.stacked("customer", "reference").stacked("finding", "next_action")
        invoices = invoices.stacked("days_overdue", "due_date")
    yield from _listing(view, invoices)


def _bars(amounts: list[int]) -> list[str]:
    largest = max(amounts)
    return ["━" * -(-_BAR * amount // largest) for amount in amounts]


def _listing(view: View, table: Table, style: str = "bold") -> Iterator[RenderableType]:
    if not table.rows and not table.hidden:
        return
    gap = "" if table.note else "\n"
    yield Text.assemble(gap, (table.title, style), "  ", (table.note or view.not_shown(table), "dim"))
    if table.rows:
        yield _grid(table)


def _grid(table: Table, bars: list[str] | None = None) -> Grid:
    grid = Grid(box=None, padding=(0, 2, 0, 0), pad_edge=False, header_style="none")
    rows = table.cells()
    for index, column in enumerate(table.columns):
        heading = Text(column.heading, "dim underline")
        if column.kind == "text" and column.key != "currency":
            grid.add_column(heading, overflow="fold", min_width=4)
        else:
            lines = "\n".join((column.heading, *(row[index] for row in rows))).split("\n")
            width = max(map(cell_len, lines))
            side = "left" if column.kind in ("text", "date") else "right"
            grid.add_column(heading, justify=side, no_wrap=True, min_width=width)
    for index, row in enumerate(rows):
        bar = [Text(bars[index], "cyan", no_wrap=True, overflow="crop")] if bars else []
        grid.add_row(*map(_cell, row), *bar)
    return grid


def _cell(text: str) -> Text:
    upper, *lower = (line[:_LONGEST_TEXT] + "…" * (len(line) > _LONGEST_TEXT) for line in text.split("\n"))
    return Text.assemble(upper, *((f"\n{line}", "dim") for line in lower))
