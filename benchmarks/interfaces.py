"""Each feature through each interface, on small and large books with notes and a month's bank statement.

    python benchmarks/interfaces.py [LARGE] [WORDS IN A FEATURE'S NAME]...

`features.py` lists what is timed.
"""

import asyncio
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from duegraph import Client
from features import features
from large_books import TODAY, write_books, write_the_rest
from visitors import Visitors, mcp_session, serving

ROUNDS = 3
INTERFACES = ("Python", "CLI", "HTTP", "MCP", "Page")


def timed(feature, work):
    times = []
    for _ in range(ROUNDS):
        given = feature.before()
        started = time.perf_counter()
        work(*given)
        times.append(time.perf_counter() - started)
        feature.after()
    return f"{median(times) * 1000:,.0f}"


async def measure(invoices, wanted, table):
    with TemporaryDirectory() as name, serving(folder := Path(name), "--today", TODAY) as server:
        client = Client(server.database_url, today=TODAY)
        files = [*write_books(folder, invoices, seed=105), *write_the_rest(folder)]
        client.import_files(*files, currency="JPY")
        async with mcp_session(server, server.key("default")) as session:
            visitors = Visitors(server, session, asyncio.get_running_loop())

            def everything():
                for name, feature in features(folder, files, client, visitors).items():
                    if not wanted or any(words in name for words in wanted):
                        for interface, work in zip(INTERFACES, feature.ways, strict=True):
                            table[name][interface] += [timed(feature, work)] if work else []

            overdue = client.run().report["totals"][0]["count"]
            await asyncio.to_thread(everything)
        return overdue


def main(sizes, wanted):
    table = defaultdict(lambda: defaultdict(list))
    books = [f"{size:,} invoices ({asyncio.run(measure(size, wanted, table)):,} overdue)" for size in sizes]
    print(f"Milliseconds on {' / '.join(books)}. Median of {ROUNDS}.\n")
    print(f"| | {' | '.join(INTERFACES)} |\n|---|{'--:|' * len(INTERFACES)}")
    for feature, cells in table.items():
        print(f"| {feature} | {' | '.join(' / '.join(cells[name]) for name in INTERFACES)} |")


if __name__ == "__main__":
    main((400, int(sys.argv[1]) if sys.argv[1:] else 100_000), sys.argv[2:])
