"""Balances carried forward onto later invoices (繰越), counted once, on the originals."""

import datetime as dt
from collections import defaultdict, deque
from dataclasses import dataclass
from heapq import heappop, heappush

from .accounts import Account, Entry
from .balances import Balances, Open

# An invoice is often printed before a payment that crosses it in the post has been posted.
_CROSSING = dt.timedelta(days=31)


@dataclass
class Chain:
    """One customer's invoices in one currency, oldest first, where some carry a balance forward."""

    accounts: list[Account]
    missing: list[int]  # per account, the carried amount whose original is not in the books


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
    owing: deque[Open] = deque()  # what earlier invoices still owe, oldest first
    items: list[Open] = []
    gaps: list[Open] = []
    confirmed = 0
    for account, missing in zip(chain.accounts, chain.missing, strict=True):
        if (account.invoice.issue_date or dt.date.min) > balances.day:
            continue
        entries = [entry for entry in account.entries if balances.counts(entry)]
        paid = sum(entry.amount for entry in entries)
        stated = sum(e.amount for e in entries if isinstance(e, Entry) and e.kind == "stated")
        direct = sum(e.amount for e in entries if isinstance(e, Entry) and e.kind != "stated")
        if missing:
            gaps.append(Open(account, account.invoice, missing, missing))
            owing.appendleft(gaps[-1])
        # A person confirms money against the invoice's own part, so that goes nowhere else.
        left = paid - _settle(owing, min(paid - direct, _carried(account)))
        for part in account.parts:
            own = part.amount - (_carried(account) if part is account.invoice else 0)
            taken = min(left, own)
            items.append(Open(account, part, own, own - taken))
            owing.append(items[-1])
            left -= taken
        # Marking both the original and its carrier paid, or confirming one and recording the other,
        # tells of one payment twice.
        twice = min(left, stated + confirmed)
        confirmed += direct - max(0, twice - stated)
        if (surplus := max(left - twice, paid - account.amount)) > 0:
            balances.surplus.append((account, surplus))
    balances.open.extend(item for item in items if item.outstanding)
    balances.missing.extend((gap.account, gap.outstanding) for gap in gaps if gap.outstanding)


def _settle(owing: deque[Open], money: int) -> int:
    """Pays the oldest first, and returns how much that took."""
    spent = 0
    while owing and spent < money:
        taken = min(owing[0].outstanding, money - spent)
        owing[0].outstanding -= taken
        spent += taken
        if not owing[0].outstanding:
            owing.popleft()
    return spent
