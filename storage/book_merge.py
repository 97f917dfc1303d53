"""Merging staged records into the books, keeping what is needed to undo it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial

import msgspec
from sqlalchemy import Table

from ..errors import InputError
from ..receivables.books import Kind
from . import book_summary, book_tables
from .book_change import change_of, follow
from .book_corrections import Record, closed, corrected, corrected_invoice, stated
from .book_doubts import mark_loose, raise_doubts
from .book_likeness import pair_alike
from .book_pairing import UNPAIRED, pair, superseded
from .book_settling import INVOICES, OPEN, covered, settle, settling
from .book_sql import Sql
from .book_staging import Stage
from .book_summary import ALL_INVOICES, Summary

_AT_ONCE = 50_000
_UNSETTLED = f"{INVOICES} AND settled_on IS NULL"


@dataclass
class Counts:
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    repeated: int = 0
    lookalikes: list[int] = field(default_factory=list[int])


class Merge:
    """One import: stage its files, then `finish`."""

    def __init__(self, sql: Sql, import_id: int, today: date, *, open_items: bool) -> None:
        self.sql, self.id, self.today, self.open_items = sql, import_id, today.isoformat(), open_items
        self.counts: dict[Stage, Counts] = {}
        self.builds_on: set[int] = set()
        self.closed = 0

    def stage(self, kind: Kind, file: str) -> Stage:
        stage = Stage(self.sql, len(self.counts), kind, file)
        self.counts[stage] = Counts()
        return stage

    def finish(self) -> None:
        sql, kinds = self.sql, {stage.kind for stage in self.counts}
        sql.run("CREATE TEMPORARY TABLE met (pk BIGINT)")
        # Invoices last: each is then written once, already settled against its payments.
        for stage in sorted(self.counts, key=lambda stage: stage.kind == "invoices"):
            self._merge(stage)
            sql.run(f"DROP TABLE {stage.name}")
        written = {stage.kind for stage, counts in self.counts.items() if counts.added or counts.changed}
        settle(sql, _UNSETTLED)
        if written or self.open_items:
            summary = self._catch_up(paid=bool(written & {"payments", "credits"}))
            if len(summary.currencies) > 1 and "invoices" in kinds:
                self._check_currencies()
        sql.run("DROP TABLE met")
        self.builds_on.discard(self.id)

    def _catch_up(self, *, paid: bool) -> Summary:
        sql = self.sql
        if self.id > 1 and not self.open_items and (change := change_of(sql, self.id)):
            return follow(sql, change)
        if paid:
            settle(sql, f"{INVOICES} AND import_id < {self.id}")
        if self.open_items:
            self._close_absent()
        return _summarized(sql)

    def _merge(self, stage: Stage) -> None:
        sql, counts = self.sql, self.counts[stage]
        staged = stage.size
        counts.repeated = stage.drop_repeats()
        if not sql.exists(f"{stage.table.name} AS t WHERE {stage.stored}"):
            counts.added = self._add(stage, "TRUE")
            return
        sql.run("CREATE TEMPORARY TABLE pairs (seq BIGINT, pk BIGINT)")
        sql.run("CREATE INDEX pairs_by_seq ON pairs (seq)")
        sql.run("CREATE INDEX pairs_by_pk ON pairs (pk)")
        pair(stage)
        counts.lookalikes = pair_alike(stage)
        met = f"""SELECT DISTINCT t.import_id FROM pairs CROSS JOIN {stage.table.name} AS t
            WHERE t.pk = pairs.pk AND {sql.mine("t")}"""
        self.builds_on.update(id for (id,) in sql.rows(met))
        counts.changed = sum(self._correct(stage, start) for start in range(0, staged, _AT_ONCE))
        condition = superseded(stage)
        gone = self._stored(stage.table, f"{stage.stored} AND {condition}") if condition else []
        self._replace(stage.table, gone, [])
        counts.added = self._add(stage, UNPAIRED)
        counts.unchanged = stage.size - counts.added - counts.changed
        counts.changed += len(gone)
        if self.open_items and stage.kind == "invoices":
            sql.run("INSERT INTO met SELECT pk FROM pairs")
        sql.run("DROP TABLE pairs")

    def _add(self, stage: Stage, which: str) -> int:
        values = {name: stage.value(name) for name in stage.fields}
        if stage.table is book_tables.payments:
            values["credit"] = "TRUE" if stage.kind == "credits" else "FALSE"
        if "first_id" in stage.table.c:
            values["first_id"] = "s.id"
        names = list(values)
        chosen = ", ".join(f"{value} AS {name}" for name, value in values.items())
        rows = f"SELECT s.seq AS pk, {chosen} FROM {stage.name} AS s WHERE {which}"
        ours = ", ".join([":company", str(self.id), *(f"i.{name}" for name in names)])
        if stage.kind == "invoices":
            today = "" if self.sql.is_sqlite else "DATE "
            rows = settling(self.sql, f"{ours}, {today}'{self.today}'", rows)
            names += ["seen_on", "settled_on", "undated"]
        else:
            rows = f"SELECT {ours} FROM ({rows}) AS i"
        target = f"{stage.table.name} (company, import_id, {', '.join(names)})"
        return self.sql.run(f"INSERT INTO {target} {rows}").rowcount

    def _correct(self, stage: Stage, start: int) -> int:
        given = {name: stage.value(name) for name in stage.fields if name in stage.present}
        listed = stage.kind == "invoices" and self.open_items
        if listed:
            given.setdefault("status", "'open'")  # to be on the list is to be open, whatever came before
        names = stage.table.c.keys()
        differences = [f"t.{name} IS DISTINCT FROM {value}" for name, value in given.items()]
        differs = " OR ".join([*differences, "TRUE" if listed else "FALSE"])
        correct = partial(corrected_invoice, today=self.today, listed=listed)
        rows = self.sql.rows(f"""
            SELECT {", ".join([*(f"t.{name}" for name in names), *given.values()])}
            FROM {stage.name} AS s CROSS JOIN pairs CROSS JOIN {stage.table.name} AS t
            WHERE s.seq > {start} AND s.seq <= {start + _AT_ONCE} AND pairs.seq = s.seq AND t.pk = pairs.pk
            AND {self.sql.mine("t")} AND ({differs})
        """)
        before: list[Record] = []
        after: list[Record] = []
        for row in rows:
            old = dict(zip(names, row, strict=False))
            new = dict(zip(given, row[len(names) :], strict=True))
            now = correct(old, new) if stage.kind == "invoices" else corrected(old, new)
            if now != old:
                before.append(old)
                after.append(now)
        self._replace(stage.table, before, after)
        return len(after)

    def _close_absent(self) -> None:
        still_open = f"{INVOICES} AND settled_on = {OPEN}"  # some are paid, and only kept open in doubt
        absent = self._stored(
            book_tables.invoices,
            f"""t.import_id <> {self.id} AND t.status = 'open' AND t.type IN ('invoice', 'credit')
            AND t.pk IN (SELECT pk FROM {still_open}
                EXCEPT SELECT pk FROM met EXCEPT {covered(self.sql, still_open)})""",
        )
        unpaid = [old for old in absent if abs(stated(old)) < abs(old["amount"])]
        self._replace(book_tables.invoices, unpaid, [closed(old, self.today) for old in unpaid])
        self.closed = len({(old["id"], old["number"], old["type"], old["customer"]) for old in unpaid})
        settle(self.sql, _UNSETTLED)
        # Undoing any earlier import could bring back an open invoice that this one never saw.
        self.builds_on.update(range(1, self.id))

    def _stored(self, table: Table, condition: str) -> list[Record]:
        names = table.c.keys()
        rows = self.sql.rows(f"SELECT {', '.join(names)} FROM {table.name} AS t WHERE {condition}")
        return [dict(zip(names, row, strict=True)) for row in rows]

    def _replace(self, table: Table, before: Sequence[Record], after: Sequence[Record]) -> None:
        self.builds_on.update(old["import_id"] for old in before)
        self.sql.insert(
            "book_replaced",
            ("company", "import_id", "source", "pk", "content"),
            (
                (old["company"], self.id, table.name, old["pk"], msgspec.json.encode(old).decode())
                for old in before
                if old["import_id"] != self.id
            ),
        )
        self.sql.delete(
            f"{table.name} WHERE {self.sql.mine(table.name)}", "pk", [old["pk"] for old in before]
        )
        put(self.sql, table, [{**new, "import_id": self.id, "settled_on": None} for new in after])

    def _check_currencies(self) -> None:
        for number, one, other in self.sql.rows(f"""
            SELECT min(number), min(currency), max(currency) FROM book_invoices
            WHERE company = :company AND settled_on = {OPEN} AND instalment > 0
            GROUP BY coalesce(id, number), type HAVING min(currency) <> max(currency) LIMIT 1"""):
            raise InputError(
                f"Invoice {number} would have instalments in two currencies, {one} and {other}. "
                "An invoice has one currency: correct the currency column or --currency.",
                f"請求書 {number} の分割払いに、{one} と {other} の2つの通貨があります。"
                "通貨の列または --currency を修正してください。",
            )


def put(sql: Sql, table: Table, records: Sequence[Record]) -> None:
    names = table.c.keys()
    sql.insert(table.name, names, ([record[name] for name in names] for record in records))


def unmerge(sql: Sql, import_id: int) -> None:
    """Take out what an import wrote, and put back what it replaced."""
    its = f"WHERE company = :company AND import_id = {import_id}"
    change = change_of(sql, import_id)
    for table in book_tables.RECORDS:
        sql.run(f"DELETE FROM {table.name} {its}")
        last = 0
        while rows := sql.rows(f"""SELECT pk, content FROM book_replaced {its} AND source = '{table.name}'
                AND pk > {last} ORDER BY pk LIMIT {_AT_ONCE}"""):
            put(sql, table, [msgspec.json.decode(content) for _, content in rows])
            last = rows[-1][0]
    sql.run(f"DELETE FROM book_replaced {its}")
    if change:
        follow(sql, change, undone=True)
    else:
        settle(sql, ALL_INVOICES)
        _summarized(sql)


def _summarized(sql: Sql) -> Summary:
    """Goes over all the books."""
    summary = book_summary.refresh(sql)
    mark_loose(sql)
    raise_doubts(sql, summary)
    return summary
