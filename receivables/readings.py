"""How a customer's name may be read aloud, for books that give no kana."""

import re
from functools import cache, lru_cache
from itertools import islice, product

lazy import sudachipy

from .payers import fold, has_kanji, payer_key, without_form

_MOST_READINGS = 48
_LONGEST_WORD = 6
_LONGEST_NAME = 24

# Old forms that people keep in their names, which the dictionary knows only in some words.
OLD_KANJI = str.maketrans("髙﨑嵜濵德栁𠮷桒邉邊冨", "高崎崎浜徳柳吉桑辺辺富")
_LETTERS = dict(
    zip(
        "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
        [
            "エー",
            "ビー",
            "シー",
            "ディー",
            "イー",
            "エフ",
            "ジー",
            "エイチ",
            "アイ",
            "ジェイ",
            "ケー",
            "エル",
            "エム",
            "エヌ",
            "オー",
            "ピー",
            "キュー",
            "アール",
            "エス",
            "ティー",
            "ユー",
            "ブイ",
            "ダブリュー",
            "エックス",
            "ワイ",
            "ゼット",
        ],
        strict=True,
    )
)
_INITIALS = re.compile("[A-Z]{1,5}")


def needs_reading(key: str) -> bool:
    return has_kanji(key) or _INITIALS.search(key) is not None


@lru_cache(maxsize=50_000)
def readings(name: str) -> tuple[str, ...]:
    """Payer keys that the name may have, the likeliest first."""
    # A tokenizer may not be shared between threads, and is cheap to make.
    words = _dictionary().tokenizer().tokenize(without_form(name[:200]).translate(OLD_KANJI))
    choices = [_ways(word.surface(), word.reading_form()) for word in words]
    # The first words vary fastest: they are the surnames and places, which have the most readings.
    spoken = ("".join(reversed(parts)) for parts in islice(product(*reversed(choices)), _MOST_READINGS))
    return tuple(dict.fromkeys(map(payer_key, spoken)))


def rarer_readings(name: str) -> list[str]:
    """Keys from every way of splitting the name into words: coined names are in no dictionary whole."""
    text = "".join(without_form(name).translate(OLD_KANJI).split())
    return (
        [fold(spoken).replace("ー", "") for _, spoken in _splits(text)] if len(text) <= _LONGEST_NAME else []
    )


@lru_cache(maxsize=50_000)
def _splits(text: str) -> tuple[tuple[int, str], ...]:
    """Readings with their number of words, the fewest first."""
    if not has_kanji(text):
        return ((0, text),)
    if not has_kanji(text[0]) and not _entries(text[:2]):
        return tuple((count, text[0] + rest) for count, rest in _splits(text[1:]))
    found: dict[str, int] = {}
    for end in range(min(len(text), _LONGEST_WORD), 0, -1):
        for first in _entries(text[:end]):
            for count, rest in _splits(text[end:]):
                found[first + rest] = min(count + 1, found.get(first + rest, count + 1))
    return tuple(sorted((count, spoken) for spoken, count in found.items())[:_MOST_READINGS])


@lru_cache(maxsize=50_000)
def _entries(surface: str) -> tuple[str, ...]:
    return tuple(sorted({entry.reading_form() for entry in _dictionary().lookup(surface)}))


@lru_cache(maxsize=50_000)
def _ways(surface: str, reading: str) -> tuple[str, ...]:
    if surface == "&":
        return ("アンド", "")
    if _INITIALS.fullmatch(surface.upper()):
        return tuple(dict.fromkeys((reading, "".join(_LETTERS[c] for c in surface.upper()), surface)))
    if not needs_reading(surface.upper()):
        return (surface,)
    return tuple(dict.fromkeys((reading, *_entries(surface))))


@cache
def _dictionary() -> sudachipy.Dictionary:
    return sudachipy.Dictionary(dict="core")
