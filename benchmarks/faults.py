"""1,000 accepted runs while workers are killed and paused and PostgreSQL restarts.

It starts a PostgreSQL, a server and two workers of its own, on loopback, with the default lease. Each
round posts a burst of runs and strikes while they are being worked on. It exits with 1 if a run is lost,
saved twice or wrong, or a takeover takes more than 15 s.

    python benchmarks/faults.py [--runs 1000]
"""

import argparse
import signal
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import batched, cycle

import httpx2
from cluster import cluster, open_companies, scope, table
from duegraph import Client
from duegraph.storage.runs import ACTIVE, runs
from duegraph.storage.steps import steps_of
from sqlalchemy import select

FAULTS = ("kill -9 a worker", "pause a worker", "restart PostgreSQL", "kill -9 a worker", "crash PostgreSQL")
BURST, COMPANIES, TAKEOVER_SECONDS, PATIENCE_SECONDS = 100, 10, 15, 60


def until(look):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Nothing happened for {PATIENCE_SECONDS} s.")
        time.sleep(0.05)
    return found


class Trial:
    def __init__(self, servers):
        self.servers, self.url = servers, servers.new_database("faults")
        self.companies = list(open_companies(self.url, COMPANIES).items())
        self.operator = Client(self.url)
        address = servers.spawn(self.url, "serve", "--port", "0", "--no-worker").address
        self.http = httpx2.Client(base_url=address, timeout=90, trust_env=False)
        self.workers = [servers.spawn(self.url, "worker") for _ in range(2)]
        self.answers = Counter()

    def post(self, number):
        """As a careful caller would: the same key until the run is accepted."""
        company, (_, key, total) = self.companies[number % COMPANIES]
        headers = {"Authorization": f"Bearer {key}", "Idempotency-Key": str(number)}

        def attempt():
            response = self.http.post("/v1/runs?wait=0", json={"scope": scope(number)}, headers=headers)
            self.answers[response.status_code] += 1
            return response.is_success and response.json()["run_id"]

        return company, until(attempt), total

    def signal_workers(self, number):
        for worker in self.workers:
            worker.send_signal(number)

    def tokens(self, *statuses):
        with self.operator.company.database.read() as connection:
            query = select(runs.c.id, runs.c.token).where(runs.c.status.in_(statuses))
            return dict(connection.execute(query).all())

    def strike(self, fault):
        """Seconds until each interrupted run had a new owner: from the blow, or from PostgreSQL's return."""
        until(lambda: len(self.tokens("running")) >= 9)  # more than one worker can hold
        victim = self.workers[0]
        if "PostgreSQL" in fault:
            self.servers.control("restart", "-m", "fast" if "restart" in fault else "immediate")
        else:
            victim.send_signal(signal.SIGKILL if "kill" in fault else signal.SIGSTOP)
        struck, owned, delays = time.monotonic(), self.tokens("running"), []

        def settled():
            with self.operator.company.database.read() as connection:
                rows = connection.execute(select(runs).where(runs.c.id.in_(list(owned)))).all()
            for run in rows:
                if run.token > owned[run.id]:
                    delays.append(time.monotonic() - struck)
                if run.token > owned[run.id] or run.status != "running":
                    del owned[run.id]
            return not owned

        until(settled)
        victim.send_signal(signal.SIGCONT)
        self.workers = [
            self.workers[1],
            self.servers.spawn(self.url, "worker") if "kill" in fault else victim,
        ]
        return delays

    def check(self, accepted):
        wrong = Counter(dict.fromkeys(("lost", "saved twice", "wrong total"), 0))
        clients = {company: self.operator.acting_for(company, "operator") for company, _ in self.companies}
        drafts = Counter(row["run_id"] for client in clients.values() for row in client.reports())
        for company, id, total in accepted:
            result = clients[company].result(id)
            saves = [
                s for s in steps_of(clients[company].company, id) if (s.node, s.outcome) == ("save", "done")
            ]
            wrong["lost"] += result.status != "saved" or not drafts[id]
            wrong["saved twice"] += drafts[id] > 1 or len(saves) > 1
            wrong["wrong total"] += bool(result.report) and result.report["totals"][0]["overdue"] != total
            if result.status != "saved":
                print(id, result.status, (result.error or "")[:100].partition("\n")[0], file=sys.stderr)
        wrong["saved twice"] += len(drafts.keys() - {id for _, id, _ in accepted})
        return wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    count = parser.parse_args().runs
    with cluster() as servers, ThreadPoolExecutor(8) as callers:
        trial, accepted, rounds = Trial(servers), [], []
        for burst, fault in zip(batched(range(count), BURST, strict=False), cycle(FAULTS)):
            # The idle workers are held while half a burst is posted, so that the blow finds them busy.
            trial.signal_workers(signal.SIGSTOP)
            accepted += callers.map(trial.post, burst[::2])
            trial.signal_workers(signal.SIGCONT)
            posts = callers.map(trial.post, burst[1::2])
            rounds.append((fault, trial.strike(fault)))
            print(fault, *(f"{delay:.1f}" for delay in rounds[-1][1]), file=sys.stderr)
            accepted += posts
            until(lambda: not trial.tokens(*ACTIVE))
        wrong = trial.check(accepted)
    rows = []
    for fault in dict.fromkeys(fault for fault, _ in rounds):
        blows = [delays for each, delays in rounds if each == fault]
        delays = [delay for blow in blows for delay in blow]
        rows.append([fault, len(blows), len(delays), f"{max(delays):.1f}" if delays else "-"])
    table(["Fault", "Times", "Runs taken over", "Slowest takeover, s"], rows)
    answers = ", ".join(f"{status}: {times:,}" for status, times in sorted(trial.answers.items()))
    table(
        ["Accepted", *map(str.capitalize, wrong), "HTTP answers"],
        [[f"{len(accepted):,}", *wrong.values(), answers]],
    )
    slowest = max((delay for _, delays in rounds for delay in delays), default=0)
    sys.exit(int(any(wrong.values()) or slowest > TAKEOVER_SECONDS))


if __name__ == "__main__":
    main()
