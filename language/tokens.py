"""A request as a row of tokens, and the rules that join them into larger ones.

Words are looked up in a table and rules never backtrack, so no text can make reading slow.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple, cast

from .vocabulary import entries

_NUMERALS = {char: n for n, char in enumerate("〇一二三四五六七八九")}
_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "億": 10**8, "兆": 10**12}
_MOST_REPEATS = 12
_ENDINGS = {"done", "ending", "particle", "of", "in", "and", "too", "subject", "object"}
_FIGURES = r"[0-9]+(?:,[0-9]{3}(?![0-9]))*(?:\.[0-9]+)?"
_DATE = (
    r"[rh]?[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}"  # 2026/9/30, R8.9.30, 30.09.2026
    r"|[0-9]{1,4}/[0-9]{1,4}"  # 9/30, 2026/9
    r"|(?:19|20)[0-9]{2}-[0-9]{1,2}(?![0-9])"  # 2026-09
)


class Token(NamedTuple):
    kind: str
    value: Any
    start: int  # in the text as typed
    end: int


def is_letter(char: str) -> bool:
    """Whether it is a letter of a script that puts spaces between words."""
    return char.isalpha() and char < "\u0e00"


def is_japanese(char: str) -> bool:
    return char.isalpha() and ("\u3005" <= char <= "\u9fff" or "\uff66" <= char <= "\uff9f")


def fold(text: str) -> tuple[str, list[int]]:
    """The text as the vocabulary spells it, and where each character was typed."""
    chars: list[str] = []
    places: list[int] = []
    for place, typed in enumerate(text):
        for char in unicodedata.normalize("NFKC", "'" if typed in "’‘`" else typed).casefold():
            if chars and unicodedata.combining(char):
                chars[-1], *rest = unicodedata.normalize("NFC", chars[-1] + char)
                if not rest:
                    continue
            if unicodedata.category(char) == "Cf":  # invisible, and often pasted into the middle of a word
                continue
            if char.isspace():
                char = " "
            if char != " " or chars[-1:] != [" "]:
                chars.append(char)
                places.append(place)
    for at in range(1, len(chars) - 1):
        if chars[at] == "-" and is_letter(chars[at - 1]) and is_letter(chars[at + 1]):
            chars[at] = " "
    return "".join(chars), [*places, len(text)]


@cache
def _table() -> tuple[dict[str, tuple[str, Any]], int]:
    table = {phrase: (kind, value) for phrase, kind, value in entries()}
    return table, max(map(len, table))


def _phrase(text: str, at: int) -> tuple[str, Any, int]:
    table, longest = _table()
    for end in range(min(at + longest, len(text)), at, -1):
        found = table.get(text[at:end])
        if found and not (is_letter(text[end - 1]) and is_letter(text[end : end + 1])):
            return *found, end
    end = at + 1
    while is_letter(text[at]) and is_letter(text[end : end + 1]):
        end += 1
    return "unknown", None, end


def _numeral(written: str) -> Decimal | None:
    """1,500, 二〇二六, 三十 or 1億2000万."""
    if len(written) > 24:
        return None
    figures = "".join(str(_NUMERALS.get(char, char)) for char in written)
    total = group = Decimal(0)
    small, large = 10**4, 10**13
    *parts, last = re.split("([十百千万億兆])", figures)
    if not all(re.fullmatch(f"(?:{_FIGURES})?", part) for part in (*parts[::2], last)):
        return None
    for part, mark in zip(parts[::2], parts[1::2], strict=True):
        power, count = _POWERS[mark], Decimal(part.replace(",", "") or 0)
        if power < small:
            group, small = group + (count if part else 1) * power, power
        elif 10**4 <= power < large and (part or group):
            total, group, small, large = total + (group + count) * power, Decimal(0), 10**4, power
        else:
            return None
    return total + group + Decimal(last.replace(",", "") or 0)


def _next(text: str, at: int) -> tuple[str, Any, int]:
    kind, value, end = _phrase(text, at)
    if (text[at].isdigit() or text[at + 1 : at + 2].isdigit()) and (
        date := re.compile(_DATE).match(text, at)
    ):
        return "figures", date[0], date.end()
    if text[at] in "0123456789" or (kind == "unknown" and (text[at] in _NUMERALS or text[at] in _POWERS)):
        return _number(text, at)
    if text[at] in "-−!" and text[end : end + 1].isalnum() and text[at - 1 : at] in ("", " "):
        return "meaningful", None, end  # a sign, as in -30 or -Acme
    return kind, Decimal(value) if kind in ("number", "tens") else value, end


def _number(text: str, start: int) -> tuple[str, Any, int]:
    end = start
    while end < len(text):
        if figures := re.compile(_FIGURES).match(text, end):
            end = figures.end()
        elif (text[end] in _NUMERALS or text[end] in _POWERS) and _phrase(text, end)[0] == "unknown":
            end += 1
        else:
            break
    value = _numeral(text[start:end])
    return "unknown" if value is None else "number", value, end


def scan(text: str) -> list[Token]:
    folded, places = fold(text)
    tokens: list[Token] = []
    at = 0
    while at < len(folded):
        if folded[at] == " ":
            at += 1
            continue
        kind, value, end = _next(folded, at)
        tokens.append(Token(kind, value, places[at], max(places[end], places[end - 1] + 1)))
        at = end
    return _without_stray_kana(text, tokens)


def _without_stray_kana(text: str, tokens: list[Token]) -> list[Token]:
    """Particles can spell a name (はしもと, ますだ). Those that stand where no particle can are unknown."""
    kana = [token.kind != "unknown" and "ぁ" <= text[token.start] <= "ん" for token in tokens]
    single = [is_kana and token.end - token.start == 1 for token, is_kana in zip(tokens, kana, strict=True)]
    kept = list(tokens)
    for at, token in enumerate(tokens):
        before = tokens[at - 1] if at else None
        opens = before is None or text[before.start] in "、。"
        misplaced = token.kind in _ENDINGS and (
            opens or (token.kind == "ending" and tokens[at - 1].kind == "of")
        )
        if kana[at] and (misplaced or (at and single[at - 1 : at + 2] == [True] * 3)):
            kept[at] = token._replace(kind="unknown")
    return kept


_Make = Callable[[], Any] | Callable[[Any], Any] | Callable[[Any, Any], Any] | Callable[[Any, Any, Any], Any]


class _Step(NamedTuple):
    kinds: frozenset[str]
    times: str  # "" once, "?" at most once, "*" any number of times, "!" must not come next
    passed: bool


@cache
def _steps(pattern: str) -> list[_Step]:
    return [
        _Step(
            frozenset(word.rstrip("?*!").lower().split("|")), word[-1] * (word[-1] in "?*!"), word.isupper()
        )
        for word in pattern.split()
    ]


class Row:
    """Tokens being joined."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = list(tokens)
        self._kinds = {token.kind for token in tokens}

    def __iter__(self) -> Iterator[Token]:
        return iter(self.tokens)

    def has(self, *kinds: str) -> bool:
        return any(token.kind in kinds for token in self.tokens)

    def join(self, pattern: str, kind: str, make: _Make | None = None) -> None:
        """Replaces each run that fits `pattern` with one token of `kind`.

        A pattern names kinds: `a|b` is either, `a?` optional, `a*` any number and `a!` must not come
        next. `make` gets the values of those in capitals, and returns the new value or None to
        decline. Without it, the first such value is kept.
        """
        joined: list[Token] = []
        done = 0
        for start, end, picked in self._fits(pattern):
            if start < done:
                continue
            values = [None if at is None else self.tokens[at].value for at in picked]
            value = cast("Callable[..., Any]", make)(*values) if make else next(iter(values), None)
            if value is not None or not make:
                joined += self.tokens[done:start]
                joined.append(Token(kind, value, self.tokens[start].start, self.tokens[end - 1].end))
                self._kinds.add(kind)
                done = end
        self.tokens = joined + self.tokens[done:]

    def mark(self, pattern: str, kind: str, when: Callable[[Any], object] = lambda _: True) -> None:
        """Gives `kind` to the tokens in capitals, wherever `pattern` fits and `when` accepts their value."""
        for at in [at for _, _, picked in self._fits(pattern) for at in picked if at is not None]:
            if when(self.tokens[at].value):
                self.tokens[at] = self.tokens[at]._replace(kind=kind)
                self._kinds.add(kind)

    def _fits(self, pattern: str) -> Iterator[tuple[int, int, list[int | None]]]:
        steps = _steps(pattern)
        if any(not step.times and step.kinds.isdisjoint(self._kinds) for step in steps):
            return
        for start, token in enumerate(self.tokens):
            if (steps[0].times or token.kind in steps[0].kinds) and (fit := self._fit(steps, start)):
                yield start, *fit

    def _fit(self, steps: list[_Step], at: int) -> tuple[int, list[int | None]] | None:
        picked: list[int | None] = []
        for kinds, times, passed in steps:
            start = at
            limit = min(at + (_MOST_REPEATS if times == "*" else 1), len(self.tokens))
            while at < limit and self.tokens[at].kind in kinds:
                at += 1
            if (times == "" and at == start) or (times == "!" and at > start):
                return None
            if passed:
                picked.append(start if at > start else None)
        return at, picked


def join_numbers(row: Row) -> None:
    """Forty-five, 1.5 million, two hundred thousand."""
    row.join("TENS NUMBER", "number", lambda tens, ones: tens + ones if ones < 10 else None)
    row.join("TENS", "number")
    for _ in range(2):
        row.join("NUMBER SCALE", "number", lambda number, scale: number * scale)
