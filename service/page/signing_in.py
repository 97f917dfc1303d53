"""Signing in and out."""

import re

from starlette.responses import Response

from ..problems import UnauthenticatedError
from . import sessions
from .rendering import render
from .routing import Screens, redirect
from .visit import Visit

screens = Screens()


@screens.get("/sign-in", role=None)
def form(visit: Visit) -> Response:
    return render(visit, "sign_in.html")


@screens.post("/sign-in", None, form)
def sign_in(visit: Visit) -> Response:
    return _begin(visit, visit.text("credential").strip())


@screens.get("/sign-in/{token}", role=None)
def follow_link(visit: Visit, token: str) -> Response:
    if credential := sessions.end(visit.service.database, token, is_link=True):
        return _begin(visit, credential)
    if sessions.credential_of(visit.service.database, visit.token):
        return redirect("/")
    return redirect("/sign-in", done="spent-link")


@screens.post("/sign-out", None)
def sign_out(visit: Visit) -> Response:
    sessions.end(visit.service.database, visit.token)
    return redirect("/sign-in", done="signed-out")


def _begin(visit: Visit, credential: str) -> Response:
    """Under a new token, so that one planted beforehand is worth nothing."""
    try:
        caller = visit.service.admit(credential)
    except UnauthenticatedError:
        raise UnauthenticatedError(visit.say("bad credential")) from None
    sessions.end(visit.service.database, visit.token)
    visit.token = sessions.begin(caller.company, credential)
    onward = visit.query("next")
    return redirect(onward if re.fullmatch(r"/[a-z][!-~]*", onward) else "/")
