"""runs, reports and settings."""

from decimal import Decimal
from typing import Annotated, Any, cast

from typer import Argument

from . import options as o
from .output import console, explained, print_json, print_table, say
lazy from ..graph.client import Client
lazy from ..receivables.policy import Language
lazy from ..reports.formats import check_target
lazy from ..reports.terminal import print_report


def runs(
    company: o.CompanyId = "default", limit: o.Limit = None, today: o.Today = None, json: o.Json = False
) -> None:
    """List the runs, newest first."""
    with explained(), Client(company=company, today=today) as client:
        rows = client.runs(limit=limit)
    if json:
        return print_json(rows)
    cells = ((r["run_id"], r["status"], r["created_at"][:16].replace("T", " "), r["request"]) for r in rows)
    return print_table(("Run", "Status", "Started (UTC)", "Request"), cells, empty="No runs yet.")


def reports(
    report_id: Annotated[
        str | None, Argument(metavar="REPORT", description="Show this one; or `latest`.")
    ] = None,
    out: o.Out = None,
    language: o.Lang = None,
    company: o.CompanyId = "default",
    limit: o.Limit = None,
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """List the saved drafts, newest first, or show or write one."""
    with explained(language or "en"), Client(company=company, today=today) as client:
        if report_id is None and not out:
            return _list(client, limit, language, json)
        for path in out or ():
            check_target(path)
        report = client.report(o.report_id(client, report_id or "latest"), language)
        for path in out or ():
            report.write(path)
            say(f"Written to {path}", errors=True)
        if json:
            print_json(report.to_dict())
        elif not out:
            print_report(report.data, console())
        return None


def _list(client: Client, limit: int | None, language: Language | None, json: bool) -> None:
    rows = client.reports(limit=limit, language=language)
    if json:
        return print_json(rows)
    cells = (
        (
            *(row["id"], row["revision"], row["scope_text"]),
            "\n".join(f"{t['currency']} {Decimal(t['overdue']):,}" for t in row["totals"]),
        )
        for row in rows
    )
    return print_table(("Report", "Rev.>", "Scope", "Overdue>"), cells, empty="No reports yet.")


def settings(
    changes: Annotated[
        list[str] | None, Argument(metavar="NAME=VALUE", description="Such as grace_days=3.")
    ] = None,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """Show or change the company's settings."""
    with explained(), Client(company=company, today=today) as client:
        policy = client.settings(**o.pairs(changes, "grace_days=3"))
    values = policy.model_dump(mode="json")
    if json:
        return print_json(values)
    cells = (
        (name, _as_typed(values[name]), field.description)
        for name, field in type(policy).model_fields.items()
    )
    return print_table(("Setting", "Value", "Meaning"), cells)


def _as_typed(value: Any) -> object:
    match value:
        case dict():
            return ",".join(f"{name}:{item}" for name, item in cast(dict[str, str], value).items())
        case list():
            return ",".join(map(str, cast(list[object], value)))
        case _:
            return value
