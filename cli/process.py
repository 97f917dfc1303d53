"""How the interpreter is set up. Only the command line does this: a Python caller's process is their own."""

import atexit
import gc
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import override

# Each imports far more than a review calls, such as clients for tracing and for LangGraph's hosted server.
_LAZY = (
    *("langchain_core.", "langgraph.", "langgraph_sdk.", "langsmith."),
    *("google.genai.", "langchain_google_genai."),
)


class _EveryModule:
    def __contains__(self, name: str) -> bool:
        return True


class _Loader(SourceFileLoader):
    @override
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__lazy_modules__"] = _EveryModule()
        super().exec_module(module)


class _Finder:
    """Makes those packages' imports lazy. `sys.set_lazy_imports_filter` would undo others' lazy imports."""

    @staticmethod
    def find_spec(
        fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(fullname, path, target) if f"{fullname}.".startswith(_LAZY) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(fullname, spec.loader.path)
        return spec


def set_up_for_one_command() -> None:
    """Loading modules, and collecting them again at exit, would be most of a small review's time."""
    sys.meta_path.insert(0, _Finder)
    gc.set_threshold(700_000, 20, 100)  # imports and reviews make many long-lived objects, and few cycles
    atexit.register(gc.freeze)


def set_up_for_serving() -> None:
    """A server loads at its start what its first caller would wait for, and keeps its memory level."""
    sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not _Finder]
    gc.set_threshold(100_000, 20, 100)
