"""What models have said, kept so that nothing is paid for twice. Any row here may be pruned."""

from collections.abc import Mapping, Sequence
from itertools import batched

from sqlalchemy import Column, Connection, LargeBinary, String, Table, select

from .company import Company
from .tables import Moment, metadata, now, storable

replies = Table(
    "replies",
    metadata,
    Column("company", String, primary_key=True),
    Column("id", String, primary_key=True),  # of the call, or of a task whose two answers differed
    Column("run_id", String),
    Column("text", String, nullable=False),
    Column("created_at", Moment, nullable=False),
    info={"pruned_with": "run_id", "pruned_by": "created_at"},
)

verdicts = Table(
    "verdicts",
    metadata,
    Column("company", String, primary_key=True),
    Column("digest", String, primary_key=True),  # of the evidence, the model and the prompt
    Column("run_id", String, nullable=False),
    Column("rulings", LargeBinary, nullable=False),
    Column("created_at", Moment, nullable=False),
    info={"pruned_by": "created_at"},
)


def keep_reply(connection: Connection, company: Company, id: str, run_id: str | None, text: str) -> None:
    row = {"company": company.id, "id": id, "run_id": run_id, "text": storable(text), "created_at": now()}
    connection.execute(company.database.insert_new(replies), row)


def reply_to(company: Company, id: str) -> str | None:
    with company.database.alone() as connection:
        return connection.scalar(select(replies.c.text).where(company.has(replies, id)))


def keep_verdicts(connection: Connection, company: Company, run_id: str, kept: Mapping[str, bytes]) -> None:
    statement = company.database.insert(verdicts)
    newer = {name: statement.excluded[name] for name in ("run_id", "rulings", "created_at")}
    # In one order, so that two runs of a company cannot lock each other out.
    rows = [
        {"company": company.id, "digest": digest, "run_id": run_id, "rulings": rulings, "created_at": now()}
        for digest, rulings in sorted(kept.items())
    ]
    connection.execute(
        statement.on_conflict_do_update(index_elements=["company", "digest"], set_=newer), rows
    )


def kept_verdicts(company: Company, digests: Sequence[str]) -> dict[str, bytes]:
    query = select(verdicts.c.digest, verdicts.c.rulings).where(company.owns(verdicts))
    with company.database.alone() as connection:
        return {
            digest: rulings
            for some in batched(digests, 5000, strict=False)
            for digest, rulings in connection.execute(query.where(verdicts.c.digest.in_(some)))
        }
