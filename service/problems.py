"""The service's own refusals, and the HTTP status of every error."""

from typing import TypedDict

from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from ..errors import (
    ConflictError,
    DuegraphError,
    ForbiddenError,
    InputError,
    LedgerError,
    LimitError,
    NotFoundError,
)
from ..storage.database import is_disconnection
from ..storage.tables import storable
from .telemetry import log


class UnauthenticatedError(InputError):
    """No credential, or one that is unknown, expired or revoked."""


class TooLargeError(LimitError):
    """The request's body is past the company's limit."""


class BusyError(LimitError):
    """The company is at a limit that passes with time."""

    def __init__(self, message: str, ja: str, retry_after: int) -> None:
        super().__init__(message, ja)
        self.retry_after = retry_after


class UnavailableError(DuegraphError):
    """Something that the service depends on is out of reach for now."""


class Problem(TypedDict):
    """`error` is for people, in Japanese where `Accept-Language` asks for it. `code` is for programs."""

    error: str
    code: str


_KINDS: tuple[tuple[type[DuegraphError], int, str], ...] = (
    (UnauthenticatedError, 401, "unauthenticated"),
    (ForbiddenError, 403, "forbidden"),
    (NotFoundError, 404, "not_found"),
    (ConflictError, 409, "conflict"),
    (TooLargeError, 413, "too_large"),
    (BusyError, 429, "limit_reached"),
    (InputError, 422, "bad_input"),
    (LedgerError, 502, "ledger_failed"),
    (UnavailableError, 503, "unavailable"),
    (DuegraphError, 500, "failed"),
)


def status_of(error: DuegraphError) -> int:
    return next(status for kind, status, _ in _KINDS if isinstance(error, kind))


def problem_of(error: DuegraphError, language: str) -> Problem:
    code = next(code for kind, _, code in _KINDS if isinstance(error, kind))
    return {"error": storable(error.say(language)), "code": code}


def explainable(error: Exception) -> DuegraphError:
    """What a caller may be told. An unforeseen error's own words could hold anything."""
    if isinstance(error, DuegraphError):
        return error
    if is_disconnection(error) or isinstance(error, PoolTimeoutError):
        log.warning("database out of reach")
        return UnavailableError(
            "The database is out of reach. Try again shortly.",
            "データベースに接続できません。しばらくしてからやり直してください。",
        )
    log.error("unforeseen error", exc_info=error)
    return DuegraphError("The service failed. Its log has the cause.", "サービスでエラーが発生しました。")
