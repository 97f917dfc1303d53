"""One reading of the books, worked up so that it can say what was owed on any day."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import attrgetter

from msgspec import Struct, structs

from .accounts import Account, Entry, Loose, open_accounts, post_payments, post_stated
from .balances import Balances, Open
from .books import Books, Customer, Payment, Query
from .carried import Chain, add_chain, credit_previous, split_chains
from .cash import Debt, Fund, Receipt
from .confirmed import following, post_confirmations, used_funds, without_confirmed
from .customers import Directory
from .memory import Memory
from .policy import Policy
lazy from .reconcile import reconcile
lazy from .reversals import standing


class Reading(Struct):
    """Everything that an amount depends on. A stored format."""

    query: Query
    books: Books
    memory: Memory


class Position:
    def __init__(self, reading: Reading, policy: Policy, today: dt.date) -> None:
        self.books, self.policy, self.today = reading.books, policy, today
        named = set(map(attrgetter("customer", "customer_id"), self.books.invoices))
        invoiced = [Customer(*pair) for pair in sorted(named, key=lambda pair: (pair[0], pair[1] or ""))]
        self.directory = Directory([*self.books.customers, *invoiced])
        self.accounts, others = open_accounts(self.books.invoices, self.directory)
        self.memory = following(reading.memory, self.accounts)
        loose = post_payments(self.books.payments, self.accounts, others, self.directory)
        credit_previous(self.accounts)
        post_stated(self.accounts, today)
        self._banked = standing(self.books.deposits) if self.books.deposits else []
        taken_back = {row.key for row in self.books.deposits} - {row.key for row in self._banked}
        confirmations = [each for each in self.memory.confirmations if each.fund not in taken_back]
        self._recorded = post_confirmations(self.accounts, confirmations)
        self.loose = self._with_currency(without_confirmed(loose, confirmations))
        self._used = used_funds(confirmations)
        self._balances: dict[tuple[dt.date, bool], Balances] = {}
        self._reconciled: tuple[list[Fund], list[Fund]] | None = None if self.books.deposits else ([], [])
        if self.books.deposits and any(e.date is None for account in self.accounts for e in account.entries):
            self._statement()  # it dates those payments, which changes what was owed on earlier days

    @property
    def doubtful(self) -> list[Fund]:
        """Deposits that count as recorded, so they are not unapplied, yet may be for an open invoice."""
        return self._statement()[1]

    def _statement(self) -> tuple[list[Fund], list[Fund]]:
        self._reconciled = self._reconciled or self._reconcile()
        return self._reconciled

    def on(self, day: dt.date, *, undated_paid: bool = True) -> Balances:
        if (day, undated_paid) not in self._balances:
            balances = self._balances[day, undated_paid] = Balances(day, undated_paid)
            alone, chains = self._chains
            balances.add(alone)
            for chain in chains:
                add_chain(balances, chain)
        return self._balances[day, undated_paid]

    @property
    def now(self) -> Balances:
        """After all that the books know, whatever its date."""
        return self.on(dt.date.max)

    @property
    def usual_currency(self) -> str | None:
        billed = (row.currency for row in self.books.invoices)
        return self.policy.currency or self.books.currency or min(billed, default=None)

    @property
    def has_chains(self) -> bool:
        return bool(self._chains[1])

    @cached_property
    def _chains(self) -> tuple[list[Account], list[Chain]]:
        return split_chains(self.accounts)

    @cached_property
    def _undated(self) -> list[tuple[Account, Entry]]:
        return [
            (account, entry) for account in self.accounts for entry in account.entries if entry.date is None
        ]

    def recorded(self, account: Account) -> int:
        """What the books themselves show as paid, without any confirmation."""
        return self._recorded.get(account.key, account.recorded)

    def undated_after(self, day: dt.date) -> list[Account]:
        """Accounts that existed on that day, with a payment that may have come before or after it."""
        return [
            account
            for account, entry in self._undated
            if entry.by > day and (account.invoice.issue_date or day) <= day
        ]

    def funds(self, balances: Balances) -> list[Fund]:
        """The money that was unapplied at the end of that day, oldest first."""
        funds = [*self._on_account(), *(_surplus(*pair, balances) for pair in balances.surplus)]
        funds = [_less(fund, self._used[fund.key]) for fund in funds] + self._statement()[0]
        funds = [fund for fund in funds if fund.amount and (fund.date or balances.day) <= balances.day]
        return _net_of_refunds(sorted(funds, key=lambda fund: (fund.date or dt.date.min, fund.key)))

    def _on_account(self) -> Iterator[Fund]:
        for item in self.loose:
            if item.why == "on_account":
                row = item.payment
                kind = "credit" if row.credit else "payment"
                text = row.invoice or ""
                yield Fund(
                    kind, item.key, row.date, item.currency or "", row.amount, text, item.customer, memo=text
                )

    def _with_currency(self, loose: list[Loose]) -> list[Loose]:
        if all(item.currency for item in loose):
            return loose
        billed = {account.customer: account.invoice.currency for account in self.accounts}
        usual = self.usual_currency or "XXX"
        return [structs.replace(i, currency=i.currency or billed.get(i.customer, usual)) for i in loose]

    def _reconcile(self) -> tuple[list[Fund], list[Fund]]:
        """Finds the deposits that the books do not record, and dates the payments that they only state."""
        deposits = [
            structs.replace(deposit, amount=left)
            for deposit in self._banked
            if (left := deposit.amount - self._used[deposit.key]) > 0
        ]
        cash = [
            (account, entry)
            for account in self.accounts
            for entry in account.entries
            if entry.amount > 0 and not account.credit and _is_recorded_cash(entry)
        ]
        receipts = [_receipt(account, entry) for account, entry in cash] + [
            Receipt(item.customer, item.currency or "", item.payment.amount, item.payment.date)
            for item in self.loose
            if item.payment.amount > 0 and not item.payment.credit
        ]
        found = reconcile(deposits, receipts, debts(self.now.open), self.directory, self.memory, self.policy)
        for index, day in found.dates.items():
            cash[index][1].date = day
        return found.funds, found.doubtful


def debts(items: Iterable[Open]) -> list[Debt]:
    """One per invoice, whatever its instalments."""
    grouped: dict[str, list[Open]] = defaultdict(list)
    for item in items:
        grouped[item.account.key].append(item)
    return [_debt(group) for group in grouped.values()]


def _debt(items: list[Open]) -> Debt:
    account, row = items[0].account, items[0].part
    parts = tuple(item.outstanding for item in items)
    split = len(account.parts) > 1
    amount, tax = (account.amount, None) if split else (items[0].amount, row.tax)
    return Debt(
        *(account.key, row.number, account.customer, row.currency, sum(parts), amount, tax),
        *(row.issue_date, row.due_date, parts if split else (), any(part.disputed for part in account.parts)),
    )


def _is_recorded_cash(entry: Payment | Entry) -> bool:
    return entry.kind == "stated" if isinstance(entry, Entry) else not entry.credit


def _receipt(account: Account, entry: Payment | Entry) -> Receipt:
    row = account.invoice
    latest = entry.by if isinstance(entry, Entry) else None
    return Receipt(
        *(account.customer, row.currency, entry.amount, entry.date, row.number),
        *(row.issue_date, latest, row.due_date, row.tax),
    )


def _surplus(account: Account, amount: int, balances: Balances) -> Fund:
    row = account.invoice
    if account.credit:
        kind, key, day = "credit", account.key, row.issue_date or row.due_date
    else:
        days = [entry.date for entry in account.entries if entry.date and entry.date <= balances.day]
        kind, key, day = "overpayment", f"overpaid:{account.key}", max(days, default=None)
    return Fund(kind, key, day, row.currency, amount, row.number, account.customer)


def _less(fund: Fund, used: int) -> Fund:
    return structs.replace(fund, amount=max(0, fund.amount - used)) if used else fund


def _net_of_refunds(funds: list[Fund]) -> list[Fund]:
    """A refund that names no invoice gives back the customer's unapplied money, oldest first."""
    refunds: dict[tuple[str, str], list[Fund]] = defaultdict(list)
    for fund in funds:
        if fund.amount < 0:
            refunds[fund.customer, fund.currency].append(structs.replace(fund))
    kept: list[Fund] = []
    for fund in funds:
        for refund in refunds.get((fund.customer, fund.currency), ()) if fund.amount > 0 else ():
            returned = min(fund.amount, -refund.amount)
            fund = _less(fund, returned)
            refund.amount += returned
        if fund.amount > 0:
            kept.append(fund)
    return kept + [refund for group in refunds.values() for refund in group if refund.amount]
