"""From plain columns, as a database or an engineer's code gives them, to the rows of the books."""

from collections.abc import Iterable, Sequence
from itertools import compress, repeat
from typing import Any

from ..receivables.books import Customer, Deposit, Invoice, Kind, Note, Payment
from ..receivables.policy import Policy
from .batch import Batch
from .files import clean_rows

_ROWS = {
    "invoices": Invoice,
    "payments": Payment,
    "credits": Payment,
    "deposits": Deposit,
    "notes": Note,
    "customers": Customer,
}
# What an empty cell or an absent column stands for.
_DEFAULTS = {
    "key": "",
    "status": "open",
    "type": "invoice",
    "instalment": 0,
    "carried_forward": 0,
    "disputed": False,
}


def records(
    kind: Kind, names: Sequence[str], rows: Sequence[Sequence[Any]], where: str, policy: Policy
) -> list[Any]:
    """The rows that stand. Each has its id, or "", in place of a key."""
    return _rows_of(clean(kind, names, rows, where, policy)) if rows else []


def clean(
    kind: Kind, names: Sequence[str], rows: Sequence[Sequence[Any]], where: str, policy: Policy
) -> Batch:
    # A payment that names no currency is in its invoice's, which need not be the company's.
    currency = policy.currency if kind in ("invoices", "deposits") else None
    return clean_rows(kind, names, rows, where, currency, policy.time_zone)


def for_deposits(policy: Policy, billed: Iterable[str]) -> Policy:
    """With no currency of their own or the company's, deposits are in the only one that is billed."""
    currencies = set[str]() if policy.currency else set(billed)
    return policy.changed({"currency": currencies.pop()}) if len(currencies) == 1 else policy


def _rows_of(batch: Batch) -> list[Any]:
    row, size = _ROWS[batch.kind], len(batch.lines)
    columns = {**batch.columns, "credit": [batch.kind == "credits"] * size}
    if ids := columns.get("id"):
        columns["key"] = ids
        columns["number"] = [number or id for number, id in zip(columns.get("number", ids), ids, strict=True)]

    def values(name: str) -> Any:
        default = _DEFAULTS.get(name)
        if name not in columns:
            return repeat(default, size)
        return columns[name] if default is None else [value or default for value in columns[name]]

    built: list[Any] = list(map(row, *map(values, row.__struct_fields__), strict=True))
    if row is Payment and "status" in columns:
        return list(compress(built, (status != "void" for status in columns["status"])))
    return built
