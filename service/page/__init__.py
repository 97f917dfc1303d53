"""The accountant's page: screens rendered on the server, over the same calls, roles and limits as the API."""

from collections.abc import Awaitable
from typing import cast

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException

from ...errors import NotFoundError
from ..core import Service
from . import books, corrections, history, reminders, reports, runs, settings, signing_in
from .rendering import static_file
from .routing import Screen, endpoint
from .sessions import sign_in_link
from .visit import Visit

__all__ = ["SCREENS", "mount", "sign_in_link"]

SCREENS: list[Screen] = [
    screen
    # A report's lists take any name, so its corrections' screens come first.
    for module in (signing_in, runs, books, corrections, reports, reminders, settings, history)
    for screen in module.screens
]


def mount(app: FastAPI, service: Service) -> None:
    app.add_route("/static/{name}", static_file, include_in_schema=False)
    for screen in SCREENS:
        app.add_api_route(
            screen.path, endpoint(screen, service), methods=[screen.method], include_in_schema=False
        )
    for_programs, for_people = app.exception_handlers[HTTPException], endpoint(_LOST, service)

    async def unrouted(request: Request, error: Exception) -> Response:
        if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
            return await for_people(request)
        return await cast(Awaitable[Response], for_programs(request, error))

    app.add_exception_handler(HTTPException, unrouted)


def _lost(visit: Visit, **_: str) -> Response:
    raise NotFoundError(visit.say("no such page"))


_LOST = Screen("GET", "", None, _lost)
