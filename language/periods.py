"""Words for a day or a period, as its first and last day."""

import re
from calendar import monthrange
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from .tokens import Row, is_japanese, join_numbers, scan

YEARS = range(1900, 2201)
_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12, "fiscal": 12}
_DAYS_IN = {"day": 1, "week": 7}
_ERAS = {"r": (date(2019, 5, 1), date.max), "h": (date(1989, 1, 8), date(2019, 4, 30))}
_DAY = timedelta(1)
_LAST = -1
# A date with no year is the latest one so far, unless the coming one is this near.
_SOON = timedelta(31)


class Period(NamedTuple):
    """Both days are included. An open end ("since May", 「8月まで」) is None."""

    first: date | None
    last: date | None


class _Stamp(NamedTuple):
    """Whole months, or some days of one month. The year may not have been said."""

    year: int | None
    month: int
    months: int = 1
    days: tuple[int, int] | None = None

    def moved(self, months: int) -> _Stamp:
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


def _whole(number: Decimal | int, allowed: range) -> int | None:
    return int(number) if number == int(number) and int(number) in allowed else None


def _month(number: Decimal | int) -> _Stamp | None:
    month = _whole(number, range(1, 13))
    return _Stamp(None, month) if month else None


def _year(number: Decimal | int, month: int = 1) -> _Stamp | None:
    year = _whole(number, YEARS)
    return _Stamp(year, month, 12) if year else None


def _days(stamp: _Stamp | None, days: tuple[int, int]) -> _Stamp | None:
    return stamp._replace(days=days) if stamp and stamp.months == 1 and not stamp.days else None


def _day(stamp: _Stamp | None, number: Decimal | int) -> _Stamp | None:
    day = _whole(number, range(1, 32))
    return _days(stamp, (day, day)) if day else None


def _stamp(day: date) -> _Stamp:
    return _Stamp(day.year, day.month, 1, (day.day, day.day))


def _end(stamp: _Stamp) -> _Stamp | None:
    return None if stamp.days else stamp.moved(stamp.months - 1)._replace(months=1, days=(_LAST, _LAST))


def _inside(year: _Stamp | None, part: _Stamp | None) -> _Stamp | None:
    """A month or quarter of a calendar or fiscal year."""
    if not year or not part or year.months != 12 or not year.year or part.year:
        return None
    return part._replace(year=year.year + (part.month < year.month))


def months_before(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 - months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _period(first: date | None, last: date | None) -> Period | None:
    if any(day and day.year not in YEARS for day in (first, last)) or (first and last and first > last):
        return None
    return Period(first, last)


class Calendar:
    """Joins the date words of a row into tokens whose value is a `Period`.

    A `period` is one day or one named stretch, such as a month; a `range` runs between two, or is open.
    """

    def __init__(self, today: date, fiscal_year_start: int, japanese: bool) -> None:
        self.today = today
        self.start = fiscal_year_start
        self.japanese = japanese

    def read(self, row: Row) -> None:
        self._units(row)
        self._dates(row)
        self._ranges(row)
        self._open_ranges(row)

    def _units(self, row: Row) -> None:
        row.join("FIGURES", "stamp", self._figures)
        row.join("ERA ERA_START", "stamp", lambda era, _: _year(_ERAS[era][0].year))
        row.join("ERA NUMBER", "number", self._era_year)
        row.join("ordinal_mark NUMBER", "ordinal")
        row.join("NUMBER ordinal_end", "ordinal")
        row.join("NUMBER UNIT", "stamp", self._named_year)
        row.join("fy NUMBER", "stamp", self._fy)
        row.join("UNIT NUMBER", "stamp", lambda unit, year: self._fy(year) if unit == "fiscal" else None)
        row.join("fy", "unit", lambda: "fiscal")
        row.join("NUMBER month_mark|month_suffix", "stamp", _month)
        row.join("SHIFT MONTH", "stamp", self._shifted_month)
        row.join("MONTH", "stamp", _month)
        row.join("calendar q NUMBER", "stamp", lambda n: self._part(n, "quarter", 1))
        row.join("q NUMBER", "part", lambda n: self._part(n, "quarter", self.start))
        row.join("NUMBER q", "part", lambda n: self._part(n, "quarter", self.start))
        row.join("h NUMBER", "part", lambda n: self._part(n, "half", self.start))
        row.join("HALF_YEAR", "part", lambda n: self._part(n, "half", self.start))
        row.join("ORDINAL half", "part", lambda n: self._part(n, "half", self.start))
        row.join("ORDINAL UNIT", "part", lambda n, unit: self._part(n, unit, self.start))
        row.join("SHIFT NUMBER UNIT", "range", lambda by, n, unit: self._recent(n, unit) if by < 0 else None)
        row.join("recent of? NUMBER UNIT", "range", self._recent)
        row.join("recent LENGTH", "range", lambda length: self._recent(*length))
        row.join("recent UNIT", "range", lambda unit: self._recent(1, unit))
        row.join("SHIFT UNIT", "relative", lambda by, unit: (by, unit))
        row.join("COMPARE NUMBER UNIT ago", "range", self._long_ago)
        row.join("NUMBER UNIT COMPARED ago", "range", lambda n, unit, sign: self._long_ago(sign, n, unit))
        row.join("NUMBER UNIT ago", "relative", lambda n, unit: (-int(n), unit) if _whole(n, range(999)) else None)
        row.join("RELATIVE", "stamp", lambda relative: self._relative(*relative))
        row.join("RELATIVE", "period", lambda relative: self._week(*relative))

    def _dates(self, row: Row) -> None:
        row.join("STAMP of? PART", "stamp", _inside)
        row.join("PART of|comma? STAMP", "stamp", lambda part, year: _inside(year, part))
        row.join("NUMBER PART", "stamp", lambda year, part: _inside(_year(year), part))
        row.join("PART of|comma? NUMBER", "stamp", lambda part, year: _inside(_year(year), part))
        row.join("PART", "stamp")
        row.join("STAMP of? NUMBER UNIT compared|inside|plus!", "stamp", self._day_of)
        row.join("the? NUMBER|ORDINAL of? STAMP", "stamp", self._day_before)
        row.join("STAMP stop? the? NUMBER|ORDINAL unit|currency|compared|plus!", "stamp", self._day_after)
        row.join("STAMP of|comma? NUMBER currency|compared|plus!", "stamp", lambda s, y: _inside(_year(y), s))
        row.join("STAMP of? STAMP", "stamp", lambda one, other: _inside(one, other) or _inside(other, one))
        row.join("STAMP of? THIRD", "stamp", _days)
        row.join("STAMP of? end|closing", "stamp", _end)
        row.join("end_of the? STAMP", "stamp", _end)
        row.join("STAMP possessive? UNIT? end_of", "stamp", lambda stamp, _: _end(stamp))
        row.join("start_of STAMP", "stamp", lambda stamp: _day(stamp, 1))
        row.join("end_of the? UNIT", "closing")
        row.join("UNIT end_of|end", "closing")
        row.join("CLOSING", "stamp", lambda unit: (stamp := self._relative(0, unit)) and _end(stamp))

    def _ranges(self, row: Row) -> None:
        link = "to|until|dash|kara|up_to"
        row.join("NUMBER", "year", _year) if self._only_years(row) else None
        row.join("YEAR", "stamp")
        row.join(f"from? STAMP {link} NUMBER UNIT compared|inside|plus! made? interval?", "range", self._to_day)
        row.join(f"from? STAMP {link} the? NUMBER|ORDINAL unit! comma? NUMBER?", "range", self._to_day_of_year)
        row.join(f"from? NUMBER|ORDINAL {link} STAMP", "range", self._from_day)
        row.join("between NUMBER|ORDINAL and STAMP", "range", self._from_day)
        row.join(f"from? STAMP {link} the? STAMP made? interval?", "range", self._between)
        row.join("between the? STAMP and the? STAMP", "range", self._between)
        row.join("STAMP", "period", self._resolve)
        row.join("from? PERIOD to|until now", "range", lambda period: _period(period.first, self.today))
        row.join("PERIOD to_date", "range", lambda period: _period(period.first, self.today))
        for _ in range(3):
            row.join("PERIOD|RANGE comma? and|or? in? PERIOD", "range", self._adjoining)

    def _open_ranges(self, row: Row) -> None:
        def until(period: Period) -> Period | None:
            return _period(None, period.last)

        def since(period: Period) -> Period | None:
            return _period(period.first, None)

        def before(period: Period) -> Period | None:
            return period.first and _period(None, period.first - _DAY)

        def after(period: Period) -> Period | None:
            return period.last and _period(period.last + _DAY, None)

        row.join("from? PERIOD onward", "range", since)
        row.join("PERIOD kara", "range", since)
        row.join("PERIOD backward|made", "range", until)
        row.join("PERIOD earlier", "range", before)
        row.join("PERIOD later", "range", after)
        row.join("since the? PERIOD", "range", since)
        row.join("until|up_to|by|on_or_before the? PERIOD", "range", until)
        row.join("before the? PERIOD", "range", before)
        row.join("after the? PERIOD", "range", after)

    @staticmethod
    def _only_years(row: Row) -> bool:
        """Whether every number left could be a year, and none an amount or a count."""
        return not row.has("compare", "compared", "currency", "plus", "balance", "customers", "unit")

    def _figures(self, written: str) -> _Stamp | None:
        parts = re.split("[-/.]", written.lstrip("rh"))
        numbers = [int(part) for part in parts]
        if written[0] in _ERAS:
            numbers[0] = self._era_year(written[0], numbers[0]) or 0
        elif len(parts[0]) != 4:
            year = numbers.pop() if len(parts[-1]) == 4 else None
            if len(numbers) == 2 and not (self.japanese and year is None):
                if max(numbers) <= 12 and numbers[0] != numbers[1]:
                    return None  # 04/09 is April or September
                numbers.sort()
            if year is None:
                return _day(_month(numbers[0]), numbers[1]) if len(numbers) == 2 else None
            numbers.insert(0, year)
        month = _inside(_year(numbers[0]), _month(numbers[1]))
        return _day(month, numbers[2]) if len(numbers) == 3 else month

    @staticmethod
    def _era_year(era: str, number: Decimal | int) -> int | None:
        first, last = _ERAS[era]
        count = _whole(number, range(1, min(last.year - first.year + 2, 100)))
        return count and first.year + count - 1

    def _named_year(self, number: Decimal, unit: str) -> _Stamp | None:
        return _year(number, self.start if unit == "fiscal" else 1) if unit in ("year", "fiscal") else None

    def _fy(self, number: Decimal) -> _Stamp | None:
        # A year that starts in July or later is named in English by either of its calendar years.
        return _year(number + 2000 if number < 100 else number, self.start) if self.start < 7 else None

    def _shifted_month(self, by: int, month: int) -> _Stamp | None:
        passed = month >= self.today.month
        return None if by > 0 else _Stamp(self.today.year - (by < 0 and passed), month)

    @staticmethod
    def _part(number: Decimal | int, unit: str, start: int) -> _Stamp | None:
        if unit not in ("quarter", "half") or not _whole(number, range(1, 12 // _MONTHS_IN[unit] + 1)):
            return None
        return _Stamp(None, start, _MONTHS_IN[unit]).moved((int(number) - 1) * _MONTHS_IN[unit])

    def _relative(self, by: int, unit: str) -> _Stamp | None:
        if unit in _DAYS_IN:
            return _stamp(self.today + by * _DAY) if unit == "day" else None
        size = _MONTHS_IN[unit]
        gone = (self.today.month - (1 if unit == "year" else self.start)) % size
        return _Stamp(self.today.year, self.today.month, size).moved(by * size - gone)

    def _week(self, by: int, _: str) -> Period | None:
        monday = self.today + (7 * by - self.today.weekday()) * _DAY
        return _period(monday, monday + 6 * _DAY)

    def _back(self, number: Decimal | int, unit: str) -> date | None:
        count = _whole(number, range(1, 100 if unit == "year" else 1000))
        if count and unit in _DAYS_IN:
            return self.today - count * _DAYS_IN[unit] * _DAY
        return months_before(self.today, count * _MONTHS_IN[unit]) if count and unit in ("month", "year") else None

    def _recent(self, number: Decimal | int, unit: str) -> Period | None:
        first = self._back(number, unit)
        return first and _period(first, self.today)

    def _long_ago(self, sign: str, number: Decimal, unit: str) -> Period | None:
        day = self._back(number, unit)
        if day is None:
            return None
        strict = (sign in ("<", ">")) * _DAY
        return _period(None, day - strict) if ">" in sign else _period(day + strict, self.today)

    @staticmethod
    def _day_of(stamp: _Stamp, number: Decimal, unit: str) -> _Stamp | None:
        return _day(stamp, number) if unit == "day" else None

    def _day_before(self, number: Decimal, stamp: _Stamp) -> _Stamp | None:
        return _day(stamp, number) or _inside(_year(number), stamp)

    def _day_after(self, stamp: _Stamp, number: Decimal) -> _Stamp | None:
        return _day(stamp, number)

    def _resolve(self, stamp: _Stamp) -> Period | None:
        if stamp.year:
            dates = stamp.dates(stamp.year)
            return dates and Period(*dates)
        for year in (self.today.year + 1, self.today.year, self.today.year - 1):
            dates = stamp.dates(year)
            if dates and dates[0] <= self.today + _SOON:
                return Period(*dates) if dates[0] <= self.today else None
        return None

    def _between(self, start: _Stamp | None, end: _Stamp | None) -> Period | None:
        if not start or not end:
            return None
        wraps = end.month < start.month
        if end.year and not start.year:
            start = start._replace(year=end.year - wraps)
        opening = self._resolve(start)
        if not opening or not opening.first:
            return None
        closing = end.dates(end.year or opening.first.year + wraps)
        return closing and _period(opening.first, closing[1])

    def _to_day(self, start: _Stamp, number: Decimal, unit: str) -> Period | None:
        end = self._day_of(start._replace(days=None), number, unit)
        return self._between(start, end) if start.days else None

    def _to_day_of_year(self, start: _Stamp, number: Decimal, year: Decimal | None) -> Period | None:
        dated = start if year is None else _inside(_year(year), start)
        return dated and self._to_day(dated, number, "day")

    def _from_day(self, number: Decimal, end: _Stamp) -> Period | None:
        return self._between(_day(end._replace(days=None), number), end) if end.days else None

    @staticmethod
    def _adjoining(one: Period, other: Period) -> Period | None:
        return _period(one.first, other.last) if one.last and one.last + _DAY == other.first else None


def resolve_period(words: str, today: date, fiscal_year_start: int) -> Period | None:
    """The days that the words name, or None where they are unknown or could mean two things."""
    row = Row(scan(words))
    join_numbers(row)
    Calendar(today, fiscal_year_start, any(map(is_japanese, words))).read(row)
    row.join("from the? PERIOD", "range", lambda period: _period(period.first, None))
    found = [token for token in row if token.kind not in ("the", "in", "stop", "as_of", "as_of_after")]
    return found[0].value if len(found) == 1 and found[0].kind in ("period", "range") else None
