"""Times the page's screens for a report of 50 invoices and one of 50,000, on one real server.

    python benchmarks/page.py [INVOICES]

Each figure is the median time of an HTTP request, signed in. The two reports take turns, so a change
in the machine's load falls on both alike.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from browsing import Forms
from offices import office
from serving import TODAY, serving

SMALL = 50
SCREENS = {
    "Report, with its chart": ("{report}", 60),
    "Invoices, first page": ("{report}/invoices", 60),
    "Invoices, last page": ("{report}/invoices?page={last}", 60),
    "One invoice (its arithmetic only in the small report)": ("{report}/invoices/{size}", 20),
    "Home": ("/", 60),
    "Finding an invoice (reads every row)": ("{report}/invoices?q=INV-000042", 9),
}


def invoices(size):
    """Five to a customer, and a tenth of the customers in dollars."""
    rows = (
        f"INV-{n:06},取引先{n // 5}商事,2026-{n % 8 + 1:02}-{n % 28 + 1:02},{n * 7919 % 900_000 + 1000},"
        + ("USD" if n // 5 % 10 == 0 else "JPY")
        for n in range(size)
    )
    return "\n".join(["number,customer,due_date,amount,currency", *rows])


def visitor(server, size):
    with office(server.database_url, company=f"c{size}", invoices=invoices(size), payments="") as client:
        report = client.run().report
    assert report.data.summary.overdue == size
    me = Forms(server, server.key(f"c{size}"))
    values = {"report": f"/reports/{report.id}", "size": size, "last": size // 50}

    def milliseconds(path):
        start = time.perf_counter()
        me.http.get(path.format(**values)).raise_for_status()
        return (time.perf_counter() - start) * 1000

    return milliseconds


def main(large):
    with tempfile.TemporaryDirectory() as folder, serving(folder, "--today", TODAY) as server:
        visitors = [visitor(server, size) for size in (SMALL, large)]
        print(f"| Screen | {SMALL} invoices (ms) | {large:,} invoices (ms) | Ratio |\n|---|--:|--:|--:|")
        for name, (path, repeats) in SCREENS.items():
            rounds = [[visit(path) for visit in visitors] for _ in range(repeats)]
            few, many = map(statistics.median, zip(*rounds, strict=True))
            print(f"| {name} | {few:.1f} | {many:.1f} | {many / few:.2f} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 50_000)
