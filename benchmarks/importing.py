"""Times an import beside a bare `csv.reader` and `executemany` into the same indexed tables.

    python benchmarks/importing.py [ROWS]

The bare import checks nothing, converts only the amount, and neither merges nor settles. Both have the
same page cache. Each measurement is a process of its own, so that its peak memory is its own; times are
CPU seconds without start-up, the median of five taken in turn.
"""

import csv
import gc
import random
import resource
import sqlite3
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from pathlib import Path
from statistics import median_low
from tempfile import TemporaryDirectory

import xlsxwriter
from duegraph.ledger.batch import ReadOptions
from duegraph.ledger.importing import import_files
from duegraph.ledger.stored import StoredLedger
from duegraph.receivables.books import Query
from duegraph.storage.company import Company
from duegraph.storage.database import Database

TODAY = date(2026, 9, 30)
HEADERS = {
    "invoices": ("number", "customer", "issue_date", "due_date", "amount", "currency"),
    "payments": ("invoice", "date", "amount"),
}
BARE = {
    "invoices": """INSERT INTO book_invoices (number, customer, issue_date, due_date, amount, currency,
        company, import_id, status, type, instalment, carried_forward, seen_on, disputed, settled_on, undated)
        VALUES (?, ?, ?, ?, ? * 10000, ?,
        'default', 1, 'open', 'invoice', 0, 0, '2026-09-30', 0, '9999-12-31', 0)""",
    "payments": """INSERT INTO book_payments (invoice, date, amount, company, import_id, status, credit)
        VALUES (?, ?, ? * 10000, 'default', 1, 'paid', 0)""",
}


def books(size):
    """Five years of invoices, each with its payment or, one time in twenty, None."""
    dice = random.Random(1)
    for at in range(size):
        issued = TODAY - timedelta(1825 * (size - at) // size)
        due, amount = issued + timedelta(30), dice.randrange(10, 50_000) * 110
        paid = due + timedelta(dice.randint(-20, 20))
        number, customer = f"INV-{at:07}", f"株式会社サンプル{dice.randrange(5000)}"
        payment = (number, paid, amount) if paid <= TODAY and dice.random() > 0.05 else None
        yield (number, customer, issued, due, amount, "JPY"), payment


def write_files(folder, size):
    folder.mkdir()
    for side, (kind, header) in enumerate(HEADERS.items()):
        with (folder / f"{kind}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *(pair[side] for pair in books(size) if pair[side])])


def write_workbook(path, size):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy/mm/dd"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEADERS["invoices"])
        for line, (invoice, _) in enumerate(books(size), 1):
            sheet.write_row(line, 0, invoice)


def bare(company, files):
    with sqlite3.connect(company.database.url.database) as connection:
        connection.execute("PRAGMA cache_size = -65536")
        for path in files:
            with path.open(encoding="utf-8", newline="") as file:
                rows = csv.reader(file)
                next(rows)
                connection.executemany(BARE[path.stem], rows)
    connection.close()


def ours(company, files):
    import_files(company, files, ReadOptions(), today=TODAY)


def search(company, _):
    StoredLedger(company).search(Query(date(2026, 8, 31)))


def timed(work, database, files):
    company = Company(Database(f"sqlite:///{database}"), "default")
    gc.set_threshold(700_000, 20, 100)  # as the command line does
    start = time.process_time()
    work(company, files)
    company.database.close()
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def show(label, measured, against=None, name=""):
    ratio = f"{measured[0] / against[0]:.2f}× {name} ({against[0]:.2f} s)" if against else ""
    print(f"| {label} | {measured[0]:.2f} | {ratio} | {measured[1]:.0f} |", flush=True)


def main(size):
    with TemporaryDirectory() as name, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        folder = Path(name)

        def medians(*jobs):
            """Each job is some work, a database and files. A database named "new" starts empty."""
            rounds = [list(map(measure, jobs)) for _ in range(5)]
            return [median_low(tries) for tries in zip(*rounds, strict=True)]

        def measure(job):
            work, database, *files = job
            if database == "new":
                (folder / database).unlink(missing_ok=True)
            return pool.submit(timed, work, folder / database, [folder / file for file in files]).result()

        tenth = size // 10
        pool.submit(write_files, folder / "all", size).result()
        pool.submit(write_files, folder / "tenth", tenth).result()
        pool.submit(write_workbook, folder / "tenth/invoices.xlsx", tenth).result()
        one, both = ["all/invoices.csv"], ["all/invoices.csv", "all/payments.csv"]
        print("| Import | Seconds | Against | Peak MB |\n|---|---:|---|---:|")
        small, excel, plain, first = medians(
            *((ours, "new", f"tenth/invoices.{suffix}") for suffix in ("csv", "xlsx")),
            *((work, "new", *one) for work in (bare, ours)),
        )
        (folder / "new").rename(folder / "invoices")
        show(f"{size:,} invoices", first, plain, "bare")
        show("ten times the rows", first, small, f"{tenth:,} invoices")
        show(f"{tenth:,} invoices in Excel", excel, small, "CSV")
        show("the same file again", *medians((ours, "invoices", *one)), first, "the first time")
        plain, paid = medians(*((work, "new", *both) for work in (bare, ours)))
        show(f"{size:,} invoices and their payments", paid, plain, "bare")
        (folder / "new").rename(folder / "paid")
        show("a search of those books", *medians((search, "paid")))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
