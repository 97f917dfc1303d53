"""Scores `likely_paid` with no model on generated books, and times ten times the data.

    python benchmarks/matching.py [FIRST_SEED]

The rules were tuned on seeds below 100; the default seeds were not used for that. A customer's overdue
invoices with equal balances count as interchangeable, since no deposit can say which one it is for.
Wrong deposits are those shown as unapplied that are not, and the reverse, out of all deposits.
Times are CPU seconds from the books' rows to the findings. The two sizes take turns, and the round with
the median ratio is shown.
"""

import sys
import time
from collections import Counter

from duegraph.receivables import readings
from duegraph.receivables.books import Details
from duegraph.receivables.compute import compute
from duegraph.receivables.facts import examine
from duegraph.receivables.findings import CHASING, Verdicts
from duegraph.receivables.memory import Memory
from duegraph.receivables.policy import Policy
from duegraph.receivables.position import Position, Reading
from duegraph.receivables.review import Review, query_for
from duegraph.receivables.scope import Scope
from duegraph.receivables.selection import Terms
from noisy_books import OWN_NAME, TODAY, generate

COMPANIES, CUSTOMERS = 10, 300
ROUNDS = 5


def review(books):
    position = Position(Reading(query_for(TODAY, TODAY), books, Memory()), Policy(name=OWN_NAME), TODAY)
    seen = Review(position, Terms(TODAY, Scope(as_of=TODAY)))
    findings = examine(seen, Details([]), {item.account.key for item in seen.candidates})
    return compute(seen, findings, Verdicts())


def score(made):
    report = review(made.books)

    def lines(wanted):
        return Counter((line.customer_key, line.outstanding) for line in report.invoices if wanted(line))

    paid = lines(lambda line: line.number in made.paid)
    found = lines(lambda line: line.finding == "likely_paid")
    held = lines(lambda line: line.action not in CHASING)
    return Counter(
        overdue=len(report.invoices),
        paid=paid.total(),
        found=found.total(),
        right=(paid & found).total(),
        chased=(paid - held).total(),
        review=sum(line.finding == "needs_review" for line in report.invoices),
        deposits=len(made.books.deposits),
        misplaced=len({row.id for row in report.unapplied if row.kind == "deposit"} ^ made.unrecorded),
    )


def seconds(books):
    for remembered in (readings.readings, readings._ways, readings._splits, readings._entries):
        remembered.cache_clear()
    start = time.process_time()
    review(books)
    return time.process_time() - start


def print_accuracy(first):
    print("| Books | Overdue | Paid | Precision | Recall | Paid but chased | To review | Wrong deposits |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for label, customers, options in (
        ("With kana", CUSTOMERS, {}),
        ("No kana", CUSTOMERS, {"kana": False}),
        ("Paid marks with no dates", CUSTOMERS, {"dated": False}),
        ("No dates and no kana", CUSTOMERS, {"dated": False, "kana": False}),
        ("One customer, 2,000 open invoices", 0, {"large": 2000}),
    ):
        seeds = range(first, first + COMPANIES)
        n = sum((score(generate(seed, customers, **options)) for seed in seeds), Counter())
        print(
            f"| {label} | {n['overdue']:,} | {n['paid']:,} | {n['right'] / n['found']:.2%} "
            f"| {n['right'] / n['paid']:.2%} | {n['chased'] / n['paid']:.2%} "
            f"| {n['review'] / n['overdue']:.1%} | {n['misplaced'] / n['deposits']:.2%} |"
        )


def print_growth(seed):
    print("| Books | Invoices | Seconds | Ten times: invoices | Seconds | Ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    for label, customers, large, kana in (
        ("With kana, and one large customer", CUSTOMERS, 200, True),
        ("No kana, and one large customer", CUSTOMERS, 200, False),
        ("The large customer alone", 0, 200, True),
        ("The same, larger still", 0, 2000, True),
    ):
        small, big = (generate(seed, customers * n, large=large * n, kana=kana).books for n in (1, 10))
        pairs = [(seconds(small), seconds(big)) for _ in range(ROUNDS)]
        short, long = sorted(pairs, key=lambda pair: pair[1] / pair[0])[ROUNDS // 2]
        print(
            f"| {label} | {len(small.invoices):,} | {short:.3f} | {len(big.invoices):,} | {long:.3f} "
            f"| {long / short:.1f} |"
        )


if __name__ == "__main__":
    first_seed = int(sys.argv[1]) if len(sys.argv) > 1 else 7000
    print_accuracy(first_seed)
    print()
    print_growth(first_seed)
