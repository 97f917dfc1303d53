"""A rough token count for the stand-ins. Gemini's own tokenizer is not available offline."""

import re

# A word or a long word's piece, a pair of marks, or any other one character: a digit, a kanji, a line end.
_TOKEN = re.compile(r"[A-Za-z]{1,8}|[!-/:-@\[-`{-~]{1,2}|[^ ]")


def estimate_tokens(text: str) -> int:
    return len(_TOKEN.findall(text))
