"""Who is signed in to the page. A row is of no use without its browser's cookie."""

from datetime import timedelta

from sqlalchemy import Boolean, Column, Index, LargeBinary, String, Table, delete, insert, select

from .company import Company
from .database import Database
from .tables import Moment, metadata, now

sessions = Table(
    "sessions",
    metadata,
    Column("id", String, primary_key=True),  # a digest of the token
    Column("company", String, nullable=False),
    Column("sealed", LargeBinary, nullable=False),  # the credential, encrypted under the token
    Column("is_link", Boolean, nullable=False),  # good only for making one session
    Column("expires_at", Moment, nullable=False),
    Index("sessions_expiry", "expires_at"),
    info={"pruned_by": "expires_at"},
)


def keep(company: Company, id: str, sealed: bytes, lifetime: timedelta, *, is_link: bool) -> None:
    row = {"id": id, "company": company.id, "sealed": sealed, "is_link": is_link}
    with company.database.write() as connection:
        connection.execute(delete(sessions).where(sessions.c.expires_at < now()))
        connection.execute(insert(sessions), {**row, "expires_at": now() + lifetime})


def find(database: Database, id: str) -> bytes | None:
    """In every company, since it is the session that says whose visitor this is."""
    alive = (sessions.c.id == id) & ~sessions.c.is_link & (sessions.c.expires_at > now())
    with database.alone() as connection:
        return connection.scalar(select(sessions.c.sealed).where(alive))


def take(database: Database, id: str, *, is_link: bool) -> bytes | None:
    """Removes it. Of two callers, only one gets what it held."""
    alive = (sessions.c.id == id) & (sessions.c.is_link == is_link) & (sessions.c.expires_at > now())
    with database.write() as connection:
        return connection.scalar(delete(sessions).where(alive).returning(sessions.c.sealed))
