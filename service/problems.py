"""The service's own refusals, and the HTTP status of every error."""

from dataclasses import replace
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
from ..language.value_words import pick
from ..storage.database import is_disconnection
from ..storage.runs import Run
from ..storage.tables import storable
from .remedies import with_form_fields, without_commands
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
    return {"error": storable(with_form_fields(without_commands(error.say(language)))), "code": code}


def as_told(run: Run) -> Run:
    """For a company's eyes. A failure's own words are the operator's: they may name a host or a password."""
    if run.error is None:
        return run
    if run.status == "refused":
        return replace(run, error=without_commands(run.error))
    words = (
        f"The run failed ({run.cause}). Retry it, or give its id to the operator.",
        f"実行に失敗しました（{run.cause}）。再試行するか、実行IDを管理者に伝えてください。",
    )
    told = pick(words, run.language or run.asked.get("language") or "en")
    return replace(run, error=told if run.status == "failed" else None)


def explainable(error: Exception) -> DuegraphError:
    """What a caller may be told. A ledger's words, or an unforeseen error's, could hold anything."""
    if isinstance(error, LedgerError):
        log.warning("ledger failed", exc_info=error)
        return LedgerError(
            "The books could not be read. Try again, or ask the operator to run `duegraph check-ledger`.",
            "帳簿を読み取れませんでした。やり直すか、管理者に連絡してください。",
        )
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
