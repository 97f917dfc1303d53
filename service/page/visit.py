"""One request to the page: who is asking, in which language, and what they sent."""

import datetime as dt
import re
import time
from decimal import Decimal
from functools import cached_property
from typing import cast
from urllib.parse import quote, urlencode
from zoneinfo import ZoneInfo

from starlette.datastructures import FormData
from starlette.requests import Request

from ...errors import DuegraphError
from ...graph.client import Client
from ...language.page_words import WORDS
from ...language.report_words import scope_in_words
from ...language.value_words import date_in_words, money_in_words, pick
from ...nodes.order import Order
from ...receivables.money import UNIT
from ...receivables.policy import Language, Policy
from ...receivables.scope import Scope
from ...storage.company import Company
from ...storage.keys import Keys, Role
from ...storage.runs import Run
from ...storage.tables import storable
from ..core import Service
from ..identity import JWT, KEY, Caller
from ..problems import UnauthenticatedError
from . import sessions

LANGUAGE_COOKIE = "duegraph_language"
# A form that was open for longer was not being worked on all that time.
_LONGEST_SECONDS = 600


class Visit:
    def __init__(self, request: Request, service: Service) -> None:
        self.request, self.service = request, service
        self.secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
        # With this prefix, a browser lets no sibling domain set the cookie.
        self.cookie = "__Host-duegraph" if self.secure else "duegraph"
        self.token = request.cookies.get(self.cookie) or sessions.new_token()
        self.language: Language = _language_of(request)
        # One slash only: after two, a link to this screen would lead to another site.
        self.here = "/" + quote(request.scope["path"].lstrip("/"), errors="replace")
        self.form = FormData()
        self.error = ""  # why the form on this screen was refused
        self.signed_in: Caller | None = None

    @property
    def caller(self) -> Caller:
        if self.signed_in is None:
            raise UnauthenticatedError("Sign in first.", "ログインしてください。")
        return self.signed_in

    @property
    def client(self) -> Client:
        return self.caller.client

    @property
    def company(self) -> Company:
        return self.caller.company

    @cached_property
    def policy(self) -> Policy:
        try:
            return self.company.policy(self.caller.supplied())
        except DuegraphError:  # saved reports stay readable while the host's ledger is not
            return self.company.policy()

    @property
    def imports(self) -> bool:
        """Whether the books are imported ones, and not read from the host product."""
        return self.client.origin.kind == "own"

    def may(self, role: Role) -> bool:
        return self.caller.may(role)

    # What was sent.

    def text(self, name: str) -> str:
        return next(iter(self.texts(name)), "")

    def texts(self, name: str) -> list[str]:
        return [storable(value) for value in self.form.getlist(name) if isinstance(value, str)]

    def query(self, name: str) -> str:
        return storable(self.request.query_params.get(name, ""))

    @property
    def csrf(self) -> str:
        return sessions.csrf_token(self.token)

    @property
    def shown(self) -> str:
        """When this screen was first shown. A refused form keeps its first time."""
        return self.text("shown") or str(int(time.time() * 1000))

    @property
    def seconds(self) -> float | None:
        """How long the person took over the form."""
        shown = number(self.text("shown"))
        return None if shown is None else min(max(0, time.time() - shown / 1000), _LONGEST_SECONDS)

    # Writing.

    def say(self, key: str, *values: object, **named: object) -> str:
        return pick(WORDS[key], self.language).format(*values, **named)

    @property
    def done(self) -> str:
        """What the last form did. An address can only pick among our own sentences."""
        key = f"done {self.query('done')}"
        return self.say(key) if key in WORDS else ""

    def link(self, **changes: object) -> str:
        """This screen, with other parameters."""
        kept = {k: v for k, v in self.request.query_params.items() if k not in ("done", "lang")}
        query = urlencode({name: value for name, value in (kept | changes).items() if value})
        return f"{self.here}?{query}" if query else self.here

    def money(self, amount: int | str, currency: str) -> str:
        """Takes an amount, or its text in major units. A control total may have no currency."""
        exact = amount if isinstance(amount, int) else int(Decimal(amount) * UNIT)
        return money_in_words(exact, currency, self.language) if currency else f"{Decimal(amount):,}"

    def day(self, day: dt.date | str | None) -> str:
        day = dt.date.fromisoformat(day) if isinstance(day, str) else day
        return date_in_words(day, self.language) if day else ""

    def moment(self, moment: dt.datetime | str | None) -> str:
        """In the company's time zone."""
        moment = dt.datetime.fromisoformat(moment) if isinstance(moment, str) else moment
        form = pick(("%Y-%m-%d %H:%M", "%Y/%m/%d %H:%M"), self.language)
        return moment.astimezone(ZoneInfo(self.policy.time_zone)).strftime(form) if moment else ""

    def title(self, run: Run) -> str:
        order = Order.model_validate(run.asked)
        if order.request:
            return order.request if len(order.request) <= 200 else f"{order.request[:200]}…"
        if order.delete or order.remind:
            return self.say("delete title" if order.delete else "remind title")
        return scope_in_words(order.scope or Scope(), self.language)

    def person(self, user: str) -> str:
        if user.startswith(KEY):
            return self._key_names.get(user.removeprefix(KEY)) or user.removeprefix(KEY)
        return user.removeprefix(JWT)

    @cached_property
    def _key_names(self) -> dict[str, str]:
        return {key.id: key.name for key in Keys(self.company).list()}


def number(text: str) -> int | None:
    return int(text) if re.fullmatch("[0-9]{1,15}", text) else None


def _language_of(request: Request) -> Language:
    """The switch, else the first of the browser's languages that we have."""
    accepted = re.findall(r"(?:^|,)\s*([a-z]+)", request.headers.get("accept-language", "").lower())
    wishes = (request.query_params.get("lang"), request.cookies.get(LANGUAGE_COOKIE), *accepted)
    return cast(Language, next((wish for wish in wishes if wish in ("en", "ja")), "en"))
