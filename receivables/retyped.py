"""Invoice numbers as a payment may have retyped them."""

from collections.abc import Iterable

from .accounts import SEPARATORS, spelling


def spellings(references: Iterable[str]) -> set[str]:
    """Of every invoice that payments with these references may be for, so that a store reads them all."""
    return {spelling(number) for each in references for number in (each, *SEPARATORS.split(each)) if number}
