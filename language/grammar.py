"""How the words of a request fit together."""

from collections.abc import Sequence
from datetime import date

from ..receivables.policy import Policy
from .bounds import join_bounds
from .periods import Calendar, Period
from .tokens import Row, Token, join_numbers

NARROWING = ("dates", "days", "amount", "currency", "names", "excluded")
FILTERS = ("as_of_date", "period", *NARROWING)
_ASKS_FOR_REVIEW = ("overdue", "lapsed", "review", "reminding", "days")
_NARROWING = "|".join(NARROWING)
_CONDITION = "dates|days|amount|currency"
_PARTICLES = "particle|object|subject|of|in|too"


def parse(tokens: Sequence[Token], today: date, policy: Policy, japanese: bool) -> Row:
    """Joins all that can be joined. What is then neither a filter nor a usual word is not understood."""
    row = Row(tokens)
    join_numbers(row)
    row.mark("as_of NOW", "today")
    row.join("today", "relative", lambda: (0, "day"))
    Calendar(today, policy.fiscal_year_start, japanese).read(row)
    join_bounds(row, policy)
    _dates(row, today)
    _names(row)
    _usual(row)
    _reminders(row)
    _jobs(row)
    _doubtful_dates(row, today, japanese)
    _doubtful_conditions(row)
    return row


def names_the_job(row: Row) -> bool:
    """Whether it asks for overdue invoices at all, which "list our invoices" and "hello" do not."""
    if row.has(*_ASKS_FOR_REVIEW):
        return True
    if row.has("invoices", "customers", "listing"):
        return row.has(*NARROWING) and (row.has("report", "listing") or not row.has("draft", "make"))
    return row.has("report", "draft", *FILTERS)


def _dates(row: Row, today: date) -> None:
    def dated(role: str, period: Period) -> tuple[str, Period]:
        return role, period

    row.join("PERIOD of|particle? as_of_after|present as_of_after?", "as_of_date")
    row.join("as_of|as_of_label subject|object? the? PERIOD", "as_of_date")
    row.join("PERIOD object as_of_label", "as_of_date")
    row.join("present as_of_after?", "as_of_date", lambda: Period(today, today))
    row.join("DATED be|subject* from the? PERIOD", "dates", lambda role, at: (role, Period(at.first, None)))
    row.join("DATED be|subject* in|within|of|for? the? PERIOD|RANGE", "dates", dated)
    # A Japanese label stands before its date or after it; が and は tie it to what follows.
    row.join("DATED_JA subject PERIOD|RANGE", "dates", dated)
    row.join("PERIOD|RANGE share? subject|in|of? DATED_JA", "dates", lambda period, role: (role, period))
    row.join("DATED_JA PERIOD|RANGE", "dates", dated)
    row.join("DATES and? RANGE", "dates", _narrowed)


def _narrowed(dates: tuple[str, Period], more: Period) -> tuple[str, Period] | None:
    """As in "due after July and before October"."""
    role, (first, last) = dates
    if (first and more.first) or (last and more.last):
        return None
    return role, Period(first or more.first, last or more.last)


def _names(row: Row) -> None:
    row.join("quote NAMES quote", "names")
    row.join("NAMES honorific*", "names")
    size = None
    while size != len(row.tokens):
        size = len(row.tokens)
        row.join("NAMES comma|and|or* NAMES", "names", lambda one, other: one + other)
    # With a condition beside the name, only some of that customer's invoices may be meant.
    whose = "of? invoices|share? object|subject?"
    row.mark(f"{_CONDITION} and|of names {whose} EXCEPTED", "meaningful")
    row.join(f"NAMES {whose} excepted", "excluded")
    row.mark("customers BUT names", "except")
    row.mark("names KARA overdue", "particle")
    row.join(f"except customers|for|the* NAMES possessive? invoices? {_CONDITION}|be|overdue!", "excluded")


def _usual(row: Row) -> None:
    row.join("overdue|lapsed or overdue|lapsed", "overdue")
    row.join("invoices possessive|of? report", "listing")
    row.join("invoices possessive|of? review", "review")
    row.mark(f"{_CONDITION} overdue? comma? BUT {_CONDITION}", "filler")
    row.mark("days of? PROLONGED overdue", "filler")
    row.mark("PROLONGED overdue* stop? days", "filler")
    row.mark("SHIFT overdue|report|review", "filler", lambda by: by == 0)
    row.mark("UPDATE the|overdue|period|possessive* report|review|listing", "filler")
    row.mark("report|review|listing object UPDATE", "filler")


def _reminders(row: Row) -> None:
    row.join("polite reminder", "reminder")
    row.mark("for|from|of REMIND", "meaningful")
    row.mark("customers filler* to REMIND", "overdue")  # "who do we need to chase?" asks for the list
    row.mark("customers filler filler* REMIND stop", "overdue")
    row.mark("REMIND", "reminding")
    row.mark("SEND|MAKE|DRAFT the|filler|draft|names|customers* REMINDER", "reminding")
    # 督促メールを30日以上遅れている取引先に送って; with 送った it only describes the customer.
    whom = f"{_PARTICLES}|{_NARROWING}|overdue|lapsed|done|customers|share|draft"
    row.mark(f"REMINDER {whom}* SEND|MAKE done!", "reminding")
    row.mark(f"REMINDER {_PARTICLES}* filler? do|draft done!", "reminding")
    row.mark("reminding do|particle|comma* SEND done!", "reminding")
    row.mark("and REMINDER stop|filler|for|to? particle|object|of|subject!", "reminding")
    row.mark("SEND and reminding", "reminding")
    # Said of some customers or invoices, it is a filter that we do not have.
    row.mark(f"{_NARROWING}|customers {_PARTICLES}|to* UNSENT", "meaningful")
    row.mark("UNSENT of|to|for|customers|invoices|names|overdue", "meaningful")
    if row.has("reminding"):
        row.mark("UNSENT", "meaningful")


def _jobs(row: Row) -> None:
    row.join("edit|update|send the|filler|overdue|shift|names|possessive|quantity|unknown* invoices", "job")
    row.join("make|draft the|draft|names|possessive* invoices", "job")
    row.join(f"invoices of|balance|dated_ja|quantity|unknown|dash|the* {_PARTICLES}* edit|update|send", "job")
    row.join("invoices object|of? make", "job")
    row.join("settle the|filler|invoices|overdue|customers|names|shift", "job")
    if not row.has(*_ASKS_FOR_REVIEW):
        row.mark("TOPIC|SETTLE", "job")


def _doubtful_dates(row: Row, today: date, japanese: bool) -> None:
    """A period that may be the as-of date, or may be when the invoices were issued or fell due."""

    def not_today(period: Period) -> bool:
        return period != (today, today)

    def not_current(period: Period) -> bool:
        return not (period.first and period.last and period.first <= today <= period.last)

    row.join("dates|period|as_of_date comma? and|or|to|dash in? period", "meaningful")
    row.join("dates comma? period possessive|report|review|of!", "meaningful")
    row.join("from|to the? period", "meaningful")
    row.mark("PERIOD share? of|possessive? invoices", "meaningful", not_today)
    row.mark("PERIOD in? lapsed", "meaningful", not_today)
    row.mark("PERIOD share? of lapsed", "meaningful", not_current)
    row.mark("reminding in PERIOD", "meaningful", not_today)  # may be when to send them
    if japanese:
        row.mark("PERIOD share? in overdue", "meaningful", not_today)
    else:
        row.mark("in DAYS", "meaningful")  # "in under 2 days" is a deadline for us


def _doubtful_conditions(row: Row) -> None:
    """A scope is one set of conditions on each invoice: not a union, and not a customer's total."""
    row.mark(f"AND the|filler? INVOICES be|overdue|for|in|from* {_NARROWING}", "meaningful")
    row.mark(f"invoices AND {_CONDITION}|names", "meaningful")
    row.mark(f"excluded AND {_CONDITION}", "meaningful")
    row.mark("customers AND names", "meaningful")
    row.mark("total in CURRENCY", "meaningful")  # may ask for a conversion
    row.mark("NAMES TOO", "meaningful")
    row.mark("DRAFT of INVOICES", "meaningful")
    row.mark("TOTAL be|of|subject|balance|overdue* AMOUNT", "meaningful")
    if row.has("customers") and not row.has("invoices", "listing", "names", "excluded"):
        row.mark("AMOUNT", "meaningful")
