"""The terms that reconciling and matching work in. Customers are `Directory` keys."""

import datetime as dt
from typing import Literal

from .books import Row

# How we know whose money is. `history`: the books recorded this payer's other deposits for that
# customer. `history`, `reading` and `amount` are proposals for a person to confirm.
Basis = Literal["", "books", "remembered", "name", "memo", "history", "reading", "amount"]


class Receipt(Row):
    """Cash that the books record: a payment row, or what an invoice's own row says was paid."""

    customer: str
    currency: str
    amount: int  # above zero
    date: dt.date | None  # None: marked paid, on an unknown day
    number: str = ""  # of its invoice, if it has one
    earliest: dt.date | None = None  # when undated: the invoice's issue date
    latest: dt.date | None = None  # when undated: the day it was first seen paid
    due_date: dt.date | None = None
    tax: int | None = None


class Debt(Row):
    """An invoice with something left to pay, whether or not it is due yet."""

    key: str
    number: str
    customer: str
    currency: str
    outstanding: int
    amount: int
    tax: int | None
    issue_date: dt.date | None
    due_date: dt.date | None  # of its oldest open part
    parts: tuple[int, ...] = ()  # what is left of each instalment, oldest first; () if it has none
    disputed: bool = False  # money goes to an equal invoice that is not disputed first


class Fund(Row):
    """Money that is applied to no invoice."""

    kind: Literal["payment", "credit", "deposit", "overpayment"]
    key: str
    date: dt.date | None
    currency: str
    amount: int
    text: str = ""  # the payer, or the overpaid invoice's number
    customer: str = ""  # "" if nobody is known
    basis: Basis = "books"
    maybe: tuple[str, ...] = ()  # customers it only might belong to
    memo: str = ""
    late_payer: bool = False  # the books show that this customer usually pays weeks late


class Share(Row):
    """The part of a fund that goes to one invoice."""

    invoice: str  # the debt's key
    amount: int
    short: int = 0  # a transfer fee or withheld tax that the payer kept back
    short_by: Literal["", "fee", "withholding"] = ""


class Match(Row):
    """A fund that fits invoices. One fund is in at most one sure match, and so is one invoice's debt."""

    fund: Fund
    customer: str
    shares: list[Share]
    # Sure: the invoices (or whole instalments of them) are covered, so `likely_paid`. Otherwise it only
    # might be theirs or fits no invoice, and `shares` names the invoices that a person should look at.
    sure: bool
