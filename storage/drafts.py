"""Saved reports. An identical report is the same draft; any difference is a new revision."""

import dataclasses
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct
from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    bindparam,
    delete,
    insert,
    select,
    update,
)

from ..receivables.policy import Language
from ..receivables.report import Report, Summary
from .company import Company, owned
from .evidence import Evidence, decode, encode, evidence, loader
from .owner import Owner
from .pages import Packed, unpack
from .runs import runs
from .tables import Moment, metadata, new_id, now

drafts = Table(
    "drafts",
    metadata,
    Column("id", String, primary_key=True),
    Column("company", String, nullable=False),
    Column("series", String, nullable=False),  # the same for every revision of one review
    Column("revision", Integer, nullable=False),
    Column("digest", String, nullable=False),
    Column("language", String, nullable=False),
    Column("run_id", String, nullable=False),  # the run that first saved it
    Column("packed", LargeBinary, nullable=False),
    Column("created_at", Moment, nullable=False),
    Index("drafts_company", "company", "id"),
    Index("drafts_digest", "company", "series", "digest", unique=True),
    Index("drafts_revision", "company", "series", "revision", unique=True),
)


_SAME_OR_LAST = (
    select(drafts.c.id, drafts.c.revision, drafts.c.digest)
    .where(owned(drafts), drafts.c.series == bindparam("series"))
    .order_by(drafts.c.digest != bindparam("digest"), drafts.c.revision.desc())
    .limit(1)
)
# The report holds its own pages, so that pruning the run cannot touch it.
_HAND_OVER = insert(evidence).from_select(
    ["company", "holder", "digest", "data"],
    select(evidence.c.company, bindparam("report", type_=String), evidence.c.digest, evidence.c.data).where(
        owned(evidence),
        evidence.c.holder == bindparam("run"),
        evidence.c.digest.in_(bindparam("pages", expanding=True)),
    ),
)
_RECORD = update(runs).where(owned(runs), runs.c.id == bindparam("run"))


class Saved(Struct):
    id: str
    revision: int


@dataclasses.dataclass(frozen=True)
class Draft:
    id: str
    series: str
    revision: int
    language: Language
    run_id: str
    created_at: datetime
    packed: Packed

    @property
    def summary(self) -> Summary:
        return self.packed.summary


def save(owner: Owner, series: str, digest: str, packed: Packed, language: Language) -> Saved:
    company = owner.company
    which, whose = {"series": series, "digest": digest}, {"of": company.id, "run": owner.run.id}
    with owner.write() as connection:
        # A racing run may take the revision, with this report or another. Look again until one holds.
        while True:
            row = connection.execute(_SAME_OR_LAST, which | whose).first()
            if row and row.digest == digest:
                break
            values = which | {
                "id": new_id("rep"),
                "company": company.id,
                "revision": row.revision + 1 if row else 1,
                "language": language,
                "run_id": owner.run.id,
                "packed": encode(packed),
                "created_at": now(),
            }
            if row := connection.execute(company.database.insert_new(drafts, returning=True), values).first():
                connection.execute(_HAND_OVER, whose | {"report": row.id, "pages": list(packed.digests)})
                break
        connection.execute(_RECORD, whose | {"report_id": row.id})
    return Saved(row.id, row.revision)


@dataclasses.dataclass(frozen=True)
class Drafts:
    company: Company

    def get(self, report_id: str) -> Draft:
        found = self._select(self.company.has(drafts, report_id), limit=1)
        if not found:
            raise self.company.lacks("report", "レポート", report_id)
        return found[0]

    def report(self, report_id: str, language: Language | None = None) -> Report:
        draft = self.get(report_id)
        report = unpack(draft.packed, Evidence(loader(self.company, draft.id)))
        return dataclasses.replace(
            report, id=draft.id, revision=draft.revision, language=language or draft.language
        )

    def list(
        self, *, limit: int | None = None, before: str | None = None, series: str | None = None
    ) -> Sequence[Draft]:
        """Newest first. `before` is the id that the last page ended on."""
        wanted = self.company.owns(drafts)
        if before:
            wanted &= drafts.c.id < before
        if series:
            wanted &= drafts.c.series == series
        return self._select(wanted, limit)

    def delete(self, connection: Connection, report_id: str) -> None:
        connection.execute(delete(drafts).where(self.company.has(drafts, report_id)))
        connection.execute(
            delete(evidence).where(self.company.owns(evidence), evidence.c.holder == report_id)
        )

    def _select(self, wanted: ColumnElement[bool], limit: int | None) -> Sequence[Draft]:
        with self.company.database.alone() as connection:
            rows = connection.execute(select(drafts).where(wanted).order_by(drafts.c.id.desc()).limit(limit))
            return [
                Draft(
                    r.id, r.series, r.revision, r.language, r.run_id, r.created_at, decode(r.packed, Packed)
                )
                for r in rows
            ]
