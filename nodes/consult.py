"""How a node reaches a model: a round of tasks is one observation, whose failures are data too."""

from collections.abc import Sequence
from typing import Any, Literal
lazy from concurrent.futures import ThreadPoolExecutor, as_completed

from msgspec import Struct

from ..judgment.task import ModelFailure, Task
from ..settings import read
from ..storage.evidence import digest_of
from ..storage.tables import storable
from .context import Context
from .world import World
lazy from ..judgment.caller import Line
lazy from ..judgment.limits import Limits
lazy from ..judgment.managed import delegate
lazy from ..judgment.meter import Meter


class Outcome(Struct, omit_defaults=True):
    """What came of one task. A stored format."""

    reply: str = ""  # JSON of the task's result; after a failure, whatever the model did say
    cause: str = ""  # of a failure, as in the meter
    message: str = ""
    answered_by: Literal["own", "managed"] = "own"
    managed_failure: str | None = None


def consult(context: Context, tasks: Sequence[Task[Any]], *, may_delegate: bool = False) -> list[Outcome]:
    if not tasks:
        return []
    what, step = f"model {tasks[0].name} {digest_of([task.digest for task in tasks])}", context.steps_done + 1
    return context.observe(what, list[Outcome], lambda world: _round(world, tasks, step, may_delegate)).value


def _round(world: World, tasks: Sequence[Task[Any]], step: int, may_delegate: bool) -> list[Outcome]:
    owner, company, limits = world.owner, world.company, read(Limits)
    job, write = (owner.run.id, owner.write) if owner else ("", None)
    meter = Meter(company, limits, world.order.tag, job, write, step, world.resources.allowance(company))
    line = Line(world.model, meter)
    mode = world.order.managed if may_delegate and world.model is not None else "off"

    def one(task: Task[Any]) -> Outcome:
        try:
            answer = delegate(task, lambda caller: caller.ask(task), line, mode)
        except ModelFailure as failure:
            return Outcome(storable(failure.reply), failure.cause, str(failure))
        reply = answer.value.model_dump_json(exclude_defaults=True)
        return Outcome(reply, answered_by=answer.answered_by, managed_failure=answer.managed_failure)

    with ThreadPoolExecutor(limits.model_concurrency, "consult") as pool:
        futures = [pool.submit(one, task) for task in tasks]
        try:
            for future in as_completed(futures):
                future.result()
        except BaseException:
            meter.abandoned.set()
            pool.shutdown(cancel_futures=True)
            raise
    return [future.result() for future in futures]
