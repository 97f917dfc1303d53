"""import, imports, undo-import and check-ledger, as typed."""

import json
from pathlib import Path

import pytest
from book_sources import execute, write_mapping
from duegraph.cli.app import app
from typer.testing import CliRunner

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


@pytest.fixture
def duegraph(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("july.csv").write_text(
        '請求書番号,取引先,支払期限,請求金額\nA,青葉商事,2026/7/31,"110,000"\n合計,,,"110,000"\n',
        encoding="cp932",
    )

    def run(line, status=0):
        result = CliRunner().invoke(app, line.split())
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in line else result.output

    return run


def test_an_import_is_rehearsed_made_reviewed_listed_and_undone(duegraph):
    assert "Nothing was changed" in duegraph("import july.csv --currency JPY --dry-run")
    assert duegraph("imports --json") == []
    said = duegraph("import july.csv --currency JPY")
    assert "1 added, 0 changed" in said
    assert "Control total: JPY 110,000" in said
    assert duegraph("run --today 2026-09-30 --json")["report"]["totals"][0]["overdue"] == "110000"
    assert duegraph("import july.csv --json")["files"][0]["unchanged"] == 1
    assert "Undo these first: 2" in duegraph("undo-import 1", 2)
    assert duegraph("undo-import --json")["id"] == 2
    assert "2 undone" in duegraph("imports")


def test_results_and_errors_are_in_the_companys_language(duegraph):
    duegraph("settings language=ja currency=JPY")
    said = duegraph("import july.csv")
    assert "追加 1件" in said
    assert "合計行 (1)" in said
    assert duegraph("undo-import 9 --json", 2) == {
        "error": "会社「default」に取り込み 9 は見つかりません。IDと会社を確認してください。"
    }


def test_a_files_name_stays_text(duegraph):
    Path("july.csv").rename("[red]\x1b[2J.csv")
    said = duegraph("import [red]\x1b[2J.csv --currency JPY") + duegraph("imports") + duegraph("undo-import")
    assert (said.count("[red]"), "\x1b" in said) == (3, False)


def test_the_manuals_commands_check_and_review_a_mapping(duegraph, tmp_path, monkeypatch):
    url = f"sqlite:///{tmp_path / 'billing.db'}"
    execute(url, *(EXAMPLES / "billing.sql").read_text().split(";\n")[:-1])
    monkeypatch.setenv("BILLING_DATABASE_URL", url)
    (EXAMPLES / "billing.toml").copy_into(tmp_path)
    assert "No problem found" in duegraph("check-ledger billing.toml --company 1")
    result = duegraph("run --ledger billing.toml --company 1 --today 2026-09-30 --json")
    assert result["report"]["totals"][0]["overdue"] == "950.50"
    assert "no company 'default'" in duegraph("run --ledger billing.toml", 2)
    write_mapping(tmp_path, url, invoices="SELECT * FROM documents")
    checked = duegraph("check-ledger map.toml --json", 2)
    assert (checked["ok"], checked["problems"][0]) == (False, "The invoices SELECT has no column company.")
