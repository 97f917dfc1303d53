"""What every source does to the rows it has read, so that the same books give the same reading."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from hashlib import blake2b
from operator import attrgetter

from msgspec import json

from ..receivables.books import RECORDING_DAYS, Books, Customer, Deposit, Invoice, Note, Payment, Query
from ..receivables.customers import Directory


def widened(query: Query, deposits: Sequence[Deposit]) -> Query:
    """A deposit may be a payment that the books already record, so those payments must be read too."""
    if not deposits:
        return query
    first = min(deposit.date for deposit in deposits)
    return Query(min(query.since, first - min(timedelta(RECORDING_DAYS), first - date.min)), undated=True)


def in_order(invoices: list[Invoice]) -> list[Invoice]:
    return _sorted(invoices, attrgetter("number"))


def keyed_payments(payments: list[Payment]) -> list[Payment]:
    return _keyed(payments, lambda row: f"{row.date}|{row.amount}|{_whose(row)}|{row.credit}")


def keyed_deposits(deposits: list[Deposit]) -> list[Deposit]:
    return _keyed(deposits, lambda row: f"{row.date}|{row.amount}|{row.payer}|{row.currency}")


def keyed_notes(notes: list[Note]) -> list[Note]:
    return _keyed(notes, lambda row: f"{row.date}|{_whose(row)}|{row.text}")


def account_of(customer: Customer, books: Books) -> Books:
    """One customer's part of a reading that holds at least that."""
    directory = Directory(books.customers)
    key = directory.key(customer.name, customer.id)
    invoices = [row for row in books.invoices if directory.key(row.customer, row.customer_id) == key]
    ids, numbers = {row.key for row in invoices}, {row.number for row in invoices}

    def is_theirs(payment: Payment) -> bool:
        if payment.invoice_id:
            return payment.invoice_id in ids or payer(payment) == key
        return payer(payment) == key or (payment.invoice in numbers and not is_anothers(payment))

    def payer(payment: Payment) -> str:
        return directory.key(payment.customer, payment.customer_id)

    def is_anothers(payment: Payment) -> bool:
        return (payment.invoice, payer(payment)) in issued

    issued = {(row.number, directory.key(row.customer, row.customer_id)) for row in books.invoices}
    payments = [payment for payment in books.payments if is_theirs(payment)]
    return Books(invoices, payments, [], books.customers, books.spans, dates_payments=books.dates_payments)


def _whose(row: Payment | Note) -> str | None:
    return row.invoice_id or row.invoice or row.customer_id or row.customer


def _keyed[R: Payment | Deposit | Note](rows: list[R], content: Callable[[R], str]) -> list[R]:
    """Give each record without an id a digest of its content, and of its turn among equal ones."""
    keyless = [row for row in rows if not row.key]
    for row in keyless:
        row.key = blake2b(content(row).encode(), digest_size=6).hexdigest()
    if len({row.key for row in keyless}) < len(keyless):
        turns: dict[str, int] = {}
        for row in _sorted(keyless, attrgetter("key")):
            turn = turns[row.key] = turns.get(row.key, 0) + 1
            if turn > 1:
                row.key += f"-{turn}"
    return _sorted(rows, attrgetter("key"))


def _sorted[R](rows: list[R], key: Callable[[R], str]) -> list[R]:
    """By code point, which databases do not agree on, and then by content."""
    if len(set(map(key, rows))) < len(rows):
        rows.sort(key=json.encode)
    rows.sort(key=key)
    return rows
