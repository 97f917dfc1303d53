"""Amounts, dates and counts as people write them. Amounts are never rounded."""

import datetime as dt
from collections.abc import Callable
from functools import cache

from ..receivables.money import writer
from ..receivables.policy import Language

Pair = tuple[str, str]  # English, Japanese

# Not `strftime`, which follows the process's locale.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def pick(pair: Pair, language: Language) -> str:
    return pair[language == "ja"]


@cache
def figure_writer(currency: str) -> Callable[[int], str]:
    """Writes amounts with thousands separators and no currency: 1,234.50."""
    exact = writer(currency)

    def write(amount: int) -> str:
        whole, point, places = exact(abs(amount)).partition(".")
        return f"{'-' if amount < 0 else ''}{int(whole):,}{point}{places}"

    return write


def money_in_words(amount: int, currency: str, language: Language, *, signed: bool = False) -> str:
    """USD 835.56 or 110,000円. A code and not a sign, since $ and ¥ each stand for several currencies."""
    figure = ("+" if signed and amount > 0 else "") + figure_writer(currency)(amount)
    if language == "en":
        return f"{currency} {figure}"
    return f"{figure}円" if currency == "JPY" else f"{figure} {currency}"


def date_in_words(day: dt.date, language: Language) -> str:
    if language == "ja":
        return f"{day.year}年{day.month}月{day.day}日"
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


def date_in_figures(day: dt.date, language: Language) -> str:
    """For a column of dates. The year comes first, so that no reader can swap day and month."""
    return day.isoformat().replace("-", "/") if language == "ja" else day.isoformat()


def period_in_words(first: dt.date, last: dt.date, language: Language) -> str:
    if first == last:
        return date_in_words(first, language)
    return pick((" to ", "～"), language).join(date_in_words(day, language) for day in (first, last))


def counted(count: int, noun: str) -> str:
    """English only: 1 invoice, 1,200 invoices."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def invoices_in_words(count: int, language: Language) -> str:
    return pick((counted(count, "invoice"), f"{count:,}件"), language)


def bucket_in_words(bucket: str, language: Language) -> str:
    """A name from `Summary.buckets`: 31-60 is "31–60 days", 4m+ is "4か月以上"."""
    unit, unit_ja = ("month", "か月") if "m" in bucket else ("day", "日")
    first, _, last = bucket.replace("m", "").removesuffix("+").partition("-")
    if bucket.endswith("+"):
        return pick((f"{first}+ {unit}s", f"{first}{unit_ja}以上"), language)
    if last in ("", first):
        return pick((counted(int(first), unit), f"{first}{unit_ja}"), language)
    return pick((f"{first}–{last} {unit}s", f"{first}～{last}{unit_ja}"), language)
