"""The days that a note's words can name. A request's dates look back; a promise's look ahead."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import override

from ..language import stamps
from ..language.periods import Calendar, Period
from ..language.stamps import Stamp
from ..language.tokens import Row, Token, is_japanese, join_numbers, scan

_FRIDAY = 4
_AROUND = 40  # characters on either side of a quote that may belong to its date
# A note may record a promise that is already past.
_LONGEST_PAST = timedelta(120)
# Words that promises use and requests do not.
_WORDS: dict[str, tuple[str, object]] = {
    **{f"{mark}曜{end}": ("weekday", day) for day, mark in enumerate("月火水木金土日") for end in ("日", "")},
    **dict.fromkeys(("再来週", "翌々週", "week after next"), ("relative", (2, "week"))),
    **dict.fromkeys(("再来月", "翌々月", "month after next"), ("relative", (2, "month"))),
    **dict.fromkeys(("明後日", "あさって", "day after tomorrow"), ("relative", (2, "day"))),
    **dict.fromkeys(("後", "from now", "from today"), ("hence", None)),
    "翌週": ("relative", (1, "week")),
    "営業日": ("other", None),
}


def days_named(text: str, start: int, end: int, written: date) -> set[date]:
    """The last day of each period named in `text[start:end]`.

    The words around it are read too, so that quoting "10/1" out of "10/15" names no other day.
    """
    offset = max(start - _AROUND, 0)
    text = text[offset : end + _AROUND]
    row = Row(_tokens(text))
    join_numbers(row)
    _Ahead(written, any(map(is_japanese, text))).read(row)
    quoted = (token for token in row if token.start < end - offset and token.end > start - offset)
    return {day for token in quoted for day in _days(token) if day.year in stamps.YEARS}


def days_named_whenever(text: str, start: int, end: int, due: date) -> set[date]:
    """For a note with no date, in which "Friday" or "the end of the month" could be any."""
    return days_named(text, start, end, due) & days_named(text, start, end, due + timedelta(45))


def _tokens(text: str) -> list[Token]:
    tokens = scan(text)
    # The verb "may", and an invoice number such as INV-10-15, are no dates.
    for found in re.finditer(rf"(?a)(?i:{'|'.join(_WORDS)})|\bmay\b|[A-Z]-[0-9][-0-9]*", text):
        start, end = found.span()
        tokens = [token for token in tokens if token.end <= start or token.start >= end]
        tokens.append(Token(*_WORDS.get(found[0].lower(), ("other", None)), start, end))
    return sorted(tokens, key=lambda token: token.start)


def _days(token: Token) -> Iterator[date]:
    if token.kind == "days":
        yield from token.value
    elif token.kind in ("period", "range") and (day := token.value.last):
        yield day


class _Ahead(Calendar):
    def __init__(self, written: date, japanese: bool) -> None:
        super().__init__(written, 1, japanese)

    @override
    def read(self, row: Row, *, only_dates: bool = False) -> None:
        row.join("in|within NUMBER UNIT of|from|after!", "days", self._after)
        row.join("NUMBER UNIT inside|hence", "days", self._after)
        row.join("SHIFT UNIT comma|in? WEEKDAY", "days", lambda by, unit, day: self._in_week((by, unit), day))
        row.join("WEEKDAY of? SHIFT UNIT", "days", lambda day, by, unit: self._in_week((by, unit), day))
        row.join("RELATIVE of? WEEKDAY", "days", self._in_week)
        row.join("end_of the? UNIT", "days", lambda unit: self._in_week((0, unit), _FRIDAY))
        row.join("end_of SHIFT UNIT", "days", lambda by, unit: self._in_week((by, unit), _FRIDAY))
        if not self.japanese:
            row.join("FIGURES", "days", self._either_order)
        row.join("NUMBER dash NUMBER unit|currency|dash|month_mark!", "days", self._month_and_day)
        super().read(row)
        row.join("SHIFT WEEKDAY", "days", self._shifted_weekday)
        row.join("WEEKDAY comma? the? period|days|ordinal!", "days", self._coming_weekday)
        row.join("ORDINAL", "days", self._coming_day)
        row.join("NUMBER UNIT", "days", self._bare_day)

    @override
    def _resolve(self, stamp: Stamp | None) -> Period | None:
        if stamp is None or stamp.year:
            return super()._resolve(stamp)
        found = (stamp.dates(self.today.year + by) for by in (-1, 0, 1))
        return next((Period(*days) for days in found if days and days[1] >= self.today - _LONGEST_PAST), None)

    def _after(self, number: Decimal, unit: str) -> set[date] | None:
        count = stamps.whole(number, range(1, 366))
        if count and unit == "month":
            return {stamps.months_before(self.today, -count)}
        days = {"day": 1, "week": 7}.get(unit)
        return {self.today + timedelta(count * days)} if count and days else None

    def _in_week(self, relative: tuple[int, str], weekday: int) -> set[date] | None:
        by, unit = relative
        return {self.today + timedelta(7 * by + weekday - self.today.weekday())} if unit == "week" else None

    def _coming_weekday(self, weekday: int) -> set[date]:
        return {self.today + timedelta((weekday - self.today.weekday() - 1) % 7 + 1)}

    def _shifted_weekday(self, by: int, weekday: int) -> set[date] | None:
        """To some, "next Friday" is the coming one; to others, that of next week."""
        coming = self._coming_weekday(weekday) if by >= 0 else set[date]()
        return coming | (self._in_week((by, "week"), weekday) or set())

    def _coming_day(self, number: Decimal | int) -> set[date] | None:
        month = Stamp(self.today.year, self.today.month).moved(number < self.today.day)
        return self._last_days(stamps.day(month, number))

    def _bare_day(self, number: Decimal, unit: str) -> set[date] | None:
        """25日 is a day of the month, but "25 days" is not."""
        return self._coming_day(number) if unit == "day" and self.japanese else None

    def _month_and_day(self, month: Decimal, day: Decimal) -> set[date] | None:
        return self._last_days(stamps.day(stamps.month(month), day))

    def _either_order(self, written: str) -> set[date] | None:
        """10/11 is in October or in November, and the note's reader must say which."""
        first, second, *year = written.replace(".", "/").replace("-", "/").split("/")
        if not first.isdigit() or max(len(first), len(second)) > 2:
            return None
        orders = ((first, second), (second, first))
        century = [f"20{digits}" if len(digits) == 2 else digits for digits in year]
        return self._last_days(*(stamps.of_figures("/".join([*century, *order]), True) for order in orders))

    def _last_days(self, *named: Stamp | None) -> set[date] | None:
        return {period.last for period in map(self._resolve, named) if period and period.last} or None
