"""Putting each payment with its invoice."""

import datetime as dt
import re
from collections.abc import Iterable
from functools import cache, cached_property, partial
from typing import Literal

from msgspec import Struct, structs

from ..errors import InputError
from .books import Invoice, Payment, Row
from .customers import Directory, name_key

SEPARATORS = re.compile(r"\s*[,;、，；・&+]\s*|\s+/\s+|\s+and\s+|(?<=\d)[\s/]+(?=[^\W\d])")


class Entry(Row):
    """Money on an invoice that no payment row gives: its own row states it, or a person confirmed it."""

    key: str
    date: dt.date | None
    amount: int
    kind: Literal["stated", "confirmed", "written_off"]
    by: dt.date = dt.date.min  # when undated: the day by which it had been paid


class Account(Struct, gc=False):
    """One live invoice, or one credit note, and all that has been set against it."""

    key: str
    customer: str
    parts: tuple[Invoice, ...]  # its instalments, oldest first; usually just one row
    amount: int
    entries: tuple[Payment | Entry, ...]  # tuples, which the garbage collector soon stops visiting
    credit: bool = False

    @property
    def invoice(self) -> Invoice:
        return self.parts[0]

    @property
    def recorded(self) -> int:
        return sum(entry.amount for entry in self.entries)


class Loose(Row):
    """A payment or credit that reduces no invoice."""

    payment: Payment
    customer: str
    currency: str | None
    why: Literal["on_account", "unknown_invoice", "ambiguous_invoice"]

    @property
    def key(self) -> str:
        """As a fund. A payment, a credit and a deposit may all have the id 1."""
        return f"{'credited' if self.payment.credit else 'payment'}:{self.payment.key}"


def open_accounts(invoices: Iterable[Invoice], directory: Directory) -> tuple[list[Account], list[Invoice]]:
    """The live documents as accounts, and the rest: drafts, voided ones, quotes and bills."""
    accounts: dict[str, Account] = {}
    others: list[Invoice] = []
    key_of = cache(partial(directory.key, id=None))
    for row in invoices:
        if row.type != "invoice" or row.amount < 0 or row.status in ("draft", "void"):
            if row.type in ("quote", "bill") or row.status in ("draft", "void"):
                others.append(row)
                continue
            key, credit = f"credit:{row.key}", True
            row = _as_positive(row)
        else:
            key, credit = row.id or row.number, False
        customer = row.customer_id or key_of(row.customer)
        account = accounts.get(key)
        if account is not None and account.customer != customer:
            key = f"{key}@{customer}"
            account = accounts.get(key)
        if account is None:
            accounts[key] = Account(key, customer, (row,), row.amount, (), credit)
        elif row not in account.parts:
            _add_instalment(account, row)
    return list(accounts.values()), others


def _as_positive(credit: Invoice) -> Invoice:
    paid, balance = credit.paid and abs(credit.paid), credit.balance and abs(credit.balance)
    return structs.replace(credit, amount=abs(credit.amount), paid=paid, balance=balance, carried_forward=0)


def _add_instalment(account: Account, row: Invoice) -> None:
    if any(part.instalment == row.instalment or part.currency != row.currency for part in account.parts):
        raise InputError(
            f"Invoice {row.number} is in the books twice, with different details. "
            "Give each row its own id or instalment number, in one currency.",
            f"請求書 {row.number} が異なる内容で重複しています。行ごとにIDか分割回を付けてください。",
        )
    parts = sorted((*account.parts, row), key=lambda part: (part.due_date or dt.date.max, part.instalment))
    account.parts = tuple(parts)
    account.amount += row.amount


def post_payments(
    payments: list[Payment], accounts: list[Account], others: list[Invoice], directory: Directory
) -> list[Loose]:
    """Adds each payment to its account, and returns those that have none."""
    if not payments:
        return []
    index = _Index(accounts, payments)
    dead = {reference: row for row in others for reference in (row.number, row.id)}
    loose: list[Loose] = []
    for payment in payments:
        if payment.credit and payment.amount < 0:
            payment = structs.replace(payment, amount=-payment.amount)
        found = index.find(payment, directory)
        if not found and payment.invoice and not payment.invoice_id and payment.invoice not in dead:
            found = index.retyped(payment.invoice, directory.mentioned(payment.customer, payment.customer_id))
        if len(found) == 1 and payment.currency in (None, found[0].parts[0].currency):
            account = found[0]
            if account.credit:  # paying a credit note out uses it up, whichever sign the books give it
                payment = structs.replace(payment, amount=abs(payment.amount))
            account.entries += (payment,)
            continue
        customer = directory.mentioned(payment.customer, payment.customer_id)
        reference = payment.invoice_id or payment.invoice
        if len(found) == 1:  # in another currency, so it cannot be netted
            loose.append(Loose(payment, found[0].customer, payment.currency, "on_account"))
        elif found:
            currency = payment.currency or found[0].invoice.currency
            loose.append(Loose(payment, customer, currency, "ambiguous_invoice"))
        elif not reference:
            loose.append(Loose(payment, customer, payment.currency, "on_account"))
        elif (row := dead.get(reference) or dead.get(payment.invoice or reference)) is None:
            if listed := index.listed(reference, customer):  # it does not say how much is for each
                currency = payment.currency or listed.invoice.currency
                loose.append(Loose(payment, listed.customer, currency, "on_account"))
            else:
                loose.append(Loose(payment, customer, payment.currency, "unknown_invoice"))
        elif row.type != "bill" and not payment.credit:  # the invoice is gone, the customer's money is not
            owner = directory.key(row.customer, row.customer_id)
            loose.append(Loose(payment, owner, payment.currency or row.currency, "on_account"))
    return loose


class _Index:
    """The accounts that these payments name."""

    def __init__(self, accounts: list[Account], payments: list[Payment]) -> None:
        self._accounts = accounts
        self.by_id: dict[str, tuple[Account, ...]] = {}
        self.by_number: dict[str, tuple[Account, ...]] = {}
        named = {payment.invoice for payment in payments}.union(payment.invoice_id for payment in payments)
        for account in accounts:
            row = account.parts[0]
            if row.number in named:
                self.by_number[row.number] = (*self.by_number.get(row.number, ()), account)
            if row.id and row.id in named:
                self.by_id[row.id] = (*self.by_id.get(row.id, ()), account)

    def find(self, payment: Payment, directory: Directory) -> tuple[Account, ...]:
        id, number = payment.invoice_id, payment.invoice
        if id:
            found = self.by_id.get(id) or tuple(
                account for account in self.by_number.get(number or id, ()) if not account.invoice.id
            )
        elif number:
            found = self.by_number.get(number) or self.by_id.get(number, ())
        else:
            return ()
        if len(found) > 1:
            found = tuple(account for account in found if not account.credit) or found
            customer = directory.mentioned(payment.customer, payment.customer_id)
            found = tuple(account for account in found if account.customer == customer) or found
        return found

    def retyped(self, number: str, customer: str) -> tuple[Account, ...]:
        """A number as a spreadsheet or a person changes it, unless the payment is another customer's."""
        found = self._by_spelling.get(spelling(number), ())
        return tuple(account for account in found if customer in ("", account.customer))

    def listed(self, numbers: str, customer: str) -> Account | None:
        """The first invoice in a cell that names several."""
        found = (self.retyped(number, customer) for number in SEPARATORS.split(numbers) if number)
        return next((accounts[0] for accounts in found if len(accounts) == 1), None)

    @cached_property
    def _by_spelling(self) -> dict[str, list[Account]]:
        found: dict[str, list[Account]] = {}
        for account in self._accounts:
            if not account.credit:
                found.setdefault(spelling(account.invoice.number), []).append(account)
        return found


def spelling(number: str) -> str:
    """The same for invoice numbers that differ only in width, case, spacing or leading zeros."""
    return name_key(number).lstrip("#0")


def post_stated(accounts: list[Account], today: dt.date) -> None:
    """Adds what the invoices' own rows say was paid, as far as no payment row explains it."""
    for account in accounts:
        row = account.parts[0]
        if len(account.parts) == 1:
            if row.status == "open" and row.paid is None and row.balance is None and row.paid_date is None:
                continue
            if len(account.entries) == 1 and account.entries[0].amount >= max(row.amount, row.paid or 0):
                continue
        _post_stated(account, today)


def _post_stated(account: Account, today: dt.date) -> None:
    stated = [(row, amount) for row in account.parts if (amount := _stated(row)) > 0]
    if not stated:
        return
    # A figure on the row is net of refunds. A status or a paid date only says that it was once paid.
    gross = all(row.paid is None and row.balance is None for row, _ in stated)
    entries = [entry for entry in account.entries if entry.amount > 0 or not gross]
    seen = max(row.seen_on or dt.date.max for row, _ in stated)
    total = sum(amount for _, amount in stated)
    # Payments made after the row was seen come on top of its figure, up to the whole amount.
    unexplained = min(
        total - sum(entry.amount for entry in entries if (entry.date or seen) <= seen),
        max(total, account.amount) - sum(entry.amount for entry in entries),
    )
    for row, amount in reversed(stated):
        if (amount := min(amount, unexplained)) > 0:
            by = min(row.seen_on or today, today)
            account.entries += (Entry(account.key, row.paid_date, amount, "stated", by),)
            unexplained -= amount


def _stated(row: Invoice) -> int:
    if row.balance is not None:
        return row.amount - row.balance
    if row.status == "paid":
        return max(row.amount, row.paid or 0)
    if row.paid is not None:
        return row.paid
    return row.amount if row.paid_date else 0
