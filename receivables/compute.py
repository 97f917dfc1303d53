"""Adding a review up into its report."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from operator import attrgetter

from msgspec.structs import replace

from .aging import bucket_labels, previous_month_end
from .coverage import bank_notices, left_out, no_comparison
from .facts import Findings
from .findings import CHASING, UNPAID, Verdicts, decide
from .report import CustomerTotal, Finding, Line, Notice, Report, Summary, Total, Unapplied
from .review import Review
from .selection import Aged, select


def compute(review: Review, findings: Findings, verdicts: Verdicts) -> Report:
    position, terms = review.position, review.terms
    policy, selection = position.policy, review.selection
    labels = bucket_labels(policy)
    # An amount that fits only one customer is a lead to follow, not a reason to call the money theirs.
    funds = [replace(f, customer="") if f.basis == "amount" else f for f in position.funds(review.balances)]
    funds = [fund for fund in funds if terms.covers(fund.customer, fund.currency)]
    unapplied = [
        Unapplied(f.kind, f.key, f.date, f.currency, f.amount, position.directory.name(f.customer), f.text)
        for f in funds
    ]
    held: Counter[tuple[str, str]] = Counter()
    for fund in funds:
        held[fund.currency, fund.customer] += fund.amount
    overdue = _lines(selection.overdue, review, findings, verdicts)
    ranked = _by_customer(overdue, held, len(labels))
    due_today = _lines([row for row in selection.not_due if row.days == 0], review, findings, verdicts)

    totals = _Totals(len(labels))
    totals.add_customers(total for total, _ in ranked)
    totals.add_findings(overdue)
    for row in selection.not_due:
        totals[row.item.part.currency].not_due += row.item.outstanding
    for fund in funds:
        totals[fund.currency].unapplied += fund.amount
    previous, reason = previous_month_end(terms.as_of), no_comparison(review)
    earlier = [] if reason else select(position.on(previous), terms, policy).overdue
    if not totals and not earlier and (currency := terms.scope.currency or position.usual_currency):
        totals[currency].count = 0
    if not reason:
        totals.add_previous(earlier)

    keys = {line.key for line in overdue}
    notices = bank_notices(position.books.deposits, terms.as_of) + verdicts.notices
    if terms.undated and (count := review.undated()):
        kind = "undated_assumed_paid" if terms.undated == "paid" else "undated_assumed_unpaid"
        notices.append(Notice(kind, count))
    summary = Summary(
        company=policy.name,
        as_of=terms.as_of,
        scope=terms.scope,
        buckets=labels,
        grace_days=policy.grace_days,
        holiday_shift=policy.holiday_shift,
        totals=[totals[currency] for currency in sorted(totals)],
        previous=previous,
        no_comparison=reason,
        overdue=len(keys),
        read=len(keys.intersection(findings.read)),
        spans=position.books.spans,
        notices=notices,
    )
    if terms.as_of >= position.today:
        due_today = [replace(ln, action="await_payment") if ln.action in CHASING else ln for ln in due_today]
    due_today.sort(key=lambda line: (line.currency, -line.outstanding, line.key))
    lines = [line for _, group in ranked for line in group]
    return Report(summary, lines, [total for total, _ in ranked], due_today, unapplied, left_out(review))


def _lines(rows: list[Aged], review: Review, findings: Findings, verdicts: Verdicts) -> list[Line]:
    as_of, today = review.terms.as_of, review.position.today
    lines: list[Line] = []
    for row in rows:
        item = row.item
        account, part = item.account, item.part
        decision = UNPAID
        if (facts := findings.facts.get(account.key)) is not None:
            part_paid = item.outstanding < item.amount or sum(e.amount or 0 for e in facts.payments) > 0
            decision = decide(facts, verdicts.by_invoice.get(account.key), part_paid, as_of, today)
        finding, action, evidence, promised_date, decided_by = decision
        line = Line(
            part.number, part.customer, part.currency, row.due_date, row.days, row.bucket, item.amount,
            item.outstanding, finding, action, account.customer, part.issue_date, part.instalment, part.id,
            part.customer_id, evidence, promised_date, decided_by, account.key,
        )  # fmt: skip
        lines.append(line)
    return lines


def _by_customer(
    lines: list[Line], unapplied: Counter[tuple[str, str]], buckets: int
) -> list[tuple[CustomerTotal, list[Line]]]:
    groups: dict[tuple[str, str], list[Line]] = defaultdict(list)
    for line in lines:
        groups[line.currency, line.customer_key].append(line)
    ranked: list[tuple[CustomerTotal, list[Line]]] = []
    for (currency, key), group in groups.items():
        group.sort(key=attrgetter("due_date", "key", "instalment"))
        amounts = [0] * buckets
        for line in group:
            amounts[line.bucket] += line.outstanding
        oldest, count = group[0], len({line.key for line in group})
        total = CustomerTotal(
            *(oldest.customer, key, oldest.customer_id, currency, count, sum(amounts), amounts),
            *(oldest.days_overdue, unapplied[currency, key]),
        )
        ranked.append((total, group))
    return sorted(ranked, key=lambda pair: (pair[0].currency, -pair[0].overdue, pair[0].customer_key))


class _Totals(dict[str, Total]):
    """By currency. Currencies are never added together."""

    def __init__(self, buckets: int) -> None:
        self.buckets = buckets

    def __missing__(self, currency: str) -> Total:
        return self.setdefault(currency, Total(currency, 0, 0, 0, 0, [0] * self.buckets, {}))

    def add_customers(self, customers: Iterable[CustomerTotal]) -> None:
        for customer in customers:
            total = self[customer.currency]
            total.count += customer.count
            total.overdue += customer.overdue
            total.buckets = [a + b for a, b in zip(total.buckets, customer.buckets, strict=True)]

    def add_findings(self, lines: list[Line]) -> None:
        groups: dict[tuple[str, Finding], list[Line]] = defaultdict(list)
        for line in lines:
            groups[line.currency, line.finding].append(line)
        for (currency, finding), group in sorted(groups.items()):
            count = len({line.key for line in group})
            self[currency].findings[finding] = count, sum(line.outstanding for line in group)

    def add_previous(self, overdue: Iterable[Aged]) -> None:
        items: dict[str, list[Aged]] = defaultdict(list)
        for row in overdue:
            items[row.item.part.currency].append(row)
        for currency in {*self, *items}:
            self[currency].previous_count = len({row.item.account.key for row in items[currency]})
            self[currency].previous_overdue = sum(row.item.outstanding for row in items[currency])
