"""How recent runs ended, for working out what a success costs."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func, select

from .company import Company
from .drafts import drafts
from .runs import ACTIVE, WAITING, runs


class Ending(NamedTuple):
    job: str
    tag: str
    created_at: datetime
    seconds: float
    completed: str | None  # the task that it completed: the same for every revision of one review
    failure: str | None  # neither is set while it is still open


def endings_since(company: Company, moment: datetime) -> list[Ending]:
    """Oldest first. A run that deletes a draft is no review."""
    series = func.coalesce(drafts.c.series, runs.c.report_id).label("series")
    query = (
        select(
            runs.c.id, runs.c.asked, runs.c.created_at, runs.c.seconds, runs.c.status, runs.c.cause, series
        )
        .outerjoin(drafts, company.owns(drafts) & (drafts.c.id == runs.c.report_id))
        .where(company.owns(runs), runs.c.created_at >= moment)
        .order_by(runs.c.id)
    )
    with company.database.alone() as connection:
        return [
            Ending(
                *(row.id, row.asked.get("tag", "review"), row.created_at, row.seconds, row.series),
                None if row.series or row.status in (*ACTIVE, *WAITING) else row.cause or row.status,
            )
            for row in connection.execute(query)
            if not row.asked.get("delete")
        ]
