"""Which of the open invoices a review covers, and how late each is."""

import datetime as dt
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from . import aging
from .balances import Balances, Open
from .books import Row
from .money import from_major
from .policy import Policy
from .scope import Scope

Lack = Literal["no_due_date", "no_issue_date"]
Exclusion = Literal["customer", "currency", "due_date", "issue_date"] | Lack


class Terms(Struct):
    """A scope with nothing left to ask. A stored format."""

    as_of: dt.date
    scope: Scope  # with customers by their full names
    include: list[str] = []  # customer keys
    exclude: list[str] = []
    undated: Literal["paid", "unpaid"] | None = None  # a person's choice, for a back-dated report

    def covers(self, customer: str, currency: str) -> bool:
        return self.scope.currency in (None, currency) and self.covers_customer(customer)

    def covers_customer(self, customer: str) -> bool:
        return (not self.include or customer in self.include) and customer not in self.exclude


class Aged(Row):
    item: Open
    due_date: dt.date
    days: int
    bucket: int


@dataclass
class Selection:
    overdue: list[Aged] = field(default_factory=list[Aged])
    not_due: list[Aged] = field(default_factory=list[Aged])
    left_out: list[tuple[Open, Lack]] = field(default_factory=list[tuple[Open, Lack]])


def exclusion(item: Open, terms: Terms) -> Exclusion | None:
    """Why an open invoice is outside the scope, or cannot be placed in it."""
    scope, row = terms.scope, item.part
    if not terms.covers_customer(item.account.customer):
        return "customer"
    if scope.currency not in (None, row.currency):
        return "currency"
    if scope.issued_from or scope.issued_to:
        if row.issue_date is None:
            return "no_issue_date"
        if not within(row.issue_date, scope.issued_from, scope.issued_to):
            return "issue_date"
    if row.due_date is None:
        return "no_due_date"
    return None if within(row.due_date, scope.due_from, scope.due_to) else "due_date"


def in_scope(items: list[Open], terms: Terms) -> tuple[list[Open], Selection]:
    """Those that pass every filter that needs no aging, and a selection begun with the left-out ones."""
    selection = Selection()
    filtered = bool(terms.scope.model_dump(exclude_defaults=True, exclude={"as_of"}))
    kept: list[Open] = []
    for item in items:
        reason = exclusion(item, terms) if filtered or item.part.due_date is None else None
        if reason is None:
            kept.append(item)
        elif reason in ("no_due_date", "no_issue_date"):
            selection.left_out.append((item, reason))
    return kept, selection


def select(balances: Balances, terms: Terms, policy: Policy) -> Selection:
    items, selection = in_scope(balances.open, terms)
    scope = terms.scope
    ages: dict[dt.date, tuple[list[Aged], dt.date, int, int]] = {}
    for item in items:
        due = item.part.due_date or dt.date.max
        if due not in ages:
            moved, days, bucket = aging.age(due, balances.day, policy)
            if not aging.is_overdue(days, policy):
                into = selection.not_due
            else:
                into = selection.overdue if within(days, scope.min_days, scope.max_days) else []
            ages[due] = into, moved, days, bucket
        into, moved, days, bucket = ages[due]
        into.append(Aged(item, moved, days, bucket))
    if scope.min_amount is not None or scope.max_amount is not None:
        selection.overdue = _by_amount(selection.overdue, scope)
        selection.not_due = _by_amount(selection.not_due, scope)
    return selection


def _by_amount(rows: list[Aged], scope: Scope) -> list[Aged]:
    owed: Counter[str] = Counter()
    for row in rows:
        owed[row.item.account.key] += row.item.outstanding
    low, high = (None if x is None else from_major(x) for x in (scope.min_amount, scope.max_amount))
    return [row for row in rows if within(owed[row.item.account.key], low, high)]


def within[T: (int, dt.date)](value: T, low: T | None, high: T | None) -> bool:
    return (low is None or low <= value) and (high is None or value <= high)
