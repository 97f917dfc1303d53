"""The bank statement against the books: which deposits are unapplied, and whose they are."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from msgspec import Struct, field

from .books import Deposit
from .cash import Debt, Fund, Receipt
from .customers import Directory
from .fits import PLAIN, Pool
from .history import History
from .identify import Identity, Payers, is_cut
from .items import Item
from .memory import Memory
from .nonsales import NonSales
from .payers import parse, width
from .policy import Policy
from .proposals import Proposals, as_fund
from .recording import Recording, receipt_item
from .reversals import standing

# An undated receipt that was due before the statement begins may have been paid before it too. So a
# deposit this many days past its due date goes to an open invoice first; sooner, if its amount recurs.
_LONG_AFTER = 90
_LONG_AFTER_RECURRING = 45
_LATE = 15  # days


class Reconciliation(Struct):
    funds: list[Fund]  # the deposits that are unapplied, oldest first
    dates: dict[int, dt.date]  # an undated receipt's index, and the date of the deposit that paid it
    # Deposits that count as recorded, but only if their payer is always a month late. They are not
    # unapplied; matched along with the funds, they keep an equal open invoice from being chased.
    doubtful: list[Fund] = field(default_factory=list[Fund])


def reconcile(
    deposits: Sequence[Deposit],
    receipts: Sequence[Receipt],
    debts: Sequence[Debt],
    directory: Directory,
    memory: Memory,
    policy: Policy,
) -> Reconciliation:
    """Sets aside what is no sale and what the books record. A receipt explains only one deposit."""
    deposits = standing(deposits)
    if not deposits:
        return Reconciliation([], {})
    payers = Payers(directory, memory.payers)
    owing = {(debt.customer, debt.number) for debt in debts}
    part_paid = {str(at) for at, row in enumerate(receipts) if (row.customer, row.number) in owing}
    proposals = Proposals(debts, payers, memory, policy)
    return _Statement(deposits, receipts, part_paid, payers, proposals, policy).reconciled()


class _Statement:
    def __init__(
        self,
        deposits: list[Deposit],
        receipts: Sequence[Receipt],
        part_paid: set[str],
        payers: Payers,
        proposals: Proposals,
        policy: Policy,
    ) -> None:
        self._left = {deposit.key: deposit for deposit in deposits}
        self._first_day = deposits[0].date
        self._receipts = receipts
        self._part_paid = part_paid
        self._payers = payers
        self._proposals = proposals
        self._policy = policy
        self._names = {text: parse(text) for text in {row.payer for row in deposits}}
        self._who: dict[str, Identity] = {}  # by deposit
        self._found = Reconciliation([], {})
        self._unexplained: dict[tuple[str, str], set[int]] = defaultdict(set)
        self._proven: set[tuple[str, str]] = set()  # payers, and the customers they were recorded for
        self._lateness: Counter[str] = Counter()  # by customer: late receipts less timely ones
        for index, receipt in enumerate(receipts):
            if receipt.date and receipt.due_date:
                self._lateness[receipt.customer] += (
                    1 if (receipt.date - receipt.due_date).days >= _LATE else -1
                )
            self._unexplained[receipt.customer, receipt.currency].add(index)

    def reconciled(self) -> Reconciliation:
        self._identify()
        self._record(
            (row, self._who[row.key].owner) for row in self._left.values() if self._who[row.key].owner
        )
        self._record_among(
            {key: who.customers for key, who in self._who.items() if who.basis and not who.owner}
        )
        self._learn_from_history()
        self._record_unnamed()
        self._found.funds = [self._fund(deposit) for deposit in self._left.values()]
        return self._found

    def _fund(self, deposit: Deposit) -> Fund:
        fund = self._proposals.fund(deposit, self._names[deposit.payer], self._who[deposit.key])
        if fund.basis == "reading" and (deposit.payer, fund.customer) in self._proven:
            fund.basis = "history"
        fund.late_payer = self._lateness[fund.customer] > 0
        return fund

    def _identify(self) -> None:
        others = NonSales(self._policy)
        widest = max(map(width, self._names))
        cut = {text: is_cut(width(text), widest) for text in self._names}
        known = {text: self._payers.identify(text, name, cut=cut[text]) for text, name in self._names.items()}
        for deposit in list(self._left.values()):
            text, name, who = deposit.payer, self._names[deposit.payer], known[deposit.payer]
            if (who.basis != "remembered" and others.listed(name)) or (
                not who.basis
                and (others.worded(text, name, deposit.memo) or others.own(name, cut=cut[text]))
                and not self._proposals.quoted(deposit)
            ):
                del self._left[deposit.key]
            else:
                self._who[deposit.key] = who if who.owner else self._proposals.by_memo(deposit, who)

    def _learn_from_history(self) -> None:
        payers: dict[tuple[str, str], list[Deposit]] = defaultdict(list)
        for deposit in self._unnamed():
            if (name := self._names[deposit.payer]).key:
                payers[name.key, name.form].append(deposit)
        if not payers:
            return
        history = self._history()
        for deposits in payers.values():
            if customer := history.usual_customer(deposits, partial(self._resembles, deposits[0])):
                self._who |= {deposit.key: Identity((customer,), "history") for deposit in deposits}
        learnt = (row for row in self._left.values() if self._who[row.key].basis == "history")
        self._record((row, self._who[row.key].owner) for row in learnt)

    def _resembles(self, deposit: Deposit, customer: str) -> bool:
        name, alike = self._names[deposit.payer], self._who[deposit.key].customers
        return customer in alike or self._payers.resembles(name, customer)

    def _record_unnamed(self) -> None:
        if unnamed := self._unnamed():
            history = self._history()
            self._record_among({row.key: tuple(history.witnesses(row)) for row in unnamed}, undated=False)
        # A payment whose invoice is not in the books has no customer, so it may be anybody's deposit.
        self._record(((row, "") for row in self._left.values()), undated=False)

    def _unnamed(self) -> list[Deposit]:
        return [deposit for deposit in self._left.values() if not self._who[deposit.key].basis]

    def _history(self) -> History:
        return History(
            (self._receipts[at] for theirs in self._unexplained.values() for at in theirs), self._policy
        )

    def _record_among(self, candidates: dict[str, tuple[str, ...]], *, undated: bool = True) -> None:
        """Tries each deposit against its first candidate, then what is left against the next."""
        for turn in range(max(map(len, candidates.values()), default=0)):
            tries = ((key, keys[turn]) for key, keys in candidates.items() if turn < len(keys))
            self._record(((self._left[key], who) for key, who in tries if key in self._left), undated=undated)

    def _record(self, deposits: Iterable[tuple[Deposit, str]], *, undated: bool = True) -> None:
        accounts: dict[tuple[str, str], list[Deposit]] = defaultdict(list)
        for deposit, customer in deposits:
            accounts[customer, deposit.currency].append(deposit)
        for account, theirs in accounts.items():
            receipts = self._unexplained.get(account, ())
            self._pair(account, theirs, self._items(at for at in receipts if self._receipts[at].date))
            if undated and (indexes := [at for at in receipts if not self._receipts[at].date]):
                self._record_undated(account, [row for row in theirs if row.key in self._left], indexes)

    def _record_undated(self, account: tuple[str, str], deposits: list[Deposit], indexes: list[int]) -> None:
        deposits = [deposit for deposit in deposits if not self._proposals.quoted(deposit)]
        items = self._items(indexes)
        amounts = Counter(item.amount for item in items)
        for item in items:
            if item.due < self._first_day.toordinal() + _LATE:
                patience = _LONG_AFTER_RECURRING if amounts[item.amount] > 2 else _LONG_AFTER
                item.latest = min(item.latest, item.due + patience)
        pairs = self._pair(account, deposits, items)
        indexes = [at for at in indexes if at in self._unexplained[account]]
        self._doubt_late_payer(account[0], pairs, {self._receipts[at].amount for at in indexes})
        left = (deposit for deposit in deposits if deposit.key in self._left)
        if indexes and (spare := [row for row in left if self._open_cost(account[0], row) > PLAIN]):
            self._pair(account, spare, self._items(indexes))

    def _open_cost(self, customer: str, deposit: Deposit) -> int:
        who = self._who[deposit.key]
        return min(
            self._proposals.cost(deposit, key) for key in (customer, *(who.customers if who.basis else ()))
        )

    def _items(self, indexes: Iterable[int]) -> list[Item]:
        items = [receipt_item(at, self._receipts[at]) for at in indexes]
        items.sort(key=lambda i: (i.due, i.earliest, self._receipts[int(i.key)].number, i.amount, i.latest))
        return items

    def _doubt_late_payer(self, customer: str, pairs: list[tuple[Deposit, int]], recurring: set[int]) -> None:
        series: dict[int, list[tuple[Deposit, Receipt]]] = defaultdict(list)
        for deposit, index in pairs:
            if (receipt := self._receipts[index]).amount in recurring:
                series[receipt.amount].append((deposit, receipt))
        for paid in series.values():
            last = max((deposit for deposit, _ in paid), key=lambda deposit: (deposit.date, deposit.key))
            first_due = min(receipt.due_date or dt.date.max for _, receipt in paid)
            late = sum((row.date - (receipt.due_date or row.date)).days >= _LATE for row, receipt in paid)
            if len(paid) > 1 and first_due < self._first_day and 2 * late > len(paid):
                self._found.doubtful.append(as_fund(last, Identity((customer,), "amount")))

    def _pair(
        self, account: tuple[str, str], deposits: list[Deposit], items: list[Item]
    ) -> list[tuple[Deposit, int]]:
        """Takes out the deposits that these receipts explain. The receipts are all dated, or all undated."""
        if not deposits or not items:
            return []
        customer, currency = account
        pool = Pool(items, currency, self._policy.fee_ceiling(currency), nearest=True)
        dated = self._receipts[int(items[0].key)].date is not None
        recording = Recording(
            deposits, pool, partial(self._open_cost, customer), dated=dated, part_paid=self._part_paid
        )
        pairs = [(deposit, int(items[at].key)) for deposit, paid in recording.pairs() for at in paid]
        for deposit, index in pairs:
            self._left.pop(deposit.key, None)
            self._unexplained[account].discard(index)
            self._proven.add((deposit.payer, customer))
            if not dated:
                self._found.dates[index] = deposit.date
        return pairs
