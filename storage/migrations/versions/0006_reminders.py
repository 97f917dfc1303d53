"""The outbox, and each company's reminder wording and sender."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "outbox",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("company", sa.String, nullable=False),
        sa.Column("run_id", sa.String, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("customer_key", sa.String, nullable=False),
        sa.Column("name_key", sa.String, nullable=False),
        sa.Column("customer", sa.String, nullable=False),
        sa.Column("recipients", sa.JSON, nullable=False),
        sa.Column("language", sa.String, nullable=False),
        sa.Column("subject", sa.String, nullable=False),
        sa.Column("body", sa.String, nullable=False),
        sa.Column("edited", sa.Boolean, nullable=False),
        sa.Column("demo", sa.Boolean, nullable=False),
        sa.Column("approved_by", sa.String, nullable=False),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("reason", sa.String, nullable=False),
        sa.Column("detail", sa.String, nullable=False),
        sa.Column("channel", sa.String),
        sa.Column("token", sa.Integer),
        sa.Column("tried_at", sa.DateTime),
        sa.Column("tried_on", sa.Date),
    )
    op.create_index("outbox_company", "outbox", ["company", "id"])
    op.create_index("outbox_reminder", "outbox", ["company", "run_id", "number"], unique=True)
    op.create_index("outbox_customer", "outbox", ["company", "customer_key"])
    op.create_index("outbox_name", "outbox", ["company", "name_key"])
    op.create_table(
        "templates",
        sa.Column("company", sa.String, primary_key=True),
        sa.Column("language", sa.String, primary_key=True),
        sa.Column("subject", sa.String, nullable=False),
        sa.Column("body", sa.String, nullable=False),
    )
    op.create_table(
        "senders",
        sa.Column("company", sa.String, primary_key=True),
        sa.Column("address", sa.String, nullable=False),
    )
