"""Exact amounts.

An amount is an int of ten-thousandths of a major unit, whatever its currency. One scale lets a
payment be stored before its invoice says which currency it is in, and holds any ISO 4217 precision.
"""

from collections.abc import Callable
from decimal import Decimal
from functools import cache

from ..errors import InputError

PLACES = 4
UNIT = 10**PLACES
LIMIT = 10**13 * UNIT  # Ten trillion: ninety of the largest amounts still add up within 64 bits.

# ISO 4217 minor units, where they are not two.
_DIGITS = {
    **dict.fromkeys(("BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG"), 0),
    **dict.fromkeys(("RWF", "UGX", "UYI", "VND", "VUV", "XAF", "XOF", "XPF"), 0),
    **dict.fromkeys(("BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"), 3),
    **dict.fromkeys(("CLF", "UYW"), 4),
}


def digits(currency: str) -> int:
    """How many decimal places the currency is written with."""
    return _DIGITS.get(currency, 2)


def from_major(value: Decimal | int) -> int:
    """Yen or dollars as an amount. Refuses what cannot be held exactly."""
    number = Decimal(value)
    if not number.is_finite() or number.copy_abs() > LIMIT // UNIT:
        raise InputError(
            f"{value} is past the limit of {LIMIT // UNIT:,} for one amount.",
            f"{value} は金額の上限（{LIMIT // UNIT:,}）を超えています。",
        )
    rounded = round(number, PLACES)
    if rounded != number:
        raise InputError(
            f"{value} has more than {PLACES} decimal places.",
            f"{value} は小数点以下が{PLACES}桁を超えています。",
        )
    return int(rounded * UNIT)


@cache
def writer(currency: str) -> Callable[[int], str]:
    """Writes amounts in major units, with the currency's places or more: never rounded."""
    places = digits(currency)

    def write(amount: int) -> str:
        whole, rest = divmod(abs(amount), UNIT)
        sign = "-" if amount < 0 else ""
        if not rest and not places:
            return f"{sign}{whole}"
        return f"{sign}{whole}.{f'{rest:04d}'.rstrip('0').ljust(places, '0')}"

    return write


def to_text(amount: int, currency: str) -> str:
    return writer(currency)(amount)


def to_major(amount: int, currency: str) -> Decimal:
    return Decimal(to_text(amount, currency))
