"""The meter: every attempt at a model call, failed ones too. It holds no prompt and no reply."""

from dataclasses import dataclass, fields
from datetime import datetime
from decimal import Decimal
from typing import Literal, TypedDict

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Dialect,
    Float,
    Index,
    Integer,
    String,
    Table,
    TypeDecorator,
    func,
    select,
)

from .company import Company
from .tables import Moment, metadata

Implementation = Literal["own", "managed"]

_PLACES = 12


class Dollars(TypeDecorator[Decimal]):
    """Whole trillionths, since SQLite has no exact decimals and a token costs a fraction of a millionth."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: Decimal | None, dialect: Dialect) -> int | None:
        return None if value is None else round(value.scaleb(_PLACES))

    def process_result_value(self, value: int | None, dialect: Dialect) -> Decimal | None:
        return None if value is None else Decimal(value).scaleb(-_PLACES)


calls = Table(
    "calls",
    metadata,
    Column("id", String, primary_key=True),
    Column("company", String, nullable=False),
    Column("job", String, nullable=False),
    Column("step", Integer),
    Column("task", String, nullable=False),
    Column("tag", String, nullable=False),
    Column("purpose", String, nullable=False),
    Column("implementation", String, nullable=False),
    Column("model", String, nullable=False),
    Column("held_tokens", BigInteger, nullable=False),
    Column("held_cost", Dollars),
    Column("created_at", Moment, nullable=False),
    Column("outcome", String, nullable=False),
    Column("input_tokens", BigInteger),
    Column("cached_tokens", BigInteger),
    Column("output_tokens", BigInteger),
    Column("thinking_tokens", BigInteger),
    Column("seconds", Float),
    Column("cost", Dollars),
    Column("interaction_id", String),
    Index("calls_job", "company", "job"),
    Index("calls_time", "company", "created_at"),
)


@dataclass
class Call:
    """One attempt. None means unknown, which is not zero."""

    id: str
    job: str  # the run's id, or that of a task outside any run
    step: int | None
    task: str  # a digest of what was asked
    tag: str
    purpose: str  # understand, judge, repair, or the name of a user's task
    implementation: Implementation
    model: str
    # The most it could use. It counts against limits for as long as the real figure is unknown.
    held_tokens: int
    held_cost: Decimal | None
    created_at: datetime
    outcome: str = "unfinished"  # ok, or why not. One that a crash cut off stays unfinished.
    input_tokens: int | None = None  # cached ones included
    cached_tokens: int | None = None
    output_tokens: int | None = None  # thinking included
    thinking_tokens: int | None = None
    seconds: float | None = None
    cost: Decimal | None = None
    interaction_id: str | None = None

    @property
    def counted_tokens(self) -> int:
        if self.input_tokens is None or self.output_tokens is None:
            return self.held_tokens
        return self.input_tokens + self.output_tokens

    @property
    def counted_cost(self) -> Decimal:
        return self.held_cost or Decimal(0) if self.cost is None else self.cost


class Usage(TypedDict):
    """None means unknown, which is not zero."""

    model_calls: int
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: str | None


def no_usage() -> Usage:
    return {"model_calls": 0, "input_tokens": 0, "output_tokens": 0, "cost_usd": "0"}


def usage_of(company: Company, run_id: str) -> Usage:
    made = calls_of(company, run_id)
    return {
        "model_calls": len(made),
        "input_tokens": known_sum([call.input_tokens for call in made]),
        "output_tokens": known_sum([call.output_tokens for call in made]),
        "cost_usd": in_dollars(known_sum([call.cost for call in made])),
    }


def known_sum[T: (int, Decimal)](values: list[T | None]) -> T | Literal[0] | None:
    """Unknown if any part is."""
    known = [value for value in values if value is not None]
    return sum(known) if len(known) == len(values) else None


def in_dollars(amount: Decimal | int | None) -> str | None:
    return None if amount is None else f"{round(Decimal(amount), 9).normalize():f}"


def record_call(connection: Connection, company: Company, call: Call) -> None:
    row = {**vars(call), "company": company.id}
    connection.execute(
        company.database.insert(calls).values(row).on_conflict_do_update(index_elements=["id"], set_=row)
    )


def calls_of(company: Company, run_id: str) -> list[Call]:
    """Oldest first."""
    return _calls(company, calls.c.job == run_id)


def calls_since(company: Company, moment: datetime) -> list[Call]:
    return _calls(company, calls.c.created_at >= moment)


def spent_since(company: Company, moment: datetime) -> Decimal:
    """For enforcing a limit, so an attempt of unknown usage counts as the most it could have cost."""
    spent = func.sum(func.coalesce(calls.c.cost, calls.c.held_cost), type_=Dollars)
    with company.database.alone() as connection:
        query = select(spent).where(company.owns(calls), calls.c.created_at >= moment)
        return connection.scalar(query) or Decimal(0)


def _calls(company: Company, wanted: ColumnElement[bool]) -> list[Call]:
    query = select(*(calls.c[field.name] for field in fields(Call))).where(company.owns(calls), wanted)
    with company.database.alone() as connection:
        return [Call(*row) for row in connection.execute(query.order_by(calls.c.id))]
