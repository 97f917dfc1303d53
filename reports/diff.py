"""How two reports differ."""

from collections.abc import Iterator, Mapping
from typing import Any, TypedDict, cast

from ..receivables.report import Report
from .shape import report_shape


class Change(TypedDict):
    about: str  # "report", "total JPY", "invoice A-1" and so on
    field: str  # "" where the whole row came or went
    before: Any
    after: Any


def differences(before: Report, after: Report) -> list[Change]:
    old, new = _rows(before), _rows(after)
    found: list[Change] = []
    for about in old | new:
        if about in old and about in new:
            found += _changed(about, old[about], new[about])
        else:
            found.append({"about": about, "field": "", "before": old.get(about), "after": new.get(about)})
    return found


def _rows(report: Report) -> dict[str, Mapping[str, Any]]:
    shape = report_shape(report, "en")
    notices = " ".join(notice["text"] for notice in shape["coverage"]["notices"])
    rows: dict[str, Mapping[str, Any]] = {"report": {"scope": shape["scope_text"], "notices": notices}}
    rows |= {f"total {total['currency']}": total for total in shape["totals"]}
    for name, lines in (("invoice", shape["invoices"]), ("due today", shape["due_today"])):
        for line in lines:
            part = f" part {line['instalment']}" if line["instalment"] else ""
            rows[f"{name} {line['number']}{part} ({line['id'] or line['customer']})"] = line
    rows |= {f"unapplied {row['id']}": row for row in shape["unapplied"]}
    return rows | {
        f"left out {row['number']} ({row['reason']})": row for row in shape["coverage"]["left_out"]
    }


def _changed(
    about: str, old: Mapping[str, Any], new: Mapping[str, Any], prefix: str = ""
) -> Iterator[Change]:
    for name in {**old, **new}:
        before, after = old.get(name), new.get(name)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from _changed(about, cast(dict[str, Any], before), cast(dict[str, Any], after), f"{name} ")
        elif before != after and not name.endswith("_text"):
            yield {"about": about, "field": prefix + name, "before": before, "after": after}


def in_words(change: Change) -> str:
    before, after = change["before"], change["after"]
    if change["field"] == "evidence":
        before, after = ([record["id"] for record in records] for records in (before, after))
    if change["field"]:
        return f"~ {change['about']}, {change['field']}: {before} → {after}"
    row = change["after"] or change["before"]
    amount = row.get("outstanding") or row.get("overdue") or row.get("amount")
    return f"{'+' if after else '-'} {change['about']}: {row['currency']} {amount}"
