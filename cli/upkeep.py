"""prune and erase."""

from typing import Annotated

from typer import Option

from ..errors import InputError
from . import options as o
from .output import explained, print_json, say
lazy from ..graph.client import Client
lazy from ..storage.runs import companies_with_runs


def prune(
    days: Annotated[
        float, Option("--older-than", metavar="DAYS", description="Runs that ended this long ago.")
    ],
    everyone: Annotated[bool, Option("--all-companies", description="Not only one company's.")] = False,
    company: o.CompanyId = "default",
    json: o.Json = False,
) -> None:
    """Drop old runs' checkpoints and evidence. Waiting runs and saved reports are never touched."""
    with explained(), Client(company=company) as client:
        ids = companies_with_runs(client.company.database) if everyone else [company]
        count = sum(client.acting_for(id, client.user).prune(days) for id in ids)
    return print_json({"pruned": count}) if json else say(f"Pruned {count:,} run{'' if count == 1 else 's'}.")


def erase(
    company: Annotated[str, Option("--company", metavar="ID", description="The company to erase.")],
    yes: Annotated[
        bool, Option("--yes", description="It cannot be undone, so say that you mean it.")
    ] = False,
    json: o.Json = False,
) -> None:
    """Delete one company's books, runs, reports, mail and keys, for good."""
    with explained():
        if not yes:
            raise InputError(f"This deletes everything of {company!r} and cannot be undone. Add --yes.")
        with Client(company=company) as client:
            rows = client.erase()
    return print_json({"rows": rows}) if json else say(f"Erased {company}: {rows:,} rows.")
