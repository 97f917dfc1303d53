"""What a small import changes, so that settling and the summary need not go over all the books again."""

import json
from dataclasses import dataclass
from typing import Any

import msgspec

from . import book_summary
from .book_doubts import mark_loose, raise_doubts
from .book_settling import INVOICES, settle
from .book_sql import Sql, Values
from .book_summary import ALL_INVOICES, Summary

_SMALL = 20_000  # rows. Past it, going over everything is no slower
_NAMING = {"book_invoices": ("number", "id"), "book_payments": ("invoice", "invoice_id")}
# The columns that a summary is made of.
_SUMMARIZED = {
    "book_invoices": "customer, customer_id, currency, carried_forward, paid_before, issue_date, due_date",
    "book_payments": "date, status",
    "book_deposits": "date",
}


@dataclass(frozen=True)
class Change:
    import_id: int
    names: list[str]  # the numbers and ids of invoices that its rows name, or named before it
    only_adds: bool  # it takes away nothing that the summary was made of


def change_of(sql: Sql, import_id: int) -> Change | None:
    """None for a large import."""
    its = f"WHERE company = :company AND import_id = {import_id}"
    for table in (*_NAMING, "book_replaced"):
        if sql.rows(f"SELECT 1 FROM {table} {its} LIMIT 1 OFFSET {_SMALL}"):
            return None
    replaced = sql.rows(f"SELECT source, content FROM book_replaced {its}")
    names, only_adds = set[str | None](), True
    for table, summarized in _SUMMARIZED.items():
        before: list[dict[str, Any]] = [json.loads(row) for source, row in replaced if source == table]
        if naming := _NAMING.get(table):
            names.update(*sql.rows(f"SELECT {', '.join(naming)} FROM {table} {its}"))
            names.update(old[column] for old in before for column in naming)
        if before:
            kept: set[Values] = set(
                msgspec.to_builtins(sql.rows(f"SELECT pk, {summarized} FROM {table} {its}"))
            )
            columns = ["pk", *summarized.split(", ")]
            only_adds &= all(
                tuple(old[column] for column in columns) in kept and not old.get("paid_date")
                for old in before
            )
    return Change(import_id, sorted(filter(None, names)), only_adds)


def follow(sql: Sql, change: Change, *, undone: bool = False) -> Summary:
    """Brings the summary and the settling days up to date with a change that was made, or undone."""
    before = book_summary.load(sql)
    summary = book_summary.refresh(sql, change.import_id if change.only_adds and not undone else None)
    names = json.dumps(change.names)
    listed = sql.listed("names")
    payments = "SELECT pk FROM book_payments WHERE company = :company"
    sql.run(
        f"""CREATE TEMPORARY TABLE named_payments AS
        {payments} AND invoice_id IS NULL AND invoice IN {listed}
        UNION {payments} AND invoice_id IN {listed} UNION {payments} AND import_id = {change.import_id}""",
        names=names,
    )
    mark_loose(sql, "SELECT pk FROM named_payments")
    sql.run("DROP TABLE named_payments")

    invoices = f"SELECT pk, amount, due_date FROM {INVOICES}"
    named = f"{invoices} AND number IN {listed} UNION {invoices} AND id IN {listed}"
    sql.run(f"CREATE TEMPORARY TABLE touched AS {named}", names=names)
    if sql.exists("touched"):  # with any that may be their twins
        sql.run(f"""INSERT INTO touched SELECT pk, amount, due_date FROM {ALL_INVOICES}
            AND amount IN (SELECT amount FROM touched)
            AND (amount, due_date) IN (SELECT amount, due_date FROM touched)""")
    touched = f"book_invoices WHERE {sql.mine('book_invoices')} AND pk IN (SELECT pk FROM touched)"
    settle(sql, touched)
    # Two names that turn out to be one customer's can make twins of invoices that nothing has touched.
    raise_doubts(sql, summary, touched if summary.variants == before.variants else None)
    sql.run("DROP TABLE touched")
    return summary
