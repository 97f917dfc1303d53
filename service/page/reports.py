"""Reading a report: its first page, its lists, one invoice, and its files."""

from dataclasses import replace
from typing import Any

from starlette.responses import Response

from ...errors import DuegraphError, NotFoundError
from ...graph.explain import Explanation
from ...language.label_words import FINDINGS
from ...language.report_words import evidence_in_words
from ...receivables.report import Evidence, Line, Report
from ...reports import formats
from ...reports.view import View
from ...storage.drafts import Drafts
from ...storage.runs import Runs
from .listings import COLUMNS, listing
from .paging import ROWS, newest
from .rendering import render
from .routing import Screens
from .runs import follow
from .visit import Visit, number

screens = Screens()

_FIRST_ROWS = 20
# Working an amount out reads all of the run's books, so in a longer report it waits to be asked for.
_WORKINGS_UP_TO = 1_000
_MOST_FUNDS = 200


@screens.get("/reports")
def list_reports(visit: Visit) -> Response:
    drafts, before = newest(visit, Drafts(visit.company).list, lambda draft: draft.id)
    return render(visit, "reports.html", drafts=drafts, before=before)


@screens.get("/reports/{report_id}")
def show(visit: Visit, report_id: str) -> Response:
    around = frame(visit, report_id)
    view: View = around["view"]
    # The totals and the chart need no rows, and would search the stored lists for each currency's.
    figures = View(replace(view.report, invoices=(), customers=()))
    first = listing(visit, view, "invoices", _FIRST_ROWS)
    return render(visit, "report.html", figures=figures, listing=first, **around)


@screens.get("/reports/{report_id}/download/{suffix}")
def download(visit: Visit, report_id: str, suffix: str) -> Response:
    report, suffix = _report(visit, report_id), f".{suffix}"
    if suffix not in formats.FORMATS:
        raise NotFoundError(visit.say("no such page"))
    name = f"overdue-{report.summary.as_of}-r{report.revision}{suffix}"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(formats.render(report, suffix), headers=headers, media_type=formats.FORMATS[suffix])


@screens.get("/reports/{report_id}/{part}")
def show_list(visit: Visit, report_id: str, part: str) -> Response:
    around = frame(visit, report_id)
    if part not in COLUMNS:
        raise NotFoundError(visit.say("no such page"))
    view: View = around["view"]
    present = {finding for total in view.summary.totals for finding in total.findings}
    findings = [finding for finding in FINDINGS if finding in present and part == "invoices"]
    return render(visit, "report_list.html", listing=listing(visit, view, part), findings=findings, **around)


@screens.get("/reports/{report_id}/{part}/{place}")
def invoice(visit: Visit, report_id: str, part: str, place: str) -> Response:
    report, line = line_at(visit, report_id, part, place)
    is_asked = len(report.invoices) <= _WORKINGS_UP_TO or bool(visit.query("workings"))
    return render(
        visit,
        "invoice.html",
        view=View(report),
        home=f"/reports/{report.id}",
        line=line,
        workings=_workings(visit, report, line) if is_asked else None,
        is_asked=is_asked,
        funds=_funds(report, line),
    )


@screens.post("/reports/{report_id}/revise", "preparer", show)
def revise(visit: Visit, report_id: str) -> Response:
    return follow(visit.service.start(visit.caller, visit.client.revision_order(report_id)), then="report")


@screens.post("/reports/{report_id}/remind", "preparer", show)
def remind(visit: Visit, report_id: str) -> Response:
    order = visit.client.reminder_order(report_id).changed({"language": visit.language})
    return follow(visit.service.start(visit.caller, order))


@screens.post("/reports/{report_id}/delete", "preparer", show)
def ask_to_delete(visit: Visit, report_id: str) -> Response:
    order = visit.client.deletion_order(report_id).changed({"language": visit.language})
    return follow(visit.service.start(visit.caller, order))


def frame(visit: Visit, report_id: str) -> dict[str, Any]:
    """What every tab of a report shows."""
    report = _report(visit, report_id)
    view, home = View(report), f"/reports/{report.id}"
    tabs: list[tuple[str, str, int | None]] = [(home, view.label("summary"), None)]
    tabs += [
        (f"{home}/{key}", view.label(key), size) for key in COLUMNS if (size := len(getattr(report, key)))
    ]
    tabs.append((f"{home}/matches", visit.say("matches"), None))
    return {"view": view, "home": home, "tabs": tabs, "current": _current(visit, report)}


def line_at(visit: Visit, report_id: str, part: str, place: str) -> tuple[Report, Line]:
    report = _report(visit, report_id)
    lines, at = {"invoices": report.invoices, "due_today": report.due_today}.get(part, ()), number(place)
    if not at or at > len(lines):
        raise NotFoundError(visit.say("no such page"))
    return report, lines[at - 1]


def _report(visit: Visit, report_id: str) -> Report:
    return visit.client.report(report_id, visit.language).data


def _current(visit: Visit, report: Report) -> str:
    """The revision that was saved last. After a correction is undone, that can be an earlier one."""
    drafts = Drafts(visit.company)
    series = [draft.id for draft in drafts.list(series=drafts.get(report.id).series, limit=ROWS)]
    if len(series) == 1:
        return report.id
    saved = (run.report_id for run in Runs(visit.company).list(limit=ROWS))
    return next((id for id in saved if id and id in series), series[0])


def _workings(visit: Visit, report: Report, line: Line) -> Explanation | None:
    try:
        found = visit.client.explain(line.key, report.id, visit.language)
    except DuegraphError:  # its run was pruned and the books are out of reach: the evidence still stands
        return None
    return next((each for each in found if each["key"] == line.key), None)


def _funds(report: Report, line: Line) -> list[tuple[str, str]]:
    """Unapplied money that could be this customer's: theirs first, then nobody's."""
    rows = [
        row
        for row in report.unapplied[: _MOST_FUNDS * 10]
        if row.currency == line.currency and row.amount > 0 and row.customer in (line.customer, "")
    ]
    rows.sort(key=lambda row: (not row.customer, abs(row.amount - line.outstanding)))
    records = (Evidence(row.kind, row.id, row.date, row.amount, row.text) for row in rows[:_MOST_FUNDS])
    return [(each.id, evidence_in_words(each, line.currency, report.language)) for each in records]
