"""Logs and spans. They hold ids, names of steps and timings: never a credential or words from the books."""

import logging
import os
import time
import traceback
from collections.abc import Generator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, override

import msgspec
from langgraph.errors import GraphBubbleUp
from opentelemetry import trace
lazy from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
lazy from opentelemetry.sdk.resources import Resource
lazy from opentelemetry.sdk.trace import TracerProvider
lazy from opentelemetry.sdk.trace.export import BatchSpanProcessor

log = logging.getLogger("duegraph")
_tracer = trace.get_tracer("duegraph")


def event(name: str, level: int = logging.INFO, /, **fields: object) -> None:
    log.log(level, name, extra={"fields": fields})


class JsonLines(logging.Formatter):
    @override
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "event": record.getMessage().encode(errors="replace").decode(),
            **getattr(record, "fields", {}),
        }
        if (span := trace.get_current_span().get_span_context()).is_valid:
            line["trace_id"] = trace.format_trace_id(span.trace_id)
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's message may quote a note or a password, so only its kind and place are kept.
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        return msgspec.json.encode(line).decode()


def set_up(level: str) -> None:
    """JSON lines on standard error, and spans to the collector that the standard variables name."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    # Libraries say more than is safe at their lower levels, such as whole URLs.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    log.setLevel(level.upper())
    logging.getLogger("dbos").handlers = [handler]
    logging.getLogger("dbos").propagate = False
    logging.getLogger("dbos").setLevel(logging.WARNING)
    if os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT") or os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"):
        name = os.environ.get("OTEL_SERVICE_NAME", "duegraph")
        provider = TracerProvider(resource=Resource.create({"service.name": name}))
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        trace.set_tracer_provider(provider)


@contextmanager
def span(name: str, company: str, run_id: str) -> Generator[trace.Span]:
    attributes = {"duegraph.company": company, "duegraph.run_id": run_id}
    with _tracer.start_as_current_span(
        name, attributes=attributes, record_exception=False, set_status_on_exception=False
    ) as current:
        try:
            yield current
        except GraphBubbleUp:  # waiting for a person is no failure
            raise
        except Exception as error:
            current.set_status(trace.StatusCode.ERROR)
            current.set_attribute("error.type", type(error).__name__)
            raise


@contextmanager
def around_node(company: str, run_id: str, node: str) -> Generator[None]:
    started = time.perf_counter()
    with span(f"node {node}", company, run_id):
        try:
            yield
        finally:
            event("step", logging.DEBUG, company=company, run_id=run_id, node=node, ms=ms_since(started))


def ms_since(started: float) -> float:
    return round((time.perf_counter() - started) * 1000, 1)
