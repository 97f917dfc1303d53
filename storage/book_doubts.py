"""Keeping open the invoices that cannot be understood from their own row and payments alone."""

import json
from collections.abc import Sequence

from ..receivables.retyped import spellings
from .book_settling import ALWAYS, ASIDE, INVOICES, OPEN, STANDING
from .book_sql import Sql
from .book_summary import ALL_INVOICES, Summary


def raise_doubts(sql: Sql, summary: Summary, only: str | None = None) -> None:
    """Call `mark_loose` first. `only` is the table and a WHERE clause, where no other invoices can have come
    to share a number, an id, or an amount and a due date."""
    for column in ("number", "id"):
        among = f"IN (SELECT {column} FROM {only})" if only else "IS NOT NULL"
        shared = f"SELECT {column} FROM {INVOICES} AND {column} {among} GROUP BY 1 HAVING count(*) > 1"
        _keep_open(sql, column, shared)
        for reference in ("invoice", "invoice_id"):
            _keep_open(sql, column, f"SELECT {reference} FROM {STANDING} AND loose")
    named = sql.rows(f"SELECT DISTINCT invoice, invoice_id FROM {STANDING} AND loose")
    if retyped := sorted(spellings(reference for row in named for reference in row if reference)):
        spelt = "ltrim(lower(replace(number, ' ', '')), '#0')"
        _keep_open(sql, spelt, f"SELECT * FROM {sql.listed('names')} AS names", retyped, ALL_INVOICES)
    if sql.exists(f"{INVOICES} AND id IS NOT NULL") and sql.exists(f"{ALL_INVOICES} AND id IS NULL"):
        both = f"SELECT number FROM {INVOICES} AND id IS NULL INTERSECT SELECT id FROM {INVOICES}"
        _keep_open(sql, "id", both)
        _keep_open(sql, "number", both)
    if summary.carrying:
        carrying = f"SELECT * FROM {sql.listed('names')} AS names"
        _keep_open(sql, "customer", carrying, summary.carrying, ALL_INVOICES)
    _keep_twins_open(sql, summary, only or ALL_INVOICES)


def _keep_twins_open(sql: Sql, summary: Summary, rows: str) -> None:
    """A possible duplicate is one even if its twin was paid long ago."""
    whose = "coalesce(customer_id, customer)"
    if summary.variants:
        whose = f"CASE WHEN customer IN {sql.listed('names')} THEN '' ELSE {whose} END"
    issued = f"coalesce(issue_date, {ALWAYS})"
    alike = f"""SELECT due_date, amount, {issued} AS issued, {whose} AS whose FROM {rows}
        GROUP BY 1, 2, 3, 4 HAVING count(*) > 1"""
    _keep_open(sql, f"(due_date, amount, {issued}, {whose})", alike, summary.variants, rows)


def _keep_open(sql: Sql, what: str, among: str, names: Sequence[str] = (), rows: str = INVOICES) -> None:
    listed = json.dumps(names)
    if not sql.exists(f"{INVOICES} AND settled_on < {OPEN}"):
        return
    sql.run(f"CREATE TEMPORARY TABLE doubts AS {among}", names=listed)
    if sql.exists("doubts"):
        doubted = f"SELECT pk FROM {rows} AND {what} IN (SELECT * FROM doubts) AND settled_on <> {OPEN}"
        sql.run(
            f"UPDATE book_invoices SET settled_on = {OPEN} WHERE pk IN ({doubted})",
            names=listed,
        )
    sql.run("DROP TABLE doubts")


def mark_loose(sql: Sql, only: str | None = None) -> None:
    """Flag the payments that do not plainly name a live invoice. Every search returns them.

    `only` selects the `pk` of those to look at.
    """
    live = f"book_invoices AS i WHERE i.company = :company AND NOT {ASIDE}"
    absent = f"NOT EXISTS (SELECT 1 FROM {live} AND {{}})".format
    by_id = absent("i.id = p.invoice_id")
    by_number = absent(
        "i.number = p.invoice_id AND i.id IS NULL AND coalesce(p.invoice, i.number) = i.number"
    )
    mine = f"{sql.mine('p')} AND p.pk IN ({only})" if only else "p.company = :company"
    sql.run(f"UPDATE book_payments AS p SET loose = FALSE WHERE {mine} AND loose")
    for which in (
        f"p.invoice_id IS NULL AND {absent('i.number = p.invoice')}",
        f"p.invoice_id IS NOT NULL AND {by_id} AND {by_number}",
    ):
        sql.run(f"UPDATE book_payments AS p SET loose = TRUE WHERE {mine} AND {which}")
