"""What a review covers."""

from datetime import date
from typing import Annotated

from pydantic import Field

from .policy import Checked, Currency, Major

Day = Annotated[date, Field(ge=date(1900, 1, 1), le=date(2200, 12, 31))]
Days = Annotated[int, Field(ge=0, le=100_000)]


class Scope(Checked):
    """Every bound is inclusive. With nothing set, it is everything overdue today."""

    as_of: Day | None = None
    customers: tuple[str, ...] = ()  # names, parts of names or ids
    exclude_customers: tuple[str, ...] = ()
    due_from: Day | None = None
    due_to: Day | None = None
    issued_from: Day | None = None
    issued_to: Day | None = None
    min_days: Days | None = None  # days late
    max_days: Days | None = None
    min_amount: Major | None = None  # outstanding on the invoice, in `currency`
    max_amount: Major | None = None
    currency: Currency | None = None
