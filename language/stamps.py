"""Calendar dates as people write them, with the year or the day perhaps left unsaid.

Each function gives None for what no calendar has, such as month 13, and passes a None on.
"""

import re
from calendar import monthrange
from datetime import date
from decimal import Decimal
from typing import NamedTuple

YEARS = range(1900, 2201)
_ERAS = {"r": range(2019, 2119), "h": range(1989, 2020)}
_LAST = -1


class Stamp(NamedTuple):
    """Whole months, or some days of one month."""

    year: int | None
    month: int
    months: int = 1
    days: tuple[int, int] | None = None

    def moved(self, months: int) -> Stamp:
        years, month = divmod(self.month - 1 + months, 12)
        return self._replace(year=self.year and self.year + years, month=month + 1)

    def dates(self, year: int) -> tuple[date, date] | None:
        end = self._replace(year=year).moved(self.months - 1)
        if year not in YEARS or end.year is None or end.year not in YEARS:
            return None
        size = monthrange(end.year, end.month)[1]
        first, last = (size if day == _LAST else day for day in self.days or (1, _LAST))
        if not 1 <= first <= last <= size:
            return None
        return date(year, self.month, first), date(end.year, end.month, last)


def whole(number: Decimal | int, allowed: range) -> int | None:
    return int(number) if number == int(number) and int(number) in allowed else None


def month(number: Decimal | int) -> Stamp | None:
    found = whole(number, range(1, 13))
    return Stamp(None, found) if found else None


def year(number: Decimal | int, first_month: int = 1) -> Stamp | None:
    found = whole(number, YEARS)
    return Stamp(found, first_month, 12) if found else None


def era_year(era: str, number: Decimal | int) -> int | None:
    count = whole(number, range(1, len(_ERAS[era]) + 1))
    return count and _ERAS[era][count - 1]


def days(stamp: Stamp | None, span: tuple[int, int]) -> Stamp | None:
    return stamp._replace(days=span) if stamp and stamp.months == 1 and not stamp.days else None


def day(stamp: Stamp | None, number: Decimal | int) -> Stamp | None:
    found = whole(number, range(1, 32))
    return days(stamp, (found, found)) if found else None


def end(stamp: Stamp | None) -> Stamp | None:
    if not stamp or stamp.days:
        return None
    return stamp.moved(stamp.months - 1)._replace(months=1, days=(_LAST, _LAST))


def inside(whole_year: Stamp | None, part: Stamp | None) -> Stamp | None:
    """A day, month or quarter of a calendar or fiscal year."""
    if not whole_year or not part or whole_year.months != 12 or not whole_year.year or part.year:
        return None
    return part._replace(year=whole_year.year + (part.month < whole_year.month))


def of_parts(day_number: Decimal, month_number: int, year_number: Decimal) -> Stamp | None:
    return day(inside(year(year_number), month(month_number)), day_number)


def of_figures(written: str, month_first: bool) -> Stamp | None:
    """2026/9/30, R8.9.30, 30/09/2026, 2026-09 or 9/30."""
    parts = re.split("[-/.]", written.lstrip("rh"))
    numbers = [int(part) for part in parts]
    if written[0] in _ERAS:
        numbers[0] = era_year(written[0], numbers[0]) or 0
    elif len(parts[0]) != 4:
        named = numbers.pop() if len(parts[-1]) == 4 else None
        if len(numbers) == 2 and not (month_first and named is None):
            if max(numbers) <= 12 and numbers[0] != numbers[1]:
                return None  # 04/09 is in April or in September
            numbers.sort()
        if named is None:
            return day(month(numbers[0]), numbers[1]) if len(numbers) == 2 else None
        numbers.insert(0, named)
    stamp = inside(year(numbers[0]), month(numbers[1]))
    return day(stamp, numbers[2]) if len(numbers) == 3 else stamp


def months_before(start: date, months: int) -> date:
    years, index = divmod(start.year * 12 + start.month - 1 - months, 12)
    return date(years, index + 1, min(start.day, monthrange(years, index + 1)[1]))
