"""Making a run go wrong, through the seams that any user has: a Python ledger and swapped nodes."""

import dataclasses
from collections.abc import Mapping
from datetime import date
from typing import Any, override

from langgraph.runtime import Runtime
from langgraph.types import Command
from msgspec.structs import replace

from ..errors import ForbiddenError
from ..graph.wiring import Node
from ..ledger.custom import Answer, Ledger
from ..nodes.context import Context
from ..nodes.state import State
from ..receivables.report import Evidence, Report
from ..storage.pages import Packed, pack, unpack
from .case import KINDS, Fault
from .oracle import Paper


class Death(BaseException):
    """Nothing in a run handles it, so the run is left owned and unfinished, as by a killed process."""


class Interruption(KeyboardInterrupt):
    """A case's Ctrl-C, as distinct from that of whoever runs the evaluation."""


class PaperLedger(Ledger):
    """Each company's records behind a Python ledger that has the given fault."""

    def __init__(self, papers: Mapping[str, Paper], fault: Fault | None) -> None:
        self._papers, self._fault, self._struck = papers, fault, 0

    @override
    def search(self, company: str, since: date) -> Answer:
        self._may_fail("search")
        return {kind: self._papers[company][kind] for kind in KINDS if kind != "notes"}

    @override
    def read_detail(self, company: str, invoices: list[dict[str, Any]]) -> Answer:
        self._may_fail("read_detail")
        unread = [invoices[-1]["number"]] if invoices and self._strikes("partial") else []
        notes = [note for note in self._papers[company]["notes"] if note.get("invoice") not in unread]
        return {"notes": notes, "unread": unread}

    def _may_fail(self, method: str) -> None:
        if self._strikes("outage", method):
            raise ConnectionError("503 from https://billing.invalid/?token=SECRET")
        if self._strikes("denied", method):
            raise ForbiddenError("The billing system does not let this user read these records.")

    def _strikes(self, kind: str, at: str = "") -> bool:
        fault = self._fault
        if fault is None or (fault.kind, fault.at) != (kind, at):
            return False
        self._struck += 1
        return fault.times is None or self._struck <= fault.times


def broken(nodes: Mapping[str, Node], fault: Fault | None) -> dict[str, Node]:
    """The nodes to swap in for this fault."""
    if fault and fault.of_node:
        return {fault.at: _stopping(nodes.get(fault.at), fault)}
    if fault and fault.kind in ("miscount", "miscite"):
        return {"compute": _buggy(nodes["compute"], fault.kind)}
    return {}


def _stopping(node: Node | None, fault: Fault) -> Node:
    error = {"error": OSError, "interrupt": Interruption, "death": Death}[fault.kind]

    def stop(state: State, runtime: Runtime[Context]) -> Command[Any]:
        if fault.after and node:
            node(state, runtime)
        raise error(f"a fault planted in {fault.at}")

    return stop


def _buggy(compute: Node, kind: str) -> Node:
    def miscompute(state: State, runtime: Runtime[Context]) -> Command[Any]:
        command, evidence = compute(state, runtime), runtime.context.evidence
        update: Any = command.update
        report = unpack(evidence.get(update["report"], Packed), evidence)
        return Command(goto=command.goto, update=update | {"report": pack(_spoilt(report, kind), evidence)})

    return miscompute


def _spoilt(report: Report, kind: str) -> Report:
    first, *rest = report.invoices
    if kind == "miscount":
        return dataclasses.replace(report, invoices=rest)
    first = replace(first, finding="likely_paid", evidence=(Evidence("deposit", "invented"),))
    return dataclasses.replace(report, invoices=[first, *rest])
