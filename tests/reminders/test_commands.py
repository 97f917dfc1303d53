import json

from duegraph.cli.app import app
from mailroom import AOBA, BIRCH, waiting
from typer.testing import CliRunner


def duegraph(*arguments, status=0):
    done = CliRunner().invoke(app, [*map(str, arguments)], env={"COLUMNS": "160"}, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.stdout if status != 2 else done.output


def test_remind_read_edit_approve_and_look_back(client, inbox, tmp_path):
    client.run()
    run = json.loads(duegraph("remind", "--json", status=3))["run_id"]
    shown = duegraph("approve", run, status=3)
    view = json.loads(duegraph("approve", run, "--json", status=3))
    assert all(mail["body"] in shown and mail["to"][0] in shown for mail in view["mails"])
    assert f"--yes --digest {view['digest']}" in shown
    assert "go with --yes" in duegraph("approve", run, "--drop", 2, status=2)
    assert "Read it again" in duegraph("approve", run, "--yes", "--digest", "abc", status=2)
    assert inbox.recipients == []

    text = tmp_path / "birch.txt"
    text.write_text(duegraph("approve", run, "--show", 3).replace("Kind regards", "Thank you"), "utf-8-sig")
    assert "Dropped" in duegraph("approve", run, "--yes", "--drop", 2, "--edit", f"3={text}")
    assert inbox.recipients == [AOBA, BIRCH]
    message = json.loads(duegraph("outbox", "--status", "sent", "--json"))[1]
    assert "Thank you" in duegraph("outbox", message["id"])
    assert message["id"] in duegraph("outbox")
    assert all(action in duegraph("audit") for action in ("approved", "dropped", "edited", "sent"))
    assert "decided already" in duegraph("approve", run, "--yes", status=2)


def test_a_failed_mail_is_sent_again_from_the_outbox(client, inbox):
    inbox.refused.add(BIRCH)
    assert "550 No such user" in duegraph("approve", waiting(client), "--yes", status=3)
    inbox.refused.clear()
    duegraph("outbox", client.outbox(status="failed")[0]["id"], "--resolve", "again")
    assert inbox.recipients[-1] == BIRCH


def test_letters_are_written_and_recorded(client, tmp_path):
    run = waiting(client)
    duegraph("letters", run, "--out", tmp_path / "letters.html")
    assert "有限会社みなと印刷" in (tmp_path / "letters.html").read_text()
    assert "posted: 1" in duegraph("letters", run, "--posted")
    assert '"posted": 0' in duegraph("letters", run, "--posted", "--json")


def test_a_template_is_printed_edited_and_set(client, tmp_path):
    path = tmp_path / "ja.txt"
    path.write_text(duegraph("templates", "ja").replace("{invoices}", "{invoices}\n\n振込先：星銀行"))
    duegraph("templates", "ja", "--set", path, "--sender", "keiri@hoshi.example")
    view = client.approval(waiting(client))
    assert view["sender"] == "keiri@hoshi.example"
    assert "振込先：星銀行" in view["mails"][0]["body"]
    assert "not an email address" in duegraph("templates", "--sender", "keiri", status=2)


def test_deleting_waits_for_approval(client):
    report = client.run().report.id
    assert "cannot be undone" in duegraph("delete", report, status=3)
    assert "Deleted" in duegraph("approve", client.runs()[0]["run_id"], "--yes")
    assert client.reports() == []
