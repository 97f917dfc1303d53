"""The web application."""

from importlib.metadata import version
from typing import TypedDict

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from mcp.server.transport_security import TransportSecuritySettings
from sqlalchemy import literal, select
from starlette.exceptions import HTTPException

from ..errors import InputError
from .api import automation, books, company, corrections, reminders, reports, runs
from .core import Service
from .gate import Gate, refusal
from .page import mount
from .problems import Problem, UnavailableError
from .tools import create_server


class Health(TypedDict):
    status: str


def create_app(service: Service) -> FastAPI:
    tools = create_server(service)
    # No sessions, so any server can take any call. The Host check guards servers that ask for no credential.
    over_http = tools.streamable_http_app(
        stateless_http=True,
        json_response=True,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    app = FastAPI(
        lifespan=lambda app: tools.session_manager.run(),
        routes=list(over_http.routes),
        title="duegraph",
        version=version("duegraph"),
        summary="The overdue-invoice review. The company comes only from the credential.",
        docs_url=None,  # these two pages load scripts from other sites
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={RequestValidationError: _invalid, HTTPException: _unrouted},
        # Its spans would hold paths, queries and errors' words: sign-in tokens and customers' names.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.service = service
    app.add_middleware(Gate, service=service)
    for module in (runs, reports, books, corrections, reminders, automation, company):
        app.include_router(module.routes)
    add_probes(app, service)
    mount(app, service)
    return app


def add_probes(app: FastAPI, service: Service) -> None:
    async def health() -> Health:
        """The process is alive."""
        return {"status": "ok"}

    def readiness() -> Health:
        """The database answers, and the process is not shutting down."""
        if service.stopping.is_set():
            raise UnavailableError("The server is shutting down.")
        with service.database.read() as connection:
            connection.execute(select(literal(1)))
        return {"status": "ok"}

    app.get("/healthz", tags=["health"])(health)
    app.get("/readyz", tags=["health"], responses={503: {"model": Problem}})(readiness)


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    said = f"{'.'.join(map(str, first['loc']))}: {first['msg'].rstrip('.')}."
    if first["type"] == "json_invalid":
        said = f"The body is not JSON, at character {first['loc'][-1]}."
    elif isinstance(error.body, bytes):  # it was not parsed
        said = "Send the body as JSON, with `Content-Type: application/json`."
    return refusal(InputError(said), request.headers)


async def _unrouted(request: Request, error: HTTPException) -> Response:
    code = {404: "not_found", 405: "wrong_method"}.get(error.status_code, "bad_input")
    said = error.detail if code == "bad_input" else f"{error.detail}. /openapi.json lists the routes."
    return JSONResponse({"error": said, "code": code}, error.status_code, error.headers)
