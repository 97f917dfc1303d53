"""The context of a replay: the world as it was recorded, and writers that keep nothing."""

from collections import defaultdict, deque
from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import TracebackType
from typing import Any, cast, override

from langgraph.types import interrupt
from msgspec.structs import replace

from .. import errors
from ..checkpoints.recording import Recording
from ..language.questions import Question
from ..nodes.context import Answer, Context, Seen, Waiting
from ..nodes.world import Situation, World, model_name
from ..storage.steps import Contact, Failure, Step


class NeverReadError(errors.InputError):
    """The code wants evidence that the recorded run did not read."""


@dataclass(frozen=True)
class Changes:
    """How a fork differs from the recording."""

    settings: dict[str, Any] = field(default_factory=dict[str, Any])
    answers: dict[str, str] = field(default_factory=dict[str, str])  # by subject
    world: World | None = None  # read-only
    live_books: bool = False
    live_model: bool = False


class Playback(Context):
    def __init__(
        self, recording: Recording, path: list[Step], steps_done: int, changes: Changes | None
    ) -> None:
        super().__init__(recording.open_evidence(), steps_done)
        self.steps: list[Step] = []
        self.read_today: list[str] = []
        self._changes, self._answers = changes, dict(changes.answers if changes else {})
        self._earlier: dict[str, list[Contact]] = defaultdict(list)
        self._coming: dict[str, deque[Contact]] = defaultdict(deque)
        for step in path:
            for contact in step.contacts:
                (self._coming if step.number > steps_done else self._earlier)[contact.what].append(contact)

    @override
    def observe[T](
        self, what: str, kind: type[T], read: Callable[[World], T], enough: Callable[[T], bool] | None = None
    ) -> Seen[T]:
        changes, is_model = self._changes, what.startswith("model ")
        world = (
            changes.world if changes and (changes.live_model if is_model else changes.live_books) else None
        )
        for contact in () if world and is_model else self._recorded(what):
            if contact.failure and not world:
                self.contacts.append(contact)
                raise _as_raised(contact.failure)
            if contact.digest and (enough is None or enough(self.evidence.get(contact.digest, kind))):
                self.contacts.append(contact)
                return Seen(contact.digest, self.evidence.get(contact.digest, kind))
        if world is None:
            raise NeverReadError(
                "This needs a model's reply that the run never had. Fork it with --model to ask one."
                if is_model
                else f"This needs {what} that the run never read. Fork it with --live to read today's books."
            )
        if not is_model:
            self.read_today.append(what)
        return self._touch(what, kind, lambda: read(world))

    def _recorded(self, what: str) -> list[Contact]:
        """A replay takes each reading in its turn. A fork wants the last, which the report was made from."""
        earlier, coming = self._earlier[what], self._coming[what]
        while coming:
            earlier.append(coming.popleft())
            if self._changes is None:
                break
        return earlier[::-1]

    @override
    def situation(self) -> Seen[Situation]:
        seen, changes = super().situation(), self._changes
        if changes is None:
            return seen
        situation = replace(seen.value, policy=seen.value.policy.changed(changes.settings))
        if changes.live_model and changes.world:
            situation = replace(situation, model=model_name(changes.world.model), managed="off")
        return Seen(self.evidence.put(situation), situation)

    @override
    def act[T](self, what: str, kind: type[T], write: Callable[[World], T], instead: T) -> T:
        if self._changes or not self._coming[what]:
            return instead
        return self.observe(what, kind, write).value

    @override
    def wait(self, subject: str, question: Question, status: Waiting = "needs_input") -> Answer:
        recorded = self._coming[f"answer to {subject}"]
        if subject in self._answers:
            recorded.clear()
            return Answer(self._answers.pop(subject), "fork")
        if not recorded:
            interrupt({"status": status, "question": question})
        self.contacts.append(recorded.popleft())
        return self.evidence.get(self.contacts[-1].digest, Answer)

    @override
    @contextmanager
    def attempt(self, step: Step) -> Generator[None]:
        self.steps.append(step)
        yield


def _as_raised(failure: Failure) -> Exception:
    """A stand-in of the same name and message. Nothing that a recording names is imported."""
    base = getattr(errors, failure.kind, Exception)
    return cast(Exception, type(failure.kind, (base,), {})(failure.message))


def in_the_node(error: Exception) -> TracebackType | None:
    """The error's traceback, ending in the node even where a recorded failure was raised again here."""
    link = last = error.__traceback__
    while link:
        if link.tb_frame.f_code.co_filename != __file__:
            last = link
        link = link.tb_next
    if last:
        last.tb_next = None
    return error.__traceback__
