import re
import shutil

import pytest
import sample_reports as samples
from duegraph.reports.display import report_html
from duegraph.reports.formats import render
from duegraph.reports.page import loader
from duegraph.reports.text import plain
from duegraph.reports.view import View
from jinja2 import Environment
from playwright.sync_api import sync_playwright

A4_LESS_MARGINS = 688  # pixels


@pytest.fixture(scope="module")
def page():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": A4_LESS_MARGINS, "height": 1000})
        browser.close()


def show(page, html, media="screen"):
    page.goto("about:blank")
    page.emulate_media(media=media)
    page.set_content(html)


def test_the_page_has_every_row_and_bars_in_proportion(page):
    show(page, render(samples.ordinary(), ".html", "ja").decode())
    assert page.locator(".dg-list-invoices tbody tr").count() == 12
    assert page.locator(".dg-total strong").all_inner_texts() == ["3,469,050円", "13,335.56 USD"]
    bars = [float(bar.get_attribute("width")) for bar in page.locator("svg").first.locator("rect").all()]
    assert bars[1] / bars[3] == pytest.approx(998000 / 1820000, abs=0.01)


def test_names_stay_text(page):
    show(page, report_html(samples.named(samples.HOSTILE)))
    assert page.locator("script, img, r, [style]").count() == 0
    names = page.locator(".dg-list-customers td.dg-text").all_text_contents()
    assert names == [plain(name) for name in samples.HOSTILE]


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("build", [samples.ordinary, samples.extreme])
def test_nothing_runs_off_an_a4_sheet(page, build, language):
    show(page, render(build(), ".html", language).decode(), "print")
    assert page.evaluate("document.documentElement.scrollWidth") <= A4_LESS_MARGINS


def test_a_notebook_keeps_its_own_styles_and_lends_its_colours(page):
    host = "<body style='color: rgb(238, 238, 238)'><table><tr><td id=theirs>1</table>"
    show(page, host + report_html(samples.ordinary(), top=2))
    style = "(cell, name) => getComputedStyle(cell)[name]"
    assert page.locator("#theirs").evaluate(style, "borderBottomWidth") == "0px"
    assert page.locator("td.dg-money").first.evaluate(style, "color") == "rgb(238, 238, 238)"
    assert page.get_by_text("8 more rows not shown.").count() == 1


def test_the_file_refers_to_nothing_outside_itself():
    assert not re.search(
        r"<script|<link|src=|href=|url\(|@import", render(samples.ordinary(), ".html").decode()
    )


def test_another_page_can_import_the_macros():
    template = Environment(loader=loader(), autoescape=True).from_string(
        '{% from "report_macros.html" import report %}{{ report(view) }}'
    )
    html = template.render(view=View(samples.ordinary(), top=5))
    assert "Maple &amp; Finch LLC" in html and "<svg" in html
    assert "style" not in html
