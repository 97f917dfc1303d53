"""From the bytes of a file to clean batches of records."""

import csv
import io
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...receivables.books import Kind
from ...receivables.money import from_major
from ..batch import Batch, Habits, ReadOptions, Table, Upload
from .kinds import AMOUNTS, COLUMNS, DATES, OPTIONAL, REQUIRED, missing
from .words import FLAG_WORDS, PAYMENT_STATUS_WORDS, STATUS_WORDS, TYPE_WORDS, fold

__all__ = [
    *("COLUMNS", "OPTIONAL", "PAYMENT_STATUS_WORDS", "REQUIRED", "STATUS_WORDS", "TYPE_WORDS"),
    *("Habits", "Table", "clean_rows", "missing", "read_file"),
]

_NAMES = {
    "invoicenumber": "number", "請求書番号": "number", "取引先": "customer", "支払期限": "due_date",
    "金額": "amount", "請求金額": "amount", "請求日": "issue_date", "invoicedate": "issue_date",
    "invoiceamount": "amount", "settleddate": "paid_date",
}  # fmt: skip


def _cell(kind: Kind, name: str, value: Any) -> Any:
    if value is None or value == "":
        return None
    if name in AMOUNTS:
        return from_major(Decimal(str(value).replace(",", "")))
    if name in DATES:
        parts = [int(part) for part in str(value).split()[0].replace("/", "-").split("-")]
        return date(*parts) if parts[0] > 31 else datetime(parts[2], *parts[:2]).date()  # noqa: DTZ001
    word = str(value).lower()
    if name == "status":
        return (STATUS_WORDS if kind == "invoices" else PAYMENT_STATUS_WORDS)[word]
    if name == "type":
        return TYPE_WORDS[word]
    if name == "disputed":
        return FLAG_WORDS[word] == "yes"
    return int(value) if name == "instalment" else str(value)


def clean_rows(
    kind: Kind, names: Sequence[str], rows: Sequence[Sequence[Any]], where: str, currency: str | None
) -> Batch:
    columns: dict[str, Sequence[Any]] = {}
    for at, name in enumerate(names):
        if name in COLUMNS[kind]:
            try:
                columns[name] = [_cell(kind, name, row[at]) for row in rows]
            except (ValueError, KeyError, ArithmeticError) as error:
                raise InputError(f"{where}, column {name}: {error}") from None
    if kind in ("invoices", "deposits") and "currency" not in columns:
        if not currency:
            raise InputError(f"{where} names no currency. Give --currency.")
        columns["currency"] = [currency] * len(rows)
    return Batch(kind, columns, range(2, len(rows) + 2), 1)


def read_file(file: Path | Upload, options: ReadOptions, company: Habits) -> Iterator[Table]:
    content = file.content if isinstance(file, Upload) else file.read_bytes()
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    known = {fold(name): name for names in COLUMNS.values() for name in names} | _NAMES
    currency = options.currency or company.currency or ("JPY" if not "".join(header).isascii() else None)
    if "PaperlessBill" in header:
        known["customerid"], currency = "customer", "USD"
    names = [known.get(fold(name), "") for name in header]
    kind = options.kind or next((kind for kind in REQUIRED if not missing(kind, names)), None)
    if kind is None:
        raise InputError(f"{file.name}: the columns were not recognised.")
    if kind == "payments" and "credit" in file.name:
        kind = "credits"
    batch = clean_rows(kind, names, rows, file.name, currency)
    columns = {name: written for name, written in zip(names, header, strict=True) if name}
    yield Table(file.name, "plain", kind, fold("".join(header)), columns, iter([batch]), {})
