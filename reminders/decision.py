"""What an approver decided, checked against the reminders that they were shown."""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct, structs

from ..errors import ConflictError, InputError
from ..storage.templates import Template
from .proposal import Reminder
from .wording import tidy

Choice = Literal["approve", "decline", "retry", "close"]


def options_for(subject: str) -> tuple[Choice, Choice]:
    """The only answers that count: yes, then no."""
    return ("retry", "close") if subject == "retry" else ("approve", "decline")


class Edit(Struct, forbid_unknown_fields=True):
    subject: str | None = None
    body: str | None = None


class Details(Struct, forbid_unknown_fields=True):
    """An answer's `data`. A misspelt field is refused: ignoring a `drop` would send that mail."""

    digest: str | None = None
    drop: list[int] = []
    edits: dict[int, Edit] = {}
    only: list[int] | None = None  # of the failed reminders, those to retry
    today: dt.date | None = None  # the approver's stand-in for the clock


class Decision(Struct):
    """A stored format."""

    run_id: str  # a copy of the run must ask for itself
    by: str
    digest: str
    drop: list[int]
    edits: dict[int, Template]
    retry: list[int] | None = []  # None: every one that failed
    today: dt.date | None = None

    def as_edited(self, reminder: Reminder) -> Reminder:
        edit = self.edits.get(reminder.id)
        return structs.replace(reminder, subject=edit.subject, body=edit.body) if edit else reminder


def details_of(data: Mapping[str, Any], digest: str) -> Details:
    try:
        details = msgspec.convert(data, Details, strict=False, str_keys=True)
    except msgspec.ValidationError as error:
        raise InputError(f"The approval cannot be read: {error}.") from None
    if details.digest not in (None, digest):
        raise ConflictError(
            "What you read is not what this run is waiting on. Read it again, then decide.",
            "表示していた内容は、承認待ちの内容と異なります。もう一度確認してから決定してください。",
        )
    return details


def checked_edits(details: Details, mails: Sequence[Reminder]) -> dict[int, Template]:
    """The new text of each mail that was really changed."""
    for id in (*details.drop, *details.edits, *(details.only or ())):
        if not 1 <= id <= len(mails):
            raise InputError(f"This run has no mail number {id}.", f"この実行にメール {id} はありません。")
    edits: dict[int, Template] = {}
    for id in sorted(details.edits.keys() - set(details.drop)):
        edit, mail = details.edits[id], mails[id - 1]
        subject = mail.subject if edit.subject is None else edit.subject
        text = tidy(subject, mail.body if edit.body is None else edit.body, len(mail.body))
        if f" {' '.join(mail.invoice_list.split())} " not in f" {' '.join(text.body.split())} ":
            raise InputError(
                f"Mail {id} must keep its list of invoices as it is: the amounts come from the books.",
                f"メール {id} の請求書一覧は変更できません。金額は帳簿から計算しています。",
            )
        if text != Template(mail.subject, mail.body):
            edits[id] = text
    return edits
