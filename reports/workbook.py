"""The Excel workbook: a summary page, then one sheet for each list."""

import io
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import xlsxwriter

from ..errors import LimitError
from ..receivables.policy import Language
from ..receivables.report import Report
from .sheet import ACCENT, INK, MUTED, WARNING, Sheet, fits_a_number, fitted_width, styles
from .table import Table
from .view import View

MAX_ROWS = 1_048_575  # Excel's, less the header
_A4 = 9
_CHART_COLUMN = 4


def report_workbook(report: Report, language: Language | None = None) -> bytes:
    view = View(report, language, top=0)
    out = io.BytesIO()
    font = {"font_name": "Yu Gothic" if view.language == "ja" else "Calibri", "font_size": 10}
    book: Any = xlsxwriter.Workbook(out, {"in_memory": True, "default_format_properties": font})
    book.set_properties({"title": f"{view.title} {view.as_of}", "company": view.company})
    style = styles(book)
    summary = Sheet(book, style, view.label("summary"), view.language)
    _summary(book, summary, view)
    _set_up_printing(summary, view)
    for table in _lists(view):
        sheet = Sheet(book, style, table.title, view.language)
        _list(sheet, table)
        _set_up_printing(sheet, view)
    book.close()
    return out.getvalue()


def _lists(view: View) -> Iterator[Table]:
    yield _whole(view.customers).without_empty("customer_id", "unapplied")
    yield _invoices(view.invoices)
    if view.due_today.rows:
        yield _invoices(view.due_today)
    yield from (_whole(table) for table in (view.unapplied, view.left_out) if table.rows)


def _invoices(table: Table) -> Table:
    table = _whole(table).without("reference")
    if all(line.decided_by == "rule" for line in table.rows):
        table = table.without("decided_by")
    return table.without_empty("instalment", "issue_date", "promised_date", "evidence", "customer_id", "id")


def _whole(table: Table) -> Table:
    if len(table.rows) > MAX_ROWS:
        raise LimitError(
            f"A worksheet holds {MAX_ROWS:,} rows, and this report has {len(table.rows):,}. Save it as .csv.",
            f"{len(table.rows):,}行あり、Excelの上限を超えています。.csv で保存してください。",
        )
    return table.head(None)


def _list(sheet: Sheet, table: Table) -> None:
    """The header is the first row, so that filters, pivot tables and other programs find it."""
    sheet.set_widths([fitted_width(table, c, 80 if c.key == "evidence" else 40) for c in table.columns])
    sheet.table(table, filters=True)
    sheet.cells.freeze_panes(1, 2)
    sheet.cells.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    sheet.cells.repeat_rows(0)
    sheet.cells.set_landscape()
    keys = [column.key for column in table.columns]
    if "next_action" in keys:
        # With the evidence and ids that follow, the print would be too small to read.
        sheet.cells.print_area(0, 0, len(table.rows), keys.index("next_action"))


def _summary(book: Any, sheet: Sheet, view: View) -> None:
    keys = ("currency", "count", "overdue", "not_due", "unapplied", "previous_overdue", "change")
    totals = view.totals.only(*keys)
    if view.no_comparison:
        totals = totals.without("previous_overdue", "change")
    sections = [section for section in view.sections if section.total.overdue]
    tables = [totals, view.left_out_brief, *(s.ages for s in sections), *(s.findings for s in sections)]
    wanted = [[fitted_width(table, column, 24) for column in table.columns] for table in tables]
    sheet.set_widths([max(widths) for widths in zip_longest([14] * len(keys), *wanted, fillvalue=0)])

    sheet.sentence(view.title, 18, bold=True, font_color=INK)
    sheet.sentence("  |  ".join(filter(None, (view.company, view.draft))), font_color=MUTED)
    sheet.sentence(view.scope, 11)
    sheet.heading(totals.title)
    if totals.rows:
        sheet.table(totals)
    if not view.summary.overdue:
        sheet.sentence(view.label("nothing_overdue"))
    if view.no_comparison:
        sheet.sentence(view.no_comparison, font_color=MUTED)
    _warnings(sheet, view)
    for section in sections:
        top = sheet.row + 2  # past the heading and the gap above it
        for table in (section.ages, section.findings):
            sheet.heading(f"{table.title} ({section.total.currency})")
            sheet.table(table)
        if all(map(fits_a_number, section.total.buckets)):  # a chart would draw the others as zero
            _chart(book, sheet, section.ages, top)
    _sentences(sheet, view.label("coverage"), view.coverage, INK)


def _warnings(sheet: Sheet, view: View) -> None:
    """Straight under the totals, so that they are on the first page however many currencies follow."""
    left_out = view.left_out_brief
    if left_out.rows:
        _sentences(sheet, left_out.title, [left_out.note], WARNING)
        sheet.table(left_out)
    _sentences(sheet, view.label("notices"), view.notices, WARNING)


def _sentences(sheet: Sheet, title: str, lines: list[str], color: str) -> None:
    if lines:
        sheet.heading(title, color)
    for line in lines:
        sheet.sentence(line)


def _chart(book: Any, sheet: Sheet, ages: Table, top: int) -> None:
    """Beside the two tables that start at row `top`."""
    first, last = top + 1, top + len(ages.rows)
    chart = book.add_chart({"type": "column"})
    chart.add_series(
        {
            "name": ages.title,
            "categories": [sheet.name, first, 0, last, 0],
            "values": [sheet.name, first, 1, last, 1],
            "fill": {"color": ACCENT},
            "gap": 60,
        }
    )
    font = {"size": 8, "color": MUTED}
    grid = {"visible": True, "line": {"color": "#E3E7EC"}}
    chart.set_x_axis({"num_font": font})
    chart.set_y_axis(
        {"num_font": font, "num_format": "#,##0", "line": {"none": True}, "major_gridlines": grid}
    )
    chart.set_title({"none": True})
    chart.set_legend({"none": True})
    chart.set_chartarea({"border": {"none": True}})
    chart.set_size({"width": 7 * sum(sheet.widths[_CHART_COLUMN:]) - 10, "height": 18 * (sheet.row - top)})
    sheet.cells.insert_chart(top, _CHART_COLUMN, chart, {"x_offset": 12, "description": ages.title})


def _set_up_printing(sheet: Sheet, view: View) -> None:
    sheet.cells.set_paper(_A4)
    sheet.cells.fit_to_pages(1, 0)
    sheet.cells.set_margins(left=0.5, right=0.5, top=0.75, bottom=0.75)
    # No user's text here: in a header, & starts a command.
    sheet.cells.set_header(f"&L&A&R{view.label('as_of')} {view.as_of}")
    sheet.cells.set_footer(f"&L{view.title} ({view.label('draft')})&R&P / &N")
