"""Any books, from files through storage and the whole graph, against the naive oracle."""

from datetime import date, timedelta
from decimal import Decimal
from itertools import count

import oracle
from duegraph import Client
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from offices import csv

days = st.integers(-130, 40).map(lambda n: date(2026, 9, 30) + timedelta(days=n))
amounts = st.sampled_from([100, 200, 300, 5000]) | st.integers(1, 10**9)


@st.composite
def invoices(draw):
    parts = draw(st.lists(st.tuples(days, amounts), min_size=1, max_size=3, unique_by=lambda part: part[0]))
    whole = sum(amount for _, amount in parts)
    status = draw(st.sampled_from(["open"] * 6 + ["draft", "void"]))
    paid = st.tuples(days, st.just(whole) | amounts | st.just(-100))
    return {
        "currency": draw(st.sampled_from(["JPY", "USD"])),
        "customer": draw(st.sampled_from(["青葉商事", "Acme", "山田商店"])),
        "issued": draw(days),
        "status": status,
        "parts": parts,
        "payments": draw(st.lists(paid, max_size=3)) if status == "open" else [],
    }


def files(books):
    rows = ["number,customer,currency,issue_date,status,instalment,due_date,amount"]
    payments = ["invoice,date,amount"]
    for number, each in enumerate(books):
        scale = 100 if each["currency"] == "USD" else 1
        for index, (due, amount) in enumerate(sorted(each["parts"]), 1):
            part = index if len(each["parts"]) > 1 else ""
            head = f"N{number},{each['customer']},{each['currency']},{each['issued']},{each['status']}"
            rows.append(f"{head},{part},{due},{Decimal(amount) / scale:f}")
        payments += [f"N{number},{day},{Decimal(amount) / scale:f}" for day, amount in each["payments"]]
    named = {"invoices": rows, "payments": payments}
    return [csv(name, "\n".join(lines)) for name, lines in named.items() if len(lines) > 1]


def in_minor_units(total):
    scale = 100 if total["currency"] == "USD" else 1
    figures = {name: total[name] for name in ("overdue", "not_due", "unapplied")} | total["buckets"]
    figures = {name: Decimal(text) * scale for name, text in figures.items()} | {"count": total["count"]}
    return {name: figure for name, figure in figures.items() if figure}


def test_totals_agree_with_the_oracle():
    companies = count()

    @settings(max_examples=120, suppress_health_check=list(HealthCheck))
    @given(st.lists(invoices(), min_size=1, max_size=8), days, st.sampled_from([0, 0, 5]))
    def check(books, as_of, grace):
        client = everyone.acting_for(f"c{next(companies)}", "test")
        client.import_files(*files(books))
        client.settings(grace_days=grace)
        report = client.run(scope={"as_of": as_of}).report.to_dict()
        found = {total["currency"]: in_minor_units(total) for total in report["totals"]}
        assert {currency: total for currency, total in found.items() if total} == oracle.totals(
            books, as_of, grace
        )

        summary = client.report(report["id"]).data.summary
        earlier = oracle.totals(books, as_of.replace(day=1) - timedelta(days=1), grace)
        for total in () if summary.no_comparison else summary.totals:
            scale = 100 if total.currency == "USD" else 10_000
            assert total.previous_overdue == earlier.get(total.currency, {}).get("overdue", 0) * scale

    with Client(today="2026-12-01") as everyone:
        check()
