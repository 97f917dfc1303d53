"""The day from which each invoice no longer matters to a review, so that a search can pass it over.

This is only a filter: `receivables` does the accounting. Whatever is in doubt stays open.
"""

from .book_sql import Sql

OPEN = "'9999-12-31'"
ALWAYS = "'0001-01-01'"
STANDING = "book_payments WHERE company = :company AND status = 'paid'"
INVOICES = "book_invoices WHERE company = :company"
ASIDE = "(i.status IN ('draft', 'void') OR i.type IN ('quote', 'bill'))"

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
            WHEN {ASIDE} THEN {ALWAYS}
            WHEN i.type = 'credit' OR p.odd = 1 OR {greatest}({_STATED}, p.net) <> i.amount THEN {OPEN}
            ELSE {greatest}(p.last, coalesce(i.issue_date, {ALWAYS}), coalesce(i.paid_date, {ALWAYS}))
            END AS settled_on, i.paid_date IS NULL AND {_STATED} > p.net AND NOT {ASIDE} AS undated
        FROM {_with_sums(sql, invoices)}"""


def _with_sums(sql: Sql, invoices: str) -> str:
    """The invoices `i`, each beside `p`: the sum of its payments, their last day, and any oddity in them."""
    links = {
        "by_id": ("invoice_id IS NOT NULL", "by_id.invoice_id = coalesce(i.id, i.number)"),
        "by_number": ("invoice_id IS NULL", "by_number.invoice = i.number"),
    }
    links = {name: link for name, link in links.items() if sql.exists(f"{STANDING} AND {link[0]}")}
    if not links:
        never = ALWAYS if sql.is_sqlite else f"DATE {ALWAYS}"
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
        SELECT i.pk, coalesce(sum({amount}), 0) AS net, coalesce(max({date}), {ALWAYS}) AS last,
            max(CASE WHEN {amount} < 0 OR {currency} <> i.currency OR {both} THEN 1 ELSE 0 END) AS odd
        FROM ({invoices}) AS i {joins} GROUP BY i.pk
    ) AS p CROSS JOIN ({invoices}) AS i WHERE i.pk = p.pk"""


def settle(sql: Sql, rows: str) -> None:
    """Work the day out again for some invoices. `rows` is the table and a WHERE clause."""
    if not sql.exists(rows):
        return
    fresh = settling(sql, "i.pk, i.settled_on AS was, i.undated AS was_undated", f"SELECT * FROM {rows}")
    sql.run(f"""
        UPDATE book_invoices SET settled_on = fresh.settled_on, undated = fresh.undated
        FROM (SELECT * FROM ({fresh}) AS every
            WHERE settled_on IS DISTINCT FROM was OR undated IS DISTINCT FROM was_undated) AS fresh
        WHERE book_invoices.pk = fresh.pk AND {sql.mine("book_invoices")}
    """)


def covered(sql: Sql, rows: str) -> str:
    """A SELECT of the `pk` of those invoices that payment rows cover, with all others of their number."""
    whole = "sum(i.amount) OVER (PARTITION BY i.number)"
    invoices = f"SELECT * FROM {rows} AND type = 'invoice' AND amount > 0"
    sums = f"SELECT i.pk, p.net, p.odd, {whole} AS whole FROM {_with_sums(sql, invoices)}"
    return f"SELECT pk FROM ({sums}) AS sums WHERE odd = 0 AND net >= whole"
