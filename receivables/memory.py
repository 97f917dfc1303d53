"""What people have told us about the books. It outlives imports, and later runs obey it."""

import datetime as dt
from typing import Literal

from msgspec import Struct, field

from .books import Row


class Confirmation(Row):
    """A person matched money to an invoice (消込). It counts as a payment on the money's own date."""

    id: str
    fund: str  # the key of the deposit, payment, credit or overpayment
    invoice: str  # a key
    customer: str  # a key
    currency: str
    date: dt.date
    amount: int
    written_off: int  # a fee or withheld tax, settled along with it
    recorded: int  # what the books themselves showed as paid on the invoice at the time


class Mark(Row):
    """A person's word on one invoice. `clear` says that its notes are no reason to hold back."""

    id: str
    invoice: str
    customer: str
    kind: Literal["disputed", "promised", "clear"]
    made_on: dt.date
    promised_date: dt.date | None = None
    text: str = ""
    seen: tuple[str, ...] = ()  # keys of the notes that the person had before them


class Memory(Struct):
    confirmations: list[Confirmation] = field(default_factory=list[Confirmation])
    payers: dict[str, str] = field(default_factory=dict[str, str])  # `payers.payer_key` to customer key
    rejected: list[tuple[str, str]] = field(default_factory=list[tuple[str, str]])  # fund and invoice keys
    marks: list[Mark] = field(default_factory=list[Mark])  # oldest first
