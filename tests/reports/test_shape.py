import json
from collections.abc import Sequence
from dataclasses import replace

import pytest
import sample_reports as samples
from duegraph.errors import InputError
from duegraph.reports.display import report_html
from duegraph.reports.formats import render
from duegraph.reports.shape import ReportShape, report_head, report_shape
from pydantic import TypeAdapter


class Counted(Sequence):
    def __init__(self, rows):
        self.rows, self.read = rows, 0

    def __len__(self):
        return len(self.rows)

    def __getitem__(self, at):
        self.read += len(self.rows[at]) if isinstance(at, slice) else 1
        return self.rows[at]


def test_one_invoice_has_the_documented_shape():
    shape = report_shape(samples.report([samples.line("A-1", "青葉商事", 110000)]))
    assert shape["as_of"] == "2026-09-30"
    assert shape["totals"] == [
        {
            "currency": "JPY",
            "count": 1,
            "overdue": "110000",
            "not_due": "40000",
            "unapplied": "0",
            "buckets": {"1-30": "110000", "31-60": "0", "61-90": "0", "91+": "0"},
        }
    ]
    documented = {
        "number": "A-1",
        "customer": "青葉商事",
        "currency": "JPY",
        "due_date": "2026-08-31",
        "days_overdue": 30,
        "outstanding": "110000",
        "finding": "unpaid",
        "evidence": [],
    }
    assert documented.items() <= shape["invoices"][0].items()
    assert {"overdue": 1, "read": 1, "left_out": []}.items() <= shape["coverage"].items()
    assert shape["comparison"]["totals"] == [
        {"currency": "JPY", "count": 2, "overdue": "100000", "change": "10000"}
    ]
    assert "page" not in shape


@pytest.mark.parametrize("build", [samples.ordinary, samples.empty, samples.extreme])
def test_the_shape_is_plain_json_and_matches_its_declared_types(build):
    shape = report_shape(build(), limit=100)
    assert TypeAdapter(ReportShape).validate_json(json.dumps(shape), strict=True, extra="forbid") == shape


def test_the_language_changes_words_and_no_codes():
    report = replace(samples.ordinary(), language="ja")
    assert report_shape(report)["coverage"]["left_out"][0]["reason_text"] == "支払期限の記載がない"
    assert report_shape(report, "en")["coverage"]["left_out"][0]["reason_text"] == "No due date"
    assert report_shape(report)["coverage"]["left_out"][0]["reason"] == "no_due_date"


def test_an_invoice_due_today_is_in_no_bucket():
    assert report_shape(samples.ordinary())["due_today"][0]["bucket"] is None


def test_a_missing_comparison_gives_its_reason():
    comparison = report_shape(samples.extreme())["comparison"]
    assert (comparison["totals"], comparison["reason"]) == ([], "no_payment_dates")
    assert "do not say when invoices were paid" in comparison["reason_text"]


def test_pages_join_up_to_the_longest_list():
    report, offset, left_out, invoices = samples.extreme(), 0, [], []
    while offset is not None:
        page = report_shape(report, offset=offset, limit=5)
        left_out += page["coverage"]["left_out"]
        invoices += page["invoices"]
        offset = page["page"]["next"]
    whole = report_shape(report)
    assert (left_out, invoices) == (whole["coverage"]["left_out"], whole["invoices"])
    assert (page["page"]["offset"], page["page"]["lengths"]["left_out"]) == (15, 20)


def test_a_page_or_the_top_rows_leave_the_rest_unread():
    report = samples.large(1000)
    report = replace(report, invoices=Counted(report.invoices))
    report_shape(report, offset=500, limit=10)
    assert report.invoices.read == 10
    report_html(report, top=10)
    assert report.invoices.read < 40


@pytest.mark.parametrize("window", [{"offset": -1}, {"limit": 0}])
def test_a_window_that_cannot_advance_is_refused(window):
    with pytest.raises(InputError, match="offset"):
        report_shape(samples.ordinary(), **window)


def test_a_listing_has_only_the_head():
    head = report_head(samples.ordinary().summary, "en")
    assert list(head) == ["as_of", "scope_text", "totals"]
    assert [total["overdue"] for total in head["totals"]] == ["3469050", "13335.56"]


def test_json_carries_names_unchanged_yet_cannot_drive_a_terminal():
    content = render(samples.named(samples.HOSTILE), ".json")
    assert [row["customer"] for row in json.loads(content)["invoices"]] == samples.HOSTILE
    assert not set(content.decode()) & set("\x1b\x9b\u202e")
