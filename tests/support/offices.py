"""Clients with books, for tests that go through the graph."""

import json
import subprocess
import sys
from textwrap import dedent

from duegraph import Client, Upload

REQUEST = "支払期限を過ぎた請求書を調べ、今月の確認用レポートを下書き保存して"
INVOICES = """
    number,customer,customer_id,issue_date,due_date,amount,currency
    A-1,青葉商事,C1,2026-07-31,2026-08-31,110000,JPY
    A-2,青葉商事,C1,2026-09-30,2026-10-31,40000,JPY
    Y-1,山田商店,C2,2026-06-01,2026-07-01,30000,JPY
    Y-2,山田商店,C3,2026-07-31,2026-08-30,5000,JPY
    P-1,北斗工業,C4,2026-01-31,2026-02-28,9000,JPY
"""
PAYMENTS = """
    invoice,date,amount
    P-1,2026-02-27,9000
"""


def csv(name, text):
    return Upload(f"{name}.csv", dedent(text).lstrip().encode())


def office(url=None, *, invoices=INVOICES, payments=PAYMENTS, today="2026-09-30", files=None, **options):
    """A client whose company has these books. 145,000 yen is overdue in the usual ones."""
    client = Client(url, today=today, **options)
    books = {"invoices": invoices, "payments": payments, **(files or {})}
    client.import_files(*(csv(name, text) for name, text in books.items() if text))
    return client


def overdue(result):
    assert result.status == "saved", result
    return {total["currency"]: total["overdue"] for total in result.report["totals"]}


def command(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "duegraph", *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=300,
        **options,
    )


def printed(done, status=0):
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)
