"""Reports built straight from their lines, for the tests and the benchmark of the formats."""

import datetime as dt
from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal

from duegraph.receivables.books import Span
from duegraph.receivables.money import from_major
from duegraph.receivables.report import (
    CustomerTotal,
    Evidence,
    LeftOut,
    Line,
    Notice,
    Report,
    Summary,
    Total,
    Unapplied,
)
from duegraph.receivables.scope import Scope

AS_OF = dt.date(2026, 9, 30)
HOSTILE = [
    '=HYPERLINK(A1,"x")',
    "+1+1",
    "-2+3",
    "@SUM(A1)",
    " \t=1+1",
    "＝1+1",
    "{=1+1}",
    "<script>document.title='x'</script><img src=x>",
    "<r><t>rich</t></r>",
    "[bold red]A[/] [/oops] :smile:",
    "\x1b[2J\x1b]0;title\x07\x9b31m",
    "abc\u202e001",
    'two\r\nlines, "quoted"',
    "{{ 7*7 }} &P _x0041_ $a$",
]


def amount(major):
    return from_major(Decimal(major))


def line(number, customer, major, days=30, currency="JPY", finding="unpaid", action="chase", **more):
    due = AS_OF - dt.timedelta(days)
    fields = {"amount": amount(major), "issue_date": due - dt.timedelta(30), "customer_key": customer} | more
    return Line(
        number=number,
        customer=customer,
        currency=currency,
        due_date=due,
        days_overdue=days,
        bucket=bisect_left([30, 60, 90], days),
        outstanding=amount(major),
        finding=finding,
        action=action,
        **fields,
    )


def _buckets(lines):
    return [sum(row.outstanding for row in lines if row.bucket == index) for index in range(4)]


def _grouped(lines, key):
    groups = defaultdict(list)
    for row in lines:
        groups[key(row)].append(row)
    return groups


def _total(currency, lines, unapplied, previous):
    findings = _grouped(lines, lambda row: row.finding)
    return Total(
        currency,
        len({row.number for row in lines}),
        sum(_buckets(lines)),
        amount(40000),
        sum(row.amount for row in unapplied if row.currency == currency),
        _buckets(lines),
        {name: (len(rows), sum(_buckets(rows))) for name, rows in findings.items()},
        *((2, amount(previous)) if previous is not None else ()),
    )


def report(lines, *, due_today=(), unapplied=(), left_out=(), previous=100000, language="en", **changes):
    customers = [
        CustomerTotal(
            name, name, rows[0].customer_id, currency, len(rows), sum(_buckets(rows)), _buckets(rows),
            max(row.days_overdue for row in rows), 0,
        )
        for (currency, name), rows in _grouped(lines, lambda row: (row.currency, row.customer)).items()
    ]  # fmt: skip
    customers.sort(key=lambda row: (row.currency, -row.overdue))
    rank = {(row.currency, row.customer): index for index, row in enumerate(customers)}
    lines = sorted(lines, key=lambda row: (rank[row.currency, row.customer], row.due_date))
    by_currency = _grouped(lines, lambda row: row.currency)
    totals = [_total(currency, rows, unapplied, previous) for currency, rows in by_currency.items()]
    count = sum(total.count for total in totals)
    fields = {
        "company": "みなと製作所株式会社",
        "as_of": AS_OF,
        "scope": Scope(as_of=AS_OF),
        "buckets": ["1-30", "31-60", "61-90", "91+"],
        "grace_days": 0,
        "holiday_shift": "none",
        "totals": totals,
        "previous": dt.date(2026, 8, 31),
        "no_comparison": "no_payment_dates" if previous is None else None,
        "overdue": count,
        "read": count,
        "spans": [Span("invoices", dt.date(2026, 1, 5), AS_OF), Span("payments", dt.date(2026, 2, 2), AS_OF)],
        "notices": [],
    }
    summary = Summary(**fields | changes)
    lists = (list(due_today), list(unapplied), list(left_out))
    return Report(summary, lines, customers, *lists, id="r_7f3a9c", revision=1, language=language)


def ordinary():
    """JPY 3,469,050 overdue on ten invoices, and USD 13,335.56 on two."""
    day = dt.date(2026, 9, 28)
    deposit = Evidence("deposit", "d1", day, amount(329560), "ｶ)ﾎｸﾄﾃﾞﾝｷ")
    note = Evidence("note", "n1", day, None, "経理の担当者より、10月15日に振込予定との連絡あり")
    promise = {"evidence": (note,), "promised_date": dt.date(2026, 10, 15), "decided_by": "model"}
    disputed = {"finding": "disputed", "action": "resolve_dispute", "evidence": (Evidence("flag", "f"),)}
    return report(
        [
            line("INV-2026-0412", "青葉商事株式会社", 1320000, 122, **disputed),
            line("INV-2026-0731", "青葉商事株式会社", 110000),
            line("INV-2026-0655", "株式会社北斗電機", 330000, 61, "JPY", "likely_paid", "confirm_match",
                 evidence=(deposit,)),
            line("INV-2026-0702", "さくら物流株式会社", 748000, 46, "JPY", "promised", "wait_for_promise",
                 **promise),
            line("INV-2026-0718", "有限会社山川デザイン", 10210, 30, "JPY", "withholding_tax",
                 "book_withholding"),
            line("INV-2026-0720", "東和食品株式会社", 440, 30, "JPY", "bank_fee", "write_off_fee"),
            line("INV-2026-0688", "東和食品株式会社", 250000, 51, "JPY", "part_paid", "chase_remainder",
                 amount=amount(550000)),
            line("INV-2026-0590", "中央建設株式会社", 500000, 92, instalment=2),
            line("00123", "光メディカル合同会社", 92400, 10, action="none_paid_since", customer_id="C-9"),
            line("INV-2026-0802", "光メディカル合同会社", 108000, 5),
            line("US-1041", "Harbor Freight Lines, Inc.", "12500.00", 75, "USD"),
            line("US-1077", "Maple & Finch LLC", "835.56", 12, "USD"),
        ],
        due_today=[line("INV-2026-0830", "さくら物流株式会社", 40000, 0)],
        unapplied=[Unapplied("deposit", "d1", day, "JPY", amount(329560), "株式会社北斗電機", "ｶ)ﾎｸﾄﾃﾞﾝｷ")],
        left_out=[LeftOut("INV-2026-0777", "西村工業株式会社", "JPY", amount(55000), "no_due_date")],
        notices=[Notice("bank_stale", first=dt.date(2026, 9, 10)), Notice("unjudged_no_model", 2)],
        holiday_shift="forward",
    )  # fmt: skip


def empty():
    return report([], previous=None, spans=[], company="")


def named(names):
    """Each name in every place that takes a user's text."""
    lines = [line(n, n, 1000, evidence=(Evidence("note", n, text=n),), id=n, customer_id=n) for n in names]
    built = report(
        lines,
        due_today=[line(name, name, 5, 0) for name in names],
        unapplied=[Unapplied("deposit", name, None, "JPY", amount(7), name, name) for name in names],
        left_out=[LeftOut(name, name, "JPY", amount(9), "no_due_date") for name in names],
        company=" ".join(names)[:200],
        scope=Scope(as_of=AS_OF, customers=tuple(names)),
    )
    return replace(built, id="r_1")


def extreme():
    """Long names beside the largest amount that the books can hold."""
    japanese = "一般社団法人全国中小企業デジタル化推進支援協議会連合会東日本統括本部第二事業部"
    english = "The International Consolidated Amalgamated Shipping and Warehousing Company of Liverpool Ltd"
    return report(
        [
            line("2026-09-TOKYO-HQ-000000012345", japanese, "9999999999999.9999", 1234, "USD"),
            line("B-2", english, "0.01", 3, "USD", "likely_paid", "confirm_match"),
            line("B-3", "X" * 90, "1234567890.50", 45, "USD"),
        ],
        left_out=[
            LeftOut(f"L-{n}", english, "USD", amount(100), "carried_original_missing") for n in range(20)
        ],
        previous=None,
    )


def large(rows):
    """Ten invoices a customer, and a note on one in twenty."""
    note = Evidence("note", "n", AS_OF, None, "先方に確認中")
    noted = {"finding": "needs_review", "action": "review_evidence", "evidence": (note,)}

    def numbered(n):
        customer, major = f"第{n % (rows // 10 + 1)}商事株式会社", 1000 + n * 37 % 900000
        return line(f"INV-{n:07d}", customer, major, 1 + n * 7 % 200, **({} if n % 20 else noted))

    return report([numbered(n) for n in range(rows)])
