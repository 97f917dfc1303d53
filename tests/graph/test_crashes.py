"""Real processes, killed, paused and racing."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from duegraph import Client
from offices import INVOICES, REQUEST, command, office, overdue, printed

CRASHING = Path(__file__).parents[1] / "support" / "crashing.py"
RUN = ["run", REQUEST, "--today", "2026-09-30", "--json"]


@pytest.fixture(autouse=True)
def short_lease(monkeypatch, sealed_environment):
    monkeypatch.setenv("DUEGRAPH_LEASE_SECONDS", "1")


def stopped(name, point, *arguments):
    return subprocess.Popen(
        [sys.executable, CRASHING, name, point, *arguments], stdout=subprocess.PIPE, text=True
    )


def killed(point, *arguments):
    with stopped("SIGKILL", point, *arguments) as process:
        assert process.wait(300) == -signal.SIGKILL


@pytest.mark.parametrize(
    "point", ["understand", "search", "read_detail", "compute", "verify", "save", "draft"]
)
def test_the_same_command_after_a_kill_gives_one_right_draft(point):
    with office() as client:
        killed(point, *RUN, "--key", "k")
        result = printed(command(*RUN, "--key", "k"))
        assert result["report"]["totals"][0]["overdue"] == "145000"
        assert (len(client.runs()), len(client.reports())) == (1, 1)
        assert [step["step"] for step in client.history(result["run_id"])] == [1, 2, 3, 4, 5, 6]


def test_with_no_key_the_new_run_finds_the_killed_ones_draft():
    with office() as client:
        killed("draft", *RUN)
        assert client.run(REQUEST).report.id == client.reports()[0]["id"]
        assert (len(client.runs()), len(client.reports())) == (2, 1)


def test_an_answer_survives_a_kill_and_is_not_used_for_the_next_question():
    with office() as client:
        asked = client.run(scope={"customers": ["山田商店", "nobody"]})
        killed("ask", "resume", asked.run_id, "--answer", "C2")
        assert "nobody" in client.resume(asked.run_id).question["text"]
        assert overdue(client.resume(asked.run_id, "青葉")) == {"JPY": "140000"}


def test_an_owner_that_wakes_after_being_replaced_writes_nothing(any_database_url, monkeypatch):
    monkeypatch.setenv("DUEGRAPH_DATABASE_URL", any_database_url)
    monkeypatch.setenv("DUEGRAPH_LEASE_SECONDS", "600")  # so that it is not paused inside a renewal
    with office() as client, stopped("SIGSTOP", "compute", *RUN, "--key", "k") as sleeper:
        os.waitpid(sleeper.pid, os.WUNTRACED)
        with client.company.database.write() as connection:
            connection.exec_driver_sql("UPDATE runs SET lease_until = '2000-01-01 00:00:00.000000'")
        result = client.run(REQUEST, key="k")
        history = client.history(result.run_id)
        sleeper.send_signal(signal.SIGCONT)
        assert json.loads(sleeper.communicate(timeout=300)[0])["report"]["id"] == result.report.id
        assert (client.history(result.run_id), len(client.reports())) == (history, 1)


def test_eight_processes_with_one_key_on_a_new_database(any_database_url, monkeypatch, tmp_path):
    monkeypatch.setenv("DUEGRAPH_DATABASE_URL", any_database_url)
    (tmp_path / "invoices.csv").write_text(dedent(INVOICES).lstrip())
    arguments = [sys.executable, "-m", "duegraph", *RUN, "--key", "k", "--from", tmp_path / "invoices.csv"]
    racers = [subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) for _ in range(8)]
    results = [json.loads(racer.communicate(timeout=600)[0]) for racer in racers]
    assert [racer.returncode for racer in racers] == [0] * 8
    assert all(result == results[0] for result in results)
    with Client() as client:
        assert [row["totals"][0]["overdue"] for row in client.reports()] == ["154000"]
