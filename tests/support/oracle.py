"""The accounting rules again, as naively as they can be written. It imports nothing of the product.

An invoice is a dict with number, currency, issued, status, parts [(due, amount)] and payments [(date, amount)].
"""

from collections import defaultdict
from datetime import timedelta

BUCKETS = {"1-30": range(1, 31), "31-60": range(31, 61), "61-90": range(61, 91), "91+": range(91, 10**6)}


def totals(invoices, as_of, grace=0):
    """Per currency, leaving out zeros: overdue, not_due, unapplied, count and each bucket."""
    result = defaultdict(lambda: defaultdict(int))
    for invoice in invoices:
        if invoice["status"] != "open" or invoice["issued"] > as_of:
            continue
        total = result[invoice["currency"]]
        money = sum(amount for day, amount in invoice["payments"] if day <= as_of)
        late = False
        for due, amount in sorted(invoice["parts"]):
            left = max(0, amount - money)
            money = max(0, money - amount)
            if left and due + timedelta(days=grace) < as_of:
                late = True
                total["overdue"] += left
                for name, days in BUCKETS.items():
                    if (as_of - due).days in days:
                        total[name] += left
            else:
                total["not_due"] += left
        total["count"] += late
        total["unapplied"] += money
    found = {currency: {name: x for name, x in total.items() if x} for currency, total in result.items()}
    return {currency: total for currency, total in found.items() if total}
