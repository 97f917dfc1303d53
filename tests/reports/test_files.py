import csv
import datetime as dt
import errno
import io
import os
import zipfile
from dataclasses import replace
from decimal import Decimal

import openpyxl
import pytest
import sample_reports as samples
from duegraph.errors import InputError, LimitError
from duegraph.reports.formats import FORMATS, check_target, render, write
from duegraph.reports.text import plain
from xlsxwriter.worksheet import Worksheet


def workbook(report, language="en"):
    return openpyxl.load_workbook(io.BytesIO(render(report, ".xlsx", language)))


def records(sheet):
    header, *rows = sheet.rows
    return [{heading.value: cell for heading, cell in zip(header, row, strict=True)} for row in rows]


def csv_rows(report, language="en"):
    return list(csv.DictReader(io.StringIO(render(report, ".csv", language).decode("utf-8-sig"))))


def test_the_summary_comes_first_with_totals_left_out_amounts_and_notices():
    book = workbook(samples.ordinary(), "ja")
    assert book.sheetnames == ["概要", "取引先別", "請求書別", "基準日が期限の請求書", "未消込", "集計対象外"]
    rows = list(book["概要"].values)
    assert ("JPY", 10, 3469050, 40000, 329560, 100000, 3369050) in rows
    assert ("西村工業株式会社", "INV-2026-0777", "支払期限の記載がない", "JPY", 55000, None, None) in rows
    assert any("銀行明細は2026年9月10日まで" in str(row[0]) for row in rows)


def test_a_sheet_has_real_numbers_and_dates_under_a_frozen_filtered_header():
    sheet = workbook(samples.ordinary())["Overdue invoices"]
    rows = {row["Invoice"].value: row for row in records(sheet)}
    dollars, yen = rows["US-1077"]["Outstanding"], rows["00123"]["Outstanding"]
    assert (dollars.value, dollars.number_format) == (835.56, "#,##0.00")
    assert (yen.value, yen.number_format) == (92400, "#,##0")
    assert rows["US-1077"]["Due"].value.date() == dt.date(2026, 9, 18)
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("C2", sheet.dimensions)
    assert (sheet.page_setup.paperSize, sheet.print_title_rows) == (9, "$1:$1")


def test_customers_are_ranked_within_their_currency():
    rows = records(workbook(samples.ordinary())["Customers"])
    assert [row["#"].value for row in rows] == [1, 2, 3, 4, 5, 6, 7, 1, 2]


def test_what_excel_would_round_or_misdate_is_written_as_text():
    lines = [
        samples.line("A", "A", "9999999999999.9999", currency="USD", issue_date=dt.date(1900, 1, 1)),
        samples.line("B", "B", "0.125", currency="USD"),
    ]
    huge, small = records(workbook(samples.report(lines))["Overdue invoices"])
    assert (huge["Outstanding"].value, huge["Issued"].value) == ("9,999,999,999,999.9999", "1900-01-01")
    assert (small["Outstanding"].value, small["Outstanding"].number_format) == (0.125, "#,##0.000")


def test_no_name_becomes_a_formula_in_the_workbook():
    book = workbook(samples.named(samples.HOSTILE))
    assert not [cell for sheet in book for row in sheet.rows for cell in row if cell.data_type == "f"]
    names = [row["Customer"].value for row in records(book["Overdue invoices"])]
    assert names == [plain(name) for name in samples.HOSTILE]


def test_the_quick_cell_writer_gives_what_xlsxwriter_gives(monkeypatch):
    def sheets():
        with zipfile.ZipFile(io.BytesIO(render(samples.ordinary(), ".xlsx"))) as book:
            return [book.read(name) for name in book.namelist() if name.startswith("xl/")]

    class Plain(Worksheet):
        put_string, put_number = Worksheet.write_string, Worksheet.write_number

    quick = sheets()
    monkeypatch.setattr("duegraph.reports.sheet.QuickWorksheet", Plain)
    assert sheets() == quick


def test_more_rows_than_a_worksheet_holds_are_refused_not_dropped():
    report = samples.ordinary()
    with pytest.raises(LimitError, match=r"Save it as \.csv"):
        render(replace(report, invoices=report.invoices[:1] * 1_048_576), ".xlsx")


def test_csv_is_marked_as_utf8_for_excel():
    assert render(samples.ordinary(), ".csv", "ja").startswith("\ufeff取引先,請求書番号,".encode())


def test_csv_sums_to_the_total_and_still_lists_what_was_left_out():
    rows = csv_rows(samples.ordinary())
    assert sum(Decimal(row["Outstanding"] or 0) for row in rows if row["Currency"] == "JPY") == 3469050
    assert [rows[-1][key] for key in ("Billed", "Finding")] == ["55000", "Left out: No due date"]
    assert {row["Scope"] for row in rows} == {"All invoices overdue as of 30 September 2026"}


def test_no_name_becomes_a_formula_in_csv():
    rows = csv_rows(samples.named(samples.HOSTILE))
    assert not [cell for row in rows for cell in row.values() if cell.lstrip().startswith(tuple("=+-@＝"))]
    assert rows[1]["Customer"] == "'+1+1"
    assert rows[12]["Customer"] == 'two lines, "quoted"'


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("suffix", FORMATS)
def test_an_empty_report_is_still_a_file(tmp_path, suffix, language):
    target = tmp_path / f"確認{suffix.upper()}"
    write(samples.empty(), target, language)
    assert list(tmp_path.iterdir()) == [target]
    assert target.stat().st_size > 100


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.pdf", r"\.xlsx, \.html"), ("a", "must end in"), ("no/a.csv", "no folder"), ("d.csv", "is a folder")],
)
def test_an_unusable_target_is_refused(tmp_path, name, message):
    (tmp_path / "d.csv").mkdir()
    with pytest.raises(InputError, match=message):
        check_target(tmp_path / name)


def test_a_full_disk_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    target = tmp_path / "review.csv"
    target.write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write(samples.ordinary(), target)
    assert (list(tmp_path.iterdir()), target.read_text()) == ([target], "earlier")


def test_a_private_file_stays_private_when_replaced(tmp_path):
    target = tmp_path / "review.json"
    target.touch(0o600)
    write(samples.ordinary(), target)
    assert target.stat().st_mode & 0o777 == 0o600
