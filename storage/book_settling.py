"""The day from which each invoice no longer matters to a review, so that a search can pass it over.

This is only a filter: `receivables` does the accounting. Whatever is in doubt stays open.
"""

import json
from collections.abc import Sequence

from ..receivables.retyped import spellings
from .book_sql import Sql
from .book_summary import ALL_INVOICES, Summary

OPEN = "'9999-12-31'"
_ALWAYS = "'0001-01-01'"
STANDING = "book_payments WHERE company = :company AND status = 'paid'"
_MINE = "book_invoices WHERE company = :company"
_ASIDE = "(i.status IN ('draft', 'void') OR i.type IN ('quote', 'bill'))"

# What an invoice's own row says has been paid. `book_corrections.stated` is the same in Python.
_STATED = """CASE WHEN i.balance IS NOT NULL THEN i.amount - i.balance
    WHEN i.status = 'paid' THEN CASE WHEN i.paid > i.amount THEN i.paid ELSE i.amount END
    WHEN i.paid IS NOT NULL THEN i.paid WHEN i.paid_date IS NOT NULL THEN i.amount ELSE 0 END"""


def settling(sql: Sql, columns: str, invoices: str) -> str:
    """A SELECT of `columns`, `settled_on` and `undated`, for the rows `i` of `invoices`, which has a `pk`.

    An invoice that is settled on no known day is `undated`, and goes by the last day it is known
    to have been open.
    """
    greatest = "max" if sql.is_sqlite else "greatest"
    return f"""
        SELECT {columns}, CASE
            WHEN i.instalment > 0 THEN {OPEN}
            WHEN {_ASIDE} THEN {_ALWAYS}
            WHEN i.type = 'credit' OR p.odd = 1 OR {greatest}({_STATED}, p.net) <> i.amount THEN {OPEN}
            ELSE {greatest}(p.last, coalesce(i.issue_date, {_ALWAYS}), coalesce(i.paid_date, {_ALWAYS}))
            END AS settled_on, i.paid_date IS NULL AND {_STATED} > p.net AND NOT {_ASIDE} AS undated
        FROM {_with_sums(sql, invoices)}"""


def _with_sums(sql: Sql, invoices: str) -> str:
    """The invoices `i`, each beside `p`: the sum of its payments, their last day, and any oddity in them."""
    links = {
        "by_id": ("invoice_id IS NOT NULL", "by_id.invoice_id = coalesce(i.id, i.number)"),
        "by_number": ("invoice_id IS NULL", "by_number.invoice = i.number"),
    }
    links = {name: link for name, link in links.items() if sql.exists(f"{STANDING} AND {link[0]}")}
    if not links:
        never = _ALWAYS if sql.is_sqlite else f"DATE {_ALWAYS}"
        return f"(SELECT 0 AS net, {never} AS last, 0 AS odd) AS p CROSS JOIN ({invoices}) AS i"
    joins = " ".join(
        f"""LEFT JOIN book_payments AS {name} ON {name}.company = :company AND {name}.status = 'paid'
        AND {name}.{which} AND {link}"""
        for name, (which, link) in links.items()
    )
    amount, credit, date, currency = (
        f"coalesce({', '.join(f'{name}.{column}' for name in links)}, NULL)"
        for column in ("amount", "credit", "date", "currency")
    )
    amount = f"CASE WHEN {credit} THEN abs({amount}) ELSE {amount} END"
    # Payments of both sorts multiply each other's rows, so their sum means nothing.
    both = "by_id.pk IS NOT NULL AND by_number.pk IS NOT NULL" if len(links) > 1 else "FALSE"
    return f"""(
        SELECT i.pk, coalesce(sum({amount}), 0) AS net, coalesce(max({date}), {_ALWAYS}) AS last,
            max(CASE WHEN {amount} < 0 OR {currency} <> i.currency OR {both} THEN 1 ELSE 0 END) AS odd
        FROM ({invoices}) AS i {joins} GROUP BY i.pk
    ) AS p CROSS JOIN ({invoices}) AS i WHERE i.pk = p.pk"""


def settle(sql: Sql, which: str) -> None:
    """Work the day out again for the invoices that meet a condition."""
    rows = f"book_invoices WHERE company = :company AND {which}"
    if not sql.exists(rows):
        return
    fresh = settling(sql, "i.pk, i.settled_on AS was, i.undated AS was_undated", f"SELECT * FROM {rows}")
    sql.run(f"""
        UPDATE book_invoices SET settled_on = fresh.settled_on, undated = fresh.undated
        FROM (SELECT * FROM ({fresh}) AS every
            WHERE settled_on IS DISTINCT FROM was OR undated IS DISTINCT FROM was_undated) AS fresh
        WHERE book_invoices.pk = fresh.pk AND {sql.mine("book_invoices")}
    """)


def raise_doubts(sql: Sql, summary: Summary) -> None:
    """Keep open the invoices that cannot be understood from their own row and payments alone."""
    _mark_loose(sql)
    for column in ("number", "id"):
        shared = f"SELECT {column} FROM {_MINE} AND {column} IS NOT NULL GROUP BY 1 HAVING count(*) > 1"
        _keep_open(sql, column, shared)
        for reference in ("invoice", "invoice_id"):
            _keep_open(sql, column, f"SELECT {reference} FROM {STANDING} AND loose")
    named = sql.rows(f"SELECT DISTINCT invoice, invoice_id FROM {STANDING} AND loose")
    if retyped := sorted(spellings(reference for row in named for reference in row if reference)):
        spelt = "ltrim(lower(replace(number, ' ', '')), '#0')"
        _keep_open(sql, spelt, f"SELECT * FROM {sql.listed('names')} AS names", retyped)
    if sql.exists(f"{_MINE} AND id IS NOT NULL") and sql.exists(f"{_MINE} AND id IS NULL"):
        both = f"SELECT number FROM {_MINE} AND id IS NULL INTERSECT SELECT id FROM {_MINE}"
        _keep_open(sql, "id", both)
        _keep_open(sql, "number", both)
    if summary.carrying:
        _keep_open(sql, "customer", f"SELECT * FROM {sql.listed('names')} AS names", summary.carrying)
    # A possible duplicate is one even if its twin was paid long ago.
    whose = "coalesce(customer_id, customer)"
    if summary.variants:
        whose = f"CASE WHEN customer IN {sql.listed('names')} THEN '' ELSE {whose} END"
    issued = f"coalesce(issue_date, {_ALWAYS})"
    look = f"due_date, amount, {issued}, {whose}"
    alike = f"""SELECT due_date, amount, {issued} AS issued, {whose} AS whose FROM {ALL_INVOICES}
        GROUP BY 1, 2, 3, 4 HAVING count(*) > 1"""
    _keep_open(sql, f"({look})", alike, summary.variants)


def _keep_open(sql: Sql, what: str, among: str, names: Sequence[str] = ()) -> None:
    listed = json.dumps(names)
    if not sql.exists(f"{_MINE} AND settled_on < {OPEN}"):
        return
    sql.run(f"CREATE TEMPORARY TABLE doubts AS {among}", names=listed)
    if sql.exists("doubts"):
        sql.run(
            f"""UPDATE book_invoices SET settled_on = {OPEN}
            WHERE company = :company AND {what} IN (SELECT * FROM doubts) AND settled_on <> {OPEN}""",
            names=listed,
        )
    sql.run("DROP TABLE doubts")


def _mark_loose(sql: Sql) -> None:
    """Flag the payments that do not plainly name a live invoice. Every search returns them."""
    live = f"book_invoices AS i WHERE i.company = :company AND NOT {_ASIDE}"
    absent = f"NOT EXISTS (SELECT 1 FROM {live} AND {{}})".format
    by_id = absent("i.id = p.invoice_id")
    by_number = absent(
        "i.number = p.invoice_id AND i.id IS NULL AND coalesce(p.invoice, i.number) = i.number"
    )
    sql.run("UPDATE book_payments SET loose = FALSE WHERE company = :company AND loose")
    for which in (
        f"p.invoice_id IS NULL AND {absent('i.number = p.invoice')}",
        f"p.invoice_id IS NOT NULL AND {by_id} AND {by_number}",
    ):
        sql.run(f"UPDATE book_payments AS p SET loose = TRUE WHERE p.company = :company AND {which}")
