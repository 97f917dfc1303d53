"""The contest at a small size, against the one peer that duegraph's own dependencies bring."""

import importlib
from pathlib import Path

import pytest


@pytest.fixture
def run(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks" / "contest")
    module = importlib.import_module("run")
    monkeypatch.setattr(module, "PEERS", {"LangChain": module.PEERS["LangChain"]})
    monkeypatch.setattr(module.stand_in, "SECONDS_PER_CALL", 0)
    return module


@pytest.fixture
def contest(run, monkeypatch):
    with run.stand_in.StandIn() as server:
        monkeypatch.setenv("GOOGLE_API_KEY", "stand-in")
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
        yield run.Contest(run.MODEL, server)
        server.shutdown()


def test_every_contestant_saves_the_right_draft_in_the_fewest_calls(run, contest):
    entries = contest.entries(run.make_books(30, notes=True))
    assert [(entry.form, entry.calls, entry.right) for entry in entries] == [
        ("", 1, True),
        ("fine", 3, True),
        ("coarse", 2, True),
    ]


def test_a_model_that_misreads_a_note_spoils_every_contestants_draft(run, contest):
    books = run.make_books(30, notes=True)
    text = next(text for text, reading in books.readings.items() if reading.kind == "disputed")
    books.readings[text] = books.readings[text]._replace(kind="clear")
    assert [entry.right for entry in contest.entries(books)] == [False] * 3


def test_rows_that_miss_a_target_or_lose_are_marked(run, capsys):
    def entry(form, cost, seconds):
        return run.Entry("name", form, 1, 1, 1, cost, seconds, right=True)

    run.report({(200, 20): [entry("", 3, 2), entry("fine", 100, 9), entry("coarse", 4, 1)]})
    assert "| 200 | 20 | 0.750 **missed** | 0.030 met | 2.000 **lost** |" in capsys.readouterr().out
