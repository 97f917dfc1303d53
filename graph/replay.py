"""Running today's code on a recording. It writes nothing, and a replay calls no model.

LangGraph's own time travel repeats side effects and moves the thread's head, so this is the same
graph with no checkpointer and a `Playback` for its context.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any, cast

from langgraph.types import Command
from msgspec import to_builtins

from ..checkpoints.history import History, step_row
from ..checkpoints.recording import Recording
from ..errors import InputError
from ..language.questions import Question
from ..nodes.order import state_after
from ..nodes.state import State
from ..receivables.facts import Findings
from ..receivables.findings import Verdicts
from ..receivables.report import Report
from ..receivables.selection import Terms
from ..reports.diff import Change, differences, in_words
from ..storage.evidence import Evidence
from ..storage.pages import Packed, unpack
from ..storage.steps import Step
from .advance import apart_from_caller
from .playback import Changes, NeverReadError, Playback
from .result import ReportView
from .wiring import Graph, standard_graph

# Compared by value where the digests differ, so that a field added to a format is not a difference.
_KINDS: dict[str, Any] = {"terms": Terms, "findings": Findings, "verdicts": Verdicts}


@dataclass(frozen=True)
class Difference:
    step: int
    node: str
    what: str


@dataclass(frozen=True, repr=False)
class Replay:
    """What a replay or a fork came to."""

    run_id: str
    difference: Difference | None  # the first step that did not go as recorded
    steps: History
    state: State  # after the last step
    report: ReportView | None
    changes: list[Change]  # from the recorded report to this one
    question: Question | None = None  # where it ends waiting
    error: Exception | None = None  # where it ends failing
    read_today: list[str] = field(default_factory=list[str])  # what a fork took from today's books

    @property
    def identical(self) -> bool:
        return self.difference is None

    def to_dict(self) -> dict[str, Any]:
        return {
            "run_id": self.run_id,
            "identical": self.identical,
            "difference": self.difference and vars(self.difference),
            "changes": self.changes,
            "question": self.question,
            "error": self.error and f"{type(self.error).__name__}: {self.error}",
            "read_today": self.read_today,
            "steps": list(self.steps),
            "report": self.report and self.report.to_dict(),
        }

    def summary(self, most: int = 30) -> list[str]:
        found = self.difference
        lines = [f"Differs first at step {found.step}, {found.node}: {found.what}" if found else "Identical."]
        if self.error:
            lines.append(f"It fails in {self.steps[-1]['node']}: {type(self.error).__name__}: {self.error}")
        if self.question:
            lines.append(f"It waits for an answer: {self.question['text']}")
        if self.read_today:
            lines.append(f"Read from today's books: {', '.join(self.read_today)}.")
        if found and self.report and not self.changes:
            lines.append("The report is the same.")
        lines += map(in_words, self.changes[:most])
        return lines + ([f"… and {len(self.changes) - most:,} more."] if len(self.changes) > most else [])

    def __repr__(self) -> str:
        return "\n".join(self.summary())

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>{self.steps._repr_html_()}"  # pyright: ignore[reportPrivateUsage]


def replay(
    recording: Recording,
    *,
    start: int | str = 1,
    stop: int | str | None = None,
    graph: Graph | None = None,
    first_failure: bool = False,
) -> Replay:
    """`start` and `stop` are steps, by number or node. `first_failure` follows a run that has since been
    resumed only as far as its first failed attempt."""
    path = recording.path(first_failure=first_failure)
    first = _step(path, start)
    last = None if stop is None else _step(path[first.number - 1 :], stop).number
    context = Playback(recording, path, first.number - 1, None)
    if last is None and path[-1].outcome == "done" and path[-1].goto != "__end__":
        last = path[-1].number  # it was cancelled or is still running
    return _play(
        recording,
        path,
        context,
        state_after(recording.asked, path[: first.number - 1]),
        first.node,
        last,
        graph,
    )


def fork(
    recording: Recording, changes: Changes, scope: Mapping[str, Any], graph: Graph | None = None
) -> Replay:
    """The review again, as far as its report, with something changed."""
    path = recording.path()
    state, node = state_after(recording.asked, []), path[0].node
    if scope:
        end = state_after(recording.asked, path)
        if "scope" not in end:
            raise InputError("This run never had a scope to change. Fork it with an answer instead.")
        state |= cast(State, {name: end.get(name) for name in ("language", "asked_on") if name in end})
        state["scope"], node = {**end["scope"], **scope}, "search"
    state["remind"] = False
    result = _play(recording, path, Playback(recording, path, 0, changes), state, node, "verify", graph)
    if isinstance(result.error, InputError):
        raise result.error
    return result


def _step(path: list[Step], which: int | str) -> Step:
    for step in path:
        if str(which) in (str(step.number), step.node):
            return step
    raise InputError(
        f"There is no step {which!r}. The steps: {', '.join(f'{s.number} {s.node}' for s in path)}."
    )


def _play(
    recording: Recording,
    path: list[Step],
    context: Playback,
    state: State,
    node: str,
    until: int | str | None,
    graph: Graph | None,
) -> Replay:
    question, error = None, None
    begin: Command[Any] = Command(update=state | {"start": ""}, goto=node)
    try:
        with apart_from_caller():
            for event in (graph or standard_graph()).stream(begin, context=context, stream_mode="updates"):
                if pauses := event.get("__interrupt__"):
                    question = pauses[0].value["question"]
                elif (step := context.steps[-1]).number == until or (
                    step.node == until and step.goto == "save"
                ):
                    break
    except Exception as raised:
        if not context.steps or context.steps[-1].outcome != "failed":
            raise
        error = raised
    for step in context.steps:
        state = state | cast(State, step.update)
    before = _report(
        state_after(recording.asked, path[:until] if isinstance(until, int) else path), context.evidence
    )
    after = _report(state, context.evidence)
    return Replay(
        run_id=recording.run_id,
        difference=_first_difference(path, context.steps, context.evidence, by_node=isinstance(until, str)),
        steps=History(map(step_row, context.steps)),
        state=state,
        report=after and ReportView(after),
        changes=differences(before, after) if before and after and not _same_report(before, after) else [],
        question=question,
        error=error,
        read_today=context.read_today,
    )


def _report(state: State, evidence: Evidence) -> Report | None:
    if "report" not in state:
        return None
    report = unpack(evidence.get(state["report"], Packed), evidence)
    id, revision = state.get("report_id", ""), state.get("revision", 0)
    return replace(report, id=id, revision=revision, language=state.get("language", "en"))


def _same_report(one: Report, other: Report) -> bool:
    lists = ("invoices", "customers", "due_today", "unapplied", "left_out")
    return one.summary == other.summary and all(getattr(one, name) == getattr(other, name) for name in lists)


def _first_difference(
    path: list[Step], played: list[Step], evidence: Evidence, *, by_node: bool
) -> Difference | None:
    # A fork with another scope begins at search, so its steps are numbered from there.
    skipped = _step(path, played[0].node).number - played[0].number if by_node else 0
    for step in played:
        index = step.number + skipped - 1
        what = _differs(path[index], step, evidence) if index < len(path) else "the run never took this step"
        if what:
            return Difference(step.number, step.node, what)
    return None


def _differs(then: Step, now: Step, evidence: Evidence) -> str | None:
    if _ending(then) != _ending(now):
        return f"the run {_ending(then)}, and now it {_ending(now)}"
    update = to_builtins(now.update)
    names = sorted({*then.update, *update} - {"report_id", "revision"})
    changed = [name for name in names if not _same(name, then.update.get(name), update.get(name), evidence)]
    return f"a different {' and '.join(changed)}" if changed else None


def _ending(step: Step) -> str:
    if step.failure:
        if step.failure.kind == NeverReadError.__name__:
            return f"stops. {step.failure.message}"
        return f"failed with {step.failure.kind}: {step.failure.message}"
    return "waited" if step.outcome == "waiting" else f"went on to {step.goto.replace('__end__', 'the end')}"


def _same(name: str, then: Any, now: Any, evidence: Evidence) -> bool:
    if then == now or not (isinstance(then, str) and isinstance(now, str)):
        return then == now
    if name == "report":
        return _same_report(*(unpack(evidence.get(digest, Packed), evidence) for digest in (then, now)))
    return name in _KINDS and evidence.get(then, _KINDS[name]) == evidence.get(now, _KINDS[name])
