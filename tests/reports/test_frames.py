import sys
from decimal import Decimal

import pytest
import sample_reports as samples
from duegraph.errors import DuegraphError, InputError
from duegraph.reports.display import to_dataframe


def test_amounts_add_up_exactly_to_the_totals():
    report = samples.ordinary()
    expected = {"JPY": Decimal(3469050), "USD": Decimal("13335.56")}
    assert to_dataframe(report).groupby("currency")["outstanding"].sum().to_dict() == expected
    assert to_dataframe(report, "customers").groupby("currency")["overdue"].sum().to_dict() == expected
    assert to_dataframe(report, "totals").set_index("currency")["overdue"].to_dict() == expected


def test_a_frame_has_codes_and_dates_to_filter_by():
    found = to_dataframe(samples.ordinary()).query("finding == 'disputed' and due_date < '2026-06-01'")
    assert found[["number", "bucket", "next_action"]].values.tolist() == [
        ["INV-2026-0412", "91+", "resolve_dispute"]
    ]


@pytest.mark.parametrize("table", ["invoices", "customers", "totals", "due_today", "unapplied", "left_out"])
def test_an_empty_table_keeps_its_columns_and_types(table):
    empty, full = to_dataframe(samples.empty(), table), to_dataframe(samples.ordinary(), table)
    assert empty.empty and not full.empty
    assert empty.dtypes.to_dict() == full.dtypes.to_dict()


def test_an_unknown_table_is_refused_with_the_choices():
    with pytest.raises(InputError, match="invoices, customers"):
        to_dataframe(samples.ordinary(), "summary")


def test_without_pandas_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(DuegraphError, match="pip install pandas"):
        to_dataframe(samples.ordinary())
