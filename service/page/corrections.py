"""Confirming and rejecting matches, and marking invoices. Each is followed by a new revision."""

from typing import Any, cast

from starlette.responses import Response

from ...errors import InputError
from ..problems import BusyError
from . import reports
from .paging import window
from .rendering import render
from .routing import Screens, redirect
from .runs import follow
from .visit import Visit

screens = Screens()

_MATCHES = 200  # to a page, all of which one click can confirm


@screens.get("/reports/{report_id}/matches")
def matches(visit: Visit, report_id: str) -> Response:
    around, found = reports.frame(visit, report_id), visit.client.matches(report_id)
    shown = window(visit, len(found), _MATCHES)
    return render(visit, "matches.html", matches=shown.of(found), window=shown, **around)


@screens.post("/reports/{report_id}/matches", "preparer", matches)
def decide(visit: Visit, report_id: str) -> Response:
    confirming = visit.text("confirm")
    which = confirming or visit.text("reject")
    chosen = visit.texts("match") if which == "selected" else [which]
    if not any(chosen):
        raise InputError(visit.say("select some"))
    if confirming:
        write_off = bool(visit.text("write_off"))
        visit.client.confirm(*chosen, write_off=write_off, report_id=report_id, seconds=visit.seconds)
    else:
        visit.client.reject(*chosen, report_id=report_id, seconds=visit.seconds)
    return _revise(visit, report_id, "matches")


@screens.post("/reports/{report_id}/{part}/{place}/mark", "preparer", reports.invoice)
def mark(visit: Visit, report_id: str, part: str, place: str) -> Response:
    _, line = reports.line_at(visit, report_id, part, place)
    kind = cast(Any, visit.text("kind"))
    date = visit.text("date") if kind == "promised" else None
    visit.client.mark(
        line.key, kind, date=date, text=visit.text("text"), report_id=report_id, seconds=visit.seconds
    )
    return _revise(visit, report_id, "report")


@screens.post("/reports/{report_id}/{part}/{place}/pair", "preparer", reports.invoice)
def pair(visit: Visit, report_id: str, part: str, place: str) -> Response:
    _, line = reports.line_at(visit, report_id, part, place)
    visit.client.confirm(
        visit.text("money"),
        invoices=[line.key],
        write_off=bool(visit.text("write_off")),
        report_id=report_id,
        seconds=visit.seconds,
    )
    return _revise(visit, report_id, "report")


@screens.get("/corrections")
def list_corrections(visit: Visit) -> Response:
    made = visit.client.corrections()
    shown = window(visit, len(made))
    return render(visit, "corrections.html", corrections=shown.of(made), window=shown)


@screens.post("/corrections/{correction_id}/undo", "preparer", list_corrections)
def undo(visit: Visit, correction_id: str) -> Response:
    visit.client.undo_correction(correction_id)
    return redirect("/corrections", done="uncorrected")


def _revise(visit: Visit, report_id: str, then: str) -> Response:
    try:
        return follow(visit.service.start(visit.caller, visit.client.revision_order(report_id)), then)
    except BusyError:  # the correction stands, so this is no refusal of the form
        return redirect(f"/reports/{report_id}", done="corrected")
