"""What people have confirmed, rejected or marked. Each can be undone, and an undone one is kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import msgspec
from sqlalchemy import JSON, Column, Connection, Float, Index, String, Table, insert, select, update

from ..errors import NotFoundError
from ..receivables.memory import Memory
from .company import Company, owned
from .tables import Moment, metadata, new_id, now

corrections = Table(
    "corrections",
    metadata,
    Column("id", String, primary_key=True),
    Column("company", String, nullable=False),
    Column("kind", String, nullable=False),
    Column("summary", String, nullable=False),
    Column("memory", JSON, nullable=False),  # what it adds to the company's `Memory`
    Column("made_by", String, nullable=False),
    Column("made_at", Moment, nullable=False),
    Column("seconds", Float),  # of the person's time, where it was measured
    Column("undone_by", String),
    Column("undone_at", Moment),
    Index("corrections_company", "company", "id"),
)
_STANDING = (
    select(corrections.c.memory)
    .where(owned(corrections), corrections.c.undone_at.is_(None))
    .order_by(corrections.c.id)
)


@dataclass(frozen=True)
class Correction:
    id: str
    kind: str  # match, payer, reject, disputed, promised or clear
    summary: str
    made_by: str
    made_at: datetime
    seconds: float | None = None
    undone_by: str | None = None
    undone_at: datetime | None = None


@dataclass(frozen=True)
class Corrections:
    company: Company

    def memory(self, connection: Connection | None = None) -> Memory:
        if connection is None:
            with self.company.database.alone() as connection:
                return self.memory(connection)
        rows = connection.scalars(_STANDING, {"of": self.company.id})
        memory = Memory()
        for part in msgspec.convert(rows.all(), list[Memory]):
            memory.confirmations += part.confirmations
            memory.payers |= part.payers
            memory.rejected += part.rejected
            memory.marks += part.marks
        return memory

    def add(
        self,
        connection: Connection,
        kind: str,
        summary: str,
        memory: Memory,
        user: str,
        seconds: float | None,
    ) -> Correction:
        made = Correction(new_id("cor"), kind, summary, user, now(), seconds)
        row = {**vars(made), "company": self.company.id, "memory": msgspec.to_builtins(memory)}
        connection.execute(insert(corrections), row)
        return made

    def undo(self, connection: Connection, id: str, user: str) -> Correction:
        standing = self.company.has(corrections, id) & corrections.c.undone_at.is_(None)
        statement = update(corrections).where(standing).values(undone_by=user, undone_at=now())
        row = connection.execute(statement.returning(*_LISTED)).first()
        if row is None:
            raise NotFoundError(
                f"There is no correction {id!r} to undo.", f"取り消せる修正 {id!r} はありません。"
            )
        return Correction(*row)

    def list(self, limit: int | None = None) -> Sequence[Correction]:
        """Newest first."""
        query = select(*_LISTED).where(self.company.owns(corrections)).order_by(corrections.c.id.desc())
        with self.company.database.alone() as connection:
            return [Correction(*row) for row in connection.execute(query.limit(limit))]


_LISTED = [column for column in corrections.c if column.name not in ("company", "memory")]
