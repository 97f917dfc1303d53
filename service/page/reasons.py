"""Why a step went on as it did, in the reader's language."""

import re

from ...language.page_words import REASONS
from ...receivables.policy import Language

_PATTERNS = {"(.*)".join(map(re.escape, english.split("{}"))): ja for english, ja in REASONS.items()}


def reason_in_words(why: str, language: Language) -> str:
    if language == "en":
        return why[:1].upper() + why[1:]
    return "".join(map(_japanese, why.split("; ")))


def _japanese(clause: str) -> str:
    for pattern, words in _PATTERNS.items():
        if found := re.fullmatch(pattern, clause):
            return f"{words.format(*found.groups())}。"
    return ""
