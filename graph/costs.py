"""The meter's figures, and typed tasks of the caller's own."""

import datetime as dt
from collections.abc import Callable
from decimal import Decimal
from typing import Any, TypedDict, get_args

import msgspec
from pydantic import BaseModel, ValidationError

from ..errors import InputError
from ..nodes.order import Order
from ..settings import read
from ..storage.corrections import Corrections
from ..storage.meter import calls_since
from ..storage.tables import new_id, now
from .desk import Desk
lazy from ..judgment import costs, managed
lazy from ..judgment.caller import Caller, Line
lazy from ..judgment.limits import Limits
lazy from ..judgment.meter import Meter
lazy from ..judgment.task import Task
lazy from ..storage.endings import endings_since
lazy from ..storage.replies import reply_to
lazy from ..storage.tasks import Mode, tasks_since, unfinished_job

LONGEST_DAYS = 3660


class Disagreement(TypedDict):
    job: str  # a run's id, or that of a task outside any run
    tag: str
    purpose: str
    created_at: str
    differences: dict[str, Any] | None  # the managed answer, then our own; None once pruned


class Costs(Desk):
    def costs(
        self,
        *,
        days: int = 30,
        tag: str | None = None,
        runtime_usd_per_hour: Decimal | str | None = None,
        people_usd_per_hour: Decimal | str | None = None,
        minutes_per_correction: Decimal | str | None = None,
    ) -> costs.CostReport:
        """What the last so many days' work cost. A rate that is not given comes from the environment."""
        since, rates = (
            _since(days),
            _rates(
                runtime_usd_per_hour=runtime_usd_per_hour,
                people_usd_per_hour=people_usd_per_hour,
                minutes_per_correction=minutes_per_correction,
            ),
        )
        tasks, reviews = tasks_since(self.company, since), endings_since(self.company, since)
        endings = [*reviews, *(costs.ending_of(task) for task in tasks if not task.in_run)]
        work = costs.Work(endings, calls_since(self.company, since), tasks)
        # Corrections have no tag: they are made to reviews.
        reviewed = tag is None or any(review.tag == tag for review in reviews)
        made = [c.seconds for c in Corrections(self.company).list() if reviewed and c.made_at >= since]
        work = work if tag is None else work.tagged(tag)
        tagged = {
            name: work.tagged(name) for name in sorted({row.tag for row in (*work.endings, *work.calls)})
        }
        overall = costs.figures(work, tag)
        return {
            "since": since.isoformat(timespec="seconds"),
            **overall,
            **costs.totals(overall, made, rates),
            "tags": [costs.figures(part, name) for name, part in tagged.items()],
            "jumps": [
                jump for name, part in tagged.items() for jump in costs.jumps(part, name, rates.jump_ratio)
            ],
        }

    def disagreements(self, *, days: int = 30, tag: str | None = None) -> list[Disagreement]:
        """Where Managed Agents and our own side answered differently in shadow mode, oldest first."""
        return [
            {
                "job": task.job,
                "tag": task.tag,
                "purpose": task.purpose,
                "created_at": task.created_at.isoformat(timespec="seconds"),
                "differences": msgspec.json.decode(reply_to(self.company, task.id) or "null"),
            }
            for task in tasks_since(self.company, _since(days))
            if task.agreed is False and tag in (None, task.tag)
        ]

    def delegate[T: BaseModel](
        self, task: Task[T], fallback: Callable[[Caller], T], *, mode: Mode = "on", tag: str | None = None
    ) -> managed.Delegated[T]:
        """Puts a task to Managed Agents, and to `fallback` if they fail. It is metered under `tag`.

        Called again after a crash, it reattaches to the interaction that it had started.
        """
        if mode not in get_args(Mode):
            raise InputError(f"mode is off, on or shadow, not {mode!r}.")
        company, resources = self.company, self.engine.resources
        tag = Order().changed({"tag": tag or task.name}).tag
        job = unfinished_job(company, tag, task.digest) or new_id("task")
        meter = Meter(
            company, read(Limits), tag, job, company.database.write, None, resources.allowance(company)
        )
        try:
            return managed.delegate(task, fallback, Line(resources.model, meter), mode)
        finally:
            meter.abandoned.set()


def _since(days: int) -> dt.datetime:
    if not 1 <= days <= LONGEST_DAYS:
        raise InputError(f"days is from 1 to {LONGEST_DAYS}, not {days}.")
    return now() - dt.timedelta(days)


def _rates(**given: Any) -> costs.Rates:
    given = {name: value for name, value in given.items() if value is not None}
    try:
        return costs.Rates(**(dict(read(costs.Rates)) | given))
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['loc'][0]} cannot be {first['input']!r}: {first['msg']}.") from None
