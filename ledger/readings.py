"""What every source does to the rows it has read, so that the same books give the same reading."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from hashlib import blake2b
from operator import attrgetter

from msgspec import json, structs

from ..errors import NotFoundError
from ..receivables.books import RECORDING_DAYS, Books, Customer, Deposit, Invoice, Note, Payment, Query
from ..receivables.customers import Directory
from ..storage.book_summary import Summary

EARLIEST = date(1900, 1, 1)


def no_invoices(company: str) -> NotFoundError:
    """For books that are read live, where a mistyped company must not look like one that is owed nothing."""
    return NotFoundError(
        f"The ledger has no invoices for company {company!r}. Give the company's id with --company.",
        f"台帳に会社「{company}」の請求書がありません。--company で会社IDを指定してください。",
    )


def widened(query: Query, deposits: Sequence[Deposit]) -> Query:
    """A deposit may be a payment that the books already record, so those payments must be read too."""
    if not deposits:
        return query
    first = min(deposit.date for deposit in deposits)
    return Query(min(query.since, first - min(timedelta(RECORDING_DAYS), first - date.min)), undated=True)


def assemble(
    invoices: list[Invoice],
    payments: list[Payment],
    deposits: list[Deposit],
    summary: Summary,
    *,
    undated_unread: bool = False,
) -> Books:
    _give_currency(payments, invoices, summary)
    return Books(
        in_order(invoices),
        _keyed(payments, lambda row: f"{row.date!s}|{row.amount}|{_whose(row)}|{row.credit}"),
        _keyed(deposits, lambda row: f"{row.date}|{row.amount}|{row.payer}|{row.currency}"),
        *(summary.customers, summary.spans, undated_unread, summary.dates_payments, summary.currencies[0]),
    )


def in_order(invoices: list[Invoice]) -> list[Invoice]:
    return _sorted(invoices, attrgetter("number"))


def keyed_notes(notes: list[Note]) -> list[Note]:
    return _keyed(notes, lambda row: f"{row.date}|{_whose(row)}|{row.text}")


def names_of(customer: Customer, summary: Summary) -> list[str]:
    """Every name under which the books know a customer."""
    directory = Directory(summary.customers)
    key = directory.key(customer.name, customer.id)
    return sorted({each.name for each in summary.customers if directory.key(each.name, each.id) == key})


def account_of(customer: Customer, books: Books) -> Books:
    """One customer's part of a reading that holds at least that."""
    directory = Directory(books.customers)
    key = directory.key(customer.name, customer.id)

    def owner(row: Invoice | Payment) -> str:
        return directory.key(row.customer, row.customer_id)

    def references(rows: list[Invoice]) -> set[tuple[bool, str]]:
        return {pair for row in rows for pair in ((True, row.key), (False, row.number))}

    invoices = [row for row in books.invoices if owner(row) == key]
    theirs, others = references(invoices), references([row for row in books.invoices if owner(row) != key])

    def is_theirs(payment: Payment) -> bool:
        named = (bool(payment.invoice_id), payment.invoice_id or payment.invoice or "")
        return named in theirs if (named in theirs) != (named in others) else owner(payment) == key

    return structs.replace(books, invoices=invoices, payments=list(filter(is_theirs, books.payments)))


def _give_currency(payments: list[Payment], invoices: list[Invoice], summary: Summary) -> None:
    """Money on account is in its customer's currency, though all their invoices may be settled and unread."""
    unsaid = [row for row in payments if row.currency is None and (row.customer or row.customer_id)]
    if not unsaid:
        return
    known = {row.number for row in invoices}.union(row.key for row in invoices)
    directory = Directory(summary.customers if summary.billed else ())
    for row in unsaid:
        if row.invoice not in known and row.invoice_id not in known:
            owner = directory.key(row.customer, row.customer_id)
            row.currency = summary.billed.get(owner, summary.currencies[0])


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
