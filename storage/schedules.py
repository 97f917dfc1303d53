"""Reviews that start by themselves."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Column, Index, Integer, String, Table, delete, insert, select, update

from ..errors import LimitError, NotFoundError
from . import audit
from .backlog import first_of_each
from .company import Company
from .database import Database
from .tables import Moment, metadata, new_id, now

MOST = 20

schedules = Table(
    "schedules",
    metadata,
    Column("id", String, primary_key=True),
    Column("company", String, nullable=False),
    Column("cron", String, nullable=False),
    Column("asked", JSON, nullable=False),
    Column("made_by", String, nullable=False),
    Column("done_until", Moment, nullable=False),  # every tick until then was started or skipped
    Column("check_at", Moment, nullable=False),
    Column("last_run_id", String),
    Column("skipped", Integer, nullable=False),
    Index("schedules_company", "company", "id"),
    Index("schedules_check", "check_at"),
)


@dataclass(frozen=True)
class Schedule:
    id: str
    company: str
    cron: str
    asked: dict[str, Any]
    made_by: str
    done_until: datetime
    check_at: datetime
    last_run_id: str | None
    skipped: int


def to_check(database: Database, moment: datetime) -> list[Schedule]:
    """Of every company. For workers only."""
    query = first_of_each(select(schedules).where(schedules.c.check_at <= moment), MOST, schedules.c.check_at)
    with database.alone() as connection:
        return [Schedule(*row) for row in connection.execute(query)]


@dataclass(frozen=True)
class Schedules:
    company: Company

    def add(self, cron: str, asked: dict[str, Any], user: str) -> Schedule:
        schedule = Schedule(
            new_id("sch"), self.company.id, cron, asked, user, moment := now(), moment, None, 0
        )
        with self.company.database.write() as connection:
            self.company.lock(connection)
            if (
                len(connection.execute(select(schedules.c.id).where(self.company.owns(schedules))).all())
                >= MOST
            ):
                raise LimitError(f"A company has at most {MOST} schedules. Delete one first.")
            connection.execute(insert(schedules), vars(schedule))
            audit.note(connection, self.company, user, "scheduled", schedule.id, cron=cron)
        return schedule

    def list(self) -> list[Schedule]:
        query = select(schedules).where(self.company.owns(schedules)).order_by(schedules.c.id)
        with self.company.database.alone() as connection:
            return [Schedule(*row) for row in connection.execute(query)]

    def delete(self, schedule_id: str, user: str) -> None:
        with self.company.database.write() as connection:
            if not connection.execute(
                delete(schedules).where(self.company.has(schedules, schedule_id))
            ).rowcount:
                raise NotFoundError(f"There is no schedule {schedule_id!r}.")
            audit.note(connection, self.company, user, "unscheduled", schedule_id)

    def move_on(self, schedule: Schedule, **values: Any) -> None:
        """Changes nothing if another worker has dealt with this tick."""
        same = self.company.has(schedules, schedule.id) & (schedules.c.done_until == schedule.done_until)
        with self.company.database.write() as connection:
            connection.execute(update(schedules).where(same).values(values))
