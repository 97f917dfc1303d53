"""serve, worker, mcp, keys and limits."""

import pkgutil
import re
import sys
from collections.abc import Generator
from contextlib import ExitStack, closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from typer import Argument, Option, Typer

from ..errors import InputError
from . import options as o
from .output import explained, print_json, print_table, say
from .process import set_up_for_serving
lazy from ..service import processes
lazy from ..service.core import Service
lazy from ..service.demo import open_demo
lazy from ..settings import Settings, read
lazy from ..storage.audit import login
lazy from ..storage.company import Company
lazy from ..storage.database import Database
lazy from ..storage.keys import HostUsers, Keys
lazy from ..storage.limits import CompanyLimits, default_limits

_EXTRA = ("dbos", "fastapi", "jwt", "mcp", "opentelemetry", "standardwebhooks", "uvicorn")

Ledger = Annotated[
    str | None,
    Option(
        "--ledger",
        metavar="MAP.toml|MODULE:OBJECT",
        description="Read all companies' books from your product.",
    ),
]
Host = Annotated[str, Option("--host", metavar="ADDRESS", description="0.0.0.0 listens on every interface.")]

keys = Typer(description="Create, list and revoke the service's API keys.", no_args_is_help=True)


def serve(
    host: Host = "127.0.0.1",
    port: Annotated[int, Option("--port", ge=0, le=65535, description="0 takes a free one.")] = 8000,
    ledger: Ledger = None,
    model: o.Model = None,
    today: o.Today = None,
    demo: Annotated[
        bool, Option("--demo", description="Serve generated books, and print a link to sign in.")
    ] = False,
    language: Annotated[Literal["en", "ja"], Option("--language", description="Of the demo's books.")] = "en",
    working: Annotated[
        bool, Option("--worker/--no-worker", description="Also advance runs in this process.")
    ] = True,
) -> None:
    """Serve the HTTP API, MCP and the accountant's page."""
    with explained(), ExitStack() as stack:
        if demo and ledger:
            raise InputError("Choose one source of books: the demo or a ledger.")
        url = None
        if demo and "database_url" not in read(Settings).model_fields_set:
            url = f"sqlite:///{stack.enter_context(TemporaryDirectory(prefix='duegraph-'))}/demo.db"
        service = stack.enter_context(_service(ledger, model, today, url))
        key, link = open_demo(service, language) if demo else ("", "")

        def ready(address: str) -> None:
            more = (
                f"\nSign in (once, within 15 minutes): {address}{link}\nDemo API key: {key}" if demo else ""
            )
            print(f"Listening on {address}{more}", flush=True)

        processes.serve(service, host, port, working, ready)


def worker(
    ledger: Ledger = None,
    model: o.Model = None,
    today: o.Today = None,
    host: Host = "127.0.0.1",
    port: Annotated[
        int | None, Option("--port", ge=0, le=65535, description="Answer /healthz and /readyz.")
    ] = None,
) -> None:
    """Advance the service's runs, start its schedules and send its webhooks."""
    with explained(), _service(ledger, model, today) as service:
        processes.work(service, host, port, lambda at: print(f"Working{at and f' on {at}'}", flush=True))


def mcp(ledger: Ledger = None, model: o.Model = None, today: o.Today = None) -> None:
    """Serve MCP on standard input and output, for the key in DUEGRAPH_API_KEY."""
    with explained(), _service(ledger, model, today) as service:
        processes.speak_mcp(service)


@keys.command()
def create(
    role: Annotated[
        Literal["viewer", "preparer", "approver"], Option("--role", description="What it may do.")
    ],
    name: Annotated[str, Option("--name", metavar="TEXT", description="Who or what it is for.")] = "",
    company: o.CompanyId = "default",
    json: o.Json = False,
) -> None:
    """Print a new key. Only its hash is kept, so it cannot be shown again."""
    with _company(company) as opened:
        key, secret = Keys(opened).create(role, name, login())
    if json:
        return print_json({**vars(key), "key": secret})
    say(f"Created {key.id}: {role} of {company}. The key cannot be shown again.", "dim", errors=True)
    return print(secret)


@keys.command("list")
def list_(company: o.CompanyId = "default", json: o.Json = False) -> None:
    """List the company's keys, without their secrets."""
    with _company(company) as opened:
        found = Keys(opened).list()
    if json:
        return print_json(found)
    rows = ((k.id, k.role, k.name, k.created_at.date(), k.revoked_at and k.revoked_at.date()) for k in found)
    return print_table(("Key", "Role", "Name", "Created", "Revoked"), rows, empty="No keys yet.")


@keys.command()
def revoke(
    which: Annotated[
        str, Argument(metavar="ID", description="A key's id, or jwt:SUB for one of the host's users.")
    ],
    company: Annotated[
        str | None, Option("--company", metavar="ID", description="Whose key or user it is.")
    ] = None,
) -> None:
    """Stop a key at once. The runs that it started cannot go on."""
    with _company("default" if company is None else company) as opened:
        if which.startswith("jwt:"):
            users, subject = HostUsers(opened), which.removeprefix("jwt:")
            if users.get(subject) is None:
                unseen = f"Company {opened.id!r} has seen no token of {which}."
                if company is None:
                    raise InputError(f"{unseen} Name the user's company with --company.")
                say(f"{unseen} Check both ids.", "yellow", errors=True)
            users.revoke(subject, login())
        else:
            Keys(opened).revoke(which.removeprefix("key:"), login())
    say(f"Revoked {which} in company {opened.id!r}.")


def limits(
    changes: Annotated[
        list[str] | None,
        Argument(
            metavar="[NAME=VALUE]...", description="Such as concurrent_runs=20. NAME= restores the default."
        ),
    ] = None,
    company: o.CompanyId = "default",
    json: o.Json = False,
) -> None:
    """Show or change how much of the service a company may use."""
    with _company(company) as opened:
        pairs = [change.partition("=") for change in changes or ()]
        if bad := [name for name, equals, _ in pairs if not equals]:
            raise InputError(f"Write a limit as NAME=VALUE, such as concurrent_runs=20, not {bad[0]!r}.")
        store = CompanyLimits(opened, default_limits())
        held = (
            store.change({name.replace("-", "_"): value for name, _, value in pairs})
            if pairs
            else store.get()
        )
    if json:
        return print_json(held.model_dump(mode="json"))
    rows = (
        (name, f"{getattr(held, name):,}", field.description)
        for name, field in type(held).model_fields.items()
    )
    return print_table(("Limit", "Value>", "Meaning"), rows)


@contextmanager
def _company(id: str) -> Generator[Company]:
    with explained(), closing(Database(read(Settings).database_url)) as database:
        yield Company(database, id)


@contextmanager
def _service(
    ledger: str | None, model: str | None, today: str | None, url: str | None = None
) -> Generator[Service]:
    set_up_for_serving()
    if not all(map(find_spec, _EXTRA)):
        raise InputError("This command needs duegraph's `service` extra: pip install '.[service]'.")
    with closing(
        Service(url, ledger=_ledger(ledger) if ledger else None, model=model, today=today)
    ) as service:
        service.client.order()  # a model that cannot work stops the start, and not every company's runs
        yield service


def _ledger(name: str) -> Any:
    if not re.fullmatch(r"[\w.]+:[\w.]+", name) or name.endswith(".toml"):
        return Path(name)
    sys.path.append(str(Path.cwd()))  # last, so that a user's graph.py or jwt.py shadows nothing of ours
    try:
        found = pkgutil.resolve_name(name)
        found = found() if callable(found) else found
    except (ImportError, AttributeError, TypeError) as error:
        raise InputError(f"Cannot load the ledger {name}: {error}.") from None
    if not hasattr(found, "source"):
        raise InputError(f"{name} is not a duegraph.Ledger, or a class or function that makes one.")
    return found
