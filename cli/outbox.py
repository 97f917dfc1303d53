"""outbox, templates and audit."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ..errors import InputError
from . import options as o
from .approvals import report, text_of
from .output import explained, print_json, print_table, say
from .reviews import as_result
lazy from ..graph.client import Client
lazy from ..reminders.shapes import EventShape
lazy from .reminder_views import show_mail

Status = Literal["queued", "sending", "sent", "unknown", "failed", "withheld", "dropped", "cancelled"]


def outbox(
    message_id: Annotated[
        str | None, Argument(metavar="MESSAGE", description="Show or resolve this one.")
    ] = None,
    resolve: Annotated[
        Literal["sent", "again", "not_sent"] | None,
        Option(description="For an unknown outcome: it was sent, send it again, or it was not sent."),
    ] = None,
    status: Annotated[
        Status | None, Option(metavar="STATUS", description="Such as unknown or failed.")
    ] = None,
    run_id: Annotated[str | None, Option("--run", metavar="RUN", description="Only this run's.")] = None,
    ledger: o.LedgerMap = None,
    language: o.Lang = None,
    company: o.CompanyId = "default",
    limit: o.Limit = None,
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """List approved reminders and what became of each, newest first."""
    with as_result(json and bool(resolve)), Client(company=company, today=today, ledger=ledger) as client:
        language = language or client.settings().language or "en"
        if resolve:
            if message_id is None:
                raise InputError("--resolve needs a message's id, from `duegraph outbox`.")
            return report(client, client.resolve(message_id, resolve), json)
        if message_id:
            message = client.message(message_id, language)
            if json:
                return print_json(message)
            show_mail(message, message["id"])
            return say(": ".join(filter(None, (message["status_text"], message["reason_text"]))), "bold")
        rows = client.outbox(limit=limit, status=status, run_id=run_id, language=language)
    if json:
        return print_json(rows)
    cells = (
        (
            "\n".join(filter(None, (row["id"], row["tried_at"] and f"{_minute(row['tried_at'])} UTC"))),
            "\n".join((row["customer"], *row["to"])),
            "\n".join(filter(None, (row["status_text"], row["reason_text"]))),
        )
        for row in rows
    )
    return print_table(("Message", "To", "Outcome"), cells, empty="No messages.")


def templates(
    language: Annotated[Literal["en", "ja"] | None, Argument(description="Print or change this one.")] = None,
    file: Annotated[
        Path | None, Option("--set", metavar="FILE", description="New wording: the subject, then the body.")
    ] = None,
    reset: Annotated[bool, Option("--reset", description="Go back to the standard wording.")] = False,
    sender: Annotated[
        str | None, Option("--sender", metavar="ADDRESS", description="Where reminders come from.")
    ] = None,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """Show or change the reminders' wording and sender."""
    with explained(), Client(company=company, today=today) as client:
        if (file or reset) and (language is None or (file and reset)):
            raise InputError(
                "Name the language, and either --set FILE or --reset: templates ja --set ja.txt."
            )
        if language and file:
            client.set_template(language, **text_of(file))
        elif language and reset:
            client.reset_template(language)
        found = client.templates() if sender is None else client.set_sender(sender)
    if json:
        return print_json(found)
    if language:
        return say(f"{found['templates'][language]['subject']}\n\n{found['templates'][language]['body']}")
    rows = [
        (name, "edited" if t["edited"] else "standard", t["subject"])
        for name, t in found["templates"].items()
    ]
    print_table(("Template", "Wording", "Subject"), rows)
    say(f"\nPlaceholders: {' '.join(f'{{{name}}}' for name in found['placeholders'])}")
    return say(f"Sender: {found['sender'] or 'not set'}")


def audit(
    company: o.CompanyId = "default", limit: o.Limit = None, today: o.Today = None, json: o.Json = False
) -> None:
    """Show who asked, corrected, approved and sent what, newest first."""
    with explained(), Client(company=company, today=today) as client:
        events = client.audit(limit=limit)
    if json:
        return print_json(events)
    cells = ((_minute(e["at"]), e["who"], e["action"], _about(e)) for e in events)
    return print_table(("When (UTC)", "Who", "Did", "To"), cells, empty="Nothing has happened yet.")


def _minute(moment: str) -> str:
    return moment[:16].replace("T", " ")


def _about(event: EventShape) -> str:
    told = ("request", "summary", "customer", "reason", "resolution", "language")
    words = ", ".join(str(event["detail"][name]) for name in told if event["detail"].get(name))
    return f"{event['subject']}\n{words}".strip()
