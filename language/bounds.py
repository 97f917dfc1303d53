"""Bounds on days late and on amounts."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from ..receivables.money import digits
from ..receivables.policy import Policy
from .stamps import YEARS, months_before
from .tokens import Row

_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
# The first is what the mark means, unless the company keeps its books in one of the others.
_MARKS = {"$": ("USD", "AUD", "CAD", "HKD", "MXN", "NZD", "SGD", "TWD"), "¥": ("JPY", "CNY")}


class Quantity(NamedTuple):
    number: Decimal
    unit: str | None  # of time, or a currency


class Bound(NamedTuple):
    sign: str
    number: Decimal
    unit: str | None


def _range(low: Quantity, high: Quantity) -> tuple[Bound, ...] | None:
    # In 10〜50万円 or "$1-5k" the scale may or may not belong to both numbers.
    if not (low.unit and high.unit) and 0 < low.number * 1000 <= high.number:
        return None
    return Bound(">=", low.number, low.unit or high.unit), Bound("<=", high.number, high.unit or low.unit)


def _is_days(bounds: tuple[Bound, ...]) -> bool:
    return all(bound.unit in _DAYS for bound in bounds)


def _is_money(bounds: tuple[Bound, ...]) -> bool:
    return not any(bound.unit in _DAYS for bound in bounds)


def _is_surely_money(bounds: tuple[Bound, ...]) -> bool:
    """With no unit, "over 90" may be days and "2024 to 2025" years."""
    days = all(bound.number <= 365 for bound in bounds)
    years = len(bounds) == 2 and all(int(bound.number) in YEARS for bound in bounds)
    return _is_money(bounds) and (bounds[0].unit is not None or not (days or years))


def _reached(quantity: Quantity) -> tuple[Bound, ...] | None:
    return (Bound(">=", *quantity),) if quantity.unit in _DAYS else None


def _the_rest(bounds: tuple[Bound, ...]) -> tuple[Bound, ...] | None:
    """What is left by 5万円未満は除く."""
    [first, *more] = bounds
    return None if more or ">" in first.sign else (first._replace(sign=">" if "=" in first.sign else ">="),)


def _may_be_date(quantity: Quantity) -> bool:
    return quantity.unit == "day" and quantity.number <= 31


def settle_bare_bounds(row: Row, kind: str) -> None:
    """Bounds with no unit, once it is known whether they are `days` or an `amount`."""
    row.mark("BOUNDS", kind, lambda bounds: not any(bound.unit for bound in bounds))


def join_bounds(row: Row, policy: Policy) -> None:
    """Leaves `days` and `amount` tokens that hold bounds, and `currency` tokens that hold a code."""

    def code(mark: str) -> str:
        meanings = _MARKS.get(mark, (mark,))
        return next((code for code in meanings if code == policy.currency), meanings[0])

    def bound(sign: str, quantity: Quantity) -> tuple[Bound, ...]:
        return (Bound(sign, *quantity),)

    def timed(number: Decimal, unit: str) -> Quantity | None:
        return Quantity(number, unit) if unit in _DAYS else None

    def spanning(number: Decimal, sign: str | None, unit: str) -> tuple[Bound, ...] | None:
        return (Bound(sign or ">=", number, unit),) if unit in _DAYS else None

    def marked_twice(mark: str, number: Decimal, unit: str) -> Quantity | None:
        return Quantity(number, unit) if unit in _MARKS.get(mark, (mark,)) else None

    row.mark("AND_COMPARE currency? number", "compare")
    row.join("AND_COMPARE", "compared", lambda sign: f"{sign}=")
    row.join("CURRENCY NUMBER CURRENCY", "quantity", marked_twice)
    row.join("CURRENCY", "currency", code)
    row.join("NUMBER PLUS|COMPARED UNIT", "bounds", spanning)
    row.join("NUMBER dash? UNIT interval?", "quantity", timed)
    row.join("the UNIT", "quantity", lambda unit: timed(Decimal(1), unit))
    row.join("LENGTH", "quantity", lambda length: timed(Decimal(length[0]), length[1]))
    row.join("CURRENCY NUMBER currency!", "quantity", lambda unit, number: Quantity(number, unit))
    row.join("NUMBER CURRENCY?", "quantity", Quantity)
    row.mark("QUANTITY kara|made", "meaningful", _may_be_date)  # 15日まで
    row.join("between QUANTITY and QUANTITY", "bounds", _range)
    row.join("from|between? QUANTITY to|dash|kara|until QUANTITY made|inside? compared!", "bounds", _range)
    row.join("COMPARE QUANTITY", "bounds", bound)
    row.join("QUANTITY overdue? COMPARED", "bounds", lambda quantity, sign: bound(sign, quantity))
    row.join("QUANTITY plus", "bounds", lambda quantity: bound(">=", quantity))
    row.join("up_to QUANTITY", "bounds", lambda quantity: bound("<=", quantity))
    row.join("QUANTITY made|inside in!", "bounds", lambda quantity: bound("<=", quantity))
    row.join("exactly QUANTITY", "bounds", lambda quantity: _range(quantity, quantity))
    # "60 days overdue" is said of everything that has got that far.
    row.join("QUANTITY of? OVERDUE", "days", lambda quantity, late: late and _reached(quantity))
    row.join("overdue by|for QUANTITY", "days", _reached)
    row.mark("BOUNDS", "days", _is_days)
    row.mark("BOUNDS", "amount", _is_surely_money)
    row.mark("balance be|of|subject* BOUNDS", "amount", _is_money)
    row.join("DAYS passed", "days")
    row.join("AMOUNT object|subject? excepted", "amount", _the_rest)
    row.join("except invoices|balance? AMOUNT", "amount", _the_rest)
    row.join("DAYS COMPARED", "days", lambda days, sign: days if sign == ">" else None)  # 30日以上超過
    row.join("DATED_JA object|kara|subject DAYS", "days", lambda role, days: days if role == "due" else None)
    row.join("CURRENCY denominated", "currency")
    row.join("denominated in CURRENCY", "currency")


def day_fields(bounds: Iterable[Bound], as_of: date, policy: Policy) -> dict[str, Any] | None:
    fields: dict[str, Any] = {}
    for sign, number, unit in bounds:
        days = number * _DAYS[unit or "day"]
        if days != int(days) or days > 36_500:
            return None
        if unit == "month" and policy.bucket_unit == "months" and number == int(number):
            days = (as_of - months_before(as_of, int(number))).days
        fields["min_days" if ">" in sign else "max_days"] = int(days) + (sign == ">") - (sign == "<")
    return fields if fields.get("max_days", 1) >= 1 else None


def amount_fields(bounds: Iterable[Bound], currency: str | None) -> dict[str, Any] | None:
    """A strict bound moves to the next amount that the currency can express."""
    fields: dict[str, Any] = {}
    for sign, number, unit in bounds:
        if unit and fields.setdefault("currency", unit) != unit:
            return None
        step = Decimal(10) ** -digits(unit or currency or "")
        # €1.000 is a thousand to much of Europe.
        grouped = number < 1000 and number.as_tuple().exponent == -3 and step > Decimal("0.001")
        if number > 10**13 or number % step or grouped:
            return None
        number += step * ((sign == ">") - (sign == "<"))
        number = number.quantize(step if number % 1 else 1)
        fields["min_amount" if ">" in sign else "max_amount"] = number
    return (
        fields if all(0 <= fields.get(name, 0) <= 10**13 for name in ("min_amount", "max_amount")) else None
    )
