"""A person's corrections: confirming or rejecting matches, naming payers, marking disputes and promises.

They are checked against today's books, remembered by later runs, and can be undone. `report_id` says
whose books, where a report was made from files or the demo. `seconds` is the person's time, for the meter.
"""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

from ..errors import ConflictError, InputError
from ..language.questions import customer_label
from ..receivables.memory import Mark, Memory
from ..receivables.policy import Checked
from ..receivables.position import Position
from ..receivables.scope import Day
from ..storage import audit
from ..storage.corrections import Correction, Corrections
from ..storage.tables import new_id
from .desk import Desk, typed
from .matches import (
    MatchRow,
    check_used_once,
    debt_named,
    made_sure,
    match_in_words,
    match_row,
    matches_named,
    open_debts,
    paired,
)
lazy from ..language.names import NameIndex
lazy from ..receivables.confirming import confirmed, open_funds, proposals
lazy from ..receivables.payers import payer_key


class PayerRow(TypedDict):
    payer: str
    customer: str
    customer_key: str
    basis: str  # remembered, or the grounds for a proposal


class _Promise(Checked):
    date: Day | None = None


class Correcting(Desk):
    def matches(self, report_id: str | None = None) -> list[MatchRow]:
        """Unapplied money that fits open invoices, for a person to confirm or reject."""
        position = self._position(report_id)
        owed = open_debts(position)
        return [match_row(found, owed, position) for found in proposals(position)]

    def confirm(
        self,
        *which: str,
        all_sure: bool = False,
        invoices: Sequence[str] = (),
        write_off: bool = False,
        report_id: str | None = None,
        seconds: float | None = None,
    ) -> list[Correction]:
        """Records matches as payments, and remembers their payers.

        `which` are ids from `matches`, or the ids of deposits, or invoice numbers. With `invoices`, the one
        deposit named pays those instead. `write_off` also settles a transfer fee or withheld tax.
        """
        position = self._position(report_id)
        owed, found = open_debts(position), proposals(position)
        if invoices:
            chosen = [paired(which, [debt_named(name, owed) for name in invoices], found, position)]
        else:
            picked = [m for m in found if m.sure] if all_sure else []
            picked += [m for name in which for m in matches_named(name, found, owed) if m not in picked]
            chosen = [m if m.sure else made_sure(m, owed, position) for m in picked]
        check_used_once(chosen, owed)
        accounts = {account.key: account for account in position.accounts}
        changes = [
            ("match", match_in_words(m, owed), confirmed(m, accounts, position, write_off=write_off))
            for m in chosen
        ]
        return self._remember(changes, position, seconds)

    def reject(
        self, *which: str, report_id: str | None = None, seconds: float | None = None
    ) -> list[Correction]:
        """Says that the money is not for those invoices, so that it is not proposed for them again."""
        position = self._position(report_id)
        owed, found = open_debts(position), proposals(position)
        changes = [
            ("reject", match_in_words(m, owed), Memory(rejected=[(m.fund.key, s.invoice) for s in m.shares]))
            for name in which
            for m in matches_named(name, found, owed)
        ]
        return self._remember(changes, position, seconds)

    def payers(self, report_id: str | None = None) -> list[PayerRow]:
        """Bank payers that we propose a customer for, then those that are remembered."""
        position = self._position(report_id)
        proposed = [f for f in open_funds(position) if f.basis in ("reading", "amount", "history", "memo")]
        found = {(fund.text, fund.customer): fund.basis for fund in proposed if fund.customer}
        found |= dict.fromkeys(position.memory.payers.items(), "remembered")
        name = position.directory.name
        return [
            {"payer": payer, "customer": name(key), "customer_key": key, "basis": basis}
            for (payer, key), basis in found.items()
        ]

    def remember_payers(
        self, customers: Mapping[str, str], *, report_id: str | None = None, seconds: float | None = None
    ) -> list[Correction]:
        """From a payer, as the bank writes it, to a customer's name, id or key."""
        position = self._position(report_id)
        known = position.directory.customers
        index = NameIndex(list(known.values()))
        changes: list[tuple[str, str, Memory]] = []
        for payer, name in customers.items():
            fits = [known[name]] if name in known else index.find(name)
            if len(fits) != 1 or not payer_key(payer):
                names = ", ".join(map(customer_label, fits[:5])) or "nobody"
                raise InputError(f"Give a payer and one customer. {name!r} fits {names}.")
            memory = Memory(payers={payer_key(payer): position.directory.key(fits[0].name, fits[0].id)})
            changes.append(("payer", typed(f"{payer} → {customer_label(fits[0])}", "payer"), memory))
        return self._remember(changes, position, seconds)

    def mark(
        self,
        invoice: str,
        kind: Literal["disputed", "promised", "clear"],
        *,
        date: dt.date | str | None = None,
        text: str = "",
        report_id: str | None = None,
        seconds: float | None = None,
    ) -> Correction:
        """A dispute, a promise to pay by `date`, or that the invoice's notes are no reason to hold back."""
        if kind not in ("disputed", "promised", "clear"):
            raise InputError(f"An invoice is marked disputed, promised or clear, not {kind!r}.")
        if (kind == "promised") != bool(date):
            raise InputError(
                "A promise needs the date promised, and the other marks take no date.",
                "支払約束には約束の日付を指定してください（ほかの印には日付を付けられません）。",
            )
        promised = _Promise().changed({"date": date or None}).date
        with self.world(self.run_behind(report_id)) as world:
            position = world.position()
            debt = debt_named(invoice, open_debts(position))
            rows = [item.part for item in position.now.open if item.account.key == debt.key]
            seen = tuple(sorted(note.key for note in world.source.read_detail(rows[:1]).notes))
        mark = Mark(
            new_id("mark"), debt.key, debt.customer, kind, position.today, promised, typed(text, "text"), seen
        )
        summary = " ".join(filter(None, (debt.number, promised and promised.isoformat(), mark.text)))
        return self._remember([(kind, summary, Memory(marks=[mark]))], None, seconds)[0]

    def corrections(self, limit: int | None = None) -> Sequence[Correction]:
        return Corrections(self.company).list(limit)

    def undo_correction(self, id: str) -> Correction:
        with self.company.database.write() as connection:
            undone = Corrections(self.company).undo(connection, id, self.user)
            audit.note(connection, self.company, self.user, "undid", id, summary=undone.summary)
        return undone

    def _position(self, report_id: str | None) -> Position:
        with self.world(self.run_behind(report_id)) as world:
            return world.position()

    def _remember(
        self, changes: list[tuple[str, str, Memory]], seen: Position | None, seconds: float | None
    ) -> list[Correction]:
        store, made = Corrections(self.company), list[Correction]()
        with self.company.database.write() as connection:
            self.company.lock(connection)
            if seen and _confirmed(store.memory(connection)) != _confirmed(seen.memory):
                raise ConflictError(
                    "Someone else has just confirmed a match. Nothing was changed: look again and repeat.",
                    "ほかの人が消込を行いました。変更はしていません。最新の内容を確認してやり直してください。",
                )
            for kind, summary, memory in changes:
                made.append(
                    store.add(
                        connection, kind, summary, memory, self.user, seconds and seconds / len(changes)
                    )
                )
                audit.note(
                    connection, self.company, self.user, "corrected", made[-1].id, kind=kind, summary=summary
                )
        return made


def _confirmed(memory: Memory) -> list[tuple[str, int]]:
    return [(each.id, each.amount) for each in memory.confirmations]
