import io
import subprocess
import sys

import pytest
import sample_reports as samples
from duegraph.reports.terminal import print_report
from duegraph.reports.text import plain
from rich.cells import cell_len
from rich.console import Console


def printed(report, width=80, **options):
    console = Console(file=io.StringIO(), width=width, color_system=None)
    print_report(report, console, **options)
    return console.file.getvalue()


@pytest.mark.parametrize("width", [80, 120])
@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("build", [samples.ordinary, samples.extreme, samples.empty])
def test_a_report_fits_the_window(build, language, width):
    assert max(map(cell_len, printed(build(), width, language=language).splitlines())) <= width


@pytest.mark.parametrize("width", [30, 50, 80, 120])
def test_a_figure_is_never_cut_short(width):
    text = printed(samples.extreme(), width)
    assert text.count("9,999,999,999,999.9999") == 3  # its bucket, its customer and its invoice
    assert "2023-05-15" in text
    assert "…" not in text


def test_each_currency_shows_its_own_top_rows_and_counts_the_rest():
    text = printed(samples.ordinary(), top=1)
    assert "INV-2026-0412" in text and "US-1041" in text
    assert "INV-2026-0731" not in text
    assert "9 more rows not shown." in text and "1 more row not shown." in text


def test_what_was_left_out_shows_however_few_rows_are_asked_for():
    assert "55,000" in printed(samples.ordinary(), top=0)
    assert "2,000.00" in printed(samples.extreme(), top=0)  # twenty rows of 100.00


def test_an_empty_report_says_so():
    assert "支払期限を過ぎた請求書はありません" in printed(samples.empty(), language="ja")


def test_names_are_neither_markup_nor_escapes():
    text = printed(samples.named(samples.HOSTILE), 400)
    assert "[bold red]A[/] [/oops] :smile:" in text
    assert not set(text) & set("\x1b\x07\x9b\r\u202e")


def test_plain_keeps_ordinary_names_and_marks_what_it_removes():
    assert plain("株式会社\u3000葛\U000e0100城 👩\u200d💻") == "株式会社\u3000葛\U000e0100城 👩\u200d💻"
    assert plain("a\r\nb\x1b[0m\u202e\ud800") == "a b�[0m��"


def test_the_terminal_loads_no_library_of_another_format():
    script = (
        "import sys, duegraph.reports.terminal, duegraph.reports.formats, duegraph.reports.display;"
        "print({'jinja2', 'xlsxwriter', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
