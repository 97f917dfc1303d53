"""Pruning and erasing."""

from pathlib import Path

import pytest
import sqlalchemy as sa
from duegraph import ConflictError
from offices import REQUEST, csv, office, overdue


def test_pruning_spares_waiting_runs_reports_and_keys(any_database_url):
    with office(any_database_url) as client:
        saved, waiting = client.run(REQUEST, key="k"), client.run(scope={"customers": ["山田商店"]})
        shape = saved.to_dict()
        assert (
            client.prune(1),
            client.acting_for("other", "x").prune(0),
            client.prune(0),
            client.prune(0),
        ) == (0, 0, 1, 0)
        for method in (client.replay, client.fork, client.export, client.history):
            with pytest.raises(ConflictError, match="pruned"):
                method(saved.run_id)
        with client.company.database.read() as connection:
            assert set(connection.scalars(sa.text("SELECT thread_id FROM checkpoints"))) == {waiting.run_id}
            assert saved.run_id not in set(connection.scalars(sa.text("SELECT holder FROM evidence")))
        assert client.run(REQUEST, key="k").to_dict() == shape
        [found] = client.explain("A-1", saved.report.id)
        assert (found["in_report"], found["read_today"]) == (True, True)
        assert overdue(client.resume(waiting.run_id, "C3")) == {"JPY": "5000"}


def row_counts(client):
    with client.company.database.read() as connection:
        names = [name for name in sa.inspect(connection).get_table_names() if "migrations" not in name]
        return {name: connection.scalar(sa.text(f"SELECT count(*) FROM {name}")) for name in names}


def test_erasing_leaves_no_row_and_no_byte_of_the_company(any_database_url):
    with office(any_database_url) as client:
        kept = client.run(REQUEST)
        before = row_counts(client)
        leaver = client.acting_for("leaver-co", "leaver-user")
        invoices = "number,customer,due_date,amount,currency\nleaver-1,leaver-buyer,2026-01-01,7,JPY"
        leaver.import_files(csv("invoices", invoices), csv("notes", "invoice,text\nleaver-1,leaver-secret"))
        leaver.run("overdue invoices for leaver-buyer")
        leaver.run("overdue leaver-gibberish")
        leaver.mark("leaver-1", "disputed", text="leaver-reason")
        assert leaver.erase() > 0
        assert row_counts(client) == before
        assert client.replay(kept.run_id).identical
        if client.company.database.is_sqlite:
            file = Path(client.company.database.url.database)
            assert not any(b"leaver" in each.read_bytes() for each in file.parent.glob(f"{file.name}*"))
