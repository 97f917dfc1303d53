"""The report as JSON. Amounts are decimal strings in major units; dates are ISO 8601."""

from typing import Literal, NotRequired, TypedDict

from ..receivables.policy import Language
from ..receivables.report import Action, Finding


class TotalShape(TypedDict):
    currency: str
    count: int
    overdue: str
    not_due: str
    unapplied: str
    buckets: dict[str, str]


class ScopeShape(TypedDict):
    """Every bound is inclusive."""

    as_of: str | None
    customers: list[str]
    exclude_customers: list[str]
    due_from: str | None
    due_to: str | None
    issued_from: str | None
    issued_to: str | None
    min_days: int | None
    max_days: int | None
    min_amount: str | None
    max_amount: str | None
    currency: str | None


class ChangeShape(TypedDict):
    """`count` and `overdue` are those of the previous month-end."""

    currency: str
    count: int
    overdue: str
    change: str


class ComparisonShape(TypedDict):
    """Where the books cannot give the previous month-end, `totals` is empty and `reason` says why."""

    as_of: str
    totals: list[ChangeShape]
    reason: str | None
    reason_text: str | None


class FindingShape(TypedDict):
    currency: str
    finding: Finding
    finding_text: str
    count: int
    amount: str


class CustomerShape(TypedDict):
    customer: str
    customer_id: str | None
    currency: str
    count: int
    overdue: str
    buckets: dict[str, str]
    oldest_days: int
    unapplied: str


class EvidenceShape(TypedDict):
    kind: str
    id: str
    date: str | None
    amount: str | None
    text: str


class InvoiceShape(TypedDict):
    """An invoice or instalment. `bucket` is null if it is not overdue yet."""

    number: str
    customer: str
    currency: str
    due_date: str
    days_overdue: int
    outstanding: str
    finding: Finding
    evidence: list[EvidenceShape]
    id: str | None
    customer_id: str | None
    instalment: int
    issue_date: str | None
    amount: str
    bucket: str | None
    next_action: Action
    next_action_text: str
    promised_date: str | None
    decided_by: Literal["rule", "model", "person"]


class UnappliedShape(TypedDict):
    kind: str
    id: str
    date: str | None
    currency: str
    amount: str
    customer: str
    text: str


class LeftOutShape(TypedDict):
    number: str
    customer: str
    currency: str
    amount: str
    reason: str
    reason_text: str


class SourceShape(TypedDict):
    kind: str
    first: str | None
    last: str | None


class NoticeShape(TypedDict):
    kind: str
    count: int
    text: str


class CoverageShape(TypedDict):
    overdue: int
    read: int
    left_out: list[LeftOutShape]
    sources: list[SourceShape]
    notices: list[NoticeShape]


class PageShape(TypedDict):
    """One window is cut from every long list. `next` is null once the longest has ended."""

    offset: int
    limit: int
    next: int | None
    lengths: dict[str, int]


class ReportHead(TypedDict):
    as_of: str
    scope_text: str
    totals: list[TotalShape]


class ReportShape(ReportHead):
    id: str
    revision: int
    language: Language
    scope: ScopeShape
    comparison: ComparisonShape
    findings: list[FindingShape]
    customers: list[CustomerShape]
    invoices: list[InvoiceShape]
    due_today: list[InvoiceShape]
    unapplied: list[UnappliedShape]
    coverage: CoverageShape
    page: NotRequired[PageShape]
