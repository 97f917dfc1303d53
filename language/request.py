"""Reads a request into a scope. It is understood only when no meaningful word is left over."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from ..errors import LimitError
from ..receivables.books import Customer
from ..receivables.policy import Language, Policy
from ..receivables.scope import Scope
from .bounds import amount_fields, day_fields
from .grammar import FILTERS, parse
from .mentions import Mentions
from .periods import Period
from .tokens import Row, Token, is_japanese, scan
from .vocabulary import USUAL

LONGEST = 2_000

FilterKind = Literal["as_of", "due", "issued", "days_late", "amount", "currency"]
_PLAIN = USUAL | {"listing", "reminding"}
_PAIRS = (("min_days", "max_days"), ("min_amount", "max_amount"), ("due_from", "due_to"), ("issued_from", "issued_to"))


@dataclass(frozen=True)
class Understood:
    scope: Scope
    remind: bool = False


@dataclass(frozen=True)
class Unclear:
    words: tuple[str, ...]  # as typed: not understood, or in conflict
    scope: Scope  # made of the rest
    remind: bool = False


@dataclass(frozen=True)
class OtherJob:
    words: str


def language_of(text: str) -> Language | None:
    """The language of the sentence, whatever that of the names in it."""
    text = text[:LONGEST]
    known = [text[token.start] for token in scan(text) if token.kind in USUAL and token.kind != "customers"]
    for chars in (known, text):
        japanese = sum(map(is_japanese, chars))
        latin = sum(char.isalpha() for char in chars) - japanese
        if japanese or latin:
            return "ja" if japanese >= latin else "en"
    return None


def read_request(
    text: str, today: date, policy: Policy, customers: Callable[[], Sequence[Customer]]
) -> Understood | Unclear | OtherJob:
    """`customers` is called at most once, and only if the request may name one."""
    tokens = _scan(text)
    japanese = language_of(text) == "ja"
    row = parse(tokens, today, policy, japanese)
    periods = [token for token in row if token.kind == "period"]
    marked = Mentions(text, tokens, customers).marked(_unread(row), periods)
    if marked != tokens:
        row = parse(marked, today, policy, japanese)
    if job := next((token for token in row if token.kind == "job"), None):
        return OtherJob(text[job.start : job.end])
    fields, doubtful = _fields(row, today, policy)
    doubtful += _unread(row)
    if not doubtful and not row.has("overdue", "lapsed", "report", "reminding", *FILTERS):
        doubtful = row.tokens  # "show all invoices" asks for more than the overdue ones
    scope, remind = Scope(**fields), row.has("reminding")
    return Unclear(_words(text, doubtful), scope, remind) if doubtful else Understood(scope, remind)


def read_filter(kind: str, words: str, today: date, policy: Policy) -> dict[str, Any] | None:
    """The `Scope` fields that quoted words give as a filter of that kind, if they say nothing else."""
    row = parse(_scan(words), today, policy, language_of(words) == "ja")
    if kind in ("due", "issued"):
        row.join("PERIOD|RANGE", "dates", lambda period: (kind, period))
    wanted = {"as_of": ("as_of_date", "period"), "days_late": ("days",), "amount": ("amount", "currency")}
    kinds = wanted.get(kind, ("currency",) if kind == "currency" else ("dates",))
    found = [token for token in row if token.kind not in USUAL]
    if not row.has(*kinds[: 1 if kind == "amount" else None]) or any(
        token.kind not in kinds or (token.kind == "dates" and token.value[0] != kind) for token in found
    ):
        return None
    fields, doubtful = _fields(row, today, policy)
    return None if doubtful else fields


def leftover(text: str, quoted: Sequence[str]) -> tuple[str, ...]:
    """The meaningful words outside the quotes. A filter that nobody quoted is among them."""
    tokens = _scan(text)
    covered = {
        place
        for quote in filter(None, map(str.strip, quoted))
        for start in range(len(text))
        if text[start : start + len(quote)].casefold() == quote.casefold()
        for place in range(start, start + len(quote))
    }
    row = Row([t._replace(kind="quoted") if covered.issuperset(range(t.start, t.end)) else t for t in tokens])
    row.join("quoted honorific*", "filler")
    today = date(2000, 6, 15)  # any day will do to tell "this month" from other periods
    row = parse(row.tokens, today, Policy(), language_of(text) == "ja")
    row.join("PERIOD|AS_OF_DATE", "filler", lambda period: period in _present(today) or None)
    return _words(text, [token for token in row if token.kind not in _PLAIN])


def _present(today: date) -> tuple[Period, ...]:
    return Period(today, today), Period(today.replace(day=1), today.replace(day=30))


def _scan(text: str) -> list[Token]:
    if len(text) > LONGEST:
        raise LimitError(
            f"The request has {len(text):,} characters; the limit is {LONGEST:,}. Please shorten it.",
            f"依頼文が{len(text):,}文字あります。{LONGEST:,}文字以内にしてください。",
        )
    return scan(text)


def _unread(row: Row) -> list[Token]:
    return [token for token in row if token.kind not in _PLAIN and token.kind not in FILTERS]


def _words(text: str, tokens: Iterable[Token]) -> tuple[str, ...]:
    """As typed, with neighbours run together."""
    spans: list[tuple[int, int]] = []
    for _, _, start, end in sorted(tokens, key=lambda token: token.start):
        if spans and not text[spans[-1][1] : start].strip(" \u3000-"):
            start = spans.pop()[0]
        spans.append((start, end))
    return tuple(dict.fromkeys(text[start:end].strip() for start, end in spans))


def _fields(row: Row, today: date, policy: Policy) -> tuple[dict[str, Any], list[Token]]:
    """The fields of the filters that agree, and the tokens of those that do not."""
    filters = [token for token in row if token.kind in FILTERS]
    days = [day for t in filters if t.kind in ("as_of_date", "period") and (day := _as_of(t.value, today))]
    currencies = [t.value for t in filters if t.kind == "currency"]
    currencies += [bound.unit for t in filters if t.kind == "amount" for bound in t.value if bound.unit]
    as_of, currency = next(iter(days), today), next(iter(currencies), None)
    read = [(token, _filter(token, today, as_of, currency, policy)) for token in filters]
    valid = [(token, fields) for token, fields in read if fields is not None]
    doubtful = [token for token, fields in read if fields is None]
    merged: dict[str, Any] = {}
    for token, fields in valid:
        if any(_clash(fields, other) or _clash(other, fields) for _, other in valid):
            doubtful.append(token)
            continue
        for name, value in fields.items():
            merged[name] = tuple(dict.fromkeys(merged.get(name, ()) + value)) if "customers" in name else value
    return merged, doubtful


def _as_of(period: Period, today: date) -> date | None:
    """A past period is reviewed as of its last day, a current one as of today, and a future one never."""
    return min(period.last, today) if period.first and period.last and period.first <= today else None


def _filter(token: Token, today: date, as_of: date, currency: str | None, policy: Policy) -> dict[str, Any] | None:
    match token.kind:
        case "as_of_date" | "period":
            day = _as_of(token.value, today)
            return day and {"as_of": None if day == today else day}
        case "dates":
            role, (first, last) = token.value
            if first and first > as_of:
                return None
            return {name: day for name, day in ((f"{role}_from", first), (f"{role}_to", last)) if day}
        case "days":
            return day_fields(token.value, as_of, policy)
        case "amount":
            return amount_fields(token.value, currency)
        case "currency":
            return {"currency": token.value}
        case _:
            return {"customers" if token.kind == "names" else "exclude_customers": token.value}


def _clash(one: dict[str, Any], other: dict[str, Any]) -> bool:
    return (
        any(other.get(name, value) != value for name, value in one.items() if "customers" not in name)
        or any(low in one and high in other and one[low] > other[high] for low, high in _PAIRS)
        or not set(one.get("customers", ())).isdisjoint(other.get("exclude_customers", ()))
    )
