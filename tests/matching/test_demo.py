import subprocess
import sys
from datetime import date, timedelta

import pytest
from duegraph.ledger.demo import demo_batches
from duegraph.receivables.books import Customer, Deposit, Invoice, Note, Payment
from tiny_books import report_of

# Month starts and ends of every length, a leap day, the year's turn, and each day of a week.
DAYS = [
    *(date(2028, 2, 26) + timedelta(days) for days in range(7)),
    *(
        date(2026, month, day)
        for month, day in ((1, 1), (2, 28), (3, 1), (8, 31), (9, 15), (9, 30), (12, 31))
    ),
]


def rows_of(today, language):
    rows = []
    for batch in demo_batches(today, language):
        for line, cells in zip(batch.lines, zip(*batch.columns.values(), strict=True), strict=True):
            record = dict(zip(batch.columns, cells, strict=True))
            keyed = {"payments": Payment, "deposits": Deposit, "notes": Note}.get(batch.kind)
            plain = {"invoices": Invoice, "customers": Customer}.get(batch.kind)
            rows.append(keyed(f"{batch.kind}{line}", **record) if keyed else plain(**record))
    return rows


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("today", DAYS, ids=str)
def test_the_demo_shows_everything_on_any_day(today, language):
    rows = rows_of(today, language)
    report = report_of(*rows, as_of=today)
    findings = sorted(line.finding for line in report.invoices)
    assert {finding: findings.count(finding) for finding in findings} == {
        "disputed": 1,
        "likely_paid": 3,
        "withholding_tax": 1,
        "bank_fee": 2,
        "needs_review": 4,  # three notes, and a deposit that fits nothing
        "possible_duplicate": 2,
        "part_paid": 1,
        "unpaid": 6,
    }
    assert {line.bucket for line in report.invoices} == {0, 1, 2, 3}
    assert [row.kind for row in report.unapplied] == ["deposit"] * 3
    assert [row.reason for row in report.left_out] == ["no_due_date"]
    assert report.due_today
    assert report.summary.notices == []
    assert len(report.summary.totals) > 1
    assert any(total.previous_overdue not in (None, total.overdue) for total in report.summary.totals)
    assert all(row.date <= today for row in rows if isinstance(row, (Payment, Deposit, Note)))


def test_one_customer_has_no_address_and_the_rest_are_examples():
    emails = [row.email for row in rows_of(date(2026, 9, 30), "ja") if isinstance(row, Customer)]
    assert emails.count(None) == 1
    assert all(email.endswith(".example.com") for email in emails if email)


def test_the_same_day_gives_the_same_books():
    assert rows_of(date(2026, 9, 30), "en") == rows_of(date(2026, 9, 30), "en")


def test_the_demo_needs_no_dictionary(request):
    script = f"""
import datetime, runpy, sys
sys.path.insert(0, {str(request.config.rootpath / "tests" / "support")!r})
demo, today = runpy.run_path({__file__!r}), datetime.date(2026, 9, 30)
for language in ("en", "ja"):
    demo["report_of"](*demo["rows_of"](today, language), as_of=today, name="株式会社見本堂")
print("sudachipy" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "False"
