"""Deposits that the bank took back (取消, 組戻), which a statement shows as negative ones."""

import re
from collections import defaultdict
from collections.abc import Iterable

from .books import Deposit
from .payers import fold, payer_key

_WORDING = re.compile(
    r"取消シ?|組ミ?戻シ?|訂正|トリケシ|クミモドシ|\b(?:REVERSAL|REVERSED|RETURNED|RETURN)(?: OF)?\b"
)
_NAMELESS_DAYS = 14  # how far back a reversal that names no payer may reach


def says_reversal(text: str) -> bool:
    return bool(_WORDING.search(fold(text)))


def standing(deposits: Iterable[Deposit]) -> list[Deposit]:
    """The deposits that were not reversed, in order of date.

    A reversal cancels its payer's latest deposit of that amount. It never cancels another payer's.
    """
    rows = sorted(deposits, key=lambda row: (row.date, row.amount < 0, row.key))
    taken_back = {-row.amount for row in rows if row.amount < 0}
    earlier: dict[tuple[str, int, str], list[Deposit]] = defaultdict(list)
    cancelled: set[str] = set()
    for row in rows:
        if abs(row.amount) not in taken_back:
            continue
        payer = payer_key(_WORDING.sub("", fold(row.payer)))
        if row.amount > 0:
            for name in {payer, ""}:
                earlier[row.currency, row.amount, name].append(row)
            continue
        equal = earlier[row.currency, -row.amount, payer]
        while equal and equal[-1].key in cancelled:
            equal.pop()
        if equal and (payer or (row.date - equal[-1].date).days <= _NAMELESS_DAYS):
            cancelled.add(equal.pop().key)
    return [row for row in rows if row.amount > 0 and row.key not in cancelled]
