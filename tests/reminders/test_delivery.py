import ssl
import subprocess
import sys
import time

import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from duegraph import Client, ConflictError, InputError
from duegraph.reminders.senders import erase_mail, folder_of
from duegraph.reminders.smtp import Smtp
from mailroom import AOBA, BIRCH, CUSTOMERS, KODAMA, arrives, mail_server, outcomes, parsed, studio, waiting
from offices import office


def hang_up_on_the_second(inbox):
    def on_message(server):
        if len(inbox.envelopes) == 2:
            server.transport.abort()
        return "250 OK"

    inbox.on_message = on_message


def test_with_no_server_each_mail_is_a_private_eml_file(client, outbox_dir):
    client.approve(waiting(client))
    files = {path.stem: path for path in outbox_dir.rglob("*") if path.is_file()}
    assert files.keys() == {message["id"] for message in client.outbox()}
    for message in client.outbox():
        mail = parsed(files[message["id"]].read_bytes())
        assert mail["Message-ID"] == f"<{message['id']}@hoshi.example>"
        assert mail["From"] == "Hoshi Design <ar@hoshi.example>"
        assert mail.get_content().splitlines() == message["body"].splitlines()
        assert files[message["id"]].stat().st_mode & 0o077 == 0


def test_each_company_has_its_own_folder_and_erasing_empties_only_that(outbox_dir):
    names = ["..", "../x", "a/b", "a-b", "A-B", "会社"]
    assert {folder_of(name).parent for name in names} == {outbox_dir}
    assert len({folder_of(name).name.lower() for name in names}) == len(names)
    for name in ("../x", "x"):
        with studio(company=name) as client:
            client.approve(waiting(client))
    assert erase_mail("../x") == 3
    assert list(outbox_dir.iterdir()) == [folder_of("x")]
    assert len(list(folder_of("x").iterdir())) == 3


def test_a_folder_that_cannot_be_written_is_a_failure_to_retry(client, outbox_dir):
    outbox_dir.write_text("in the way")
    run = waiting(client)
    assert client.approve(run).status == "needs_approval"
    assert set(outcomes(client, run).values()) == {"failed:folder"}
    outbox_dir.unlink()
    assert client.retry_failed(run).status == "sent"


def test_the_demo_never_reaches_the_server_nor_holds_back_a_real_customer(inbox, outbox_dir):
    invoices = "number,customer,customer_id,due_date,amount,currency\nX,Real Firm,C010,2020-01-31,9,USD"
    files = {"customers": "id,name,email\nC010,Real Firm,ap@real.example"}
    with studio(invoices=invoices, payments="", files=files, today=None) as client:
        assert client.approve(waiting(client, demo=True)).status == "sent"
        assert (inbox.recipients, len(list(outbox_dir.glob("*/demo/*.eml")))) == ([], 5)
        client.approve(waiting(client))
    assert inbox.recipients == ["ap@real.example"]


def test_a_refusal_is_retried_by_a_person_under_the_same_message_id(any_client, inbox):
    client, run = any_client, waiting(any_client)
    inbox.refused.add(BIRCH)
    inbox.on_message = lambda _: "451 Try later" if len(inbox.envelopes) == 1 else "250 OK"
    result = client.approve(run)
    assert (result.status, result.question["text"]) == ("needs_approval", "Sent: 1. Failed: 2.")
    assert client.outbox(status="failed")[1]["reason_text"] == "The mail server refused it: 550 No such user"
    assert client.resume(run, "approve").status == "needs_approval"
    assert len(inbox.envelopes) == 2
    inbox.refused.clear()
    arrives(client, "payments", "invoice,date,amount\nB-1,2026-09-30,1250.50")
    assert client.retry_failed(run).status == "sent"
    assert outcomes(client, run) == {AOBA: "sent", KODAMA: "sent", BIRCH: "withheld:paid"}
    assert inbox.messages[0]["Message-ID"] == inbox.messages[2]["Message-ID"]


def test_giving_up_on_a_failure_ends_the_run_and_leaves_that_customer_to_the_next(client, inbox):
    inbox.refused.add(BIRCH)
    run = waiting(client)
    client.approve(run)
    assert client.decline(run).status == "sent"
    with pytest.raises(ConflictError, match="has ended"):
        client.resolve(client.outbox(status="failed")[0]["id"], "again")
    assert list(outcomes(client, waiting(client))) == [BIRCH]


def test_one_refused_address_of_two_is_told(inbox):
    inbox.refused.add("old@birch.example")
    with studio(files={"customers": CUSTOMERS.replace(BIRCH, f"old@birch.example; {BIRCH}")}) as client:
        assert client.approve(waiting(client)).status == "sent"
        assert client.outbox()[2]["reason_text"] == "Some addresses were refused: old@birch.example: 550"


@pytest.mark.parametrize(
    ("resolution", "status", "kodama_gets"),
    [("sent", "sent", 1), ("again", "sent", 2), ("not_sent", "needs_approval", 1)],
)
def test_a_lost_reply_is_unknown_until_a_person_says(client, inbox, resolution, status, kodama_gets):
    hang_up_on_the_second(inbox)
    run = waiting(client)
    client.approve(run)
    assert client.retry_failed(run).status == "needs_approval"
    assert outcomes(client, run) == {AOBA: "sent", KODAMA: "unknown:unknown", BIRCH: "sent"}
    assert client.run(remind=True).status == "saved"
    (message,) = client.outbox(status="unknown")
    assert client.resolve(message["id"], resolution).status == status
    assert inbox.recipients.count(KODAMA) == kodama_gets
    with pytest.raises(ConflictError):
        client.resolve(message["id"], "sent")


def test_kill_9_in_mid_send_never_sends_twice_by_itself(any_client, any_database_url, inbox, monkeypatch):
    client, run = any_client, waiting(any_client)
    monkeypatch.setenv("DUEGRAPH_DATABASE_URL", any_database_url)
    monkeypatch.setenv("DUEGRAPH_LEASE_SECONDS", "1")

    def kill_on_the_second(server):
        if len(inbox.envelopes) == 2:
            sender.kill()
            sender.wait()
        return "250 OK"

    inbox.on_message = kill_on_the_second
    sender = subprocess.Popen([sys.executable, "-m", "duegraph", "approve", run, "--yes"])
    assert sender.wait(300) == -9
    while client.outbox(status="sending"):  # until the lease runs out
        time.sleep(0.05)
    assert outcomes(client, run) == {AOBA: "sent", KODAMA: "unknown:unknown", BIRCH: "queued"}
    result = client.resume(run)
    assert (result.status, inbox.recipients) == ("needs_approval", [AOBA, KODAMA, BIRCH])
    assert "Outcome unknown: 1" in result.question["text"]
    assert client.resolve(client.outbox(status="unknown")[0]["id"], "sent").status == "sent"
    assert inbox.recipients == [AOBA, KODAMA, BIRCH]
    assert [event["action"] for event in client.audit()].count("approved") == 1


def test_cancelling_in_mid_sending_stops_the_rest(client, inbox):
    run = waiting(client)
    inbox.on_message = lambda _: client.cancel(run) and "250 OK"
    assert client.approve(run).status == "cancelled"
    assert outcomes(client, run) == {AOBA: "unknown:unknown", KODAMA: "cancelled", BIRCH: "cancelled"}
    assert client.resolve(client.outbox(status="unknown")[0]["id"], "sent").status == "cancelled"
    assert list(outcomes(client, waiting(client))) == [KODAMA, BIRCH]


def test_a_server_needs_a_sender_address(inbox):
    with office(files={"customers": "id,name,email\nC1,青葉商事,keiri@aoba.example"}) as client:
        run = waiting(client)
        with pytest.raises(InputError, match="--sender"):
            client.approve(run)
        client.resume(run, "approve")
        assert outcomes(client, run) == {AOBA: "failed:no_sender"}
        client.set_sender("ar@hoshi.example")
        assert (client.retry_failed(run).status, inbox.recipients) == ("sent", [AOBA])


@pytest.fixture
def authority(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return authority


@pytest.mark.filterwarnings("ignore::DeprecationWarning:aiosmtpd")
@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
@pytest.mark.parametrize("fault", [None, "another authority", "another name", "wrong password", "no tls"])
def test_the_password_goes_only_over_verified_tls(client, authority, monkeypatch, scheme, fault):
    context, logins = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), []
    issuer = trustme.CA() if fault == "another authority" else authority
    issuer.issue_cert("mail.example" if fault == "another name" else "127.0.0.1").configure_cert(context)

    def authenticator(server, session, envelope, mechanism, login):
        logins.append(login.password)
        return AuthResult(success=fault != "wrong password", handled=False, message=fault and "535 s3/cret?")

    tls = {} if fault == "no tls" else {"tls_context" if scheme == "smtp" else "ssl_context": context}
    with mail_server(authenticator=authenticator, auth_require_tls=False, **tls) as inbox:
        monkeypatch.setenv("DUEGRAPH_SMTP_URL", f"{scheme}://ar:s3%2Fcret@{inbox.address}?tls=on")
        run = waiting(client)
        client.approve(run)
    assert set(outcomes(client, run).values()) == {"failed:server" if fault else "sent"}
    assert set(logins) == ({b"s3/cret"} if fault in (None, "wrong password") else set())
    assert "cret" not in f"{client.outbox()}{client.audit()}{client.history(run)}"


def test_any_other_host_needs_tls():
    """Reading the URL opens no connection."""
    assert Smtp("smtp://ar:secret@mail.example").tls == "starttls"
    assert Smtp("smtp://localhost.example:25").tls == "starttls"
    assert Smtp("smtp://relay.example:25?tls=off").tls is None


@pytest.mark.parametrize(
    "url",
    [
        "smtp://ar:secret@mail.example?tls=off",
        "smtp://ar:secret/x@mail.example",
        "smtp://ar:secret@mail.example?verify=no",
        "ar:secret@mail.example",
    ],
)
def test_a_url_that_will_not_do_is_refused_without_quoting_it(url):
    with pytest.raises(InputError) as refusal:
        Smtp(url)
    assert "secret" not in str(refusal.value)


def test_the_outbox_outlives_pruning_and_is_paged(client):
    client.approve(waiting(client))
    assert client.prune(0) == 1
    with Client() as later:
        first = later.outbox(limit=2)
        assert [m["to"] for m in (*first, *later.outbox(before=first[-1]["id"]))] == [
            [AOBA],
            [KODAMA],
            [BIRCH],
        ]
