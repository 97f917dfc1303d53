"""Leaving a company's plainly settled invoices in the host's database.

This is `storage.book_settling` for books that we cannot index, in types that we did not choose.
A row is passed over only if SQL is sure of it, so NULL and anything odd mean that it is read.
"""

from collections.abc import Collection
from datetime import date
from itertools import batched
from typing import Any

from ..receivables.books import Invoice, Kind, Payment
from ..receivables.retyped import spellings
from ..storage.book_summary import Summary
from .overview import Overview
from .selects import Select

_TINY = 0.00005  # below the smallest amount, and above the error in a sum of floats
_KEYS_AT_ONCE = 200_000  # MariaDB takes 16 MB in one statement


class Prefilter:
    def __init__(self, overview: Overview, summary: Summary) -> None:
        self.overview, self.summary = overview, summary
        self.reader, self.invoices = overview.reader, overview.invoices
        self.aside = "({} OR {})".format(
            overview.says(self.invoices, "status", ["draft", "void"]),
            overview.says(self.invoices, "type", ["quote", "bill"]),
        )
        self.key, self.links = self._links()

    def unsettled(self, since: date, *, undated: bool) -> tuple[list[Invoice], list[Payment]]:
        settled = self._settled(since) + (f" AND NOT ({self._undated})" if undated else "")
        doubts = [
            f"CASE WHEN {self.aside} THEN FALSE WHEN {settled} THEN FALSE ELSE TRUE END",
            self.overview.says(self.invoices, "customer", self.summary.carrying),
            self._twins(),
        ]
        return self._read(doubts, self._sums(since))

    def has_undated(self, since: date) -> bool:
        """For books with no payments."""
        found = f"NOT {self.aside} AND {self._settled(since)} AND {self._undated}"
        return bool(self.reader.rows(f"SELECT 1 FROM {self.invoices.source} AND {found} LIMIT 1"))

    def of_customers(self, names: list[str]) -> tuple[list[Invoice], list[Payment]]:
        return self._read([self.overview.says(self.invoices, "customer", names)], "")

    def _links(self) -> tuple[str, dict[Kind, str]]:
        """What to join on. A payment that names its invoice in any other way counts as loose."""
        invoices, paying = self.invoices, self.overview.paying
        first = next(iter(paying.values()), None)
        by_id = "id" in invoices and ("number" not in invoices or first is None or "invoice_id" in first)
        own = "id" if by_id else "number"
        theirs: dict[Kind, str] = {}
        for kind, select in paying.items():
            if "id" in invoices and "invoice_id" in select:
                name = "invoice_id" if by_id else ""
            elif by_id and "number" in invoices:
                name = ""
            else:
                name = "invoice" if "invoice" in select else "invoice_id"
            if name in select:
                theirs[kind] = name
        types = {invoices.types[own], *(paying[kind].types[name] for kind, name in theirs.items())}
        key = str if types in ({"integer"}, {"uuid"}) else self.reader.key
        return key(invoices[own]), {kind: key(paying[kind][name]) for kind, name in theirs.items()}

    def _sums(self, since: date) -> str:
        joins: list[str] = []
        for kind, link in self.links.items():
            select = self.overview.paying[kind]
            amount = select.number("amount") if kind == "payments" else f"abs({select.number('amount')})"
            plain = f"{select['date']} < '{since}' AND {amount} >= 0 AND {select.is_number('amount')}"
            sums = f"{link} AS link, sum({amount}) AS net, max(CASE WHEN {plain} THEN 0 ELSE 1 END) AS odd"
            if self._compares_currency(select):
                sums += f", min({select.text('currency')}) AS one, max({select.text('currency')}) AS other"
            grouped = f"SELECT {sums} FROM {self.overview.standing(select)} GROUP BY 1"
            joins.append(f"LEFT JOIN ({grouped}) AS {kind} ON {kind}.link = {self.key}")
        return " ".join(joins)

    def _compares_currency(self, select: Select) -> bool:
        return "currency" in select and not self.overview.has_one_currency

    def _settled(self, since: date) -> str:
        invoices = self.invoices
        paid = self.reader.greatest(self._stated, self._net)
        tests = [
            *(f"coalesce({kind}.odd, 0) = 0" for kind in self.links),
            f"abs({paid} - {invoices.number('amount')}) < {_TINY:f}",
            f"{self.key} IS NOT NULL",
            f"NOT {self.overview.says(invoices, 'type', ['credit'])}",
            f"NOT {self.overview.says(invoices, 'status', ['partial'])}",
            *(invoices.is_number(name) for name in ("amount", "paid", "balance") if name in invoices),
            *(
                f"coalesce({invoices[name]} < '{since}', TRUE)"
                for name in ("issue_date", "paid_date")
                if name in invoices
            ),
        ]
        for kind in self.links:
            if self._compares_currency(self.overview.paying[kind]):
                same = f"{kind}.one = {kind}.other AND {kind}.one = {invoices.text('currency')}"
                tests.append(f"({kind}.one IS NULL OR {same})")
        return " AND ".join(tests)

    @property
    def _net(self) -> str:
        return " + ".join(f"coalesce({kind}.net, 0)" for kind in self.links) or "0"

    @property
    def _stated(self) -> str:
        invoices = self.invoices
        amount, paid, balance = map(invoices.number, ("amount", "paid", "balance"))
        is_paid = self.overview.says(invoices, "status", ["paid"])
        return f"""CASE WHEN {balance} IS NOT NULL THEN {amount} - {balance}
            WHEN {is_paid} THEN {self.reader.greatest(amount, f"coalesce({paid}, 0)")}
            WHEN {paid} IS NOT NULL THEN {paid}
            WHEN {invoices.moment("paid_date")} IS NOT NULL THEN {amount} ELSE 0 END"""

    @property
    def _undated(self) -> str:
        return f"{self._stated} > {self._net} + {_TINY:f} AND {self.invoices.moment('paid_date')} IS NULL"

    def _twins(self) -> str:
        """Invoices that share a customer, an amount and dates with another, and a few more."""
        invoices, reader = self.invoices, self.reader
        whose = f"coalesce(nullif({invoices.text('customer_id')}, ''), {invoices.text('customer')})"
        if self.summary.variants:
            varies = self.overview.says(invoices, "customer", self.summary.variants)
            whose = f"CASE WHEN {varies} THEN '' ELSE {whose} END"
        elif self.overview.has_ids:
            whose = invoices.exact("customer_id")
        due = invoices.day("due_date")
        alike = reader.rows(f"""SELECT {due}, {invoices["amount"]}, {whose} FROM {invoices.source}
            GROUP BY 1, 2, 3 HAVING count(*) > 1""")
        days, customers = ({row[at] for row in alike} - {None} for at in (0, 2))
        return f"({reader.among(due, days)} AND {reader.among(whose, customers)})"

    def _read(self, conditions: list[str], joins: str) -> tuple[list[Invoice], list[Payment]]:
        """Those invoices, any that a payment on them might be meant for, and all their payments."""
        invoices, reader = self.invoices, self.reader
        loose: dict[Kind, list[tuple[Any, ...]]] = {kind: self._loose(kind) for kind in self.overview.paying}
        named = {
            reference
            for kind, rows in loose.items()
            for payment in self.overview.paying[kind].records(rows)
            for reference in (payment.invoice, payment.invoice_id)
            if reference
        }
        shared = reader.rows(f"SELECT {self.key} FROM {invoices.source} GROUP BY 1 HAVING count(*) > 1")
        conditions += [reader.among(self.key, [key for (key,) in shared if key is not None])]
        conditions += [numbered(invoices, named)]
        number = invoices["number" if "number" in invoices else "id"]
        conditions += [reader.among(reader.spelling(number), spellings(named))]
        rows = reader.rows(f"""SELECT {invoices.columns}, {self.key} FROM {invoices.table} {joins}
            WHERE {invoices.filter} AND ({" OR ".join(conditions)})""")
        keys = {row[-1] for row in rows} - {None}
        payments: list[Payment] = []
        for kind, unlinked in loose.items():
            found = [row for row in unlinked if row[-1] not in keys] + self._linked(kind, keys)
            payments += self.overview.paying[kind].records(found)
        return invoices.records(rows), payments

    def _loose(self, kind: Kind) -> list[tuple[Any, ...]]:
        if kind not in self.links:
            return self._payment_rows(kind, "TRUE")
        live = f"{self.invoices.source} AND NOT {self.aside}"
        return self._payment_rows(kind, self.reader.absent(self.links[kind], self.key, live))

    def _linked(self, kind: Kind, keys: Collection[Any]) -> list[tuple[Any, ...]]:
        chunks = batched(keys if kind in self.links else (), _KEYS_AT_ONCE, strict=False)
        return [
            row
            for chunk in chunks
            for row in self._payment_rows(kind, self.reader.among(self.links[kind], chunk))
        ]

    def _payment_rows(self, kind: Kind, condition: str) -> list[tuple[Any, ...]]:
        select = self.overview.paying[kind]
        link, standing = self.links.get(kind, "NULL"), self.overview.standing(select)
        return self.reader.rows(f"SELECT {select.columns}, {link} FROM {standing} AND {condition}")


def numbered(invoices: Select, references: Collection[str]) -> str:
    """The condition that an invoice has one of these as its number or id."""
    columns = (f"trim({invoices.text(name)})" for name in ("number", "id") if name in invoices)
    return f"({' OR '.join(invoices.reader.among(column, references) for column in columns)})"
