"""What an approver is shown, and what they have dropped and edited so far.

Those changes travel in the form from page to page, and the server stores them only with the decision.
"""

from dataclasses import dataclass

from ...errors import InputError, NotFoundError
from ...reminders.shapes import ApprovalShape
from ...storage.runs import Run
from .paging import Window, window
from .visit import Visit, number

_MAILS = 25  # to a page


@dataclass(frozen=True)
class Changes:
    drop: list[int]
    edits: dict[int, dict[str, str]]


@dataclass(frozen=True)
class Approval:
    shape: ApprovalShape
    window: Window
    changes: Changes
    editing: int | None  # the mail whose text is open


def approval_of(visit: Visit, run: Run) -> Approval | None:
    """None for a run that has put nothing up for approval."""
    if run.status == "needs_input" or not (run.report_id or run.asked.get("delete")):
        return None
    try:
        shape = visit.client.approval(run.id, limit=_MAILS, language=visit.language)
    except NotFoundError:
        return None
    counts = shape["counts"]
    shown = window(visit, max(counts["mails"], counts["letters"], counts["held"]), _MAILS)
    if shown.start:
        shape = visit.client.approval(run.id, offset=shown.start, limit=_MAILS, language=visit.language)
    changes = changes_in(visit) if shape["waiting_for"] == "send" else Changes([], {})
    return Approval(shape, shown, changes, number(visit.text("edit")))


def changes_in(visit: Visit) -> Changes:
    def mail(text: str) -> int:
        if id := number(text):
            return id
        # Passing over a drop that cannot be read would send that mail.
        raise InputError(visit.say("stale form"))

    edits: dict[int, dict[str, str]] = {}
    for name in visit.form:
        part, _, id = name.partition(".")
        if part in ("subject", "body"):
            edits.setdefault(mail(id), {})[part] = visit.text(name).replace("\r\n", "\n")
    return Changes([mail(id) for id in visit.texts("drop")], edits)
