"""Which of one customer's deposits the books already record."""

import heapq
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from .books import RECORDING_DAYS, Deposit
from .cash import Receipt
from .fits import ANY, EXACT, LIMITS, NEVER, PLAIN, Item, Pool, groups
from .shortfalls import withholdings

_ON_TIME = 10  # days either side of a due date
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


def record(deposits: Sequence[Deposit], pool: Pool, *, dated: bool) -> list[tuple[Deposit, Sequence[int]]]:
    """Pairs deposits, given in order of date, with the pool's receipts, and takes those from it."""
    pairs: list[tuple[Deposit, Sequence[int]]] = []
    spent: set[str] = set()

    def pair(paying: Sequence[Deposit], items: Sequence[int]) -> None:
        pool.take(items)
        pairs.extend((deposit, items) for deposit in paying)
        spent.update(deposit.key for deposit in paying)

    for equal, items in _by_amount(deposits, pool):
        days = [deposit.date.toordinal() for deposit in equal]
        for deposit, item in _in_order(days, [pool.items[at] for at in items], 0 if dated else _ON_TIME):
            pair([equal[deposit]], [items[item]])
    for limit in LIMITS:
        for deposit in deposits:
            if deposit.key not in spent:
                fit = pool.find(deposit.amount, deposit.date.toordinal(), limit)
                # Years of paid invoices add up to almost anything, where a week's receipts do not.
                if fit and (dated or not fit.chance):
                    pair([deposit], fit.items)
    for limit in (EXACT, ANY if dated else PLAIN):
        rest = [deposit for deposit in deposits if deposit.key not in spent]
        for group in groups(len(rest) if pool.open else 0):
            paying = [rest[at] for at in group]
            if spent.isdisjoint(deposit.key for deposit in paying):
                total = sum(deposit.amount for deposit in paying)
                fit = pool.find(total, paying[-1].date.toordinal(), limit, fees=len(paying), deep=False)
                first = paying[0].date.toordinal()
                if fit and all(pool.allows(at, first, ()) for at in fit.items):
                    pair(paying, fit.items)
    return pairs


def _by_amount(deposits: Sequence[Deposit], pool: Pool) -> list[tuple[list[Deposit], list[int]]]:
    """Each amount's deposits and receipts. A recurring amount counts those that came short too."""
    items: dict[int, list[int]] = defaultdict(list)
    for at in pool.open:
        items[pool.items[at].amount].append(at)
    recurring: dict[int, int] = {}
    if any(deposit.amount not in items for deposit in deposits):
        for amount in sorted(items, reverse=True):
            if len(items[amount]) > 1 and len(items) <= 50:
                nets = {amount - withheld for withheld in (0, *pool.items[items[amount][0]].withheld)}
                recurring |= {net - fee: amount for net in nets for fee in (0, *pool.usual_fees)}
    equal: dict[int, list[Deposit]] = defaultdict(list)
    for deposit in deposits:
        if amount := deposit.amount if deposit.amount in items else recurring.get(deposit.amount):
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
