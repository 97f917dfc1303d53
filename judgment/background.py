"""What a judge gets when it asks to read more. It informs a verdict, but can never be cited for one."""

import datetime as dt
from collections import defaultdict
from typing import Any

from ..receivables.books import Books
from ..receivables.facts import Findings
from ..receivables.review import Review
from .dockets import Docket
from .prompt import amount_in

_MOST_ROWS = 12
_LONGEST_TEXT = 400
_NEAR = dt.timedelta(45)


def history(account: Books, as_of: dt.date) -> list[dict[str, Any]]:
    """The customer's latest invoices, and how each was paid."""
    paid: dict[str, list[str]] = defaultdict(list)
    for payment in sorted(account.payments, key=lambda payment: (payment.date, payment.key)):
        if payment.date <= as_of:
            amount = amount_in(payment.amount, payment.currency or "").strip()
            paid[payment.invoice_id or payment.invoice or ""].append(f"{payment.date} {amount}")
    dated = [(row.issue_date or row.due_date or as_of, row) for row in account.invoices]
    billed = [pair for pair in dated if pair[0] <= as_of and pair[1].type == "invoice"]
    return [
        {
            "number": row.number[:100],
            "amount": amount_in(row.amount, row.currency),
            "due": str(row.due_date),
            "status": row.status,
            "paid": (paid.get(row.key) or paid.get(row.number) or [str(row.paid_date or "")])[-4:],
        }
        for _, row in sorted(billed, key=lambda pair: (pair[0], pair[1].key))[-_MOST_ROWS:]
    ]


def other_notes(docket: Docket, review: Review, findings: Findings) -> list[dict[str, Any]]:
    """The latest of the customer's notes that are not on these invoices."""
    own = {note.id for doubt in docket.doubts for note in doubt.notes}
    theirs = (item.account for item in review.candidates if item.account.customer == docket.customer_key)
    notes = {
        note.id: {
            "date": str(note.date or ""),
            "on": account.invoice.number,
            "text": note.text[:_LONGEST_TEXT],
        }
        for account in theirs
        if account.key in findings.facts
        for note in findings.facts[account.key].notes
        if note.id not in own
    }
    return sorted(notes.values(), key=lambda note: note["date"])[-_MOST_ROWS:]


def nearby_deposits(docket: Docket, review: Review) -> list[dict[str, Any]]:
    """Deposits from the same payers, then unapplied ones closest in amount around the due date."""
    debt, position = docket.doubts[0].debt, review.position
    payers = {fund.text for doubt in docket.doubts for fund in doubt.money if fund.kind == "deposit"}
    unapplied = {
        fund.key for fund in position.funds(review.balances) if fund.customer in ("", docket.customer_key)
    }
    since = (debt.due_date or review.terms.as_of) - _NEAR
    near = [
        row
        for row in position.books.deposits
        if row.currency == debt.currency and row.date <= review.terms.as_of and row.key not in docket.money
        if row.payer in payers or (row.key in unapplied and row.date >= since)
    ]
    near.sort(key=lambda row: (row.payer not in payers, abs(row.amount - debt.outstanding), row.key))
    return [
        {
            "date": str(row.date),
            "payer": row.payer[:200],
            "amount": amount_in(row.amount, row.currency),
            "unapplied": row.key in unapplied,
        }
        for row in near[:_MOST_ROWS]
    ]
