"""judge: a model reads the cases that rules could not settle, and picks the branch."""

from typing import Literal

from langgraph.runtime import Runtime
from langgraph.types import Command

from .context import Context
from .state import State


def judge(state: State, runtime: Runtime[Context]) -> Command[Literal["judge", "ask", "compute"]]:
    raise NotImplementedError
