import json
import re
from pathlib import Path

import pytest
from duegraph import Client
from duegraph.cli.app import app
from typer.testing import CliRunner

MANUAL = Path(__file__).parents[2] / "docs" / "evaluation.md"
CASE = '[[case]]\nname = "mine"\ntoday = 2026-09-30\n'
INVOICES = 'invoices = "number,customer,due_date,amount,currency\\nA-1,Acme,2026-08-31,10.00,USD"\n'


def run(*arguments):
    return CliRunner().invoke(app, ["eval", *map(str, arguments)])


def figures(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


@pytest.fixture
def exported(tmp_path):
    with Client(today="2026-09-30") as client:
        result = client.run(demo=True)
        return client.export(result.run_id, tmp_path / "tuesday.duegraph"), result.report["totals"]


def test_the_users_database_and_model_setting_are_left_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("DUEGRAPH_MODEL", "google_genai:gemini-3.5-flash-lite")
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", "not a url")
    found = figures("--match", "notes become")
    assert (found["cases"], found["succeeded"], found["wrong_drafts"]) == (1, 1, 0)
    assert found["per_success"]["model_calls"]["value"] == 0
    assert not list(tmp_path.iterdir())


def test_the_manuals_case_succeeds(tmp_path):
    example = re.search(r"```toml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
    (tmp_path / "mine.toml").write_text(example, encoding="utf-8")
    result = run(tmp_path, "--repeats", 2, "--model", "stand-in:good")
    assert result.exit_code == 0, result.output
    assert "1 of 1 cases succeeded" in result.stdout
    assert "pass^2 100.0%" in result.stdout


def test_a_real_export_is_graded_on_its_stated_totals(tmp_path):
    export = '請求書番号,取引先名,支払期限,請求金額\nA-1,青葉商事,R8.8.31,"¥110,000"\n'
    (tmp_path / "請求書.csv").write_text(export, encoding="utf-8")
    case = tmp_path / "mine.toml"
    for stated, status in ((110000, 0), (100000, 1)):
        case.write_text(f'{CASE}files = ["請求書.csv"]\ntotals.JPY.overdue = {stated}', encoding="utf-8")
        assert (result := run(case)).exit_code == status, result.output
    assert "JPY overdue is 110000, not 100000" in result.stdout


def test_an_exported_run_must_replay_identically(exported):
    found = figures(exported[0], "--compare", "no-rules")
    assert (found["succeeded"], found["compared"]["wrong_drafts"]) == (1, 1)


def test_expectations_beside_an_exported_run_take_the_place_of_its_report(exported):
    path, totals = exported
    right = "\n".join(f'totals.{total["currency"]}.overdue = "{total["overdue"]}"' for total in totals)
    path.with_suffix(".toml").write_text(right)
    assert [figures(path.parent)[name] for name in ("cases", "succeeded")] == [1, 1]
    path.with_suffix(".toml").write_text(f"{right}\ntotals.USD.count = 999")
    assert [figures(path)[name] for name in ("cases", "wrong_drafts")] == [1, 1]


def test_a_comparison_names_what_the_change_broke_and_keeps_the_exit_status():
    result = run("--match", "drops a row", "--compare", "no-verify")
    assert result.exit_code == 0
    assert "no model, no verify: 0 of 1 cases succeeded. Wrong drafts: 1." in result.stdout
    assert "worse: 1" in result.stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name = ", "cannot be read as TOML"),
        ("name = 'x'", "must hold [[case]] tables"),
        (f"{CASE}reqest = 'x'", "case 'mine': reqest: there is no such field"),
        ("[[case]]\nname = 'mine'", "`today` is missing"),
        (f"{CASE}books = 'july'", "no [books.july]"),
        (f"{CASE}findings.A-1 = 'late'", "findings.A-1"),
        (f"{CASE}files = ['a.csv']", "state the `totals`"),
        (f"{CASE}files = ['a.csv']\ntotals.USD.count = 1", "no file"),
        (f"{CASE}settings.grace = 3", "There is no 'grace'"),
        (f"{CASE}fault = {{ kind = 'error', at = 'sav' }}", "There is no node 'sav'"),
        (CASE + INVOICES.replace("2026-08-31", "2026/8/31"), "the oracle reads only plain columns"),
        (CASE * 2, "Give each its own"),
    ],
)
def test_a_faulty_case_file_is_refused_in_words(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    result = run(tmp_path)
    assert (result.exit_code, message in result.stderr) == (2, True), result.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere", "no file or folder"),
        ("--group odd", "The groups are: normal"),
        ("--match zzzz", "No case has"),
        ("--model stand-in:odd", "The stand-ins are"),
        ("--model google_genai:gemini-3.5-flash-lite", "GOOGLE_API_KEY"),
        ("--compare faster", "is not a change"),
        ("--compare no-verify,no-rules", "The parts are"),
        ("--compare model=none", "changes nothing"),
        ("--compare managed", "need a real model"),
        ("--compare no-cache", "needs --model"),
    ],
)
def test_a_faulty_option_is_refused_before_any_case_runs(arguments, message):
    result = run(*arguments.split())
    assert (result.exit_code, message in result.stderr) == (2, True), result.output
