"""How the interpreter is set up. Only the command line does this: a Python caller's process is their own."""

import atexit
import gc
import sys

# LangGraph's imports reach clients for tracing and for its hosted server, which a review never calls.
_LAZY = {"duegraph", "langchain_core", "langgraph", "langgraph_sdk", "langsmith"}


def _is_lazy(importer: str | None, *_: object) -> bool:
    return (importer or "").partition(".")[0] in _LAZY


def set_up_for_one_command() -> None:
    """Loading modules, and collecting them again at exit, would be most of a small review's time."""
    sys.set_lazy_imports_filter(_is_lazy)
    sys.set_lazy_imports("all")
    gc.set_threshold(700_000, 20, 100)  # imports and reviews make many long-lived objects, and few cycles
    atexit.register(gc.freeze)


def set_up_for_serving() -> None:
    """A server loads at its start what its first caller would wait for, and keeps its memory level."""
    sys.set_lazy_imports("normal")
    sys.set_lazy_imports_filter(None)
    gc.set_threshold(100_000, 20, 100)
