"""What is being evaluated: a model, and the harness around it."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Literal, Self

from langgraph.runtime import Runtime
from langgraph.types import Command
from msgspec.structs import replace
lazy from langchain_core.language_models import BaseChatModel

from ..errors import InputError
from ..graph.wiring import NODES, Node
from ..judgment.specs import check_model
from ..nodes.context import Context
from ..nodes.read_detail import read_detail
from ..nodes.state import State
from ..nodes.world import Situation, model_name
from ..receivables.facts import Findings
from ..receivables.findings import cases

STAND_INS = ("stand-in:good", "stand-in:hostile")
PARTS = ("verify", "rules", "cache")


@dataclasses.dataclass(frozen=True)
class Setup:
    model: str | BaseChatModel | None = None
    without: frozenset[str] = frozenset()  # of `PARTS`
    managed: Literal["off", "on"] = "off"
    swap: Mapping[str, Node] = dataclasses.field(default_factory=dict[str, Node])  # nodes of your own

    def __post_init__(self) -> None:
        if unknown := self.without - set(PARTS):
            raise InputError(f"There is no part {min(unknown)!r}. The parts are: {', '.join(PARTS)}.")
        if self.is_stand_in and self.model not in STAND_INS:
            raise InputError(f"There is no {self.model!r}. The stand-ins are: {', '.join(STAND_INS)}.")
        if isinstance(self.model, str) and not self.is_stand_in:
            check_model(self.model)
        if self.managed == "on" and (self.model is None or self.is_stand_in):
            raise InputError("Managed Agents run at Google, so they need a real model: give --model.")
        if "cache" in self.without and self.model is None:
            raise InputError("With no model there are no verdicts to reuse, so no-cache needs --model.")

    @property
    def is_stand_in(self) -> bool:
        return isinstance(self.model, str) and self.model.startswith("stand-in")

    @property
    def name(self) -> str:
        words = [model_name(self.model) or "no model", *(f"no {part}" for part in sorted(self.without))]
        words += ["managed"] if self.managed == "on" else []
        return ", ".join(words + [f"own {node}" for node in self.swap])

    @property
    def nodes(self) -> dict[str, Node]:
        nodes = {name: node for name, (node, _) in NODES.items()}
        if "verify" in self.without:
            nodes["verify"] = _unverified
        if "rules" in self.without:
            nodes["read_detail"] = _unruled
        return nodes | dict(self.swap)

    @property
    def environment(self) -> dict[str, str]:
        """The judge reads these settings from nowhere else."""
        changes = {"DUEGRAPH_REUSE_VERDICTS": "false"} if "cache" in self.without else {}
        return changes | ({"DUEGRAPH_MODEL_BACKOFF": "0"} if self.is_stand_in else {})

    def changed(self, change: str) -> Self:
        """The same with one thing changed."""
        match change.partition("="):
            case "model", "=", spec if spec:
                other = dataclasses.replace(self, model=None if spec == "none" else spec)
            case "managed" | "own", "", "":
                other = dataclasses.replace(self, managed="on" if change == "managed" else "off")
            case _ if change.startswith("no-"):
                other = dataclasses.replace(self, without=self.without | {change.removeprefix("no-")})
            case _:
                parts = ", ".join(f"no-{part}" for part in PARTS)
                raise InputError(
                    f"{change!r} is not a change. Give one of: {parts}, managed, own, model=SPEC."
                )
        if other == self:
            raise InputError(f"{change!r} changes nothing: that is the configuration already.")
        return other


def _unverified(state: State, runtime: Runtime[Context]) -> Command[Any]:
    return Command(goto="save", update={"why": "verify is switched off"})


def _unruled(state: State, runtime: Runtime[Context]) -> Command[Any]:
    """Deposits, fees and withholding that rules would settle are left to the judge."""
    context, command = runtime.context, read_detail(state, runtime)
    update: Any = command.update
    found = context.evidence.get(update["findings"], Findings)
    facts = {
        key: replace(known, settled=None, evidence=(), maybe=known.evidence)
        if known.settled not in (None, "disputed")
        else known
        for key, known in found.facts.items()
    }
    found = replace(found, facts=facts)
    judging = context.evidence.get(state.get("situation", ""), Situation).model is not None
    goto = "judge" if judging and cases(context.review(state), found) else "compute"
    changes = {"findings": context.evidence.put(found), "why": "rules are switched off"}
    return Command(goto=goto, update=update | changes)
