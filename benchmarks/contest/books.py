"""The books that every contestant gets, and the draft that is right for them."""

import csv
import datetime as dt
import io
import random
from dataclasses import dataclass
from decimal import Decimal

from duegraph.evals import oracle
from duegraph.evals.answer_key import Reading

TODAY = dt.date(2026, 9, 30)
REQUEST = "check the overdue invoices and save this month's review as a draft"
NOTED = 0.1  # of the overdue invoices, where there are notes
PART_PAID = 0.2

_PLACES = ["Alder", "Birch", "Cedar", "Dover", "Essex", "Fulton", "Garnet", "Harbor", "Irving", "Kent"]
_TRADES = ["Foods", "Freight", "Dental", "Printing", "Metals", "Textiles", "Optics", "Timber", "Motors"]
_FORMS = ["Inc.", "Holdings", "Partners", "Group", "Services", "Supply"]
_PEOPLE = ["Their controller", "Accounts payable", "The office manager", "Their buyer"]
_NOTES = {
    "disputed": [
        "{who} says only {n} of the units arrived, and they will not pay until the invoice is corrected.",
        "{who} rejects the {n} hours of extra work as never agreed. Payment is on hold.",
    ],
    "promised": [
        "Called about order {n}. {who} apologised and said the transfer will go out on {day}.",
        "{who} wrote that it missed payment run {n} and will be paid by {day}.",
    ],
    "clear": [
        "{who} asked us to send future invoices to extension {n}. Nothing was said about payment.",
        "Sent another copy of the invoice with order number {n}. {who} confirmed receipt.",
    ],
}


@dataclass(frozen=True)
class Books:
    tables: dict[str, list[dict[str, str]]]
    readings: dict[str, Reading]  # what each note means, by its text
    right: dict[str, tuple[Decimal, str]]  # each overdue invoice's outstanding amount and finding

    def csv(self) -> dict[str, str]:
        return {kind: _csv(rows) for kind, rows in self.tables.items() if rows}


def make_books(overdue: int, *, notes: bool) -> Books:
    """As many paid invoices as overdue ones, and half as many that are not yet due."""
    chance = random.Random(overdue)
    names = [f"{place} {trade} {form}" for form in _FORMS for trade in _TRADES for place in _PLACES]
    customers = chance.sample(names, min(len(names), max(1, overdue // 4)))
    states = ["late"] * overdue + ["paid"] * overdue + ["early"] * (overdue // 2)
    chance.shuffle(states)
    tables = {"invoices": [], "payments": [], "notes": []}
    late = {}
    for index, state in enumerate(states):
        due = TODAY + dt.timedelta(
            days=chance.randint(1, 29) if state == "early" else -chance.randint(8, 150)
        )
        number, amount = f"INV-{10001 + index}", Decimal(chance.randint(5_000, 900_000)).scaleb(-2)
        issued = due - dt.timedelta(days=30)
        row = (number, chance.choice(customers), issued, due, amount, "USD")
        _add(tables["invoices"], "number customer issue_date due_date amount currency", row)
        part = state == "late" and chance.random() < PART_PAID
        if state == "paid" or part:
            paid = round(amount * Decimal("0.4"), 2) if part else amount
            _add(tables["payments"], "date invoice amount", (due, number, paid))
        if state == "late":
            late[number] = "part_paid" if part else "unpaid"
    readings = _write_notes(tables["notes"], late, chance) if notes else {}
    books = Books(tables, readings, {})
    paper = oracle.Paper()
    paper.add(books.csv())
    rows = oracle.review(paper, {"as_of": TODAY}, {}).rows
    books.right.update({row.invoice: (row.outstanding, late[row.invoice]) for row in rows})
    return books


def _write_notes(notes, late, chance) -> dict[str, Reading]:
    readings = {}
    for index, number in enumerate(chance.sample(list(late), round(len(late) * NOTED))):
        kind = ("promised", "disputed", "clear")[index % 3]
        day = TODAY + dt.timedelta(days=chance.randint(-4, 20))
        words = f"{day:%B} {day.day}"
        text = chance.choice(_NOTES[kind]).format(who=chance.choice(_PEOPLE), n=12 + index, day=words)
        _add(notes, "date invoice text", (TODAY - dt.timedelta(days=6), number, text))
        readings[text] = Reading(kind, words, day) if kind == "promised" else Reading(kind)
        if kind != "clear":
            late[number] = "promise_broken" if kind == "promised" and day < TODAY else kind
    return readings


def _add(table, columns, values) -> None:
    table.append(dict(zip(columns.split(), map(str, values), strict=True)))


def _csv(rows) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
