"""What a report could not cover, and what its reader must know about the sources."""

import datetime as dt
from itertools import pairwise
from typing import Literal

from .aging import previous_month_end
from .books import Deposit
from .report import LeftOut, Notice
from .review import Review

STALE_DAYS = 7
GAP_DAYS = 35  # longer than between two month-end payment days
_GAPS_SHOWN = 3


def left_out(review: Review) -> list[LeftOut]:
    position, terms = review.position, review.terms
    rows = [
        LeftOut(item.part.number, item.part.customer, item.part.currency, item.outstanding, reason)
        for item, reason in review.selection.left_out
    ]
    for account, amount in review.balances.missing:
        row = account.invoice
        if terms.covers(account.customer, row.currency):
            rows.append(LeftOut(row.number, row.customer, row.currency, amount, "carried_original_missing"))
    for item in position.loose:
        payment, currency = item.payment, item.currency or ""
        if item.why != "on_account" and payment.date <= terms.as_of and terms.covers(item.customer, currency):
            unknown = item.why == "unknown_invoice"
            reason = "payment_for_unknown_invoice" if unknown else "payment_for_ambiguous_invoice"
            number = payment.invoice or payment.invoice_id or ""
            rows.append(
                LeftOut(number, position.directory.name(item.customer), currency, payment.amount, reason)
            )
    return sorted(rows, key=lambda row: (row.reason, row.currency, -row.amount, row.number, row.customer))


def no_comparison(
    review: Review,
) -> Literal["undated_payments", "no_payment_dates", "books_start_later"] | None:
    """Why the books cannot give the previous month-end, if they cannot."""
    position = review.position
    books, previous = position.books, previous_month_end(review.terms.as_of)
    if books.undated_unread or position.undated_after(previous):
        return "undated_payments"
    if any(span.kind == "invoices" and span.first and span.first > previous for span in books.spans):
        return "books_start_later"
    # A list of open invoices says nothing of those that were open then and have been paid since.
    if not books.dates_payments and not any(e.date for account in position.accounts for e in account.entries):
        return "no_payment_dates"
    return None


def bank_notices(deposits: list[Deposit], as_of: dt.date) -> list[Notice]:
    days = sorted({deposit.date for deposit in deposits})
    if not days:
        return [Notice("bank_missing")]
    gaps = [(a, b) for a, b in pairwise(days) if (b - a).days > GAP_DAYS and a < as_of]
    notices = [Notice("bank_gap", first=a, last=b) for a, b in gaps[-_GAPS_SHOWN:]]
    if (as_of - days[-1]).days > STALE_DAYS:
        notices.append(Notice("bank_stale", first=days[-1]))
    return notices
