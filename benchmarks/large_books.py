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


def write_the_rest(folder: Path) -> list[Path]:
    """Beside `write_books`' files: September's bank statement, with money for one open invoice in fifty,
    a note on one in a hundred, and a list of customers, four in five of them with an address."""
    invoices = {row["number"]: row for row in _rows(folder / "invoices.csv")}
    payments, chance = _rows(folder / "payments.csv"), random.Random(5)
    unpaid = sorted(invoices.keys() - {payment["invoice"] for payment in payments})
    received = [(p["date"], p["invoice"], p["amount"]) for p in payments if p["date"] > "2026-09"]
    received += [(str(TODAY), n, invoices[n]["amount"]) for n in chance.sample(unpaid, len(unpaid) // 50 + 1)]
    deposits = sorted((day, invoices[number]["customer"], amount, "JPY") for day, number, amount in received)
    notes = [(n, TODAY, "先方に電話。確認中とのこと") for n in chance.sample(unpaid, len(unpaid) // 100 + 1)]
    names = sorted({row["customer"] for row in invoices.values()})
    customers = [(name, f"ap{at}@customer.example" if at % 5 else "") for at, name in enumerate(names)]
    return [
        _written(folder / "deposits.csv", ("date", "payer", "amount", "currency"), deposits),
        _written(folder / "notes.csv", ("invoice", "date", "text"), notes),
        _written(folder / "customers.csv", ("name", "email"), customers),
    ]


def write_a_day(folder: Path) -> list[Path]:
    """What one more day adds to `write_books`' files: twenty invoices, and payments of ten of them."""
    due = TODAY + timedelta(days=30)
    invoices = [(f"NEW-{n}", f"取引先{n % 5:05}", TODAY, due, 1100 * (n + 1), "JPY") for n in range(20)]
    payments = [(row[0], TODAY, row[4]) for row in invoices[:10]]
    columns = ("number", "customer", "issue_date", "due_date", "amount", "currency")
    return [
        _written(folder / "day-invoices.csv", columns, invoices),
        _written(folder / "day-payments.csv", ("invoice", "date", "amount"), payments),
    ]


def _rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _written(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path
