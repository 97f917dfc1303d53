"""Proposed matches as people see them, and finding the ones that a person names."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

from ..errors import ConflictError, InputError, NotFoundError
from ..receivables.cash import Debt, Match
from ..receivables.money import to_text
from ..receivables.position import Position, debts
from ..storage.evidence import digest_of
lazy from ..receivables.confirming import allocate, open_funds


class ShareRow(TypedDict):
    number: str
    key: str
    outstanding: str
    amount: str
    short: str  # a transfer fee or withheld tax
    short_by: str


class MatchRow(TypedDict):
    id: str
    sure: bool
    kind: str
    money_id: str
    date: str | None
    payer: str
    currency: str
    amount: str
    customer: str
    basis: str
    invoices: list[ShareRow]


def open_debts(position: Position) -> dict[str, Debt]:
    return {debt.key: debt for debt in debts(position.now.open)}


def debt_named(name: str, owed: dict[str, Debt]) -> Debt:
    found = [owed[name]] if name in owed else [debt for debt in owed.values() if debt.number == name]
    if not found:
        raise NotFoundError(f"No open invoice is {name!r}.", f"未入金の請求書 {name!r} は見つかりません。")
    if len(found) > 1:
        raise InputError(f"Several invoices are {name!r}. Give one of: {', '.join(d.key for d in found)}.")
    return found[0]


def _match_id(found: Match) -> str:
    return "m_" + digest_of((found.fund.key, found.shares))[:10]


def matches_named(name: str, found: list[Match], owed: dict[str, Debt]) -> list[Match]:
    named = [m for m in found if name in (_match_id(m), m.fund.key)] or [
        m for m in found if any(name in (share.invoice, owed[share.invoice].number) for share in m.shares)
    ]
    if not named:
        raise NotFoundError(
            f"No match is proposed for {name!r}. It may have been confirmed already: see `duegraph matches`.",
            f"{name!r} の消込候補はありません。すでに消込済みの可能性があります。",
        )
    named = [m for m in named if m.sure] or named
    if len(named) > 1 and not (named[0].sure and len({m.customer for m in named}) == 1):
        raise InputError(f"{name!r} has several matches. Give one of: {', '.join(map(_match_id, named))}.")
    return named


def made_sure(unsure: Match, owed: dict[str, Debt], position: Position) -> Match:
    """Money that only might be theirs pays the invoices that it was shown beside, oldest first."""
    shown = [owed[share.invoice] for share in unsure.shares]
    return allocate(unsure.fund, sorted(shown, key=lambda debt: debt.due_date or dt.date.max), position)


def paired(which: Sequence[str], paid: list[Debt], found: list[Match], position: Position) -> Match:
    funds = {fund.key: fund for fund in open_funds(position)} | {_match_id(m): m.fund for m in found}
    if len(which) != 1 or which[0] not in funds:
        raise NotFoundError(
            "Name one unapplied deposit, payment or credit by its id.", "未消込の入金を1件指定してください。"
        )
    return allocate(funds[which[0]], paid, position)


def check_used_once(chosen: list[Match], owed: dict[str, Debt]) -> None:
    spent: Counter[str] = Counter()
    paid: Counter[str] = Counter()
    for found in chosen:
        for share in found.shares:
            spent[found.fund.key] += share.amount
            paid[share.invoice] += share.amount
            if (
                spent[found.fund.key] > found.fund.amount
                or paid[share.invoice] > owed[share.invoice].outstanding
            ):
                raise ConflictError(
                    f"These would use the same money, or pay {owed[share.invoice].number}, twice.",
                    f"同じ入金、または請求書 {owed[share.invoice].number} を二重に消し込むことになります。",
                )


def match_in_words(found: Match, owed: dict[str, Debt]) -> str:
    fund, numbers = found.fund, ", ".join(owed[share.invoice].number for share in found.shares)
    amount = f"{fund.currency} {to_text(fund.amount, fund.currency)}"
    return f"{fund.date or ''} {fund.text} {amount} → {numbers}".strip()


def match_row(found: Match, owed: dict[str, Debt], position: Position) -> MatchRow:
    fund = found.fund
    shares: list[ShareRow] = [
        {
            "number": owed[share.invoice].number,
            "key": share.invoice,
            "outstanding": to_text(owed[share.invoice].outstanding, fund.currency),
            "amount": to_text(share.amount, fund.currency),
            "short": to_text(share.short, fund.currency),
            "short_by": share.short_by,
        }
        for share in found.shares
    ]
    return {
        "id": _match_id(found),
        "sure": found.sure,
        "kind": fund.kind,
        "money_id": fund.key,
        "date": fund.date and fund.date.isoformat(),
        "payer": fund.text,
        "currency": fund.currency,
        "amount": to_text(fund.amount, fund.currency),
        "customer": position.directory.name(found.customer),
        "basis": fund.basis,
        "invoices": shares,
    }
