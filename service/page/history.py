"""The audit trail."""

from contextlib import suppress
from typing import Any

from starlette.responses import Response

from ...errors import NotFoundError
from ...language.page_words import EVENTS, SETTINGS
from ...language.value_words import pick
from ...reminders.shapes import EventShape
from ...storage.runs import Runs
from .paging import newest
from .rendering import render
from .routing import Screens
from .settings import as_typed
from .visit import Visit

screens = Screens()

_PATHS = {"run": "/runs/{}", "msg": "/reminders/{}", "cor": "/corrections"}


@screens.get("/audit")
def trail(visit: Visit) -> Response:
    events, before = newest(visit, visit.client.audit, lambda event: event["id"])
    return render(visit, "audit.html", events=[_told(visit, event) for event in events], before=before)


def _told(visit: Visit, event: EventShape) -> dict[str, str]:
    action, subject = event["action"], event["subject"]
    detail = " · ".join(filter(None, _details(visit, event["detail"])))
    if not detail and subject.startswith("run_"):
        with suppress(NotFoundError):
            detail = visit.title(Runs(visit.company).get(subject))
    return {
        "at": event["at"],
        "who": event["who"],
        "action": pick(EVENTS.get(action, (action, action)), visit.language),
        "path": _PATHS.get(subject.partition("_")[0], "").format(subject),
        "detail": detail,
    }


def _details(visit: Visit, detail: dict[str, Any]) -> list[str]:
    told = [visit.say(f"kind {detail['kind']}")] if "summary" in detail and "kind" in detail else []
    told += [detail.get(name, "") for name in ("request", "summary", "customer", "name", "as_of")]
    told += [*detail.get("recipients", ()), *list(detail.get("new", {}).values())[:1]]
    if "mails" in detail:
        told.append(visit.say("mail count", detail["mails"]))
    if "role" in detail:
        told.append(visit.say(f"role {detail['role']}"))
    if "resolution" in detail:
        told.append(visit.say(f"resolve {detail['resolution']}"))
    changes = detail.get("changes", {}).items()
    return told + [f"{pick(SETTINGS[name][0], visit.language)}: {as_typed(value)}" for name, value in changes]
