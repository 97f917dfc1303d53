"""Reads a request into a scope. It is understood only when no meaningful word is left over."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from typing import Any

from ..errors import LimitError
from ..receivables.books import Customer
from ..receivables.policy import Language, Policy
from ..receivables.scope import Scope
from .bounds import settle_bare_bounds
from .filters import scope_fields
from .grammar import FILTERS, names_the_job, parse
from .hints import ONLY_OVERDUE, hint_for
from .mentions import Mentions
from .quoting import quoted, whole_words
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
_PLAIN = USUAL | {"listing", "reminding", "language"}


@dataclass(frozen=True)
class Understood:
    scope: Scope
    remind: bool = False


@dataclass(frozen=True)
class Unclear:
    words: tuple[str, ...]  # as typed: not understood, or in conflict
    scope: Scope  # made of the rest
    remind: bool = False
    # In English and Japanese: why words that are known cannot be used, and what to say instead.
    hint: tuple[str, str] | None = field(default=None, compare=False)


@dataclass(frozen=True)
class OtherJob:
    words: str


def language_of(text: str) -> Language | None:
    """The language that it asks for, else that of the sentence, whatever that of the names in it."""
    tokens = scan(text[:LONGEST])
    asked: list[Language] = [token.value for token in tokens if token.kind == "language"]
    return asked[0] if asked else _language(text, tokens)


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
    fields, doubtful = scope_fields(row, today, policy)
    doubtful += _unread(row)
    scope, remind = Scope(**fields), row.has("reminding")
    if doubtful:
        words = quoted(text, whole_words(text, row.tokens, doubtful))
        return Unclear(words, scope, remind, hint_for(doubtful, today))
    if row.tokens and not names_the_job(row):
        return Unclear(quoted(text, row), scope, remind, ONLY_OVERDUE)
    return Understood(scope, remind)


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
    fields, doubtful = scope_fields(row, today, policy)
    return None if doubtful else fields


def leftover(text: str, quotes: Sequence[str]) -> tuple[str, ...]:
    """The meaningful words outside the quotes.

    They include any filter that was not quoted, and any "due" or "except" that a quote leaves out,
    so that a model can neither drop a filter nor turn it into another.
    """
    tokens = _scan(text)
    covered = {at for quote in quotes for at in _quoted_tokens(text, tokens, quote)}
    row = Row([token._replace(kind="quoted") if at in covered else token for at, token in enumerate(tokens)])
    row.join("quoted honorific*", "filler")
    row.join("SHIFT UNIT", "relative", lambda by, unit: (by, unit))
    row.mark("RELATIVE", "present", lambda relative: relative in ((0, "day"), (0, "month")))
    row.join("as_of? present as_of_after?", "filler")
    # Every other period is left over whichever day it is, so any day will do.
    row = parse(row.tokens, date(2000, 1, 1), Policy.model_construct(), _language(text, tokens) == "ja")
    return quoted(text, [token for token in row if token.kind not in _PLAIN])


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
