"""Running a suite on a scratch database, and what it came to."""

import os
from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..graph.client import Client
from ..graph.wiring import build_graph
from .attempt import Attempt, attempt
from .case import Case
from .intervals import pass_power, ratio_interval, sign_test, wilson
from .setup import Setup

MEASURES = ("model_calls", "input_tokens", "output_tokens", "cost_usd", "seconds")
Tries = list[Attempt]  # at one case


@dataclass(frozen=True)
class Evaluation:
    setup: Setup
    tries: list[Tries]

    def to_dict(self) -> dict[str, Any]:
        groups: dict[str, list[Tries]] = defaultdict(list)
        for tries in self.tries:
            groups[tries[0].case.group].append(tries)
        repeats, successes = len(self.tries[0]), list(map(_successes, self.tries))
        return {
            "configuration": self.setup.name,
            "repeats": repeats,
            **_counts(self.tries),
            "pass_k": {str(k): pass_power(successes, repeats, k) for k in range(1, repeats + 1)},
            "groups": [{"group": name, **_counts(tries)} for name, tries in groups.items()],
            "per_success": {measure: self._per_success(measure) for measure in MEASURES},
            "results": list(map(_result, self.tries)),
        }

    def _per_success(self, measure: str) -> dict[str, Any]:
        """All attempts' spending, failed ones too, over the successes."""
        spent = [[value for one in tries for value in _spent(one, measure)] for tries in self.tries]
        known = [sum(value for value in values if value is not None) for values in spent]
        successes, unknown = list(map(_successes, self.tries)), sum(values.count(None) for values in spent)
        floor = sum(known) / sum(successes) if any(successes) else None
        return {
            "value": None if unknown else floor,
            "at_least": floor,
            "interval": ratio_interval(known, successes),  # of `at_least`
            "unknown_runs": unknown,
        }


def evaluate(
    cases: Sequence[Case],
    setup: Setup | None = None,
    *,
    repeats: int = 1,
    progress: Callable[[], object] = lambda: None,
) -> Evaluation:
    """Each attempt has a new company, in a database that is deleted afterwards."""
    setup = setup or Setup()
    graph, tries = build_graph(setup.nodes), [list[Attempt]() for _ in cases]
    with (
        _environment(setup.environment),
        TemporaryDirectory(prefix="duegraph-eval-") as folder,
        Client(f"sqlite:///{Path(folder) / 'eval.db'}") as client,
    ):
        for repeat in range(repeats):
            for index, case in enumerate(cases):
                fresh = client.acting_for(f"c{repeat}-{index}", "eval")
                tries[index].append(attempt(case, setup, graph, fresh, repeat))
                progress()
    return Evaluation(setup, tries)


@contextmanager
def _environment(changes: dict[str, str]) -> Generator[None]:
    before = {name: os.environ[name] for name in changes if name in os.environ}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name in changes:
            del os.environ[name]
        os.environ.update(before)


def comparison(first: Evaluation, second: Evaluation) -> dict[str, Any]:
    """The second against the first, case by case."""
    pairs = list(zip(first.tries, second.tries, strict=True))
    gains = [(_successes(after) - _successes(before)) / len(before) for before, after in pairs]
    names = [before[0].case.name for before, _ in pairs]
    better = [name for name, gain in zip(names, gains, strict=True) if gain > 0]
    worse = [name for name, gain in zip(names, gains, strict=True) if gain < 0]
    return {
        **second.to_dict(),
        "rate_change": sum(gains) / len(gains),
        "rate_change_interval": ratio_interval(gains, [1] * len(gains)),
        "better": better,
        "worse": worse,
        "p_value": sign_test(len(better), len(worse)),
    }


def _successes(tries: Tries) -> int:
    return sum(one.grade.outcome == "success" for one in tries)


def _spent(one: Attempt, measure: str) -> list[float | None]:
    if measure == "seconds":
        return [one.seconds]
    values: list[Any] = [usage.get(measure) for usage in one.usage]
    return [None if value is None else float(value) for value in values]


def _result(tries: Tries) -> dict[str, Any]:
    """A case is as good as its worst attempt."""
    worst = max((one.grade for one in tries), key=lambda grade: (bool(grade.wrong), bool(grade.missed)))
    case = tries[0].case
    return {
        "name": case.name,
        "group": case.group,
        "outcome": worst.outcome,
        "successes": _successes(tries),
        "reasons": worst.wrong + worst.missed,
    }


def _counts(cases: list[Tries]) -> dict[str, Any]:
    outcomes = [_result(tries)["outcome"] for tries in cases]
    rate = sum(map(_successes, cases)) / sum(map(len, cases))
    return {
        "cases": len(cases),
        "succeeded": outcomes.count("success"),
        "failed": outcomes.count("failure"),
        "wrong_drafts": outcomes.count("wrong_draft"),
        "rate": rate,
        "interval": wilson(rate, len(cases)),
    }
