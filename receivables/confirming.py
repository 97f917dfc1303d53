"""Turning a person's choice of money and invoices into what is remembered."""

from collections.abc import Sequence

from ..errors import InputError
from .accounts import Account
from .cash import Debt, Fund, Match, Share
from .matching import match
from .memory import Confirmation, Memory
from .payers import payer_key
from .position import Position, debts
from .shortfalls import shortfall


def open_funds(position: Position) -> list[Fund]:
    return [fund for fund in (*position.funds(position.now), *position.doubtful) if fund.amount > 0]


def proposals(position: Position) -> list[Match]:
    """Every fit between unapplied money and open invoices, late or not. The sure ones come first."""
    found = match(
        debts(position.now.open), open_funds(position), position.memory, position.policy, position.today
    )
    return sorted(found, key=lambda each: not each.sure)


def allocate(fund: Fund, owed: Sequence[Debt], position: Position) -> Match:
    """The person's own pairing: the money pays the invoices in the order given."""
    if len({debt.customer for debt in owed}) != 1 or any(debt.currency != fund.currency for debt in owed):
        raise InputError(
            f"Choose open invoices of one customer, in {fund.currency}.",
            f"同じ取引先の、{fund.currency} 建ての未入金の請求書を選んでください。",
        )
    left, shares = fund.amount, list[Share]()
    for debt in owed:
        if amount := min(left, debt.outstanding):
            short = debt.outstanding - amount
            kind = shortfall(debt.amount, debt.tax, short, debt.currency, position.policy) if short else None
            shares.append(Share(debt.key, amount, short if kind else 0, kind or ""))
            left -= amount
    return Match(fund, owed[0].customer, shares, True)


def confirmed(chosen: Match, accounts: dict[str, Account], position: Position, *, write_off: bool) -> Memory:
    fund = chosen.fund
    confirmations = [
        Confirmation(
            id=f"{fund.key}>{share.invoice}",
            fund=fund.key,
            invoice=share.invoice,
            customer=chosen.customer,
            currency=fund.currency,
            date=fund.date or position.today,
            amount=share.amount,
            written_off=share.short if write_off else 0,
            recorded=position.recorded(accounts[share.invoice]),
        )
        for share in chosen.shares
    ]
    # One payment on another's behalf does not make a known customer's name mean someone else.
    another = fund.customer != chosen.customer and fund.basis in ("name", "remembered")
    payer = payer_key(fund.text) if fund.kind == "deposit" and not another else ""
    return Memory(confirmations, {payer: chosen.customer} if payer else {})
