"""Templates and static files."""

import re
from functools import cache, partial
from hashlib import sha256
from importlib.resources import files
from pathlib import PurePath
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from ...language import reminder_words, report_words
from ...language.label_words import DECIDERS, KINDS, SOURCES
from ...language.value_words import pick
from ...reports import page as report_page
from ...reports.text import plain
from .reasons import reason_in_words
from .visit import Visit

_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def render(visit: Visit, template: str, **values: Any) -> Response:
    language = visit.language
    vocabulary = {
        name: {code: pick(pair, language) for code, pair in pairs.items()}
        for name, pairs in (("kinds", KINDS), ("sources", SOURCES), ("deciders", DECIDERS))
    }
    label = partial(report_words.label, language=language)
    page = _environment().get_template(template)
    return HTMLResponse(page.render(vocabulary, visit=visit, t=visit.say, label=label, **values))


async def static_file(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _static():
        return Response(status_code=404)
    # Its address has the digest of its content, so a browser may keep it for good.
    is_current = request.query_params.get("v") == _version(name)
    headers = {
        "Cache-Control": "max-age=31536000, immutable" if is_current else "no-cache",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(_static()[name], headers=headers, media_type=_TYPES[PurePath(name).suffix])


@cache
def _static() -> dict[str, bytes]:
    own = {file.name: file.read_bytes() for file in (files("duegraph.service.page") / "static").iterdir()}
    return own | {"report.css": report_page.stylesheet().encode()}


@cache
def _version(name: str) -> str:
    return sha256(_static()[name]).hexdigest()[:12]


def _asset(name: str) -> str:
    return f"/static/{name}?v={_version(name)}"


def _shown(value: object) -> object:
    """Escaping stops markup, but not a control character that would reverse the amount beside a name."""
    if type(value) is not str or value.isprintable():
        return value
    return re.sub(r"[^\t\r\n]+", lambda part: plain(part[0]), value)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader("duegraph.service.page"), report_page.loader()]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    shared: dict[str, Any] = {
        "words": report_words,
        "reminder_words": reminder_words,
        "asset": _asset,
        "reason_in_words": reason_in_words,
        "section": "",
    }
    environment.globals.update(shared)
    environment.filters["figure"] = "{:,}".format
    return environment
