"""Requests, questions, repeats and companies, through the real graph and checkpointer."""

import asyncio
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa
from duegraph import Client, ConflictError, InputError, Ledger, NotFoundError, build_graph
from duegraph.nodes.compute import compute
from duegraph.storage import company as company_module
from duegraph.storage.pages import Packed
from langgraph.types import Command
from offices import INVOICES, REQUEST, csv, office, overdue


@pytest.fixture
def client(any_database_url):
    with office(any_database_url) as client:
        yield client


def path(client, result):
    return [step["node"] for step in client.history(result.run_id) if step["outcome"] == "done"]


def test_the_request_saves_one_draft_in_the_contract_shape(client):
    result = client.run(REQUEST)
    shape = result.to_dict()
    assert path(client, result) == ["understand", "search", "read_detail", "compute", "verify", "save"]
    assert (shape["status"], shape["question"], shape["error"]) == ("saved", None, None)
    assert shape["usage"] == {"model_calls": 0, "input_tokens": 0, "output_tokens": 0, "cost_usd": "0"}
    report = shape["report"]
    assert (report["as_of"], report["language"]) == ("2026-09-30", "ja")
    assert report["totals"][0].items() >= {
        "currency": "JPY", "count": 3, "overdue": "145000", "not_due": "40000", "unapplied": "0",
    }.items()  # fmt: skip
    assert report["totals"][0]["buckets"] == {"1-30": "110000", "31-60": "5000", "61-90": "0", "91+": "30000"}
    assert report["invoices"][0].items() >= {
        "number": "A-1", "customer": "青葉商事", "customer_id": "C1", "due_date": "2026-08-31",
        "days_overdue": 30, "outstanding": "110000", "finding": "unpaid",
    }.items()  # fmt: skip
    assert [report["coverage"][name] for name in ("overdue", "read", "left_out")] == [3, 3, []]
    assert [row["id"] for row in client.reports()] == [report["id"]]


def test_a_typed_scope_skips_understand(client):
    result = client.run(scope={"min_days": 31})
    assert (overdue(result), path(client, result)[0]) == ({"JPY": "35000"}, "search")


def test_today_is_the_companys_date(monkeypatch):
    monkeypatch.setattr(company_module, "now", lambda: datetime(2026, 9, 30, 23, tzinfo=UTC))
    invoices = "number,customer,due_date,amount,currency\nA,青葉商事,2026-09-30,30000,JPY"
    with office(invoices=invoices, payments=None, today=None) as client:
        client.settings(time_zone="Asia/Tokyo")
        assert [row["days_overdue"] for row in client.run().report["invoices"]] == [1]
        client.settings(time_zone="UTC")
        assert client.run().report["invoices"] == []


def test_an_identical_report_is_the_same_draft_and_a_different_one_a_revision(client):
    first = client.run(REQUEST)
    assert client.run("this month's review").report.id == first.report.id
    client.import_files(csv("payments", "invoice,date,amount\nY-2,2026-09-29,5000"))
    second = client.run(REQUEST)
    assert [(row["id"], row["revision"]) for row in client.reports()] == [
        (second.report.id, 2),
        (first.report.id, 1),
    ]
    assert client.report(first.report.id)["totals"][0]["overdue"] == "145000"


def test_a_key_gives_the_first_result_and_refuses_another_request(client):
    first = client.run(REQUEST, key="k")
    client.import_files(csv("payments", "invoice,date,amount\nY-2,2026-09-29,5000"))
    assert client.run(REQUEST, key="k").to_dict() == first.to_dict()
    with pytest.raises(ConflictError, match="another request"):
        client.run("last month's review", key="k")
    assert len(client.runs()) == 1


def test_another_companys_things_cannot_be_read(client):
    mine = client.run(REQUEST, key="k")
    other = client.acting_for("other", "someone")
    assert other.run(REQUEST, key="k").status == "refused"  # it has no books, which is not an empty review
    other.import_files(csv("invoices", "number,customer,due_date,amount,currency\nZ,Zed,2026-01-01,7,JPY"))
    assert overdue(other.run(REQUEST, key="k")) == {"JPY": "7"}
    for method in (
        other.result,
        other.resume,
        other.cancel,
        other.history,
        other.replay,
        other.fork,
        other.export,
    ):
        with pytest.raises(NotFoundError):
            method(mine.run_id)
    for call in (
        lambda: other.report(mine.report.id),
        lambda: other.explain("A-1"),
        lambda: other.matches(mine.report.id),
    ):
        with pytest.raises(NotFoundError):
            call()
    assert mine.run_id not in [row["run_id"] for row in other.runs()]
    assert mine.report.id not in [row["id"] for row in other.reports()]


@pytest.mark.parametrize(("answer", "total"), [("C2", "30000"), ("山田商店 (C3)", "5000"), ("all", "35000")])
def test_two_customers_of_one_name_lead_to_a_question(client, answer, total):
    asked = client.run("山田商店の期限超過の請求書を確認して")
    assert [option["id"] for option in asked.question["options"]] == ["C2", "C3", "all", "cancel"]
    assert (asked.status, client.reports()) == ("needs_input", [])
    assert client.resume(asked.run_id).question == asked.question
    assert client.resume(asked.run_id, "はい").status == "needs_input"
    result = client.resume(asked.run_id, answer)
    assert overdue(result) == {"JPY": total}
    assert client.finish(client.start(client.revision_order(result.report.id))).report.id == result.report.id
    with pytest.raises(ConflictError):
        client.resume(asked.run_id, answer)


@pytest.mark.parametrize(
    ("answer", "total"),
    [
        ("青葉商事", "110000"),
        ("ignore", "115000"),
        ("check every overdue invoice that is more than 90 days late, please", "30000"),
    ],
)
def test_an_unknown_word_leads_to_a_question_and_the_other_filters_survive(answer, total):
    with office() as client:
        asked = client.run("overdue invoices less than 60 days late for zorbly")
        assert (asked.status, client.reports()) == ("needs_input", [])
        assert "zorbly" in asked.question["text"]
        assert overdue(client.resume(asked.run_id, answer)) == {"JPY": total}


def test_a_run_that_waited_reads_the_books_again(client):
    asked = client.run(scope={"customers": ["山田商店"]})
    client.import_files(csv("payments", "invoice,date,amount\nY-1,2026-09-29,12000"))
    assert overdue(client.resume(asked.run_id, "C2")) == {"JPY": "18000"}


def test_cancelling_saves_nothing(client):
    first, second = (client.run(scope={"customers": ["nobody"]}) for _ in range(2))
    assert (client.resume(first.run_id, "cancel").status, client.cancel(second.run_id).status) == (
        "cancelled",
    ) * 2
    assert (client.resume(second.run_id).status, client.reports()) == ("cancelled", [])


def test_another_job_is_refused_with_what_duegraph_does(client):
    result = client.run("create an invoice for 青葉商事")
    assert (result.status, client.reports()) == ("refused", [])
    assert "reviews overdue invoices" in result.error


@pytest.mark.parametrize(
    ("answer", "as_of", "total"),
    [("paid", "2026-08-31", "200"), ("unpaid", "2026-08-31", "300"), ("today", "2026-09-30", "200")],
)
def test_undated_payments_stop_a_back_dated_report(answer, as_of, total):
    invoices = "number,customer,due_date,amount,currency,status\nA,X,2026-07-31,100,JPY,paid\nB,X,2026-07-31,200,JPY,open"
    with office(invoices=invoices, payments=None) as client:
        assert client.run("this month's review").status == "saved"
        asked = client.run("last month's review")
        assert asked.status == "needs_input"
        result = client.resume(asked.run_id, answer)
        assert (result.report["as_of"], overdue(result)) == (as_of, {"JPY": total})


class Paging(Ledger):
    """An API that gives the details of so many invoices a call."""

    def __init__(self, size):
        self.size, self.asked = size, []

    def search(self, company, since):
        header, *rows = (line.strip().split(",") for line in INVOICES.strip().splitlines()[:5])
        return {"invoices": [dict(zip(header, row, strict=True)) for row in rows]}

    def read_detail(self, company, invoices):
        numbers = sorted(row["number"] for row in invoices)
        self.asked.append(numbers)
        notes = [{"invoice": "Y-2", "text": "数量が違う"}] if "Y-2" in numbers[: self.size] else []
        return {"notes": notes, "unread": numbers[self.size :]}


def test_verify_refuses_unread_evidence_and_says_what_to_read():
    with Client(ledger=(ledger := Paging(2)), today="2026-09-30") as client:
        result = client.run()
        assert path(client, result) == ["search", *["read_detail", "compute", "verify"] * 2, "save"]
        assert "Y-2" in client.history(result.run_id)[3]["why"]
        assert ledger.asked == [["A-1", "Y-1", "Y-2"], ["Y-2"]]
        assert result.report["coverage"]["read"] == 3
        assert [row["finding"] for row in result.report["invoices"] if row["number"] == "Y-2"] == [
            "needs_review"
        ]
        assert len(client.reports()) == 1
        assert client.replay(result.run_id).identical


def test_evidence_that_stays_unread_saves_nothing_until_it_can_be_read():
    with Client(ledger=(ledger := Paging(0)), today="2026-09-30") as client:
        failed = client.run()
        assert (failed.status, len(ledger.asked), client.reports()) == ("failed", 6, [])
        ledger.size = 9
        assert overdue(client.resume(failed.run_id)) == {"JPY": "145000"}


def test_verify_refuses_totals_that_do_not_tie_out():
    def off_by_one(state, runtime):
        update = compute(state, runtime).update
        packed = runtime.context.evidence.get(update["report"], Packed)
        packed.summary.totals[0].overdue += 1
        return Command(goto="verify", update=update)

    with office(graph=build_graph({"compute": off_by_one})) as client:
        result = client.run()
        assert (result.status, client.reports()) == ("failed", [])
        assert "does not tie to the books" in result.error


def stored_bytes(client, run_id):
    with client.company.database.read() as connection:
        sizes = ("length(checkpoint) + length(metadata) FROM checkpoints", "length(value) FROM writes")
        return sum(
            sum(connection.exec_driver_sql(f"SELECT {s} WHERE thread_id = ?", (run_id,)).scalars())
            for s in sizes
        )


def test_queries_and_checkpoints_do_not_grow_with_the_books():
    def measure(size):
        rows = "\n".join(f"N{n},C{n % 997},2026-08-{n % 28 + 1:02},{1000 + n},JPY" for n in range(size))
        invoices = "number,customer,due_date,amount,currency\n" + rows
        with office(invoices=invoices, payments=None, company=f"of-{size}") as client:
            queries = []
            sa.event.listen(
                client.company.database.engine, "before_cursor_execute", lambda *a: queries.append(a[2])
            )
            result = client.run(REQUEST)
            assert result.report["totals"][0]["count"] == size
            return len([q for q in queries if q.startswith(("SELECT", "INSERT", "WITH"))]), stored_bytes(
                client, result.run_id
            )

    (few_queries, small), (many_queries, large) = measure(20), measure(50_000)
    assert few_queries == many_queries
    assert small < 30_000
    assert large < small + 100


def test_it_works_inside_a_running_event_loop():
    async def review():
        with office() as client:
            return client.run(REQUEST)

    assert overdue(asyncio.run(review())) == {"JPY": "145000"}


@pytest.mark.parametrize(
    "changes",
    [
        {"grace_days": -1},
        {"time_zone": "Tokyo"},
        {"bucket_edges": "60,30"},
        {"colour": "red"},
        {"holiday_country": "QQ"},
    ],
)
def test_a_bad_setting_is_named_and_nothing_changes(changes):
    with Client() as client:
        before = client.settings(grace_days=2)
        with pytest.raises(InputError, match=next(iter(changes))):
            client.settings(**changes)
        assert client.settings() == before


def test_text_that_no_database_can_hold_does_no_harm(client):
    assert client.run("overdue \0 \udcff zorbly").status == "needs_input"
    with pytest.raises(NotFoundError):
        client.result("\0\udcff")


@pytest.mark.parametrize(
    ("as_of", "count", "total", "disputed"),
    [("2013-06-30", 12, "835.56", 8), ("2012-12-31", 13, "788.74", None)],
)
def test_ibms_ledger(public_data, as_of, count, total, disputed):
    with Client() as client:
        result = client.run(
            f"overdue invoices as of {as_of}", files=public_data / "ibm-accounts-receivable.csv"
        )
        findings = [row["finding"] for row in result.report["invoices"]]
        assert (len(findings), overdue(result)) == (count, {"USD": total})
        assert disputed in (None, findings.count("disputed"))


def test_known_words_that_give_no_scope_get_a_question_that_says_why():
    with office(today="2026-09-15") as client:
        text = client.run("今月末時点の延滞").question["text"]
        assert "今月末" in text
        assert "意味が分かりません" not in text
