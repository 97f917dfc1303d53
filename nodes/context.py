"""The one door to the world.

A node gets at books, models, drafts and people only by handing the context a function of the `World`.
Live, the context calls it and keeps what came back as evidence. In a replay it gives that evidence
back and never calls the function. So the same nodes serve both.
"""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, override

from langgraph.types import interrupt
from msgspec import Struct, convert, field

from ..language.questions import Question
from ..receivables.facts import Findings
from ..receivables.position import Position, Reading
from ..receivables.review import Review
from ..receivables.selection import Terms
from ..storage.evidence import Evidence, evidence, loader
from ..storage.steps import Contact, Failure, Step, record
from .state import State
from .world import Situation, World

Waiting = Literal["needs_input", "needs_approval"]


class Answer(Struct):
    text: str  # an option's id, or words
    by: str
    data: dict[str, Any] = field(default_factory=dict[str, Any])


class Seen[T](Struct):
    digest: str
    value: T


@dataclass(init=False, repr=False, eq=False)  # as LangGraph wants a context to be
class Context(ABC):
    def __init__(self, evidence: Evidence, steps_done: int) -> None:
        self.evidence = evidence
        self.steps_done = self.steps_at_start = steps_done
        self.node = ""  # of the step in hand
        self.contacts: list[Contact] = []
        self._position: tuple[object, Position] | None = None
        self._review: tuple[str, Review] | None = None

    @abstractmethod
    def observe[T](
        self, what: str, kind: type[T], read: Callable[[World], T], enough: Callable[[T], bool] | None = None
    ) -> Seen[T]:
        """Reads from the world. `enough` tells a replay whether what was recorded as `what` will serve."""

    @abstractmethod
    def act[T](self, what: str, kind: type[T], write: Callable[[World], T], instead: T) -> T:
        """Changes the world, in a way that is safe to repeat. A replay changes nothing: it gives what was
        recorded as `what`, or else `instead`."""

    @abstractmethod
    def wait(self, subject: str, question: Question, status: Waiting = "needs_input") -> Answer:
        """Stops the run until a person answers; the node then starts again. At most once in a step."""

    @abstractmethod
    @contextmanager
    def attempt(self, step: Step) -> Generator[None]:
        """Surrounds one attempt at a node, and keeps its record however it ends."""

    def situation(self) -> Seen[Situation]:
        return self.observe("situation", Situation, World.situation)

    def review(self, state: State) -> Review:
        """The frozen books on the run's terms. Pure, and worked out once however many nodes ask."""
        source = state.get("reading", ""), state.get("situation", "")
        if self._position is None or self._position[0] != source:
            situation = self.evidence.get(source[1], Situation)
            reading = self.evidence.get(source[0], Reading)
            self._position, self._review = (
                (source, Position(reading, situation.policy, situation.today)),
                None,
            )
        terms = state.get("terms", "")
        if self._review is None or self._review[0] != terms:
            self._review = terms, Review(self._position[1], self.evidence.get(terms, Terms))
        return self._review[1]

    def findings(self, state: State) -> Findings:
        return self.evidence.get(state.get("findings", ""), Findings)

    def _touch[T](self, what: str, kind: type[T], touch: Callable[[], T]) -> Seen[T]:
        try:
            value = touch()
        except Exception as error:
            self.contacts.append(Contact(what, failure=failure_of(error)))
            raise
        self.contacts.append(Contact(what, self.evidence.put(value, kind)))
        return Seen(self.contacts[-1].digest, value)


def failure_of(error: BaseException, *, trace: bool = False) -> Failure:
    return Failure(
        type(error).__name__, str(error), "".join(traceback.format_exception(error)) if trace else ""
    )


class Live(Context):
    def __init__(self, world: World, steps_done: int = 0) -> None:
        self.world, owner = world, world.writer

        def keep(digest: str, data: bytes) -> None:
            owner.defer(evidence, {"holder": owner.run.id, "digest": digest, "data": data})

        super().__init__(Evidence(loader(world.company, owner.run.id), keep), steps_done)

    @override
    def observe[T](
        self, what: str, kind: type[T], read: Callable[[World], T], enough: Callable[[T], bool] | None = None
    ) -> Seen[T]:
        return self._touch(what, kind, lambda: read(self.world))

    @override
    def act[T](self, what: str, kind: type[T], write: Callable[[World], T], instead: T) -> T:
        return self.observe(what, kind, write).value

    @override
    def wait(self, subject: str, question: Question, status: Waiting = "needs_input") -> Answer:
        answer = convert(interrupt({"status": status, "question": question}), Answer)
        return self._touch(f"answer to {subject}", Answer, lambda: answer).value

    @override
    @contextmanager
    def attempt(self, step: Step) -> Generator[None]:
        owner = self.world.writer
        try:
            with self.world.resources.around_node(owner.company.id, owner.run.id, step.node):
                yield
        finally:
            record(owner, step)
