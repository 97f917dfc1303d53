"""What the service's benchmarks share: a PostgreSQL of their own on loopback, processes, and small books."""

import datetime as dt
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from duegraph import Client, Upload
from duegraph.storage.keys import Keys

TODAY = dt.date(2026, 9, 30)


class Cluster:
    def __init__(self, folder):
        self.folder, self._processes = Path(folder), []
        found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
        if found is None:
            sys.exit("This benchmark starts a PostgreSQL of its own, and needs pg_ctl.")
        self._pg_ctl, self._user = found, "postgres" if os.geteuid() == 0 else None
        if self._user:  # PostgreSQL will not run as root
            shutil.chown(folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def control(self, *arguments):
        command = [self._pg_ctl, "-D", "pg", "-l", "pg.log", "-w", *arguments]
        subprocess.run(command, cwd=self.folder, user=self._user, check=True, stdout=subprocess.DEVNULL)

    def new_database(self, name):
        url = f"postgresql+psycopg://postgres@127.0.0.1:{self.port}/"
        admin = sa.create_engine(url + "postgres", isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
        with admin.connect() as connection:
            connection.exec_driver_sql(f"CREATE DATABASE {name}")
        return url + name

    def spawn(self, url, *arguments, program=("-m", "duegraph")):
        """Returns once it says that it is ready. `address` is the last word of that line."""
        env = {k: v for k, v in os.environ.items() if not k.startswith(("DUEGRAPH_", "OTEL_", "LANG"))}
        env |= {"DUEGRAPH_DATABASE_URL": url, "DUEGRAPH_REQUESTS_PER_MINUTE": "1000000"}
        command = [sys.executable, *program, *arguments, "--today", str(TODAY)]
        with (self.folder / "service.log").open("ab") as log:
            process = subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=log, text=True)
        self._processes.append(process)
        if not (line := process.stdout.readline()):
            sys.exit((self.folder / "service.log").read_text()[-2000:])
        process.address = line.split()[-1]
        return process

    def end_processes(self):
        while self._processes:
            process = self._processes.pop()
            process.send_signal(signal.SIGKILL)
            process.communicate()


@contextmanager
def cluster():
    with tempfile.TemporaryDirectory(prefix="duegraph-bench-") as folder:
        made = Cluster(folder)
        made.control("initdb", "-o", "-U postgres -A trust -E UTF8 --locale=C.UTF-8")
        made.control("start", "-o", f"-p {made.port} -k {folder} -c listen_addresses=127.0.0.1")
        try:
            yield made
        finally:
            made.end_processes()
            made.control("stop", "-m", "immediate")


def open_companies(url, count):
    """Each has 60 invoices: 20 paid, 20 not yet due, 20 overdue. Gives each one's key and overdue total."""
    companies = {}
    with Client(url, today=TODAY) as operator:
        for number in range(count):
            invoices, payments = ["number,customer,due_date,amount,currency"], ["invoice,date,amount"]
            overdue = 0
            for n in range(60):
                amount, late = 10_000 * (n + 1) + number, 5 * n + 1 if n < 40 else -n
                paid = amount if n < 20 else 3_000 if n % 4 == 0 else 0
                invoices.append(f"N-{n},Customer {n % 8},{TODAY - dt.timedelta(late)},{amount},JPY")
                payments += [f"N-{n},2026-09-01,{paid}"] if paid else []
                overdue += amount - paid if late > 0 else 0
            client = operator.acting_for(f"company-{number}", "operator")
            files = {"invoices.csv": invoices, "payments.csv": payments}
            client.import_files(*(Upload(name, "\n".join(rows).encode()) for name, rows in files.items()))
            companies[client.company.id] = (*Keys(client.company).create("preparer"), str(overdue))
    return companies


def scope(number):
    """Covers everything overdue, yet differs for each run, so that each saves a draft of its own."""
    return {"max_days": 1000 + number}


def table(headers, rows):
    for row in (headers, ["---"] * len(headers), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)
