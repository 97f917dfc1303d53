"""Which of one customer's deposits the books already record."""

import heapq
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from itertools import groupby

from .books import RECORDING_DAYS, Deposit
from .cash import Receipt
from .fits import ANY, EXACT, PLAIN, Pool
from .items import FEW, NEVER, Item, groups
from .shortfalls import withholdings

_ON_TIME = 10  # days either side of a due date
_MOST_AMOUNTS = 50  # a customer with more different amounts has none that recurs by contract
_LONGEST_TERMS = 92  # days before its due date that an invoice with no issue date may have been paid


def receipt_item(index: int, receipt: Receipt) -> Item:
    withheld = withholdings(receipt.amount, receipt.tax, receipt.currency)
    if receipt.date:
        day = receipt.date.toordinal()
        return Item(str(index), receipt.amount, day, day - RECORDING_DAYS, day + RECORDING_DAYS, withheld)
    latest = receipt.latest.toordinal() if receipt.latest else NEVER
    expected = receipt.due_date or receipt.earliest or receipt.latest
    due = expected.toordinal() if expected else NEVER
    earliest = due - _LONGEST_TERMS if receipt.due_date else 0
    if receipt.earliest:
        earliest = receipt.earliest.toordinal()
    return Item(str(index), receipt.amount, due, earliest, latest, withheld)


class Recording:
    """Pairs deposits, given in order of date, with a pool's receipts.

    `open_cost` says how well a deposit fits the customer's open invoices instead. `part_paid` has the
    keys of the receipts whose invoice is still open.
    """

    def __init__(
        self,
        deposits: Sequence[Deposit],
        pool: Pool,
        open_cost: Callable[[Deposit], int],
        *,
        dated: bool,
        part_paid: Container[str] = (),
    ) -> None:
        self._left = {deposit.key: deposit for deposit in deposits}
        self._pool = pool
        self._open_cost = open_cost
        self._dated = dated
        self._part_paid = part_paid
        self._pairs: list[tuple[Deposit, Sequence[int]]] = []

    def pairs(self) -> list[tuple[Deposit, Sequence[int]]]:
        """Each deposit that is recorded, with its receipts' positions in the pool."""
        self._pool.learn_habit([deposit.amount for deposit in self._left.values()])
        self._statements()
        self._equal_amounts()
        self._singly(EXACT)
        self._singly(PLAIN)
        self._together(PLAIN)
        self._singly(ANY)
        if self._dated:
            self._together(ANY)
        return self._pairs

    def _pair(self, paying: Sequence[Deposit], items: Sequence[int]) -> None:
        self._pool.take(items)
        self._pairs += [(self._left.pop(deposit.key), items) for deposit in paying]

    def _statements(self) -> None:
        """Sums of several receipts go first, or a single deposit would take one of their equal amounts."""
        pool = self._pool
        days = (list(same) for _, same in groupby(pool.open, lambda at: pool.items[at].due))
        totals = sorted(
            sum(pool.net(at, way) for at in same)
            for same in days
            if len(same) > 1
            for way in range(pool.ways)
        )
        amounts = {item.amount for item in pool.items}
        for deposit in [row for row in self._left.values() if row.amount not in amounts]:
            if bisect_left(totals, deposit.amount) < bisect_right(totals, deposit.amount + pool.ceiling):
                fit = pool.find(deposit.amount, deposit.date.toordinal(), ANY, deep=False)
                if fit and len(fit.items) > 1 and not self._better_open([deposit], fit.cost):
                    self._pair([deposit], fit.items)

    def _equal_amounts(self) -> None:
        for deposits, items in _by_amount(list(self._left.values()), self._pool):
            days = [deposit.date.toordinal() for deposit in deposits]
            receipts = [self._pool.items[at] for at in items]
            for deposit, item in _in_order(days, receipts, 0 if self._dated else _ON_TIME):
                self._pair([deposits[deposit]], [items[item]])

    def _singly(self, limit: int) -> None:
        for deposit in list(self._left.values()):
            fit = self._pool.find(deposit.amount, deposit.date.toordinal(), limit)
            if fit and not self._better_open([deposit], fit.cost):
                self._pair([deposit], fit.items)

    def _together(self, limit: int) -> None:
        rest = list(self._left.values())
        limit = limit if len(rest) <= FEW else EXACT
        for group in groups(len(rest) if self._pool.open else 0):
            paying = [rest[at] for at in group]
            if all(deposit.key in self._left for deposit in paying):
                first, last = paying[0].date.toordinal(), paying[-1].date.toordinal()
                total = sum(deposit.amount for deposit in paying)
                fit = self._pool.find(total, last, limit, fees=len(paying), deep=False)
                if not fit or not all(self._pool.allows(at, first, ()) for at in fit.items):
                    continue
                # Someone who pays in equal parts leaves a remainder that each of those parts fits too.
                in_parts = len(fit.items) == 1 and self._pool.items[fit.items[0]].key in self._part_paid
                if (in_parts and fit.cost <= PLAIN) or not self._better_open(paying, fit.cost + len(paying)):
                    self._pair(paying, fit.items)

    def _better_open(self, deposits: Sequence[Deposit], cost: int) -> bool:
        """Years of paid invoices add up to almost anything. A week's receipts seldom do."""
        if cost <= (PLAIN if self._dated else EXACT):
            return False
        return (all if self._dated else any)(self._open_cost(row) < cost for row in deposits)


def _by_amount(deposits: Sequence[Deposit], pool: Pool) -> list[tuple[list[Deposit], list[int]]]:
    """Each amount's deposits and receipts. A recurring amount counts those that came short too."""
    items: dict[int, list[int]] = defaultdict(list)
    for at in pool.open:
        items[pool.items[at].amount].append(at)
    recurring: dict[int, int] = {}
    if any(deposit.amount not in items for deposit in deposits):
        for amount in sorted(items, reverse=True):
            if len(items[amount]) > 1 and len(items) <= _MOST_AMOUNTS:
                nets = {amount - withheld for withheld in (0, *pool.items[items[amount][0]].withheld)}
                recurring |= {net - fee: amount for net in nets for fee in (0, *pool.usual_fees)}
    equal: dict[int, list[Deposit]] = defaultdict(list)
    for deposit in deposits:
        exact = (amount for amount in (deposit.amount + pool.habit, deposit.amount) if amount in items)
        if amount := next(exact, None) or recurring.get(deposit.amount):
            equal[amount].append(deposit)
    return [(theirs, items[amount]) for amount, theirs in equal.items()]


def _in_order(days: list[int], items: list[Item], on_time: int) -> list[tuple[int, int]]:
    """Pairs as many as can be, in order. Spare deposits and spare receipts are the ones furthest off."""
    everyone, everything = range(len(days)), range(len(items))
    pairs = _most_pairs(days, everyone, items, everything)
    if len(pairs) < len(days):
        first = _most_pairs(days, everyone, items, everything, on_time)
        unpaired = sorted(set(everything) - set(first.values()))
        second = _most_pairs(days, [at for at in everyone if at not in first], items, unpaired)
        if len(first) + len(second) == len(pairs):
            pairs = _most_pairs(days, sorted(first | second), items, everything)
    if len(pairs) < len(items):
        _move_nearer(pairs, days, items)
    return list(pairs.items())


def _most_pairs(
    days: list[int], deposits: Sequence[int], items: list[Item], receipts: Sequence[int], within: int = NEVER
) -> dict[int, int]:
    """Each deposit in turn takes the receipt whose last possible day comes first, which pairs the most."""
    windows = [
        (max(items[at].earliest, items[at].due - within), min(items[at].latest, items[at].due + within), at)
        for at in receipts
    ]
    windows.sort(reverse=True)
    begun: list[tuple[int, int]] = []
    pairs: dict[int, int] = {}
    for deposit in deposits:
        while windows and windows[-1][0] <= days[deposit]:
            heapq.heappush(begun, windows.pop()[1:])
        while begun and begun[0][0] < days[deposit]:
            heapq.heappop(begun)
        if begun:
            pairs[deposit] = heapq.heappop(begun)[1]
    return pairs


def _move_nearer(pairs: dict[int, int], days: list[int], items: list[Item]) -> None:
    """A statement of three months pays the last three of a year's invoices, not the first three."""
    used = set(pairs.values())
    before = len(items)
    for deposit in sorted(pairs, reverse=True):
        day, now = days[deposit], pairs[deposit]
        middle = bisect_left(items, day, hi=before, key=lambda item: item.due)
        spare = (
            at
            for at in range(max(middle - 8, now + 1), min(middle + 8, before))
            if at not in used and items[at].earliest <= day <= items[at].latest
        )
        best = min((now, *spare), key=lambda at: (abs(items[at].due - day), -at))
        used.remove(now)
        used.add(best)
        pairs[deposit] = before = best
