"""A report's top rows in the terminal. Everything reaches Rich as `Text`, so nothing is read as markup."""

from collections.abc import Iterable, Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.rule import Rule
from rich.table import Table as Grid
from rich.text import Text

from ..receivables.policy import Language
from ..receivables.report import Report
from .table import Table
from .view import Section, View

_WIDE = 110  # columns from which an invoice fits on one line
_BAR = 24
_LONGEST_TEXT = 120  # characters of one name; the files have the rest


def print_report(report: Report, console: Console, language: Language | None = None, top: int = 15) -> None:
    """`top` is how many rows of each list are shown, for each currency."""
    for part in _parts(View(report, language, top), console.width >= _WIDE):
        # Uncropped, a figure too wide for the window wraps instead of losing digits.
        console.print(part, crop=False)


def _parts(view: View, wide: bool) -> Iterator[RenderableType]:
    yield Text.assemble((view.title, "bold"), f"  {view.company}" if view.company else "")
    yield Text(view.scope)
    if not view.summary.overdue:
        yield Text("\n" + view.label("nothing_overdue"), "green")
    for section in view.sections:
        yield from _section(view, section, wide)
    yield Text()
    yield Rule(style="dim")
    yield from _listing(view, view.due_today_brief if wide else _in_two_lines(view.due_today_brief))
    unapplied = view.unapplied.head(view.top)
    yield from _listing(view, unapplied if wide else unapplied.stacked("customer", "text"))
    yield from _listing(view, view.left_out_brief, "bold yellow")
    yield from _bullets(view.label("notices"), view.notices, "bold yellow")
    yield from _bullets(view.label("coverage"), view.coverage, "bold")


def _section(view: View, section: Section, wide: bool) -> Iterator[RenderableType]:
    yield Text()
    yield Rule(Text(section.total.currency, "bold"), align="left", style="dim")
    yield Text.assemble(view.label("overdue"), "  ", (section.overdue, "bold"), "  ", section.count)
    if change := section.change or view.no_comparison:
        yield Text(change)
    beside = f"{view.label('not_due')} {section.not_due}    {view.label('unapplied')} {section.unapplied}"
    yield Text(beside, "dim")
    if not section.total.overdue:
        return
    yield Text()
    yield _grid(section.ages, _bars(section.total.buckets))
    yield Text()
    yield _grid(section.findings)
    keys = ("rank", "customer", "count", "overdue", "share", "oldest_days")
    yield from _listing(view, section.customers.only(*keys))
    keys = ("customer", "reference", "due_date", "days_overdue", "outstanding", "finding", "next_action")
    invoices = section.invoices.only(*keys)
    if not wide:
        invoices = _in_two_lines(invoices).stacked("days_overdue", "due_date")
    yield from _listing(view, invoices)


def _in_two_lines(invoices: Table) -> Table:
    return invoices.stacked("customer", "reference").stacked("finding", "next_action")


def _bars(amounts: list[int]) -> list[str]:
    largest = max(amounts)
    return ["━" * -(-_BAR * amount // largest) for amount in amounts]


def _listing(view: View, table: Table, style: str = "bold") -> Iterator[RenderableType]:
    if not table.rows and not table.hidden:
        return
    yield Text("\n" + table.title, style)
    if table.note:
        yield Text(table.note, "dim")
    if table.rows:
        yield _grid(table)
    if table.hidden:
        yield Text(view.not_shown(table), "dim")


def _bullets(title: str, lines: Iterable[str], style: str) -> Iterator[RenderableType]:
    grid = Grid.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for line in lines:
        grid.add_row(Text("-"), Text(line))
    if grid.rows:
        yield Text("\n" + title, style)
        yield grid


def _grid(table: Table, bars: list[str] | None = None) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
    grid.header_style, grid.border_style = "none", "dim"
    rows = table.cells()
    for index, column in enumerate(table.columns):
        heading = Text(column.heading, "dim")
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
