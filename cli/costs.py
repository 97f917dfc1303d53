"""costs."""

from collections.abc import Callable
from decimal import Decimal
from typing import Annotated

from typer import Option

from . import options as o
from .output import explained, print_json, print_table, say
lazy from ..graph.client import Client
lazy from ..judgment.costs import CostReport, Figures

_UNKNOWN, _NONE = "unknown", "–"


def costs(
    days: Annotated[int, Option("--days", description="How far back to look.")] = 30,
    tag: Annotated[str | None, Option("--tag", metavar="TAG", description="Only work with this tag.")] = None,
    runtime_rate: Annotated[
        str | None, Option("--runtime-rate", metavar="USD", description="An hour of running time.")
    ] = None,
    people_rate: Annotated[
        str | None, Option("--people-rate", metavar="USD", description="An hour of a person's time.")
    ] = None,
    correction_minutes: Annotated[
        str | None, Option("--correction-minutes", metavar="N", description="For one that was not timed.")
    ] = None,
    disagreements: Annotated[
        bool, Option("--disagreements", description="List where shadow mode's two answers differed.")
    ] = False,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """Show the cost per success, and what goes into it."""
    with explained(), Client(company=company, today=today) as client:
        if disagreements:
            found = client.disagreements(days=days, tag=tag)
            rows = ((d["job"], name, *pair) for d in found for name, pair in (d["differences"] or {}).items())
            if json:
                return print_json(found)
            return print_table(("Run or task", "On", "Managed", "Own"), rows, empty="No disagreements.")
        report = client.costs(
            days=days,
            tag=tag,
            runtime_usd_per_hour=runtime_rate,
            people_usd_per_hour=people_rate,
            minutes_per_correction=correction_minutes,
        )
    return print_json(report) if json else _show(report, days)


def _show(report: CostReport, days: int) -> None:
    if not report["tags"] and not report["corrections"]:
        return say(f"Nothing has run in the last {days} days.")
    columns = report["tags"] if len(report["tags"]) == 1 else [*report["tags"], report]
    rows = ([label, *map(cell, columns)] for label, cell in _ROWS.items())
    headers = (f"Last {days} days", *(f"{column['tag'] or 'All'}>" for column in columns))
    print_table(headers, [row for row in rows if set(row[1:]) != {_NONE}])
    say("")
    seconds = report["correction_seconds"]
    people = f"{report['corrections']:,}, " + (
        "time unknown" if seconds is None else f"{seconds / 60:,.1f} min"
    )
    parts = (
        ("Model", f"{report['model_calls']:,} calls", _model_cost(report)),
        ("Running time", f"{report['running_seconds']:,.1f} s", _dollars(report["running_usd"])),
        ("Corrections", people, _dollars(report["corrections_usd"])),
        ("Total", "", _dollars(report["total_usd"])),
        (
            "Total per success",
            "",
            _dollars(report["total_per_success_usd"]) if report["completed"] else _NONE,
        ),
    )
    print_table(("All in", "Used>", "Cost>"), parts)
    if report["running_usd"] is None or report["corrections_usd"] is None:
        say("Price the time with --runtime-rate, --people-rate and --correction-minutes.", "dim")
    for jump in report["jumps"]:
        measure = jump["measure"].replace("_usd", " ($)").replace("_", " ")
        change = f"from {jump['before']:g} to {jump['recent']:g} over the latest {jump['recent_tasks']}"
        say(f"Jump in {jump['tag']}: {measure} went {change}.", "bold yellow")
    return None


def _dollars(amount: str | None) -> str:
    if amount is None:
        return _UNKNOWN
    value = Decimal(amount)
    return f"${value:,.{max(2, 2 - value.adjusted()) if value else 2}f}"


def _model_cost(figures: Figures) -> str:
    if figures["cost_usd"] is None and figures["known_cost_usd"] != "0":
        return f"{_UNKNOWN}, over {_dollars(figures['known_cost_usd'])}"
    return _dollars(figures["cost_usd"])


def _tokens(whole: int | None, part: int | None) -> str:
    return _UNKNOWN if whole is None or part is None else f"{whole:,} ({part:,})"


def _shown(value: float | None, form: str) -> str:
    return _NONE if value is None else form.format(value)


def _causes(counts: dict[str, int]) -> str:
    return "\n".join(f"{cause} {count:,}" for cause, count in counts.items()) or _NONE


def _cost_ratio(figures: Figures) -> str:
    unknown = figures["managed_time_ratio"] is not None and figures["managed_cost_ratio"] is None
    return _UNKNOWN if unknown else _shown(figures["managed_cost_ratio"], "{:.2f}×")


_ROWS: dict[str, Callable[[Figures], str]] = {
    "Model cost per success": lambda f: _dollars(f["cost_per_success_usd"]) if f["completed"] else _NONE,
    "Completed tasks": lambda f: f"{f['completed']:,}",
    "Completion rate": lambda f: _shown(f["completion_rate"], "{:.0%}"),
    "Failed tasks": lambda f: _causes(f["failures"]),
    "Still open": lambda f: _shown(f["open"] or None, "{:,}"),
    "Calls per task": lambda f: _shown(f["calls_per_task"], "{:.2f}"),
    "Failed calls": lambda f: _causes(f["failed_calls"]),
    "Calls of unknown cost": lambda f: _shown(f["unknown_calls"] or None, "{:,}"),
    "Tokens in (cached)": lambda f: _tokens(f["input_tokens"], f["cached_tokens"]),
    "Tokens out (thinking)": lambda f: _tokens(f["output_tokens"], f["thinking_tokens"]),
    "Fallback rate": lambda f: _shown(f["fallback_rate"], "{:.0%}"),
    "Managed / own time": lambda f: _shown(f["managed_time_ratio"], "{:.2f}×"),
    "Managed / own cost": _cost_ratio,
    "Shadow disagreements": lambda f: f"{f['disagreements']} of {f['shadowed']}" if f["shadowed"] else _NONE,
}
