"""What a mapped search must know of a company's whole books before it can pass any row over."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

from ..errors import InputError
from ..receivables.books import Deposit, Kind
from ..storage.book_summary import Summary, summarize
from .records import clean, for_deposits
from .selects import Select

_ISO = re.compile(r"\d{4}-\d\d-\d\d")


class Overview:
    def __init__(self, selects: Mapping[str, Select]) -> None:
        self.selects = selects
        self.invoices = selects["invoices"]
        self.reader = self.invoices.reader
        self._spellings: dict[tuple[str, str, Any], set[str]] = defaultdict(set)
        self._named = self._name_customers()
        self.has_invoices = bool(self._named)
        self.has_ids = all(id for _, id, _, _ in self._named)  # of customers, on every invoice
        self.paying: dict[Kind, Select] = {}  # of payments and credits, those that have rows
        self.has_one_currency = True
        self._paid_days: list[date] = []
        if deposits := selects.get("deposits"):
            deposits.policy = for_deposits(deposits.policy, (row[2] for row in self._named))

    def all(self, kind: Kind) -> list[Any]:
        return self.selects[kind].read() if kind in self.selects else []

    def summary(self, deposits: Sequence[Deposit] = ()) -> Summary:
        invoices = self.invoices
        issued, due, paid = map(invoices.moment, ("issue_date", "due_date", "paid_date"))
        instead = f"CASE WHEN {issued} IS NULL THEN {due} END"
        extremes = [f"{pick}({day})" for day in (issued, instead, paid) for pick in ("min", "max")]
        [days] = self.reader.rows(f"SELECT {', '.join(extremes)} FROM {invoices.source}")
        for kind in ("payments", "credits"):
            if kind in self.selects:
                self._survey_payments(kind)
        ranges = [_days(invoices, days[:4]), self._paid_days, [deposit.date for deposit in deposits]]
        spans = [(min(days, default=None), max(days, default=None)) for days in ranges]
        return summarize(self.all("customers"), self._named, spans, bool(_days(invoices, days[4:])))

    def says(self, select: Select, name: str, words: Iterable[Any]) -> str:
        """The condition that a column holds one of these plain words or names, as the host spells them."""
        written = {each for word in words for each in self._spellings.get((select.kind, name, word), ())}
        return self.reader.among(f"coalesce({select.text(name)}, '')", written)

    def standing(self, select: Select) -> str:
        return f"{select.source} AND NOT {self.says(select, 'status', ['void'])}"

    def _name_customers(self) -> list[tuple[Any, ...]]:
        invoices = self.invoices
        names = [
            name for name in ("customer", "customer_id", "currency", "status", "type") if name in invoices
        ]
        carries = "FALSE"
        if "carried_forward" in invoices:
            amount, is_number = invoices.number("carried_forward"), invoices.is_number("carried_forward")
            carries = f"coalesce({amount} <> 0, FALSE) OR NOT ({is_number})"
        texts = ", ".join(
            invoices.exact(name) if name == "customer_id" else invoices.text(name) for name in names
        )
        rows = self.reader.distinct(f"{texts}, {carries}", invoices.source)
        if not rows:
            return []
        plain = self._learn("invoices", names, [row[:-1] for row in rows])
        if "status" in names and "paid_date" in invoices:
            self._learn_partial({row[names.index("status")] for row in rows})
        ids = plain.get("customer_id") or [None] * len(rows)
        return list(zip(plain["customer"], ids, plain["currency"], (row[-1] for row in rows), strict=True))

    def _learn_partial(self, statuses: set[str | None]) -> None:
        """Some words for open, such as "part paid", mean that a paid date is not the end of it."""
        rows = [(status, date(2000, 1, 1), "USD") for status in statuses]
        kept = self.invoices.clean(["status", "paid_date", "currency"], rows).get("paid_date") or [
            None
        ] * len(rows)
        partial = {status or "" for (status, *_), day in zip(rows, kept, strict=True) if day is None}
        self._spellings["invoices", "status", "partial"] = partial

    def _survey_payments(self, kind: Kind) -> None:
        select = self.selects[kind]
        names = [name for name in ("status", "currency") if name in select]
        grouping = f"GROUP BY {', '.join(str(3 + at) for at in range(len(names)))}" if names else ""
        chosen = [f"min({select['date']})", f"max({select['date']})", *map(select.text, names), "count(*)"]
        rows = self.reader.rows(f"SELECT {', '.join(chosen)} FROM {select.source} {grouping}")
        rows = [row for row in rows if row[-1]]
        if not rows:
            return
        plain = self._learn(kind, names, [row[2:-1] for row in rows])
        for row, status in zip(rows, plain.get("status") or [None] * len(rows), strict=True):
            if status != "void":
                self.paying[kind] = select
                self._paid_days += _days(select, row[:2])
        currencies = {*(row[2] for row in self._named), *plain.get("currency", ())} - {None}
        self.has_one_currency &= len(currencies) == 1

    def _learn(
        self, kind: Kind, names: list[str], rows: list[tuple[Any, ...]]
    ) -> Mapping[str, Sequence[Any]]:
        plain = self.selects[kind].clean(names, rows)
        for at, name in enumerate(names):
            if name in ("customer", "status", "type"):
                for word, written in set(zip(plain[name], (row[at] for row in rows), strict=True)):
                    self._spellings[kind, name, word].add(written or "")
        return plain


def _days(select: Select, values: Iterable[Any]) -> list[date]:
    """A column's first and last values. Text that does not sort as dates do would show up among them."""
    given = [value for value in values if value is not None]
    for value in given:
        if not isinstance(value, date) and not _ISO.match(str(value)):
            raise InputError(
                f"The {select.kind} SELECT gives {value!r} for a date. "
                "Give a date, a timestamp, or text that starts as 2026-09-30 does."
            )
    rows = [(value,) for value in given]
    return list(clean("notes", ["date"], rows, select.where, select.policy).columns["date"]) if rows else []
