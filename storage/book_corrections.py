"""What a stored record becomes when a later file speaks of it. An absent column erases nothing."""

from collections.abc import Mapping
from typing import Any

from ..receivables.customers import name_key

Record = Mapping[str, Any]

# Four ways to say how much of an invoice is paid, so what a file says in one can outdate the others.
_UNPAID: Record = {"status": "open", "paid": None, "balance": None, "paid_date": None}


def stated(invoice: Record) -> int:
    """What an invoice's own row says has been paid."""
    if invoice["balance"] is not None:
        return invoice["amount"] - invoice["balance"]
    if invoice["status"] == "paid":
        return max(invoice["amount"], invoice["paid"] or 0)
    if invoice["paid"] is not None:
        return invoice["paid"]
    return invoice["amount"] if invoice["paid_date"] else 0


def corrected(old: Record, new: Record) -> Record:
    return {**old, **new, "id": new.get("id") or old["id"]}


def corrected_invoice(old: Record, new: Record, today: str, *, listed: bool) -> Record:
    """`listed`: the file is a complete list of open items."""
    invoice = {**corrected(old, new)}
    if "customer_id" not in new and _is_renamed(old, new):
        invoice["customer_id"] = None
    if "balance" not in new and old["balance"] is not None:
        invoice["balance"] = invoice["amount"] - stated(old)  # a corrected amount is not a payment
    if _outdates(old, new, listed):
        invoice |= {name: value for name, value in _UNPAID.items() if name not in new}
        if "status" not in new and old["status"] in ("draft", "void"):
            invoice["status"] = old["status"]
    if stated(invoice) != stated(old):
        invoice["seen_on"] = today
    return invoice


def _is_renamed(old: Record, new: Record) -> bool:
    return name_key(old["customer"]) != name_key(new.get("customer", old["customer"]))


def _outdates(old: Record, new: Record, listed: bool) -> bool:
    """Whether the file's word on payment contradicts what the books said."""
    said = {"amount": new.get("amount", old["amount"]), **_UNPAID, **new}
    was_settled = stated(old) >= old["amount"]
    if said["paid"] is not None or said["balance"] is not None:
        return stated(said) != stated(old)
    if stated(said):
        return not was_settled or said["amount"] != old["amount"]
    # "Open" agrees with a part payment, and is no news where the row was open beside its paid date.
    return was_settled and new.get("status") == "open" and (listed or old["status"] == "paid")


def closed(old: Record, today: str) -> Record:
    """An invoice that a complete list of open items no longer has: paid, on a day that nobody gave."""
    balance = None if old["balance"] is None else 0
    return {**old, "status": "paid", "balance": balance, "paid_date": None, "seen_on": today}
