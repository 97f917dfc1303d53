"""Amounts that money may be for, and the sets in which customers usually pay them."""

import datetime as dt
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, combinations, groupby, pairwise

from .books import Row

NEVER = dt.date.max.toordinal()

# How unusual each shape of payment is.
SINGLE, STATEMENT, RUN, SUBSET = 0, 1, 2, 3

_LONGEST_RUN = 4
_ARREARS = 24  # "everything up to here" is tried for this many items, and this many months
_CLOSE = 6  # payments
FEW = 12  # payments


class Item(Row):
    """An invoice, instalment or receipt. Days are ordinals."""

    key: str
    amount: int
    due: int
    earliest: int  # the days on which money can be for it
    latest: int = NEVER
    withheld: tuple[int, ...] = ()  # as `shortfalls.withholdings` gives it
    follows: bool = False  # an instalment, paid only after the item before it
    minor: bool = False  # the remainder of a paid invoice, which payers pass over


def spans(items: Sequence[Item]) -> Iterator[tuple[int, int, int]]:
    """The start, end and shape of neighbours that are paid at once.

    A statement is one invoice's instalments, all that is due on a day or in a month, or all the arrears.
    """
    count = len(items)
    shapes = {
        (start, end): RUN
        for start in range(count)
        for end in range(start + 2, min(start + _LONGEST_RUN, count) + 1)
    }
    months = _edges(dt.date.fromordinal(item.due).replace(day=1) for item in items)
    for edges in (_edges(item.key for item in items), _edges(item.due for item in items), months):
        shapes |= dict.fromkeys(pairwise(edges), STATEMENT)
    shapes |= {(0, end): STATEMENT for end in (*range(min(count, _ARREARS)), *months[:_ARREARS], count)}
    return ((start, end, shape) for (start, end), shape in shapes.items() if end - start > 1)


def groups(count: int) -> Iterator[tuple[int, ...]]:
    """Positions of payments that may be parts of one: any two to four that stand close, or all of them.

    Among many payments only pairs are tried, since some three add up to anything.
    """
    for others in (1, 2, 3) if count <= FEW else (1,):
        for first in range(count):
            for rest in combinations(range(first + 1, min(first + _CLOSE, count)), others):
                yield first, *rest
    if count > 4:
        yield tuple(range(count))


def _edges(values: Iterable[Hashable]) -> list[int]:
    return [0, *accumulate(len(list(run)) for _, run in groupby(values))]
