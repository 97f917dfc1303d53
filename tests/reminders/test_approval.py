import threading
from compression import zstd
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from duegraph import Client, ConflictError, InputError, NotFoundError
from duegraph.errors import ForbiddenError
from duegraph.nodes.world import Resources
from duegraph.storage.evidence import evidence
from mailroom import AOBA, BIRCH, KODAMA, arrives, outcomes, studio, waiting

EVERYONE = [AOBA, KODAMA, BIRCH]


def at_once(*calls):
    """Each call's result, or its conflict."""
    barrier = threading.Barrier(len(calls))

    def attempt(call):
        barrier.wait()
        try:
            return call()
        except ConflictError as error:
            return error

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(attempt, calls))


def did(client, *actions):
    return [(e["who"], e["action"]) for e in reversed(client.audit()) if e["action"] in actions]


@pytest.fixture
def revoked():
    return set()


@pytest.fixture
def guarded(any_database_url, revoked):
    resources = Resources(permitted=lambda company, user, action: user not in revoked)
    with studio(any_database_url, resources=resources) as client:
        yield client


def test_only_the_options_id_approves(client, inbox):
    run = waiting(client)
    for words in ("yes", "ok", "はい", "承認", "Approve", "Approve and send", "do not approve", "retry"):
        result = client.resume(run, words)
        assert (result.status, inbox.recipients) == ("needs_approval", [])
    assert result.question["text"].splitlines()[1:] == ["Send 3 payment reminders?"]
    assert client.resume(run, "approve").status == "sent"
    assert inbox.recipients == EVERYONE


def test_declining_keeps_the_draft_and_sends_nothing(client, inbox):
    run = waiting(client)
    result = client.decline(run)
    assert (result.status, result.report.id, inbox.recipients) == ("saved", client.reports()[0]["id"], [])
    assert set(outcomes(client, run).values()) == {"declined"}
    assert did(client, "declined") == [(client.user, "declined")]


def test_what_arrives_days_later_is_what_was_shown_whatever_the_template_has_become(client, inbox):
    run = waiting(client)
    view = client.approval(run)
    client.set_template("ja", "至急", "{invoices}")
    client.set_sender("other@hoshi.example")
    with Client(today="2026-10-03") as later:
        assert later.approve(run, digest=view["digest"]).status == "sent"
    assert [(m["Subject"], m.get_content().splitlines()) for m in inbox.messages] == [
        (mail["subject"], mail["body"].splitlines()) for mail in view["mails"]
    ]
    assert {envelope.mail_from for envelope in inbox.envelopes} == {"ar@hoshi.example"}
    with Client(today="2026-10-08") as within_the_gap:
        assert within_the_gap.run(remind=True).status == "saved"


def test_the_approver_drops_and_edits_and_the_audit_says_so(any_client, inbox):
    client, run = any_client.acting_for("default", "approver"), waiting(any_client)
    aoba, _, birch = client.approval(run)["mails"]
    edits = {
        1: {"subject": aoba["subject"], "body": aoba["body"].replace("\n", "\r\n")},
        3: {"subject": "Following\r\nup", "body": f"As we discussed:\0\n\n{birch['invoice_list']}"},
    }
    client.approve(run, drop=[2], edits=edits)
    assert outcomes(client, run) == {AOBA: "sent", KODAMA: "dropped", BIRCH: "sent"}
    assert inbox.messages[1]["Subject"] == "Following up"
    assert inbox.messages[1].get_content().splitlines()[0] == "As we discussed:"
    assert did(client, "approved", "dropped", "edited", "sent") == [
        ("approver", action) for action in ("approved", "dropped", "edited", "sent", "sent")
    ]


def test_a_decision_that_does_not_fit_is_refused_and_uses_nothing_up(client, inbox):
    run = waiting(client)
    body = client.approval(run)["mails"][2]["body"]
    for details in (
        {"digest": "0" * 32},
        {"drop": [4]},
        {"drop": [0]},
        {"edits": {3: {"body": body.replace("1,250.50", "1,350.50")}}},
        {"edits": {3: {"body": body.replace("outstanding: USD 1,250.50", "outstanding: USD 1,250.500")}}},
        {"edits": {3: {"to": "someone@else.example"}}},
        {"edits": {3: {"subject": " "}}},
        {"edits": {3: {"body": body + "x" * 20_000}}},
        {"drops": [1]},
    ):
        if "drops" not in details:
            with pytest.raises(InputError):
                client.decide(run, "approve", **details)
        assert client.finish(client.answer(run, "approve", details)).status == "needs_approval"
    assert inbox.recipients == []
    assert client.approve(run).status == "sent"


def test_two_approvers_at_once_give_one_sending(any_client, inbox):
    run = waiting(any_client)
    first, second = (any_client.acting_for("default", name) for name in ("first", "second"))
    results = at_once(lambda: first.approve(run), lambda: second.approve(run))
    assert sorted(type(result).__name__ for result in results) == ["ConflictError", "Result"]
    assert inbox.recipients == EVERYONE
    assert len(did(any_client, "approved")) == 1
    with pytest.raises(ConflictError):
        first.resume(run, "approve")


@pytest.mark.parametrize("gap", [7, 0])
def test_two_approved_runs_remind_each_customer_once(any_client, inbox, gap):
    any_client.settings(reminder_gap_days=gap)
    runs = waiting(any_client), waiting(any_client)
    at_once(*(lambda run=run: any_client.approve(run) for run in runs))
    assert sorted(inbox.recipients) == sorted(EVERYONE)
    both = [outcome for run in runs for outcome in outcomes(any_client, run).values()]
    assert sorted(both) == ["sent"] * 3 + ["withheld:reminded"] * 3


def test_an_approver_revoked_before_sending_sends_nothing_and_another_decides_afresh(guarded, revoked, inbox):
    run, leaver = waiting(guarded), guarded.acting_for("default", "leaver")
    queued = leaver.decide(run, "approve", drop=[1])
    revoked.add("leaver")
    result = guarded.finish(queued)
    assert (result.status, inbox.recipients) == ("needs_approval", [])
    assert "Another approval is needed" in result.question["text"]
    with pytest.raises(ForbiddenError):
        leaver.approve(run)
    assert guarded.approve(run).status == "sent"
    assert inbox.recipients == EVERYONE


def test_an_approver_revoked_in_mid_sending_sends_no_more(guarded, revoked, inbox):
    run = waiting(guarded)
    inbox.on_message = lambda server: revoked.add("leaver") or "250 OK"
    assert guarded.acting_for("default", "leaver").approve(run).status == "needs_approval"
    assert outcomes(guarded, run) == {AOBA: "sent", KODAMA: "failed:revoked", BIRCH: "failed:revoked"}
    assert guarded.retry_failed(run).status == "sent"
    assert inbox.recipients == EVERYONE
    assert [message["approved_by"] for message in guarded.outbox()] == ["leaver", guarded.user, guarded.user]


def test_a_payment_that_arrives_overnight_stops_that_customers_reminder(any_client, any_database_url, inbox):
    run = waiting(any_client)
    with Client(any_database_url, today="2026-10-01") as morning:
        arrives(morning, "payments", "invoice,date,amount\nK-1,2026-10-01,53000")
        assert morning.approve(run).status == "sent"
    assert inbox.recipients == [AOBA, BIRCH]
    kodama = any_client.approval(run, language="ja")["mails"][1]
    assert (kodama["status"], kodama["reason_text"]) == ("withheld", "文面の作成後に入金がありました")


HEAD = "number,customer,customer_id,issue_date,due_date,amount,currency"
A1 = "A-1,株式会社青葉商事,C1,2026-07-31,2026-08-31"
BANK = "date,payer,amount,currency"


@pytest.mark.parametrize(
    ("kind", "text", "outcome"),
    [
        ("payments", "invoice,date,amount\nA-1,2026-10-01,1", "withheld:paid"),
        ("payments", "invoice,date,amount\nA-3,2026-10-01,40000", "withheld:paid"),
        ("payments", "invoice,date,amount\nA-1,2026-07-31,110000", "withheld:settled"),
        ("payments", "customer_id,customer,date,amount\nC1,株式会社青葉商事,2026-10-01,500", "withheld:paid"),
        ("credits", "invoice,date,amount\nA-1,2026-10-01,10000", "withheld:paid"),
        ("invoices", f"{HEAD},status\n{A1},110000,JPY,paid", "withheld:settled"),
        ("deposits", f"{BANK}\n2026-10-01,ｶ)ｱｵﾊﾞｼﾖｳｼﾞ,12345,JPY", "withheld:deposit"),
        ("deposits", f"{BANK}\n2026-10-01,ﾔﾏﾀﾞ ﾀﾛｳ,110000,JPY", "withheld:deposit"),
        ("invoices", f"{HEAD},status\n{A1},110000,JPY,void", "withheld:settled"),
        ("invoices", f"{HEAD},disputed\n{A1},110000,JPY,true", "withheld:disputed"),
        ("invoices", f"{HEAD}\n{A1},99000,JPY", "withheld:changed"),
        ("notes", "invoice,date,text\nA-1,2026-10-01,請求額が違うと連絡あり", "withheld:note"),
        ("notes", "customer,text\n株式会社青葉商事,督促は控えること", "withheld:note"),
        ("customers", "id,name,email\nC1,株式会社青葉商事,new@aoba.example", "withheld:address"),
        ("invoices", f"{HEAD}\nA-4,株式会社青葉商事,C1,2026-10-01,2026-11-30,5000,JPY", "sent"),
        ("deposits", f"{BANK}\n2026-08-05,ｶ)ｱｵﾊﾞｼﾖｳｼﾞ,50000,JPY", "sent"),  # the payment that the books had
        ("payments", "invoice,date,amount\nA-2,2026-08-05,50000", "sent"),  # the same file again
    ],
)
def test_what_happens_after_writing_decides_whether_it_goes(client, kind, text, outcome):
    run = waiting(client)
    with Client(today="2026-10-01") as morning:
        arrives(morning, kind, text)
    client.approve(run)
    found = outcomes(client, run)
    assert found.pop(AOBA) == outcome
    assert found == {KODAMA: "sent", BIRCH: "sent"}


def test_a_mark_made_after_writing_stops_it_and_with_nothing_left_the_run_is_saved(client, inbox):
    run = waiting(client, scope={"currency": "USD"})
    client.mark("B-1", "promised", date="2026-10-10")
    assert client.approve(run).status == "saved"
    assert (outcomes(client, run), inbox.recipients) == ({BIRCH: "withheld:marked"}, [])


def test_a_long_sending_reads_the_books_again(client, inbox, monkeypatch):
    monkeypatch.setattr("duegraph.nodes.sending.FRESH_SECONDS", 0)
    run = waiting(client)
    inbox.on_message = lambda _: (
        arrives(client, "payments", "invoice,date,amount\nB-1,2026-09-30,5") or "250 OK"
    )
    client.approve(run)
    assert outcomes(client, run) == {AOBA: "sent", KODAMA: "sent", BIRCH: "withheld:paid"}


def test_books_that_cannot_be_read_send_nothing_until_they_can(client, inbox, tmp_path):
    invoices, customers = tmp_path / "invoices.csv", tmp_path / "customers.csv"
    invoices.write_text("number,customer,due_date,amount,currency\nB-1,Birch,2026-08-31,10,USD\n")
    customers.write_text(f"name,email\nBirch,{BIRCH}\n")
    run = waiting(client, files=[invoices, customers])
    moved = invoices.rename(tmp_path / "moved.csv")
    assert (client.approve(run).status, inbox.recipients) == ("refused", [])
    moved.rename(invoices)
    assert (client.resume(run).status, inbox.recipients) == ("sent", [BIRCH])


def test_content_that_was_altered_in_storage_is_not_sent(client, inbox):
    queued = client.decide(waiting(client), "approve")
    with client.company.database.write() as connection:
        for row in connection.execute(sa.select(evidence)).all():
            if b"Kind regards" in (data := zstd.decompress(row.data)):
                altered = zstd.compress(data.replace(b"Kind regards", b"Pay me today"))
                connection.execute(evidence.update().filter_by(digest=row.digest).values(data=altered))
    result = client.finish(queued)
    assert (result.status, inbox.recipients) == ("failed", [])
    assert "altered" in result.error


def test_replaying_or_forking_a_sent_run_sends_nothing(client, inbox):
    run = waiting(client)
    client.resume(run, "yes")
    client.approve(run, drop=[2])
    client.settings(reminder_gap_days=0)
    assert client.replay(run).identical
    client.fork(run, settings={"grace_days": 1})
    assert (inbox.recipients, len(client.outbox())) == ([AOBA, BIRCH], 3)


def test_a_draft_is_deleted_only_once_that_is_approved(guarded, revoked):
    client, report = guarded, guarded.run().report.id
    assert client.decline(client.delete(report).run_id).status == "saved"
    run = client.delete(report).run_id
    assert client.resume(run, "yes").status == "needs_approval"
    queued = client.acting_for("default", "leaver").decide(run, "approve")
    revoked.add("leaver")
    assert client.finish(queued).status == "needs_approval"
    assert [row["id"] for row in client.reports()] == [report]
    result = client.approve(run, digest=client.approval(run)["digest"])
    assert (result.status, result.report, client.reports()) == ("saved", None, [])
    assert did(client, "deleted") == [(client.user, "deleted")]
    assert client.replay(run).identical
    with pytest.raises(NotFoundError):
        client.delete(report)


def test_another_company_finds_none_of_it(client):
    run, other = waiting(client), client.acting_for("other", "stranger")
    for call in (other.approval, other.approve, other.letters):
        with pytest.raises(NotFoundError):
            call(run)
    client.approve(run)
    with pytest.raises(NotFoundError):
        other.resolve(client.outbox()[0]["id"], "again")
    assert (other.outbox(), other.audit(), other.templates()["sender"]) == ([], [], None)
