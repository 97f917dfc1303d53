"""Every attempt at a node: what it read, what it changed and why it branched."""

import datetime as dt
from typing import Any, Literal

import msgspec
from sqlalchemy import JSON, Column, String, Table, select

from .company import Company
from .owner import Owner
from .tables import metadata, new_id

steps = Table(
    "steps",
    metadata,
    Column("company", String, primary_key=True),
    Column("run_id", String, primary_key=True),
    Column("id", String, primary_key=True),
    Column("step", JSON, nullable=False),
    info={"pruned_with": "run_id"},
)


class Failure(msgspec.Struct):
    kind: str  # the exception's class
    message: str
    traceback: str = ""


class Contact(msgspec.Struct, omit_defaults=True):
    """One use of the door to the world, and what came of it."""

    what: str
    digest: str = ""
    failure: Failure | None = None


class Step(msgspec.Struct):
    """A stored format."""

    number: int  # from 1. A retried or resumed step keeps its number.
    node: str
    started_at: dt.datetime
    seconds: float = 0
    outcome: Literal["done", "failed", "waiting"] = "done"
    goto: str = ""
    why: str = ""
    update: dict[str, Any] = {}
    contacts: list[Contact] = []
    failure: Failure | None = None


def record(owner: Owner, step: Step) -> None:
    # The token leads the id, so attempts stay in order even where two workers' clocks disagree.
    id = new_id(f"{owner.run.token:06}")
    owner.defer(steps, {"run_id": owner.run.id, "id": id, "step": msgspec.to_builtins(step)})


def steps_of(company: Company, run_id: str, skip: int = 0) -> list[Step]:
    """Oldest first."""
    query = select(steps.c.step).where(company.owns(steps), steps.c.run_id == run_id)
    with company.database.alone() as connection:
        return msgspec.convert(connection.scalars(query.order_by(steps.c.id).offset(skip)).all(), list[Step])
