"""Claiming a run, taking it as far as it will go, and releasing it. Every caller comes through here."""

import time
from collections.abc import Generator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.errors import GraphDrained
from langgraph.runtime import RunControl
from langgraph.types import Command, Interrupt

from ..checkpoints.savers import saver_for
from ..errors import DuegraphError, ForbiddenError, InputError, OwnershipLostError
from ..nodes.context import Live
from ..nodes.order import Order, first_state
from ..nodes.state import VERSION, State
from ..nodes.world import World
from ..storage.backlog import evict_silent
from ..storage.company import Company
from ..storage.database import is_disconnection
from ..storage.owner import Owner
from ..storage.runs import ACTIVE, Run, Runs
from ..storage.tables import storable
from .engine import Engine
from .wiring import standard_graph

_POLL_SECONDS = 0.05


def advance(
    company: Company, run_id: str, engine: Engine, *, wait: bool = True, control: RunControl | None = None
) -> Run:
    """If another process owns the run, waits for its result, or takes over when its lease runs out.

    A drain requested on `control` stops between two steps, and leaves the run queued.
    """
    runs = Runs(company)
    while True:
        if wait:  # a claim would wait for ever on the lock of an owner that is paused. Workers have a sweep
            evict_silent(company.database, [run_id], engine.lease / 2)
        if claimed := runs.claim(run_id, engine.lease):
            owner = Owner(company, claimed, engine.lease)
            with suppress(OwnershipLostError), owner.renewing():
                return _as_owner(owner, engine, control)
        while (run := runs.get(run_id)).status in ACTIVE and wait and not run.claimable:
            time.sleep(_POLL_SECONDS)
        if run.status not in ACTIVE or not wait:
            return run


def _as_owner(owner: Owner, engine: Engine, control: RunControl | None) -> Run:
    order = Order.model_validate(owner.run.asked)
    cleared = dict.fromkeys(("question", "waiting_on", "answer", "error", "cause"))
    with ExitStack() as stack:
        context = Live(World(owner.company, order, engine.resources, stack, owner.run.asked_by, owner))
        try:
            state, pause = _drive(context, engine, control)
        except GraphDrained:
            return owner.release(status="queued")
        except KeyboardInterrupt:
            owner.release(status="failed", error="Interrupted.", cause="interrupted")
            raise
        except Exception as error:
            if _is_ours_to_leave(error):
                raise
            return owner.release(**_stopped(error, context, order), question=None)
    if pause:
        values = {**pause.value, "waiting_on": pause.id}
    else:
        values = {"status": state.get("outcome"), "error": state.get("refusal")}
    return owner.release(**(cleared | values), language=state.get("language"))


def _drive(context: Live, engine: Engine, control: RunControl | None) -> tuple[State, Interrupt | None]:
    owner = context.world.writer
    run = owner.run
    if not engine.resources.permitted(owner.company, run.asked_by, "run"):
        raise ForbiddenError("Whoever asked for this run is no longer allowed to run reviews.")
    config: RunnableConfig = {"configurable": {"thread_id": run.id}}
    with saver_for(owner) as saver, apart_from_caller():
        graph = (engine.graph or standard_graph()).copy({"checkpointer": saver})
        start: State | Command[Any] | None = first_state(context.world.order)
        if run.token > 1 and (snapshot := graph.get_state(config)).created_at:
            # Fresh input would restart the thread over its old state.
            start, state = None, cast(State, snapshot.values)
            if state.get("version", VERSION) > VERSION:
                raise DuegraphError("This run was started by a newer duegraph. Upgrade to resume it.")
            context.steps_done = context.steps_at_start = state.get("steps", 0)
            if snapshot.interrupts:
                if run.answer is None or run.waiting_on != snapshot.interrupts[0].id:
                    return state, snapshot.interrupts[0]
                start = Command(resume={run.waiting_on: run.answer})
        values = graph.invoke(start, config, context=context, durability="sync", control=control)
    pauses: list[Interrupt] = values.pop("__interrupt__", [])
    if not pauses and "outcome" not in values:
        raise DuegraphError("The graph ended without saving a draft.")
    return cast(State, values), pauses[0] if pauses else None


@contextmanager
def apart_from_caller() -> Generator[None]:
    """Inside a user's own graph, LangGraph would make ours a subgraph, on their thread and checkpointer."""
    token = var_child_runnable_config.set(None)
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)


def _is_ours_to_leave(error: Exception) -> bool:
    """With our own database out of reach, the run has not failed: its lease runs out and it is taken over."""
    return isinstance(error, OwnershipLostError) or is_disconnection(error)


def _stopped(error: Exception, context: Live, order: Order) -> dict[str, str]:
    known = isinstance(error, DuegraphError)
    return {
        "status": "refused" if isinstance(error, InputError) else "failed",
        "error": storable(error.say(order.language or "en") if known else f"{type(error).__name__}: {error}"),
        "cause": f"{context.node or 'start'}: {type(error).__name__}",
    }
