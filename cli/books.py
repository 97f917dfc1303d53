"""import, imports, undo-import and check-ledger."""

import shlex
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from ..errors import DuegraphError, InputError
from . import options as o
from .output import console, explained, print_json, print_table, say
lazy from ..graph.client import Client
lazy from ..language.label_words import SOURCES
lazy from ..language.value_words import pick
lazy from ..ledger.files import SKIP_REASONS
lazy from ..ledger.importing import Imported, ImportResult, import_files
lazy from ..ledger.mapping import open_mapping
lazy from ..receivables.policy import Language
lazy from ..reports.text import plain
lazy from ..storage.company import local_date

_MOST_LINES = 20
_WORDS = {
    "merging": ("Merging into the books", "帳簿に反映しています"),
    "read as": ("{name}: {kind} (layout {layout})", "{name}: {kind}（形式 {layout}）"),
    "columns": ("Columns: {}", "使った列: {}"),
    "counts": (
        "{added:,} added, {changed:,} changed, {unchanged:,} unchanged",
        "追加 {added:,}件、変更 {changed:,}件、変更なし {unchanged:,}件",
    ),
    "skipped": ("Skipped: {}", "読み飛ばした行: {}"),
    "totals": ("Control total: {}", "金額の合計: {}"),
    "lookalikes": (
        "Check line {}: added beside an earlier record of the same invoice or customer, with the same day or "
        "amount. If it corrects that one, import the earlier row again with the status void.",
        "{}行目を確認してください。同じ請求書または取引先に、日付か金額が同じ記録がすでにありますが、"
        "別の記録として追加しました。訂正であれば、前の行をステータス「取消」で取り込んでください。",
    ),
    "closed": (
        "Open invoices that are not in this list, now paid on an unknown day: {:,}",
        "この一覧にない未入金の請求書 {:,}件を、入金済み（入金日は不明）にしました。",
    ),
    "dry run": (
        "This was a dry run. Nothing was changed.",
        "試しに読み込んだだけで、帳簿は変更していません。",
    ),
    "imported": (
        "Import {id} is saved. To take it back: duegraph undo-import {id}{company}",
        "取り込み {id} を保存しました。取り消すには: duegraph undo-import {id}{company}",
    ),
    "undone": ("Import {} is undone: {}", "取り込み {} を取り消しました: {}"),
    "headers": ("Import|When (UTC)|File|Kind|Added>|Changed>", "番号|日時（UTC）|ファイル|種類|追加>|変更>"),
    "was undone": ("undone", "取り消し済み"),
    "no imports": ("No imports yet.", "取り込みはまだありません。"),
}


def import_(
    files: Annotated[list[Path], Argument(metavar="FILE", description="Exports and bank statements.")],
    open_items: Annotated[
        bool, Option("--open-items", description="The files list every open invoice: the others are paid.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", description="Show what would change, and change nothing.")
    ] = False,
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
    """Take files into the books, all or nothing. Importing again doubles nothing."""
    with _opened(company, today, language, json) as (client, language):
        reading = o.read_options(
            columns, kind=kind, currency=currency, date_order=date_order, encoding=encoding,
            decimal=decimal, sheet=sheet, year=year, layout=layout,
        )  # fmt: skip
        day = client.today or local_date(client.settings())
        with _progress(language) as progress:
            result = import_files(
                client.company, files, reading, today=day, open_items=open_items, dry_run=dry_run,
                progress=progress,
            )  # fmt: skip
    if json:
        return print_json(result.to_dict())
    for part in result.files:
        heading, *details = _described(part, language)
        say(plain(heading), "bold")
        say("".join(f"  {plain(line)}\n" for line in details))
        if lines := part.lookalikes:
            listed = ", ".join(map(str, lines[:_MOST_LINES])) + ", …" * (len(lines) > _MOST_LINES)
            say(_word("lookalikes", language).format(listed), "yellow")
    if result.closed:
        say(_word("closed", language).format(result.closed), "yellow")
    if dry_run:
        return say(_word("dry run", language), "yellow")
    whose = "" if company == "default" else f" --company {shlex.quote(company)}"
    return say(_word("imported", language).format(id=result.id, company=whose), "green")


def imports(
    language: o.Lang = None,
    company: o.CompanyId = "default",
    limit: o.Limit = None,
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """List the imports, newest first."""
    with _opened(company, today, language, json) as (client, language):
        results = client.imports()[:limit]
    if json:
        return print_json([result.to_dict() for result in results])
    rows = (row for result in results for row in _rows(result, language))
    return print_table(_word("headers", language).split("|"), rows, empty=_word("no imports", language))


def undo_import(
    id: Annotated[
        int | None, Argument(metavar="IMPORT", description="From `duegraph imports`. Default: the last.")
    ] = None,
    language: o.Lang = None,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """Put the books back as they would be without an import."""
    with _opened(company, today, language, json) as (client, language):
        result = client.undo_import(id)
    if json:
        return print_json(result.to_dict())
    names = ", ".join(dict.fromkeys(plain(part.name) for part in result.files))
    return say(_word("undone", language).format(result.id, names))


def check_ledger(
    path: Annotated[Path, Argument(metavar="MAP.toml", description="The mapping of your own database.")],
    company: Annotated[
        str | None, Option("--company", metavar="ID", description="Also read all of this company's books.")
    ] = None,
    json: o.Json = False,
) -> None:
    """Say what is wrong with a mapping."""
    with _opened(company or "default", None, "en", json) as (client, _):
        try:
            with open_mapping(path) as mapping:
                problems, kinds = mapping.check(company, client.settings()), mapping.kinds
        except InputError as error:
            problems, kinds = [str(error)], []
    if json:
        print_json({"ok": not problems, "selects": kinds, "problems": problems})
    elif problems:
        say("\n".join(f"- {problem}" for problem in problems), "red")
    else:
        read = (
            f"all rows of company {company}" if company else "a sample of rows; --company reads all of one's"
        )
        say(f"No problem found in {', '.join(kinds)} ({read}).", "green")
    if problems:
        raise Exit(2)


@contextmanager
def _opened(
    company: str, today: str | None, language: Language | None, json: bool
) -> Generator[tuple[Client, Language]]:
    """A client, with errors told in the company's language once that is known."""
    with explained(language or "en"), Client(company=company, today=today) as client:
        language = language or client.settings().language or "en"
        with explained(language):
            try:
                yield client, language
            except DuegraphError as error:
                if json:
                    print_json({"error": error.say(language)})
                raise


@contextmanager
def _progress(language: Language) -> Generator[Callable[[str, float], None]]:
    terminal = console(errors=True)
    parts = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*parts, console=terminal, transient=True, disable=not terminal.is_terminal) as bar:
        reading, merging = bar.add_task("", visible=False), bar.add_task("", total=None, visible=False)

        def show(name: str, done: float) -> None:
            if name:
                bar.update(reading, description=plain(name), completed=min(done * 100, 99), visible=True)
            else:
                bar.update(reading, completed=100)
                bar.update(merging, description=_word("merging", language), visible=True)

        yield show


def _described(part: Imported, language: Language) -> Iterator[str]:
    kind = pick(SOURCES[part.kind], language)
    yield _word("read as", language).format(name=part.name, kind=kind, layout=part.layout)
    if used := [
        name if name == header else f"{name}={header}" for name, header in part.columns.items() if header
    ]:
        yield _word("columns", language).format(", ".join(used))
    yield _word("counts", language).format(**vars(part))
    reasons = part.skipped_because.items()
    if skipped := [f"{_reason(why, language)} ({count:,})" for why, count in reasons]:
        yield _word("skipped", language).format(", ".join(skipped))
    if totals := [f"{currency} {Decimal(total):,}".strip() for currency, total in part.totals.items()]:
        yield _word("totals", language).format(" / ".join(totals))


def _rows(result: ImportResult, language: Language) -> Iterator[tuple[object, ...]]:
    label = f"{result.id} {_word('was undone', language)}" if result.undone_at else result.id
    start = (label, (result.created_at or "")[:16].replace("T", " "))
    for part in result.files:
        yield *start, part.name, pick(SOURCES[part.kind], language), f"{part.added:,}", f"{part.changed:,}"
        start = ("", "")


def _word(key: str, language: Language) -> str:
    return pick(_WORDS[key], language)


def _reason(key: str, language: Language) -> str:
    reason, colon, detail = key.partition(": ")
    return pick((reason, SKIP_REASONS.get(reason, reason)), language) + colon + detail
