"""The plain columns of each kind of record."""

from collections.abc import Container

from ...receivables.books import Kind

_WHOSE = ("invoice", "invoice_id", "customer", "customer_id")

# Each entry is a choice: one of its columns is enough.
REQUIRED: dict[Kind, tuple[tuple[str, ...], ...]] = {
    "invoices": (("number", "id"), ("customer",), ("due_date",), ("amount",)),
    "payments": (("date",), ("amount",), _WHOSE),
    "credits": (("date",), ("amount",), _WHOSE),
    "deposits": (("date",), ("payer",), ("amount",)),
    "notes": (("text",), _WHOSE),
    "customers": (("name",),),
}
OPTIONAL: dict[Kind, tuple[str, ...]] = {
    "invoices": (
        *("type", "issue_date", "currency", "status", "customer_id", "tax", "instalment"),
        *("carried_forward", "paid", "paid_date", "balance", "disputed"),
    ),
    "payments": ("id", "currency", "status"),
    "credits": ("id", "currency", "status"),
    "deposits": ("id", "currency", "memo"),
    "notes": ("date",),
    "customers": ("id", "kana", "email"),
}
COLUMNS: dict[Kind, tuple[str, ...]] = {
    kind: (*(name for choice in choices for name in choice), *OPTIONAL[kind])
    for kind, choices in REQUIRED.items()
}

DATES = frozenset({"date", "issue_date", "due_date", "paid_date"})
AMOUNTS = frozenset({"amount", "tax", "carried_forward", "paid", "balance"})


def missing(kind: Kind, present: Container[str]) -> list[tuple[str, ...]]:
    """The required choices that none of these columns meets."""
    return [choice for choice in REQUIRED[kind] if not any(name in present for name in choice)]
