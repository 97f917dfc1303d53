"""Reads a request into a scope. It is understood only when no meaningful word is left over."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import Any

from ..errors import LimitError
from ..receivables.books import Customer
from ..receivables.policy import Language, Policy
from ..receivables.scope import Scope
from .bounds import amount_fields, day_fields, settle_bare_bounds
from .grammar import FILTERS, names_the_job, parse
from .mentions import Mentions
from .periods import Period
from .tokens import Row, Token, fold, is_japanese, scan
from .vocabulary import USUAL

LONGEST = 2_000

_KINDS = {
    "as_of": ("as_of_date", "period"),
    "due": ("dates",),
    "issued": ("dates",),
    "days_late": ("days",),
    "amount": ("amount",),
    "currency": ("currency",),
}
# These say little of a sentence's language, because names and figures are full of them.
_ANY_LANGUAGE = {
    "unknown",
    "number",
    "figures",
    "month",
    "currency",
    "customers",
    "the",
    "of",
    "and",
    "particle",
}
_PLAIN = USUAL | {"listing", "reminding"}
_PAIRS = (
    ("min_days", "max_days"),
    ("min_amount", "max_amount"),
    ("due_from", "due_to"),
    ("issued_from", "issued_to"),
)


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
    return _language(text, scan(text[:LONGEST]))


def read_request(
    text: str, today: date, policy: Policy, customers: Callable[[], Sequence[Customer]]
) -> Understood | Unclear | OtherJob:
    """`customers` is called at most once, and only if the request may name one."""
    tokens = _scan(text)
    japanese = (_language(text, tokens) or policy.language) == "ja"
    row = parse(tokens, today, policy, japanese)
    periods = [token for token in row if token.kind == "period"]
    marked = Mentions(text, tokens, customers).marked(_unread(row), periods)
    if marked != tokens:
        row = parse(marked, today, policy, japanese)
    if row.has("job"):
        return OtherJob(_clause_with_job(text, row))
    fields, doubtful = _fields(row, today, policy)
    doubtful += _unread(row)
    if not doubtful and not names_the_job(row):
        doubtful = row.tokens
    scope, remind = Scope(**fields), row.has("reminding")
    return Unclear(_words(text, doubtful), scope, remind) if doubtful else Understood(scope, remind)


def read_filter(kind: str, words: str, today: date, policy: Policy) -> dict[str, Any] | None:
    """The `Scope` fields that quoted words give as a filter of that kind, if they say nothing else.

    `kind` is as_of, due, issued, days_late, amount, currency, customers or exclude_customers.
    """
    tokens = _scan(words)
    if kind in ("customers", "exclude_customers"):
        return _quoted_name(kind, words, tokens)
    wanted = _KINDS[kind]
    japanese = (_language(words, tokens) or policy.language) == "ja"
    if kind in ("due", "issued") and not any(token.kind in ("dated", "dated_ja") for token in tokens):
        tokens.insert(0, Token("dated", kind, 0, 0))
    row = parse(tokens, today, policy, japanese)
    row.mark("DATES", "meaningful", lambda dates: dates[0] != kind)
    if kind in ("days_late", "amount"):
        settle_bare_bounds(row, wanted[0])
    allowed = USUAL.union(wanted, ["currency"] if kind == "amount" else [])
    if not row.has(*wanted) or any(token.kind not in allowed for token in row):
        return None
    fields, doubtful = _fields(row, today, policy)
    return None if doubtful else fields


def leftover(text: str, quoted: Sequence[str]) -> tuple[str, ...]:
    """The meaningful words outside the quotes.

    They include any filter that was not quoted, and any "due" or "except" that a quote leaves out,
    so that a model can neither drop a filter nor turn it into another.
    """
    tokens = _scan(text)
    covered = {at for quote in quoted for at in _quoted_tokens(text, tokens, quote)}
    row = Row([token._replace(kind="quoted") if at in covered else token for at, token in enumerate(tokens)])
    row.join("quoted honorific*", "filler")
    row.join("SHIFT UNIT", "relative", lambda by, unit: (by, unit))
    row.mark("RELATIVE", "present", lambda relative: relative in ((0, "day"), (0, "month")))
    row.join("as_of? present as_of_after?", "filler")
    # Every other period is left over whichever day it is, so any day will do.
    row = parse(row.tokens, date(2000, 1, 1), Policy(), _language(text, tokens) == "ja")
    return _words(text, [token for token in row if token.kind not in _PLAIN])


def _language(text: str, tokens: list[Token]) -> Language | None:
    """Goes by the words that we know, then by the particles too, then by every letter."""
    known = [token for token in tokens if token.kind not in _ANY_LANGUAGE and token.end - token.start > 1]
    particles = [token for token in tokens if token.kind in USUAL]
    for voters in (known, particles, tokens):
        letters = [text[token.start] for token in voters if text[token.start].isalpha()]
        if letters:
            return "ja" if 2 * sum(map(is_japanese, letters)) >= len(letters) else "en"
    return None


def _quoted_tokens(text: str, tokens: list[Token], quote: str) -> Iterator[int]:
    """The tokens of each place where the quote stands as whole words."""
    folded, places = fold(text)
    wanted = fold(quote)[0].strip()
    starts = {token.start: at for at, token in enumerate(tokens)}
    ends = {token.end: at for at, token in enumerate(tokens)}
    at = -1
    while wanted and (at := folded.find(wanted, at + 1)) >= 0:
        start, end = places[at], places[at + len(wanted)]
        if start in starts and end in ends:
            yield from range(starts[start], ends[end] + 1)


def _quoted_name(kind: str, words: str, tokens: list[Token]) -> dict[str, Any] | None:
    """One name, for `find_customers` to check. An exclusion needs the word that excludes."""
    excluding = [token for token in tokens if token.kind in ("except", "excepted")]
    around = {
        "except",
        "excepted",
        "honorific",
        "for",
        "from",
        "quote",
        "of",
        "object",
        "subject",
        "particle",
    }
    inner = [token for token in tokens if token.kind not in around]
    if not inner or bool(excluding) != (kind == "exclude_customers"):
        return None
    return {kind: (words[inner[0].start : inner[-1].end],)}


def _clause_with_job(text: str, row: Row) -> str:
    clauses = [
        list(run) for ends, run in groupby(row, lambda token: token.kind in ("stop", "comma")) if not ends
    ]
    clause = next(clause for clause in clauses if any(token.kind == "job" for token in clause))
    return text[clause[0].start : clause[-1].end]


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
    stated = [token.value.last for token in row if token.kind == "as_of_date"]
    # In "September's review as of 25 September" the month is only the title.
    row.mark("PERIOD", "filler", lambda period: any(period.first <= day <= period.last for day in stated))
    filters = [token for token in row if token.kind in FILTERS]
    days = [day for t in filters if t.kind in ("as_of_date", "period") and (day := _as_of(t.value, today))]
    currencies = [t.value for t in filters if t.kind == "currency"]
    currencies += [bound.unit for t in filters if t.kind == "amount" for bound in t.value if bound.unit]
    as_of, currency = next(iter(days), today), next(iter(currencies), None)
    read = [(token, _filter(token, today, as_of, currency, policy)) for token in filters]
    valid = [(token, fields) for token, fields in read if fields is not None]
    doubtful = [token for token, fields in read if fields is None]
    distinct = list({tuple(fields.items()): fields for _, fields in valid}.values())
    merged: dict[str, Any] = {}
    for token, fields in valid:
        if any(_clash(fields, other) or _clash(other, fields) for other in distinct):
            doubtful.append(token)
            continue
        for name, value in fields.items():
            merged[name] = (
                tuple(dict.fromkeys(merged.get(name, ()) + value)) if "customers" in name else value
            )
    return merged, doubtful


def _as_of(period: Period, today: date) -> date | None:
    """A past period is reviewed as of its last day, a current one as of today, and a future one never."""
    return min(period.last, today) if period.first and period.last and period.first <= today else None


def _filter(
    token: Token, today: date, as_of: date, currency: str | None, policy: Policy
) -> dict[str, Any] | None:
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
