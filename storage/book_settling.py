"""The day from which each invoice no longer matters to a review, so that a search can pass it over.

This is only a filter: `receivables` does the accounting. Whatever is in doubt stays open.
"""

import json

from ..receivables.books import Customer
from ..receivables.customers import Directory
from .book_sql import Sql
from .book_summary import Summary

OPEN = "'9999-12-31'"
_ALWAYS = "'0001-01-01'"
STANDING = "book_payments WHERE company = :company AND status = 'paid'"

# What an invoice's own row says has been paid. `book_corrections.stated` is the same in Python.
_STATED = """CASE WHEN i.balance IS NOT NULL THEN i.amount - i.balance
    WHEN i.status = 'paid' THEN CASE WHEN i.paid > i.amount THEN i.paid ELSE i.amount END
    WHEN i.paid IS NOT NULL THEN i.paid WHEN i.paid_date IS NOT NULL THEN i.amount ELSE 0 END"""


def settling(sql: Sql, columns: str, invoices: str) -> str:
    """A SELECT of `columns`, `settled_on` and `undated`, for the rows `i` of `invoices`.

    An invoice that is settled on no known day is `undated`, and goes by the last day it is known
    to have been open.
    """
    greatest = "max" if sql.is_sqlite else "greatest"
    net, last, least, first_currency, last_currency = (
        f"coalesce(by_id.{name}, by_number.{name})" for name in ("net", "last", "low", "one", "other")
    )
    ahead = f"{_STATED} > coalesce({net}, 0)"
    aside = "(i.status IN ('draft', 'void') OR i.type IN ('quote', 'bill'))"
    return f"""
        SELECT {columns}, CASE
            WHEN i.instalment > 0 THEN {OPEN}
            WHEN {aside} AND {net} IS NULL THEN {_ALWAYS}
            WHEN {aside} OR i.type = 'credit' OR {greatest}({_STATED}, coalesce({net}, 0)) <> i.amount
                OR {least} < 0 OR {first_currency} <> i.currency OR {last_currency} <> i.currency
                OR (by_id.ref IS NOT NULL AND by_number.ref IS NOT NULL) THEN {OPEN}
            ELSE {greatest}(coalesce({last}, {_ALWAYS}), coalesce(i.issue_date, {_ALWAYS}),
                coalesce(i.paid_date, {_ALWAYS}))
            END AS settled_on, i.paid_date IS NULL AND {ahead} AND NOT {aside} AS undated
        FROM ({invoices}) AS i
        LEFT JOIN ({_sums("invoice_id", "IS NOT NULL")}) AS by_id ON by_id.ref = coalesce(i.id, i.number)
        LEFT JOIN ({_sums("invoice", "IS NULL")}) AS by_number ON by_number.ref = i.number
    """


def _sums(reference: str, has_id: str) -> str:
    return f"""SELECT {reference} AS ref, sum(amount) AS net, max(date) AS last, min(amount) AS low,
            min(currency) AS one, max(currency) AS other
        FROM {STANDING} AND invoice_id {has_id} GROUP BY {reference}"""


def settle(sql: Sql, which: str) -> None:
    """Work the day out again for the invoices that meet a condition."""
    rows = f"book_invoices WHERE company = :company AND ({which})"
    if not sql.exists(rows):
        return
    fresh = settling(sql, "i.pk, i.settled_on AS was, i.undated AS was_undated", f"SELECT * FROM {rows}")
    sql.run(f"""
        UPDATE book_invoices SET settled_on = fresh.settled_on, undated = fresh.undated
        FROM (SELECT * FROM ({fresh}) AS every
            WHERE settled_on IS DISTINCT FROM was OR undated IS DISTINCT FROM was_undated) AS fresh
        WHERE book_invoices.pk = fresh.pk
    """)


def raise_doubts(sql: Sql, summary: Summary) -> None:
    """Keep open the invoices whose payments cannot be told from their own row and references."""
    _mark_loose(sql)
    invoices = "book_invoices WHERE company = :company"
    shared = f"SELECT number FROM {invoices} GROUP BY number HAVING count(*) > 1"
    _keep_open(sql, "number", f"({shared})")
    for column, reference in (("number", "invoice"), ("number", "invoice_id"), ("id", "invoice")):
        _keep_open(sql, column, f"(SELECT {reference} FROM {STANDING} AND loose)")
    if sql.exists(f"{invoices} AND id IS NOT NULL") and sql.exists(f"{invoices} AND id IS NULL"):
        both = f"(SELECT number FROM {invoices} AND id IS NULL INTERSECT SELECT id FROM {invoices})"
        _keep_open(sql, "id", both)
        _keep_open(sql, "number", both)
    if summary.carrying:
        names = json.dumps(names_of(summary.carrying, summary.customers))
        _keep_open(sql, "customer", sql.listed("names"), names=names)


def names_of(wanted: list[Customer], everyone: list[Customer]) -> list[str]:
    """Every name under which these customers appear."""
    directory = Directory(everyone)
    keys = {directory.key(customer.name, customer.id) for customer in wanted}
    return sorted({each.name for each in everyone if directory.key(each.name, each.id) in keys})


def _keep_open(sql: Sql, column: str, among: str, **values: str) -> None:
    sql.run(
        f"""UPDATE book_invoices SET settled_on = {OPEN}
        WHERE company = :company AND {column} IN {among} AND settled_on <> {OPEN}""",
        **values,
    )


def _mark_loose(sql: Sql) -> None:
    absent = "NOT EXISTS (SELECT 1 FROM book_invoices AS i WHERE i.company = :company AND {})".format
    tests = {
        "p.invoice_id IS NULL": [absent("i.number = p.invoice")],
        "p.invoice_id IS NOT NULL": [
            absent("i.id = p.invoice_id"),
            absent("i.number = p.invoice_id AND i.id IS NULL AND coalesce(p.invoice, i.number) = i.number"),
        ],
    }
    sql.run("UPDATE book_payments SET loose = FALSE WHERE company = :company AND loose")
    for which, absences in tests.items():
        sql.run(f"""UPDATE book_payments AS p SET loose = TRUE
            WHERE p.company = :company AND {which} AND {" AND ".join(absences)}""")
