"""What every table has in common."""

import secrets
import time
from datetime import UTC, datetime

from sqlalchemy import JSON, Column, DateTime, Dialect, MetaData, String, Table, TypeDecorator

# Every table has a `company` column and registers here, which is how erasing a company finds it.
# Pruning goes by a table's `info`: `pruned_with` names a column of run ids, `pruned_by` one of times,
# for rows that belong to no run.
metadata = MetaData()


class Moment(TypeDecorator[datetime]):
    """An instant, in UTC. SQLite would hand it back without its zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def new_id(prefix: str) -> str:
    """Unguessable, and sorts by time."""
    return f"{prefix}_{time.time_ns() // 1000:013x}{secrets.token_hex(5)}"


def storable(text: str) -> str:
    """Without what a database cannot hold: NUL, and the lone surrogates of undecodable arguments."""
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}").encode(errors="replace").decode()


def now() -> datetime:
    return datetime.now(UTC)


companies = Table(
    "companies",
    metadata,
    Column("company", String, primary_key=True),
    Column("settings", JSON, nullable=False),
    Column("created_at", Moment, nullable=False),
)
