"""The `report` object that `--json`, Python, HTTP and MCP share."""

import datetime as dt
from collections.abc import Iterable, Sequence
from functools import cache
from typing import cast

from ..errors import InputError
from ..language import report_words as words
from ..language.label_words import ACTIONS, FINDINGS
from ..receivables.money import to_text, writer
from ..receivables.policy import Language
from ..receivables.report import CustomerTotal, Evidence, LeftOut, Line, Report, Summary, Total, Unapplied
from . import shape_types as shapes
from .shape_types import ReportHead as ReportHead
from .shape_types import ReportShape as ReportShape


def report_head(summary: Summary, language: Language) -> ReportHead:
    """What a listing shows. It reads none of the long lists."""
    return {
        "as_of": summary.as_of.isoformat(),
        "scope_text": words.scope_in_words(summary.scope, language),
        "totals": [_total(total, summary) for total in summary.totals],
    }


def report_shape(
    report: Report, language: Language | None = None, *, offset: int = 0, limit: int | None = None
) -> ReportShape:
    """Names are carried unchanged. With `limit`, only that window of each long list is read."""
    if offset < 0 or (limit is not None and limit < 1):
        raise InputError("offset must be 0 or more, and limit 1 or more.")
    language = language or report.language
    summary = report.summary
    window = slice(offset, None if limit is None else offset + limit)
    shape: ReportShape = {
        "id": report.id,
        "revision": report.revision,
        "language": language,
        **report_head(summary, language),
        "scope": cast(shapes.ScopeShape, summary.scope.model_dump(mode="json")),
        "comparison": _comparison(summary, language),
        "findings": _findings(summary, language),
        "customers": [_customer(row, summary) for row in report.customers[window]],
        "invoices": _invoices(report.invoices[window], summary.buckets, language),
        "due_today": _invoices(report.due_today[window], [None], language),
        "unapplied": [_unapplied(row) for row in report.unapplied[window]],
        "coverage": _coverage(summary, report.left_out[window], language),
    }
    if limit is not None:
        names = ("invoices", "customers", "due_today", "unapplied", "left_out")
        lengths = {name: len(getattr(report, name)) for name in names}
        following = offset + limit if offset + limit < max(lengths.values()) else None
        shape["page"] = {"offset": offset, "limit": limit, "next": following, "lengths": lengths}
    return shape


def _day(day: dt.date | None) -> str | None:
    return day.isoformat() if day else None


def _buckets(row: Total | CustomerTotal, summary: Summary) -> dict[str, str]:
    return dict(zip(summary.buckets, map(writer(row.currency), row.buckets), strict=True))


def _total(total: Total, summary: Summary) -> shapes.TotalShape:
    write = writer(total.currency)
    return {
        "currency": total.currency,
        "count": total.count,
        "overdue": write(total.overdue),
        "not_due": write(total.not_due),
        "unapplied": write(total.unapplied),
        "buckets": _buckets(total, summary),
    }


def _comparison(summary: Summary, language: Language) -> shapes.ComparisonShape:
    return {
        "as_of": summary.previous.isoformat(),
        "totals": [
            {
                "currency": total.currency,
                "count": total.previous_count or 0,
                "overdue": to_text(total.previous_overdue, total.currency),
                "change": to_text(total.overdue - total.previous_overdue, total.currency),
            }
            for total in summary.totals
            if total.previous_overdue is not None
        ],
        "reason": summary.no_comparison,
        "reason_text": words.no_comparison_in_words(summary, language),
    }


def _findings(summary: Summary, language: Language) -> list[shapes.FindingShape]:
    return [
        {
            "currency": total.currency,
            "finding": finding,
            "finding_text": words.finding_in_words(finding, language),
            "count": total.findings[finding][0],
            "amount": to_text(total.findings[finding][1], total.currency),
        }
        for total in summary.totals
        for finding in FINDINGS
        if finding in total.findings
    ]


def _customer(row: CustomerTotal, summary: Summary) -> shapes.CustomerShape:
    return {
        "customer": row.customer,
        "customer_id": row.customer_id,
        "currency": row.currency,
        "count": row.count,
        "overdue": to_text(row.overdue, row.currency),
        "buckets": _buckets(row, summary),
        "oldest_days": row.oldest_days,
        "unapplied": to_text(row.unapplied, row.currency),
    }


def _invoices(
    lines: Iterable[Line], buckets: Sequence[str | None], language: Language
) -> list[shapes.InvoiceShape]:
    actions = {action: words.action_in_words(action, language) for action in ACTIONS}
    day = cache(dt.date.isoformat)
    return [
        {
            "number": line.number,
            "customer": line.customer,
            "currency": line.currency,
            "due_date": day(line.due_date),
            "days_overdue": line.days_overdue,
            "outstanding": (outstanding := writer(line.currency)(line.outstanding)),
            "finding": line.finding,
            "evidence": [_evidence(item, line.currency) for item in line.evidence],
            "id": line.id,
            "customer_id": line.customer_id,
            "instalment": line.instalment,
            "issue_date": line.issue_date and day(line.issue_date),
            "amount": outstanding if line.amount == line.outstanding else to_text(line.amount, line.currency),
            "bucket": buckets[line.bucket],
            "next_action": line.action,
            "next_action_text": actions[line.action],
            "promised_date": line.promised_date and day(line.promised_date),
            "decided_by": line.decided_by,
        }
        for line in lines
    ]


def _evidence(item: Evidence, currency: str) -> shapes.EvidenceShape:
    amount = None if item.amount is None else to_text(item.amount, currency)
    return {"kind": item.kind, "id": item.id, "date": _day(item.date), "amount": amount, "text": item.text}


def _unapplied(row: Unapplied) -> shapes.UnappliedShape:
    return {
        "kind": row.kind,
        "id": row.id,
        "date": _day(row.date),
        "currency": row.currency,
        "amount": to_text(row.amount, row.currency),
        "customer": row.customer,
        "text": row.text,
    }


def _coverage(summary: Summary, left_out: Iterable[LeftOut], language: Language) -> shapes.CoverageShape:
    return {
        "overdue": summary.overdue,
        "read": summary.read,
        "left_out": [
            {
                "number": row.number,
                "customer": row.customer,
                "currency": row.currency,
                "amount": to_text(row.amount, row.currency),
                "reason": row.reason,
                "reason_text": words.reason_in_words(row.reason, language),
            }
            for row in left_out
        ],
        "sources": [
            {"kind": span.kind, "first": _day(span.first), "last": _day(span.last)} for span in summary.spans
        ],
        "notices": [
            {"kind": notice.kind, "count": notice.count, "text": words.notice_in_words(notice, language)}
            for notice in summary.notices
        ],
    }
