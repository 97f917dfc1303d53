"""Books small enough to read in a test, in major units, and their review with no storage or graph."""

from datetime import date
from decimal import Decimal
from itertools import count

from duegraph.receivables.books import Books, Customer, Deposit, Details, Invoice, Note, Payment
from duegraph.receivables.checks import faults
from duegraph.receivables.compute import compute
from duegraph.receivables.facts import examine
from duegraph.receivables.findings import Verdicts
from duegraph.receivables.memory import Memory
from duegraph.receivables.money import from_major, to_major
from duegraph.receivables.policy import Policy
from duegraph.receivables.position import Position, Reading
from duegraph.receivables.review import Review, query_for
from duegraph.receivables.scope import Scope
from duegraph.receivables.selection import Terms

_keys = count(1)


def day(text):
    """ "08-31" is in 2026."""
    return date.fromisoformat(text if len(text) == 10 else f"2026-{text}") if isinstance(text, str) else text


def money(value):
    return None if value is None else from_major(Decimal(value))


def invoice(number, amount, due, issued=None, *, customer="青葉商事", currency="JPY", **more):
    for name in {"tax", "carried_forward", "paid", "balance"} & set(more):
        more[name] = money(more[name])
    for name in {"paid_date", "seen_on"} & set(more):
        more[name] = day(more[name])
    return Invoice(number, customer, currency, money(amount), day(due), day(issued), **more)


def payment(number, amount, on, **more):
    return Payment(more.pop("key", f"p{next(_keys)}"), day(on), money(amount), number, **more)


def deposit(payer, amount, on, *, currency="JPY", memo=None, key=None):
    return Deposit(key or f"d{next(_keys)}", day(on), payer, money(amount), currency, memo)


def note(text, on=None, **more):
    return Note(more.pop("key", f"n{next(_keys)}"), text, day(on), **more)


def reviewed(*rows, as_of="09-30", today=None, memory=None, scope=None, undated=None, **settings):
    """The review and its findings."""
    as_of, today = day(as_of), day(today or as_of)

    def only(kind):
        return [row for row in rows if isinstance(row, kind)]

    books = Books(only(Invoice), only(Payment), only(Deposit), only(Customer))
    books.dates_payments = bool(books.payments) or any(row.paid_date for row in books.invoices)
    position = Position(
        Reading(query_for(as_of, today), books, memory or Memory()), Policy(**settings), today
    )
    review = Review(position, Terms(as_of, Scope(as_of=as_of, **(scope or {})), undated=undated))
    return review, examine(review, Details(only(Note)), {item.account.key for item in review.candidates})


def report_of(*rows, verdicts=None, **options):
    review, findings = reviewed(*rows, **options)
    report = compute(review, findings, Verdicts(verdicts or {}))
    assert faults(report, review, findings) == []
    return report


def totals_of(report, currency="JPY"):
    """Overdue, not due and unapplied, in major units."""
    total = next(total for total in report.summary.totals if total.currency == currency)
    return tuple(to_major(amount, currency) for amount in (total.overdue, total.not_due, total.unapplied))


def findings_of(report):
    return {line.number: line.finding for line in report.invoices}
