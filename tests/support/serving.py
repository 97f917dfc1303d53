"""Real `duegraph serve` and `duegraph worker` processes, on loopback.

    with serving(tmp_path, "--today", "2026-09-30") as server:
        server.load_demo("acme")
        server.api("acme", "preparer").post("/v1/runs", json={})

Run as a script, it is the `duegraph` command with a resolver that knows only `HOSTS`, so that no
test can make a webhook leave the machine.
"""

import datetime as dt
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import httpx2
import jwt
from duegraph.ledger.custom import Ledger
from duegraph.ledger.demo import demo_batches
from duegraph.ledger.importing import import_batches
from duegraph.storage.company import Company
from duegraph.storage.database import Database
from duegraph.storage.keys import Keys
lazy import mcp
lazy from mcp.client.streamable_http import streamable_http_client

TODAY = dt.date(2026, 9, 30)
JWT_SECRET = "s" * 40
HOSTS = {"hooks.test": ["127.0.0.1"], "intranet.test": ["10.0.0.7"]}


class Process:
    def __init__(self, folder, *arguments, database_url=None, env=None):
        self.folder, self.arguments = Path(folder), [str(argument) for argument in arguments]
        self.database_url = database_url or f"sqlite:///{self.folder / 'duegraph.db'}"
        foreign = ("DUEGRAPH_", "GOOGLE_", "GEMINI_", "LANGSMITH_", "LANGCHAIN_", "OTEL_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
        self.env["DUEGRAPH_OUTBOX_DIR"] = str(self.folder / "outbox")
        self.env |= {"DUEGRAPH_DATABASE_URL": self.database_url, **(env or {})}
        self.log_path = self.folder / f"{arguments[0]}-{time.monotonic_ns()}.log"
        self.database = Database(self.database_url)
        self._clients = []
        self.start()

    def start(self):
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, __file__, *self.arguments],
                stdout=subprocess.PIPE,
                stderr=log,
                env=self.env,
                cwd=self.folder,
                text=True,
            )
        line = self.process.stdout.readline()
        assert line.startswith(("Listening on", "Working")), self.log_path.read_text()
        self.url = line.split()[-1]
        if "--port" in self.arguments:  # a restart keeps the address
            self.arguments[self.arguments.index("--port") + 1] = self.url.rpartition(":")[2]

    def stop(self, how=signal.SIGTERM):
        """Gives the exit status."""
        self.process.send_signal(signal.SIGCONT)
        self.process.send_signal(how)
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def restart(self, how=signal.SIGTERM):
        self.stop(how)
        self.start()

    def close(self):
        for client in self._clients:
            client.close()
        self.stop(signal.SIGKILL)
        self.database.close()

    def logs(self):
        return [json.loads(line) for line in self.log_path.read_text().splitlines()]

    def company(self, id="acme"):
        return Company(self.database, id)

    def key(self, company="acme", role="approver"):
        return Keys(self.company(company)).create(role)[1]

    def client(self, credential=None):
        headers = {"Authorization": f"Bearer {credential}"} if credential else {}
        self._clients.append(httpx2.Client(base_url=self.url, headers=headers, timeout=90, trust_env=False))
        return self._clients[-1]

    def api(self, company="acme", role="approver"):
        """An HTTP client with a new key."""
        return self.client(self.key(company, role))

    def load_demo(self, company="acme", language="en", today=TODAY):
        import_batches(self.company(company), "demo", demo_batches(today, language), today=today)


@contextmanager
def running(folder, *arguments, **options):
    process = Process(folder, *arguments, **options)
    try:
        yield process
    finally:
        process.close()


def serving(folder, *arguments, **options):
    return running(folder, "serve", "--port", "0", *arguments, **options)


def token(company, role="preparer", sub="u1", *, key=JWT_SECRET, algorithm="HS256", headers=None, **claims):
    """As the host product would sign it. A claim that is None is left out."""
    now = time.time()
    claims = {
        "aud": "duegraph",
        "iat": now,
        "exp": now + 300,
        "sub": sub,
        "company": company,
        "role": role,
    } | claims
    key = key and jwt.Key.load(key, algorithm)
    return jwt.encode({k: v for k, v in claims.items() if v is not None}, key, algorithm, headers)


@asynccontextmanager
async def mcp_session(server, credential):
    """The official client, over HTTP."""
    headers = {"Authorization": f"Bearer {credential}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=90, trust_env=False) as http,
        mcp.Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as session,
    ):
        yield session


def eventually(look, seconds=60):
    """What `look` gives, once that is something."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


class HeldLedger(Ledger):
    """One invoice of ¥1,000 for any company. A search waits while `hold-COMPANY` is in the working folder."""

    def search(self, company, since):
        Path(f"searching-{company}-{os.getpid()}-{time.monotonic_ns()}").touch()
        while Path(f"hold-{company}").exists():
            time.sleep(0.02)
        if Path(f"broken-{company}").exists():
            raise RuntimeError("password=hunter2")
        row = {
            "number": "A-1",
            "customer": "Aoba",
            "due_date": "2026-08-31",
            "amount": 1000,
            "currency": "JPY",
        }
        return {"invoices": [row]}


if __name__ == "__main__":
    from duegraph.cli import main
    from duegraph.service import webhooks

    webhooks.resolve = lambda host: HOSTS.get(host, [])
    main()
