"""The rows of a company's books, as a ledger hands them over. Amounts are as in `money`.

Runs keep these rows as evidence, by position. So the order of fields is a stored format: add a
field only at the end, with a default.
"""

import datetime as dt
from typing import Literal

from msgspec import Struct, field

Kind = Literal["invoices", "payments", "credits", "deposits", "notes", "customers"]


class Row(Struct, array_like=True, gc=False):
    """Compact and quick to build: a review holds hundreds of thousands of these."""


class Invoice(Row):
    """One document, or one instalment of it. `id` is its identity if given, else `number`."""

    number: str  # the id again, where the books give no number
    customer: str
    currency: str
    amount: int  # a credit's amount is positive or negative, as the books write it
    due_date: dt.date | None
    issue_date: dt.date | None = None
    id: str | None = None
    customer_id: str | None = None
    status: Literal["open", "paid", "draft", "void"] = "open"
    type: Literal["invoice", "credit", "quote", "bill"] = "invoice"
    tax: int | None = None
    instalment: int = 0
    carried_forward: int = 0
    paid: int | None = None
    balance: int | None = None
    paid_date: dt.date | None = None
    # The day this row's status, paid and balance were first seen: what they say was paid by then.
    # None for books that are read live.
    seen_on: dt.date | None = None
    disputed: bool = False
    paid_before: int | None = None  # on a statement of account: what was paid on the previous invoice

    @property
    def key(self) -> str:
        return self.id or self.number


class Payment(Row):
    """A payment, a refund (negative) or a credit that stands. Voided ones are never handed over."""

    key: str  # its id, or a digest of its content and occurrence; the same in every reading
    date: dt.date
    amount: int
    invoice: str | None = None  # a number
    invoice_id: str | None = None
    customer: str | None = None
    customer_id: str | None = None
    currency: str | None = None  # None: its invoice's, else its customer's
    credit: bool = False


class Deposit(Row):
    """Money that arrived at the bank."""

    key: str  # as for a payment
    date: dt.date
    payer: str
    amount: int
    currency: str
    memo: str | None = None


class Note(Row):
    key: str  # as for a payment
    text: str
    date: dt.date | None = None
    invoice: str | None = None
    invoice_id: str | None = None
    customer: str | None = None
    customer_id: str | None = None


class Customer(Row):
    name: str
    id: str | None = None
    kana: str | None = None
    email: str | None = None


class Span(Struct):
    """The dates that one kind of record covers, in the whole of the books."""

    kind: Kind
    first: dt.date | None  # invoices go by issue date, else by due date
    last: dt.date | None


class Query(Struct, frozen=True):
    """Which part of the books a review needs."""

    since: dt.date  # the earliest day whose balances are wanted
    undated: bool = False  # also the invoices that are settled, but on no known day


class Books(Struct):
    """One consistent reading. It may hold more than the query needs, never less.

    `invoices` holds, with all their instalments:
    - every invoice or credit whose balance may be other than zero on `query.since` or later,
      whatever its issue date. In doubt (overpaid, refunded, a shared number) it is included;
    - every invoice of a customer who has a carried-forward or `paid_before` amount;
    - any draft, void, quote or bill that a payment refers to;
    - if `query.undated`, every invoice that is settled on no known day.
    `payments` holds all those of these invoices, and all that refer to no invoice in the books.

    Where the books have deposits, all are included, and the reading widens as if `query.undated`
    were set and `query.since` were no later than `RECORDING_DAYS` before the first deposit.
    """

    invoices: list[Invoice]
    payments: list[Payment] = field(default_factory=list[Payment])
    deposits: list[Deposit] = field(default_factory=list[Deposit])
    # Everyone in the books, named on an invoice or in a customer list. Those only on invoices may be
    # left out where there are no deposits and no row gives a bare name for customers that have ids.
    customers: list[Customer] = field(default_factory=list[Customer])
    spans: list[Span] = field(default_factory=list[Span])  # of invoices, payments and deposits
    # True if an invoice issued by `query.since` is settled on no known day, possibly after it
    # (`seen_on` is None or later), and is not in `invoices`.
    undated_unread: bool = False
    # True if the books date any payment at all, by a payment row or a paid date.
    dates_payments: bool = False
    currency: str | None = None  # of the books' invoices; the first in the alphabet, if there are several


class Details(Struct):
    """What a ledger adds about the invoices that a search found."""

    notes: list[Note]  # on those invoices or their customers; others may be included
    unread: list[str] = field(default_factory=list[str])  # keys of invoices it could not cover this time
    # Invoices, however long settled, that share a customer, amount and dates with a different one of
    # those asked about. Others may be included, and those in the search's reading may be left out.
    twins: list[Invoice] = field(default_factory=list[Invoice])


# How far apart the bank's date and the books' date for one payment may be.
RECORDING_DAYS = 7
