"""History, replay, fork, export and explain."""

import sqlite3
from contextlib import closing

import pytest
from duegraph import Client, InputError, Ledger, NotFoundError, build_graph, replay_file
from duegraph.graph.wiring import NODES
from duegraph.receivables import aging
from duegraph.storage import drafts
from offices import REQUEST, csv, office, overdue

PAID_SINCE = csv("payments", "invoice,date,amount\nA-1,2026-09-15,110000")


@pytest.fixture
def client():
    with office() as client:
        yield client


def dump(client):
    with closing(sqlite3.connect(client.company.database.url.database)) as connection:
        return list(connection.iterdump())


def test_replay_after_the_books_change_is_identical_and_writes_nothing(client):
    result = client.run(REQUEST)
    client.import_files(PAID_SINCE)
    client.settings(grace_days=45)
    before = dump(client)
    for start in (1, "search", 3, "compute", "verify", "save"):
        played = client.replay(result.run_id, start=start)
        assert played.identical, played
        assert played.report["invoices"] == result.report["invoices"]
    assert played.to_dict()["report"] == result.to_dict()["report"]
    assert dump(client) == before


def test_stepping(client):
    played = client.replay(client.run(REQUEST).run_id, start=2, stop="read_detail")
    assert [step["node"] for step in played.steps] == ["search", "read_detail"]
    assert (played.identical, played.report, "findings" in played.state) == (True, None, True)


@pytest.mark.parametrize(
    ("rule", "planted", "change"),
    [
        ("is_overdue", lambda days, policy: days > 30, ("total JPY", "overdue", "145000", "35000")),
        ("bucket_edges", lambda policy: (29, 60, 90), ("total JPY", "buckets 31-60", "5000", None)),
    ],
)
def test_a_changed_aging_rule_is_reported_at_compute(client, monkeypatch, rule, planted, change):
    result = client.run(REQUEST)
    monkeypatch.setattr(aging, rule, planted)
    played = client.replay(result.run_id)
    assert (played.identical, played.difference.node, played.difference.step) == (False, "compute", 4)
    assert change in [tuple(each.values()) for each in played.changes]


@pytest.mark.parametrize("name", ["understand", "search", "read_detail", "compute", "verify", "save", "ask"])
def test_a_failure_in_any_node_is_diagnosed_reproduced_and_resumed(any_database_url, name):
    broken = True

    def node(state, runtime):
        if broken:
            raise ZeroDivisionError("planted")
        return NODES[name][0](state, runtime)

    with office(any_database_url, graph=build_graph({name: node})) as client:
        result = client.run("山田商店の期限超過の請求書")
        if result.status == "needs_input":
            result = client.resume(result.run_id, "C2")
        last = client.history(result.run_id)[-1]
        assert (result.status, last["node"], last["error"]["message"]) == ("failed", name, "planted")
        played = client.replay(result.run_id)
        assert (played.identical, type(played.error)) == (True, ZeroDivisionError)

        broken = False
        assert client.replay(result.run_id).difference.node == name
        result = client.resume(result.run_id)
        if result.status == "needs_input":
            result = client.resume(result.run_id, "C2")
        assert (overdue(result), result.error) == ({"JPY": "30000"}, None)
        assert last in client.history(result.run_id)
        assert client.replay(result.run_id).identical


def test_a_failure_of_the_world_is_reproduced_after_its_cause_has_gone(client, monkeypatch):
    class Down(Ledger):
        def search(self, company, since):
            raise TimeoutError("the API is down")

    with Client(ledger=Down(), today="2026-09-30") as elsewhere:
        unread = elsewhere.run()
    with monkeypatch.context() as patch:
        patch.setattr(drafts, "save", lambda *_: (_ for _ in ()).throw(OSError("disk full")))
        unsaved = client.run()
    assert "the API is down" in client.history(unread.run_id)[-1]["error"]["traceback"]
    assert client.resume(unsaved.run_id).status == "saved"
    for result, words in ((unread, "TimeoutError"), (unsaved, "disk full")):
        played = client.replay(result.run_id, first_failure=True)
        assert played.identical
        assert words in str(played.error)


def test_a_waiting_run_replays_to_its_question(client):
    asked = client.run(scope={"customers": ["山田商店"]})
    played = client.replay(asked.run_id)
    assert (played.identical, played.question) == (True, asked.question)


def test_a_fork_changes_one_thing_and_leaves_the_run_alone(client):
    result = client.resume(client.run(scope={"customers": ["山田商店"]}).run_id, "all")
    client.import_files(csv("payments", "invoice,date,amount\nY-1,2026-09-15,30000"))
    before = dump(client)
    for change, total in (
        ({"answer": "C2"}, "30000"),
        ({"settings": {"grace_days": 40}}, "30000"),
        ({"scope": {"max_days": 60}}, "5000"),
    ):
        forked = client.fork(result.run_id, **change)
        assert {"about": "total JPY", "field": "overdue", "before": "35000", "after": total} in forked.changes
        assert (forked.identical, forked.read_today) == (False, [])
    assert client.fork(result.run_id).identical
    assert dump(client) == before


@pytest.mark.parametrize(
    ("scope", "total"), [({"as_of": "2026-07-31"}, "30000"), ({"customers": ["青葉"]}, "110000")]
)
def test_a_fork_reads_todays_books_only_when_told_to(client, scope, total):
    result = client.run(REQUEST)
    with pytest.raises(InputError, match=r"never read.*--live"):
        client.fork(result.run_id, scope=scope)
    forked = client.fork(result.run_id, scope=scope, live=True)
    assert forked.read_today
    assert forked.report["totals"][0]["overdue"] == total


def test_an_export_replays_with_no_database(client, tmp_path, monkeypatch):
    path = client.export(client.run(REQUEST).run_id, tmp_path / "tuesday.duegraph")
    monkeypatch.setenv("DUEGRAPH_DATABASE_URL", "none")
    played = replay_file(path)
    assert (played.identical, played.report["totals"][0]["overdue"]) == (True, "145000")
    assert path.stat().st_mode & 0o077 == 0
    for damaged in (path.read_bytes()[:-9], b"number,customer"):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="tuesday"):
            replay_file(path)


def test_explain_gives_the_arithmetic_as_the_run_saw_it(client):
    client.import_files(csv("payments", "invoice,date,amount\nA-1,2026-09-01,109340\nA-1,2026-10-02,60"))
    report = client.run("this month's review").report
    client.import_files(PAID_SINCE)
    [found] = client.explain("A-1", report.id)
    assert [(row["term"], row["amount"], row["counted"]) for row in found["arithmetic"]] == [
        ("billed", "110000", True), ("payment", "-109340", True), ("payment", "-60", False), ("outstanding", "660", True),
    ]  # fmt: skip
    assert (found["in_report"], found["finding"], found["read_today"]) == (True, "bank_fee", False)


@pytest.mark.parametrize(
    ("scope", "number", "rule", "read_today"),
    [
        ({}, "A-2", "not_due", False),
        ({}, "P-1", "settled", True),
        ({"min_days": 31}, "A-1", "days_late", False),
        ({"min_amount": 6000}, "Y-2", "amount", False),
        ({"customers": ["C2"]}, "Y-2", "customer", False),
        ({"as_of": "2026-09-15"}, "A-2", "issued_later", False),
    ],
)
def test_explain_names_the_rule_that_kept_an_invoice_out(client, scope, number, rule, read_today):
    [found] = client.explain(number, client.run(scope=scope).run_id)
    assert (found["in_report"], found["rule"], found["read_today"]) == (False, rule, read_today)


def test_explain_shows_a_void_invoice_once(client):
    client.import_files(
        csv("invoices", "number,customer,due_date,amount,status\nV-1,Initech,2026-09-05,700,void")
    )
    assert [found["rule"] for found in client.explain("V-1", client.run().run_id)] == ["void"]


def test_explain_knows_no_unknown_invoice(client):
    with pytest.raises(NotFoundError):
        client.explain("Z-9")
