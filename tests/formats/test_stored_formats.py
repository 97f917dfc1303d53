"""What each format version stored still opens whole. Never rewrite a folder here: add one with make.py."""

import json
from compression import zstd
from pathlib import Path

import pytest
from duegraph import Client, Upload, replay_file
from offices import REQUEST, overdue

VERSIONS = sorted(Path(__file__).parent.glob("v*"))


@pytest.fixture(params=VERSIONS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture
def stored(folder):
    return json.loads((folder / "stored.json").read_text(encoding="utf-8"))


@pytest.fixture
def client(folder, tmp_path):
    (tmp_path / "duegraph.db").write_bytes(zstd.decompress((folder / "duegraph.db.zst").read_bytes()))
    with Client(today="2026-09-30") as client:
        yield client


def within(old, new):
    """A later release may add to a shape, and reword its texts."""
    if isinstance(old, dict):
        return all(name.endswith("text") or within(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new, strict=True))
    return old == new


def test_there_is_a_version_to_open():
    assert VERSIONS


def test_its_report_opens_whole_and_its_key_still_gives_it(client, stored):
    assert within(stored["report"], client.report(stored["report"]["id"]).to_dict())
    assert client.run(REQUEST, key="first").run_id == stored["runs"]["saved"]


def test_its_books_and_corrections_give_the_same_totals(client):
    assert overdue(client.run()) == {"JPY": "35660"}


def test_its_books_take_a_further_import_and_its_undoing(client):
    before = client.run().report
    more = "number,customer,due_date,amount,currency\nZ-1,新規商会,2026-09-01,1000,JPY"
    client.import_files(Upload("invoices.csv", more.encode()))
    assert overdue(client.run()) == {"JPY": "36660"}
    client.undo_import()
    assert client.run().report.id == before.id


def test_its_waiting_runs_resume(client, stored, tmp_path):
    assert overdue(client.resume(stored["runs"]["unclear"], "青葉商事")) == {"JPY": "660"}
    assert overdue(client.resume(stored["runs"]["which_customer"], "C2")) == {"JPY": "30000"}
    assert client.resume(stored["runs"]["approval"], "approve").status == "sent"
    [mail] = (tmp_path / "outbox").rglob("*.eml")
    assert b"keiri@yamada.example" in mail.read_bytes()


def test_its_runs_replay(client, folder, stored):
    for played in (replay_file(folder / "run.duegraph"), client.replay(stored["runs"]["saved"])):
        assert played.identical, played
        assert within(stored["report"], played.report.to_dict())
