"""The commands as a shell sees them: output, exit status and start-up."""

import json
import os
import subprocess
import sys
from textwrap import dedent

import pexpect
import pytest
from duegraph.cli.app import COMMANDS, app
from duegraph.storage import drafts
from offices import INVOICES, REQUEST, command, office, printed
from typer.testing import CliRunner

TODAY = ("--today", "2026-09-30")
SHAPE = {"run_id", "status", "question", "error", "usage", "report"}


def cli(*arguments, status=0):
    done = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False, env={"COLUMNS": "120"})
    assert done.exit_code == status, done.output
    return json.loads(done.stdout) if "--json" in arguments else done.output


@pytest.fixture
def books():
    office().close()


def test_from_a_file_to_a_saved_draft_in_every_format(tmp_path):
    (tmp_path / "請求書.csv").write_text(dedent(INVOICES).lstrip(), encoding="cp932")
    outs = [tmp_path / f"review{suffix}" for suffix in (".xlsx", ".html", ".csv", ".json")]
    done = command(
        "run", REQUEST, "--from", tmp_path / "請求書.csv", *TODAY, *(f"--out={out}" for out in outs)
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "154,000" in done.stdout
    assert all(out.stat().st_size for out in outs)
    [row] = printed(command("reports", "--json"))
    assert json.loads(outs[-1].read_text())["id"] == row["id"]
    assert cli("run", "--json", status=2)["status"] == "refused"  # --from imported nothing


def test_json_has_the_result_shape_on_all_four_exits(books, monkeypatch):
    waiting = cli("run", "山田商店の未入金", *TODAY, "--json", status=3)
    results = [
        cli("resume", waiting["run_id"], "--answer", "C2", "--json"),
        cli("run", "what is the weather in Tokyo", "--json", status=2),
        cli("run", "--today", "someday", "--json", status=2),
        cli("run", "--out", "review.pdf", "--json", status=2),
        cli("run", "--no-such-option", "--json", status=2),
        waiting,
    ]
    monkeypatch.setattr(drafts, "save", lambda *_: 1 / 0)
    results.append(cli("run", "--json", status=1))
    assert [result["status"] for result in results] == ["saved", *["refused"] * 4, "needs_input", "failed"]
    assert all(set(result) == SHAPE for result in results)
    assert [row["status"] for row in cli("runs", "--json")] == ["failed", "refused", "saved"]


def test_at_a_terminal_questions_are_asked_in_place(books):
    arguments = ["-m", "duegraph", "run", "山田商店の未入金を確認して", *TODAY]
    terminal = pexpect.spawn(sys.executable, arguments, encoding="utf-8", timeout=300, env=os.environ)
    terminal.expect_exact("2. 山田商店 (C3)")
    terminal.expect_exact("> ")
    terminal.sendline("２")
    terminal.expect_exact("5,000")
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 0


def test_settings_change_the_review(books):
    assert cli("settings", "grace_days=30", "bucket_edges=45,120", "--json")["bucket_edges"] == [45, 120]
    assert cli("run", *TODAY, "--json")["report"]["totals"][0]["buckets"] == {
        "1-45": "5000",
        "46-120": "30000",
        "121+": "0",
    }
    assert "45,120" in cli("settings")
    assert "grace_days" in cli("settings", "grace_days=soon", status=2)


def test_debugging_commands(books, tmp_path):
    run = cli("run", *TODAY, "--json")["run_id"]
    assert [step["node"] for step in cli("history", run, "--json")] == [
        "search",
        "read_detail",
        "compute",
        "verify",
        "save",
    ]
    assert "totals tie out" in cli("history", run)
    file = cli("export", run, "--out", tmp_path / "run.duegraph", "--json")["path"]
    assert (
        cli("replay", run, "--json")["identical"]
        is cli("replay", file, "--from", "compute", "--json")["identical"]
        is True
    )
    assert "overdue: 145000 → 35000" in cli("fork", run, "--scope", "min_days=31")
    assert "--live" in cli("fork", run, "--scope", "as_of=2026-06-30", status=2)
    assert "30 days late" in cli("explain", run, "A-1")
    assert cli("prune", "--older-than", "0", "--json") == {"pruned": 1}
    assert "pruned" in cli("replay", run, status=2)
    assert "--yes" in cli("erase", "--company", "default", status=2)
    cli("erase", "--company", "default", "--yes")
    assert cli("reports", "--json") == []


def test_pdb_stops_in_the_failing_node(books, monkeypatch):
    monkeypatch.setattr(drafts, "save", lambda *_: 1 / 0)
    run = cli("run", "--json", status=1)["run_id"]
    done = command("replay", run, "--pdb", input="p packed.summary.as_of.year > 2000\nquit\n")
    assert "save.py" in done.stdout
    assert "True" in done.stdout


def test_correcting_commands():
    deposits = "date,payer,amount,currency\n2026-09-10,青葉商事,109340,JPY\n2026-09-12,ｽｽﾞｷ ﾀﾛｳ,30000,JPY"
    office(files={"deposits": deposits}).close()
    assert "less fee 660" in cli("matches", *TODAY)
    assert [row["kind"] for row in cli("payers", "--all", *TODAY, "--json")] == ["payer"]
    made = cli("confirm", "--all", "--write-off", *TODAY, "--json")
    cli("mark", "Y-2", "promised", "--date", "2026-10-15", *TODAY)
    assert [row["finding"] for row in cli("run", *TODAY, "--json")["report"]["invoices"]] == ["promised"]
    for row in made:
        cli("corrections", "--undo", row["id"])
    assert cli("run", *TODAY, "--json")["report"]["totals"][0]["overdue"] == "145000"


def test_names_stay_text_in_listings():
    office(
        invoices="number,customer,due_date,amount,currency\nA,[bold]Evil\x1b[2J Co,2026-01-01,5,JPY",
        payments=None,
    ).close()
    cli("run", "[red]overdue\x1b]0;title\x07 zorbly", status=3)
    shown = cli("runs") + cli("explain", "A")
    assert "\x1b" not in shown
    assert "[red]overdue" in shown
    assert "[bold]Evil" in shown


def modules_loaded(*arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "duegraph", *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_loads_nothing_heavy_and_a_plain_run_no_model_client():
    assert not {"langgraph", "sqlalchemy", "pydantic"} & modules_loaded("--help")
    assert not {"langchain_google_genai", "google.genai", "sudachipy", "pandas", "fastapi"} & modules_loaded(
        "run", "--demo"
    )


def test_a_run_loads_no_client_of_langgraphs_server():
    assert not {"langgraph_sdk.client", "langsmith.types", "websockets"} & modules_loaded("run", "--demo")


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("currency=dollars", "three capital letters, such as JPY"),
        ("grace_days=x", "grace_days cannot be 'x': it must be a whole number."),
        ("language=fr", "it must be 'en' or 'ja'."),
    ],
)
def test_a_refused_setting_says_what_to_type(typed, reason):
    assert reason in cli("settings", typed, status=2)


def test_an_id_that_is_not_found_names_the_company(books):
    run = cli("run", *TODAY, "--json")["run_id"]
    assert f"no run '{run}' in company 'acme'" in cli("history", run, "--company", "acme", status=2)


def test_every_command_has_help():
    for name in (name for panel in COMMANDS.values() for name in panel):
        assert name in cli(name, "--help")


def test_today_is_taken_by_every_command_on_a_companys_books():
    without = {name for panel in COMMANDS.values() for name in panel if "--today" not in cli(name, "--help")}
    assert without <= {"prune", "erase", "eval", "check-ledger", "serve", "worker", "mcp", "limits"}


def test_a_mistyped_day_names_its_option(books):
    assert "'--today': '2026/9/30' is not a date" in cli("runs", "--today", "2026/9/30", status=2)
    assert "'--date': '10/20' is not a date" in cli("mark", "A-1", "promised", "--date", "10/20", status=2)


def test_latest_is_the_newest_report_wherever_one_is_taken(books):
    assert "no report yet" in cli("remind", status=2)
    report = cli("run", *TODAY, "--json")["report"]["id"]
    assert cli("explain", "latest", "A-1") == cli("explain", report, "A-1")
    assert cli("matches", "--report", "latest", "--json") == []
    cli("mark", "A-1", "disputed", "--report", "latest")
    run = cli("delete", "latest", "--json", status=3)["run_id"]
    assert cli("approve", run, "--json", status=3)["report_id"] == report


def test_a_second_file_after_from_is_not_taken_for_the_request(tmp_path):
    (bank := tmp_path / "bank.csv").touch()
    assert "its own --from" in cli("run", "--from", tmp_path / "invoices.csv", bank, status=2)
    assert cli("runs", "--json") == []
    assert cli("run", "overdue " * 200, "--demo", "--json")["status"] == "saved"


def test_out_never_overwrites_the_books(tmp_path):
    file = tmp_path / "invoices.csv"
    file.write_text(books := dedent(INVOICES).lstrip(), encoding="utf-8")
    assert "overwrite" in cli("run", "--from", file, "--out", file, status=2)
    assert file.read_text(encoding="utf-8") == books


def test_a_total_past_the_limit_is_refused():
    rows = "".join(f"\nN{n},X,2026-01-01,9000000000000,JPY" for n in range(300))
    office(invoices="number,customer,due_date,amount,currency" + rows, payments=None).close()
    assert "limit" in cli("run", "--json", status=2)["error"]


def test_commands_that_only_read_load_no_graph(books, tmp_path):
    run = cli("run", *TODAY, "--json")["run_id"]
    letters = [
        "letters",
        cli("remind", *TODAY, "--json")["run_id"],
        "--out",
        str(tmp_path / "a.html"),
        *TODAY,
    ]
    for words in (
        ["runs"],
        ["reports", "latest"],
        ["history", run],
        ["explain", "A-1"],
        ["matches"],
        letters,
    ):
        assert not {"langgraph", "langchain_core"} & modules_loaded(*words), words
