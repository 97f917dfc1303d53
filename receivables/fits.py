"""Which of one customer's amounts add up to a sum of money. Each search does a bounded amount of work."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import accumulate, combinations
from typing import NamedTuple

from msgspec.structs import replace

from .books import Row
from .items import SINGLE, SUBSET, Item, spans
from .money import UNIT
from .shortfalls import usual_fees

# A fit's cost says how far-fetched it is: its shape plus what was deducted. The cheapest wins.
_USUAL_FEE, _WITHHELD, _ODD_FEE, _EARLY = 2, 2, 5, 2
# Search all the money at one limit before the next, so that a plain fit is never lost to a strained one.
EXACT, PLAIN, ANY = 1, 4, 12

_HABIT = 4  # payments
_EARLY_DAYS = 10  # before the due date
_SUBSET_ITEMS = 10
_SCANNED = 24  # entries looked at in any one list
_DENSE = 200  # sums or items, from which even a plain fit may be chance
_CROWD = 6  # so many other sums within ten fee ceilings make a fit by chance likely


class Fit(NamedTuple):
    cost: int
    items: Sequence[int]  # positions in the pool
    way: int  # 0, or which way of withholding, from 1
    fee: int
    rivals: tuple[int, ...] = ()  # items of other fits that are about as good
    chance: bool = False  # so many sums lie near that some fit was to be expected

    @property
    def clear(self) -> bool:
        return not self.rivals and not self.chance


class _Bundle(Row):
    due: int
    shape: int
    items: Sequence[int]


class Pool:
    """Items in the order they are expected to be paid. Debts go oldest first; receipts by `nearest` day."""

    def __init__(self, items: list[Item], currency: str, ceiling: int, *, nearest: bool = False) -> None:
        self.items = items
        self.taken = [False] * len(items)
        self.ceiling = ceiling
        self._currency = currency
        self.usual_fees = usual_fees(currency, ceiling)
        self.habit = 0
        self._nearest = nearest
        self.ways = 1 + max((len(item.withheld) for item in items), default=0)
        self.open = list(range(len(items)))
        self._indexes: dict[int, tuple[list[int], dict[int, list[_Bundle]]]] = {}

    def part(self, items: Sequence[int]) -> Pool:
        """A pool of just these open items."""
        chosen = [self.items[at] for at in items]
        for place, at in enumerate(items):
            if chosen[place].follows and self.taken[at - 1]:
                chosen[place] = replace(chosen[place], follows=False)
        return Pool(chosen, self._currency, self.ceiling, nearest=self._nearest)

    def net(self, at: int, way: int) -> int:
        item = self.items[at]
        return item.amount - item.withheld[way - 1] if way and item.withheld else item.amount

    def learn_habit(self, amounts: Sequence[int]) -> None:
        """If nearly all these payments are short by one fee, that fee is what counts as exact."""
        if len(amounts) < _HABIT or not self.ceiling:
            return
        sums, sample = self._index(0)[0], amounts[:: len(amounts) // 60 + 1]
        fees: Counter[int] = Counter()
        for amount in set(sample):
            near = sums[bisect_left(sums, amount) : bisect_right(sums, amount + self.ceiling)]
            fees.update(total - amount for total in near)
        fee = min(fees, key=lambda fee: (-fees[fee], fee), default=0)
        if fees[fee] >= max(0.8 * len(set(sample)), _HABIT):
            self.habit = fee

    def take(self, items: Sequence[int]) -> None:
        for at in items:
            self.taken[at] = True
            del self.open[bisect_left(self.open, at)]

    def payable(self, day: int, barred: Container[str] = ()) -> list[int]:
        """The first few open items that money of that day can be for."""
        start = 0
        if self._nearest:
            start = max(bisect_left(self.open, day, key=lambda at: self.items[at].due) - _SCANNED, 0)
        near = [at for at in self.open[start : start + 2 * _SCANNED] if self.allows(at, day, barred)]
        return sorted(near, key=lambda at: abs(self.items[at].due - day)) if self._nearest else near

    def find(
        self,
        amount: int,
        day: int,
        limit: int,
        barred: Container[str] = (),
        *,
        fees: int = 1,
        deep: bool = True,
    ) -> Fit | None:
        """The best fit within `limit`, allowing for that many transfer `fees`. `deep` tries any subset."""
        if not self.open:
            return None
        ways = range(self.ways if limit >= _WITHHELD and fees else 1)
        fits: list[Fit] = []
        for way in ways:
            for fit in self._bundled(amount, day, limit, barred, way, fees):
                if not fit.cost and not self._nearest:
                    return fit
                fits.append(fit)
            if any(fit.cost < _WITHHELD for fit in fits):
                break
        if deep and len(self.open) <= _DENSE and limit >= SUBSET and all(fit.cost >= SUBSET for fit in fits):
            fits += self._subsets(amount, day, limit, barred, ways, fees)
            if limit == ANY and not self._nearest:
                fits += self._scattered(amount, day, barred)
        fits = [fit for fit in fits if fit.cost <= limit]
        if not fits:
            return None
        best = min(fits, key=lambda fit: (fit.cost, self._distance(fit, day), len(fit.items), fit.way))
        same = self._amounts(best)
        plain = len(best.items) == 1 and best.cost <= _USUAL_FEE
        margin = 0 if not best.chance else 1 if plain else 2
        close = (fit for fit in fits if fit.cost <= best.cost + margin)
        rivals = {at for fit in close if self._amounts(fit) != same for at in fit.items}
        return best._replace(rivals=tuple(sorted(rivals)), chance=best.chance and not plain)

    def _amounts(self, fit: Fit) -> list[int]:
        return sorted(self.items[at].amount for at in fit.items)

    def _distance(self, fit: Fit, day: int) -> tuple[int, int]:
        last = fit.items[-1]
        return abs(self.items[last].due - day) if self._nearest else 0, last

    def allows(self, at: int, day: int, barred: Container[str]) -> bool:
        item = self.items[at]
        return item.earliest <= day <= item.latest and item.key not in barred

    def in_turn(self, items: Sequence[int]) -> bool:
        return all(not self.items[at].follows or self.taken[at - 1] or at - 1 in items for at in items)

    def _deduction(self, fee: int, way: int, fees: int) -> int:
        cost = _WITHHELD if way else 0
        if fee == self.habit * fees:
            return cost
        each = (fee, fee // fees) if fees > 1 and fee % fees == 0 else (fee,)
        return cost + (_USUAL_FEE if not fee or any(one in self.usual_fees for one in each) else _ODD_FEE)

    def _fit(
        self, items: Sequence[int], cost: int, way: int, fee: int, day: int, chance: bool
    ) -> Iterator[Fit]:
        nets = [self.net(at, way) for at in items] if fee else None
        # A fee that swallows an invoice, or half the money, is no fee.
        if not self.in_turn(items) or (nets and (min(nets) <= fee or sum(nets) <= 2 * fee)):
            return
        if not self._nearest and self.items[items[-1]].due > day + _EARLY_DAYS:
            cost += _EARLY if cost else 1
        yield Fit(cost, items, way, fee, (), chance)

    def _bundled(
        self, amount: int, day: int, limit: int, barred: Container[str], way: int, fees: int
    ) -> Iterator[Fit]:
        sums, bundles = self._index(way)
        exact = amount + self.habit * fees
        crowded = limit >= _USUAL_FEE and self._crowded(sums, amount)
        dense = crowded and len(sums) > _DENSE
        if limit < _USUAL_FEE:
            near = [exact]
        elif dense:  # some sum lies within the fee ceiling of any amount, so only real fees mean anything
            near = sorted({exact, *(amount + fee * fees for fee in (0, *self.usual_fees))})
        else:
            near = sums[bisect_left(sums, amount) : bisect_right(sums, amount + self.ceiling * fees)]
        trusted = ANY if self._nearest or not crowded else EXACT if dense else _ODD_FEE
        for total in filter(bundles.__contains__, near):
            fee = total - amount
            deduction = self._deduction(fee, way, fees)
            if deduction <= limit:
                for bundle in self._live(bundles[total], day, barred):
                    cost = bundle.shape + deduction
                    yield from self._fit(bundle.items, cost, way, fee, day, cost > trusted)

    def _crowded(self, sums: list[int], amount: int) -> bool:
        reach = 10 * max(self.ceiling, amount // 1000)
        return bisect_right(sums, amount + reach) - bisect_left(sums, amount - reach) > _CROWD

    def _live(self, bundles: list[_Bundle], day: int, barred: Container[str]) -> Iterator[_Bundle]:
        """Drops spent bundles as it meets them, so thousands of equal invoices are passed only once."""
        middle = bisect_left(bundles, day, key=lambda bundle: bundle.due) if self._nearest else 0
        at = max(middle - _SCANNED // 2, 0)
        end = at + _SCANNED
        while at < min(end, len(bundles)):
            bundle = bundles[at]
            if any(map(self.taken.__getitem__, bundle.items)):
                del bundles[at]
                continue
            at += 1
            if all(self.allows(item, day, barred) for item in reversed(bundle.items)):
                yield bundle

    def _index(self, way: int) -> tuple[list[int], dict[int, list[_Bundle]]]:
        if way not in self._indexes:
            nets = [self.net(at, way) for at in range(len(self.items))]
            bundles: dict[int, list[_Bundle]] = {}
            for total, shape, items in self._shapes(nets):
                bundles.setdefault(total, []).append(_Bundle(self.items[items[-1]].due, shape, items))
            for equal in bundles.values():
                if len(equal) > 1:
                    equal.sort(key=lambda bundle: (bundle.due if self._nearest else 0, bundle.items[-1]))
            self._indexes[way] = sorted(bundles), bundles
        return self._indexes[way]

    def _shapes(self, nets: list[int]) -> Iterator[tuple[int, int, Sequence[int]]]:
        yield from ((nets[at], SINGLE, (at,)) for at in self.open)
        major = tuple(at for at in self.open if not self.items[at].minor)
        sums = [0, *accumulate(nets[at] for at in major)]
        for start, end, shape in spans([self.items[at] for at in major]):
            yield sums[end] - sums[start], shape, major[start:end]

    def _subsets(
        self, amount: int, day: int, limit: int, barred: Container[str], ways: range, fees: int
    ) -> Iterator[Fit]:
        """Every set of the ten likeliest items."""
        payable = self.payable(day, barred)
        most = amount + self.ceiling * fees
        for way in ways:
            if SUBSET + self._deduction(0, way, fees) > limit:
                break
            small = [at for at in payable if self.net(at, way) < most]
            chosen = sorted(small[:_SUBSET_ITEMS])
            partial = len(small) > len(chosen) or len(self.open) > 2 * _SCANNED
            sums = [0]  # a position's bits say which items are in it
            for at in chosen:
                net = self.net(at, way)
                sums += [total + net for total in sums]
            hits = [mask for mask, total in enumerate(sums) if amount <= total <= most]
            crowded = bool(hits) and self._crowded(sorted(set(sums)), amount)
            for mask in hits[:_SCANNED]:
                items = [at for bit, at in enumerate(chosen) if mask >> bit & 1]
                fee = sums[mask] - amount
                cost = SUBSET + self._deduction(fee, way, fees)
                if len(items) > 1:
                    chance = (crowded and (partial or cost > SUBSET)) or (partial and cost > SUBSET)
                    yield from self._fit(items, cost, way, fee, day, chance)

    def _scattered(self, amount: int, day: int, barred: Container[str]) -> Iterator[Fit]:
        """Any two or three of a longer list of invoices, to the exact amount."""
        payable = self.payable(day, barred)
        where = {self.items[at].amount: at for at in reversed(payable)}
        for size in (1, 2) if len(payable) > _SUBSET_ITEMS else ():
            for some in combinations(payable[: 2 * _SCANNED // size], size):
                last = where.get(amount + self.habit - sum(self.items[at].amount for at in some), -1)
                if last > some[-1]:
                    # Three round amounts make almost any round sum.
                    chance = len(self.open) > 2 * _SCANNED or (size == 2 and amount % (10 * UNIT) == 0)
                    yield from self._fit((*some, last), SUBSET + size - 1, 0, self.habit, day, chance)
