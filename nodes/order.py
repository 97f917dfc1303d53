"""What a run was asked to do. It is stored with the run, and holds no secret."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, cast

from pydantic import Field

from ..ledger.batch import ReadOptions
from ..receivables.policy import Checked, Language
from ..receivables.scope import Day, Scope
from ..storage.steps import Step
from .state import VERSION, State


class Origin(Checked):
    """Where the books are. `own`: the imported ones. `python`: a ledger that the caller brings each time."""

    kind: Literal["own", "demo", "files", "mapping", "python"] = "own"
    paths: tuple[str, ...] = ()
    options: ReadOptions | None = None


class Order(Checked):
    request: str = ""
    scope: Scope | None = None  # given instead of a request
    origin: Origin = Origin()
    today: Day | None = None  # stands in for the clock
    remind: bool = False
    delete: str | None = None  # instead of a review: delete this draft, once that is approved
    answers: dict[str, str] = {}  # given beforehand, by subject  # noqa: RUF012
    language: Language | None = None
    model: str | None = None
    managed: Literal["off", "on", "shadow"] = "off"
    tag: str = Field(default="review", max_length=100)  # groups runs in the meter


def plain_scope(scope: Scope) -> dict[str, object]:
    return scope.model_dump(mode="json", exclude_defaults=True)


def first_state(order: Order) -> State:
    state: State = {"version": VERSION, "start": "understand", "request": order.request}
    if order.scope is not None:
        state |= {"start": "search", "scope": plain_scope(order.scope)}
    if order.delete:
        state |= {"start": "approve", "delete": order.delete}
    if order.answers:
        state["answers"] = order.answers
    if order.language:
        state["language"] = order.language
    if order.remind:
        state["remind"] = True
    return state


def state_after(asked: Mapping[str, Any], steps: Iterable[Step]) -> State:
    state = first_state(Order.model_validate(asked))
    for step in steps:
        state |= cast(State, step.update)
    return state
