"""The graph."""

import time
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, cast

from langgraph.errors import GraphBubbleUp
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command

from ..errors import InputError
from ..nodes.approve import approve
from ..nodes.ask import ask
from ..nodes.compute import compute
from ..nodes.context import Context, failure_of
from ..nodes.deliver import deliver
from ..nodes.judge import judge
from ..nodes.read_detail import read_detail
from ..nodes.save import save
from ..nodes.search import search
from ..nodes.state import State
from ..nodes.understand import understand
from ..nodes.verify import verify
from ..storage.steps import Step
from ..storage.tables import now
lazy from .drawing import draw

Node = Callable[[State, Runtime[Context]], Command[Any]]
Graph = CompiledStateGraph[State, Context, State, State]

# Each node, and where it may branch to.
NODES: dict[str, tuple[Node, tuple[str, ...]]] = {
    "understand": (understand, ("search", "ask", END)),
    "search": (search, ("read_detail", "ask")),
    "read_detail": (read_detail, ("judge", "compute")),
    "judge": (judge, ("judge", "ask", "compute")),
    "compute": (compute, ("verify",)),
    "verify": (verify, ("save", "read_detail")),
    "save": (save, ("approve", END)),
    "approve": (approve, ("approve", "deliver", END)),
    "deliver": (deliver, ("approve", END)),
    "ask": (ask, ("understand", "search", END)),
}
ENTRIES = ("understand", "search", "approve")  # for a request, a typed scope and deleting a draft


class _Drawn(Graph):
    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """LangGraph's own picture comes from a web service."""
        return {"image/svg+xml": draw({name: branches for name, (_, branches) in NODES.items()})}


def build_graph(swap: Mapping[str, Node] | None = None) -> Graph:
    """The review, with any nodes in `swap` replaced. Give it to a `Client` to run it."""
    if unknown := set(swap or ()) - set(NODES):
        raise InputError(f"There is no node {min(unknown)!r}. The nodes are: {', '.join(NODES)}.")
    builder = StateGraph(State, context_schema=Context)
    for name, (node, branches) in NODES.items():
        builder.add_node(name, _recorded(name, (swap or {}).get(name, node)), destinations=branches)
    builder.add_conditional_edges(START, _entry, list(ENTRIES))
    graph = builder.compile(name="duegraph")
    graph.__class__ = _Drawn
    return graph


@cache
def standard_graph() -> Graph:
    return build_graph()


def _entry(state: State) -> str | list[str]:
    return state.get("start") or []  # a replay names its own first node


def _recorded(name: str, node: Node) -> Any:
    """Keeps each attempt, failed ones too: what it read, what it changed and why it branched."""

    def attempt(state: State, runtime: Runtime[Context]) -> Command[Any]:
        context, started = runtime.context, time.perf_counter()
        step = Step(context.steps_done + 1, name, now())
        context.node, context.contacts = name, step.contacts
        with context.attempt(step):
            try:
                command = node(state, runtime)
            except GraphBubbleUp:
                step.outcome = "waiting"
                raise
            except Exception as error:
                step.outcome, step.failure = "failed", failure_of(error, trace=True)
                raise
            finally:
                step.seconds = time.perf_counter() - started
            step.update = dict(cast(dict[str, Any], command.update or {}))
            step.goto, step.why = str(command.goto), step.update.pop("why", "")
        context.steps_done = step.number
        return Command(goto=command.goto, update={**step.update, "steps": step.number})

    return attempt
