"""A report as HTML.

Another page can show one with its own Jinja environment: add `loader()` to its loaders, turn autoescape on,
serve `stylesheet()`, and call the macros of `report_macros.html` with a `View`.
"""

from functools import cache
from importlib.resources import files

from jinja2 import BaseLoader, Environment, PackageLoader, StrictUndefined

from ..receivables.policy import Language
from ..receivables.report import Report
from .view import View


def loader() -> BaseLoader:
    return PackageLoader("duegraph.reports")


@cache
def stylesheet() -> str:
    """Every rule is under a `dg-` class, so it changes nothing else on a page."""
    return (files("duegraph.reports") / "templates" / "report.css").read_text(encoding="utf-8")


@cache
def _environment() -> Environment:
    return Environment(
        loader=loader(), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )


def report_page(report: Report, language: Language | None = None) -> str:
    """A whole document with every row."""
    return _fill("report_page.html", View(report, language))


def report_fragment(report: Report, language: Language | None, top: int) -> str:
    """For a page that is not ours, whose text colour and background it takes."""
    return _fill("report_fragment.html", View(report, language, top))


def _fill(template: str, view: View) -> str:
    return _environment().get_template(template).render(view=view, stylesheet=stylesheet())
