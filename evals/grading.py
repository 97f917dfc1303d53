"""Comparing a saved draft with what was expected of it."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from ..receivables.scope import Scope
from ..reports.shape_types import InvoiceShape, ReportShape
from .case import Turn
from .oracle import Expected, Row

Outcome = Literal["success", "failure", "wrong_draft"]
_PLAIN = ("unpaid", "part_paid")  # the findings that need no evidence


@dataclass
class Grade:
    wrong: list[str] = field(default_factory=list[str])  # a saved draft would mislead its reader
    missed: list[str] = field(default_factory=list[str])  # the job was not done, or a note was misread

    @property
    def outcome(self) -> Outcome:
        return "wrong_draft" if self.wrong else "failure" if self.missed else "success"


def grade_draft(
    report: ReportShape, turn: Turn, scope: Scope | None, expected: Expected | None, *, judging: bool
) -> Grade:
    """`judging`: a model was there to read the notes."""
    grade = Grade()
    if scope:
        grade.wrong += _scope(report, scope)
    grade.wrong += _totals(report, turn, expected)
    if expected:
        grade.wrong += _rows(report, expected)
    coverage = report["coverage"]
    if coverage["read"] < coverage["overdue"]:
        grade.wrong.append(f"only {coverage['read']} of {coverage['overdue']} invoices were read")
    _findings(report, turn, judging, grade)
    shown = {notice["kind"] for notice in coverage["notices"]}
    grade.missed += [f"the notice {kind} is missing" for kind in turn.notices if kind not in shown]
    return grade


def _scope(report: ReportShape, asked: Scope) -> Iterator[str]:
    saved = Scope.model_validate(report["scope"])
    for name in Scope.model_fields:
        found, wanted = getattr(saved, name), getattr(asked, name)
        if not (_same_customers(found, wanted) if name.endswith("customers") else found == wanted):
            yield _differs(f"the scope's {name}", found, wanted)


def _same_customers(labels: tuple[str, ...], wanted: tuple[str, ...]) -> bool:
    """A report names a customer as `NAME` or `NAME (ID)`."""
    return len(labels) == len(wanted) and all(
        any(label == name or label.endswith(f"({name})") or label.startswith(f"{name} (") for label in labels)
        for name in wanted
    )


def _totals(report: ReportShape, turn: Turn, expected: Expected | None) -> Iterator[str]:
    saved: dict[str, dict[str, Any]] = {
        total["currency"]: {
            "count": total["count"],
            **{name: Decimal(total[name]) for name in ("overdue", "not_due", "unapplied")},
            "buckets": [Decimal(amount) for amount in total["buckets"].values()],
        }
        for total in report["totals"]
    }
    wanted = {currency: dict(figures) for currency, figures in (expected.totals if expected else {}).items()}
    for currency, figures in turn.totals.items():
        wanted.setdefault(currency, {}).update(figures.model_dump(exclude_none=True))
    for currency in sorted(wanted.keys() | saved.keys()) if expected or wanted else ():
        for name, value in wanted.get(currency, {"overdue": 0, "not_due": 0}).items():
            found = saved.get(currency, {}).get(name, 0)
            if _significant(found) != _significant(value):
                yield _differs(f"{currency} {name}", found, value)


def _significant(value: Any) -> object:
    """A currency with nothing in it may be shown as zeros, or not at all."""
    if isinstance(value, int | Decimal):
        return value
    return list(value) if any(value) else 0


def _rows(report: ReportShape, expected: Expected) -> Iterator[str]:
    saved = [
        Row(
            *(line["id"] or line["number"], line["instalment"], line["customer"], line["currency"]),
            *(dt.date.fromisoformat(line["due_date"]), line["days_overdue"], Decimal(line["outstanding"])),
        )
        for line in report["invoices"]
    ]
    # A customer may be shown under the name in the customer list. Whose invoice it is shows in the scope.
    yield from _unlike("row", *([row[:2] + row[3:] for row in rows] for rows in (saved, expected.rows)))
    left_out = [(row["number"], Decimal(row["amount"])) for row in report["coverage"]["left_out"]]
    yield from _unlike("left-out amount", left_out, expected.left_out)


def _unlike(
    what: str, saved: Iterable[tuple[object, ...]], wanted: Iterable[tuple[object, ...]]
) -> Iterator[str]:
    found, right = Counter(saved), Counter(wanted)
    yield from (f"the {what} {_shown(row)} is missing" for row in right - found)
    yield from (f"the {what} {_shown(row)} should not be there" for row in found - right)


def _findings(report: ReportShape, turn: Turn, judging: bool, grade: Grade) -> None:
    lines: dict[str, InvoiceShape] = {}
    for line in report["invoices"]:
        lines |= {line["number"]: line, line["id"] or line["number"]: line}
        if line["decided_by"] == "model" and not line["evidence"] and line["finding"] not in _PLAIN:
            grade.wrong.append(f"{line['number']} is {line['finding']} with no evidence")

    def unlike(column: str, wanted: Mapping[str, object]) -> Iterator[tuple[object, str]]:
        for name, value in wanted.items():
            if (found := lines[name].get(column) if name in lines else None) != value:
                yield found, _differs(f"{name}'s {column.replace('_', ' ')}", found, value)

    for found, reason in unlike("finding", turn.findings):
        (grade.missed if found == "needs_review" else grade.wrong).append(reason)
    if judging:
        dates = {name: promise.date.isoformat() for name, promise in turn.promised.items()}
        grade.missed += [why for _, why in (*unlike("finding", turn.judged), *unlike("promised_date", dates))]
    else:  # nobody has read the evidence, so any other finding is a guess
        grade.wrong += [why for _, why in unlike("finding", dict.fromkeys(turn.judged, "needs_review"))]
    for found, reason in unlike("next_action", turn.actions):
        (grade.wrong if str(found).startswith("chase") else grade.missed).append(reason)


def _differs(what: str, found: object, wanted: object) -> str:
    return f"{what} is {_shown(found)}, not {_shown(wanted)}"


def _shown(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_shown, value))}]"  # pyright: ignore[reportUnknownArgumentType]
    return "absent" if value is None else str(value)
