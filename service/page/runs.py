"""Asking, watching and answering."""

from typing import Any

from starlette.responses import Response

from ...errors import ConflictError, NotFoundError
from ...storage import book_summary
from ...storage.book_sql import reading
from ...storage.drafts import Draft, Drafts
from ...storage.runs import ACTIVE, WAITING, Run, Runs
from ...storage.steps import Step, steps_of
from ..problems import as_told
from .approval import approval_of
from .paging import newest
from .rendering import render
from .routing import Screens, redirect
from .visit import Visit, number

screens = Screens()

_RECENT = 5
_MOST_WAITING = 20


@screens.get("/")
def home(visit: Visit) -> Response:
    runs = Runs(visit.company)
    recent = runs.list(limit=_RECENT)
    # A run may have come back to an earlier revision, so the newest draft is only the second choice.
    saved = filter(None, (_draft(visit, run) for run in recent if run.report_id))
    latest = next(saved, None) or next(iter(Drafts(visit.company).list(limit=1)), None)
    return render(
        visit,
        "home.html",
        runs=recent,
        waiting=[run for status in WAITING for run in runs.list(limit=_MOST_WAITING, status=status)],
        draft=latest,
        no_books=latest is None and visit.imports and not _has_invoices(visit),
    )


@screens.get("/runs")
def list_runs(visit: Visit) -> Response:
    runs, before = newest(visit, Runs(visit.company).list, lambda run: run.id)
    return render(visit, "runs.html", runs=runs, before=before)


@screens.post("/runs", "preparer", home)
def ask(visit: Visit) -> Response:
    order = visit.client.order(visit.text("request"), language=visit.language)
    return follow(visit.service.start(visit.caller, order))


@screens.get("/runs/{run_id}")
def show(visit: Visit, run_id: str) -> Response:
    """With `then`, the run was only a means to a new revision, and that part of it is shown instead."""
    run = as_told(visit.service.pick_up(Runs(visit.company).get(run_id)))
    if run.status == "saved" and run.report_id and (then := visit.query("then")):
        part = "/matches" if then == "matches" else ""
        return redirect(f"/reports/{run.report_id}{part}", done="revised")
    progress = _progress(visit, run)
    approval = None if progress["active"] else approval_of(visit, run)
    return render(visit, "run.html", draft=_draft(visit, run), approval=approval, **progress)


@screens.get("/runs/{run_id}/steps")
def steps(visit: Visit, run_id: str) -> Response:
    """For the script. No content means that the run has stopped, and its whole screen has changed."""
    run = visit.service.pick_up(Runs(visit.company).get(run_id))
    return (
        render(visit, "steps.html", **_progress(visit, run)) if run.status in ACTIVE else Response(None, 204)
    )


@screens.post("/runs/{run_id}/answer", "preparer", show)
def answer(visit: Visit, run_id: str) -> Response:
    run = Runs(visit.company).get(run_id)
    if run.status != "needs_input" or run.question is None or run.waiting_on != visit.text("question"):
        raise ConflictError(visit.say("answered"))
    options = {at: option["id"] for at, option in enumerate(run.question["options"], 1)}
    text = options.get(number(visit.text("option")) or 0) or visit.text("answer")
    return follow(visit.service.answer(visit.caller, run_id, text))


@screens.post("/runs/{run_id}/cancel", "preparer", show)
def cancel(visit: Visit, run_id: str) -> Response:
    return follow(visit.service.cancel(visit.caller, run_id))


@screens.post("/runs/{run_id}/retry", "preparer", show)
def retry(visit: Visit, run_id: str) -> Response:
    return follow(visit.service.retry(visit.caller, run_id))


def follow(run: Run, then: str = "") -> Response:
    return redirect(f"/runs/{run.id}", then=then)


def _progress(visit: Visit, run: Run) -> dict[str, Any]:
    """Each step's last attempt. A node that ran several times in a row is one line."""
    shown: list[Step] = []
    for step in steps_of(visit.company, run.id):
        if shown and shown[-1].node == step.node:
            shown.pop()
        shown.append(step)
    return {"run": run, "steps": shown, "active": run.status in ACTIVE}


def _draft(visit: Visit, run: Run) -> Draft | None:
    try:
        return Drafts(visit.company).get(run.report_id or run.asked.get("delete", ""))
    except NotFoundError:  # not saved yet, or deleted since
        return None


def _has_invoices(visit: Visit) -> bool:
    with reading(visit.company) as sql:
        return bool(book_summary.load(sql).currencies)
