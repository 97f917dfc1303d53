"""A review's result, in no language. Amounts are as in `money`. This is a stored format."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from .books import Row, Span
from .scope import Scope

# In order of precedence.
Finding = Literal[
    "disputed",
    "likely_paid",
    "withholding_tax",
    "bank_fee",
    "promised",
    "promise_broken",
    "needs_review",
    "possible_duplicate",
    "part_paid",
    "unpaid",
]

Action = Literal[
    "resolve_dispute",
    "confirm_match",  # money that fits is here, on the as-of date or since: do not chase
    "book_withholding",
    "write_off_fee",
    "wait_for_promise",
    "chase_promise",
    "review_evidence",
    "check_duplicate",
    "chase_remainder",
    "chase",
    "await_payment",  # due on the as-of date, and not late yet
    "none_paid_since",  # the books show it settled after the as-of date
]


class Evidence(Struct, array_like=True, gc=False, frozen=True):
    """A record behind a finding."""

    # flag: the books mark it disputed. invoice: its twin. mark: a person's correction.
    kind: Literal["payment", "credit", "deposit", "overpayment", "note", "flag", "invoice", "mark"]
    id: str  # the record's key
    date: dt.date | None = None
    amount: int | None = None  # in the invoice's currency
    text: str = ""  # the payer, the note's words or the twin's number


class Line(Row):
    """An overdue invoice or instalment."""

    number: str
    customer: str
    currency: str
    due_date: dt.date  # as moved off bank holidays
    days_overdue: int
    bucket: int  # index into `Summary.buckets`
    amount: int  # as billed, less anything carried forward
    outstanding: int
    finding: Finding
    action: Action
    customer_key: str
    issue_date: dt.date | None = None
    instalment: int = 0
    id: str | None = None
    customer_id: str | None = None
    evidence: tuple[Evidence, ...] = ()
    promised_date: dt.date | None = None
    decided_by: Literal["rule", "model", "person"] = "rule"
    key: str = ""  # the invoice's key, shared by its instalments


class CustomerTotal(Row):
    """One customer's overdue invoices in one currency."""

    customer: str
    customer_key: str
    customer_id: str | None
    currency: str
    count: int
    overdue: int
    buckets: list[int]
    oldest_days: int
    unapplied: int


class Unapplied(Row):
    """Money beside the overdue total, never netted into it."""

    kind: Literal["payment", "credit", "deposit", "overpayment"]
    id: str
    date: dt.date | None
    currency: str
    amount: int
    customer: str  # "" if unknown
    text: str  # the payer, or the invoice's number


class LeftOut(Row):
    """An amount that could not be aged."""

    number: str
    customer: str
    currency: str
    amount: int
    reason: Literal[
        "no_due_date",
        "no_issue_date",  # the scope filters by a date that this invoice lacks
        "carried_original_missing",
        "payment_for_unknown_invoice",  # `number` is the invoice that the payment names
        "payment_for_ambiguous_invoice",
    ]


class Total(Struct):
    currency: str
    count: int  # invoices, however many instalments
    overdue: int
    not_due: int
    unapplied: int
    buckets: list[int]
    findings: dict[Finding, tuple[int, int]]  # invoices and amount
    previous_count: int | None = None  # on `Summary.previous`
    previous_overdue: int | None = None


class Notice(Struct):
    """Something about the sources that a reader must know."""

    kind: Literal[
        "bank_missing",
        "bank_stale",  # the statement ends on `first`, well before the as-of date
        "bank_gap",  # no deposit after `first` and before `last`
        "undated_assumed_paid",  # a person chose how to count `count` undated payments
        "undated_assumed_unpaid",
        "unjudged_no_model",  # `count` cases that a model could have judged
        "unjudged_outage",
        "unjudged_budget",
        "unjudged_key",  # the model's provider refused the key
        "unjudged_invalid",  # the model's answers failed our checks
    ]
    count: int = 0
    first: dt.date | None = None
    last: dt.date | None = None


class Summary(Struct):
    """A report's first page. Its size does not depend on the books."""

    company: str  # the name in the settings; may be ""
    as_of: dt.date
    scope: Scope  # with `as_of` set, and customers by their full names
    buckets: list[str]  # "1-30" … "91+"; by calendar month "0-1m" … "4m+"
    grace_days: int
    holiday_shift: Literal["none", "forward", "back"]
    totals: list[Total]
    previous: dt.date  # the month-end before the as-of date
    no_comparison: Literal["undated_payments", "no_payment_dates", "books_start_later"] | None
    overdue: int  # invoices in scope
    read: int  # of those, how many had their details read
    spans: list[Span]
    notices: list[Notice]


@dataclass(frozen=True)
class Report:
    """The lists may be read from storage as they are used: slice them, or go through them once."""

    summary: Summary
    invoices: Sequence[Line]  # by currency, then customer as ranked, then oldest first
    customers: Sequence[CustomerTotal]  # by currency, then largest first
    due_today: Sequence[Line]  # not overdue yet; `days_overdue` and `bucket` are 0
    unapplied: Sequence[Unapplied]
    left_out: Sequence[LeftOut]
    # Known once it is saved.
    id: str = ""
    revision: int = 0
    language: Literal["en", "ja"] = "en"
