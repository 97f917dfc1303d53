"""Imported books."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_WHOSE = ("invoice", "invoice_id", "customer", "customer_id")


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def _index(table: str, suffix: str, *columns: str, where: str | None = None) -> None:
    only = sa.text(where) if where else None
    op.create_index(
        f"{table}_{suffix}", table, ["company", *columns], sqlite_where=only, postgresql_where=only
    )


def _records(name: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        name,
        sa.Column("pk", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("company", sa.String, nullable=False),
        sa.Column("import_id", sa.Integer, nullable=False),
        sa.Column("id", sa.String),
        *columns,
        sqlite_autoincrement=True,
    )
    _index(name, "by_import", "import_id")
    _index(name, "by_id", "id", where="id IS NOT NULL")


def upgrade() -> None:
    _records(
        "book_invoices",
        *_required(sa.String, "number", "customer", "currency", "status", "type"),
        *_required(sa.BigInteger, "amount", "carried_forward"),
        *_required(sa.Integer, "instalment"),
        *_required(sa.Date, "seen_on"),
        *_required(sa.Boolean, "disputed"),
        *_optional(sa.String, "customer_id"),
        *_optional(sa.Date, "due_date", "issue_date", "paid_date", "settled_on"),
        *_optional(sa.BigInteger, "tax", "paid", "balance", "paid_before"),
        *_optional(sa.Boolean, "undated"),
    )
    _index("book_invoices", "by_number", "number")
    _index("book_invoices", "by_settling", "settled_on")
    _index("book_invoices", "undated", "seen_on", "settled_on", where="undated")
    _records(
        "book_payments",
        *_required(sa.Date, "date"),
        *_required(sa.BigInteger, "amount"),
        *_optional(sa.String, *_WHOSE, "currency", "first_id"),
        *_required(sa.String, "status"),
        *_required(sa.Boolean, "credit"),
        sa.Column("loose", sa.Boolean, nullable=False, server_default=sa.false()),
    )
    _index("book_payments", "by_invoice_id", "invoice_id", where="invoice_id IS NOT NULL")
    _index("book_payments", "by_invoice", "invoice", where="invoice_id IS NULL")
    _index("book_payments", "loose", "loose", where="loose")
    _records(
        "book_deposits",
        *_required(sa.Date, "date"),
        *_required(sa.String, "payer", "currency"),
        *_required(sa.BigInteger, "amount"),
        *_optional(sa.String, "memo", "first_id"),
    )
    _records(
        "book_notes",
        *_required(sa.String, "text"),
        *_optional(sa.Date, "date"),
        *_optional(sa.String, *_WHOSE, "first_id"),
    )
    _records("book_customers", *_required(sa.String, "name"), *_optional(sa.String, "kana", "email"))
    op.create_table(
        "book_summaries",
        sa.Column("company", sa.String, primary_key=True),
        sa.Column("summary", sa.String, nullable=False),
    )
    op.create_table(
        "imports",
        sa.Column("company", sa.String, primary_key=True),
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("undone_at", sa.DateTime),
        *_required(sa.JSON, "outcome", "maps", "builds_on"),
    )
    op.create_table(
        "book_replaced",
        sa.Column("company", sa.String, primary_key=True),
        sa.Column("import_id", sa.Integer, primary_key=True),
        sa.Column("source", sa.String, primary_key=True),
        sa.Column("pk", sa.BigInteger, primary_key=True),
        sa.Column("content", sa.String, nullable=False),
    )
