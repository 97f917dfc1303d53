"""Runs: what was asked, where each stands, and who owns it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import (
    JSON,
    BindParameter,
    Boolean,
    Column,
    ColumnElement,
    Float,
    Index,
    Integer,
    String,
    Table,
    and_,
    bindparam,
    or_,
    select,
    update,
)

from ..errors import ConflictError
from . import audit
from .company import Company, owned
from .database import Database
from .tables import Moment, metadata, new_id, now, storable

Status = Literal[
    "queued", "running", "saved", "needs_input", "needs_approval", "sent", "refused", "cancelled", "failed"
]
ACTIVE: tuple[Status, ...] = ("queued", "running")
WAITING: tuple[Status, ...] = ("needs_input", "needs_approval")

runs = Table(
    "runs",
    metadata,
    Column("id", String, primary_key=True),
    Column("company", String, nullable=False),
    Column("key", String),
    Column("fingerprint", String, nullable=False),
    Column("asked", JSON, nullable=False),
    Column("asked_by", String, nullable=False),
    Column("status", String, nullable=False),
    Column("language", String),
    Column("question", JSON(none_as_null=True)),
    Column("waiting_on", String),  # the interrupt that `question` and `answer` belong to
    Column("answer", JSON(none_as_null=True)),
    Column("error", String),
    Column("cause", String),  # of a failure: the node and the kind of error
    Column("report_id", String),
    Column("token", Integer, nullable=False),
    Column("lease_until", Moment),
    Column("seconds", Float, nullable=False),  # spent running, not waiting
    Column("pruned", Boolean, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Index("runs_key", "company", "key", unique=True),
    Index("runs_company", "company", "id"),
    Index("runs_status", "status", "lease_until"),
)


@dataclass(frozen=True)
class Run:
    id: str
    company: str
    key: str | None
    fingerprint: str
    asked: dict[str, Any]
    asked_by: str
    status: Status
    language: Literal["en", "ja"] | None
    question: dict[str, Any] | None
    waiting_on: str | None
    answer: dict[str, Any] | None
    error: str | None
    cause: str | None
    report_id: str | None
    token: int
    lease_until: datetime | None
    seconds: float
    pruned: bool
    created_at: datetime
    updated_at: datetime

    @property
    def claimable(self) -> bool:
        return self.status == "queued" or (self.status == "running" and (self.lease_until or now()) < now())


def claimable(moment: datetime | BindParameter[datetime]) -> ColumnElement[bool]:
    return or_(runs.c.status == "queued", and_(runs.c.status == "running", runs.c.lease_until < moment))


_ONE = owned(runs) & (runs.c.id == bindparam("run"))
_GET = select(runs).where(_ONE)
_CLAIM = (
    update(runs)
    .where(_ONE, claimable(bindparam("now", type_=Moment)))
    .values(status="running", token=runs.c.token + 1)
    .returning(runs)
)


def companies_with_runs(database: Database) -> list[str]:
    with database.alone() as connection:
        return list(connection.scalars(select(runs.c.company).distinct()))


@dataclass(frozen=True)
class Runs:
    company: Company

    def start(self, asked: dict[str, Any], fingerprint: str, key: str | None, user: str) -> Run:
        """A new queued run, or the one that this key started before."""
        database, moment = self.company.database, now()
        values = {
            "id": new_id("run"),
            "company": self.company.id,
            "key": key,
            "fingerprint": fingerprint,
            "asked": asked,
            "asked_by": user,
            "status": "queued",
            "token": 0,
            "seconds": 0,
            "pruned": False,
            "created_at": moment,
            "updated_at": moment,
        }
        with database.write() as connection:
            row = connection.execute(database.insert_new(runs, returning=True), values).first()
            if row:
                audit.note(connection, self.company, user, "asked", row.id, request=asked.get("request", ""))
            else:
                row = connection.execute(select(runs).where(self.company.owns(runs), runs.c.key == key)).one()
        run = Run(*row)
        if run.fingerprint != fingerprint:
            raise ConflictError(
                f"The key {key!r} was used for another request ({run.id}). Use a new key.",
                f"キー {key!r} は別の依頼（{run.id}）に使われています。新しいキーを指定してください。",
            )
        return run

    def get(self, run_id: str) -> Run:
        with self.company.database.alone() as connection:
            row = connection.execute(_GET, {"of": self.company.id, "run": storable(run_id)}).first()
        if row is None:
            raise self.company.lacks("run", "実行", run_id)
        return Run(*row)

    def list(
        self, *, limit: int | None = None, before: str | None = None, status: Status | None = None
    ) -> list[Run]:
        """Newest first. `before` is the id that the last page ended on."""
        query = select(runs).where(self.company.owns(runs)).order_by(runs.c.id.desc()).limit(limit)
        if before:
            query = query.where(runs.c.id < before)
        if status:
            query = query.where(runs.c.status == status)
        with self.company.database.alone() as connection:
            return [Run(*row) for row in connection.execute(query)]

    def claim(self, run_id: str, lease: timedelta) -> Run | None:
        """Takes the run if nobody owns it. The rising token shuts out any earlier owner."""
        moment = now()
        values = {"of": self.company.id, "run": storable(run_id), "now": moment}
        with self.company.database.alone() as connection:
            row = connection.execute(
                _CLAIM, values | {"updated_at": moment, "lease_until": moment + lease}
            ).first()
        return Run(*row) if row else None

    def answer(self, run: Run, answer: dict[str, Any]) -> Run:
        """Queues a waiting run with its answer. Of two answers to one question, only the first counts."""
        unanswered = and_(runs.c.status.in_(WAITING), runs.c.waiting_on == run.waiting_on)
        answered = self._change(
            run.id, unanswered, (answer["by"], "answered"), status="queued", answer=answer
        )
        if answered is None:
            raise ConflictError(
                f"Run {run.id} is not waiting for this answer.", f"実行 {run.id} は回答待ちではありません。"
            )
        return answered

    def retry(self, run_id: str) -> Run:
        """Queues a run that stopped on an error. Any other run is returned as it stands."""
        stopped = and_(runs.c.status.in_(("failed", "refused")), runs.c.cause.is_not(None), ~runs.c.pruned)
        return self._change(run_id, stopped, status="queued") or self.get(run_id)

    def cancel(self, run_id: str, user: str) -> Run:
        """Stops a run that has not ended. Its owner, if it has one, can write nothing more."""
        unfinished = runs.c.status.in_((*ACTIVE, *WAITING))
        values = {"status": "cancelled", "token": runs.c.token + 1, "question": None, "lease_until": None}
        return self._change(run_id, unfinished, (user, "cancelled"), **values) or self.get(run_id)

    def _change(
        self,
        run_id: str,
        condition: ColumnElement[bool],
        event: tuple[str, str] | None = None,
        /,
        **values: Any,
    ) -> Run | None:
        statement = (
            update(runs).where(self.company.has(runs, run_id), condition).values(updated_at=now(), **values)
        )
        database = self.company.database
        with database.write() if event else database.alone() as connection:
            row = connection.execute(statement.returning(runs)).first()
            if row and event:
                audit.note(connection, self.company, *event, run_id)
        return Run(*row) if row else None
