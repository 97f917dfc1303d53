"""Deciding on reminders, printing letters, and the outbox."""

from functools import partial
from typing import cast, get_args

from starlette.responses import HTMLResponse, Response

from ...errors import InputError
from ...graph.approvals import Resolution
from ...reminders.decision import Choice
from ...reminders.letters import content_security_policy
from ...storage.runs import Runs
from . import runs
from .approval import changes_in
from .paging import ROWS, newest
from .rendering import render
from .routing import Screens, redirect
from .visit import Visit

screens = Screens()


@screens.post("/runs/{run_id}/approval", "approver", runs.show)
def decide(visit: Visit, run_id: str) -> Response:
    """Without a choice, it only turns the page or opens a mail for editing."""
    choice = visit.text("choice")
    if not choice:
        visit.here = f"/runs/{run_id}"
        return runs.show.handler(visit, run_id)
    visit.service.answerable(visit.caller, run_id)
    if choice not in get_args(Choice):
        raise InputError(visit.say("stale form"))
    changes = vars(changes_in(visit)) if choice == "approve" else {}
    run = visit.client.decide(run_id, cast(Choice, choice), digest=visit.text("digest"), **changes)
    return runs.follow(visit.service.queue(run))


@screens.get("/runs/{run_id}/letters")
def letters(visit: Visit, run_id: str) -> Response:
    page = visit.client.letters(run_id, language=visit.language)
    return HTMLResponse(page, headers={"Content-Security-Policy": content_security_policy()})


@screens.post("/runs/{run_id}/letters", "approver", runs.show)
def letters_posted(visit: Visit, run_id: str) -> Response:
    visit.client.letters_posted(run_id)
    return redirect(f"/runs/{run_id}", done="posted")


@screens.get("/reminders")
def outbox(visit: Visit) -> Response:
    read = partial(visit.client.outbox, language=visit.language)
    messages, before = newest(visit, read, lambda message: message["id"])
    return render(
        visit,
        "outbox.html",
        waiting=Runs(visit.company).list(limit=ROWS, status="needs_approval"),
        unknown=read(limit=ROWS, status="unknown"),
        messages=messages,
        before=before,
    )


@screens.get("/reminders/{message_id}")
def message(visit: Visit, message_id: str) -> Response:
    return render(visit, "message.html", message=visit.client.message(message_id, visit.language))


@screens.post("/reminders/{message_id}", "approver", message)
def resolve(visit: Visit, message_id: str) -> Response:
    visit.service.answerable(visit.caller, visit.client.message(message_id)["run_id"])
    resolution = cast(Resolution, visit.text("resolution"))
    run = visit.service.queue(visit.client.decide_message(message_id, resolution))
    return runs.follow(run) if resolution == "again" else redirect("/reminders", done="resolved")
