"""Our exceptions. Each message says what was wrong and what to do about it."""

from collections.abc import Mapping
from typing import Any

_WANTED = {
    "int": "a whole number",
    "float": "a number",
    "decimal": "a number",
    "bool": "true or false",
    "date": "a date, such as 2026-09-30",
}


class DuegraphError(Exception):
    """A failure we can explain, in English and, where accountants meet it, in Japanese."""

    def __init__(self, message: str, ja: str | None = None) -> None:
        super().__init__(message)
        self.ja = ja

    def say(self, language: str) -> str:
        return self.ja if language == "ja" and self.ja else str(self)


class InputError(DuegraphError):
    """The caller's file, option or request cannot be used. Nothing was changed."""


class LimitError(InputError):
    """The input is past a stated limit."""


class NotFoundError(InputError):
    """No such thing in this company. Another company's things are not found either."""


class ConflictError(InputError):
    """The request contradicts what is stored, such as a key used for another request."""


class ForbiddenError(InputError):
    """The caller's role does not allow it."""


class LedgerError(DuegraphError):
    """The books could not be read. Never the same as empty books."""


class OwnershipLostError(DuegraphError):
    """Another process has taken this run over, so this one may write nothing more."""


def reason_for(refusal: Mapping[str, Any]) -> str:
    """One of a pydantic `ValidationError`'s errors, in words for the person who typed the value."""
    kind, _, fault = refusal["type"].partition("_")
    if kind in _WANTED and fault.startswith(("parsing", "type", "from_")):
        return f"it must be {_WANTED[kind]}"
    return refusal["msg"].removeprefix("Value error, ").replace("Input should", "it must").rstrip(".")
