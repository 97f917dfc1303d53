"""The tables of imported books. Amounts are as in `receivables.money`."""

from typing import Any

from sqlalchemy import JSON, BigInteger, Boolean, Column, Date, Index, Integer, String, Table, false, text

from .tables import Moment, metadata


def _records(name: str, *columns: Column[Any]) -> Table:
    return Table(
        name,
        metadata,
        Column("pk", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column("company", String, nullable=False),
        Column("import_id", Integer, nullable=False),  # the import that last wrote the row
        Column("id", String),
        *columns,
        Index(f"{name}_by_import", "company", "import_id"),
        _partial(f"{name}_by_id", "id IS NOT NULL", "id"),
        sqlite_autoincrement=True,  # an undo puts a deleted row back under its old key
    )


def _partial(name: str, where: str, *columns: str) -> Index:
    """PostgreSQL's condition is only in the migration: naming it here would load that dialect on SQLite."""
    return Index(name, "company", *columns, sqlite_where=text(where))


def _first_id() -> Column[str]:
    """The id that a record came with. Confirmations name it by its key, so a later id changes none."""
    return Column("first_id", String)


def _whose() -> list[Column[str]]:
    return [Column(name, String) for name in ("invoice", "invoice_id", "customer", "customer_id")]


invoices = _records(
    "book_invoices",
    Column("number", String, nullable=False),
    Column("customer", String, nullable=False),
    Column("currency", String, nullable=False),
    Column("amount", BigInteger, nullable=False),
    Column("due_date", Date),
    Column("issue_date", Date),
    Column("customer_id", String),
    Column("status", String, nullable=False),
    Column("type", String, nullable=False),
    Column("tax", BigInteger),
    Column("instalment", Integer, nullable=False),
    Column("carried_forward", BigInteger, nullable=False),
    Column("paid", BigInteger),
    Column("balance", BigInteger),
    Column("paid_date", Date),
    Column("seen_on", Date, nullable=False),
    Column("disputed", Boolean, nullable=False),
    Column("paid_before", BigInteger),
    # Worked out by `book_settling`. NULL only inside an import, between a change and its settling.
    Column("settled_on", Date),
    Column("undated", Boolean),
)
invoices.append_constraint(Index("book_invoices_by_number", "company", "number"))
invoices.append_constraint(Index("book_invoices_by_settling", "company", "settled_on"))
invoices.append_constraint(_partial("book_invoices_undated", "undated", "seen_on", "settled_on"))

payments = _records(
    "book_payments",
    Column("date", Date, nullable=False),
    Column("amount", BigInteger, nullable=False),
    *_whose(),
    _first_id(),
    Column("currency", String),
    Column("status", String, nullable=False),
    Column("credit", Boolean, nullable=False),
    Column("loose", Boolean, nullable=False, server_default=false()),  # plainly of no invoice
)
payments.append_constraint(_partial("book_payments_by_invoice_id", "invoice_id IS NOT NULL", "invoice_id"))
payments.append_constraint(_partial("book_payments_by_invoice", "invoice_id IS NULL", "invoice"))
payments.append_constraint(_partial("book_payments_loose", "loose", "loose"))

deposits = _records(
    "book_deposits",
    Column("date", Date, nullable=False),
    Column("payer", String, nullable=False),
    Column("amount", BigInteger, nullable=False),
    Column("currency", String, nullable=False),
    Column("memo", String),
    _first_id(),
)
notes = _records(
    "book_notes", Column("text", String, nullable=False), Column("date", Date), *_whose(), _first_id()
)
customers = _records(
    "book_customers", Column("name", String, nullable=False), Column("kana", String), Column("email", String)
)

summaries = Table(
    "book_summaries",
    metadata,
    Column("company", String, primary_key=True),
    Column("summary", String, nullable=False),
)

imports = Table(
    "imports",
    metadata,
    Column("company", String, primary_key=True),
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("created_at", Moment, nullable=False),
    Column("undone_at", Moment),
    Column("outcome", JSON, nullable=False),
    Column("maps", JSON, nullable=False),  # header signature: the columns given with --map
    Column("builds_on", JSON, nullable=False),  # the earlier imports whose rows it met
)

# Each row that an import changed or removed, as it stood before.
replaced = Table(
    "book_replaced",
    metadata,
    Column("company", String, primary_key=True),
    Column("import_id", Integer, primary_key=True),
    Column("source", String, primary_key=True),
    Column("pk", BigInteger, primary_key=True),
    Column("content", String, nullable=False),
)

RECORDS = (invoices, payments, deposits, notes, customers)
TABLES = (*RECORDS, summaries, imports, replaced)
