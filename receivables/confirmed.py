"""Counting a person's confirmed matches as payments, without ever counting money twice."""

from collections import Counter, defaultdict

from msgspec import structs

from .accounts import Account, Entry, Loose
from .books import RECORDING_DAYS, Payment
from .memory import Confirmation, Memory


def following(memory: Memory, accounts: list[Account]) -> Memory:
    """What was remembered under an invoice's number follows it when a later export gives it an id."""
    if not (memory.confirmations or memory.marks or memory.rejected):
        return memory
    keys, numbers = {account.key for account in accounts}, Counter(a.invoice.number for a in accounts)
    moved = {n: a.key for a in accounts if (n := a.invoice.number) not in keys and numbers[n] == 1}
    return Memory(
        [structs.replace(c, invoice=moved.get(c.invoice, c.invoice)) for c in memory.confirmations],
        memory.payers,
        [(fund, moved.get(invoice, invoice)) for fund, invoice in memory.rejected],
        [structs.replace(mark, invoice=moved.get(mark.invoice, mark.invoice)) for mark in memory.marks],
    )


def post_confirmations(accounts: list[Account], confirmations: list[Confirmation]) -> dict[str, int]:
    """Returns what the books alone record on each account that has a confirmation."""
    recorded: dict[str, int] = {}
    by_invoice: dict[tuple[str, str], list[Confirmation]] = defaultdict(list)
    for confirmation in confirmations:
        by_invoice[confirmation.invoice, confirmation.currency].append(confirmation)
    for account in accounts if by_invoice else ():
        if confirmed := by_invoice.get((account.key, account.invoice.currency)):
            recorded[account.key] = account.recorded
            _post(account, sorted(confirmed, key=lambda confirmation: confirmation.date))
    return recorded


def _post(account: Account, confirmations: list[Confirmation]) -> None:
    # What the books have recorded since is the same money, unless it is plainly another payment.
    # The confirmation stays, because it has the bank's date.
    since = account.recorded - min(confirmation.recorded for confirmation in confirmations)
    entries = list(account.entries)
    for confirmation in confirmations:
        room = confirmation.amount + confirmation.written_off
        for index, entry in enumerate(entries):
            if (twice := min(entry.amount, room, since)) > 0 and _could_be(entry, confirmation):
                entries[index] = structs.replace(entry, amount=entry.amount - twice)
                room -= twice
                since -= twice
    account.entries = tuple(entry for entry in entries if entry.amount)
    for confirmation in confirmations:
        fund, day = confirmation.fund, confirmation.date
        paid = Entry(fund, day, confirmation.amount, "confirmed")
        for entry in (paid, Entry(fund, day, confirmation.written_off, "written_off")):
            entry.amount = min(entry.amount, account.amount - account.recorded)
            if entry.amount > 0:
                account.entries += (entry,)


def _could_be(entry: Payment | Entry, confirmation: Confirmation) -> bool:
    if entry.date is None or isinstance(entry, Entry):
        return True
    days = (entry.date - confirmation.date).days
    amounts = (confirmation.amount, confirmation.written_off, confirmation.amount + confirmation.written_off)
    return abs(days) <= RECORDING_DAYS or (days > 0 and entry.amount in amounts)


def used_funds(confirmations: list[Confirmation]) -> Counter[str]:
    used: Counter[str] = Counter()
    for confirmation in confirmations:
        used[confirmation.fund] += confirmation.amount
    return used


def without_confirmed(loose: list[Loose], confirmations: list[Confirmation]) -> list[Loose]:
    """Drops the on-account payment by which the books later record a deposit that was confirmed."""
    used = used_funds(confirmations)
    own = {item.key for item in loose}
    waiting = {c.fund: c for c in confirmations if c.fund not in own}
    by_amount: dict[tuple[str, int], list[Confirmation]] = defaultdict(list)
    for fund, confirmation in waiting.items():
        by_amount[confirmation.customer, used[fund]].append(confirmation)
    kept: list[Loose] = []
    for item in loose:
        payment = item.payment
        fitting = by_amount.get((item.customer, payment.amount), [])
        same = next((c for c in fitting if abs((payment.date - c.date).days) <= RECORDING_DAYS), None)
        if same and not payment.credit and item.key not in used:
            fitting.remove(same)
        else:
            kept.append(item)
    return kept
