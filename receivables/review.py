"""One review: a position, seen on the terms that were asked for."""

import datetime as dt
from dataclasses import dataclass
from functools import cached_property

from .aging import LONGEST_SHIFT, previous_month_end
from .balances import Balances, Open
from .books import Query
from .position import Position
from .selection import Selection, Terms, in_scope, select


def query_for(as_of: dt.date, today: dt.date) -> Query:
    return Query(since=previous_month_end(as_of), undated=as_of < today)


@dataclass
class Review:
    position: Position
    terms: Terms

    @property
    def balances(self) -> Balances:
        return self.position.on(self.terms.as_of, undated_paid=self.terms.undated != "unpaid")

    @cached_property
    def candidates(self) -> list[Open]:
        """What has fallen due, or might have once due dates are moved. Their details are read."""
        early = self.position.policy.holiday_shift == "back"
        horizon = self.terms.as_of + (LONGEST_SHIFT if early else dt.timedelta())
        items, _ = in_scope(self.balances.open, self.terms)
        return [item for item in items if (item.part.due_date or horizon) <= horizon]

    @cached_property
    def selection(self) -> Selection:
        return select(self.balances, self.terms, self.position.policy)

    def undated(self) -> int:
        """How many invoices in scope were paid on no known day, possibly after the as-of date."""
        accounts = self.position.undated_after(self.terms.as_of)
        return len({a.key for a in accounts if self.terms.covers(a.customer, a.invoice.currency)})
