"""approve"""

from typing import Literal

from langgraph.runtime import Runtime
from langgraph.types import Command

from .context import Context
from .state import State


def approve(state: State, runtime: Runtime[Context]) -> Command[Literal["__end__"]]:
    raise NotImplementedError
