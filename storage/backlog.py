"""What the service needs to know about unfinished runs."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam, func, or_, select, text

from .company import Company
from .database import Database
from .runs import ACTIVE, claimable, runs
from .tables import Moment, now

_COMPANY_OF = select(runs.c.company).where(runs.c.id == bindparam("run"))
# A row's `xmax` is the transaction that has it locked.
_EVICT = text("""
    SELECT pg_terminate_backend(session.pid)
    FROM runs JOIN pg_stat_activity AS session ON session.backend_xid = runs.xmax
    WHERE runs.status = 'running' AND runs.id = ANY(:ids) AND runs.lease_until < :now
      AND session.wait_event_type = 'Client' AND session.state_change < now() - :silence
""").bindparams(bindparam("now", type_=Moment))


class Unowned(NamedTuple):
    id: str
    company: str
    token: int


def company_of(database: Database, run_id: str) -> str | None:
    """For workers only: a job holds nothing but a run's id."""
    with database.alone() as connection:
        return connection.scalar(_COMPANY_OF, {"run": run_id})


def unowned_by_company(database: Database, users: Sequence[str], each: int) -> list[Unowned]:
    """Runs that nobody is advancing, asked or answered by a user with one of these prefixes."""
    names = (runs.c.asked_by, runs.c.answer["by"].as_string())
    theirs = or_(*(name.startswith(prefix) for name in names for prefix in users))
    query = select(runs.c.id, runs.c.company, runs.c.token).where(claimable(now()), theirs)
    # Those whose worker died come before those that are waiting their turn.
    query = first_of_each(query, each, runs.c.status.desc(), runs.c.updated_at)
    with database.alone() as connection:
        return [Unowned(*row) for row in connection.execute(query)]


def evict_silent(database: Database, run_ids: Sequence[str], silence: timedelta) -> None:
    """Ends the sessions that hold these runs' rows locked, past their lease, while their owner says nothing.

    PostgreSQL's own idle timeout misses a worker that was paused in the middle of a batch of statements.
    """
    if run_ids and not database.is_sqlite:
        with database.alone() as connection:
            connection.execute(_EVICT, {"ids": list(run_ids), "silence": silence, "now": now()})


def first_of_each(query: Select[*tuple[Any, ...]], each: int, *order: ColumnElement[Any]) -> Select[Any]:
    """The first rows of every company, so that one company's backlog cannot hide another's."""
    place = func.row_number().over(partition_by=query.selected_columns.company, order_by=order)
    ranked = query.add_columns(place.label("place")).subquery()
    return select(*list(ranked.c)[:-1]).where(ranked.c.place <= each)


def count_active(company: Company, key_prefix: str | None = None) -> int:
    query = select(func.count()).where(company.owns(runs), runs.c.status.in_(ACTIVE))
    if key_prefix:
        query = query.where(runs.c.key.startswith(key_prefix, autoescape=True))
    with company.database.alone() as connection:
        return connection.execute(query).scalar_one()


def key_is_used(company: Company, key: str) -> bool:
    with company.database.alone() as connection:
        return bool(connection.scalar(select(runs.c.id).where(company.owns(runs), runs.c.key == key)))
