"""What recorded receipts say about payers whom no name identifies."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from .books import RECORDING_DAYS, Deposit
from .cash import Receipt
from .policy import Policy
from .shortfalls import net_amounts, usual_fees

_NEAREST = 24  # receipts of one amount looked at, on each side of a day
_NEAR_DUE = 45  # days from its due date within which an undated receipt is a witness
_SAME_DAY = 1  # days; a bookkeeper copies the bank's date, or enters it the next morning


class History:
    """The receipts that no deposit explains yet, by amount and day."""

    def __init__(self, receipts: Iterable[Receipt], policy: Policy) -> None:
        self._policy = policy
        days: dict[tuple[str, str, int, bool], list[tuple[int, int | None]]] = defaultdict(list)
        for row in receipts:
            if day := row.date or row.due_date:
                days[row.customer, row.currency, day.toordinal(), bool(row.date)].append(
                    (row.amount, row.tax)
                )
        self._rows: dict[tuple[str, int, bool], list[tuple[int, str]]] = defaultdict(list)
        for (customer, currency, day, dated), paid in days.items():
            for amount in {net for _, net in net_amounts(paid, currency)}:
                self._rows[currency, amount, dated].append((day, customer))
        for rows in self._rows.values():
            rows.sort()

    def witnesses(self, deposit: Deposit, *, dated: bool = True) -> dict[str, int]:
        """Customers whose receipts fit the deposit, and how many days off. The best fits come first."""
        day, reach = deposit.date.toordinal(), RECORDING_DAYS if dated else _NEAR_DUE
        near: list[tuple[bool, int, str]] = []
        for fee in (0, *usual_fees(deposit.currency, self._policy.fee_ceiling(deposit.currency))):
            if rows := self._rows.get((deposit.currency, deposit.amount + fee, dated)):
                middle = bisect_left(rows, (day,))
                nearest = rows[max(middle - _NEAREST, 0) : middle + _NEAREST]
                near += [(fee > 0, abs(on - day), who) for on, who in nearest if abs(on - day) <= reach]
        found: dict[str, int] = {}
        for _, distance, customer in sorted(near)[:_NEAREST]:
            found.setdefault(customer, distance)
        return found

    def usual_customer(self, deposits: Sequence[Deposit], resembles: Callable[[str], bool]) -> str:
        """The one customer whose receipts keep agreeing with this payer's deposits, or ""."""
        votes: Counter[str] = Counter()
        recorded: Counter[str] = Counter()
        same_day: Counter[str] = Counter()
        voters = 0
        for deposit in deposits:
            dated = self.witnesses(deposit)
            recorded.update(iter(dated))
            same_day.update(key for key, distance in dated.items() if distance <= _SAME_DAY)
            witnesses = [key for key in dated or self.witnesses(deposit, dated=False) if key]
            votes.update(witnesses)
            voters += bool(witnesses)
        most = max(votes.values(), default=0)
        alike = [key for key, count in votes.items() if 2 * count >= most and resembles(key)]
        if len(alike) == 1:
            return alike[0]
        # A card company or a parent pays for several customers, and so is none of them.
        if not most or most < 0.7 * voters or 3 * most < len(deposits):
            return ""
        leaders = sorted((key for key in votes if votes[key] == most), key=lambda key: -same_day[key])
        first = leaders[0]
        if len(leaders) > 1 and same_day[first] < same_day[leaders[1]] + 2:
            return ""
        if recorded[first] >= 2 or same_day[first]:
            return first
        # Undated receipts at a list price agree with almost anybody's deposits.
        varied = len({row.amount for row in deposits}) > 1
        return first if most >= (2 if varied else 3) else ""
