"""The outbox: every approved reminder, and what became of it."""

import datetime as dt
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Date,
    Index,
    Integer,
    String,
    Table,
    bindparam,
    case,
    exists,
    func,
    insert,
    select,
    update,
)

from ..receivables.customers import name_key
from ..receivables.policy import Language, Policy
from . import audit
from .company import Company, local_date, owned
from .runs import runs
from .tables import Moment, metadata, new_id, now, storable

# withheld: the check before sending stopped it. dropped: the approver did.
MessageStatus = Literal["queued", "sending", "sent", "unknown", "failed", "withheld", "dropped", "cancelled"]

outbox = Table(
    "outbox",
    metadata,
    Column("id", String, primary_key=True),
    Column("company", String, nullable=False),
    Column("run_id", String, nullable=False),
    Column("number", Integer, nullable=False),  # the reminder's id within its run
    Column("customer_key", String, nullable=False),
    Column("name_key", String, nullable=False),
    Column("customer", String, nullable=False),
    Column("recipients", JSON, nullable=False),
    Column("language", String, nullable=False),
    Column("subject", String, nullable=False),
    Column("body", String, nullable=False),
    Column("edited", Boolean, nullable=False),
    Column("demo", Boolean, nullable=False),
    Column("approved_by", String, nullable=False),
    Column("status", String, nullable=False),
    Column("reason", String, nullable=False),
    Column("detail", String, nullable=False),
    # Of the last attempt.
    Column("channel", String),
    Column("token", Integer),  # the run's, so that an attempt is known to be over once its owner is gone
    Column("tried_at", Moment),
    Column("tried_on", Date),  # by the run's calendar, which may be a stand-in
    Index("outbox_company", "company", "id"),
    Index("outbox_reminder", "company", "run_id", "number", unique=True),
    Index("outbox_customer", "company", "customer_key"),
    Index("outbox_name", "company", "name_key"),
)
_GONE = select(outbox.c.customer_key, outbox.c.name_key, outbox.c.tried_at, outbox.c.tried_on).where(
    owned(outbox), outbox.c.demo == bindparam("demo"), outbox.c.status.in_(("sending", "sent", "unknown"))
)
_GONE_TO_ONE = _GONE.where(outbox.c.customer_key == bindparam("key")).union_all(
    _GONE.where(outbox.c.name_key == bindparam("name"))
)
_MOVE = (
    update(outbox)
    .where(owned(outbox), outbox.c.id == bindparam("message"))
    .returning(*outbox.c["run_id", "customer", "recipients", "channel", "reason"])
)
_ONLY_FROM = bindparam("only_from", type_=String, expanding=True)
_MOVE_AS_WRITTEN = _MOVE.where(outbox.c.status.in_(_ONLY_FROM))


@dataclass(frozen=True)
class Message:
    id: str
    run_id: str
    number: int
    customer: str
    recipients: list[str]
    language: Language
    subject: str
    body: str
    edited: bool
    demo: bool
    approved_by: str
    status: MessageStatus
    reason: str
    detail: str
    channel: Literal["file", "smtp", "post"] | None
    tried_at: dt.datetime | None


@dataclass(frozen=True)
class Gap:
    """Which earlier reminders stand in the way of a new one."""

    policy: Policy
    today: dt.date
    stand_in: bool  # today is not the clock's
    demo: bool
    begun: dt.datetime  # when the run was asked for. Any reminder since counts, however short the gap.


class Reminded(Struct):
    """When customers were last reminded, within the gap. A stored format."""

    by_key: dict[str, dt.date]
    by_name: dict[str, dt.date]

    def last(self, key: str, name: str) -> dt.date | None:
        """Books may gain or lose their customer ids between two reviews. Then the name decides."""
        if key.startswith("name:"):
            return self.by_name.get(name_key(name))
        return self.by_key.get(key) or self.by_key.get(f"name:{name_key(name)}")


def _status() -> ColumnElement[Any]:
    """A process that is killed or cancelled records nothing more, so its run's row has to say so."""
    run = exists().where(runs.c.id == outbox.c.run_id).correlate(outbox)
    owned = run.where(runs.c.token == outbox.c.token, runs.c.status == "running", runs.c.lease_until >= now())
    return case(
        ((outbox.c.status == "sending") & ~owned, "unknown"),
        ((outbox.c.status == "queued") & run.where(runs.c.status == "cancelled"), "cancelled"),
        else_=outbox.c.status,
    )


@dataclass(frozen=True)
class Outbox:
    company: Company

    def get(self, id: str) -> Message:
        if not (found := self._select(self.company.has(outbox, id), 1)):
            raise self.company.lacks("message", "メッセージ", id)
        return found[0]

    def list(
        self,
        *,
        limit: int | None = None,
        before: str | None = None,
        status: MessageStatus | None = None,
        run_id: str | None = None,
        numbers: range | None = None,
    ) -> Sequence[Message]:
        """Newest first. `before` is the id that the last page ended on."""
        wanted = self.company.owns(outbox)
        if before:
            wanted &= outbox.c.id < storable(before)
        if status:
            wanted &= _status() == status
        if run_id:
            wanted &= outbox.c.run_id == storable(run_id)
        if numbers is not None:
            wanted &= outbox.c.number.between(numbers.start, numbers.stop - 1)
        return self._select(wanted, limit)

    def counts(self, run_id: str) -> dict[MessageStatus, int]:
        """Of a run's mails. Its letters are left out."""
        mails = self._of(run_id) & outbox.c.channel.is_distinct_from("post")
        each = select(_status().label("status")).where(mails).subquery()
        with self.company.database.alone() as connection:
            rows = connection.execute(select(each.c.status, func.count()).group_by(each.c.status))
            return dict(sorted((status, count) for status, count in rows))

    def numbers(self, connection: Connection, run_id: str) -> set[int]:
        return set(connection.scalars(select(outbox.c.number).where(self._of(run_id))))

    def reminded(self, connection: Connection, gap: Gap, customer: tuple[str, str] | None = None) -> Reminded:
        """Of everyone, or of one customer's key and name. A mail that may have gone counts."""
        c, first = outbox.c, gap.today - dt.timedelta(gap.policy.reminder_gap_days - 1)
        whose = {"of": self.company.id, "demo": gap.demo}
        if customer:
            named = {"key": storable(customer[0]), "name": storable(name_key(customer[1]))}
            rows = connection.execute(_GONE_TO_ONE, whose | named).all()
        else:
            early = dt.datetime.combine(first - dt.timedelta(1), dt.time(), dt.UTC)
            lately = c.tried_on >= first if gap.stand_in else c.tried_at >= early
            rows = connection.execute(_GONE.where(lately | (c.tried_at >= gap.begun)), whose).all()
        found = Reminded({}, {})
        for key, name, moment, day in sorted(rows, key=lambda row: row.tried_at):
            day = day if gap.stand_in else local_date(gap.policy, moment)
            if day >= first or moment >= gap.begun:
                found.by_key[key] = found.by_name[name] = day
        return found

    def add(self, connection: Connection, rows: Sequence[dict[str, Any]]) -> Sequence[str]:
        """Their ids, which fall as the rows go on: a list that is newest first shows them in order."""
        ids = sorted((new_id("msg") for _ in rows), reverse=True)
        values = [
            {name: storable(value) if isinstance(value, str) else value for name, value in row.items()}
            | {"id": id, "company": self.company.id, "name_key": storable(name_key(row["customer"]))}
            for id, row in zip(ids, rows, strict=True)
        ]
        if values:
            connection.execute(insert(outbox).values(reason="", detail=""), values)
        return ids

    def move(
        self, connection: Connection, id: str, only_from: Collection[str], who: str | None, **values: Any
    ) -> bool:
        """Changes a message if it is still as the caller found it. With `who`, the audit trail says so."""
        values |= {"reason": values.get("reason", ""), "detail": storable(values.get("detail", ""))[:500]}
        # Only a person asks whether an attempt is over. Its owner goes by what was written.
        statement = _MOVE.where(_status().in_(_ONLY_FROM)) if "unknown" in only_from else _MOVE_AS_WRITTEN
        which = {"of": self.company.id, "message": id, "only_from": list(only_from)}
        row = connection.execute(statement, values | which).mappings().first()
        if row and who:
            audit.note(connection, self.company, who, values["status"], id, **row)
        return row is not None

    def _of(self, run_id: str) -> ColumnElement[bool]:
        return self.company.owns(outbox) & (outbox.c.run_id == run_id)

    def _select(self, wanted: ColumnElement[bool], limit: int | None) -> Sequence[Message]:
        columns = [_status() if name == "status" else outbox.c[name] for name in Message.__match_args__]
        query = select(*columns).where(wanted).order_by(outbox.c.id.desc()).limit(limit)
        with self.company.database.alone() as connection:
            return [Message(*row) for row in connection.execute(query)]
