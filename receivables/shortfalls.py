"""Why a customer paid less than the invoice: withheld tax (源泉徴収) or a transfer fee."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

from .money import UNIT
from .policy import Policy

_HIGHER_RATE_FROM = 1_000_000  # yen
_RATE = 1021  # ten-thousandths; doubled on the part above

# What Japanese banks charge for a transfer: multiples of ¥55, and the online banks' own prices.
_YEN_FEES = sorted({*range(110, 991, 55), 77, 99, 130, 143, 145, 150, 154, 160, 229, 484, 1100})


@cache
def usual_fees(currency: str, ceiling: int) -> tuple[int, ...]:
    """The fees that banks really charge. Any other up to the ceiling is possible, but weaker evidence."""
    fees = _YEN_FEES if currency == "JPY" else range(5, 55, 5)
    return tuple(fee * UNIT for fee in fees if fee * UNIT <= ceiling)


def net_amounts(invoices: Sequence[tuple[int, int | None]], currency: str) -> set[tuple[int, int]]:
    """What may arrive for these amounts and taxes before any fee, singly or all at once.

    Each comes after the position of its invoice, or of the last one.
    """
    kept = [(0, *withholdings(amount, tax, currency)[:2]) for amount, tax in invoices]
    nets = [[amount - way for way in ways] for (amount, _), ways in zip(invoices, kept, strict=True)]
    totals = {(len(nets) - 1, sum(way)) for way in zip(*nets, strict=False)}
    return totals | {(at, net) for at, ways in enumerate(nets) for net in ways}


def withholdings(amount: int, tax: int | None, currency: str) -> tuple[int, ...]:
    """The tax a payer may withhold: on the amount without consumption tax, with it, and without 8%.

    Each way keeps its position, since one payer treats all its invoices alike.
    """
    if currency != "JPY" or amount <= 0:
        return ()
    yen = amount // UNIT
    if tax is None:
        # Consumption tax is usually rounded down, so the amount before it rounds up.
        bases = (-(-yen * 100 // 110), yen, -(-yen * 100 // 108))
    else:
        bases = (yen - tax // UNIT, yen, yen - tax // UNIT)
    return tuple(_withheld(base) for base in bases)


def shortfall(
    amount: int, tax: int | None, short: int, currency: str, policy: Policy
) -> Literal["withholding", "fee"] | None:
    """What explains a remainder of `short` on an invoice of `amount`. Nothing does, if nothing was paid."""
    if not 0 < short < amount:
        return None
    if short in withholdings(amount, tax, currency):
        return "withholding"
    if tax is None and currency == "JPY":
        # The issuer may have rounded consumption tax up.
        bases = (amount // UNIT * 100 // rate for rate in (110, 108))
        if short in map(_withheld, bases):
            return "withholding"
    return "fee" if short <= policy.fee_ceiling(currency) else None


def _withheld(yen: int) -> int:
    return (max(yen, 0) + max(yen - _HIGHER_RATE_FROM, 0)) * _RATE // 10_000 * UNIT
