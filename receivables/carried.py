"""Balances carried forward onto later invoices (繰越), counted once, on the originals."""

import datetime as dt
from collections import defaultdict, deque
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import pairwise

from msgspec import structs

from .accounts import Account, Entry
from .balances import Balances, Open

# An invoice is often printed before a payment that crosses it in the post has been posted.
_CROSSING = dt.timedelta(days=31)
_MONTH_AND_A_HALF = dt.timedelta(days=45)


@dataclass
class Chain:
    """One customer's invoices in one currency, oldest first, where some carry a balance forward."""

    accounts: list[Account]
    missing: list[int]  # per account, the carried amount whose original is not in the books


def credit_previous(accounts: list[Account]) -> None:
    """On a statement of account (繰越請求), a row's payment was made on that customer's previous invoice."""
    stating = {_owner(account) for account in accounts if account.parts[0].paid_before}
    groups: dict[tuple[str, str], list[Account]] = defaultdict(list)
    for account in accounts if stating else ():
        if _owner(account) in stating and not account.credit:
            groups[_owner(account)].append(account)
    for group in groups.values():
        for earlier, later in pairwise(sorted(group, key=_age)):
            row, paid = earlier.invoice, later.invoice.paid_before or 0
            if _age(later)[0] - _age(earlier)[0] > _MONTH_AND_A_HALF:  # the true previous one may be missing
                paid = min(paid, earlier.amount)
            if paid > (row.paid or 0):
                seen_on = later.invoice.issue_date or later.invoice.seen_on
                earlier.parts = (structs.replace(row, paid=paid, seen_on=seen_on), *earlier.parts[1:])


def split_chains(accounts: list[Account]) -> tuple[list[Account], list[Chain]]:
    """The accounts that stand alone, and the chains."""
    carrying = {_owner(account) for account in accounts if account.parts[0].carried_forward > 0}
    if not carrying:
        return accounts, []
    alone: list[Account] = []
    groups: dict[tuple[str, str], list[Account]] = defaultdict(list)
    for account in accounts:
        chained = _owner(account) in carrying and not account.credit
        (groups[_owner(account)] if chained else alone).append(account)
    ordered = [sorted(group, key=_age) for group in groups.values()]
    return alone, [Chain(group, _missing(group)) for group in ordered]


def _owner(account: Account) -> tuple[str, str]:
    return account.customer, account.invoice.currency


def _age(account: Account) -> tuple[dt.date, int, str]:
    row = account.invoice
    return row.issue_date or row.due_date or dt.date.max, row.carried_forward, account.key


def _carried(account: Account) -> int:
    return max(0, min(account.invoice.carried_forward, account.invoice.amount))


def _missing(accounts: list[Account]) -> list[int]:
    """Runs the customer's account, to see how much of each carried amount earlier invoices explain."""
    missing: list[int] = []
    owed = 0
    pending: list[tuple[dt.date, int]] = []
    posted: list[tuple[dt.date, int]] = []
    for account in accounts:
        issued = account.invoice.issue_date or dt.date.min
        while pending and pending[0][0] < issued:
            posted.append(heappop(pending))
            owed -= posted[-1][1]
        short = max(0, _carried(account) - max(owed, 0))
        crossed = owed
        for day, amount in reversed(posted if short else ()):
            if issued - day > _CROSSING:
                break
            crossed += amount
            if crossed == _carried(account):
                short = 0
        missing.append(short)
        owed += short + account.amount - _carried(account)
        for entry in account.entries:
            if entry.date:
                heappush(pending, (entry.date, entry.amount))
    return missing


def add_chain(balances: Balances, chain: Chain) -> None:
    owing = _Owing()
    items: list[Open] = []
    gaps: list[Open] = []
    for account, missing in zip(chain.accounts, chain.missing, strict=True):
        if (account.invoice.issue_date or dt.date.min) > balances.day:
            continue
        if missing:
            gaps.append(Open(account, account.invoice, missing, missing))
            owing.add(gaps[-1], oldest=True)
        left = _for_itself(account, balances, owing)
        for part in account.parts:
            own = part.amount - (_carried(account) if part is account.invoice else 0)
            taken = min(left, own)
            items.append(Open(account, part, own, own - taken))
            owing.add(items[-1])
            left -= taken
        if left > 0:
            balances.surplus.append((account, left))
    balances.open.extend(item for item in items if item.outstanding)
    balances.missing.extend((gap.account, gap.outstanding) for gap in gaps if gap.outstanding)


def _for_itself(account: Account, balances: Balances, owing: _Owing) -> int:
    """Settles the carried originals with an invoice's money, and returns what is left for its own part."""
    entries = [entry for entry in account.entries if balances.counts(entry)]
    rows = sum(entry.amount for entry in entries if not isinstance(entry, Entry))
    stated = sum(entry.amount for entry in entries if isinstance(entry, Entry) and entry.kind == "stated")
    confirmed = (
        sum(entry.amount for entry in entries) - rows - stated
    )  # always against the invoice's own part
    carried, paid = _carried(account), rows + stated
    # Where the originals already show as settled, this money may be the same payment told twice: a figure
    # on this row includes theirs, and a payment row here is why they were marked paid or confirmed.
    settled = max(0, carried - owing.total)
    twice = settled if stated else min(settled, owing.marked)
    if paid < twice:
        twice = paid if stated and paid != account.amount - carried else 0
    owing.marked += stated + confirmed - min(twice, owing.marked)
    return paid + confirmed - twice - owing.settle(min(paid, carried) - twice)


class _Owing:
    """What a customer's earlier invoices still owe, oldest first."""

    def __init__(self) -> None:
        self._items: deque[Open] = deque()
        self.total = 0
        self.marked = 0  # paid on them with no payment row to show for it

    def add(self, item: Open, *, oldest: bool = False) -> None:
        (self._items.appendleft if oldest else self._items.append)(item)
        self.total += item.outstanding

    def settle(self, money: int) -> int:
        """Returns how much of the money that took."""
        spent = 0
        while self._items and spent < money:
            taken = min(self._items[0].outstanding, money - spent)
            self._items[0].outstanding -= taken
            spent += taken
            if not self._items[0].outstanding:
                self._items.popleft()
        self.total -= spent
        return spent
