"""Where each customer stood when their reminder was written, and what has changed since."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct, field

from ..language.reminder_words import Change
from ..receivables.books import Note, Payment, Query
from ..receivables.facts import Findings
from ..receivables.findings import Verdicts
from ..receivables.position import Position
from ..receivables.review import Review
from ..receivables.selection import Terms
from ..storage.evidence import digest_of
from .addresses import recipients
from .choosing import Debtor
from .proposal import Reminder


class Standing(Struct, omit_defaults=True):
    """All of one customer's affairs, whether or not their reminder mentions them. A stored format."""

    paid: dict[str, int] = field(default_factory=dict[str, int])  # so far, by invoice
    open: list[str] = field(default_factory=list[str])
    payments: list[str] = field(default_factory=list[str])  # since the as-of date, or unapplied
    deposits: list[str] = field(default_factory=list[str])  # unapplied, and theirs or perhaps theirs
    disputes: list[str] = field(default_factory=list[str])
    notes: list[str] = field(default_factory=list[str])
    marks: list[str] = field(default_factory=list[str])


class Basis(Struct):
    """What it takes to review the books again in the same way, and to compare. A stored format."""

    query: Query
    terms: Terms
    verdicts: Verdicts
    standings: dict[str, Standing]


def standings(review: Review, findings: Findings, customers: Iterable[str]) -> dict[str, Standing]:
    """Everything counts, whatever its date: the run's own today may be a stand-in, and long past."""
    position, as_of = review.position, review.terms.as_of
    found: dict[str, Standing] = defaultdict(Standing)
    for account in position.accounts:
        standing = found[account.customer]
        standing.paid[account.key] = account.recorded
        standing.payments += (e.key for e in account.entries if isinstance(e, Payment) and e.date >= as_of)
        if any(part.disputed for part in account.parts):
            standing.disputes.append(account.key)
    for item in position.now.open:
        found[item.account.customer].open.append(item.account.key)
    for item in position.loose:
        found[item.customer].payments.append(item.key)
    funds = (*position.funds(position.now), *position.doubtful)
    theirs = [(customer, fund) for fund in funds for customer in (fund.customer, *fund.maybe)]
    for customer, fund in (*theirs, *((match.customer, match.fund) for match in findings.matches)):
        (found[customer].deposits if fund.kind == "deposit" else found[customer].payments).append(fund.key)
    for mark in position.memory.marks:
        found[mark.customer].marks.append(mark.id)
    for customer, note in _noted(position, findings.details.notes):
        found[customer].notes.append(digest_of((note.key, note.text)))
    return {customer: found[customer] for customer in customers}


def _noted(position: Position, notes: list[Note]) -> Iterable[tuple[str, Note]]:
    billed: dict[str | None, set[str]] = defaultdict(set)
    for account in position.accounts if notes else ():
        for reference in (account.invoice.key, account.invoice.number):
            billed[reference].add(account.customer)
    for note in notes:
        named = position.directory.key(note.customer, note.customer_id)
        on_invoice = billed.get(note.invoice_id) or billed.get(note.invoice, ())
        for customer in {named, *position.directory.namesakes(named), *on_invoice}:
            yield customer, note


def change(reminder: Reminder, then: Standing, now: Standing, debtor: Debtor | None) -> Change | None:
    """Why the reminder must not go. `debtor` is what a review of today's books would chase."""
    tests: dict[Change, object] = {
        "paid": set(now.payments) - set(then.payments)
        or any(now.paid.get(key, paid) > paid for key, paid in then.paid.items()),
        "deposit": set(now.deposits) - set(then.deposits),
        "settled": set(then.open) - set(now.open),
        "disputed": set(now.disputes) - set(then.disputes),
        "marked": set(now.marks) ^ set(then.marks),
        "note": set(now.notes) - set(then.notes),
        "changed": debtor is None or set(reminder.invoices) - set(debtor.chase),
        "address": debtor and recipients(debtor.email) != reminder.to,
    }
    return next((why for why, found in tests.items() if found), None)
