"""One company's books, read in place through a mapping."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ..errors import InputError, NotFoundError
from ..receivables.books import Books, Customer, Details, Invoice, Kind, Query
from ..receivables.policy import Policy
from .host import Host, Reader
from .overview import Overview
from .prefilter import Prefilter, numbered
from .readings import account_of, assemble, in_order, keyed_notes, names_of, no_invoices, widened
from .selects import Select


@dataclass(frozen=True)
class MappedLedger:
    host: Host
    statements: Mapping[str, str]
    company: str
    usual: Policy  # where the `companies` SELECT says nothing else

    def settings(self) -> Mapping[str, Any]:
        with self.host.reading() as reader:
            return self._settings(reader)

    def customers(self) -> list[Customer]:
        with self._overview("invoices", "customers") as overview:
            return overview.summary().customers

    def search(self, query: Query) -> Books:
        with self._overview("invoices", "payments", "credits", "deposits", "customers") as overview:
            deposits = overview.all("deposits")
            summary, query = overview.summary(deposits), widened(query, deposits)
            prefilter = Prefilter(overview, summary)
            # Where payments are recorded, few invoices lack one, and reading those is cheaper than asking.
            undated = query.undated or bool(overview.paying)
            invoices, payments = prefilter.unsettled(query.since, undated=undated)
            undated_unread = not undated and prefilter.has_undated(query.since)
        return assemble(invoices, payments, deposits, summary, undated_unread=undated_unread)

    def read_detail(self, invoices: Sequence[Invoice]) -> Details:
        if "notes" not in self.statements:
            return Details([])
        with self._selects("notes") as selects:
            return Details(keyed_notes(selects["notes"].read()))

    def account(self, customer: Customer) -> Books:
        with self._overview("invoices", "payments", "credits", "customers") as overview:
            summary = overview.summary()
            invoices, payments = Prefilter(overview, summary).of_customers(names_of(customer, summary))
        return account_of(customer, assemble(invoices, payments, [], summary))

    def find(self, number: str) -> list[Invoice]:
        with self._selects("invoices") as selects:
            invoices = selects["invoices"]
            return in_order(invoices.read(numbered(invoices, [number])))

    def _settings(self, reader: Reader) -> dict[str, Any]:
        if "companies" not in self.statements:
            return {}
        select = Select(reader, "companies", self.statements["companies"], self.usual).narrow(self.company)
        rows = reader.rows(f"SELECT {select.columns} FROM {select.source} LIMIT 2")
        if not rows:
            raise NotFoundError(
                f"The ledger has no company {self.company!r}. Give its id with --company.",
                f"会社「{self.company}」は台帳にありません。--company で会社IDを指定してください。",
            )
        if len(rows) > 1:
            raise InputError(f"The companies SELECT gives more than one row for company {self.company!r}.")
        return select.settings(rows[0])

    @contextmanager
    def _selects(self, *kinds: Kind) -> Generator[dict[str, Select]]:
        with self.host.reading() as reader:
            policy = self.usual.changed(self._settings(reader))
            reader.use_time_zone(policy.time_zone)
            mapped = (kind for kind in kinds if kind in self.statements)
            selects = {kind: Select(reader, kind, self.statements[kind], policy) for kind in mapped}
            yield {kind: select.narrow(self.company) for kind, select in selects.items()}

    @contextmanager
    def _overview(self, *kinds: Kind) -> Generator[Overview]:
        with self._selects(*kinds) as selects:
            overview = Overview(selects)
            if not overview.has_invoices:
                raise no_invoices(self.company)
            yield overview
