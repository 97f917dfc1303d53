"""Several processes on one PostgreSQL, and what happens when one goes."""

import signal
import sqlite3
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta

import pytest
from duegraph import Client
from duegraph.storage.backlog import evict_silent, unowned_by_company
from duegraph.storage.company import Company
from duegraph.storage.database import Database
from duegraph.storage.owner import Owner
from duegraph.storage.runs import Runs
from serving import eventually, running, serving
from sqlalchemy.exc import DBAPIError

HELD = ("--ledger", "serving:HeldLedger", "--today", "2026-09-30")
QUICK = {"DUEGRAPH_LEASE_SECONDS": "1", "DUEGRAPH_WORKER_SLOTS": "4"}


def searches(folder, company):
    return list(folder.glob(f"searching-{company}-*"))


def outcome(api, run):
    result = api.get(f"/v1/runs/{run}?wait=60").json()
    return result["status"], result["report"] and result["report"]["totals"][0]["overdue"]


def start(api):
    return api.post("/v1/runs?wait=0").raise_for_status().json()["run_id"]


def test_two_tenants_of_one_mapped_database_and_fifty_posts_of_one_key(tmp_path, postgres_url):
    with closing(sqlite3.connect(tmp_path / "host.db")) as host, host:
        host.execute("CREATE TABLE bills (tenant, number, client, due, yen)")
        rows = [(1, "A-1", "Aoba", "2026-08-31", 1100), (2, "A-1", "Kiku", "2026-08-31", 2200)]
        host.executemany("INSERT INTO bills VALUES (?, ?, ?, ?, ?)", rows)
    select = "SELECT tenant AS company, number, client AS customer, due AS due_date, yen AS amount FROM bills"
    (tmp_path / "map.toml").write_text(
        f'[ledger]\nurl = "sqlite:///host.db"\ncurrency = "JPY"\ninvoices = "{select}"'
    )
    arguments = ("--ledger", "map.toml", "--today", "2026-09-30")
    with (
        serving(tmp_path, *arguments, database_url=postgres_url) as one,
        serving(tmp_path, *arguments, "--no-worker", database_url=postgres_url) as two,
        ThreadPoolExecutor(50) as posters,
    ):
        apis = [one.api("1"), two.api("1")]
        key = {"Idempotency-Key": "september"}
        results = list(
            posters.map(lambda n: apis[n % 2].post("/v1/runs?wait=60", headers=key).json(), range(50))
        )
        assert Counter((r["run_id"], r["status"]) for r in results) == {(results[0]["run_id"], "saved"): 50}
        assert [len(apis[0].get(f"/v1/{path}").json()["items"]) for path in ("runs", "reports")] == [1, 1]
        theirs = two.api("2").post("/v1/runs?wait=60", headers=key).json()
        seen = [
            (row["customer"], row["outstanding"])
            for r in (results[0], theirs)
            for row in r["report"]["invoices"]
        ]
        assert seen == [("Aoba", "1100"), ("Kiku", "2200")]
        assert apis[0].post("/v1/imports", files={"files": ("a.csv", "x")}).status_code == 409


def test_a_paused_worker_is_replaced_and_can_write_nothing_when_it_wakes(tmp_path, postgres_url):
    with ExitStack() as stack:
        first = stack.enter_context(running(tmp_path, "worker", *HELD, database_url=postgres_url, env=QUICK))
        server = stack.enter_context(serving(tmp_path, *HELD, "--no-worker", database_url=postgres_url))
        (tmp_path / "hold-acme").touch()
        run = start(api := server.api())
        eventually(lambda: searches(tmp_path, "acme"))
        first.process.send_signal(signal.SIGSTOP)
        (tmp_path / "hold-acme").unlink()
        stack.enter_context(running(tmp_path, "worker", *HELD, database_url=postgres_url, env=QUICK))
        assert outcome(api, run) == ("saved", "1000")
        before = Runs(server.company()).get(run), api.get(f"/v1/runs/{run}/history").json()
        first.process.send_signal(signal.SIGCONT)
        eventually(lambda: [line for line in first.logs() if line["event"] == "run"])
        assert (Runs(server.company()).get(run), api.get(f"/v1/runs/{run}/history").json()) == before
        assert len(api.get("/v1/reports").json()["items"]) == 1


def test_one_server_through_a_backlog_a_kill_a_failure_and_a_drain(tmp_path):
    with serving(tmp_path, *HELD, env=QUICK) as server:
        busy, quiet = server.api("busy"), server.api("quiet")
        (tmp_path / "hold-busy").touch()
        backlog = [start(busy) for _ in range(10)]
        eventually(lambda: len(searches(tmp_path, "busy")) >= 2)
        assert outcome(quiet, start(quiet)) == ("saved", "1000")
        assert len(searches(tmp_path, "busy")) == 2  # half of the worker's slots

        server.stop(signal.SIGKILL)
        (tmp_path / "hold-busy").unlink()
        server.start()
        assert {outcome(busy, run) for run in backlog} == {("saved", "1000")}
        assert len(busy.get("/v1/reports").json()["items"]) == 1

        (tmp_path / "broken-quiet").touch()
        failed = start(quiet)
        assert outcome(quiet, failed) == ("failed", None)
        for path in ("runs", f"runs/{failed}", f"runs/{failed}/history", "invoices"):
            told = quiet.get(f"/v1/{path}").text
            assert "hunter2" not in told and ("LedgerError" in told or "ledger_failed" in told)
        (tmp_path / "broken-quiet").unlink()
        assert quiet.post(f"/v1/runs/{failed}/retry?wait=60").json()["status"] == "saved"
        assert "hunter2" not in server.log_path.read_text()

        (tmp_path / "hold-last").touch()
        last = start(server.api("last"))
        eventually(lambda: searches(tmp_path, "last"))
        server.process.terminate()
        eventually(lambda: [line for line in server.logs() if line["event"] == "draining"])
        (tmp_path / "hold-last").unlink()
        assert server.process.wait(60) == 0
        assert Runs(server.company("last")).get(last).status in ("saved", "queued")  # not left on a lease


def test_the_sweep_sees_every_company_and_leaves_local_runs_alone(company, any_database_url):
    for _ in range(5):
        Runs(company).start({}, "", None, "key:k")
    other = Runs(Company(company.database, "other")).start({}, "", None, "jwt:u")
    with Client(any_database_url, company="local", user="kim") as local:
        local.start(local.order(demo=True))
        asked = local.run(scope={"customers": ["nobody"]}, demo=True)
        local.acting_for("local", "key:k").answer(asked.run_id, "all")
    found = unowned_by_company(company.database, ("key:", "jwt:"), 2)
    assert Counter(run.company for run in found) == {"acme": 2, "other": 1, "local": 1}
    assert {other.id, asked.run_id} <= {run.id for run in found}


@contextmanager
def paused_in_a_batch(company, run):
    with pytest.raises(DBAPIError), Owner(company, run, timedelta(0)).write() as paused:
        # A statement with no end of batch after it: PostgreSQL counts the session as active, not idle.
        driver = paused.connection.driver_connection.pgconn
        driver.enter_pipeline_mode()
        driver.send_query_params(b"SELECT 1", None)
        driver.send_flush_request()
        driver.flush()
        yield


def test_a_worker_paused_in_the_middle_of_a_batch_loses_its_lock(postgres_url):
    with closing(Database(postgres_url)) as database, ThreadPoolExecutor(1) as other:
        runs = Runs(company := Company(database, "acme"))
        run = runs.claim(runs.start({}, "", None, "key:k").id, timedelta(0))
        with paused_in_a_batch(company, run):
            taken = other.submit(runs.claim, run.id, timedelta(seconds=5))
            eventually(lambda: evict_silent(database, [run.id], timedelta(0)) or taken.done())
        assert taken.result().token == run.token + 1


def test_with_no_worker_a_caller_takes_over_from_one_paused_in_a_batch(postgres_url, monkeypatch):
    monkeypatch.setenv("DUEGRAPH_LEASE_SECONDS", "1")
    with Client(postgres_url) as client, ThreadPoolExecutor(1) as other:
        run = Runs(client.company).claim(client.start(client.order(demo=True)).id, timedelta(0))
        with paused_in_a_batch(client.company, run):
            time.sleep(1)
            assert other.submit(client.resume, run.id).result(60).status == "saved"


@pytest.mark.filterwarnings("ignore")
def test_job_tables_hold_no_company_and_are_emptied(company):
    from dbos import DBOS
    from duegraph.service.jobs import Jobs

    done = []
    jobs = Jobs(company.database, {"runs": (done.append, 0.05)}, 2)
    try:
        for _ in range(3):
            jobs.add("runs", "run_1", company.id, "0")
        eventually(lambda: DBOS.list_workflows(status="SUCCESS"))
        assert done == ["run_1"]
        assert company.id not in str([vars(job) for job in DBOS.list_workflows()])
        jobs.forget_old(timedelta(seconds=-1))
        assert DBOS.list_workflows() == []
    finally:
        jobs.close(1)
