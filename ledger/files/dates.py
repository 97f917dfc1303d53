"""Dates as people and programs write them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any
lazy from zoneinfo import ZoneInfo

from .cells import NOTHING, Bad, written

_NO_DATE = NOTHING | {
    "なし",
    "未定",
    "未設定",
    "未入金",
    "未",
    "0000-00-00",
    "0000/00/00",
    "00000000",
    "9999-12-31",
}
_REIWA, _HEISEI = 2018, 1988  # the year before each era's first
_ERAS = {"令": _REIWA, "r": _REIWA, "平": _HEISEI, "h": _HEISEI, "昭": 1925, "s": 1925}
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    name[:length]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 4, 9)
}

_ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:")
_PLAIN_MOMENT = re.compile(r"\d{4}[-/]\d\d[-/]\d\d[T ][\d:.]+")
_WEEKDAY = re.compile(r"\(\w{1,3}\)|[月火水木金土日]曜日?|^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?")
_CLOCK = re.compile(
    r"(?:t|,? +|(?<=日))(\d\d?)[:時](\d\d)分?(?::?(\d\d)秒?(?:\.\d+)?)? *([ap]m)? *"
    r"(z|utc|gmt|jst|[+-]\d\d(?::?\d\d)?)?$"
)
_YEAR_FIRST = re.compile(
    r"(?P<era>令和?|平成?|昭和?|[rhs])?\.? ?(\d{4}|(?(era)(?:\d\d?|元)|(?!))) ?[-/.年 ] ?"
    r"(\d\d?) ?(?:[-/.月 ] ?(\d\d?) ?日?|月末日?)"
)
_PACKED = re.compile(r"(?:([rh])(\d\d)|(\d{4}))(\d\d)(\d\d)(?:\d{6})?")
_THREE_NUMBERS = re.compile(r"(\d\d?) ?([-/. ]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)")
_NO_YEAR = re.compile(r"(\d\d?) ?月 ?(\d\d?) ?日")


def _not_a_date() -> Bad:
    return Bad(
        "is not a date. Write it as 2026-09-30.",
        "は日付として読めません。2026/09/30 のように入力してください。",
    )


def _day(year: int, month: int, day: int) -> date:
    if 1950 <= year < 2200:
        with suppress(ValueError):
            return date(year, month, day)
    raise _not_a_date()


def _full_year(year: str) -> int:
    return int(year) + (0 if len(year) == 4 else 2000 if int(year) < 70 else 1900)


def _split(cell: Any) -> tuple[str, re.Match[str] | None]:
    """The date's text, and the time of day after it."""
    text = _WEEKDAY.sub("", unicodedata.normalize("NFKC", written(cell)[:80]).lower().strip())
    text = " ".join(re.sub("[−‐–]", "-", text).split()).lstrip("'")
    clock = _CLOCK.search(text)
    return (text[: clock.start()].strip(), clock) if clock else (text, None)


@dataclass
class Dates:
    """Reads the dates of one table. Its columns share one order of day and month."""

    ahead: Callable[[], Iterable[Any]]  # every date cell of the table, from the top
    today: date
    zone: str = "UTC"
    order: str | None = None  # as a person gave it
    usual_order: str | None = None  # the layout's, where the file itself does not show one
    year: int | None = None
    in_sequence: bool = False  # rows run in order of date, as on a bank statement
    utc: bool = False  # times without a zone are UTC
    era_digits: bool = False  # YYMMDD counts years of the Japanese era
    gave_year: bool = field(default=False, init=False)  # some date had none

    def without_times(self, cells: Sequence[Any]) -> Sequence[Any]:
        """Timestamps are all distinct. Where they have no zone, only their few days need reading."""
        first = next((cell for cell in cells if cell), None)
        if self.utc:
            return cells
        if type(first) is datetime:
            return [it.date() if type(it) is datetime and it.tzinfo is None else it for it in cells]
        if type(first) is str and _PLAIN_MOMENT.fullmatch(first):
            return [it[:10] if type(it) is str and _PLAIN_MOMENT.fullmatch(it) else it for it in cells]
        return cells

    def read(self, cell: Any) -> date | None:
        if isinstance(cell, datetime):
            return self._local(cell) if cell == cell else None  # pandas' NaT is not itself
        if isinstance(cell, date):
            return None if cell == date.max else _day(cell.year, cell.month, cell.day)
        if isinstance(cell, str) and _ISO_MOMENT.match(cell):
            with suppress(ValueError):
                moment = datetime.fromisoformat(cell)
                # An offset other than UTC's is the writer's own, so the day is as written.
                return self._local(moment.replace(tzinfo=None) if moment.utcoffset() else moment)
        text, clock = _split(cell)
        if text in _NO_DATE or written(cell).strip() in _NO_DATE:
            return None
        day = self._read_day(text)
        return self._at(day, clock) if clock else day

    def _local(self, moment: datetime) -> date | None:
        if moment.year == 9999:
            return None
        day = _day(moment.year, moment.month, moment.day)
        # Midnight is how programs write a date that has no time.
        if (moment.tzinfo is None and not self.utc) or moment.time() == time.min:
            return day
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(ZoneInfo(self.zone)).date()

    def _at(self, day: date, clock: re.Match[str]) -> date | None:
        hour, minute, second, half, zone = clock.groups()
        is_utc = zone in ("z", "utc", "gmt", "+00", "+0000", "+00:00")
        if zone and not is_utc:
            return day
        hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
        start = datetime.combine(day, time.min, UTC if is_utc else None)
        return self._local(start + timedelta(hours=hours, minutes=int(minute), seconds=int(second or 0)))

    def _read_day(self, text: str) -> date:
        if found := _YEAR_FIRST.fullmatch(text):
            era, year, month, day = found.groups()
            number = int(year.replace("元", "1")) + (_ERAS[era[0]] if era else 0)
            if day:
                return _day(number, int(month), int(day))
            return (_day(number, int(month), 28) + timedelta(4)).replace(day=1) - timedelta(1)  # 月末
        if found := _PACKED.fullmatch(text):
            era, short, year, month, day = found.groups()
            return _day(_ERAS[era] + int(short) if era else int(year), int(month), int(day))
        if _THREE_NUMBERS.fullmatch(text):
            return self._in_order(text)
        if found := _NO_YEAR.fullmatch(text):
            return self._with_year(int(found[1]), int(found[2]))
        if self.era_digits and re.fullmatch(r"\d{5,6}", text):
            year, month, day = int(text[:-4]), int(text[-4:-2]), int(text[-2:])
            is_heisei = year >= 20 and _REIWA + year > self.today.year + 1
            return _day((_HEISEI if is_heisei else _REIWA) + year, month, day)
        if re.fullmatch(r"[345]\d{4}(\.\d+)?", text):  # Excel's count of days, from 1982 to 2064
            return date(1899, 12, 30) + timedelta(int(text[:5]))
        return _with_month_name(text)

    def _readings(self, text: str) -> dict[str, date]:
        """What three numbers can mean, by order."""
        found = _THREE_NUMBERS.fullmatch(text)
        if not found:
            return {}
        first, _, second, third = found.groups()
        orders = {"dmy": (third, second, first), "mdy": (third, first, second)}
        # A small leading year could be one of Reiwa, so it is never read as 20YY.
        if len(third) == 2 and int(first) > self.today.year + 1 - _REIWA:
            orders["ymd"] = first, second, third
        readings: dict[str, date] = {}
        for order, (year, month, day) in orders.items():
            with suppress(Bad):
                readings[order] = _day(_full_year(year), int(month), int(day))
        near = {order: day for order, day in readings.items() if day.year <= self.today.year + 2}
        return readings if self.order or not near else near

    def _in_order(self, text: str) -> date:
        readings = self._readings(text)
        if not readings:
            raise _not_a_date()
        days = set(readings.values())
        if len(readings) > 1 and len(days) == 1:
            return days.pop()
        order, witness = (self.order, f"--date-order {self.order}") if self.order else self._shown_order
        if order is None:
            choices = " / ".join(f"--date-order {order} ({day})" for order, day in readings.items())
            raise Bad(
                f"can be read in more than one way, and no other date settles it. Give one of: {choices}.",
                f"は年月日の順序を決められません。次のいずれかを指定してください: {choices}",
            )
        if order not in readings:
            raise Bad(
                f"is not a date in the order of {witness}. Correct it, or check --date-order.",
                f"は {witness} と年月日の順序が合いません。値を直すか、--date-order を確認してください。",
            )
        return readings[order]

    @cached_property
    def _shown_order(self) -> tuple[str | None, str]:
        orders = {"dmy", "mdy", "ymd"}
        for text in self._distinct():
            orders = orders & self._readings(text).keys() or orders
            if len(orders) == 1:
                return orders.pop(), text
        return self.usual_order, str(self.usual_order)

    def _distinct(self) -> Iterator[str]:
        seen: set[str] = set()
        for cell in self.ahead():
            if isinstance(cell, str) and cell not in seen:
                seen.add(cell)
                yield _split(cell)[0]

    def _with_year(self, month: int, day: int) -> date:
        if self.year is None and self.in_sequence:
            raise Bad(
                "has no year. Give the year of the last row with --year.",
                "には年がありません。最後の行の年を --year で指定してください。",
            )
        if self.year is None:
            raise Bad(
                "has no year. Save the file with full dates or as .xlsx. "
                "If all its dates are in one year, give that with --year.",
                "には年がありません。年を表示して保存し直すか、.xlsx で保存してください。"
                "すべての日付が同じ年であれば、--year でも指定できます。",
            )
        self.gave_year = True
        years = self._years_away.get((month, day), {0}) if self.in_sequence else {0}
        if len(years) > 1:
            raise Bad(
                "has no year, and the rows cover more than one. Export less than a year at a time.",
                "には年がなく、明細が1年以上にわたっています。1年未満の期間で出力し直してください。",
            )
        return _day(self.year + min(years), month, day)

    @cached_property
    def _years_away(self) -> dict[tuple[int, int], set[int]]:
        """How many years each day lies from the last row, in the direction that the rows run."""
        found = (_NO_YEAR.fullmatch(_split(cell)[0]) for cell, _ in groupby(self.ahead()))
        days = [(int(day[1]), int(day[2])) for day in found if day][::-1]
        steps = [(above[0] - below[0]) * 31 + above[1] - below[1] for below, above in pairwise(days)]
        newest_first = sum(step % 372 for step in steps) < sum(-step % 372 for step in steps)
        years, away = {days[0]: {0}}, 0
        for day, step in zip(days[1:], steps, strict=True):
            away += (step < 0) if newest_first else -(step > 0)
            years.setdefault(day, set()).add(away)
        return years


def _with_month_name(text: str) -> date:
    parts = re.findall(r"[a-z]+|\d+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
    months = [_MONTHS[part] for part in parts if part in _MONTHS]
    numbers = [part for part in parts if part.isdecimal()]
    if len(parts) != 3 or len(months) != 1 or len(numbers) != 2:
        raise _not_a_date()
    day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    if len(year) not in (2, 4) or len(day) > 2:
        raise _not_a_date()
    return _day(_full_year(year), months[0], int(day))
