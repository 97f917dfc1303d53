"""Facts about the whole of the books, worked out by each import so that no review has to read every row."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Struct, field

from ..receivables.books import Customer, Span
from ..receivables.customers import Directory
from .book_sql import Sql

# The condition leads SQLite to the index that has the rows in their stored order, several times quicker.
ALL_INVOICES = "book_invoices WHERE company = :company AND import_id > 0"


class Summary(Struct):
    customers: list[Customer] = field(default_factory=list[Customer])  # listed, then named on invoices
    currencies: list[str] = field(default_factory=list[str])  # of invoices, so empty if there are none
    spans: list[Span] = field(default_factory=list[Span])
    dates_payments: bool = False
    # Customer key: currency, for those who are never billed in the first of `currencies`.
    billed: dict[str, str] = field(default_factory=dict[str, str])
    carrying: list[str] = field(default_factory=list[str])  # names of those who carry a balance forward
    variants: list[str] = field(default_factory=list[str])  # names of those whom rows name in several ways
    # Of imported books: what `summarize` was given as `named`, for the next import to add to.
    named: list[tuple[str, str | None, str, bool]] | None = None
    dates_invoices_paid: bool = False


def summarize(
    listed: list[Customer], named: Iterable[Sequence[Any]], ranges: Sequence[Sequence[Any]], dated: bool
) -> Summary:
    """`named` has the name, id, currency and carried amount on invoices. `ranges` has the first and last
    day of invoices, payments and deposits. `dated` says whether any invoice has a paid date."""
    named = set(map(tuple, named))
    pairs = {(name, id) for name, id, _, _ in named}
    others = [Customer(*pair) for pair in pairs - {(each.name, each.id) for each in listed}]
    customers = [*sorted(listed, key=_order), *sorted(others, key=_order)]
    directory = Directory(customers)
    keys = {pair: directory.key(*pair) for pair in pairs}
    currencies = sorted({currency for _, _, currency, _ in named})
    billed = {keys[row[0], row[1]]: row[2] for row in sorted(named, key=lambda row: row[2], reverse=True)}
    carriers = {keys[name, id] for name, id, _, carried in named if carried}
    spellings = Counter(key for key, _ in {(key, id or name) for (name, id), key in keys.items()})
    spans = [
        msgspec.convert({"kind": kind, "first": first, "last": last}, Span)
        for kind, (first, last) in zip(("invoices", "payments", "deposits"), ranges, strict=True)
    ]
    return Summary(
        *(customers, currencies, spans, dated or spans[1].first is not None),
        billed={key: currency for key, currency in billed.items() if currency != currencies[0]},
        carrying=sorted({name for (name, _), key in keys.items() if key in carriers}),
        variants=sorted({name for (name, _), key in keys.items() if spellings[key] > 1}),
    )


def _order(customer: Customer) -> tuple[str, ...]:
    return customer.name, customer.id or "", customer.kana or "", customer.email or ""


def load(sql: Sql) -> Summary:
    stored = sql.value("SELECT summary FROM book_summaries WHERE company = :company")
    return msgspec.json.decode(stored, type=Summary) if stored else Summary()


def refresh(sql: Sql, added: int | None = None) -> Summary:
    """`added` is an import that took away nothing that the summary was made of. Only its rows are read."""
    mine, day = "WHERE company = :company", "coalesce(issue_date, due_date)"
    before = load(sql) if added else Summary()
    rows = f"{mine} AND import_id {'> 0' if before.named is None else f'= {added}'}"
    listed = sql.rows(f"SELECT name, id, kana, email FROM book_customers {mine}")
    carries = "carried_forward <> 0 OR coalesce(paid_before, 0) > 0"
    found = sql.rows(f"SELECT DISTINCT customer, customer_id, currency, {carries} FROM book_invoices {rows}")
    [(*issued, dated)] = sql.rows(
        f"SELECT min({day}), max({day}), count(paid_date) FROM book_invoices {rows}"
    )
    [paid] = sql.rows(f"SELECT min(date), max(date) FROM book_payments {rows} AND status = 'paid'")
    [deposited] = sql.rows(f"SELECT min(date), max(date) FROM book_deposits {rows}")
    named = {(name, id, currency, bool(carried)) for name, id, currency, carried in found}
    ranges: list[Sequence[Any]] = [issued, paid, deposited]
    if before.named is not None:
        named.update(before.named)
        ranges = list(map(_widened, ranges, before.spans, strict=True))
    dated = dated > 0 or before.dates_invoices_paid
    summary = summarize([Customer(*row) for row in listed], named, ranges, dated)
    summary.named, summary.dates_invoices_paid = sorted(named, key=str), dated
    sql.run(f"DELETE FROM book_summaries {mine}")
    sql.run(
        "INSERT INTO book_summaries (company, summary) VALUES (:company, :summary)",
        summary=msgspec.json.encode(summary).decode(),
    )
    return summary


def _widened(days: Sequence[Any], span: Span) -> tuple[str | None, str | None]:
    known = [str(day) for day in (*days, span.first, span.last) if day]
    return min(known, default=None), max(known, default=None)
