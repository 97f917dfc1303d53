"""remind, delete and approve."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..errors import InputError
from . import options as o
from .output import explained, print_json, say
from .reviews import as_result, conclude
lazy from ..graph.client import Client
lazy from ..graph.result import Result
lazy from ..language.value_words import pick
lazy from ..reminders.decision import Choice, options_for
lazy from ..reminders.shapes import ApprovalShape
lazy from ..reminders.wording import from_text
lazy from .reminder_views import show_approval

Digest = Annotated[
    str | None,
    Option("--digest", metavar="DIGEST", description="Refuse unless the content is what you read."),
]
Key = Annotated[
    str | None, Option("--key", metavar="KEY", description="Repeating a key gives its first result.")
]
_EXIT = {"saved": 0, "sent": 0, "cancelled": 0, "failed": 1, "refused": 2}


def remind(
    report_id: Annotated[
        str, Argument(metavar="REPORT", description="A draft's id, or `latest`.")
    ] = "latest",
    ledger: o.LedgerMap = None,
    model: o.Model = None,
    key: Key = None,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """Prepare reminders for a draft's customers, from today's books. Nothing goes until it is approved."""
    with as_result(json), Client(company=company, today=today, ledger=ledger, model=model) as client:
        report(client, client.remind(o.report_id(client, report_id), key=key), json)


def delete(
    report_id: Annotated[
        str, Argument(metavar="REPORT", description="A draft's id, from `duegraph reports`.")
    ],
    key: Key = None,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """Ask to delete a draft. It stays until that is approved."""
    with as_result(json), Client(company=company, today=today) as client:
        report(client, client.delete(o.report_id(client, report_id), key=key), json)


def approve(
    run_id: o.RunId,
    yes: Annotated[bool, Option("--yes", description="Approve: send, delete, or retry what failed.")] = False,
    decline: Annotated[bool, Option("--decline", description="Send or delete nothing.")] = False,
    drop: Annotated[
        list[int] | None, Option("--drop", metavar="N", description="Leave this mail out.")
    ] = None,
    edit: Annotated[
        list[str] | None,
        Option("--edit", metavar="N=FILE", description="New text: the subject, then the body."),
    ] = None,
    digest: Digest = None,
    show: Annotated[
        int | None, Option("--show", metavar="N", ge=1, description="Print just this text.")
    ] = None,
    offset: Annotated[int, Option("--offset", ge=0, description="Skip so many.")] = 0,
    limit: Annotated[int | None, Option("--limit", ge=1, description="Show only so many.")] = None,
    ledger: o.LedgerMap = None,
    language: o.Lang = None,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """Read what a run wants to send or delete, and decide. Without --yes or --decline, nothing is done."""
    with as_result(json, language or "en"), Client(company=company, today=today, ledger=ledger) as client:
        if yes and decline:
            raise InputError("Give --yes or --decline, not both.")
        if show:
            return _print_text(client, run_id, show)
        edits = dict(map(_edit, edit or ()))
        view = client.approval(run_id, offset=offset, limit=1 if yes or decline else limit, language=language)
        agree, refuse = options_for(view["waiting_for"] or "")
        choice = agree if yes else refuse if decline else None
        if choice is None:
            asks = not json and _at_terminal() and not offset and view["next"] is None
            if (drop or edits) and not asks:
                raise InputError("--drop and --edit go with --yes.")
            if json:
                print_json(view)
            else:
                show_approval(client, view, texts=True, hints=not asks)
            if not (asks and (choice := _prompt(view, drop or [], list(edits)))):
                raise Exit(_EXIT.get(view["status"], 3))
        run = client.decide(run_id, choice, digest=digest or view["digest"], drop=drop or (), edits=edits)
        return report(client, client.finish(run), json)


def letters(
    run_id: o.RunId,
    out: Annotated[
        Path | None, Option("--out", metavar="FILE", description="The .html file to write.")
    ] = None,
    posted: Annotated[bool, Option("--posted", description="Record that the letters were posted.")] = False,
    only: Annotated[list[int] | None, Option("--only", metavar="N", description="Just this letter.")] = None,
    ledger: o.LedgerMap = None,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """Print the reminders of customers who have no email address."""
    with explained(), Client(company=company, today=today, ledger=ledger) as client:
        if not (out or posted) or (out and out.suffix.lower() not in (".html", ".htm")):
            raise InputError("Give --out FILE.html to write the letters, or --posted once they have gone.")
        if out:
            page = client.letters(run_id, only or ())
            try:
                out.write_text(page, encoding="utf-8")
            except OSError as error:
                raise InputError(f"Cannot write {out}: {error.strerror}.") from None
        count = client.letters_posted(run_id, only or ()) if posted else 0
    if json:
        return print_json({"path": out and str(out), "posted": count})
    if out:
        say(f"Written to {out}")
    if posted:
        say(f"Letters recorded as posted: {count:,}")
    return None


def report(client: Client, result: Result, json: bool) -> None:
    """Shows where the reminders or the deletion now stand, and exits."""
    if json or result.status not in ("needs_approval", "saved", "sent"):
        return conclude(client, lambda: result, None, json)
    show_approval(client, client.approval(result.run_id or ""), texts=False, hints=True)
    raise Exit(_EXIT.get(result.status, 3))


def text_of(path: Path) -> dict[str, str]:
    """A subject and a body, from a file."""
    try:
        template = from_text(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"Save {path} as UTF-8.", f"{path} はUTF-8で保存してください。") from None
    return {"subject": template.subject, "body": template.body}


def _edit(option: str) -> tuple[int, dict[str, str]]:
    number, _, path = option.partition("=")
    if not (number.isdecimal() and path):
        raise InputError(f"--edit takes N=FILE, such as 3=mail.txt, not {option!r}.")
    return int(number), text_of(Path(path))


def _print_text(client: Client, run_id: str, number: int) -> None:
    for mail in client.approval(run_id, offset=number - 1, limit=1)["mails"]:
        return say(f"{mail['subject']}\n\n{mail['body']}")
    raise InputError(f"This run has no mail number {number}.")


def _at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def _prompt(view: ApprovalShape, dropped: list[int], edited: list[int]) -> Choice | None:
    """Anything but an option's own id decides nothing."""
    if view["waiting_for"] is None:
        return None
    language, options = view["language"], options_for(view["waiting_for"])
    for numbers, label in ((dropped, ("Dropped", "除外")), (edited, ("Edited", "編集"))):
        if numbers:
            say(f"{pick(label, language)}: {', '.join(map(str, numbers))}")
    words = ("Type {} or {} (Enter: later)> ", "{} か {} を入力（Enterで後回し）> ")
    try:
        answer = input(pick(words, language).format(*options)).strip()
    except EOFError:
        answer = ""
    if answer not in options:
        say(
            pick(
                ("Nothing was done. The run is still waiting.", "何も実行していません。承認待ちのままです。"),
                language,
            )
        )
    return next((option for option in options if option == answer), None)
