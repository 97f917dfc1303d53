"""Whether the money that a judge cites really pays the invoices, with none of it used twice."""

from collections.abc import Iterator, Mapping, Sequence

from ..receivables.cash import Debt
from ..receivables.findings import Doubt
from ..receivables.policy import Policy
from ..receivables.report import Evidence
from ..receivables.shortfalls import withholdings
from .dockets import Ruling


def covers(funds: Sequence[Evidence], debts: Sequence[Debt], policy: Policy) -> bool:
    """Exactly, or less withheld tax and a fee for each transfer."""
    if not funds or len({debt.customer for debt in debts}) != 1:
        return False
    currency, transfers = debts[0].currency, sum(fund.kind in ("deposit", "payment") for fund in funds)
    short = sum(debt.outstanding for debt in debts) - sum(fund.amount or 0 for fund in funds)
    ways = zip(*(withholdings(debt.amount, debt.tax, currency) for debt in debts), strict=False)
    fees = transfers * policy.fee_ceiling(currency)
    return short <= fees or (transfers > 0 and any(0 <= short - sum(way) <= fees for way in ways))


def uncovered(doubts: Sequence[Doubt], rulings: Mapping[str, Ruling], policy: Policy) -> set[str]:
    """Keys of the invoices ruled paid whose money does not stretch to all that it is cited for."""
    paid = [(d, r) for d in doubts if (r := rulings.get(d.debt.key)) and r.kind == "paid"]
    claims = [(doubt.debt, [fund for fund in doubt.money if fund.id in r.money]) for doubt, r in paid]
    failed: set[str] = set()
    for group in _sharing([[fund.id for fund in funds] for _, funds in claims]):
        debts = [claims[at][0] for at in group]
        funds = {fund.id: fund for at in group for fund in claims[at][1]}
        each = all(covers(claims[at][1], [claims[at][0]], policy) for at in group)
        if not (each and covers(list(funds.values()), debts, policy)):
            failed.update(debt.key for debt in debts)
    return failed


def _sharing(claims: list[list[str]]) -> Iterator[list[int]]:
    """Positions of the claims that are tied together by any fund."""
    claimants: dict[str, list[int]] = {}
    for at, funds in enumerate(claims):
        for fund in funds:
            claimants.setdefault(fund, []).append(at)
    seen: set[int] = set()
    for first in range(len(claims)):
        group = [] if first in seen else [first]
        seen.add(first)
        for at in group:
            tied = {other for fund in claims[at] for other in claimants.pop(fund, ())} - seen
            group += tied
            seen |= tied
        if group:
            yield group
