"""What a reader is shown, in one language and in no particular format."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..language import report_words as words
from ..receivables.policy import Language
from ..receivables.report import Report, Total
from .chart import Chart, ageing_chart
from .table import Table
from .tables import Tables
from .text import plain

# Past this many left-out rows, the first page gives their totals instead.
FIRST_PAGE_ROWS = 8


@dataclass(frozen=True)
class Section:
    """One currency's figures. Currencies are never added together, so each has its own."""

    total: Total
    overdue: str
    count: str
    not_due: str
    unapplied: str
    change: str | None
    ages: Table
    findings: Table
    customers: Table
    invoices: Table

    @property
    def chart(self) -> Chart:
        return ageing_chart(self.ages)


class View(Tables):
    """`top` limits each list, for each currency. Its text is safe for a terminal, but not HTML-escaped."""

    def __init__(self, report: Report, language: Language | None = None, top: int | None = None) -> None:
        super().__init__(report, language)
        summary, language = self.summary, self.language
        self.top = None if top is None else max(top, 0)
        self.title = self.label("title")
        self.company = plain(summary.company)
        self.as_of = words.date_in_words(summary.as_of, language)
        self.scope = plain(words.scope_in_words(summary.scope, language))
        self.draft = plain(words.draft_in_words(report.id, report.revision, language))
        self.no_comparison = words.no_comparison_in_words(summary, language)
        self.notices = [words.notice_in_words(notice, language) for notice in summary.notices]
        self.coverage = [
            *([words.read_in_words(summary, language)] if summary.overdue else []),
            *(words.source_in_words(span, language) for span in summary.spans),
            *words.rules_in_words(summary, language),
            self.label("actions_note"),
        ]

    @cached_property
    def sections(self) -> list[Section]:
        customers, invoices = _spans(self.report.customers), _spans(self.report.invoices)
        return [
            Section(
                total,
                overdue=words.money_in_words(total.overdue, total.currency, self.language),
                count=words.invoices_in_words(total.count, self.language),
                not_due=words.money_in_words(total.not_due, total.currency, self.language),
                unapplied=words.money_in_words(total.unapplied, total.currency, self.language),
                change=words.change_in_words(total, self.summary, self.language),
                ages=self.ages(total),
                findings=self.findings(total),
                customers=self.customers.head(self.top, customers.get(total.currency, range(0))),
                invoices=self.invoices.head(self.top, invoices.get(total.currency, range(0))),
            )
            for total in self.summary.totals
        ]

    @property
    def due_today_brief(self) -> Table:
        keys = ("customer", "reference", "currency", "outstanding", "finding", "next_action")
        return self.due_today.only(*keys).head(self.top)

    @property
    def left_out_is_long(self) -> bool:
        return len(self.report.left_out) > FIRST_PAGE_ROWS

    @cached_property
    def left_out_brief(self) -> Table:
        """For the first page: every amount that was left out, row by row or added up."""
        return self.left_out_totals if self.left_out_is_long else self.left_out.head(None)

    def not_shown(self, table: Table) -> str:
        return words.not_shown_in_words(table.hidden, self.language) if table.hidden else ""


def _spans(rows: Sequence[Any]) -> dict[str, range]:
    """Where each currency's rows lie, by bisection: the rows may still be in storage."""
    spans: dict[str, range] = {}
    start = 0
    while start < len(rows):
        currency = rows[start].currency
        stop = len(rows)
        if rows[stop - 1].currency != currency:
            stop = bisect_left(rows, True, start, key=lambda row: row.currency != currency)
        spans[currency] = range(start, stop)
        start = stop
    return spans
