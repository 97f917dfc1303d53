"""Looking into a run: its history, a replay, a fork, an export. None of them changes anything stored."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

lazy from langchain_core.language_models import BaseChatModel

from ..errors import InputError
from ..nodes.order import Order
from ..nodes.world import World
from ..receivables.scope import Scope
from .desk import Desk
lazy from ..checkpoints.history import History, history_of
lazy from ..checkpoints.recording import SUFFIX, Recording, read_recording, recording_of, write_recording
lazy from . import replay as replays
lazy from .playback import Changes
lazy from .wiring import Graph


class Debugging(Desk):
    """Where a method takes `run`, it is a run's id or the path of an exported run."""

    def history(self, run_id: str) -> History:
        return history_of(self.company, run_id)

    def export(self, run_id: str, path: str | Path | None = None) -> Path:
        """One file that replays on any machine. It holds the rows that the run read."""
        recording = recording_of(self.company, run_id)
        path = Path(path or recording.run_id + SUFFIX)
        write_recording(recording, path)
        return path

    def replay(
        self,
        run: str | Path,
        *,
        start: int | str = 1,
        stop: int | str | None = None,
        graph: Graph | None = None,
        first_failure: bool = False,
    ) -> replays.Replay:
        """Today's code on the run's frozen evidence, from any step. It names the first step that differs."""
        graph = graph or self.engine.graph
        return replays.replay(
            self._recording(run), start=start, stop=stop, graph=graph, first_failure=first_failure
        )

    def fork(
        self,
        run: str | Path,
        *,
        scope: Mapping[str, Any] | None = None,
        settings: Mapping[str, Any] | None = None,
        answer: str | None = None,
        model: str | BaseChatModel | None = None,
        graph: Graph | None = None,
        live: bool = False,
    ) -> replays.Replay:
        """A replay with something changed, and how its report differs.

        `answer` replaces the answer to the run's last question. Only with `live` does it read today's
        books, and then only for what the run never read.
        """
        recording = self._recording(run)
        checked = Scope().changed(scope or {})
        changed = checked.model_dump(mode="json", include=set(scope or ()))
        resources = replace(self.engine.resources, model=model)
        with ExitStack() as stack:
            world = World(self.company, Order.model_validate(recording.asked), resources, stack, self.user)
            answers = {_last_subject(recording): answer} if answer is not None else {}
            changes = Changes(dict(settings or {}), answers, world, live, model is not None)
            return replays.fork(recording, changes, changed, graph or self.engine.graph)

    def _recording(self, run: str | Path) -> Recording:
        return read_recording(run) if is_file(run) else recording_of(self.company, str(run))


def is_file(run: str | Path) -> bool:
    return isinstance(run, Path) or run.endswith(SUFFIX) or Path(run).is_file()


def replay_file(path: str | Path, **options: Any) -> replays.Replay:
    """Replays an exported run with no database, as a test would. `options` are as for `Client.replay`."""
    return replays.replay(read_recording(path), **options)


def _last_subject(recording: Recording) -> str:
    asked = [step.update["asking"]["subject"] for step in recording.steps if step.update.get("asking")]
    if not asked:
        raise InputError(f"Run {recording.run_id} asked no question, so there is no answer to change.")
    return asked[-1]
