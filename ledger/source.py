"""What the graph needs of a company's books, wherever they are kept."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from ..receivables.books import Books, Customer, Details, Invoice, Query

MOST_REREADS = 5  # of details that a source left unread


class Source(Protocol):
    """One company's books. Each method takes a fixed number of queries, and raises `LedgerError`
    (or `InputError`, for a row that cannot be used) rather than answer with less."""

    def settings(self) -> Mapping[str, Any]:
        """`Policy` fields that the books themselves supply."""
        ...

    def customers(self) -> list[Customer]:
        """Everyone in the books, named on an invoice or in a customer list."""
        ...

    def search(self, query: Query) -> Books: ...

    def read_detail(self, invoices: Sequence[Invoice]) -> Details: ...

    def account(self, customer: Customer) -> Books:
        """All of one customer's invoices, settled or not, with their payments and credits."""
        ...

    def find(self, number: str) -> list[Invoice]:
        """Every document with this number or id, of any type and status."""
        ...
