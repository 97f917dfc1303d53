"""The arithmetic behind one invoice's place in a review, or the rule that keeps it out."""

import datetime as dt
from dataclasses import dataclass, field
from typing import Literal

from msgspec import structs

from . import aging
from .accounts import Account, Entry, spelling
from .books import Invoice, Payment
from .customers import name_key
from .policy import Policy
from .position import Position, Reading
from .review import Review
from .selection import Exclusion, exclusion, within

Standing = Literal[
    "overdue", "due_today", "in_grace", "not_due", "days_late", "amount", "settled", "issued_later",
    "draft", "void", "quote", "bill", "credit",
] | Exclusion  # fmt: skip
Term = Literal[
    "billed", "carried_forward", "payment", "refund", "credit", "stated", "confirmed", "written_off",
    "carried_payment", "overpaid",
]  # fmt: skip


@dataclass(frozen=True)
class Movement:
    term: Term
    date: dt.date | None
    amount: int  # its effect on the balance
    counted: bool = True  # False: after the as-of date
    id: str = ""


@dataclass(frozen=True)
class Part:
    instalment: int
    due_date: dt.date | None  # as in the books
    moved_to: dt.date | None
    days_late: int | None
    outstanding: int
    standing: Standing


@dataclass(frozen=True)
class Workings:
    invoice: Invoice
    key: str
    standing: Standing
    movements: list[Movement] = field(default_factory=list[Movement])
    parts: list[Part] = field(default_factory=list[Part])  # the open ones

    @property
    def outstanding(self) -> int:
        return sum(part.outstanding for part in self.parts)


def position_of(name: str, reading: Reading, policy: Policy, today: dt.date) -> Position:
    """A position that is right for the invoice named, from as little of the reading as that takes."""
    books, reference = reading.books, name.removeprefix("credit:").partition("@")[0]
    named = [row for row in books.invoices if row.number in (name, reference) or row.id in (name, reference)]
    # A carried balance ties it to its customer's other invoices, and a shared number to anyone's.
    keys, ids = {name_key(row.customer) for row in named}, {row.customer_id for row in named} - {None}
    names = {each for each in {row.customer for row in books.invoices} if name_key(each) in keys}
    theirs = [row for row in books.invoices if row.customer in names or row.customer_id in ids]
    known = {reference for row in theirs for reference in (row.number, row.id) if reference}
    invoices = [row for row in books.invoices if row.number in known or row.id in known]
    spellings, exact = set(map(spelling, known)), {row.number for row in books.invoices}
    payments = [
        row
        for row in books.payments
        if row.invoice in known
        or row.invoice_id in known
        or (row.invoice and row.invoice not in exact and spelling(row.invoice) in spellings)
    ]
    few = structs.replace(books, invoices=invoices, payments=payments, deposits=[])
    position = Position(structs.replace(reading, books=few), policy, today)
    # The bank statement can date a payment or take a confirmed one back, but only as a whole.
    entries = (
        entry for account in position.accounts for entry in account.entries if isinstance(entry, Entry)
    )
    if books.deposits and any(entry.date is None or entry.kind != "stated" for entry in entries):
        return Position(reading, policy, today)
    return position


def workings(review: Review, name: str) -> list[Workings]:
    """For each document in the reading with that key, or else that number or id."""
    accounts = review.position.accounts
    found = [a for a in accounts if a.key == name] or [
        a for a in accounts if name in (a.invoice.number, a.invoice.id)
    ]
    if found:
        return [_of_account(review, account) for account in found]
    return [
        Workings(
            row,
            row.key,
            row.type if row.type in ("quote", "bill") else "draft" if row.status == "draft" else "void",
        )
        for row in review.position.books.invoices
        if name in (row.number, row.id)
    ]


def _of_account(review: Review, account: Account) -> Workings:
    row, terms = account.invoice, review.terms
    if account.credit or (row.issue_date or terms.as_of) > terms.as_of:
        return Workings(row, account.key, "credit" if account.credit else "issued_later")
    parts = _open_parts(review, account)
    movements = [Movement("billed", row.issue_date, account.amount)]
    if row.carried_forward:
        movements.append(Movement("carried_forward", None, -row.carried_forward))
    for entry in sorted(account.entries, key=lambda entry: entry.date or dt.date.max):
        movements.append(
            Movement(_term(entry), entry.date, -entry.amount, review.balances.counts(entry), entry.key)
        )
    surplus = sum(amount for other, amount in review.balances.surplus if other is account)
    if surplus:
        movements.append(Movement("overpaid", None, surplus))
    # What is left is money that went to or came from another invoice, along a carried-forward balance.
    if carried := sum(part.outstanding for part in parts) - sum(m.amount for m in movements if m.counted):
        movements.append(Movement("carried_payment", None, carried))
    return Workings(row, account.key, parts[0].standing if parts else "settled", movements, parts)


def _term(entry: Payment | Entry) -> Term:
    if isinstance(entry, Entry):
        return entry.kind
    return "credit" if entry.credit else "refund" if entry.amount < 0 else "payment"


def _open_parts(review: Review, account: Account) -> list[Part]:
    policy, terms = review.position.policy, review.terms
    listed = [row.item for row in review.selection.overdue if row.item.account is account]
    parts: list[Part] = []
    for item in review.balances.open:
        if item.account is not account:
            continue
        due = item.part.due_date
        moved, days, _ = aging.age(due, terms.as_of, policy) if due else (None, None, 0)
        standing = (
            "overdue" if item in listed else exclusion(item, terms) or _why_not_listed(review, days or 0)
        )
        parts.append(Part(item.part.instalment, due, moved, days, item.outstanding, standing))
    return sorted(parts, key=lambda part: part.standing != "overdue")


def _why_not_listed(review: Review, days: int) -> Standing:
    if not aging.is_overdue(days, review.position.policy):
        return "not_due" if days < 0 else "in_grace" if days else "due_today"
    scope = review.terms.scope
    return "amount" if within(days, scope.min_days, scope.max_days) else "days_late"
