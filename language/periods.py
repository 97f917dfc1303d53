"""Words for a day or a period, as its first and last day."""

from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from . import stamps
from .stamps import Stamp
from .tokens import Row, is_japanese, join_numbers, scan

_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12, "fiscal": 12}
_DAYS_IN = {"day": 1, "week": 7}
_DAY = timedelta(1)
# A date with no year is the latest one so far, unless the coming one is this near.
_SOON = timedelta(31)
# What shows that the number before it counts days or money.
_NO_MEASURE = "unit|currency|compared|and_compare|plus!"


class Period(NamedTuple):
    """Both days are included. An open end ("since May", 「8月まで」) is None."""

    first: date | None
    last: date | None


def resolve_period(words: str, today: date, fiscal_year_start: int) -> Period | None:
    """The days that the words name, or None where they are unknown or could mean two things."""
    row = Row(scan(words))
    join_numbers(row)
    Calendar(today, fiscal_year_start, any(map(is_japanese, words))).read(row, only_dates=True)
    row.join("from the? PERIOD", "range", _since)
    found = [token for token in row if token.kind not in ("the", "in", "stop", "as_of", "as_of_after")]
    return found[0].value if len(found) == 1 and found[0].kind in ("period", "range") else None


def _period(first: date | None, last: date | None) -> Period | None:
    if any(day and day.year not in stamps.YEARS for day in (first, last)) or (
        first and last and first > last
    ):
        return None
    return Period(first, last)


def _since(period: Period) -> Period:
    return Period(period.first, None)


def _until(period: Period) -> Period:
    return Period(None, period.last)


def _before(period: Period) -> Period | None:
    return period.first and _period(None, period.first - _DAY)


def _after(period: Period) -> Period | None:
    return period.last and _period(period.last + _DAY, None)


def _adjoining(one: Period, other: Period) -> Period | None:
    return _period(one.first, other.last) if one.last and one.last + _DAY == other.first else None


def _part(number: Decimal | int, unit: str, start: int) -> Stamp | None:
    if unit not in ("quarter", "half") or not stamps.whole(number, range(1, 12 // _MONTHS_IN[unit] + 1)):
        return None
    return Stamp(None, start, _MONTHS_IN[unit]).moved((int(number) - 1) * _MONTHS_IN[unit])


class Calendar:
    """Joins the date words of a row into tokens whose value is a `Period`.

    A `period` is one day or one named stretch, such as a month. A `range` runs between two, or is open.
    """

    def __init__(self, today: date, fiscal_year_start: int, japanese: bool) -> None:
        self.today = today
        self.start = fiscal_year_start
        self.japanese = japanese

    def read(self, row: Row, *, only_dates: bool = False) -> None:
        """With `only_dates`, a bare 2026 is a year; otherwise it may be an amount."""
        self._years_and_months(row)
        self._relatives(row)
        self._quarters(row)
        self._days(row)
        row.mark(f"in|for|end_of|since|before|after|dated NUMBER {_NO_MEASURE}", "year", stamps.year)
        row.mark("NUMBER overdue? review|report", "year", stamps.year)
        row.join("YEAR|NUMBER" if only_dates else "YEAR", "stamp", stamps.year)
        self._ends(row)
        self._ranges(row)
        self._open_ranges(row)

    def _years_and_months(self, row: Row) -> None:
        row.join("FIGURES", "stamp", lambda written: stamps.of_figures(written, self.japanese))
        row.join("ERA NUMBER", "number", stamps.era_year)
        row.join("ordinal_mark NUMBER", "ordinal")
        row.join("NUMBER ordinal_end", "ordinal")
        row.join("NUMBER UNIT", "stamp", self._named_year)
        row.join("fy NUMBER", "stamp", self._fy)
        row.join("UNIT NUMBER", "stamp", lambda unit, year: self._fy(year) if unit == "fiscal" else None)
        row.join("fy", "unit", lambda: "fiscal")
        row.join("NUMBER month_mark|month_suffix", "stamp", stamps.month)
        row.join("SHIFT MONTH", "stamp", self._shifted_month)
        row.join("NUMBER dash MONTH dash NUMBER", "stamp", stamps.of_parts)  # 30-Sep-2026
        row.join("MONTH", "stamp", stamps.month)

    def _relatives(self, row: Row) -> None:
        row.join("SHIFT NUMBER UNIT", "range", lambda by, n, unit: self._recent(n, unit) if by < 0 else None)
        row.join("recent of? NUMBER UNIT", "range", self._recent)
        row.join("recent LENGTH", "range", lambda length: self._recent(*length))
        row.join("recent UNIT", "range", lambda unit: self._recent(1, unit))
        row.join("SHIFT UNIT", "relative", lambda by, unit: (by, unit))
        row.join("COMPARE NUMBER UNIT ago", "range", self._long_ago)
        row.join("COMPARE the UNIT ago", "range", lambda sign, unit: self._long_ago(sign, 1, unit))
        row.join("NUMBER UNIT COMPARED ago", "range", lambda n, unit, sign: self._long_ago(sign, n, unit))
        row.join("NUMBER UNIT ago", "relative", self._days_ago)
        row.join("UNIT to_date", "so_far")
        row.join("SO_FAR", "range", lambda unit: self._so_far(self._resolve(self._relative(0, unit))))
        row.join("RELATIVE", "stamp", lambda relative: self._relative(*relative))
        row.join("RELATIVE", "period", lambda relative: self._week(relative[0]))

    def _quarters(self, row: Row) -> None:
        row.join("calendar q NUMBER", "part", lambda n: _part(n, "quarter", 1))
        row.join("q NUMBER", "part", lambda n: _part(n, "quarter", self.start))
        row.join("NUMBER q", "part", lambda n: _part(n, "quarter", self.start))
        row.join("h NUMBER", "part", lambda n: _part(n, "half", self.start))
        row.join("HALF_YEAR", "part", lambda n: _part(n, "half", self.start))
        row.join("ORDINAL half", "part", lambda n: _part(n, "half", self.start))
        row.join("ORDINAL UNIT", "part", lambda n, unit: _part(n, unit, self.start))
        row.mark("NUMBER part", "year", stamps.year)
        row.mark(f"part of|comma? NUMBER {_NO_MEASURE}", "year", stamps.year)
        row.join("YEAR", "stamp", stamps.year)
        row.join("STAMP of? PART", "stamp", self._part_of)
        row.join("PART of|comma? STAMP", "stamp", lambda part, year: self._part_of(year, part))
        row.join("stamp of? part", "meaningful")
        row.join("part of? stamp", "meaningful")
        row.join("PART", "stamp")

    def _days(self, row: Row) -> None:
        row.join("STAMP of? NUMBER UNIT compared|inside|plus|passed!", "stamp", self._day_of)
        row.mark("compare|currency NUMBER", "count")
        row.join("the? NUMBER|ORDINAL of? STAMP", "stamp", lambda day, stamp: stamps.day(stamp, day))
        row.join(f"STAMP stop? the? NUMBER|ORDINAL {_NO_MEASURE}", "stamp", stamps.day)
        row.join("NUMBER comma? STAMP", "stamp", lambda year, stamp: stamps.inside(stamps.year(year), stamp))
        row.join(
            f"STAMP of|comma? NUMBER {_NO_MEASURE}",
            "stamp",
            lambda stamp, year: stamps.inside(stamps.year(year), stamp),
        )
        row.mark("COUNT", "number")
        row.join("STAMP of? STAMP", "stamp", lambda a, b: stamps.inside(a, b) or stamps.inside(b, a))
        row.join("STAMP of? THIRD", "stamp", stamps.days)
        row.join("STAMP WEEKDAY", "stamp", self._on_weekday)
        row.join("WEEKDAY comma? STAMP", "stamp", lambda weekday, stamp: self._on_weekday(stamp, weekday))

    def _ends(self, row: Row) -> None:
        row.join("month_mark end", "closing", lambda: "month")
        row.join("UNIT end_of|end", "closing", lambda unit: unit if unit in _MONTHS_IN else None)
        row.join("end_of the? STAMP", "stamp", stamps.end)
        row.join("end_of the? UNIT", "closing", lambda unit: unit if unit in _MONTHS_IN else None)
        row.join("the? month_of STAMP", "stamp", lambda stamp: None if stamp.days else stamp)
        row.join("STAMP of|possessive? end|end_of|closing", "stamp", stamps.end)
        row.join("closing of? STAMP", "stamp", stamps.end)
        row.join("CLOSING", "stamp", lambda unit: stamps.end(self._relative(0, unit)))
        row.join("start_of STAMP", "stamp", lambda stamp: stamps.day(stamp, 1))

    def _ranges(self, row: Row) -> None:
        link = "to|until|dash|kara|up_to"
        row.join(
            f"from? STAMP {link} NUMBER UNIT compared|inside|plus! made? interval?", "range", self._to_day
        )
        row.join(
            f"from? STAMP {link} the? NUMBER|ORDINAL {_NO_MEASURE} comma? STAMP?", "range", self._to_date
        )
        row.join(f"from? the? NUMBER|ORDINAL {link} STAMP", "range", self._from_day)
        row.join("between the? NUMBER|ORDINAL and STAMP", "range", self._from_day)
        row.join(f"from? the? STAMP {link} the? STAMP made? interval?", "range", self._between)
        row.join("between the? STAMP and|until|dash the? STAMP", "range", self._between)
        row.join("STAMP", "period", self._resolve)
        row.join("from|between? PERIOD to|until|and now", "range", self._so_far)
        row.join("PERIOD to_date", "range", self._so_far)
        for _ in range(3):
            row.join("PERIOD|RANGE comma? and|or? in? PERIOD", "range", _adjoining)

    def _open_ranges(self, row: Row) -> None:
        row.join("from? PERIOD onward", "range", _since)
        row.join("PERIOD kara", "range", _since)
        row.join("PERIOD backward|made", "range", _until)
        row.join("PERIOD earlier", "range", _before)
        row.join("PERIOD later", "range", _after)
        row.join("since the? PERIOD", "range", _since)
        row.join("until|up_to|by|on_or_before the? PERIOD", "range", _until)
        row.join("before the? PERIOD", "range", _before)
        row.join("after the? PERIOD", "range", _after)

    def _named_year(self, number: Decimal, unit: str) -> Stamp | None:
        first_month = {"year": 1, "fiscal": self.start}.get(unit)
        return stamps.year(number, first_month) if first_month else None

    def _fy(self, number: Decimal) -> Stamp | None:
        # A year that starts in July or later is named in English by either of its calendar years.
        return stamps.year(number + 2000 if number < 100 else number, self.start) if self.start < 7 else None

    def _shifted_month(self, by: int, month: int) -> Stamp | None:
        """In November, "last September" is this year's to some and last year's to others."""
        if by == 0 or (by < 0 and month >= self.today.month):
            return Stamp(self.today.year + by, month)
        return None

    def _part_of(self, year: Stamp, part: Stamp) -> Stamp | None:
        """Where the fiscal year starts in April, "Q4 2026" is in 2026 to some and in 2027 to others."""
        return stamps.inside(year, part) if year.month == self.start or part.month >= self.start else None

    def _relative(self, by: int, unit: str) -> Stamp | None:
        if unit in _DAYS_IN:
            day = self.today + by * _DAY
            return stamps.day(Stamp(day.year, day.month), day.day) if unit == "day" else None
        size = _MONTHS_IN[unit]
        gone = (self.today.month - (1 if unit == "year" else self.start)) % size
        return Stamp(self.today.year, self.today.month, size).moved(by * size - gone)

    def _week(self, by: int) -> Period | None:
        monday = self.today + (7 * by - self.today.weekday()) * _DAY
        return _period(monday, monday + 6 * _DAY)

    @staticmethod
    def _days_ago(number: Decimal, unit: str) -> tuple[int, str] | None:
        """Only days: "two months ago" is one day to some and a whole month to others."""
        return (-int(number), unit) if unit == "day" and stamps.whole(number, range(1000)) else None

    def _back(self, number: Decimal | int, unit: str) -> date | None:
        count = stamps.whole(number, range(1, 100 if unit == "year" else 1000))
        if count and unit in _DAYS_IN:
            return self.today - count * _DAYS_IN[unit] * _DAY
        if count and unit in ("month", "year"):
            return stamps.months_before(self.today, count * _MONTHS_IN[unit])
        return None

    def _recent(self, number: Decimal | int, unit: str) -> Period | None:
        first = self._back(number, unit)
        return first and _period(first, self.today)

    def _so_far(self, period: Period | None) -> Period | None:
        return period and _period(period.first, self.today)

    def _long_ago(self, sign: str, number: Decimal | int, unit: str) -> Period | None:
        day = self._back(number, unit)
        if day is None:
            return None
        strict = (sign in ("<", ">")) * _DAY
        return _period(None, day - strict) if ">" in sign else _period(day + strict, self.today)

    def _day_of(self, stamp: Stamp, number: Decimal, unit: str) -> Stamp | None:
        """9月30日, but not "September, 30 days late"."""
        return stamps.day(stamp, number) if unit == "day" and self.japanese else None

    def _on_weekday(self, stamp: Stamp, weekday: int) -> Stamp | None:
        first, last = self._resolve(stamp) or (None, None)
        return stamp if first and first == last and first.weekday() == weekday else None

    def _resolve(self, stamp: Stamp | None) -> Period | None:
        if stamp is None:
            return None
        if stamp.year:
            dates = stamp.dates(stamp.year)
            return dates and Period(*dates)
        for year in (self.today.year + 1, self.today.year, self.today.year - 1):
            dates = stamp.dates(year)
            if dates and dates[0] <= self.today + _SOON:
                return Period(*dates) if dates[0] <= self.today else None
        return None

    def _between(self, start: Stamp | None, end: Stamp | None) -> Period | None:
        """An end with no year takes it from the other."""
        if not start or not end:
            return None
        wraps = end.month < start.month
        if end.year and not start.year and end.months < 12:
            start = start._replace(year=end.year - wraps)
        first, _ = self._resolve(start) or (None, None)
        if start.days and not start.year and first == self.today:
            return None  # none of it has passed, so last year's may be meant
        closing = first and end.dates(end.year or first.year + wraps)
        return closing and _period(first, closing[1])

    def _to_day(self, start: Stamp, number: Decimal, unit: str) -> Period | None:
        return (
            self._between(start, self._day_of(start._replace(days=None), number, unit))
            if start.days
            else None
        )

    def _to_date(self, start: Stamp, number: Decimal, year: Stamp | None) -> Period | None:
        dated = stamps.inside(year, start) if year else start
        return (
            self._between(dated, stamps.day(dated._replace(days=None), number))
            if dated and dated.days
            else None
        )

    def _from_day(self, number: Decimal, end: Stamp) -> Period | None:
        return self._between(stamps.day(end._replace(days=None), number), end) if end.days else None
