"""Holding each company to its limits."""

import threading
import time
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal

from ..storage import meter
from ..storage.backlog import count_active, key_is_used
from ..storage.company import Company
from ..storage.limits import CompanyLimits, Limits, default_limits, take_requests
from ..storage.tables import now
from .problems import BusyError, TooLargeError

_FRESH_SECONDS = 2
_SHARES = 100  # a server takes a minute's requests in this many parts, so that few requests need a write


@dataclass
class _Account:
    limits: Limits
    read_at: float = float("-inf")
    minute: int = 0
    taken: int = 0  # of this minute's requests, by all servers, as last heard
    in_hand: int = 0
    counting: threading.Lock = field(default_factory=threading.Lock)
    starting: threading.Lock = field(default_factory=threading.Lock)


class Limiter:
    def __init__(self) -> None:
        self.defaults = default_limits()
        self._accounts: dict[str, _Account] = {}

    def of(self, company: Company) -> Limits:
        return self._account(company).limits

    def count_request(self, company: Company) -> None:
        account = self._account(company)
        most = account.limits.requests_per_minute
        with account.counting:
            minute, second = divmod(int(time.time()), 60)
            if account.minute != minute:
                account.minute, account.taken, account.in_hand = minute, 0, 0
            if not account.in_hand and account.taken < most:
                share = max(1, most // _SHARES)
                # SQLite has one server, and a write there would make every reader wait for an import.
                before = (
                    account.taken if company.database.is_sqlite else take_requests(company, minute, share)
                )
                account.taken, account.in_hand = before + share, max(0, min(share, most - before))
            if not account.in_hand:
                raise BusyError(
                    f"This company may make {most:,} requests a minute. Try again in {60 - second} s.",
                    f"リクエストは1分間に{most:,}回までです。{60 - second}秒後にやり直してください。",
                    60 - second,
                )
            account.in_hand -= 1

    @contextmanager
    def room_for_run(self, company: Company, key: str | None = None) -> Generator[None]:
        """Queue the run inside the block. Repeating a key adds no run, so it is never refused."""
        account = self._account(company)
        most = account.limits.concurrent_runs
        with account.starting:
            if count_active(company) >= most and not (
                key and key.isprintable() and key_is_used(company, key)
            ):
                raise BusyError(
                    f"This company has {most:,} runs queued or running, which is its limit. "
                    "Try again when one has ended, or cancel one.",
                    f"同時に実行できるのは{most:,}件までです。終了を待つか、どれかを中止してください。",
                    1,
                )
            yield

    def allowance(self, company: Company) -> Decimal:
        return max(Decimal(0), self.of(company).monthly_model_usd - spent_this_month(company))

    def _account(self, company: Company) -> _Account:
        account = self._accounts.get(company.id) or self._accounts.setdefault(
            company.id, _Account(self.defaults)
        )
        if time.monotonic() - account.read_at > _FRESH_SECONDS:
            account.limits, account.read_at = CompanyLimits(company, self.defaults).get(), time.monotonic()
        return account


def spent_this_month(company: Company) -> Decimal:
    return meter.spent_since(company, now().replace(day=1, hour=0, minute=0, second=0, microsecond=0))


def check_size(size: int, most: int) -> None:
    if size > most:
        raise TooLargeError(
            f"The request is larger than the limit of {most:,} bytes.",
            f"送信できるのは{most:,}バイトまでです。",
        )
