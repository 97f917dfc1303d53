"""What was left of each invoice at the end of one day."""

import datetime as dt
from dataclasses import dataclass, field

from .accounts import Account, Entry
from .books import Invoice, Payment, Row


class Open(Row):
    """An invoice or instalment with something left to pay."""

    account: Account
    part: Invoice
    amount: int  # as billed, less anything carried forward
    outstanding: int


@dataclass
class Balances:
    day: dt.date
    undated_paid: bool  # how to count a payment that may have come after `day`
    open: list[Open] = field(default_factory=list[Open])
    surplus: list[tuple[Account, int]] = field(default_factory=list[tuple[Account, int]])
    # Amounts carried forward from originals that the books lack, with the invoice that carries each.
    missing: list[tuple[Account, int]] = field(default_factory=list[tuple[Account, int]])

    def counts(self, entry: Payment | Entry) -> bool:
        if entry.date is not None:
            return entry.date <= self.day
        return self.undated_paid or entry.by <= self.day

    def add(self, accounts: list[Account]) -> None:
        """Accounts that stand alone, with nothing carried to or from them."""
        day, open, counts = self.day, self.open, self.counts
        for account in accounts:
            row = account.parts[0]
            if row.issue_date is not None and row.issue_date > day:
                continue
            paid = 0
            for entry in account.entries:
                if entry.date <= day if entry.date is not None else counts(entry):
                    paid += entry.amount
            if paid == account.amount:
                continue
            if account.credit:
                if paid < account.amount and (row.issue_date or row.due_date or day) <= day:
                    self.surplus.append((account, account.amount - paid))
            elif paid > account.amount:
                self.surplus.append((account, paid - account.amount))
            else:
                for part in account.parts:
                    if paid < part.amount:
                        open.append(Open(account, part, part.amount, part.amount - paid))
                        paid = 0
                    else:
                        paid -= part.amount
