"""How much of the service one company may use. The operator sets these, never the company."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import JSON, Column, Connection, Integer, String, Table, case, select

from ..receivables.policy import Checked
from ..settings import Environment, read
from .company import Company
from .tables import metadata

limits = Table(
    "limits",
    metadata,
    Column("company", String, primary_key=True),
    Column("overrides", JSON, nullable=False),
)
request_counts = Table(
    "request_counts",
    metadata,
    Column("company", String, primary_key=True),
    Column("minute", Integer, nullable=False),  # since the epoch
    Column("taken", Integer, nullable=False),
)


class _Fields(BaseModel):
    requests_per_minute: int = Field(default=3000, ge=1, le=10**8, description="over HTTP, MCP and the page")
    body_bytes: int = Field(default=2**20, ge=1024, description="of a request that is not an upload")
    upload_bytes: int = Field(default=100 * 2**20, ge=1024, description="of one upload, all its files")
    concurrent_runs: int = Field(default=200, ge=1, description="queued or running at one time")
    monthly_model_usd: Decimal = Field(default=Decimal(50), ge=0, description="model spend in a UTC month")


class Limits(_Fields, Checked):
    pass


class _Defaults(_Fields, Environment):
    pass


def default_limits() -> Limits:
    return Limits(**dict(read(_Defaults)))


@dataclass(frozen=True)
class CompanyLimits:
    company: Company
    defaults: Limits

    def get(self) -> Limits:
        with self.company.database.alone() as connection:
            return self.defaults.changed(self._overrides(connection))

    def change(self, changes: Mapping[str, Any]) -> Limits:
        """An empty value goes back to the default."""
        database = self.company.database
        with database.write() as connection:
            self.company.lock(connection)
            kept = {k: v for k, v in {**self._overrides(connection), **changes}.items() if v != ""}
            changed = self.defaults.changed(kept)
            row = {"overrides": changed.model_dump(mode="json", include=set(kept))}
            statement = database.insert(limits).values(company=self.company.id, **row)
            connection.execute(statement.on_conflict_do_update(index_elements=["company"], set_=row))
        return changed

    def _overrides(self, connection: Connection) -> dict[str, Any]:
        return connection.scalar(select(limits.c.overrides).where(self.company.owns(limits))) or {}


def take_requests(company: Company, minute: int, count: int) -> int:
    """Adds to the count that all servers share, and gives what it was before."""
    c, later = request_counts.c, request_counts.c.minute < minute
    added = {
        "minute": case((later, minute), else_=c.minute),
        "taken": case((later, count), else_=c.taken + count),
    }
    statement = company.database.insert(request_counts).values(company=company.id, minute=minute, taken=count)
    statement = statement.on_conflict_do_update(index_elements=["company"], set_=added).returning(c.taken)
    with company.database.write() as connection:
        return connection.execute(statement).scalar_one() - count
