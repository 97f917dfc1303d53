"""The accountant's page: screens rendered on the server, over the same calls, roles and limits as the API."""

from fastapi import FastAPI

from ..core import Service
from . import books, corrections, history, reminders, reports, runs, settings, signing_in
from .rendering import static_file
from .routing import Screen, endpoint
from .sessions import sign_in_link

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
