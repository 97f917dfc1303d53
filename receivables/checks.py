"""Checking a report against the evidence before it is saved."""

from collections import Counter

from .facts import Findings
from .report import Report
from .review import Review


def unread(review: Review, findings: Findings) -> list[str]:
    """Keys of the overdue invoices in scope whose details nobody has read."""
    return sorted({row.item.account.key for row in review.selection.overdue}.difference(findings.read))


def faults(report: Report, review: Review, findings: Findings) -> list[str]:
    return [*_false_citations(report, findings), *_untied(report, review)]


def _false_citations(report: Report, findings: Findings) -> list[str]:
    found: list[str] = []
    for line in report.invoices:
        if not line.evidence and line.finding in ("unpaid", "part_paid"):
            continue
        own: set[str] = set()
        if facts := findings.facts.get(line.key):
            cited = (*facts.evidence, *facts.payments, *facts.notes, *facts.maybe, *facts.later, facts.twin)
            own = {record.id for record in (*cited, facts.mark) if record}
        # A remainder may be left by a payment on the later invoice that carries this one forward.
        if not line.evidence and not (facts and facts.settled == line.finding):
            found.append(f"{line.number} is {line.finding} with no evidence")
        found += [
            f"{line.number} cites {e.id}, which is not its own" for e in line.evidence if e.id not in own
        ]
    return found


def _untied(report: Report, review: Review) -> list[str]:
    books: Counter[str] = Counter()
    rows: Counter[str] = Counter()
    customers: Counter[str] = Counter()
    unapplied: Counter[str] = Counter()
    for row in review.selection.overdue:
        books[row.item.part.currency] += row.item.outstanding
    for line in report.invoices:
        rows[line.currency] += line.outstanding
    for customer in report.customers:
        customers[customer.currency] += customer.overdue
    for fund in report.unapplied:
        unapplied[fund.currency] += fund.amount
    totals = report.summary.totals
    overdue = Counter({total.currency: total.overdue for total in totals})
    sums = {
        "the books": books,
        "its rows": rows,
        "its customers": customers,
        "its buckets": Counter({total.currency: sum(total.buckets) for total in totals}),
        "its findings": Counter(
            {t.currency: sum(amount for _, amount in t.findings.values()) for t in totals}
        ),
    }
    found = [f"the overdue total does not tie to {name}" for name, sum_ in sums.items() if sum_ != overdue]
    if unapplied != Counter({total.currency: total.unapplied for total in totals}):
        found.append("the unapplied total does not tie to its rows")
    if len(report.invoices) != len(review.selection.overdue):
        found.append("it does not have one row for each overdue invoice or instalment")
    return found
