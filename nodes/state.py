"""The graph's state: digests and small plain values, so a checkpoint's size does not follow the books.

These keys and the nodes' names are a stored format. A waiting run wakes up with them in a later release.
"""

from typing import Any, Literal, TypedDict

from ..language.questions import Question
from ..receivables.policy import Language

VERSION = 1


class Asking(TypedDict):
    subject: str  # the answer is filed under this in `answers`
    question: Question
    then: str  # the node to go on from


class State(TypedDict, total=False):
    version: int
    start: str  # the first node
    request: str
    language: Language
    remind: bool  # go on to reminders once the draft is saved
    delete: str  # the draft that this run is to delete
    scope: dict[str, Any]  # a `Scope`, as asked
    asked_on: str  # so that "today" stays the same however long the run waits
    asking: Asking | None
    answers: dict[str, str]
    # Digests of evidence.
    situation: str
    reading: str
    terms: str
    findings: str
    verdicts: str | None
    judging: str | None  # the judge's work in progress
    report: str
    unread: str | None  # what verify wants read
    reminders: str | None

    rereads: int
    report_id: str
    revision: int
    outcome: Literal["saved", "sent", "refused", "cancelled"]
    refusal: str
    steps: int  # how many are done
    why: str  # a node's reason for its branch; kept with its step, not in the checkpoint
