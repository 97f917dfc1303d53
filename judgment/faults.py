"""What a client's exception means: whether to try again, when, and whether it was billed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from json import JSONDecodeError
from typing import NamedTuple

from langchain_core import exceptions

from ..storage.tables import now, storable
from .specs import google_key


class Fault(NamedTuple):
    cause: str
    message: str
    passing: bool  # another attempt may succeed
    turned_away: bool  # no model saw the request, so it used nothing
    wait: float | None  # seconds that the server asked for


def fault_of(error: BaseException) -> Fault:
    chain = list(_chain(error))
    codes = (getattr(link, name, None) for link in chain for name in ("status_code", "code"))
    status = next((code for code in codes if isinstance(code, int) and 400 <= code < 600), 0)
    said = " ".join(map(str, chain))
    cause = _cause(chain, status, said)
    unsent = any(type(link).__name__ in ("ConnectError", "ConnectionRefusedError") for link in chain)
    message = f"{type(error).__name__}: {error}"
    if key := google_key():
        message = re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", "(the key)", message) if len(key) > 8 else message
    return Fault(
        cause,
        storable(message[:500]),
        cause in ("rate_limit", "unavailable", "timeout", "unreachable", "junk"),
        unsent or status == 503 or (400 <= status < 500 and cause != "timeout"),
        _wait(chain, said),
    )


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(8):
        if error is not None:
            yield error
            error = error.__cause__


def _cause(chain: list[BaseException], status: int, said: str) -> str:
    # Each provider brings its own HTTP library, so their transport errors are known by name.
    names = " ".join(kind.__name__ for link in chain for kind in type(link).__mro__)
    error = chain[0]
    refused_key = (exceptions.ModelAuthenticationError, exceptions.ModelPermissionDeniedError)
    if (
        status in (401, 403)
        or isinstance(error, refused_key)
        or re.search("API_KEY_INVALID|API key (not|exp)", said)
    ):
        return "key"
    if status == 429 or isinstance(error, exceptions.ModelRateLimitError):
        return "rate_limit"
    if status in (408, 504) or "Timeout" in names:
        return "timeout"
    if status == 404 or isinstance(error, exceptions.ModelNotFoundError):
        return "not_found"
    if status >= 500 or getattr(error, "is_retryable", False):
        return "unavailable"
    if isinstance(error, exceptions.ModelRefusalError):
        return "refusal"
    if status:
        return "rejected"
    if re.search("Connection|TransportError", names):
        return "unreachable"
    return "junk" if any(isinstance(link, JSONDecodeError) for link in chain) else "error"


def _wait(chain: list[BaseException], said: str) -> float | None:
    waits = [float(delay) for delay in re.findall(r"retryDelay\W+(\d+(?:\.\d+)?)s", said)]
    for link in chain:
        header = getattr(getattr(link, "response", None), "headers", {}).get("retry-after", "")
        with suppress(ValueError, TypeError):
            seconds = re.fullmatch(r"\d+(\.\d+)?", header)
            waits.append(
                float(header) if seconds else (parsedate_to_datetime(header) - now()).total_seconds()
            )
    return max(waits, default=None)
