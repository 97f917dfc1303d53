"""What a success costs: all attempts over completed tasks. Unknown stays unknown, as None."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, TypedDict, get_args

from pydantic import Field

from ..settings import Environment
from ..storage.endings import Ending
from ..storage.meter import Call, in_dollars, known_sum
from ..storage.tasks import TaskRecord

_FEWEST_BEFORE = 3
_MOST_RECENT = 20

Measure = Literal[
    "cost_per_success_usd", "calls_per_task", "fallback_rate", "managed_time_ratio", "managed_cost_ratio"
]


class Rates(Environment):
    runtime_usd_per_hour: Decimal | None = Field(default=None, ge=0, le=10**6)
    people_usd_per_hour: Decimal | None = Field(default=None, ge=0, le=10**6)
    minutes_per_correction: Decimal | None = Field(default=None, ge=0, le=10**4)
    jump_ratio: float = Field(default=2, gt=1)


class Figures(TypedDict):
    tag: str | None  # None: all of them
    completed: int
    failed: int
    open: int
    completion_rate: float | None
    failures: dict[str, int]
    model_calls: int
    failed_calls: dict[str, int]
    calls_per_task: float | None
    input_tokens: int | None
    cached_tokens: int | None
    output_tokens: int | None
    thinking_tokens: int | None
    cost_usd: str | None
    known_cost_usd: str | None  # of the calls whose cost is known
    unknown_calls: int
    cost_per_success_usd: str | None
    fallback_rate: float | None
    managed_time_ratio: float | None
    managed_cost_ratio: float | None
    shadowed: int
    disagreements: int
    running_seconds: float


class Jump(TypedDict):
    tag: str
    measure: Measure
    before: float
    recent: float
    recent_tasks: int


class Totals(TypedDict):
    """Model, running and people's costs, kept apart and added up."""

    running_usd: str | None
    corrections: int
    correction_seconds: float | None
    corrections_usd: str | None
    total_usd: str | None
    total_per_success_usd: str | None


class CostReport(Figures, Totals):
    since: str
    tags: list[Figures]
    jumps: list[Jump]


@dataclass
class Work:
    endings: list[Ending]
    calls: list[Call]
    tasks: list[TaskRecord]

    def tagged(self, tag: str) -> Work:
        endings, calls = [e for e in self.endings if e.tag == tag], [c for c in self.calls if c.tag == tag]
        return Work(endings, calls, [task for task in self.tasks if task.tag == tag])

    def of(self, endings: list[Ending]) -> Work:
        jobs = {ending.job for ending in endings}
        return Work(
            endings, [c for c in self.calls if c.job in jobs], [t for t in self.tasks if t.job in jobs]
        )


def ending_of(task: TaskRecord) -> Ending:
    """For a task outside any run."""
    parts = task.managed_seconds or 0, task.own_seconds or 0
    failure = None if task.outcome in ("ok", "unfinished") else task.outcome
    completed = task.job if task.outcome == "ok" else None
    seconds = max(parts) if task.mode == "shadow" else sum(parts)
    return Ending(task.job, task.tag, task.created_at, seconds, completed, failure)


def figures(work: Work, tag: str | None) -> Figures:
    calls = work.calls
    completed = len({(ending.tag, ending.completed) for ending in work.endings if ending.completed})
    failures = Counter(ending.failure for ending in work.endings if ending.failure)
    ended, cost = completed + failures.total(), known_sum([call.cost for call in calls])
    offered = [task for task in work.tasks if task.mode == "on" and task.managed_outcome]
    time_ratio, cost_ratio = _managed_over_own(work)
    return {
        "tag": tag,
        "completed": completed,
        "failed": failures.total(),
        "open": sum(not (ending.completed or ending.failure) for ending in work.endings),
        "completion_rate": _ratio(completed, ended),
        "failures": dict(failures.most_common()),
        "model_calls": len(calls),
        "failed_calls": dict(Counter(call.outcome for call in calls if call.outcome != "ok").most_common()),
        "calls_per_task": _ratio(len(calls), ended),
        "input_tokens": known_sum([call.input_tokens for call in calls]),
        "cached_tokens": known_sum([call.cached_tokens for call in calls]),
        "output_tokens": known_sum([call.output_tokens for call in calls]),
        "thinking_tokens": known_sum([call.thinking_tokens for call in calls]),
        "cost_usd": in_dollars(cost),
        "known_cost_usd": in_dollars(sum(call.cost or 0 for call in calls)),
        "unknown_calls": sum(call.cost is None for call in calls),
        "cost_per_success_usd": in_dollars(_per(cost, completed)),
        "fallback_rate": _ratio(sum(task.managed_outcome != "ok" for task in offered), len(offered)),
        "managed_time_ratio": time_ratio,
        "managed_cost_ratio": cost_ratio,
        "shadowed": sum(task.agreed is not None for task in work.tasks),
        "disagreements": sum(task.agreed is False for task in work.tasks),
        "running_seconds": round(sum(ending.seconds for ending in work.endings), 3),
    }


def totals(overall: Figures, corrections: Sequence[float | None], rates: Rates) -> Totals:
    """`corrections` has the seconds that each took, where they were measured."""
    usual = None if rates.minutes_per_correction is None else rates.minutes_per_correction * 60
    seconds = known_sum([usual if taken is None else Decimal(str(taken)) for taken in corrections])
    running = _at_rate(Decimal(str(overall["running_seconds"])), rates.runtime_usd_per_hour)
    people = _at_rate(seconds, rates.people_usd_per_hour)
    model = None if overall["cost_usd"] is None else Decimal(overall["cost_usd"])
    total = known_sum([model, running, people])
    return {
        "running_usd": in_dollars(running),
        "corrections": len(corrections),
        "correction_seconds": None if seconds is None else float(seconds),
        "corrections_usd": in_dollars(people),
        "total_usd": in_dollars(total),
        "total_per_success_usd": in_dollars(_per(total, overall["completed"])),
    }


def jumps(work: Work, tag: str, ratio: float) -> Iterator[Jump]:
    """Compares the latest quarter of a tag's tasks with those before them."""
    by_task: dict[str, list[Ending]] = {}
    for ending in sorted(work.endings, key=lambda ending: ending.created_at):
        if ending.completed or ending.failure:
            task = ending.completed or ending.job
            by_task[task] = [*by_task.pop(task, ()), ending]
    tasks = list(by_task.values())
    count = min(max(len(tasks) // 4, 1), _MOST_RECENT)
    if len(tasks) - count < _FEWEST_BEFORE:
        return
    before, recent = (
        figures(work.of([ending for task in part for ending in task]), tag)
        for part in (tasks[:-count], tasks[-count:])
    )
    measure: Measure
    for measure in get_args(Measure):
        was, now = before[measure], recent[measure]
        if was is not None and now is not None and 0 < float(now) >= ratio * float(was):
            yield {
                "tag": tag,
                "measure": measure,
                "before": float(was),
                "recent": float(now),
                "recent_tasks": count,
            }


def _managed_over_own(work: Work) -> tuple[float | None, float | None]:
    """Seconds and dollars per answer, failed tries included, on the kinds of task that both have done."""
    purposes = {task.purpose for task in work.tasks if task.managed_outcome}
    purposes &= {task.purpose for task in work.tasks if task.own_seconds is not None}
    tasks = [task for task in work.tasks if task.purpose in purposes]
    costs: dict[str, list[Decimal | None]] = defaultdict(list)
    for call in work.calls:
        if call.purpose in purposes:
            costs[call.implementation].append(call.cost)
    managed = sum(task.managed_outcome == "ok" for task in tasks)
    own = sum(task.answered_by == "own" for task in tasks)
    seconds = sum(t.managed_seconds or 0 for t in tasks), sum(t.own_seconds or 0 for t in tasks)
    return (
        _ratio(_per(seconds[0], managed), _per(seconds[1], own)),
        _ratio(_per(known_sum(costs["managed"]), managed), _per(known_sum(costs["own"]), own)),
    )


def _per(amount: Decimal | float | None, count: int) -> Decimal | None:
    return None if amount is None or not count else Decimal(amount) / count


def _ratio(part: Decimal | int | None, whole: Decimal | int | None) -> float | None:
    return None if part is None or not whole else round(float(part / whole), 4)


def _at_rate(seconds: Decimal | int | None, per_hour: Decimal | None) -> Decimal | None:
    if seconds == 0:
        return Decimal(0)
    return None if seconds is None or per_hour is None else seconds * per_hour / 3600
