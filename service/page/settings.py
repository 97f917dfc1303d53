"""The company's settings, and the wording of its reminders."""

from typing import Any, cast

from starlette.responses import Response

from ...errors import InputError
from ...language.page_words import SETTINGS
from ...language.value_words import pick
from ...receivables.policy import Language, Policy
from .rendering import render
from .routing import Screens, redirect
from .visit import Visit

screens = Screens()

_GROUPS = {
    "company": ("name", "language", "time_zone", "currency", "fiscal_year_start"),
    "aging": ("bucket_edges", "bucket_unit", "grace_days", "holiday_shift", "holiday_country"),
    "matching": ("fee_ceilings", "own_names", "reminder_gap_days"),
}
_CHOICES = {
    "language": ("", "ja", "en"),
    "bucket_unit": ("days", "months"),
    "holiday_shift": ("none", "forward", "back"),
}


@screens.get("/settings")
def show(visit: Visit) -> Response:
    supplied = visit.caller.supplied()
    fields = {name: _field(visit, name, as_typed(value)) for name, value in visit.company.policy(supplied)}
    for name in supplied:
        fields[name] |= {"hint": visit.say("supplied"), "disabled": True}
    groups = {key: [fields[name] for name in names] for key, names in _GROUPS.items()}
    return render(visit, "settings.html", groups=groups)


@screens.post("/settings", "approver", show)
def change(visit: Visit) -> Response:
    changes: dict[str, str | None] = {}
    for name, was in visit.policy:
        if name not in visit.form or (text := visit.text(name).strip()) == as_typed(was):
            continue
        changes[name] = None if not text and Policy.model_fields[name].default is None else text
        try:
            visit.policy.changed(changes)
        except InputError:
            field = _field(visit, name, text[:60])
            raise InputError(visit.say("bad setting", **field)) from None
    if changes:
        visit.service.configure(visit.caller, changes)
    return redirect("/settings", done="saved")


@screens.get("/settings/templates")
def templates(visit: Visit) -> Response:
    return render(visit, "templates.html", **visit.client.templates())


@screens.post("/settings/templates/{language}", "approver", templates)
def change_template(visit: Visit, language: str) -> Response:
    which = cast(Language, language)
    if visit.text("reset"):
        visit.client.reset_template(which)
    else:
        visit.client.set_template(which, visit.text(f"subject-{language}"), visit.text(f"body-{language}"))
    return redirect("/settings/templates", done="saved")


@screens.post("/settings/sender", "approver", templates)
def change_sender(visit: Visit) -> Response:
    visit.client.set_sender(visit.text("sender"))
    return redirect("/settings/templates", done="saved")


def _field(visit: Visit, name: str, value: str) -> dict[str, Any]:
    label, hint = (pick(pair, visit.language) for pair in SETTINGS[name])
    choices = [(id, visit.say(f"choice {id}" if id else "automatic")) for id in _CHOICES.get(name, ())]
    return {"name": name, "label": label, "value": value, "hint": hint, "choices": choices or None}


def as_typed(value: Any) -> str:
    """A setting's value as a person would type it."""
    if isinstance(value, dict):
        return ",".join(f"{key}:{each}" for key, each in cast(dict[str, Any], value).items())
    if isinstance(value, list | tuple):
        return ",".join(map(str, cast(list[Any], value)))
    return "" if value is None else str(value)
