"""How a customer's name may be read aloud, for books that give no kana."""

import re
from functools import cache, lru_cache
from itertools import islice, product

lazy import sudachipy

from .payers import has_kanji, payer_key, without_form

_MOST_READINGS = 48

# Old forms that people keep in their names, which the dictionary knows only in some words.
_VARIANTS = str.maketrans("髙﨑嵜濵德栁𠮷桒邉邊冨", "高崎崎浜徳柳吉桑辺辺富")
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
    words = _dictionary().tokenizer().tokenize(without_form(name[:200]).translate(_VARIANTS))
    choices = [_ways(word.surface(), word.reading_form()) for word in words]
    # The first words vary fastest: they are the surnames and places, which have the most readings.
    spoken = ("".join(reversed(parts)) for parts in islice(product(*reversed(choices)), _MOST_READINGS))
    return tuple(dict.fromkeys(map(payer_key, spoken)))


@lru_cache(maxsize=50_000)
def _ways(surface: str, reading: str) -> tuple[str, ...]:
    if surface == "&":
        return ("アンド", "")
    if _INITIALS.fullmatch(surface.upper()):
        return tuple(dict.fromkeys((reading, "".join(_LETTERS[c] for c in surface.upper()), surface)))
    if not needs_reading(surface.upper()):
        return (surface,)
    others = sorted(entry.reading_form() for entry in _dictionary().lookup(surface))
    return tuple(dict.fromkeys((reading, *others)))


@cache
def _dictionary() -> sudachipy.Dictionary:
    return sudachipy.Dictionary(dict="core")
