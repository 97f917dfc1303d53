"""Invoice rows that lean on the row above, or on another column."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ...receivables.money import to_text
from .frame import Frame
from .kinds import COLUMNS
from .layout import Layout

# What the rows of one invoice must agree on. Tax may be each line's own.
SHARED = tuple(name for name in COLUMNS["invoices"] if name != "tax")
_INHERITED = (
    "id",
    "number",
    "customer",
    "customer_id",
    "issue_date",
    "due_date",
    "type",
    "currency",
    "status",
)


class Lines:
    """Completes the rows that leave out what the row above has said."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.above: dict[str, Any] = {}
        self.above_key = None
        self.last_customer: str | None = None
        self.unnumbered: Counter[str] = Counter()

    def complete(self, frame: Frame, continued: Sequence[bool] | None) -> None:
        self._follow_dittos(frame)
        if "line_amount" in frame.columns:
            frame.columns["amount"] = frame.columns.pop("line_amount")
            self._inherit(frame, continued)
        else:
            self._drop_details(frame)
            if self.layout.unnumbered:
                frame.columns["number"] = frame.column("number")
                for at in frame.blanks("number"):
                    self._number(frame, at)
        frame.skip(_incomplete(frame))
        for at in frame.where("tax_added", True):
            if frame.cell("amount", at) is not None:
                frame.columns["amount"][at] += frame.cell("tax", at) or 0

    def _follow_dittos(self, frame: Frame) -> None:
        names = frame.columns.get("customer", [])
        for at in frame.where("customer", "同上", "〃"):
            names[at] = names[at - 1] if at else self.last_customer
        self.last_customer = names[-1] if names else self.last_customer

    def _inherit(self, frame: Frame, continued: Sequence[bool] | None) -> None:
        if self.layout.unnumbered:
            frame.columns["number"] = frame.column("number")
        columns = {name: frame.columns[name] for name in _INHERITED if name in frame.columns}
        for at in range(len(frame)):
            key = key_of(frame, at)
            is_unheaded = key is None and frame.cell("customer", at) is None
            if continued[at] if continued else is_unheaded or (key is not None and key == self.above_key):
                for name, cells in columns.items():
                    cells[at] = cells[at] or self.above.get(name)
                if frame.cell("amount", at) is None and frame.cell("payment_amount", at) is not None:
                    frame.columns["amount"][at] = 0  # the row is there only for a further payment
            elif self.layout.unnumbered and key is None:
                self._number(frame, at)
            self.above, self.above_key = (
                {name: cells[at] for name, cells in columns.items()},
                key_of(frame, at),
            )

    def _drop_details(self, frame: Frame) -> None:
        """Lines under a row that has the total: no amount, and nothing that differs from that row."""

        def above(at: int) -> dict[str, Any]:
            return {name: cells[at] for name, cells in frame.columns.items()}

        details: dict[int, str] = {}
        for at in frame.blanks("amount"):
            if at and at - 1 not in details:
                self.above = above(at - 1)
            said = {name: value for name in SHARED if (value := frame.cell(name, at)) is not None}
            if (
                self.above.get("amount") is not None
                and key_of(frame, at)
                and said.items() <= self.above.items()
            ):
                details[at] = "line items"
        frame.skip(details)
        self.above = above(-1) if len(frame) else self.above

    def _number(self, frame: Frame, at: int) -> None:
        """Made of what the row says, so that it is the same in each export."""
        day, amount = frame.cell("issue_date", at) or frame.cell("due_date", at), frame.cell("amount", at)
        if day and amount is not None:
            name = f"{day} {frame.cell('customer', at)} {to_text(amount, 'JPY')}"
            self.unnumbered[name] += 1
            count = self.unnumbered[name]
            frame.columns["number"][at] = name if count == 1 else f"{name} ({count})"


def key_of(frame: Frame, at: int) -> str | None:
    return frame.cell("id", at) or frame.cell("number", at)


def _incomplete(frame: Frame) -> dict[int, str]:
    """Rows that would not count anyway need not be complete."""
    reasons: dict[int, str] = {}
    identity = "id" if "id" in frame.columns else "number"
    for at in {at for name in (identity, "customer", "amount") for at in frame.blanks(name)}:
        is_named = frame.cell("customer", at) or frame.cell("customer_id", at)
        if key_of(frame, at) and is_named and frame.cell("amount", at) is not None:
            continue
        if frame.cell("status", at) == "draft":
            reasons[at] = "incomplete drafts"
        elif frame.cell("type", at) in ("quote", "bill"):
            reasons[at] = "incomplete and not receivable"
    return reasons


def fold_status(frame: Frame) -> None:
    """Gathers into `status` what other columns say of it."""
    columns = frame.columns
    if columns.keys().isdisjoint(("settled", "document_status", "cancelled")):
        return
    status = columns["status"] = frame.column("status")
    for at in frame.where("settled", True, False):
        if status[at] not in ("draft", "void", "paid"):
            status[at] = "paid" if columns["settled"][at] else status[at] or "open"
    for at, word in enumerate(columns.get("document_status", ())):
        status[at] = word if word in ("draft", "void") else status[at] or word
    for at in frame.where("cancelled", True):
        status[at] = "void"
