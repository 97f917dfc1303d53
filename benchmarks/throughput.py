"""Small reviews a second, against an empty durable graph of the same length on the same engine.

Both go through the same DBOS queue and worker slots, to LangGraph's PostgreSQL saver with
durability="sync". Each worker row drains a queue that was filled beforehand; the HTTP rows are whole
requests to one `duegraph serve`. CPU is that of the Python processes. The two take turns, and the
round with the median ratio is shown.

    python benchmarks/throughput.py [--runs 300] [--soak 10000]
"""

import argparse
import os
import signal
import statistics
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise
from typing import TypedDict

import httpx2
import psutil
from cluster import TODAY, cluster, open_companies, scope, table
from duegraph import Client
from duegraph.service.jobs import Jobs
from duegraph.service.settings import ServiceSettings
from duegraph.service.worker import POLL_SECONDS
from duegraph.storage.database import Database
from duegraph.storage.runs import Runs
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import END, START, StateGraph
from psycopg.rows import dict_row
from psycopg_pool import ConnectionPool

STEPS = ("search", "read_detail", "compute", "verify", "save")
COMPANIES = 4
WARM = 20
ROUNDS = 5
# Counted from the checkpoints in both cases, as one cheap query.
FINISHED = f"SELECT count(*) FROM checkpoints WHERE (metadata->>'step')::int = {len(STEPS)}"


class Nothing(TypedDict):
    steps: int


def empty_worker():
    database = Database(os.environ["DUEGRAPH_DATABASE_URL"])
    builder = StateGraph(Nothing)
    for name in STEPS:
        builder.add_node(name, lambda state: {"steps": state["steps"] + 1})
    for edge in pairwise((START, *STEPS, END)):
        builder.add_edge(*edge)
    slots, url = ServiceSettings().worker_slots, database.url.set(drivername="postgresql")
    pool = ConnectionPool(
        str(url), min_size=slots, kwargs={"autocommit": True, "row_factory": dict_row}, open=True
    )
    graph = builder.compile()

    def run(id):
        # A saver has one lock, so each run gets its own, as each of ours does.
        durable = graph.copy({"checkpointer": PostgresSaver(pool)})
        durable.invoke({"steps": 0}, {"configurable": {"thread_id": id}}, durability="sync")

    Jobs(database, {"runs": (run, POLL_SECONDS)}, slots)
    print("Working", flush=True)
    threading.Event().wait()


def cpu(processes):
    return sum(sum(psutil.Process(process.pid).cpu_times()[:2]) for process in processes)


def drain(servers, reviews, workers, count):
    """Runs a second, and CPU milliseconds a run."""
    url = servers.new_database(f"drain_{time.time_ns()}")
    companies = list(open_companies(url, COMPANIES).items())
    with PostgresSaver.from_conn_string(url.replace("+psycopg", "")) as saver:
        saver.setup()
    program = ("-m", "duegraph") if reviews else (__file__,)
    processes = [servers.spawn(url, "worker", program=program) for _ in range(workers)]
    with Client(url, today=TODAY) as operator:
        database = operator.company.database
        jobs = Jobs(database, {"runs": (print, POLL_SECONDS)}, 0)

        def work_through(numbers):
            for process in processes:
                process.send_signal(signal.SIGSTOP)
            for number in numbers:
                company, (key, _, _) = companies[number % COMPANIES]
                client = operator.acting_for(company, f"key:{key.id}")
                id = client.start(client.order(scope=scope(number))).id if reviews else f"run_{number}"
                jobs.add("runs", id, company)
            started, used = time.perf_counter(), cpu(processes)
            for process in processes:
                process.send_signal(signal.SIGCONT)
            with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
                while connection.exec_driver_sql(FINISHED).scalar() < numbers.stop:
                    assert time.perf_counter() - started < 60 + len(numbers), "the queue did not drain"
                    time.sleep(0.1)
            return len(numbers) / (time.perf_counter() - started), (cpu(processes) - used) / len(
                numbers
            ) * 1000

        work_through(range(WARM))
        measured = work_through(range(WARM, WARM + count))
        for company, (_, _, total) in companies if reviews else ():
            client = operator.acting_for(company, "operator")
            assert {row["totals"][0]["overdue"] for row in client.reports()} == {total}
            assert not Runs(client.company).list(status="failed")
        jobs.close(1)
    servers.end_processes()
    return measured


def over_http(servers, count, soak):
    url = servers.new_database("http")
    companies = list(open_companies(url, COMPANIES).values())
    server = servers.spawn(url, "serve", "--port", "0")
    made = iter(range(10**6))

    def review(number):
        _, key, total = companies[number % COMPANIES]
        started = time.perf_counter()
        body, headers = {"scope": scope(number)}, {"Authorization": f"Bearer {key}"}
        result = http.post("/v1/runs?wait=60", json=body, headers=headers).json()
        assert result["report"]["totals"][0]["overdue"] == total
        return (time.perf_counter() - started) * 1000

    def load(callers, runs):
        started, used = time.perf_counter(), cpu([server])
        with ThreadPoolExecutor(callers) as pool:
            cuts = statistics.quantiles(
                pool.map(review, [next(made) for _ in range(runs)]), n=100, method="inclusive"
            )
        rate, each = runs / (time.perf_counter() - started), (cpu([server]) - used) / runs * 1000
        return [callers, *(f"{figure:.1f}" for figure in (rate, cuts[49], cuts[98], each))]

    with closing(httpx2.Client(base_url=server.address, timeout=90, trust_env=False)) as http:
        load(8, WARM)
        table(
            ["HTTP callers", "Reviews/s", "p50 ms", "p99 ms", "CPU ms"], [load(1, count // 2), load(8, count)]
        )
        sizes = []
        for part in range(1, 6) if soak else ():
            load(8, soak // 5)
            sizes.append(
                [f"{part * (soak // 5):,}", f"{psutil.Process(server.pid).memory_info().rss / 1e6:.0f}"]
            )
        table(["Further runs", "Server's memory, MB"], sizes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--soak", type=int, default=10_000)
    options = parser.parse_args()
    with cluster() as servers:
        rows = []
        for workers in (1, 2):
            pairs = [
                [drain(servers, reviews, workers, options.runs) for reviews in (False, True)]
                for _ in range(ROUNDS)
            ]
            empty, ours = sorted(pairs, key=lambda pair: pair[1][0] / pair[0][0])[ROUNDS // 2]
            figures = (f"{figure:.1f}" for figure in (empty[0], ours[0], empty[1], ours[1]))
            rows.append([workers, *figures, f"{ours[0] / empty[0]:.2f}"])
        table(
            ["Workers", "Empty graphs/s", "Reviews/s", "Empty, CPU ms", "Review, CPU ms", "Ratio of rates"],
            rows,
        )
        over_http(servers, options.runs, options.soak)


if __name__ == "__main__":
    empty_worker() if sys.argv[1:2] == ["worker"] else main()
