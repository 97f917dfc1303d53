"""Users' text, made safe to show."""

import re

_BREAKS = re.compile(r"[\t-\r\x85\u2028\u2029]+")
# Controls (which start every terminal escape), direction overrides, and what UTF-8 or XML cannot hold.
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def plain(text: str) -> str:
    """One line that cannot drive a terminal or reorder its neighbours. What was removed shows as �.

    Brackets are kept, so give the result to Rich as `Text(plain(name))`, never as a bare string.
    """
    if text.isprintable():
        return text
    return _UNSAFE.sub("\ufffd", _BREAKS.sub(" ", text))


def plain_json(document: str) -> str:
    """The same JSON values, with what `plain` would remove written as escapes. Takes unindented JSON."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", document)
