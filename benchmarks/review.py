"""Request to saved draft on 1,000,000 invoices, beside a pandas script that only ages the same rows.

    python benchmarks/review.py [INVOICES]

Each contestant runs in a fresh process, in turn. "Work" leaves out its imports; "whole" is the process.
"""

import io
import json
import math
import os
import resource
import sqlite3
import subprocess
import sys
import time
from contextlib import redirect_stdout, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from large_books import TODAY, write_books

ROUNDS = 5
REQUEST = "check the overdue invoices and save this month's review as a draft"


def load(folder):
    import pandas as pd
    from duegraph import Client

    paths = write_books(folder, int(sys.argv[3]))
    with Client(f"sqlite:///{folder}/duegraph.db", today=TODAY) as client:
        client.import_files(*paths)
    with sqlite3.connect(folder / "plain.db") as connection:
        for path in paths:
            pd.read_csv(path).to_sql(path.stem, connection, index=False)
    return {}


def with_pandas(folder):
    import pandas as pd

    started = time.perf_counter()
    connection, today = sqlite3.connect(folder / "plain.db"), TODAY.isoformat()
    columns = "number, customer, due_date, amount, currency"
    rows = pd.read_sql(f"SELECT {columns} FROM invoices WHERE issue_date <= ?", connection, params=[today])
    paid = pd.read_sql("SELECT invoice, amount FROM payments WHERE date <= ?", connection, params=[today])
    rows["left"] = rows.amount - rows.number.map(paid.groupby("invoice", sort=False).amount.sum()).fillna(0)
    rows = rows[(rows.left > 0) & (rows.due_date < today)]
    days = (pd.Timestamp(TODAY) - pd.to_datetime(rows.due_date)).dt.days
    buckets = rows.groupby(["currency", pd.cut(days, [0, 30, 60, 90, 10**6])]).left.sum()
    return {"work": time.perf_counter() - started, "answer": [len(rows), str(int(buckets.sum()))]}


def with_duegraph(folder):
    import duegraph.graph.advance  # noqa: F401 - LangGraph, which the client would load on first use
    from duegraph import Client

    with Client(f"sqlite:///{folder}/duegraph.db", today=TODAY) as client:
        client.settings(name=str(time.time()))  # so that each round has a new draft to save
        started = time.perf_counter()
        result = client.run(REQUEST)
        work, [total] = time.perf_counter() - started, result.report["totals"]
    return {"work": work, "answer": [total["count"], total["overdue"]]}


def from_the_shell(folder):
    """The command in this process, as its script runs it. Its work is not timed apart."""
    from duegraph.cli import main

    os.environ["DUEGRAPH_DATABASE_URL"] = f"sqlite:///{folder}/duegraph.db"
    with sqlite3.connect(folder / "duegraph.db") as connection:  # so that it has a new draft to save
        connection.execute(
            "UPDATE companies SET settings = json_set(settings, '$.name', ?)", [str(time.time())]
        )
    sys.argv[1:] = ["run", REQUEST, "--today", str(TODAY)]
    with redirect_stdout(io.StringIO()) as shown, suppress(SystemExit):
        main()
    return {"work": math.nan, "shown": shown.getvalue()}


def replaying(folder):
    import duegraph.graph.replay  # noqa: F401
    from duegraph import Client

    with Client(f"sqlite:///{folder}/duegraph.db") as client:
        started = time.perf_counter()
        played = client.replay(client.runs(limit=1)[0]["run_id"])
        work, [total] = time.perf_counter() - started, played.report["totals"]
    assert played.identical
    return {"work": work, "answer": [total["count"], total["overdue"]]}


def in_a_process(job, *arguments):
    started = time.perf_counter()
    printed = subprocess.check_output([sys.executable, __file__, job.__name__, *map(str, arguments)])
    return json.loads(printed) | {"whole": time.perf_counter() - started}


def main(invoices):
    jobs = {
        "pandas, aging only": with_pandas,
        "duegraph in Python, saved draft": with_duegraph,
        "its replay": replaying,
        "`duegraph run`, saved and printed": from_the_shell,
    }
    with TemporaryDirectory() as folder:
        in_a_process(load, folder, invoices)
        rounds = [[in_a_process(job, folder) for job in jobs.values()] for _ in range(ROUNDS)]
    [(count, total)] = {tuple(each["answer"]) for turn in rounds for each in turn[:-1]}
    assert all(f"{int(total):,}" in turn[-1]["shown"] for turn in rounds)
    print(f"{invoices:,} invoices, {count:,} overdue; all agree on JPY {int(total):,}. Median of {ROUNDS}.\n")
    print("| | Work, s | × pandas | Whole, s | × pandas | Peak MB |\n|---|--:|--:|--:|--:|--:|")
    figures = [
        [median(e[k] for e in runs) for k in ("work", "whole", "mb")] for runs in zip(*rounds, strict=True)
    ]
    for name, (work, whole, mb) in zip(jobs, figures, strict=True):
        ratios = figures[0][0] / work, figures[0][1] / whole
        row = f"| {name} | {work:.2f} | {ratios[0]:.1f} | {whole:.2f} | {ratios[1]:.1f} | {mb:.0f} |"
        print(row.replace(" nan ", " "))


if __name__ == "__main__":
    if len(sys.argv) > 2:
        measured = globals()[sys.argv[1]](Path(sys.argv[2]))
        print(json.dumps(measured | {"mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}))
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
