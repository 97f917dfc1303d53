"""run, resume and cancel."""

import shlex
import sys
import unicodedata
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from ..errors import InputError, NotFoundError
from . import options as o
from .output import console, explained, print_json, say
lazy from ..graph.client import Client
lazy from ..graph.result import Result
lazy from ..language.request import language_of
lazy from ..language.value_words import pick
lazy from ..reports.formats import check_target
lazy from ..reports.terminal import print_report
lazy from .reminder_views import show_approval

_EXIT = {"saved": 0, "sent": 0, "cancelled": 0, "failed": 1, "refused": 2}
_WAITING = 3


def run(
    request: Annotated[
        str | None, Argument(description="In Japanese or English. Default: this month's review.")
    ] = None,
    demo: Annotated[bool, Option("--demo", description="Review generated books.")] = False,
    files: Annotated[
        list[Path] | None, Option("--from", metavar="FILE", description="Review just these files.")
    ] = None,
    ledger: o.LedgerMap = None,
    key: Annotated[
        str | None, Option("--key", metavar="KEY", description="Repeating a key gives its first result.")
    ] = None,
    model: o.Model = None,
    managed: Annotated[
        Literal["off", "on", "shadow"],
        Option(description="Judge through Google's Managed Agents, or beside them."),
    ] = "off",
    remind: Annotated[bool, Option("--remind", description="Then prepare reminders for approval.")] = False,
    tag: Annotated[
        str, Option("--tag", metavar="TAG", description="Groups runs in `duegraph costs`.")
    ] = "review",
    out: o.Out = None,
    language: o.Lang = None,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
    kind: o.Kind = None,
    currency: o.Currency = None,
    date_order: o.DateOrder = None,
    encoding: o.Encoding = None,
    decimal: o.DecimalMark = None,
    sheet: o.Sheet = None,
    year: o.Year = None,
    layout: o.Layout = None,
    columns: o.Columns = None,
) -> None:
    """Review the overdue invoices and save the review as a draft."""
    with as_result(json, language or language_of(request or "") or "en"):
        if request and Path(request).is_file():
            option = f"--from {shlex.quote(request)}"
            raise InputError(
                f"{request} is a file, not a request. Give each file its own --from: {option}",
                f"{request} は依頼文ではなくファイルです。ファイルごとに --from を付けてください: {option}",
            )
        reading = o.read_options(
            columns, kind=kind, currency=currency, date_order=date_order, encoding=encoding,
            decimal=decimal, sheet=sheet, year=year, layout=layout,
        )  # fmt: skip
        if not files and reading != o.read_options(None):
            raise InputError("Options such as --currency say how to read a file, so they go with --from.")
        sources = [source for source in (*(files or ()), ledger) if source and source.exists()]
        for path in out or ():
            if path.exists() and any(map(path.samefile, sources)):
                raise InputError(f"--out would overwrite {path}, which is being read. Choose another name.")
        with Client(company=company, today=today, ledger=ledger, model=model) as client:
            order = client.order(
                request, files=files or (), options=reading, demo=demo, remind=remind, language=language,
                managed=managed, tag=tag,
            )  # fmt: skip
            conclude(client, lambda: client.finish(client.start(order, key)), out, json)


def resume(
    run_id: o.RunId,
    answer: Annotated[
        str | None, Option("--answer", metavar="TEXT", description="An option's id, or words.")
    ] = None,
    ledger: o.LedgerMap = None,
    model: o.Model = None,
    out: o.Out = None,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """Answer a waiting run, or go on with one that failed or was killed."""
    with as_result(json), Client(company=company, today=today, ledger=ledger, model=model) as client:
        conclude(client, lambda: client.resume(run_id, answer), out, json)


def cancel(
    run_id: o.RunId, company: o.CompanyId = "default", today: o.Today = None, json: o.Json = False
) -> None:
    """Stop a run that is queued, running or waiting."""
    with as_result(json), Client(company=company, today=today) as client:
        conclude(client, lambda: client.cancel(run_id), None, json)


def as_result(json: bool, language: str = "en") -> AbstractContextManager[None]:
    return explained(language, as_result=json)


def conclude(client: Client, work: Callable[[], Result], out: list[Path] | None, json: bool) -> None:
    """Does the work, asks its questions in place at a terminal, shows the result and exits."""
    for path in out or ():
        check_target(path)
    result = work()
    at_terminal = not json and sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()
    while at_terminal and result.status == "needs_input" and (answer := _prompt(result)):
        result = client.resume(result.run_id or "", answer)
    for path in out or ():
        if result.report:
            result.report.write(path)
    if json:
        print_json(result.to_dict())
    else:
        _show(result, client, out or [], asked=at_terminal and result.status == "needs_input")
    raise Exit(_EXIT.get(result.status, _WAITING))


def _prompt(result: Result) -> str:
    """Empty if the person would rather answer later."""
    if result.question is None:
        return ""
    options = {str(number): option for number, option in enumerate(result.question["options"], 1)}
    say(result.question["text"], "bold")
    for number, option in options.items():
        say(f"  {number}. {option['label']}")
    try:
        answer = input(
            pick(("A number or words (Enter: later)> ", "番号か言葉（Enterで後回し）> "), result.language)
        )
    except EOFError:
        return ""
    option = options.get(unicodedata.normalize("NFKC", answer).strip())
    return option["id"] if option else answer.strip()


def _show(result: Result, client: Client, written: list[Path], asked: bool) -> None:
    def line(english: str, japanese: str, style: str = "", errors: bool = False) -> None:
        say(pick((english, japanese), result.language), style, errors=errors)

    company = client.company.id
    target = f"{result.run_id}{'' if company == 'default' else f' --company {shlex.quote(company)}'}"
    if result.report:
        print_report(result.report.data, console())
        for path in written:
            line(f"Written to {path}", f"{path} に書き出しました")
    if result.status in ("saved", "sent"):
        with suppress(NotFoundError):  # most runs have no reminders
            show_approval(client, client.approval(result.run_id or ""), texts=False, hints=False)
    if result.usage["model_calls"]:
        calls, cost = result.usage["model_calls"], result.usage["cost_usd"]
        price = (f"${cost}", f"${cost}") if cost else ("unknown", "不明")
        line(f"Model calls: {calls}, cost: {price[0]}", f"モデル呼び出し: {calls}回、費用: {price[1]}", "dim")
    if result.error:
        say(result.error, "red", errors=True)
    if result.question and not asked:
        say(result.question["text"], "bold")
        for option in result.question["options"]:
            say(f"  {option['id']}: {option['label']}")
    match result.status:
        case "needs_input":
            command = f"duegraph resume {target} --answer"
            line(f"To answer: {command} ID-OR-WORDS", f"回答するには: {command} IDか言葉")
        case "needs_approval":
            line(
                f"To read and decide: duegraph approve {target}",
                f"内容の確認と承認: duegraph approve {target}",
            )
        case "failed":
            line(f"See why: duegraph history {target}", f"原因の確認: duegraph history {target}", errors=True)
            line(f"Try again: duegraph resume {target}", f"再試行: duegraph resume {target}", errors=True)
        case status:
            line(
                f"Run {result.run_id}: {status}",
                f"実行 {result.run_id}: {status}",
                "dim",
                status == "refused",
            )
