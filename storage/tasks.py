"""Each typed task that was put to a model or to Managed Agents, and who answered it."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Literal

from sqlalchemy import Boolean, Column, Connection, Float, Index, String, Table, select

from .company import Company
from .meter import Implementation
from .tables import Moment, metadata

Mode = Literal["off", "on", "shadow"]

tasks = Table(
    "tasks",
    metadata,
    Column("company", String, primary_key=True),
    Column("job", String, primary_key=True),
    Column("task", String, primary_key=True),
    Column("in_run", Boolean, nullable=False),
    Column("tag", String, nullable=False),
    Column("purpose", String, nullable=False),
    Column("mode", String, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("outcome", String, nullable=False),
    Column("answered_by", String),
    Column("managed_outcome", String),
    Column("managed_seconds", Float),
    Column("own_seconds", Float),
    Column("agreed", Boolean),
    Index("tasks_time", "company", "created_at"),
)


@dataclass
class TaskRecord:
    job: str  # these two are as in `meter.Call`
    task: str
    in_run: bool
    tag: str
    purpose: str
    mode: Mode
    created_at: datetime
    outcome: str = "unfinished"  # ok, or why not
    answered_by: Implementation | None = None
    managed_outcome: str | None = None  # None where that side was not tried
    managed_seconds: float | None = None
    own_seconds: float | None = None
    agreed: bool | None = None  # in shadow mode, where both answered

    @property
    def id(self) -> str:
        return f"{self.job} {self.task}"


def record_task(connection: Connection, company: Company, task: TaskRecord) -> None:
    row = {**vars(task), "company": company.id}
    statement = company.database.insert(tasks).values(row)
    connection.execute(statement.on_conflict_do_update(index_elements=["company", "job", "task"], set_=row))


def tasks_since(company: Company, moment: datetime) -> list[TaskRecord]:
    query = select(*(tasks.c[field.name] for field in fields(TaskRecord)))
    query = query.where(company.owns(tasks), tasks.c.created_at >= moment).order_by(tasks.c.created_at)
    with company.database.alone() as connection:
        return [TaskRecord(*row) for row in connection.execute(query)]


def unfinished_job(company: Company, tag: str, task: str) -> str | None:
    """Where a process died during this very task, outside any run."""
    same = (tasks.c.task == task) & (tasks.c.tag == tag) & (tasks.c.outcome == "unfinished")
    with company.database.alone() as connection:
        return connection.scalar(select(tasks.c.job).where(company.owns(tasks), same, ~tasks.c.in_run))
