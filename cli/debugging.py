"""explain, history, replay, fork and export."""

from decimal import Decimal
from pathlib import Path
from typing import Annotated
lazy import pdb

from typer import Argument, Exit, Option

from ..errors import InputError
from . import options as o
from .output import explained, print_json, print_table, say
lazy from ..graph import playback
lazy from ..graph.client import Client
lazy from ..graph.debugging import is_file, replay_file
lazy from ..graph.replay import Replay

RunOrFile = Annotated[str, Argument(metavar="RUN", description="A run's id, or an exported file.")]


def explain(
    names: Annotated[
        list[str],
        Argument(
            metavar="[REPORT] INVOICE",
            description="A report or run (default: the latest), and a number or id.",
        ),
    ],
    report: o.ReportId = None,
    language: o.Lang = None,
    ledger: o.LedgerMap = None,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """Show the arithmetic and evidence behind one invoice, or the rule that kept it out."""
    with explained(language or "en"), Client(company=company, today=today, ledger=ledger) as client:
        if len(names) > 2:
            raise InputError("Explain one invoice at a time: duegraph explain [REPORT] INVOICE")
        *subject, invoice = sorted(names, key=lambda name: not name.startswith(("run_", "rep_")))
        found = client.explain(invoice, o.report_id(client, subject[0] if subject else report), language)
    if json:
        return print_json(found)
    for each in found:
        say(f"{each['number']}  {each['customer']}", "bold")
        say(each["rule_text"])
        if each["arithmetic"]:
            rows = ((row["text"], row["date"], f"{Decimal(row['amount']):,}") for row in each["arithmetic"])
            print_table(("", "", f"{each['currency']}>"), rows)
        verdict = each["finding_text"] and f"{each['finding_text']} → {each['next_action_text']}"
        for line in (
            *each["aging"],
            verdict,
            *(f"  {text}" for text in each["evidence"]),
            each["read_today_text"],
        ):
            if line:
                say(line)
    return None


def history(
    run_id: o.RunId, company: o.CompanyId = "default", today: o.Today = None, json: o.Json = False
) -> None:
    """List a run's steps: when, what changed, why it branched, model calls and errors."""
    with explained(), Client(company=company, today=today) as client:
        steps, result = client.history(run_id), client.result(run_id)
    if json:
        return print_json(list(steps))
    say(f"{run_id}: {result.status}" + (f", started {steps[0]['started_at']}" if steps else ""), "bold")
    print_table(steps.COLUMNS, steps.cells())
    if result.error:
        say(result.error, "red")
    return None


def replay(
    run: RunOrFile,
    start: Annotated[
        str, Option("--from", "--step", metavar="STEP", description="Begin at this step or node.")
    ] = "1",
    stop: Annotated[str | None, Option("--to", metavar="STEP", description="Stop after this one.")] = None,
    first_failure: Annotated[
        bool, Option("--first-failure", description="Follow a resumed run to its first failure.")
    ] = False,
    debug: Annotated[bool, Option("--pdb", description="Stop in the failing node.")] = False,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """Run today's code on a run's frozen evidence. Writes nothing. Exits 1 if a step differs."""
    with explained():
        if is_file(run):
            played = replay_file(run, start=start, stop=stop, first_failure=first_failure)
        else:
            with Client(company=company, today=today) as client:
                played = client.replay(run, start=start, stop=stop, first_failure=first_failure)
    _show(played, json)
    if debug and played.error:
        pdb.post_mortem(playback.in_the_node(played.error))
    raise Exit(0 if played.identical else 1)


def fork(
    run: RunOrFile,
    scope: Annotated[
        list[str] | None, Option("--scope", metavar="NAME=VALUE", description="Such as min_days=60.")
    ] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", description="Such as grace_days=5.")
    ] = None,
    answer: Annotated[
        str | None, Option("--answer", metavar="TEXT", description="For its last question.")
    ] = None,
    model: o.Model = None,
    live: Annotated[
        bool, Option("--live", description="Read today's books for what the run never read.")
    ] = False,
    ledger: o.LedgerMap = None,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """Replay a run with one thing changed, and show how its report differs. Writes nothing."""
    with explained(), Client(company=company, today=today, ledger=ledger) as client:
        asked = {
            name: tuple(filter(None, value.split(","))) if name.endswith("customers") else value or None
            for name, value in o.pairs(scope, "min_days=60").items()
        }
        changed = o.pairs(settings, "grace_days=5")
        played = client.fork(run, scope=asked, settings=changed, answer=answer, model=model, live=live)
    _show(played, json)
    raise Exit(1 if played.error else 3 if played.question else 0)


def export(
    run_id: o.RunId,
    out: Annotated[
        Path | None, Option("--out", metavar="FILE", description="Default: RUN.duegraph here.")
    ] = None,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """Write a run as one file that replays anywhere. It holds the rows that the run read."""
    with explained(), Client(company=company, today=today) as client:
        path = client.export(run_id, out)
    return print_json({"path": str(path)}) if json else say(str(path))


def _show(played: Replay, json: bool) -> None:
    if json:
        return print_json(played.to_dict())
    print_table(played.steps.COLUMNS, played.steps.cells())
    say("\n" + "\n".join(played.summary()))
    return None
