"""What runs are advanced with. It loads no LangGraph, so that commands which only read start quickly."""

from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

from ..nodes.world import Resources

if TYPE_CHECKING:  # a dataclass evaluates its annotations, which would load a lazy import
    from .wiring import Graph


@dataclass(frozen=True)
class Engine:
    graph: Graph | None  # None: the standard one
    resources: Resources
    lease: timedelta
