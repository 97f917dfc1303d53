"""The overdue-invoice review as an explicit, replayable LangGraph graph.

Each name is loaded when it is first used.
"""

lazy from .errors import ConflictError, DuegraphError, InputError, LedgerError, NotFoundError
lazy from .graph.client import Client
lazy from .graph.debugging import replay_file
lazy from .graph.embedding import review_node, review_tool
lazy from .graph.result import ReportView, Result
lazy from .graph.wiring import build_graph
lazy from .judgment.task import ModelFailure, Task
lazy from .ledger.batch import ReadOptions, Upload
lazy from .ledger.custom import Ledger
lazy from .ledger.mapping import open_mapping
lazy from .receivables.policy import Policy
lazy from .receivables.scope import Scope

__all__ = [
    "Client",
    "ConflictError",
    "DuegraphError",
    "InputError",
    "Ledger",
    "LedgerError",
    "ModelFailure",
    "NotFoundError",
    "Policy",
    "ReadOptions",
    "ReportView",
    "Result",
    "Scope",
    "Task",
    "Upload",
    "build_graph",
    "open_mapping",
    "replay_file",
    "review_node",
    "review_tool",
]
