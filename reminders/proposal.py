"""The reminders that a run puts before an approver. All of it is a stored format."""

import datetime as dt
from compression import zstd
from typing import Literal

from msgspec import Raw, Struct

from ..errors import DuegraphError
from ..receivables.policy import Language
from ..receivables.report import Action
from ..storage.company import Company
from ..storage.evidence import Evidence, digest_of, loader
from ..storage.pages import PAGE, Paged, Pages


class Owed(Struct, array_like=True, gc=False, frozen=True):
    """An invoice or instalment, as it stands on the day of writing."""

    key: str
    number: str
    instalment: int
    currency: str
    issue_date: dt.date | None
    due_date: dt.date
    amount: int
    outstanding: int


class Reminder(Struct):
    id: int  # from 1 within its run: the mails, then the letters
    customer_key: str
    customer: str
    to: list[str]  # none for a letter
    language: Language
    subject: str
    body: str
    invoice_list: str  # the part of the body that no edit may change
    invoices: list[Owed]
    bad_address: str = ""  # what the books give, where mail cannot go to it


class Held(Struct):
    """A customer's invoices that are in no reminder, for one reason."""

    customer: str
    reason: Action | Literal["reminded"]
    invoices: list[Owed]
    reminded_on: dt.date | None = None


class Proposal(Struct):
    """An approval is bound to its digest, which covers every page."""

    written_on: dt.date
    company: str
    sender: str
    demo: bool
    basis: str  # the digest of what the books said, to compare with before sending
    mail_pages: Pages
    letter_pages: Pages
    held_pages: Pages

    def mails(self, evidence: Evidence) -> Paged[Reminder]:
        return Paged(self.mail_pages, list[Reminder], evidence)

    def letters(self, evidence: Evidence) -> Paged[Reminder]:
        return Paged(self.letter_pages, list[Reminder], evidence)

    def held(self, evidence: Evidence) -> Paged[Held]:
        return Paged(self.held_pages, list[Held], evidence)


def sealed(company: Company, run_id: str) -> Evidence:
    """A run's stored evidence, with each piece checked against its digest as it is read."""
    load = loader(company, run_id)

    def checked(digest: str) -> bytes:
        data = load(digest)
        if digest_of(Raw(zstd.decompress(data))) != digest:
            raise DuegraphError(f"The stored reminders of {run_id} have been altered. Prepare new ones.")
        return data

    return Evidence(checked)


def in_pages[T](rows: list[T], kind: type[list[T]], evidence: Evidence) -> Pages:
    return Pages(len(rows), [evidence.put(rows[at : at + PAGE], kind) for at in range(0, len(rows), PAGE)])


def totals(invoices: list[Owed]) -> dict[str, int]:
    """By currency."""
    sums: dict[str, int] = {}
    for owed in invoices:
        sums[owed.currency] = sums.get(owed.currency, 0) + owed.outstanding
    return sums
