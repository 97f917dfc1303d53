"""Options that several commands share. Typer reads these at start-up, so nothing here may be heavy."""

import datetime as dt
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, BadParameter, Option

from ..errors import InputError, NotFoundError
lazy from ..graph.client import Client
lazy from ..ledger.batch import ReadOptions

_FILES = "Reading files"


def day(typed: str) -> str:
    try:
        return dt.date.fromisoformat(typed).isoformat()
    except ValueError:
        raise BadParameter(f"{typed!r} is not a date. Write it as 2026-09-30.") from None


RunId = Annotated[str, Argument(metavar="RUN", description="A run's id, from `duegraph runs`.")]
ReportId = Annotated[
    str | None, Option("--report", metavar="REPORT", description="Use this report's books; or `latest`.")
]
CompanyId = Annotated[str, Option("--company", metavar="ID", description="Whose books, runs and reports.")]
Today = Annotated[
    str | None,
    Option("--today", metavar="DATE", parser=day, description="Stands in for the clock: 2026-09-30."),
]
Json = Annotated[bool, Option("--json", description="Print JSON.")]
Lang = Annotated[Literal["en", "ja"] | None, Option("--language", description="The language to write in.")]
Out = Annotated[
    list[Path] | None,
    Option("--out", metavar="FILE", description="Also write it as .xlsx, .html, .csv or .json."),
]
Limit = Annotated[int | None, Option("--limit", ge=1, description="Only the newest so many.")]
LedgerMap = Annotated[
    Path | None, Option("--ledger", metavar="MAP.toml", description="Read the books from your own database.")
]
Model = Annotated[
    str | None,
    Option(
        "--model", metavar="SPEC", description="A model for judgment: google_genai:gemini-3.5-flash-lite."
    ),
]

Kind = Annotated[
    Literal["invoices", "payments", "credits", "deposits", "notes", "customers"] | None,
    Option("--kind", description="What the file holds.", rich_help_panel=_FILES),
]
Currency = Annotated[
    str | None,
    Option("--currency", metavar="CODE", description="Where the file does not say.", rich_help_panel=_FILES),
]
DateOrder = Annotated[
    Literal["dmy", "mdy", "ymd"] | None,
    Option("--date-order", description="How to read 04/09/2026.", rich_help_panel=_FILES),
]
Encoding = Annotated[
    str | None, Option("--encoding", metavar="NAME", description="Such as cp932.", rich_help_panel=_FILES)
]
DecimalMark = Annotated[
    Literal["point", "comma"] | None,
    Option("--decimal", description="How to read 1.234.", rich_help_panel=_FILES),
]
Sheet = Annotated[
    str | None, Option("--sheet", metavar="NAME", description="Only this sheet.", rich_help_panel=_FILES)
]
Year = Annotated[
    int | None,
    Option(
        "--year",
        ge=1900,
        le=2200,
        description="For dates with none. On a statement, the last row's.",
        rich_help_panel=_FILES,
    ),
]
Layout = Annotated[
    str | None,
    Option("--layout", metavar="NAME", description="A layout's name or file.", rich_help_panel=_FILES),
]
Columns = Annotated[
    list[str] | None,
    Option(
        "--map", metavar="COLUMN=HEADER", description="Which header is which column.", rich_help_panel=_FILES
    ),
]


def pairs(typed: list[str] | None, example: str) -> dict[str, str]:
    found = [each.partition("=") for each in typed or ()]
    for name, equals, _ in found:
        if not equals:
            raise InputError(f"Write two things with = between them, such as {example}, not {name!r}.")
    return {name.strip(): value for name, _, value in found}


def report_id[T: str | None](client: Client, typed: T) -> T | str:
    """Wherever a command takes a report, `latest` is the newest."""
    if typed != "latest":
        return typed
    for row in client.reports(limit=1):
        return row["id"]
    raise NotFoundError(
        f"Company {client.company.id!r} has no report yet. Make one with `duegraph run`.",
        f"会社 {client.company.id!r} のレポートはまだありません。`duegraph run` で作成してください。",
    )


def read_options(columns: list[str] | None, **options: Any) -> ReadOptions:
    return ReadOptions(columns=pairs(columns, "--map due_date=支払予定日"), **options)
