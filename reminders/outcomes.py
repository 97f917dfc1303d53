"""The two ways in which sending can fail. Only the first is safe to try again."""

from ..errors import DuegraphError
from ..language.reminder_words import Failure, reason_in_words


class NotSentError(DuegraphError):
    """The message certainly did not leave."""

    def __init__(self, reason: Failure, detail: str = "") -> None:
        super().__init__(reason_in_words(reason, detail, "en"), reason_in_words(reason, detail, "ja"))
        self.reason: Failure = reason
        self.detail = detail


class UnknownOutcomeError(DuegraphError):
    """The message was handed over, and no answer came."""
