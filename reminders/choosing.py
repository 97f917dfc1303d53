"""Who is reminded of which invoices, and who is held back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from msgspec import Struct

from ..receivables.aging import is_overdue
from ..receivables.findings import CHASING
from ..receivables.policy import Language
from ..receivables.position import Position
from ..receivables.report import Action, Line
from ..storage.outbox import Reminded
from ..storage.templates import Template
from .addresses import recipients
from .proposal import Held, Owed, Reminder
from .wording import fill, language_of


class Habits(Struct):
    """How the company writes, and whom it has reminded lately. A stored format."""

    templates: dict[Language, Template]
    sender: str
    reminded: Reminded


@dataclass
class Debtor:
    name: str
    email: str | None
    chase: list[Owed] = field(default_factory=list[Owed])
    held: dict[Action, list[Owed]] = field(default_factory=lambda: defaultdict(list))


def debtors(lines: Iterable[Line], position: Position) -> dict[str, Debtor]:
    """By customer key. A report stands as of its own date, but a reminder speaks of today."""
    left = {(item.account.key, item.part.instalment): item.outstanding for item in position.now.open}
    found: dict[str, Debtor] = {}
    for line in lines:
        if (key := line.customer_key) not in found:
            known = position.directory.customers.get(key)
            found[key] = Debtor(known.name, known.email) if known else Debtor(line.customer, None)
        outstanding = left.get((line.key, line.instalment), 0)
        owed = Owed(
            *(line.key, line.number, line.instalment, line.currency),
            *(line.issue_date, line.due_date, line.amount, outstanding),
        )
        action = line.action if outstanding else "none_paid_since"
        if action in CHASING and not is_overdue((position.today - line.due_date).days, position.policy):
            action = "await_payment"
        (found[key].chase if action in CHASING else found[key].held[action]).append(owed)
    return found


def choose(
    found: dict[str, Debtor], position: Position, habits: Habits, language: Language
) -> tuple[list[Reminder], list[Reminder], list[Held]]:
    """The mails, the letters, and what is held back."""
    held: list[Held] = []
    due: list[tuple[str, Debtor]] = []
    for key, debtor in found.items():
        if debtor.chase and (day := habits.reminded.last(key, debtor.name)):
            held.append(Held(debtor.name, "reminded", debtor.chase, day))
        elif debtor.chase:
            due.append((key, debtor))
        held += (Held(debtor.name, action, invoices) for action, invoices in debtor.held.items())
    due.sort(key=lambda pair: not recipients(pair[1].email))
    written = list(_write(due, position, habits, position.policy.language or language))
    return [each for each in written if each.to], [each for each in written if not each.to], held


def _write(
    due: list[tuple[str, Debtor]], position: Position, habits: Habits, ours: Language
) -> Iterator[Reminder]:
    for id, (key, debtor) in enumerate(due, 1):
        to, language = recipients(debtor.email), language_of(debtor.name, debtor.chase, ours)
        template = habits.templates[language]
        text = fill(template, debtor.name, position.policy.name, position.today, debtor.chase, language)
        yield Reminder(
            id, key, debtor.name, to, language, *text, debtor.chase, "" if to else debtor.email or ""
        )
