"""The filters of a request, as the fields of one scope."""

from datetime import date
from typing import Any

from ..receivables.policy import Policy
from .bounds import amount_fields, day_fields
from .grammar import FILTERS
from .periods import Period
from .tokens import Row, Token

_PAIRS = (
    ("min_days", "max_days"),
    ("min_amount", "max_amount"),
    ("due_from", "due_to"),
    ("issued_from", "issued_to"),
)


def scope_fields(row: Row, today: date, policy: Policy) -> tuple[dict[str, Any], list[Token]]:
    """The fields of the filters that agree, and the tokens of those that do not."""
    stated = [token.value.last for token in row if token.kind == "as_of_date"]
    # In "September's review as of 25 September" the month is only the title.
    row.mark("PERIOD", "filler", lambda period: any(period.first <= day <= period.last for day in stated))
    filters = [token for token in row if token.kind in FILTERS]
    days = [day for t in filters if t.kind in ("as_of_date", "period") and (day := _as_of(t.value, today))]
    currencies = [t.value for t in filters if t.kind == "currency"]
    currencies += [bound.unit for t in filters if t.kind == "amount" for bound in t.value if bound.unit]
    as_of, currency = next(iter(days), today), next(iter(currencies), None)
    read = [(token, _filter(token, today, as_of, currency, policy)) for token in filters]
    valid = [(token, fields) for token, fields in read if fields is not None]
    doubtful = [token for token, fields in read if fields is None]
    distinct = list({tuple(fields.items()): fields for _, fields in valid}.values())
    merged: dict[str, Any] = {}
    for token, fields in valid:
        if any(_clash(fields, other) or _clash(other, fields) for other in distinct):
            doubtful.append(token)
            continue
        for name, value in fields.items():
            merged[name] = (
                tuple(dict.fromkeys(merged.get(name, ()) + value)) if "customers" in name else value
            )
    return merged, doubtful


def _as_of(period: Period, today: date) -> date | None:
    """A past period is reviewed as of its last day, a current one as of today, and a future one never."""
    return min(period.last, today) if period.first and period.last and period.first <= today else None


def _filter(
    token: Token, today: date, as_of: date, currency: str | None, policy: Policy
) -> dict[str, Any] | None:
    match token.kind:
        case "as_of_date" | "period":
            day = _as_of(token.value, today)
            return day and {"as_of": None if day == today else day}
        case "dates":
            role, (first, last) = token.value
            if first and first > as_of:
                return None
            return {name: day for name, day in ((f"{role}_from", first), (f"{role}_to", last)) if day}
        case "days":
            return day_fields(token.value, as_of, policy)
        case "amount":
            return amount_fields(token.value, currency)
        case "currency":
            return {"currency": token.value}
        case _:
            return {"customers" if token.kind == "names" else "exclude_customers": token.value}


def _clash(one: dict[str, Any], other: dict[str, Any]) -> bool:
    return (
        any(other.get(name, value) != value for name, value in one.items() if "customers" not in name)
        or any(low in one and high in other and one[low] > other[high] for low, high in _PAIRS)
        or not set(one.get("customers", ())).isdisjoint(other.get("exclude_customers", ()))
    )
