"""The books that a company has imported."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ..errors import InputError
from ..receivables.books import Books, Customer, Details, Invoice, Query
from ..storage.book_sql import Sql, reading
from ..storage.books import BookReader
from ..storage.company import Company
from .readings import account_of, assemble, in_order, keyed_notes, names_of, widened


class StoredLedger:
    def __init__(self, company: Company) -> None:
        self.company = company

    def settings(self) -> Mapping[str, Any]:
        return {}

    def customers(self) -> list[Customer]:
        with self._reader() as reader:
            return reader.summary.customers

    def search(self, query: Query) -> Books:
        with self._reader() as reader:
            deposits = reader.deposits()
            query = widened(query, deposits)
            invoices, payments = reader.unsettled(query.since, undated=query.undated)
            undated_unread = not query.undated and reader.has_undated(query.since)
        return assemble(invoices, payments, deposits, reader.summary, undated_unread=undated_unread)

    def read_detail(self, invoices: Sequence[Invoice]) -> Details:
        with self.company.database.alone() as connection:
            return Details(keyed_notes(BookReader(Sql(self.company, connection)).notes()))

    def account(self, customer: Customer) -> Books:
        with self._reader() as reader:
            invoices, payments = reader.of_customers(names_of(customer, reader.summary))
        return account_of(customer, assemble(invoices, payments, [], reader.summary))

    def find(self, number: str) -> list[Invoice]:
        with self._reader() as reader:
            return in_order(reader.numbered(number))

    @contextmanager
    def _reader(self) -> Generator[BookReader]:
        with reading(self.company) as sql:
            reader = BookReader(sql)
            if not reader.summary.currencies:
                raise InputError(
                    f"Company {self.company.id!r} has no invoices yet. Import them with "
                    "`duegraph import FILE`, review a file with --from FILE, or try --demo.",
                    f"会社「{self.company.id}」にはまだ請求書がありません。`duegraph import ファイル` で"
                    "取り込むか、--from ファイル または --demo を指定してください。",
                )
            yield reader
