"""The docs' links lead somewhere, their commands exist, and the Python page runs."""

import re
import shlex
from pathlib import Path

import pytest
from duegraph.cli.app import app
from typer.main import get_command

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@every_page
def test_commands_and_their_options_exist(page):
    for line in re.findall(
        r"^(?:\$ )?duegraph ([a-z][a-z-]*(?: [^\\\n]*)?)",
        "\n".join(blocks(page, "console|sh|bash")),
        re.MULTILINE,
    ):
        name, *words = shlex.split(line, comments=True)
        command = get_command(app).commands[name]
        command = command.commands[words[0]] if name == "keys" else command
        known = {
            option for parameter in command.params for option in (*parameter.opts, *parameter.secondary_opts)
        } | {"--help"}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, line


def blocks(page, language):
    return re.findall(rf"```(?:{language})\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def test_the_python_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for block in blocks(ROOT / "docs" / "python.md", "python"):
        exec(block, {"__name__": "example"})
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == ["saved", "saved"]
