"""Each table's columns, defined once. A format chooses among them and never adds its own."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from ..language import report_words as words
from ..language.label_words import ACTIONS, DECIDERS, FINDINGS, KINDS, LABELS, REASONS
from ..language.value_words import Pair, pick
from ..receivables.policy import Language
from ..receivables.report import Line, Report, Total
from .table import Column, Kind, Table


class Part(NamedTuple):
    """What one bucket, finding or reason adds up to."""

    currency: str
    code: str | int
    amount: int
    number: int = 0  # of invoices or entries


class Tables:
    def __init__(self, report: Report, language: Language | None = None) -> None:
        self.report = report
        self.summary = report.summary
        self.language: Language = language or report.language
        self.bucket_names = [words.bucket_in_words(name, self.language) for name in self.summary.buckets]

    def label(self, key: str) -> str:
        return words.label(key, self.language)

    @cached_property
    def totals(self) -> Table:
        def change(total: Total) -> int | None:
            return None if total.previous_overdue is None else total.overdue - total.previous_overdue

        return self._table(
            "totals",
            self.summary.totals,
            self._column("currency"),
            self._column("count", "count"),
            self._column("overdue", "money"),
            *self._buckets(),
            self._column("not_due", "money"),
            self._column("unapplied", "money"),
            self._column("previous_overdue", "money"),
            self._column("change", "money", change),
        )

    def ages(self, total: Total) -> Table:
        return self._table(
            "ages",
            [Part(total.currency, index, amount) for index, amount in enumerate(total.buckets)],
            self._bucket("code"),
            self._column("amount", "money"),
            self._share("amount"),
        )

    def findings(self, total: Total) -> Table:
        found = [(name, *total.findings[name]) for name in FINDINGS if name in total.findings]
        return self._table(
            "findings",
            [Part(total.currency, name, amount, count) for name, count, amount in found],
            self._codes("finding", FINDINGS, "code"),
            self._column("count", "count", attrgetter("number")),
            self._column("amount", "money"),
            self._share("amount"),
        )

    @cached_property
    def customers(self) -> Table:
        return self._table(
            "customers",
            self.report.customers,
            Column("rank", self.label("rank"), "count", _ranks),
            self._column("customer"),
            self._column("customer_id"),
            self._column("currency"),
            self._column("count", "count"),
            self._column("overdue", "money"),
            self._share("overdue"),
            *self._buckets(),
            self._column("oldest_days", "count"),
            self._column("unapplied", "money"),
        )

    @cached_property
    def invoices(self) -> Table:
        """`reference` is `number` and `instalment` in one cell."""
        language = self.language

        def grounds(line: Line) -> str:
            explained = line.evidence or line.promised_date or line.decided_by == "model"
            return words.grounds_in_words(line, language) if explained else ""

        return self._table(
            "invoices",
            self.report.invoices,
            self._column("customer"),
            self._column("number"),
            self._column("reference", "text", lambda row: words.reference_in_words(row, language), "number"),
            self._column("instalment", "count", lambda row: row.instalment or None),
            self._column("issue_date", "date"),
            self._column("due_date", "date"),
            self._column("days_overdue", "count"),
            self._bucket("bucket"),
            self._column("currency"),
            self._column("amount", "money", heading="billed"),
            self._column("outstanding", "money"),
            self._codes("finding", FINDINGS),
            self._codes("next_action", ACTIONS, "action"),
            self._column("promised_date", "date"),
            self._column("evidence", "text", grounds),
            self._codes("decided_by", DECIDERS),
            self._column("customer_id"),
            self._column("id"),
        )

    @cached_property
    def due_today(self) -> Table:
        ageless = self.invoices.without("days_overdue", "bucket")
        return self._table("due_today", self.report.due_today, *ageless.columns)

    @cached_property
    def unapplied(self) -> Table:
        return self._table(
            "unapplied",
            self.report.unapplied,
            self._column("date", "date"),
            self._codes("kind", KINDS),
            self._column("customer"),
            self._column("text", heading="detail"),
            self._column("currency"),
            self._column("amount", "money"),
        )

    @cached_property
    def left_out(self) -> Table:
        return self._table(
            "left_out",
            self.report.left_out,
            self._column("customer"),
            self._column("number"),
            self._codes("reason", REASONS),
            self._column("currency"),
            self._column("amount", "money"),
        )

    @cached_property
    def left_out_totals(self) -> Table:
        """By currency and reason, since a payment left out must not be added to an invoice left out."""
        counts, amounts = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        for row in self.report.left_out:
            counts[row.currency, row.reason] += 1
            amounts[row.currency, row.reason] += row.amount
        return self._table(
            "left_out",
            [Part(*key, amounts[key], counts[key]) for key in sorted(counts)],
            self._codes("reason", REASONS, "code"),
            self._column("entries", "count", attrgetter("number")),
            self._column("currency"),
            self._column("amount", "money"),
        )

    def _table(self, key: str, rows: Sequence[Any], *columns: Column) -> Table:
        note = self.label(f"{key}_note") if f"{key}_note" in LABELS else ""
        return Table(key, self.label(key), self.language, columns, rows, note)

    def _column(
        self, key: str, kind: Kind = "text", get: Callable[[Any], Any] | None = None, heading: str = ""
    ) -> Column:
        return Column(key, self.label(heading or key), kind, _each(get or attrgetter(key)))

    def _codes(self, key: str, pairs: Mapping[Any, Pair], field: str = "") -> Column:
        wording = {code: pick(pair, self.language) for code, pair in pairs.items()}
        return Column(key, self.label(key), "text", _each(attrgetter(field or key)), wording)

    def _bucket(self, field: str) -> Column:
        def code(row: Any) -> str:
            index: int = getattr(row, field)
            return self.summary.buckets[index]

        wording = dict(zip(self.summary.buckets, self.bucket_names, strict=True))
        return Column("bucket", self.label("bucket"), "text", _each(code), wording)

    def _buckets(self) -> list[Column]:
        def bucket(index: int, code: str) -> Column:
            return Column(code, self.bucket_names[index], "money", _each(lambda row: row.buckets[index]))

        return [bucket(index, code) for index, code in enumerate(self.summary.buckets)]

    def _share(self, field: str) -> Column:
        wholes = {total.currency: total.overdue for total in self.summary.totals}

        def share(row: Any) -> float | None:
            whole = wholes.get(row.currency)
            return getattr(row, field) / whole if whole else None

        return self._column("share", "share", share)


def _each(get: Callable[[Any], Any]) -> Callable[[Sequence[Any]], list[Any]]:
    return lambda rows: list(map(get, rows))


def _ranks(rows: Sequence[Any]) -> list[int]:
    return [rank for _, run in groupby(rows, attrgetter("currency")) for rank, _ in enumerate(run, 1)]
