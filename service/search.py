"""Looking through today's open invoices, without a run."""

from typing import TypedDict

from ..graph.client import Client
from ..language.names import NameIndex
from ..receivables.balances import Open
from ..receivables.customers import name_key
from ..receivables.money import to_text
from ..receivables.position import Position
from ..receivables.review import Review
from ..receivables.scope import Scope
from ..receivables.selection import Aged, Terms


class OpenInvoice(TypedDict):
    """An invoice or instalment. One with no due date is never overdue."""

    number: str
    id: str | None
    instalment: int
    customer: str
    customer_id: str | None
    currency: str
    outstanding: str
    due_date: str | None
    days_overdue: int | None
    overdue: bool


class Found(TypedDict):
    as_of: str
    count: int
    items: list[OpenInvoice]
    next: int | None


def search(client: Client, words: str, overdue_only: bool, offset: int, limit: int) -> Found:
    """The most overdue first. `words` are a customer's name, kana or id, or part of an invoice number."""
    with client.world() as world:
        position = world.position()
    selection = Review(position, Terms(position.today, Scope())).selection
    rows: list[tuple[Open, Aged | None, bool]] = [
        (aged.item, aged, overdue)
        for group, overdue in ((selection.overdue, True), (selection.not_due, False))
        for aged in sorted(group, key=lambda aged: (-aged.days, aged.item.part.number))
    ]
    rows += [(item, None, False) for item, _ in selection.left_out]
    if overdue_only:
        rows = [row for row in rows if row[2]]
    if wanted := name_key(words):
        directory = position.directory
        theirs = {directory.key(c.name, c.id) for c in NameIndex(directory.customers.values()).find(words)}
        rows = [r for r in rows if r[0].account.customer in theirs or wanted in name_key(r[0].part.number)]
    return {
        "as_of": position.today.isoformat(),
        "count": len(rows),
        "items": [_shown(*row, position) for row in rows[offset : offset + limit]],
        "next": offset + limit if offset + limit < len(rows) else None,
    }


def _shown(item: Open, aged: Aged | None, overdue: bool, position: Position) -> OpenInvoice:
    row = item.part
    return {
        "number": row.number,
        "id": row.id,
        "instalment": row.instalment,
        "customer": position.directory.name(item.account.customer),
        "customer_id": row.customer_id,
        "currency": row.currency,
        "outstanding": to_text(item.outstanding, row.currency),
        "due_date": aged.due_date.isoformat() if aged else None,
        "days_overdue": max(0, aged.days) if aged else None,
        "overdue": overdue,
    }
