"""The replies of a model that never errs, made from what the evidence is known to mean."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from ..judgment.dockets import Kind
from ..judgment.task import as_json

Json = dict[str, Any]
_QUOTED = 24  # characters: "a few exact words"


class Reading(NamedTuple):
    kind: Kind
    words: str = ""  # to quote, such as those for a promise's day
    date: dt.date | None = None


class Shown(NamedTuple):
    """One invoice as the judge's prompt has it."""

    id: int
    number: str | None  # not given for one that has only notes of its own
    notes: list[str]  # oldest first
    money: list[str]  # ids


def shown_in(prompt: Json) -> Iterator[Shown]:
    yield from (Shown(int(id), None, notes, []) for id, notes in prompt.get("notes", {}).items())
    for case in prompt.get("cases", ()):
        texts = {note["id"]: note["text"] for note in case.get("notes", ())}
        for invoice in case["invoices"]:
            own: list[str] = invoice["evidence"]
            notes, money = [texts[id] for id in own if id in texts], [id for id in own if id not in texts]
            yield Shown(invoice["id"], invoice["number"], notes, money)


def right_verdicts(prompt: Json, meaning: Callable[[Shown], Reading]) -> str:
    return written((invoice, meaning(invoice)) for invoice in shown_in(prompt))


def written(verdicts: Iterable[tuple[Shown, Reading]]) -> str:
    reply: dict[str, list[str | int]] = defaultdict(list)
    for invoice, (kind, words, _) in verdicts:
        if kind == "paid":
            reply[kind].append(f"{invoice.id} {words or ' '.join(invoice.money)}")
        elif kind in ("disputed", "promised"):
            reply[kind].append(f"{invoice.id} {words or ''.join(invoice.notes[-1:])[:_QUOTED]}")
        else:
            reply[kind].append(invoice.id)
    return as_json(reply)
