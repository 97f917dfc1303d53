"""The overdue invoices as CSV, with the same columns whatever the report holds."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import repeat

from ..receivables.money import writer
from ..receivables.policy import Language
from ..receivables.report import Report
from .table import Column, Table
from .view import View

# Japanese Excel takes the full-width signs for the start of a formula too.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")


def report_csv(report: Report, language: Language | None = None) -> str:
    view = View(report, language)
    invoices = view.invoices.without("reference").head(None)
    out = io.StringIO()
    rows = csv.writer(out)
    rows.writerow([*(column.heading for column in invoices.columns), view.label("scope")])
    rows.writerows(zip(*(_cells(invoices, c) for c in invoices.columns), repeat(view.scope), strict=False))
    rows.writerows([*row, view.scope] for row in _left_out(view.left_out.head(None), invoices.columns))
    return out.getvalue()


def _left_out(table: Table, columns: Sequence[Column]) -> Iterator[list[str]]:
    """The reason stands as the finding. Nothing is outstanding, so that column still sums to the total."""
    cells = {column.key: _cells(table, column) for column in table.columns}
    cells["finding"] = [f"{table.title}: {reason}" for reason in cells["reason"]]
    for index in range(len(table.rows)):
        yield [cells[column.key][index] if column.key in cells else "" for column in columns]


def _cells(table: Table, column: Column) -> list[str]:
    # ISO dates in both languages: every Excel reads them, and so do programs.
    texts = column.texts(table.rows, "en", money=writer, count="d")
    if column.kind != "text" or column.words:
        return texts
    return [f"'{text}" if text and _FORMULA.match(text) else text for text in texts]
