"""Files made in memory, and what the reader makes of them."""

import io
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
import xlsxwriter
from duegraph.errors import InputError
from duegraph.ledger.batch import Habits, ReadOptions, Upload
from duegraph.ledger.files import read_file
from duegraph.receivables.money import UNIT

TODAY = date(2026, 9, 30)
AMOUNTS = {"amount", "tax", "paid", "balance", "carried_forward"}


class Read(list):
    """A dict for each record, without its empty cells, and with amounts in major units."""

    def __init__(self):
        self.tables, self.kinds, self.lines, self.skipped = [], [], [], {}

    def of(self, *names, kind=None):
        rows = [row for row, its in zip(self, self.kinds, strict=True) if kind in (None, its)]
        return [tuple(map(row.get, names)) if len(names) > 1 else row.get(names[0]) for row in rows]


def read(content, name="invoices.csv", *, company=None, **options):
    if not isinstance(content, Path):
        content = Upload(name, content.encode() if isinstance(content, str) else content)
    result = Read()
    for table in read_file(content, ReadOptions(**options), Habits(today=TODAY, **company or {})):
        for batch in table.batches:
            for line, *values in zip(batch.lines, *batch.columns.values(), strict=True):
                cells = [pair for pair in zip(batch.columns, values, strict=True) if pair[1] is not None]
                result.append({key: Decimal(it) / UNIT if key in AMOUNTS else it for key, it in cells})
                result.kinds.append(batch.kind)
                result.lines.append(line)
        result.tables.append(table)
        result.skipped |= table.skipped
    return result


def refusal(content, name="invoices.csv", **options):
    with pytest.raises(InputError) as caught:
        read(content, name, **options)
    assert caught.value.ja
    return str(caught.value)


def workbook(edit=None, **sheets):
    content = io.BytesIO()
    settings = {"default_date_format": "yyyy/mm/dd", "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(content, {"in_memory": True, **settings}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        if edit:
            edit(book)
    return content.getvalue()
