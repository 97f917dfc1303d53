"""Facts about the whole of the books, worked out by each import so that no review has to read every row."""

import msgspec
from msgspec import Struct, field

from ..receivables.books import Customer, Kind, Span
from .book_sql import Sql


class Summary(Struct):
    customers: list[Customer] = field(default_factory=list[Customer])  # listed, then named on invoices
    carrying: list[Customer] = field(default_factory=list[Customer])  # with a carried-forward amount
    currencies: list[str] = field(default_factory=list[str])  # of invoices, so empty if there are none
    spans: list[Span] = field(default_factory=list[Span])
    dates_payments: bool = False


def load(sql: Sql) -> Summary:
    stored = sql.value("SELECT summary FROM book_summaries WHERE company = :company")
    return msgspec.json.decode(stored, type=Summary) if stored else Summary()


def refresh(sql: Sql) -> Summary:
    mine = "WHERE company = :company"
    named = sql.rows(
        f"SELECT DISTINCT customer, customer_id, currency, carried_forward <> 0 FROM book_invoices {mine}"
    )
    listed = sql.rows(f"SELECT name, id, kana, email FROM book_customers {mine}")
    day = "coalesce(issue_date, due_date)"
    [(*issued, dated)] = sql.rows(
        f"SELECT min({day}), max({day}), count(paid_date) FROM book_invoices {mine}"
    )
    [paid] = sql.rows(f"SELECT min(date), max(date) FROM book_payments {mine} AND status = 'paid'")
    [deposited] = sql.rows(f"SELECT min(date), max(date) FROM book_deposits {mine}")
    ranges: dict[Kind, tuple[object, ...]] = {"invoices": (*issued,), "payments": paid, "deposits": deposited}
    summary = Summary(
        customers=everyone([Customer(*row) for row in listed], [Customer(*row[:2]) for row in named]),
        carrying=[Customer(name, id) for name, id, _, carries in named if carries],
        currencies=sorted({currency for _, _, currency, _ in named}),
        spans=[
            msgspec.convert({"kind": kind, "first": first, "last": last}, Span)
            for kind, (first, last) in ranges.items()
        ],
        dates_payments=bool(dated or paid[0]),
    )
    sql.run(f"DELETE FROM book_summaries {mine}")
    sql.run(
        "INSERT INTO book_summaries (company, summary) VALUES (:company, :summary)",
        summary=msgspec.json.encode(summary).decode(),
    )
    return summary


def everyone(listed: list[Customer], named: list[Customer]) -> list[Customer]:
    """The customer list, then those whom only invoices name so, in an order that no database decides."""
    known = {(customer.name, customer.id) for customer in listed}
    others = {(each.name, each.id): each for each in named if (each.name, each.id) not in known}
    return [*sorted(listed, key=_order), *sorted(others.values(), key=_order)]


def _order(customer: Customer) -> tuple[str, ...]:
    return customer.name, customer.id or "", customer.kana or "", customer.email or ""
