"""How the words of a request fit together."""

from collections.abc import Sequence
from datetime import date

from ..receivables.policy import Policy
from .bounds import join_bounds
from .periods import Calendar, Period
from .tokens import Row, Token, join_numbers

FILTERS = frozenset(("as_of_date", "period", "dates", "days", "amount", "currency", "names", "excluded"))
_PARTICLES = "particle|object|subject|of|in|also"


def parse(tokens: Sequence[Token], today: date, policy: Policy, japanese: bool) -> Row:
    """Joins all that can be joined. What is then neither a filter nor a usual word is not understood."""
    row = Row(tokens)
    join_numbers(row)
    row.join("as_of now", "relative", lambda: (0, "day"))
    Calendar(today, policy.fiscal_year_start, japanese).read(row)
    join_bounds(row, policy)
    _dates(row, today)
    _names(row)
    _jobs(row)
    _doubts(row, today)
    return row


def _dates(row: Row, today: date) -> None:
    def dated(role: str, period: Period) -> tuple[str, Period]:
        return role, period

    row.join("PERIOD of|particle? as_of_after|present as_of_after?", "as_of_date")
    row.join("as_of|as_of_label subject|object? the? PERIOD", "as_of_date")
    row.join("PERIOD object as_of_label", "as_of_date")
    row.join("present as_of_after?", "as_of_date", lambda: Period(today, today))
    row.join("DATED be|subject* from the? PERIOD", "dates", lambda role, period: (role, Period(period.first, None)))
    row.join("DATED be|subject* in|within|of? the? PERIOD|RANGE", "dates", dated)
    row.join("DATED_JA subject PERIOD|RANGE", "dates", dated)
    row.join("PERIOD|RANGE filler? subject|in|of? DATED_JA", "dates", lambda period, role: (role, period))
    row.join("DATED_JA PERIOD|RANGE", "dates", dated)
    row.join("DATES and? RANGE", "dates", _narrowed)


def _narrowed(dates: tuple[str, Period], more: Period) -> tuple[str, Period] | None:
    """"Due after July and before October"."""
    role, (first, last) = dates
    if (first and more.first) or (last and more.last):
        return None
    return role, Period(first or more.first, last or more.last)


def _names(row: Row) -> None:
    row.join("quote NAMES quote", "names")
    row.join("NAMES honorific*", "names")
    _lists(row)
    row.join("except customers|for|the* NAMES possessive|invoices|days|amount|dates|currency!", "excluded")
    row.join("NAMES of? share? object|subject? excepted", "excluded")


def _lists(row: Row) -> None:
    size = None
    while size != len(row.tokens):
        size = len(row.tokens)
        row.join("NAMES comma|and|or* NAMES", "names", lambda one, other: one + other)


def _jobs(row: Row) -> None:
    row.join("overdue|lapsed or overdue|lapsed", "overdue")
    row.join("invoices possessive? report", "listing")
    row.join("send|make|draft the|filler|polite|draft* reminder", "reminding")
    row.join("remind", "reminding")
    row.join(f"reminder {_PARTICLES}* draft? {_PARTICLES}* send|make|draft|filler send?", "reminding")
    row.join("edit|send the|filler|overdue|shift|names|possessive|quantity|unknown* invoices", "job")
    row.join("make|draft the|draft|names|possessive* invoices", "job")
    row.join(f"invoices of|balance|dated_ja|quantity|unknown|dash* {_PARTICLES}* edit|send", "job")
    row.join("invoices object|of? make", "job")


def _doubts(row: Row, today: date) -> None:
    """Words that are each known, yet together could mean two different reports."""

    def not_today(period: Period) -> bool | None:
        return period != (today, today) or None

    row.join("dates|period|as_of_date comma? and|or|to|dash in? period", "meaningful")
    row.join("from|to the? period", "meaningful")
    row.join("PERIOD share? of|possessive? invoices", "meaningful", not_today)
    row.join("PERIOD in? lapsed", "meaningful", not_today)
    row.join("total be|of|subject|balance* amount", "meaningful")
