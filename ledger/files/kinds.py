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

# Columns that only files have. Reading turns them into the plain ones.
HELPERS: dict[Kind, tuple[str, ...]] = {
    "invoices": (
        *("line_amount", "tax_added", "payable", "settled", "document_status", "cancelled"),
        *("note", "payment_date", "payment_amount", "paid_before"),
    ),
    "payments": ("refund", "cancelled"),
    "credits": ("cancelled",),
    "deposits": ("withdrawal", "direction", "cancelled", "correction", "year", "month", "day"),
    "notes": (),
    "customers": (),
}
READABLE: dict[Kind, tuple[str, ...]] = {kind: (*COLUMNS[kind], *HELPERS[kind]) for kind in COLUMNS}
_STAND_INS = {"amount": ("line_amount",), "date": ("year", "month", "day")}

DATES = frozenset({"date", "issue_date", "due_date", "paid_date", "payment_date"})
AMOUNTS = frozenset(
    {"amount", "tax", "carried_forward", "paid", "balance"}
    | {"line_amount", "payable", "payment_amount", "paid_before", "withdrawal"}
)
CODES = frozenset({"number", "id", "customer_id", "invoice", "invoice_id"})
FLAGS = frozenset({"disputed", "cancelled", "settled", "tax_added"})


def missing(kind: Kind, present: Container[str]) -> list[tuple[str, ...]]:
    """The required choices that none of these columns meets."""

    def has(name: str) -> bool:
        return name in present or all(part in present for part in _STAND_INS.get(name, (name,)))

    return [choice for choice in REQUIRED[kind] if not any(map(has, choice))]
