"""Every screen is entered here, so none can forget the session, the role, the CSRF token or the headers."""

import hmac
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response

from ...errors import DuegraphError, ForbiddenError, InputError
from ...storage.keys import Role
from ..core import Service
from ..limits import check_size
from ..problems import BusyError, UnauthenticatedError, explainable, status_of
from ..remedies import without_commands
from . import sessions
from .rendering import render
from .visit import LANGUAGE_COOKIE, Visit

# Takes the visit, and the path's parameters by name.
Handler = Callable[..., Response]

_MOST_FILES = 50
_MOST_FIELDS = 20_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Screen:
    method: Literal["GET", "POST"]
    path: str
    role: Role | None  # None: it needs no session
    handler: Handler
    form_at: Screen | None = None  # shown again, with the reason, if this refuses the form
    takes_files: bool = False


class Screens(list[Screen]):
    def get(self, path: str, role: Role | None = "viewer") -> Callable[[Handler], Screen]:
        return lambda handler: self._added(Screen("GET", path, role, handler))

    def post(
        self, path: str, role: Role | None, form_at: Screen | None = None, *, takes_files: bool = False
    ) -> Callable[[Handler], Screen]:
        return lambda handler: self._added(Screen("POST", path, role, handler, form_at, takes_files))

    def _added(self, screen: Screen) -> Screen:
        self.append(screen)
        return screen


def redirect(path: str, **query: str) -> Response:
    asked = urlencode({name: value for name, value in query.items() if value})
    return RedirectResponse(f"{path}?{asked}" if asked else path, 303)


def endpoint(screen: Screen, service: Service) -> Callable[[Request], Awaitable[Response]]:
    async def answer(request: Request) -> Response:
        visit = Visit(request, service)
        try:
            if screen.role:
                await run_in_threadpool(_admit, visit, screen.role, screen.takes_files)
            if screen.method == "POST":
                await _read_form(visit, screen.takes_files)
            response = await run_in_threadpool(_handle, screen, visit)
        except Exception as error:  # noqa: BLE001
            response = await run_in_threadpool(_refusal, visit, explainable(error))
        finally:
            await request.close()
        return _finished(response, visit)

    return answer


def _admit(visit: Visit, role: Role, takes_files: bool) -> None:
    """Before the body is read."""
    service, request = visit.service, visit.request
    if credential := sessions.credential_of(service.database, visit.token):
        visit.signed_in = request.state.caller = service.admit(credential)
    limits = service.limiter.of(visit.caller.require(role).company)
    size = int(request.headers.get("content-length", 0))
    check_size(size, limits.upload_bytes if takes_files else limits.body_bytes)


async def _read_form(visit: Visit, takes_files: bool) -> None:
    if visit.request.headers.get("sec-fetch-site", "same-origin") not in ("same-origin", "none"):
        raise ForbiddenError(visit.say("stale form"))
    # The service lets a multipart body be as large as an upload, which no other form needs.
    if not takes_files and visit.request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise InputError(visit.say("stale form"))
    try:
        form = await visit.request.form(max_files=_MOST_FILES, max_fields=_MOST_FIELDS)
    except HTTPException, ClientDisconnect:
        raise InputError(visit.say("bad form", _MOST_FILES)) from None
    if not hmac.compare_digest(str(form.get("csrf")).encode(errors="replace"), visit.csrf.encode()):
        raise ForbiddenError(visit.say("stale form"))
    visit.form = form


def _handle(screen: Screen, visit: Visit) -> Response:
    named = visit.request.path_params
    try:
        return screen.handler(visit, **named)
    except InputError as error:
        if screen.form_at is None:
            raise
        path = screen.form_at.path
        named = {name: value for name, value in named.items() if f"{{{name}}}" in path}
        visit.error, visit.here = without_commands(error.say(visit.language)), path.format_map(named)
        response = screen.form_at.handler(visit, **named)
        response.status_code = status_of(error)
        return response


def _refusal(visit: Visit, error: DuegraphError) -> Response:
    was_read = visit.request.method == "GET"
    if isinstance(error, UnauthenticatedError):
        return redirect("/sign-in", next=visit.link() if was_read and visit.link() != "/" else "")
    status = status_of(error)
    if status >= 500:  # the menu needs the database too
        visit.signed_in = None
    visit.error, visit.here = "", visit.here if was_read else "/"
    heading = visit.say(f"error {status}" if status in (403, 404) else "error")
    message = without_commands(error.say(visit.language))
    response = render(visit, "error.html", heading=heading, message=message)
    response.status_code = status
    if isinstance(error, BusyError):
        response.headers["Retry-After"] = str(error.retry_after)
    return response


def _finished(response: Response, visit: Visit) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    # A stranger gets a token too, for the sign-in form's CSRF check. Only sign-in's own screens give one,
    # since a post from another site comes without the cookie and must not replace it.
    if visit.token != visit.request.cookies.get(visit.cookie) and visit.here.startswith("/sign-in"):
        response.set_cookie(visit.cookie, visit.token, secure=visit.secure, httponly=True, samesite="lax")
    if visit.query("lang") == visit.language:
        response.set_cookie(LANGUAGE_COOKIE, visit.language, 365 * 86_400, secure=visit.secure, httponly=True)
    return response
