"""Where a company wants to hear that a run has stopped, and each message to there."""

import base64
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import JSON, Column, Index, Integer, Row, String, Table, delete, insert, select, update

from ..errors import LimitError, NotFoundError
from . import audit
from .backlog import first_of_each
from .company import Company
from .database import Database
from .runs import ACTIVE, runs
from .tables import Moment, metadata, new_id, now

MOST = 5
_KEPT = timedelta(days=30)
_OVERLAP = timedelta(minutes=2)  # a run's time is stamped before it commits, and by another machine's clock
_BATCH = 1000

webhooks = Table(
    "webhooks",
    metadata,
    Column("id", String, primary_key=True),
    Column("company", String, nullable=False),
    Column("url", String, nullable=False),
    Column("secret", String, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("seen_until", Moment, nullable=False),  # every run that stopped before then has its delivery
    Index("webhooks_company", "company", "id"),
)
deliveries = Table(
    "webhook_deliveries",
    metadata,
    Column("id", String, primary_key=True),
    Column("company", String, nullable=False),
    Column("webhook_id", String, nullable=False),
    Column("run_id", String, nullable=False),
    Column("token", Integer, nullable=False),  # the run's: it differs each time that the run stops
    Column("payload", JSON, nullable=False),
    Column("status", String, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("next_at", Moment),
    Column("last_result", String),
    Column("created_at", Moment, nullable=False),
    Index("webhook_deliveries_event", "webhook_id", "run_id", "token", unique=True),
    Index("webhook_deliveries_next", "next_at"),
    Index("webhook_deliveries_age", "created_at"),
)


@dataclass(frozen=True)
class Webhook:
    id: str
    company: str
    url: str
    secret: str
    created_at: datetime
    seen_until: datetime


@dataclass(frozen=True)
class Delivery:
    id: str
    company: str
    webhook_id: str
    run_id: str
    token: int
    payload: dict[str, Any]
    status: Literal["pending", "delivered", "failed"]
    attempts: int
    next_at: datetime | None
    last_result: str | None
    created_at: datetime


@dataclass(frozen=True)
class Webhooks:
    company: Company

    def add(self, url: str, user: str) -> Webhook:
        secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
        hook = Webhook(new_id("whk"), self.company.id, url, secret, moment := now(), moment)
        with self.company.database.write() as connection:
            self.company.lock(connection)
            if (
                len(connection.execute(select(webhooks.c.id).where(self.company.owns(webhooks))).all())
                >= MOST
            ):
                raise LimitError(f"A company has at most {MOST} webhooks. Delete one first.")
            connection.execute(insert(webhooks), vars(hook))
            audit.note(connection, self.company, user, "added webhook", hook.id)
        return hook

    def list(self) -> list[Webhook]:
        query = select(webhooks).where(self.company.owns(webhooks)).order_by(webhooks.c.id)
        with self.company.database.alone() as connection:
            return [Webhook(*row) for row in connection.execute(query)]

    def get(self, webhook_id: str) -> Webhook:
        for hook in self.list():
            if hook.id == webhook_id:
                return hook
        raise NotFoundError(f"There is no webhook {webhook_id!r}.")

    def delete(self, webhook_id: str, user: str) -> None:
        hook = self.get(webhook_id)
        with self.company.database.write() as connection:
            connection.execute(delete(webhooks).where(self.company.has(webhooks, hook.id)))
            connection.execute(delete(deliveries).where(deliveries.c.webhook_id == hook.id))
            audit.note(connection, self.company, user, "deleted webhook", hook.id)

    def deliveries(self, webhook_id: str, limit: int, before: str | None = None) -> Sequence[Delivery]:
        """Newest first."""
        query = select(deliveries).where(deliveries.c.webhook_id == self.get(webhook_id).id)
        query = query.where(deliveries.c.id < before) if before else query
        with self.company.database.alone() as connection:
            rows = connection.execute(query.order_by(deliveries.c.id.desc()).limit(limit))
            return [Delivery(*row) for row in rows]


@dataclass(frozen=True)
class Deliveries:
    """Of every company. For workers only."""

    database: Database

    def collect(self) -> None:
        """Makes a delivery for each run that has stopped.

        They are found from the runs themselves, so a worker that dies just after a run loses no message.
        """
        told = select(deliveries.c.id).where(
            deliveries.c.webhook_id == webhooks.c.id,
            deliveries.c.run_id == runs.c.id,
            deliveries.c.token == runs.c.token,
        )
        stopped = (
            select(webhooks.c.id.label("hook"), *runs.c["id", "company", "token", "status", "report_id"])
            .add_columns(runs.c.updated_at)
            .join_from(webhooks, runs, runs.c.company == webhooks.c.company)
            .where(runs.c.updated_at >= webhooks.c.seen_until, runs.c.status.not_in(ACTIVE), ~told.exists())
        )
        safe = now() - _OVERLAP
        behind = webhooks.c.seen_until < safe - _OVERLAP
        with self.database.read() as connection:
            rows = connection.execute(stopped.limit(_BATCH)).all()
            stale = not rows and connection.scalar(select(webhooks.c.id).where(behind).limit(1))
        if rows or stale:
            with self.database.write() as connection:
                if rows:
                    connection.execute(self.database.insert_new(deliveries), [_first(row) for row in rows])
                else:
                    connection.execute(update(webhooks).where(behind).values(seen_until=safe))

    def due(self, each: int) -> list[tuple[str, str]]:
        """Ids and companies."""
        query = select(deliveries.c.id, deliveries.c.company).where(deliveries.c.next_at <= now())
        with self.database.alone() as connection:
            rows = connection.execute(first_of_each(query, each, deliveries.c.next_at))
            return [(row.id, row.company) for row in rows]

    def claim(self, delivery_id: str, hold: timedelta) -> tuple[Delivery, Webhook] | None:
        """Takes an attempt that is due. If its worker dies, the next is due after `hold`."""
        due = (deliveries.c.id == delivery_id) & (deliveries.c.next_at <= now())
        taken = update(deliveries).where(due).values(attempts=deliveries.c.attempts + 1, next_at=now() + hold)
        with self.database.write() as connection:
            if (row := connection.execute(taken.returning(deliveries)).first()) is None:
                return None
            if hook := connection.execute(select(webhooks).where(webhooks.c.id == row.webhook_id)).first():
                return Delivery(*row), Webhook(*hook)
            connection.execute(delete(deliveries).where(deliveries.c.id == delivery_id))
        return None

    def record(self, delivery: Delivery, result: str, delivered: bool, next_at: datetime | None) -> None:
        status = "delivered" if delivered else "pending" if next_at else "failed"
        mine = (deliveries.c.id == delivery.id) & (deliveries.c.attempts == delivery.attempts)
        with self.database.write() as connection:
            values = {"status": status, "last_result": result, "next_at": next_at}
            connection.execute(update(deliveries).where(mine).values(values))

    def forget_old(self) -> None:
        old = (deliveries.c.created_at < now() - _KEPT) & deliveries.c.next_at.is_(None)
        with self.database.write() as connection:
            connection.execute(delete(deliveries).where(old))


def _first(run: Row[*tuple[Any, ...]]) -> dict[str, Any]:
    data = {"company": run.company, "run_id": run.id, "status": run.status, "report_id": run.report_id}
    payload = {"type": f"run.{run.status}", "timestamp": run.updated_at.isoformat(), "data": data}
    return vars(
        Delivery(
            new_id("msg"), run.company, run.hook, run.id, run.token, payload, "pending", 0, now(), None, now()
        )
    )
