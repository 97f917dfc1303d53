"""The check before sending, wherever the books are kept and whoever judged them."""

from decimal import Decimal

import pytest
from book_sources import TODAY, InMemory, as_files, awkward_books, execute, in_host
from duegraph import Client, build_graph
from duegraph.receivables.findings import CHASING, Verdict, Verdicts
from langchain_core.language_models import FakeListChatModel
from langgraph.types import Command
from mailroom import AOBA, arrives, outcomes, studio, waiting


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kept", ["imported", "mapped", "python"])
def test_untouched_books_withhold_nothing_and_agree_with_the_report(seed, kept, tmp_path):
    books = awkward_books(seed)
    names = ("Alder", "Birch", "Cedar", "Elm", "Fir")
    books["customers"] = [{"name": name, "email": f"ap@{name.lower()}.example"} for name in names]
    ledger = InMemory(default=books) if kept == "python" else None
    if kept == "mapped":
        ledger = in_host(f"sqlite:///{tmp_path / 'host.db'}", tmp_path, default=books)
    with Client(today=TODAY, ledger=ledger) as client:
        if kept == "imported":
            client.import_files(*as_files(books))
        result = client.approve(waiting(client))
        view = client.approval(result.run_id)
    assert view["outcomes"] == {"sent": view["counts"]["mails"]}
    listed = [i for each in (*view["mails"], *view["letters"]) for i in each["invoices"]]
    chased = [line for line in result.report.data.invoices if line.action in CHASING]
    assert {(i["number"], i["due_date"]) for i in listed} <= {(ln.number, str(ln.due_date)) for ln in chased}
    assert len(listed) + sum(len(each["invoices"]) for each in view["held"]) == len(result.report["invoices"])


def test_a_balance_that_falls_in_the_hosts_database_stops_the_reminder(tmp_path):
    row = {
        "due_date": TODAY.replace(month=8),
        "amount": Decimal(100),
        "balance": Decimal(100),
        "currency": "USD",
    }
    books = {
        "invoices": [{"number": name, "customer": name, **row} for name in ("elm", "fir", "oak")],
        "customers": [{"name": name, "email": f"{name}@x.example"} for name in ("elm", "fir", "oak")],
    }
    url = f"sqlite:///{tmp_path / 'host.db'}"
    with Client(today=TODAY, ledger=in_host(url, tmp_path, default=books)) as client:
        run = waiting(client)
        execute(url, "UPDATE host_invoices SET balance = 40 WHERE number = 'elm'")
        execute(url, "UPDATE host_invoices SET balance = 0 WHERE number = 'fir'")
        client.approve(run)
        found = outcomes(client, run)
    assert found["elm@x.example"] == "withheld:paid"
    assert found["fir@x.example"].startswith("withheld:")
    assert found["oak@x.example"] == "sent"


@pytest.mark.parametrize(("later_note", "outcome"), [("", "sent"), ("支払えないとのこと", "withheld:note")])
def test_a_note_that_was_judged_harmless_stays_so_but_a_new_one_does_not(later_note, outcome):
    def judge(state, runtime):
        verdicts = runtime.context.evidence.put(Verdicts({"A-1": Verdict("clear")}))
        return Command(goto="compute", update={"verdicts": verdicts})

    notes = {"notes": "invoice,date,text\nA-1,2026-09-01,請求書を再送した"}
    with studio(
        files=notes, model=FakeListChatModel(responses=[]), graph=build_graph({"judge": judge})
    ) as client:
        run = waiting(client)
        assert client.approval(run)["mails"][0]["totals"] == {"JPY": "148000"}
        if later_note:
            arrives(client, "notes", f"invoice,date,text\nA-1,2026-09-29,{later_note}")
        client.approve(run)
        assert outcomes(client, run)[AOBA] == outcome
