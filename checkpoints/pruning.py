"""Pruning old runs, and erasing a company."""

from datetime import datetime
from itertools import batched

from sqlalchemy import delete, select, update

from ..errors import DuegraphError
from ..storage.company import Company
from ..storage.database import Database
from ..storage.runs import ACTIVE, WAITING, runs
from ..storage.schema import every_table
from .savers import delete_checkpoints

_AT_ONCE = 500


def prune(company: Company, before: datetime) -> int:
    """Drops the checkpoints, steps and evidence of runs that ended before then, and returns how many.

    A run's row stays, so that its key still gives its result. Reports hold their own pages.
    """
    ended = company.owns(runs) & runs.c.status.not_in((*ACTIVE, *WAITING)) & (runs.c.updated_at < before)
    some = select(runs.c.id).where(ended, ~runs.c.pruned).limit(_AT_ONCE)
    marking = update(runs).where(ended, runs.c.id.in_(some)).values(pruned=True).returning(runs.c.id)
    count = 0
    while True:
        with company.database.write() as connection:
            ids = list(connection.scalars(marking))
            delete_checkpoints(connection, ids)
            for table in every_table():
                if name := str(table.info.get("pruned_with", "")):
                    connection.execute(delete(table).where(company.owns(table), table.c[name].in_(ids)))
                if time := str(table.info.get("pruned_by", "")):
                    old = company.owns(table) & (table.c[time] < before)
                    connection.execute(delete(table).where(old & table.c[name].is_(None) if name else old))
        count += len(ids)
        if len(ids) < _AT_ONCE:
            return count


def erase(company: Company) -> int:
    """Deletes every row of the company, and returns how many. A run in progress can write nothing more."""
    with company.database.write() as connection:
        ids = list(connection.scalars(delete(runs).where(company.owns(runs)).returning(runs.c.id)))
        for some in batched(ids, _AT_ONCE, strict=False):
            delete_checkpoints(connection, list(some))
        rows = sum(
            connection.execute(delete(table).where(company.owns(table))).rowcount for table in every_table()
        )
    if company.database.is_sqlite:
        _scrub(company.database)
    return len(ids) + rows


def _scrub(database: Database) -> None:
    """Deleted rows linger in free pages and in the write-ahead log, until the file is written afresh."""
    with database.engine.connect() as connection:
        connection.exec_driver_sql("VACUUM")
        if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
            raise DuegraphError(
                "The rows are deleted, but a reader kept their bytes in the log. Erase again."
            )
