"""How late an invoice is."""

import datetime as dt
from bisect import bisect_left
from functools import cache

lazy import holidays

from .policy import Policy

# No run of bank holidays is longer, so no due date moves further.
LONGEST_SHIFT = dt.timedelta(days=14)


def previous_month_end(day: dt.date) -> dt.date:
    return day.replace(day=1) - dt.timedelta(days=1)


def bucket_edges(policy: Policy) -> tuple[int, ...]:
    # The default edges are in days; by calendar month they mean one, two and three.
    in_months = policy.bucket_unit == "months" and policy.bucket_edges == Policy().bucket_edges
    return (1, 2, 3) if in_months else policy.bucket_edges


def bucket_labels(policy: Policy) -> list[str]:
    edges = bucket_edges(policy)
    first, unit = (0, "m") if policy.bucket_unit == "months" else (1, "")
    starts = [first, *(edge + 1 for edge in edges)]
    closed = [f"{a}{unit}" if a == b else f"{a}-{b}{unit}" for a, b in zip(starts, edges, strict=False)]
    return [*closed, f"{starts[-1]}{unit}+"]


def is_overdue(days_late: int, policy: Policy) -> bool:
    return days_late > policy.grace_days


def age(due_date: dt.date, as_of: dt.date, policy: Policy) -> tuple[dt.date, int, int]:
    """The due date as moved, the days late from there, and the bucket."""
    due = moved(due_date, policy)
    days = (as_of - due).days
    months = (as_of.year - due.year) * 12 + as_of.month - due.month
    return due, days, bisect_left(bucket_edges(policy), months if policy.bucket_unit == "months" else days)


def moved(due: dt.date, policy: Policy) -> dt.date:
    if policy.holiday_shift == "none" or not dt.MINYEAR < due.year < dt.MAXYEAR:
        return due
    step = dt.timedelta(days=1 if policy.holiday_shift == "forward" else -1)
    calendar = bank_calendar(policy.holiday_country)
    while due.weekday() in calendar.weekend or due in calendar:
        due += step
    return due


@cache
def bank_calendar(country: str) -> holidays.HolidayBase:
    kinds = {"public", "bank"} & set(holidays.country_holidays(country).supported_categories)
    return holidays.country_holidays(country, categories=kinds)
