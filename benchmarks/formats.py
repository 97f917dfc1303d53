"""Times each of a report's formats, with .xlsx and .csv beside pandas writing the same rows.

    python benchmarks/formats.py [ROWS ...]

pandas starts from finished frames, read back from our own files, so it writes the same cells but
does none of the wording, and no summary sheet or styling. Times are CPU seconds, the best of a few.
"""

import gc
import io
import sys
import time
from pathlib import Path

import pandas as pd
from duegraph.reports.display import report_html
from duegraph.reports.formats import FORMATS, render
from duegraph.reports.shape import report_shape
from duegraph.reports.terminal import print_report
from rich.console import Console

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
import sample_reports


def seconds(work):
    gc.collect()
    start = time.process_time()
    work()
    return time.process_time() - start


def best(repeats, *works):
    """In turns, so that a change in the machine's load falls on each alike."""
    rounds = [[seconds(work) for work in works] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def pandas_writers(report):
    sheets = pd.read_excel(io.BytesIO(render(report, ".xlsx")), sheet_name=[1, 2], engine="calamine")
    rows = pd.read_csv(io.BytesIO(render(report, ".csv")))

    def to_excel():
        with pd.ExcelWriter(io.BytesIO(), engine="xlsxwriter") as book:
            for index, frame in sheets.items():
                frame.to_excel(book, sheet_name=f"Sheet{index}", index=False)

    return {".xlsx": to_excel, ".csv": lambda: rows.to_csv(io.BytesIO(), index=False, encoding="utf-8-sig")}


def measure(rows):
    report = sample_reports.large(rows)
    ours = {
        "result shape": lambda: report_shape(report),
        "terminal, top 15": lambda: print_report(report, Console(file=io.StringIO(), width=120)),
        "notebook, top 20": lambda: report_html(report),
        **{suffix: lambda suffix=suffix: render(report, suffix) for suffix in FORMATS},
    }
    theirs = pandas_writers(report)
    repeats = 3 if rows > 5000 else 7
    for name, work in ours.items():
        if name in theirs:
            own, peer = best(repeats, work, theirs[name])
            beside = f"{peer:.4f} | {peer / own:.1f}× |"
        else:
            [own], beside = best(repeats, work), "| |"
        print(f"| {rows:,} | {name} | {own:.4f} | {beside}", flush=True)


if __name__ == "__main__":
    print("| Rows | Format | duegraph (s) | pandas (s) | pandas ÷ duegraph |\n|--:|---|--:|--:|--:|")
    for size in map(int, sys.argv[1:] or (50, 50_000)):
        measure(size)
