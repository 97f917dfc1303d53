"""Quoting a request's tokens back to the person, as they typed them."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from .tokens import Token, is_japanese

# Short words of ours that also turn up inside others: と in とりそろえて, 見 in 見繕って.
PIECES = {"filler", "do", "done", "particle", "and", "of", "in", "too", "subject", "ending"}


def quoted(text: str, tokens: Iterable[Token]) -> tuple[str, ...]:
    """With neighbours run together."""
    spans: list[tuple[int, int]] = []
    for _, _, start, end in sorted(tokens, key=lambda token: token.start):
        if spans and _is_one_word(text, spans[-1][1], start):
            start = spans.pop()[0]
        spans.append((start, end))
    return tuple(dict.fromkeys(text[start:end].strip() for start, end in spans))


def whole_words(text: str, tokens: Sequence[Token], doubtful: Sequence[Token]) -> list[Token]:
    """The doubtful tokens, and the rest of any unknown Japanese word that they are part of."""
    found = {token.start: token for token in doubtful}
    for at, token in enumerate(tokens):
        if token.kind == "object":
            found |= {piece.start: piece for piece in _unknown_verb(text, tokens[at + 1 :])}
    for before, token in pairwise(tokens):
        kanji = "一" <= text[before.start] <= "鿿" and "一" <= text[token.start] <= "鿿"
        if kanji and (before.kind, token.kind) == ("filler", "unknown") and token.start == before.start + 1:
            found[before.start] = before  # 全 in 全国
    return list(found.values())


def _unknown_verb(text: str, after: Sequence[Token]) -> list[Token]:
    """What follows を, if it is one word that ends the clause: a stem that we do not know, and its kana."""
    pieces: list[Token] = []
    unknown = False
    for token in after:
        typed = text[token.start : token.end]
        if token.kind in ("stop", "comma") or (unknown and token.kind == "ending" and len(typed) > 1):
            break
        if token.kind == "unknown" and is_japanese(typed[0]):
            unknown = True
        elif token.kind not in PIECES or not (all(map(_is_kana, typed)) or (len(typed) == 1 and not pieces)):
            return []
        pieces.append(token)
    return pieces if unknown else []


def _is_kana(char: str) -> bool:
    return "ぁ" <= char < "を" or char == "ん"


def _is_one_word(text: str, end: int, start: int) -> bool:
    """Only space lies between, or a kana or two that we took for a word of ours, as し in こしらえ."""
    around = text[end - 1 : start + 1]
    return not text[end:start].strip(" \u3000-") or (len(around) <= 4 and all(map(_is_kana, around)))
