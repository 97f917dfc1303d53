"""Reminders, messages and templates as JSON, for the CLI, Python and HTTP. Names are not escaped."""

from typing import Any, Literal, TypedDict, cast

from ..language.questions import Question
from ..language.reminder_words import reason_in_words, status_in_words
from ..language.value_words import money_in_words
from ..receivables.money import to_text
from ..receivables.policy import Language
from ..storage.audit import Event
from ..storage.outbox import Message, MessageStatus
from ..storage.runs import Status
from .proposal import Held, Owed, Reminder, totals


class OwedShape(TypedDict):
    number: str
    instalment: int | None
    currency: str
    due_date: str
    outstanding: str


class Amounts(TypedDict):
    invoices: list[OwedShape]
    totals: dict[str, str]  # by currency
    total_text: str


class Outcome(TypedDict):
    status: MessageStatus | Literal["proposed", "declined", "letter"]
    status_text: str
    reason: str | None
    reason_text: str | None


class ReminderShape(Amounts, Outcome):
    id: int
    customer: str
    to: list[str]
    language: Language
    subject: str
    body: str
    invoice_list: str  # the part of `body` that an edit must keep
    edited: bool
    message_id: str | None  # in the outbox


class HeldShape(Amounts):
    customer: str
    reason: str
    reason_text: str


class Counts(TypedDict):
    mails: int
    letters: int
    held: int


class ApprovalShape(TypedDict):
    run_id: str
    status: Status
    kind: Literal["reminders", "delete"]
    waiting_for: Literal["send", "retry", "delete"] | None
    question: Question | None
    digest: str  # of what is shown: pass it back with the decision
    report_id: str | None
    language: Language
    written_on: str | None
    sender: str | None
    channel: Literal["file", "smtp"] | None
    warnings: list[str]
    counts: Counts
    outcomes: dict[MessageStatus, int]  # of the mails, once they are approved
    # One window on all three lists.
    mails: list[ReminderShape]
    letters: list[ReminderShape]
    held: list[HeldShape]
    next: int | None  # the next window's offset


class MessageShape(Outcome):
    id: str
    run_id: str
    reminder_id: int
    customer: str
    to: list[str]
    subject: str
    body: str
    edited: bool
    approved_by: str
    channel: Literal["file", "smtp", "post"] | None
    tried_at: str | None


class TemplateShape(TypedDict):
    subject: str
    body: str
    edited: bool


class TemplatesShape(TypedDict):
    sender: str | None
    placeholders: list[str]
    templates: dict[Language, TemplateShape]


class EventShape(TypedDict):
    id: str
    at: str
    who: str
    action: str
    subject: str
    detail: dict[str, Any]


def reminder_shape(
    reminder: Reminder, message: Message | None, undecided: bool, language: Language
) -> ReminderShape:
    if message:
        outcome = _outcome(message, language)
    else:
        status = "letter" if not reminder.to else "proposed" if undecided else "declined"
        reason = None if reminder.to else "bad_address" if reminder.bad_address else "no_address"
        outcome: Outcome = {
            "status": status,
            "status_text": status_in_words(status, language),
            "reason": reason,
            "reason_text": reason and reason_in_words(reason, reminder.bad_address, language),
        }
    return {
        "id": reminder.id,
        "customer": reminder.customer,
        "to": reminder.to,
        "language": reminder.language,
        "subject": (message or reminder).subject,
        "body": (message or reminder).body,
        "invoice_list": reminder.invoice_list,
        "edited": message is not None and message.edited,
        "message_id": message and message.id,
        **_amounts(reminder.invoices, language),
        **outcome,
    }


def held_shape(held: Held, language: Language) -> HeldShape:
    return {
        "customer": held.customer,
        "reason": held.reason,
        "reason_text": reason_in_words(held.reason, str(held.reminded_on), language),
        **_amounts(held.invoices, language),
    }


def message_shape(message: Message, language: Language) -> MessageShape:
    return {
        "id": message.id,
        "run_id": message.run_id,
        "reminder_id": message.number,
        "customer": message.customer,
        "to": message.recipients,
        "subject": message.subject,
        "body": message.body,
        "edited": message.edited,
        "approved_by": message.approved_by,
        "channel": message.channel,
        "tried_at": message.tried_at and message.tried_at.isoformat(timespec="seconds"),
        **_outcome(message, language),
    }


def event_shape(event: Event) -> EventShape:
    return cast(EventShape, vars(event) | {"at": event.at.isoformat(timespec="seconds")})


def _outcome(message: Message, language: Language) -> Outcome:
    reason = "unknown" if message.status == "unknown" else message.reason or None
    # A file in a folder has reached nobody yet.
    done = {"file": "written", "post": "posted"}.get(message.channel or "", "sent")
    return {
        "status": message.status,
        "status_text": status_in_words(done if message.status == "sent" else message.status, language),
        "reason": reason,
        "reason_text": reason and reason_in_words(reason, message.detail, language),
    }


def _amounts(invoices: list[Owed], language: Language) -> Amounts:
    sums = totals(invoices)
    return {
        "invoices": [
            {
                "number": owed.number,
                "instalment": owed.instalment or None,
                "currency": owed.currency,
                "due_date": owed.due_date.isoformat(),
                "outstanding": to_text(owed.outstanding, owed.currency),
            }
            for owed in invoices
        ],
        "totals": {currency: to_text(amount, currency) for currency, amount in sums.items()},
        "total_text": " + ".join(money_in_words(n, currency, language) for currency, n in sums.items()),
    }
