"""Putting your own API behind the graph's search and read_detail."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, cast

from ..errors import DuegraphError, InputError, LedgerError
from ..receivables.books import Books, Customer, Details, Invoice, Kind, Query
from ..receivables.money import to_major
from ..receivables.policy import Policy
from ..storage.book_summary import summarize
from .files import COLUMNS, missing
from .readings import EARLIEST, account_of, assemble, keyed_notes, no_invoices, widened
from .records import for_deposits, records
from .source import Source

Answer = Mapping[str, Iterable[Any]]

_SEARCHED = ("invoices", "payments", "credits", "deposits", "customers")


class Ledger(ABC):
    """Subclass it. Rows are dicts of the plain columns, with amounts in major units.

    The methods may be called from several threads. What they raise fails the run.
    """

    @abstractmethod
    def search(self, company: str, since: date) -> Answer:
        """`{"invoices": [...]}`, and any of `payments`, `credits`, `deposits` and `customers`.

        Give one consistent reading, with every payment and credit of each invoice in it and those that
        are for no invoice. You may leave out an invoice that was wholly paid before `since`.
        """

    def read_detail(self, company: str, invoices: list[dict[str, Any]]) -> Answer:
        """`{"notes": [...]}` on these invoices or their customers.

        `"unread"` may list the ids or numbers of those that you could not cover this time: they are asked
        for again. `"invoices"` may add settled invoices that one of these might duplicate.
        """
        return {}

    def settings(self, company: str) -> Mapping[str, Any]:
        """Company settings that your product holds, such as `name`, `currency` and `time_zone`."""
        return {}

    def source(self, company_id: str, policy: Policy | None = None) -> Source:
        """`policy` gives the currency and time zone where neither the rows nor `settings` do."""
        return _CustomSource(self, company_id, policy or Policy())


@dataclass(frozen=True)
class _CustomSource:
    ledger: Ledger
    company: str
    usual: Policy

    def settings(self) -> Mapping[str, Any]:
        return self._call("settings", lambda: dict(self.ledger.settings(self.company)))

    def customers(self) -> list[Customer]:
        return self._whole().customers

    def search(self, query: Query) -> Books:
        found = self._search(query.since)
        since = widened(query, found["deposits"]).since
        if since < query.since:
            found = self._search(since)
        # Either everything is settled or the company is unknown, and only the first is an empty review.
        return _books(found) if found["invoices"] else self._whole()

    def read_detail(self, invoices: Sequence[Invoice]) -> Details:
        asked = [_asked(invoice) for invoice in invoices]
        answer = self._answer("read_detail", ("notes", "unread", "invoices"), asked)
        named = {str(each) for each in answer.get("unread", ())}
        keys = {invoice.key for invoice in invoices}
        unread = (named & keys) | {invoice.key for invoice in invoices if invoice.number in named - keys}
        if unknown := named - keys - {invoice.number for invoice in invoices}:
            raise LedgerError(
                f"{self._name('read_detail')} calls {min(unknown)!r} unread, but was not asked."
            )
        found = self._records("read_detail", answer, ("notes", "invoices"))
        return Details(keyed_notes(found["notes"]), sorted(unread), found["invoices"])

    def account(self, customer: Customer) -> Books:
        return account_of(customer, self._whole())

    def find(self, number: str) -> list[Invoice]:
        return [invoice for invoice in self._whole().invoices if number in (invoice.number, invoice.id)]

    def _whole(self) -> Books:
        found = self._search(EARLIEST)
        if not found["invoices"]:
            raise no_invoices(self.company)
        return _books(found)

    def _search(self, since: date) -> dict[Kind, list[Any]]:
        return self._records("search", self._answer("search", _SEARCHED, since), _SEARCHED)

    def _answer(self, method: str, keys: Collection[str], argument: object) -> dict[str, list[Any]]:
        def ask() -> dict[str, list[Any]]:
            answer: object = getattr(self.ledger, method)(self.company, argument)
            if not isinstance(answer, Mapping) or not set(cast("Answer", answer)) <= set(keys):
                raise LedgerError(
                    f"{self._name(method)} must return a dict with keys among: {', '.join(keys)}."
                )
            return {key: list(rows) for key, rows in cast("Answer", answer).items()}

        return self._call(method, ask)

    def _records(self, method: str, answer: Answer, kinds: Iterable[Kind]) -> dict[Kind, list[Any]]:
        policy = self.usual.changed(self.settings())
        found: dict[Kind, list[Any]] = {}
        for kind in kinds:
            if kind == "deposits":
                policy = for_deposits(policy, (row.currency for row in found["invoices"]))
            where = f"the {kind} of {self._name(method)}"
            found[kind] = _from_dicts(kind, list(answer.get(kind, ())), where, policy)
        return found

    def _call[T](self, method: str, call: Callable[[], T]) -> T:
        try:
            return call()
        except DuegraphError:
            raise
        except Exception as error:
            # Its text may hold an address with a token in it, and a run's error is shown to accountants.
            raise LedgerError(f"{self._name(method)} raised {type(error).__name__}.") from error

    def _name(self, method: str) -> str:
        return f"{type(self.ledger).__name__}.{method}"


def _from_dicts(kind: Kind, rows: list[Any], where: str, policy: Policy) -> list[Any]:
    if not all(isinstance(row, Mapping) for row in rows):
        raise InputError(f"Each of {where} must be a dict.")
    given = set[str]().union(*rows)
    if rows and (choices := missing(kind, given)):
        raise InputError(f"{', '.join(map(' or '.join, choices))} is missing from {where}.")
    if unknown := given - set(COLUMNS[kind]):
        known = ", ".join(COLUMNS[kind])
        raise InputError(
            f"{min(map(str, unknown))!r}, in {where}, is not a column. The columns are: {known}."
        )
    names = sorted(given)
    return records(kind, names, [tuple(map(row.get, names)) for row in rows], where, policy)


def _books(found: Mapping[Kind, list[Any]]) -> Books:
    invoices: list[Invoice] = found["invoices"]
    payments, deposits = found["payments"] + found["credits"], found["deposits"]
    days = [
        [day for invoice in invoices if (day := invoice.issue_date or invoice.due_date)],
        *([row.date for row in rows] for rows in (payments, deposits)),
    ]
    named = ((row.customer, row.customer_id, row.currency, row.carried_forward > 0) for row in invoices)
    ranges = [(min(each, default=None), max(each, default=None)) for each in days]
    summary = summarize(found["customers"], named, ranges, any(row.paid_date for row in invoices))
    return assemble(invoices, payments, deposits, summary)


def _asked(invoice: Invoice) -> dict[str, Any]:
    names = ("id", "number", "customer", "customer_id", "currency", "issue_date", "due_date")
    return {name: getattr(invoice, name) for name in names} | {
        "amount": to_major(invoice.amount, invoice.currency)
    }
