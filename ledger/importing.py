"""Taking files into a company's books, all or nothing, and taking them out again."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from sqlalchemy import RowMapping

from ..errors import InputError
from ..receivables.books import Kind
from ..receivables.money import to_text
from ..receivables.policy import Policy
from ..storage import book_summary
from ..storage.book_merge import Merge
from ..storage.book_sql import Sql, analyze, reading, rewriting
from ..storage.book_staging import Stage
from ..storage.company import Company
from ..storage.imports import ImportLog
from .batch import Batch, Habits, ReadOptions, Table, Upload
from .files import read_files

Progress = Callable[[str, float], None]


@dataclass
class Imported:
    """The records of one kind in one file or sheet."""

    name: str
    kind: Kind
    layout: str
    columns: dict[str, str]  # plain column: header as written
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    skipped: int = 0
    skipped_because: dict[str, int] = field(default_factory=dict[str, int])
    # The sum of the amount column by currency. "" holds the amounts that name none.
    totals: dict[str, str] = field(default_factory=dict[str, str])
    # The lines of added payments that may instead correct an earlier one, which the file does not have.
    lookalikes: list[int] = field(default_factory=list[int])


@dataclass
class ImportResult:
    id: int | None  # None for a dry run
    files: list[Imported]
    closed: int = 0  # open invoices that a complete list of open items no longer had
    created_at: str | None = None
    undone_at: str | None = None

    @property
    def dry_run(self) -> bool:
        return self.id is None

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "dry_run": self.dry_run}


def import_files(
    company: Company,
    files: Sequence[Path | Upload],
    options: ReadOptions,
    *,
    today: date,
    open_items: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> ImportResult:
    """`progress` is told each file's name and the share of it read, then "" while they are merged."""
    tables = read_files(files, options, habits(company, company.policy(), today))
    return import_tables(
        company,
        tables,
        today,
        given=options.columns,
        open_items=open_items,
        dry_run=dry_run,
        progress=progress,
    )


def import_batches(company: Company, name: str, batches: Iterable[Batch], *, today: date) -> ImportResult:
    """Import records that no file holds, such as generated books. No invoice may come twice."""
    return import_tables(company, [Table(name, "plain", "invoices", "", {}, iter(batches), {})], today)


def list_imports(company: Company) -> list[ImportResult]:
    """Newest first, undone ones included."""
    with reading(company) as sql:
        return [_result(entry) for entry in ImportLog(sql).entries()]


def undo_import(company: Company, id: int | None = None) -> ImportResult:
    """Put the books back as they would be without an import, by default the last one."""
    with rewriting(company) as sql:
        log = ImportLog(sql)
        return _result(log.entry(log.undo(id)))


def habits(company: Company, policy: Policy, today: date) -> Habits:
    with reading(company) as sql:
        currencies, remembered = book_summary.load(sql).currencies, ImportLog(sql).remembered()
    currency = policy.currency or (currencies[0] if len(currencies) == 1 else None)
    return Habits(policy.language, currency, today, policy.time_zone, remembered)


def import_tables(
    company: Company,
    tables: Iterable[Table],
    today: date,
    *,
    given: Mapping[str, str] | None = None,
    open_items: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> ImportResult:
    progress = progress or (lambda name, done: None)
    with rewriting(company) as sql:
        log = ImportLog(sql)
        merge = Merge(sql, log.next_id(), today, open_items=open_items)
        parts: dict[Stage, Imported] = {}
        maps: dict[str, dict[str, str]] = {}
        for table in tables:
            parts |= _stage(merge, table, progress)
            if given and (used := {name: table.columns[name] for name in given if name in table.columns}):
                maps[table.signature] = {**log.remembered().get(table.signature, {}), **used}
        if not parts:
            raise InputError("Name at least one file.", "ファイルを1つ以上指定してください。")
        if open_items and all(stage.kind != "invoices" for stage in parts):
            raise InputError(
                "--open-items needs a file of invoices: it declares that list complete.",
                "--open-items には請求書のファイルが必要です。",
            )
        progress("", 0)
        merge.finish()
        result = ImportResult(None, _counted(merge, parts), merge.closed)
        if dry_run:
            sql.connection.rollback()
        else:
            result = _record(sql, merge, result, maps)
    if not dry_run:
        analyze(company, sum(part.added + part.changed for part in result.files))
    progress("", 1)
    return result


def _stage(merge: Merge, table: Table, progress: Progress) -> dict[Stage, Imported]:
    stages: dict[Kind, Stage] = {}
    totals: dict[Kind, Counter[str]] = {}
    progress(table.name, 0)
    for batch in table.batches:
        if batch.kind not in stages:
            stages[batch.kind] = merge.stage(batch.kind, table.name)
        stages[batch.kind].add(batch.columns, batch.lines)
        _add_up(batch, totals.setdefault(batch.kind, Counter()))
        progress(table.name, batch.done)
    if not stages:
        stages[table.kind] = merge.stage(table.kind, table.name)
    main = table.kind if table.kind in stages else next(iter(stages))
    return {
        stage: Imported(
            table.name,
            kind,
            table.layout,
            dict(table.columns) if kind == main else {},
            skipped_because=dict(table.skipped) if kind == main else {},
            totals={
                code: to_text(sum, code or "JPY")
                for code, sum in sorted(totals.get(kind, Counter[str]()).items())
            },
        )
        for kind, stage in stages.items()
    }


def _add_up(batch: Batch, totals: Counter[str]) -> None:
    amounts = batch.columns.get("amount")
    if not amounts:
        return
    currencies = batch.columns.get("currency") or [None]
    if currencies.count(currencies[0]) == len(currencies):
        totals[currencies[0] or ""] += sum(amounts)
        return
    for currency, amount in zip(currencies, amounts, strict=True):
        totals[currency or ""] += amount


def _counted(merge: Merge, parts: Mapping[Stage, Imported]) -> list[Imported]:
    for stage, part in parts.items():
        counts = merge.counts[stage]
        part.added, part.changed, part.unchanged = counts.added, counts.changed, counts.unchanged
        part.lookalikes = counts.lookalikes
        if counts.repeated:
            part.skipped_because["repeated"] = part.skipped_because.get("repeated", 0) + counts.repeated
        part.skipped = sum(part.skipped_because.values())
    return list(parts.values())


def _record(sql: Sql, merge: Merge, result: ImportResult, maps: Mapping[str, Any]) -> ImportResult:
    log = ImportLog(sql)
    outcome = {"files": [asdict(part) for part in result.files], "closed": result.closed}
    log.record(merge.id, outcome, maps, merge.builds_on)
    return _result(log.entry(merge.id))


def _result(entry: RowMapping) -> ImportResult:
    files = [Imported(**part) for part in entry["outcome"]["files"]]
    created, undone = (entry[name] and entry[name].isoformat() for name in ("created_at", "undone_at"))
    return ImportResult(entry["id"], files, entry["outcome"]["closed"], created, undone)
