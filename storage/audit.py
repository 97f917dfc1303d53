"""The audit trail: who asked, answered, corrected, approved and sent what. Only ever added to."""

import getpass
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Column, Connection, String, Table, insert, select

from .company import Company
from .tables import Moment, metadata, new_id, now

audit = Table(
    "audit",
    metadata,
    Column("company", String, primary_key=True),
    Column("id", String, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("who", String, nullable=False),
    Column("action", String, nullable=False),
    Column("subject", String, nullable=False),  # the id of a run, report, correction or message
    Column("detail", JSON, nullable=False),
)
_ADD = insert(audit)


@dataclass(frozen=True)
class Event:
    id: str
    at: datetime
    who: str
    action: str
    subject: str
    detail: dict[str, Any]


def note(
    connection: Connection, company: Company, who: str, action: str, subject: str, **detail: Any
) -> None:
    """Call it in the transaction that does the thing."""
    event = Event(new_id("evt"), now(), who, action, subject, detail)
    connection.execute(_ADD, {"company": company.id, **vars(event)})


def trail(company: Company, *, limit: int | None = None, before: str | None = None) -> list[Event]:
    """Newest first."""
    query = select(audit).where(company.owns(audit)).order_by(audit.c.id.desc()).limit(limit)
    with company.database.alone() as connection:
        return [
            Event(*row[1:])
            for row in connection.execute(query.where(audit.c.id < before) if before else query)
        ]


def login() -> str:
    """Who is acting, where no credential says."""
    try:
        return getpass.getuser()
    except OSError:  # a container's user may have no name
        return "local"
