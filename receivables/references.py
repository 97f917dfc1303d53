"""Invoice numbers that payers quote, in a memo or beside their name."""

import re
from collections.abc import Iterable

from .payers import fold

_PIECE = re.compile(r"[A-Z]+|\d+|[^\W\dA-Z_]+")
_LONGEST = 6  # pieces in one number: INV-2026-09-001 has four
_MOST_HOLDERS = 20


class Numbers[T]:
    """Finds things by the invoice numbers in a text, whatever their width, case and punctuation."""

    def __init__(self, numbered: Iterable[tuple[str, T]]) -> None:
        self._things: dict[str, list[T]] = {}
        for number, thing in numbered:
            pieces = _PIECE.findall(fold(number))
            # Payers often drop the prefix: 1042 for INV-1042.
            digits = "".join(piece for piece in pieces if piece.isdigit())
            for spelling in {"".join(pieces), digits if len(digits) >= 4 else ""}:
                if len(spelling) >= (3 if spelling.isdigit() else 2) and digits:
                    self._things.setdefault(spelling, []).append(thing)

    def quoted(self, text: str) -> list[tuple[T, bool]]:
        """Each thing quoted, and whether distinctly: a few digits may be a date or a payer's code."""
        pieces = _PIECE.findall(fold(text[:1000]))
        found: list[tuple[T, bool]] = []
        start = 0
        while start < len(pieces):
            for end in range(min(start + _LONGEST, len(pieces)), start, -1):
                spelling = "".join(pieces[start:end])
                things = self._things.get(spelling, ())
                if 0 < len(things) <= _MOST_HOLDERS:
                    found += [(thing, not spelling.isdigit() or len(spelling) >= 8) for thing in things]
                    start = end - 1
                    break
            start += 1
        return found


def has_digits(text: str) -> bool:
    return any(map(str.isdigit, text))
