"""The service as a process: `serve`, `worker` and `mcp`."""

import gc
import signal
import socket
from collections.abc import Callable, Generator
from contextlib import closing, contextmanager
from types import FrameType
from typing import override

import uvicorn
from fastapi import FastAPI

from ..errors import InputError
from . import telemetry
from .app import add_probes, create_app
from .core import Service
from .gate import Gate
from .tools import create_server
from .worker import Worker


def serve(service: Service, host: str, port: int, working: bool, ready: Callable[[str], None]) -> None:
    """Until SIGTERM or Ctrl-C. `ready` is given the address once requests are taken."""
    with closing(_listen(host, port)) as listener, _running(service, working):
        _Server(create_app(service), service, listener, ready).run([listener])


def work(service: Service, host: str, port: int | None, ready: Callable[[str], None]) -> None:
    """With a port, it also answers the health and readiness probes."""
    if port is None:
        with _running(service, working=True):
            ready("")
            service.stopping.wait()
        return
    app = FastAPI(openapi_url=None)
    app.add_middleware(Gate, service=service)
    add_probes(app, service)
    with closing(_listen(host, port)) as listener, _running(service, working=True):
        _Server(app, service, listener, ready).run([listener])


def speak_mcp(service: Service) -> None:
    """On standard input and output, for one key. It advances that caller's runs itself, and nobody else's."""
    if service.settings.api_key is None:
        raise InputError("Set DUEGRAPH_API_KEY to a key from `duegraph keys create --role preparer`.")
    credential = service.settings.api_key.get_secret_value()
    service.authenticate(credential)
    telemetry.set_up(service.settings.log_level)
    try:
        create_server(service, credential).run("stdio")
    finally:
        service.control.request_drain()


@contextmanager
def _running(service: Service, working: bool) -> Generator[None]:
    telemetry.set_up(service.settings.log_level)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda number, frame: service.stopping.set())
    with closing(Worker(service, working=working)):
        gc.freeze()  # what was imported stays, so no collection need look at it again
        telemetry.event("started", worker=working)
        yield
        telemetry.event("draining")
    telemetry.event("stopped")


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Try another --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener


class _Server(uvicorn.Server):
    def __init__(
        self, app: FastAPI, service: Service, listener: socket.socket, ready: Callable[[str], None]
    ) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                log_config=None,
                access_log=False,
                server_header=False,
                ws="none",
                timeout_keep_alive=75,  # longer than a load balancer keeps an idle connection
                timeout_graceful_shutdown=service.settings.drain_seconds,
            )
        )
        host, port = listener.getsockname()[:2]
        self._service, self._ready = service, ready
        self._address = f"http://{f'[{host}]' if ':' in host else host}:{port}"

    @override
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self.should_exit |= self._service.stopping.is_set()
        if self.started:
            self._ready(self._address)

    @override
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._service.stopping.set()  # ends the streams and waits that would hold the shutdown up
        super().handle_exit(sig, frame)
