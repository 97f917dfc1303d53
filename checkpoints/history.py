"""A run's history: each attempt at each step, for a person to read."""

from collections import Counter
from html import escape
from typing import Any, TypedDict

from ..storage.company import Company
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
    return History(map(step_row, steps_of(company, run.id)))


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
