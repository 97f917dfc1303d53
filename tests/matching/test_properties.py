"""What holds for any books."""

import datetime as dt
from collections import Counter

from duegraph.receivables.books import Customer, Deposit
from duegraph.receivables.cash import Debt, Fund, Receipt
from duegraph.receivables.customers import Directory
from duegraph.receivables.matching import match
from duegraph.receivables.memory import Memory
from duegraph.receivables.policy import Policy
from duegraph.receivables.reconcile import reconcile
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_books import money

DIRECTORY = Directory([Customer("North", "n"), Customer("South", "s")])
# Few amounts and days, so that they collide.
amounts = st.sampled_from([660, 11_000, 22_000, 33_000, 44_000, 55_000, 110_000]).map(money)
arrivals = st.builds(
    lambda a, kept: max(a - money(kept), 1), amounts, st.sampled_from([0, 0, 440, 123, 1021])
)
days = st.integers(0, 12).map(lambda weeks: dt.date(2026, 7, 1) + dt.timedelta(7 * weeks))
customers = st.sampled_from("nns")


def keyed(build, *parts):
    rows = st.lists(st.tuples(*parts), max_size=14)
    return rows.map(lambda rows: [build(f"K-{at}", *row) for at, row in enumerate(rows)])


def debt(key, customer, parts, issued):
    owed, due = sum(parts), issued + dt.timedelta(30)
    return Debt(key, key, customer, "JPY", owed, owed, None, issued, due, tuple(parts) if parts[1:] else ())


def fund(key, customer, amount, on, kind, basis, memo):
    return Fund(kind, key, on, "JPY", amount, "", customer, basis, memo=memo)


def receipt(key, customer, amount, on, dated):
    return Receipt(customer, "JPY", amount, on if dated else None, key, on, None, on + dt.timedelta(30))


memos = st.sampled_from(["", "", "", "K-1", "K-2 K-3"])
kinds = st.sampled_from(["deposit", "deposit", "credit", "payment"])
debts = keyed(debt, customers, st.lists(amounts, min_size=1, max_size=3), days)
funds = keyed(fund, customers, arrivals, days, kinds, st.sampled_from(["name", "reading", "amount"]), memos)
receipts = keyed(receipt, customers, amounts, days, st.booleans())
payers = st.sampled_from(["NORTH", "NORTH", "SOUTH", "SOMEONE"])
deposits = keyed(lambda key, *row: Deposit(key, *row[:3], "JPY", row[3]), days, payers, arrivals, memos)


@settings(max_examples=300)
@given(debts, funds, st.randoms())
def test_sure_matches_use_money_and_debts_once_in_any_order(debts, funds, random):
    memory = Memory(rejected=[("K-0", "K-0"), ("K-1", "K-0")])
    matches = match(debts, funds, memory, Policy(), dt.date(2026, 9, 30))
    by_key = {debt.key: debt for debt in debts}
    settled = Counter()
    for found in matches:
        for share in found.shares:
            assert by_key[share.invoice].customer == found.fund.customer
            assert by_key[share.invoice].issue_date <= found.fund.date
            assert (found.fund.key, share.invoice) not in memory.rejected
            assert share.amount > 0
            settled[share.invoice] += (share.amount + share.short) * found.sure
        if found.sure:
            assert found.fund.basis != "amount"
            shared = sum(share.amount for share in found.shares)
            assert shared == found.fund.amount or (
                found.fund.kind != "deposit" and shared < found.fund.amount
            )
    assert len({found.fund.key for found in matches}) == len(matches)
    for key, amount in settled.items():
        parts = by_key[key].parts or (by_key[key].outstanding,)
        assert amount in [sum(parts[:count]) for count in range(len(parts) + 1)]
    shuffled = [random.sample(rows, len(rows)) for rows in (debts, funds)]
    assert match(*shuffled, memory, Policy(), dt.date(2026, 9, 30)) == matches


@settings(max_examples=300)
@given(deposits, receipts, debts, st.randoms())
def test_reconciling_dates_only_what_it_may_in_any_order(deposits, receipts, debts, random):
    def reconciled(deposits, receipts, debts):
        found = reconcile(deposits, receipts, debts, DIRECTORY, Memory(), Policy())
        for index, day in found.dates.items():
            assert receipts[index].date is None
            assert receipts[index].earliest <= day
        return found.funds, {receipts[index].number: day for index, day in found.dates.items()}

    funds, dates = reconciled(deposits, receipts, debts)
    assert len({fund.key for fund in funds}) == len(funds)
    assert reconciled(*(random.sample(rows, len(rows)) for rows in (deposits, receipts, debts))) == (
        funds,
        dates,
    )
