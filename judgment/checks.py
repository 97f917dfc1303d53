"""Checking a judge's answers. Nothing that it says stands until code has found it in the evidence."""

import re
from collections import defaultdict
from datetime import date
from typing import NamedTuple

from ..language.tokens import fold
from ..receivables.findings import Doubt
from ..receivables.policy import Policy
from ..receivables.report import Evidence
from .cover import uncovered
from .dockets import KINDS, READINGS, Docket, Kind, Ruling
from .promises import days_named, days_named_whenever
from .prompt import Answers, Exhibit

_SHORTEST_QUOTE = 2


class Checked(NamedTuple):
    """Both are by the invoice's id in the prompt."""

    rulings: dict[int, Ruling]
    problems: dict[int, str]


class _WrongError(Exception):
    pass


def check(
    exhibit: Exhibit, answers: Answers, policy: Policy, standing: dict[int, Ruling] | None = None
) -> Checked:
    """Every invoice that is not in `standing` gets a ruling or a problem."""
    standing = standing or {}
    given = _by_invoice(answers)
    rulings: dict[int, Ruling] = {}
    problems: dict[int, str] = {}
    for invoice in (invoice for invoice in exhibit.invoices if invoice not in standing):
        try:
            rulings[invoice] = _ruling(exhibit, invoice, given[invoice])
        except _WrongError as wrong:
            problems[invoice] = str(wrong)
    for invoice, problem in _money_problems(exhibit, standing | rulings, policy).items():
        if rulings.pop(invoice, None):
            problems[invoice] = problem
    return Checked(standing | rulings, problems)


def _by_invoice(answers: Answers) -> dict[int, set[tuple[Kind, str]]]:
    given: dict[int, set[tuple[Kind, str]]] = defaultdict(set)
    for kind in KINDS:
        for entry in getattr(answers, kind):
            if line := re.fullmatch(r"(?s)\s*([0-9]{1,6}(?:,[0-9]{1,6})*)(?:[\s:]+(.*))?", str(entry)):
                for invoice in line[1].split(","):
                    given[int(invoice)].add((kind, line[2] or ""))
    return given


def _ruling(exhibit: Exhibit, invoice: int, given: set[tuple[Kind, str]]) -> Ruling:
    if len(given) != 1:
        raise _WrongError("list its id under exactly one verdict")
    (kind, words), (at, doubt), own = min(given), exhibit.invoices[invoice], exhibit.evidence(invoice)
    docket, notes = exhibit.dockets[at], [item for item in own.values() if item.kind == "note"]
    # Clear leads to chasing, so it must rest on all the evidence.
    if kind == "clear" and not docket.shows_all(doubt):
        kind = "read_notes"
    match kind:
        case "paid":
            return _paid(docket, own, words)
        case "disputed":
            return Ruling(kind, (_quoted(notes, words)[0].id,))
        case "promised":
            return _promised(doubt, notes, words)
        case "clear":
            return Ruling(kind, tuple(note.id for note in notes[-1:]))
        case _:
            return Ruling("unsure" if kind in READINGS and docket.more is not None else kind)


def _paid(docket: Docket, own: dict[str, Evidence], words: str) -> Ruling:
    money = {id: item.id for id, item in own.items() if item.kind != "note"}
    cited = set(re.findall(r"\w+", words))
    if not cited or not cited <= money.keys():
        raise _WrongError(f"paid must cite its own money, which is: {', '.join(money) or 'none'}")
    funds = tuple(fund for id, fund in money.items() if id in cited)
    if any(docket.money[fund].taken for fund in funds):
        raise _WrongError("that money is already set against an invoice")
    return Ruling("paid", money=funds)


def _quoted(notes: list[Evidence], words: str) -> tuple[Evidence, int, int]:
    """The latest note that holds the words, and where."""
    quote = fold(words)[0].strip(" \"'“”「」")
    for note in reversed(notes):
        text, places = fold(note.text)
        if len(quote) >= _SHORTEST_QUOTE and (at := text.rfind(quote)) >= 0:
            return note, places[at], places[at + len(quote)]
    raise _WrongError("the words must be copied exactly from a note of its own")


def _promised(doubt: Doubt, notes: list[Evidence], words: str) -> Ruling:
    """Code works the day out. The judge only chooses, where the words could name two."""
    words, *choice = re.split(r"=\s*(?=[0-9]{4}-[0-9]{2}-[0-9]{2}\s*$)", words)
    note, start, end = _quoted(notes, words)
    if note.date:
        days = days_named(note.text, start, end, note.date)
    else:
        days = days_named_whenever(note.text, start, end, doubt.debt.due_date or date(2000, 1, 1))
    if not days:
        raise _WrongError("the words name no day; if the note gives none, it is not promised")
    chosen = [day for day in days if not choice or day.isoformat() == choice[0].strip()]
    if len(chosen) != 1:
        options = " or ".join(f'"={day}"' for day in sorted(days)[:4])
        raise _WrongError(f"say which day the words mean, by adding {options} after them")
    return Ruling("promised", (note.id,), date=chosen[0])


def _money_problems(exhibit: Exhibit, rulings: dict[int, Ruling], policy: Policy) -> dict[int, str]:
    doubts = {invoice: exhibit.invoices[invoice][1] for invoice in rulings}
    by_key = {doubts[invoice].debt.key: ruling for invoice, ruling in rulings.items()}
    short = uncovered(list(doubts.values()), by_key, policy)
    used = {fund for key, ruling in by_key.items() if key not in short for fund in ruling.money}
    problems: dict[int, str] = {}
    for invoice, doubt in doubts.items():
        money = exhibit.dockets[exhibit.invoices[invoice][0]].money
        held = any(money[fund.id].theirs and fund.id not in used for fund in doubt.money)
        if doubt.debt.key in short:
            problems[invoice] = "the cited money does not cover all the invoices that cite it"
        elif held and rulings[invoice].kind == "clear":
            problems[invoice] = "it cannot be clear while money of theirs is unexplained"
    return problems
