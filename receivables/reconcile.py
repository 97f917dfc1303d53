"""The bank statement against the books: which deposits are unapplied, and whose they are."""

import datetime as dt
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec import Struct

from .books import RECORDING_DAYS, Deposit
from .cash import Debt, Fund, Receipt
from .customers import Directory
from .fits import ANY, PLAIN, Pool
from .identify import Identity, Payers, is_cut
from .matching import Accounts, earliest_day
from .memory import Memory
from .nonsales import NonSales
from .payers import Name, parse, width
from .policy import Policy
from .recording import receipt_item, record
from .references import Numbers, has_digits
from .shortfalls import USUAL_YEN_FEES

_MOST_CANDIDATES = 24
_MOST_PROPOSED = 3
_NEAR_DUE = 45  # days from its due date within which an unnamed payer may have paid an undated receipt
_LONG_AGO = 90  # days past its due date after which an undated receipt yields to an open invoice


class Reconciliation(Struct):
    funds: list[Fund]  # the deposits that are unapplied, oldest first
    dates: dict[int, dt.date]  # an undated receipt's index, and the date of the deposit that paid it


def reconcile(
    deposits: Sequence[Deposit],
    receipts: Sequence[Receipt],
    debts: Sequence[Debt],
    directory: Directory,
    memory: Memory,
    policy: Policy,
) -> Reconciliation:
    """Sets aside what is no sale and what the books record. A receipt explains only one deposit."""
    deposits = sorted((row for row in deposits if row.amount > 0), key=lambda row: (row.date, row.key))
    if not deposits:
        return Reconciliation([], {})
    return _Statement(deposits, receipts, debts, directory, memory, policy).reconciled()


class _Statement:
    def __init__(
        self,
        deposits: list[Deposit],
        receipts: Sequence[Receipt],
        debts: Sequence[Debt],
        directory: Directory,
        memory: Memory,
        policy: Policy,
    ) -> None:
        self._left = {deposit.key: deposit for deposit in deposits}
        self._first_day = deposits[0].date.toordinal()
        self._debts = debts
        self._policy = policy
        self._accounts = Accounts(debts, memory, policy)
        self._payers = Payers(directory, memory.payers)
        self._names: dict[str, Name] = {text: parse(text) for text in {row.payer for row in deposits}}
        self._who: dict[str, Identity] = {}  # by deposit
        self._dates: dict[int, dt.date] = {}
        self._receipts = receipts
        self._unexplained: dict[tuple[str, str], set[int]] = defaultdict(set)
        for index, receipt in enumerate(receipts):
            self._unexplained[receipt.customer, receipt.currency].add(index)

    def reconciled(self) -> Reconciliation:
        self._identify()
        self._record_named()
        self._learn_from_history()
        self._record_unnamed()
        return Reconciliation([self._fund(deposit) for deposit in self._left.values()], self._dates)

    def _identify(self) -> None:
        others = NonSales(self._policy)
        widest = max(map(width, self._names))
        cut = {text: is_cut(width(text), widest) for text in self._names}
        known = {text: self._payers.by_name(text, name, cut=cut[text]) for text, name in self._names.items()}
        read: dict[str, Identity] = {}
        for deposit in list(self._left.values()):
            text, name = deposit.payer, self._names[deposit.payer]
            who = known[text]
            if who.basis != "remembered" and others.listed(name):
                del self._left[deposit.key]
                continue
            if not who.basis and others.worded(text, name, deposit.memo) and not self._quoted(deposit):
                del self._left[deposit.key]
                continue
            if not who.basis:
                if text not in read:
                    read[text] = self._payers.by_reading(text, name, cut=cut[text])
                who = read[text] if read[text].basis or not who.customers else who
            if not who.basis and others.own(name, cut=cut[text]):
                del self._left[deposit.key]
                continue
            self._who[deposit.key] = who if _owner(who) else self._by_memo(deposit, who)

    @cached_property
    def _numbers(self) -> Numbers[Debt]:
        return Numbers((debt.number, debt) for debt in self._debts)

    def _quoted(self, deposit: Deposit) -> list[Debt]:
        """The open invoices that a deposit names: distinctly, or by bare digits that its amount bears out."""
        text = f"{deposit.payer} {deposit.memo or ''}"
        if not has_digits(text):
            return []
        quoted = [pair for pair in self._numbers.quoted(text) if self._may_pay(deposit, pair[0])]
        total = sum({debt.key: debt.outstanding for debt, _ in quoted}.values())
        ceiling = self._policy.fee_ceiling(deposit.currency)
        return [
            debt
            for debt, distinct in quoted
            if distinct or any(0 <= owed - deposit.amount <= ceiling for owed in (debt.outstanding, total))
        ]

    def _may_pay(self, deposit: Deposit, debt: Debt) -> bool:
        return (
            debt.currency == deposit.currency
            and earliest_day(debt) <= deposit.date.toordinal()
            and debt.key not in self._accounts.rejected.get(deposit.key, ())
        )

    def _by_memo(self, deposit: Deposit, who: Identity) -> Identity:
        customers = {debt.customer for debt in self._quoted(deposit)}
        if who.basis:
            customers &= set(who.customers)
        if len(customers) == 1:
            return Identity(tuple(customers), "memo")
        # Some statements put only the kind of transfer in the payer's column, and the name in the memo.
        if deposit.memo and not who.customers:
            named = self._payers.by_name(deposit.memo, parse(deposit.memo), cut=False)
            if _owner(named):
                return Identity(named.customers, "memo")
        return who

    def _record_named(self, deposits: Iterable[Deposit] | None = None) -> None:
        theirs: dict[tuple[str, str], list[Deposit]] = defaultdict(list)
        for deposit in self._left.values() if deposits is None else deposits:
            if customer := _owner(self._who[deposit.key]):
                theirs[customer, deposit.currency].append(deposit)
        for account, rows in theirs.items():
            self._record(account, rows)

    def _record(self, account: tuple[str, str], deposits: list[Deposit]) -> None:
        unexplained = self._unexplained.get(account, ())
        self._pair(account, deposits, [at for at in unexplained if self._receipts[at].date], dated=True)
        undated = [at for at in unexplained if not self._receipts[at].date]
        if not undated:
            return
        deposits = [row for row in deposits if row.key in self._left and not self._quoted(row)]
        old = {at for at in undated if self._long_ago(self._receipts[at])}
        self._pair(account, deposits, [at for at in undated if at not in old], dated=False)
        if old:
            spare = [
                row for row in deposits if row.key in self._left and not self._fits(row, account[0], PLAIN)
            ]
            self._pair(account, spare, list(old), dated=False)

    def _long_ago(self, receipt: Receipt) -> bool:
        """It was most likely paid before the statement begins."""
        return bool(receipt.due_date and receipt.due_date.toordinal() + _LONG_AGO < self._first_day)

    def _pair(
        self, account: tuple[str, str], deposits: list[Deposit], indexes: list[int], *, dated: bool
    ) -> None:
        if not deposits or not indexes:
            return
        items = [receipt_item(at, self._receipts[at]) for at in indexes]
        items.sort(key=lambda i: (i.due, i.earliest, self._receipts[int(i.key)].number, i.amount, i.latest))
        pool = Pool(items, account[1], self._policy.fee_ceiling(account[1]), nearest=True)
        for deposit, paid in record(deposits, pool, dated=dated):
            del self._left[deposit.key]
            for index in (int(items[at].key) for at in paid):
                self._unexplained[account].discard(index)
                if not dated:
                    self._dates[index] = deposit.date

    def _recorded_amounts(self) -> dict[tuple[str, int, bool], list[tuple[int, str]]]:
        """Unexplained receipts, and each customer's total for a day, by currency, amount and whether dated."""
        amounts: dict[tuple[str, int, bool], list[tuple[int, str]]] = defaultdict(list)
        for (customer, currency), indexes in self._unexplained.items():
            days: dict[tuple[int, bool], list[int]] = defaultdict(list)
            for receipt in (self._receipts[at] for at in indexes):
                if day := receipt.date or receipt.due_date:
                    days[day.toordinal(), receipt.date is not None].append(receipt.amount)
            for (day, dated), paid in days.items():
                for amount in {*paid, sum(paid)}:
                    amounts[currency, amount, dated].append((day, customer))
        for rows in amounts.values():
            rows.sort()
        return amounts

    def _witnesses(
        self, deposit: Deposit, amounts: dict[tuple[str, int, bool], list[tuple[int, str]]], *, dated: bool
    ) -> list[str]:
        """Customers with an unexplained receipt of this amount, or else of a fee more, the nearest first."""
        day, reach = deposit.date.toordinal(), RECORDING_DAYS if dated else _NEAR_DUE
        for fees in ((0,), self._fees(deposit.currency)):
            near: list[tuple[int, str]] = []
            for fee in fees:
                if rows := amounts.get((deposit.currency, deposit.amount + fee, dated)):
                    start = max(bisect_left(rows, (day,)) - _MOST_CANDIDATES, 0)
                    near += [(abs(on - day), who) for on, who in rows[start : start + 2 * _MOST_CANDIDATES]]
            if found := [customer for distance, customer in sorted(near) if distance <= reach]:
                return list(dict.fromkeys(found))
        return []

    def _fees(self, currency: str) -> list[int]:
        ceiling = self._policy.fee_ceiling(currency) if currency == "JPY" else 0
        return [fee for fee in USUAL_YEN_FEES if fee <= ceiling]

    def _unnamed(self) -> list[Deposit]:
        return [deposit for deposit in self._left.values() if not _owner(self._who[deposit.key])]

    def _learn_from_history(self) -> None:
        """A payer is the one customer whose receipts keep agreeing with its deposits."""
        payers: dict[tuple[str, str], list[Deposit]] = defaultdict(list)
        for deposit in self._unnamed():
            if (name := self._names[deposit.payer]).key:
                payers[name.key, name.form].append(deposit)
        amounts = self._recorded_amounts() if payers else {}
        learnt: list[Deposit] = []
        for deposits in payers.values():
            if customer := self._usual_customer(deposits, amounts):
                self._who |= {deposit.key: Identity((customer,), "history") for deposit in deposits}
                learnt += deposits
        self._record_named(sorted(learnt, key=lambda row: (row.date, row.key)))

    def _usual_customer(
        self, deposits: list[Deposit], amounts: dict[tuple[str, int, bool], list[tuple[int, str]]]
    ) -> str:
        who, name = self._who[deposits[0].key], self._names[deposits[0].payer]
        votes: Counter[str] = Counter()
        dated: set[str] = set()
        voters = 0
        for deposit in deposits:
            witnesses = self._witnesses(deposit, amounts, dated=True)
            dated.update(witnesses)
            witnesses = witnesses or self._witnesses(deposit, amounts, dated=False)
            witnesses = [key for key in witnesses if key and (not who.basis or key in who.customers)]
            votes.update(witnesses)
            voters += bool(witnesses)
        most = max(votes.values(), default=0)
        if most < 0.75 * voters:
            return ""  # it pays for several customers, as a card company or a parent does
        leaders = [key for key, count in votes.items() if count == most]
        alike = [key for key in leaders if key in who.customers or self._payers.resembles(name, key)]
        if len(alike) == 1:
            return alike[0]
        enough = len(leaders) == 1 and (most >= 2 or leaders[0] in dated) and 3 * most >= len(deposits)
        return leaders[0] if enough else ""

    def _record_unnamed(self) -> None:
        unnamed = self._unnamed()
        amounts = self._recorded_amounts() if unnamed else {}
        tries: dict[str, list[str]] = {}
        for deposit in unnamed:
            who = self._who[deposit.key]
            tries[deposit.key] = (
                list(who.customers) if who.basis else self._witnesses(deposit, amounts, dated=True)
            )
        for turn in range(max(map(len, tries.values()), default=0)):
            theirs: dict[tuple[str, str], list[Deposit]] = defaultdict(list)
            for deposit in unnamed:
                if deposit.key in self._left and turn < len(tries[deposit.key]):
                    theirs[tries[deposit.key][turn], deposit.currency].append(deposit)
            for account, rows in theirs.items():
                self._record(account, rows)

    def _fits(self, deposit: Deposit, customer: str, limit: int) -> bool:
        account = self._accounts.of(customer, deposit.currency)
        return bool(account and account.find(_as_fund(deposit), limit))

    @cached_property
    def _owing(self) -> dict[tuple[str, int], list[Debt]]:
        owing: dict[tuple[str, int], list[Debt]] = defaultdict(list)
        for debt in sorted(self._debts, key=lambda debt: (earliest_day(debt), debt.key)):
            owing[debt.currency, debt.outstanding].append(debt)
        return owing

    def _fund(self, deposit: Deposit) -> Fund:
        who = self._who[deposit.key]
        if customer := _owner(who):
            return _as_fund(deposit, Identity((customer,), who.basis))
        for limit in (PLAIN, ANY):
            if fitting := tuple(key for key in who.customers if self._fits(deposit, key, limit)):
                return _as_fund(deposit, Identity(fitting, who.basis or "amount"))
        if who.basis:
            return _as_fund(deposit, who)
        return _as_fund(deposit, Identity(self._by_amount(deposit), "amount"))

    def _by_amount(self, deposit: Deposit) -> tuple[str, ...]:
        """The few customers who owe just this amount, or else a fee more."""
        name = self._names[deposit.payer]
        for fees in ((0,), self._fees(deposit.currency)):
            owing = (self._owing.get((deposit.currency, deposit.amount + fee), []) for fee in fees)
            debts = (debt for equal in owing for debt in equal[:_MOST_CANDIDATES])
            if customers := sorted({debt.customer for debt in debts if self._may_pay(deposit, debt)}):
                customers = [key for key in customers if self._payers.resembles(name, key)] or customers
                return tuple(customers) if len(customers) <= _MOST_PROPOSED else ()
        return ()


def _owner(who: Identity) -> str:
    return who.customers[0] if who.basis and len(who.customers) == 1 else ""


def _as_fund(deposit: Deposit, who: Identity = Identity()) -> Fund:
    customer = _owner(who)
    return Fund(
        "deposit",
        deposit.key,
        deposit.date,
        deposit.currency,
        deposit.amount,
        deposit.payer,
        customer,
        who.basis if customer else "",
        () if customer else who.customers,
        deposit.memo or "",
    )
