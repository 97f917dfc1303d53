"""Every request passes here first, so no route can forget to authenticate or read a stranger's body."""

import time

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..errors import DuegraphError
from ..storage.limits import Limits
from .core import Service
from .identity import Caller
from .limits import check_size
from .problems import BusyError, TooLargeError, UnauthenticatedError, explainable, problem_of, status_of
from .telemetry import event, ms_since

_QUIET = ("/healthz", "/readyz")


def _is_guarded(scope: Scope) -> bool:
    """The API and MCP. The page signs its users in by itself."""
    return scope["path"].removeprefix(scope.get("root_path", "")).startswith(("/v1", "/mcp"))


def credential_in(headers: Headers) -> str:
    scheme, _, credential = headers.get("authorization", "").partition(" ")
    return credential.strip() if scheme.lower() == "bearer" else ""


def refusal(error: DuegraphError, headers: Headers) -> JSONResponse:
    status, language = status_of(error), headers.get("accept-language", "")[:2].lower()
    response = JSONResponse(problem_of(error, language), status)
    if isinstance(error, UnauthenticatedError):
        response.headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, BusyError) or status == 503:
        response.headers["Retry-After"] = str(getattr(error, "retry_after", 1))
    return response


class Gate:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, started = Headers(scope=scope), time.perf_counter()
        exchange = _Exchange(receive, send, private=_is_guarded(scope))
        try:
            limits = self._service.limiter.defaults
            if exchange.private:
                caller, limits = await run_in_threadpool(self._admit, credential_in(headers))
                scope.setdefault("state", {})["caller"] = caller
            is_upload = headers.get("content-type", "").lower().startswith("multipart/form-data")
            exchange.most = limits.upload_bytes if is_upload and _takes_files(scope) else limits.body_bytes
            check_size(int(headers.get("content-length", 0)), exchange.most)
            await self._app(scope, exchange.receive, exchange.send)
            if exchange.excess:
                raise exchange.excess
        except Exception as error:  # noqa: BLE001
            told, exchange.excess = explainable(exchange.excess or error), None
            if exchange.status is None:
                await refusal(told, headers)(scope, receive, exchange.send)
        finally:
            if scope["path"] not in _QUIET:
                _log(scope, exchange.status, started)
        return None

    def _admit(self, credential: str) -> tuple[Caller, Limits]:
        caller = self._service.admit(credential)
        return caller, self._service.limiter.of(caller.company)


def _takes_files(scope: Scope) -> bool:
    return not _is_guarded(scope) or scope["path"].endswith("/v1/imports")


class _Exchange:
    """Counts a body that came with no length, and notes the answer's status."""

    def __init__(self, receive: Receive, send: Send, private: bool) -> None:
        self._receive, self._send, self.private = receive, send, private
        self.most = self._size = 0
        self.status: int | None = None
        self.excess: TooLargeError | None = None

    async def receive(self) -> Message:
        message = await self._receive()
        self._size += len(message.get("body", b""))
        try:
            check_size(self._size, self.most)
        except TooLargeError as error:
            self.excess = error
            raise
        return message

    async def send(self, message: Message) -> None:
        if self.excess:  # the framework would call it a body that cannot be parsed
            return
        if message["type"] == "http.response.start":
            self.status = message["status"]
            if self.private:
                MutableHeaders(scope=message).update(
                    {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
                )
        await self._send(message)


def _log(scope: Scope, status: int | None, started: float) -> None:
    """The route's pattern, not the path: that may hold a sign-in token, and a query may hold a name."""
    state = scope.get("state", {})
    caller: Caller | None = state.get("caller")
    event(
        "request",
        method=scope["method"],
        route=getattr(scope.get("route"), "path", None),
        status=status,
        company=caller and caller.company.id,
        user=caller and caller.user,
        run_id=state.get("run_id"),
        ms=ms_since(started),
    )
