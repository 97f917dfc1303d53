"""The accounting rules once more, the slow and obvious way.

It imports nothing of duegraph's, so that a mistake there cannot be repeated here. It reads only the
plain columns, ISO dates and plain numbers, and does not match bank deposits.
"""

import csv
import datetime as dt
import io
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

lazy import holidays

Record = dict[str, str]
ZERO = Decimal(0)


class Row(NamedTuple):
    """An overdue invoice or instalment."""

    invoice: str  # its id, else its number
    instalment: int
    customer: str
    currency: str
    due: dt.date
    days: int
    outstanding: Decimal


@dataclass
class Expected:
    rows: list[Row] = field(default_factory=list[Row])
    totals: dict[str, dict[str, Any]] = field(default_factory=dict[str, dict[str, Any]])
    left_out: list[tuple[str, Decimal]] = field(default_factory=list[tuple[str, Decimal]])


class Paper:
    """A company's records, as they stand after each import."""

    def __init__(self) -> None:
        self._kinds: dict[str, dict[object, Record]] = {}

    def add(self, tables: Mapping[str, str], *, open_items: bool = False) -> None:
        for kind, text in tables.items():
            kept, fresh, seen = self._kinds.setdefault(kind, {}), set[object](), Counter[object]()
            for record in csv.DictReader(io.StringIO(text), restval=""):
                identity = _identity(kind, record)
                seen[identity] += 1
                fresh.add(key := (identity, seen[identity]))
                kept[key] = kept.get(key, {}) | record
            if open_items and kind == "invoices":
                for key in kept.keys() - fresh:
                    kept[key] = kept[key] | {"status": "paid"}

    def __getitem__(self, kind: str) -> list[Record]:
        return [{k: v for k, v in record.items() if v} for record in self._kinds.get(kind, {}).values()]


def _identity(kind: str, record: Record) -> object:
    if kind == "invoices":
        name = record.get("id") or (record.get("type") or "invoice", record.get("number"))
        return name, record.get("instalment")
    return record.get("id") or frozenset(record.items())


@dataclass
class _Part:
    record: Record
    left: Decimal

    @property
    def invoice(self) -> str:
        return self.record.get("id") or self.record["number"]


def review(
    paper: Paper, scope: Mapping[str, Any], settings: Mapping[str, Any], undated: str | None = None
) -> Expected:
    """`scope` has `as_of` and any of a typed scope's other fields."""
    as_of, expected = scope["as_of"], Expected()
    documents = [
        {"currency": settings.get("currency", ""), **record}
        for record in paper["invoices"]
        if record.get("status") not in ("draft", "void") and (_day(record, "issue_date") or as_of) <= as_of
    ]
    parts, loose = _balances(paper, documents, as_of, undated, expected)
    owed = defaultdict[str, Decimal](Decimal)
    for part in parts:
        owed[part.invoice] += part.left
    for part in parts:
        if part.left > 0 and _covers(part.record, scope):
            _age(part, owed[part.invoice], scope, settings, expected)
    for record, amount in loose:
        if _covers(record, scope):
            _total(expected, record["currency"], settings)["unapplied"] += amount
    for currency, total in expected.totals.items():
        total["count"] = len({row.invoice for row in expected.rows if row.currency == currency})
        if paper["deposits"]:
            del total["unapplied"]
    return expected


def _balances(
    paper: Paper, documents: list[Record], as_of: dt.date, undated: str | None, expected: Expected
) -> tuple[list[_Part], list[tuple[Record, Decimal]]]:
    """What is left on each invoice or instalment, and the money that is on none."""
    parts = [
        _Part(record, Decimal(record["amount"]) - Decimal(record.get("carried_forward", 0)))
        for record in sorted(documents, key=lambda record: record.get("due_date", ""))
        if record.get("type", "invoice") == "invoice"
    ]
    loose = [
        (record, abs(Decimal(record["amount"]))) for record in documents if record.get("type") == "credit"
    ]
    money = [
        record
        for record in (*paper["payments"], *paper["credits"])
        if record.get("status") != "void" and dt.date.fromisoformat(record["date"]) <= as_of
    ]
    naming, by_invoice = defaultdict[str, list[Record]](list), defaultdict[str, list[_Part]](list)
    for record in money:
        naming[record.get("invoice_id") or record.get("invoice", "")].append(record)
    for part in parts:
        by_invoice[part.invoice].append(part)
    for own in by_invoice.values():
        first = own[0].record
        theirs = (record for name in _names(first) for record in naming[name] if _is_for(record, first))
        paid = sum((Decimal(record["amount"]) for record in theirs), ZERO)
        paid = max(paid, sum((_marked(part.record, as_of, undated) for part in own), ZERO))
        for part in (*_originals(own[0], parts, expected), *own):
            used = min(paid, part.left)
            part.left, paid = part.left - used, paid - used
        if paid > 0:
            loose.append((first, paid))
    for record in naming.pop("", ()):
        billed = next((each for each in documents if _same_customer(each, record)), documents[0])
        loose.append(({"currency": billed["currency"], **record}, Decimal(record["amount"])))
    for name in naming.keys() - {name for invoice in paper["invoices"] for name in _names(invoice)}:
        expected.left_out += [(name, Decimal(record["amount"])) for record in naming[name]]
    return parts, loose


def _names(invoice: Record) -> set[str]:
    return {invoice[column] for column in ("id", "number") if column in invoice}


def _originals(later: _Part, parts: list[_Part], expected: Expected) -> list[_Part]:
    """The invoices whose balance this one carries forward."""
    if not (carried := Decimal(later.record.get("carried_forward", 0))):
        return []
    earlier = [part for part in parts[: parts.index(later)] if _same_customer(part.record, later.record)]
    if not earlier:
        expected.left_out.append((later.record.get("number", later.invoice), carried))
    return earlier


def _marked(record: Record, as_of: dt.date, undated: str | None) -> Decimal:
    """What the invoice's own columns say was paid by the day."""
    amount, day = Decimal(record["amount"]), _day(record, "paid_date")
    if (day > as_of) if day else (undated == "unpaid"):
        return ZERO
    if record.get("status") == "paid":
        return amount
    if "balance" in record:
        return amount - Decimal(record["balance"])
    return Decimal(record.get("paid", amount if day else 0))


def _age(
    part: _Part, owed: Decimal, scope: Mapping[str, Any], settings: Mapping[str, Any], expected: Expected
) -> None:
    record, as_of = part.record, scope["as_of"]
    due, issued = _day(record, "due_date"), _day(record, "issue_date")
    by_issue = scope.get("issued_from") or scope.get("issued_to")
    if issued and not _within(issued, scope, "issued_from", "issued_to"):
        return
    if due is None or (by_issue and issued is None):
        expected.left_out.append((record.get("number", part.invoice), part.left))
        return
    if not (_within(due, scope, "due_from", "due_to") and _within(owed, scope, "min_amount", "max_amount")):
        return
    due = _moved(due, settings)
    days, total = (as_of - due).days, _total(expected, record["currency"], settings)
    if days <= settings.get("grace_days", 0):
        total["not_due"] += part.left
    elif _within(days, scope, "min_days", "max_days"):
        total["overdue"] += part.left
        if "buckets" in total:
            total["buckets"][sum(days > edge for edge in _edges(settings))] += part.left
        instalment = int(record.get("instalment", 0))
        expected.rows.append(
            Row(
                part.invoice, instalment, record.get("customer", ""), record["currency"], due, days, part.left
            )
        )


def _total(expected: Expected, currency: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    empty: dict[str, Any] = {"overdue": ZERO, "not_due": ZERO, "unapplied": ZERO}
    if settings.get("bucket_unit", "days") == "days":
        empty["buckets"] = [ZERO] * (len(_edges(settings)) + 1)
    return expected.totals.setdefault(currency, empty)


def _edges(settings: Mapping[str, Any]) -> list[int]:
    return settings.get("bucket_edges", [30, 60, 90])


def _moved(due: dt.date, settings: Mapping[str, Any]) -> dt.date:
    if step := {"forward": 1, "back": -1}.get(settings.get("holiday_shift", "none")):
        country = settings.get("holiday_country", "JP")
        kinds = {"public", "bank"} & set(holidays.country_holidays(country).supported_categories)
        closed = holidays.country_holidays(country, categories=tuple(kinds))
        while due.weekday() >= 5 or due in closed:
            due += dt.timedelta(days=step)
    return due


def _covers(record: Record, scope: Mapping[str, Any]) -> bool:
    names = {record.get("customer"), record.get("customer_id")}
    return (
        scope.get("currency") in (None, record["currency"])
        and (not scope.get("customers") or bool(names & set(scope["customers"])))
        and not names & set(scope.get("exclude_customers", ()))
    )


def _is_for(money: Record, invoice: Record) -> bool:
    if "invoice_id" in money:
        return money["invoice_id"] == invoice.get("id")
    named = "customer" in money or "customer_id" in money
    return money.get("invoice", "") == invoice.get("number") and (not named or _same_customer(money, invoice))


def _same_customer(one: Record, other: Record) -> bool:
    by = "customer_id" if "customer_id" in one and "customer_id" in other else "customer"
    return one.get(by) == other.get(by)


def _within(value: Any, scope: Mapping[str, Any], low: str, high: str) -> bool:
    least, most = scope.get(low), scope.get(high)
    return (least is None or value >= least) and (most is None or value <= most)


def _day(record: Record, column: str) -> dt.date | None:
    return dt.date.fromisoformat(record[column]) if column in record else None
