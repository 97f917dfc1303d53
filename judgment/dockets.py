"""Cases cut to a size that one prompt can hold, and what is ruled on them."""

import datetime as dt
from collections.abc import Iterable, Iterator
from typing import Any, Literal, get_args

from msgspec import Struct, structs

from ..receivables.facts import Findings
from ..receivables.findings import Case, Doubt
from ..receivables.report import Evidence
from .task import Unanswered

Reading = Literal["read_notes", "read_history", "read_deposits"]
Kind = Literal["disputed", "promised", "paid", "clear", "unsure", "ask", Reading]
KINDS: tuple[Kind, ...] = get_args(Kind)
READINGS: tuple[Reading, ...] = get_args(Reading)

MOST_INVOICES = 40
MOST_CHARACTERS = 20_000
_MOST_MONEY = 12
# How many of an invoice's latest notes are shown, and how much of each: at first, and on reading more.
_NOTES = {False: (5, 600), True: (25, 4000)}


class Money(Struct, array_like=True):
    memo: str
    theirs: bool  # known to be this customer's, whichever invoice it is for
    taken: bool  # a rule has already set it against an invoice


class Docket(Struct):
    """Some of one customer's doubts: all that their rulings depend on. It holds no as-of date."""

    customer_key: str
    customer: str
    doubts: list[Doubt]
    money: dict[str, Money]  # by the evidence's id
    general: list[str]  # ids of the notes that are on the customer, not on one invoice
    more: dict[str, Any] | None = None  # what was read at the judge's request

    def notes(self, doubt: Doubt) -> list[Evidence]:
        """As they are shown."""
        count, length = _NOTES[self.more is not None]
        return [structs.replace(note, text=note.text[:length]) for note in doubt.notes[-count:]]

    def funds(self, doubt: Doubt) -> list[Evidence]:
        return list(doubt.money[-_MOST_MONEY:])

    def shows_all(self, doubt: Doubt) -> bool:
        return (*self.notes(doubt), *self.funds(doubt)) == (*doubt.notes, *doubt.money)

    def only(self, doubts: list[Doubt]) -> Docket:
        money = {fund.id: self.money[fund.id] for doubt in doubts for fund in doubt.money}
        general = sorted({note.id for doubt in doubts for note in doubt.notes}.intersection(self.general))
        return structs.replace(self, doubts=doubts, money=money, general=general)

    @property
    def size(self) -> int:
        notes = {note for doubt in self.doubts for note in self.notes(doubt)}
        return sum(len(note.text) for note in notes) + len(str(self.more or ""))


class Ruling(Struct, omit_defaults=True):
    """What stands for one invoice once code has checked it. A stored format, with no note's words in it."""

    kind: Kind | Literal["unjudged"]
    notes: tuple[str, ...] = ()  # ids of the evidence
    money: tuple[str, ...] = ()
    date: dt.date | None = None
    by: Literal["model", "person"] = "model"
    because: Unanswered | None = None  # where unjudged


Rulings = dict[str, Ruling]  # by invoice key


def dockets_of(cases: Iterable[Case], findings: Findings) -> Iterator[Docket]:
    general = {note.key for note in findings.details.notes if not (note.invoice or note.invoice_id)}
    funds = {match.fund.key: match.fund for match in findings.matches}
    taken = {match.fund.key for match in findings.matches if match.sure}
    for case in cases:
        offered = (funds[fund.id] for doubt in case.doubts for fund in doubt.money)
        money = {
            f.key: Money(f.memo, f.customer == case.customer_key and f.basis != "amount", f.key in taken)
            for f in offered
        }
        notes = general.intersection(note.id for doubt in case.doubts for note in doubt.notes)
        yield from cut(Docket(case.customer_key, case.customer, case.doubts, money, sorted(notes)))


def cut(docket: Docket) -> Iterator[Docket]:
    doubts: list[Doubt] = []
    notes: set[Evidence] = set()
    for doubt in docket.doubts:
        own = set(docket.notes(doubt))
        long = not own <= notes and sum(len(note.text) for note in notes | own) > MOST_CHARACTERS
        if doubts and (long or len(doubts) == MOST_INVOICES):
            yield docket.only(doubts)
            doubts, notes = [], set()
        doubts.append(doubt)
        notes |= own
    yield docket.only(doubts)


def batches_of(dockets: Iterable[Docket]) -> list[list[Docket]]:
    batches: list[list[Docket]] = []
    invoices = size = 0
    for docket in dockets:
        invoices, size = invoices + len(docket.doubts), size + docket.size
        if not batches or invoices > MOST_INVOICES or size > MOST_CHARACTERS:
            batches.append([])
            invoices, size = len(docket.doubts), docket.size
        batches[-1].append(docket)
    return batches
