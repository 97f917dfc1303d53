"""A run's history: each attempt at each step, for a person to read."""

from collections import Counter, deque
from html import escape
from itertools import zip_longest
from typing import Any, TypedDict

from ..storage.company import Company
from ..storage.meter import Call, calls_of, in_dollars
from ..storage.steps import Step, steps_of
from .recording import unpruned


class ErrorRow(TypedDict):
    kind: str
    message: str
    traceback: str


class StepRow(TypedDict):
    step: int
    node: str
    started_at: str
    seconds: float
    outcome: str  # done, failed or waiting
    next: str
    why: str
    changed: dict[str, Any]
    read: list[str]  # what it read from the world, or wrote to it
    model_calls: list[dict[str, Any]]
    error: ErrorRow | None


class History(list[StepRow]):
    COLUMNS = ("Step>", "Node", "ms>", "Next", "Why", "Changed")

    def cells(self) -> list[tuple[str, ...]]:
        return [
            (
                *(str(row["step"]), row["node"], f"{row['seconds'] * 1000:,.0f}"),
                row["next"].replace("__end__", "end") or row["outcome"],
                "\n".join(_story(row)),
                ", ".join(row["changed"]),
            )
            for row in self
        ]

    def _repr_html_(self) -> str:
        style = ' style="text-align:left;white-space:pre-line"'
        head = "".join(f"<th{style}>{name.removesuffix('>')}</th>" for name in self.COLUMNS)
        rows = ("".join(f"<td{style}>{escape(cell)}</td>" for cell in row) for row in self.cells())
        return f"<table><tr>{head}</tr>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _story(row: StepRow) -> list[str]:
    lines = [row["why"]] if row["why"] else []
    if error := row["error"]:
        lines.append(f"{error['kind']}: {error['message']}")
    if calls := row["model_calls"]:
        outcomes = Counter(str(call.get("outcome")) for call in calls)
        lines.append("model calls: " + ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))
    return lines


def history_of(company: Company, run_id: str) -> History:
    run = unpruned(company, run_id)
    rows, calls = History(), deque(calls_of(company, run.id))
    steps = steps_of(company, run.id)
    for step, after in zip_longest(steps, steps[1:]):
        rows.append(step_row(step))
        # A call that a crash cut off has no attempt on record, so it goes with the next one at its step.
        until = after.started_at if after and after.number == step.number else None
        while calls and (calls[0].step or 0) <= step.number and not (until and calls[0].created_at >= until):
            rows[-1]["model_calls"].append(_call_row(calls.popleft()))
    return rows


def _call_row(call: Call) -> dict[str, Any]:
    names = ("purpose", "implementation", "model", "outcome", "seconds")
    tokens = ("input_tokens", "cached_tokens", "output_tokens", "thinking_tokens")
    return {name: getattr(call, name) for name in (*names, *tokens)} | {"cost_usd": in_dollars(call.cost)}


def step_row(step: Step) -> StepRow:
    failure = step.failure
    return {
        "step": step.number,
        "node": step.node,
        "started_at": step.started_at.isoformat(timespec="milliseconds"),
        "seconds": round(step.seconds, 4),
        "outcome": step.outcome,
        "next": step.goto,
        "why": step.why,
        "changed": step.update,
        "read": [contact.what for contact in step.contacts],
        "model_calls": [],
        "error": failure
        and {"kind": failure.kind, "message": failure.message, "traceback": failure.traceback},
    }
