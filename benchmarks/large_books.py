"""Generated books of any size: three years of invoices, nearly all paid, and 5% overdue."""

import csv
import random
from datetime import date, timedelta
from pathlib import Path

TODAY = date(2026, 9, 30)


def write_books(folder: Path, invoices: int, seed: int = 2027) -> list[Path]:
    """Writes invoices.csv and payments.csv."""
    chance = random.Random(seed)
    days = [(TODAY + timedelta(days=n)).isoformat() for n in range(-1095, 80)]
    paths = [folder / "invoices.csv", folder / "payments.csv"]
    with paths[0].open("w", encoding="utf-8", newline="") as one, paths[1].open("w", newline="") as other:
        billed, paid = csv.writer(one), csv.writer(other)
        billed.writerow(["number", "customer", "issue_date", "due_date", "amount", "currency"])
        paid.writerow(["invoice", "date", "amount"])
        for index in range(invoices):
            issued = index * 1095 // invoices
            number, amount = f"INV-{index:07}", chance.randrange(10, 90_000) * 110
            customer = f"取引先{chance.randrange(max(5, invoices // 200)):05}"
            billed.writerow([number, customer, days[issued], days[issued + 30], amount, "JPY"])
            on, luck = issued + chance.randrange(10, 40), chance.random()
            if on <= 1095 and luck > 0.04:
                paid.writerow([number, days[on], amount if luck > 0.051 else amount // 2])
    return paths
