"""Writing a run's reminders, and checking them against the books again before they go."""

import datetime as dt
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from ..errors import LedgerError
from ..language.reminder_words import Change
from ..ledger.source import MOST_REREADS
from ..receivables.books import Details
from ..receivables.compute import compute
from ..receivables.facts import examine
from ..receivables.findings import Verdicts
from ..receivables.position import Position, Reading
from ..receivables.review import Review
from ..reminders.choosing import Habits, choose, debtors
from ..reminders.proposal import Held, Proposal, Reminder, in_pages
from ..reminders.standing import Basis, change, standings
from ..reminders.wording import in_use
from ..storage.outbox import Gap, Outbox
from ..storage.pages import Packed, unpack
from ..storage.tables import now
from ..storage.templates import Templates
from .world import Situation, World
lazy from .context import Context
lazy from .state import State


def propose(context: Context, state: State) -> Proposal:
    evidence, review = context.evidence, context.review(state)
    position = review.position
    report = unpack(evidence.get(state.get("report", ""), Packed), evidence)
    habits = context.observe("reminder habits", Habits, _habits).value
    found = debtors(report.invoices, position)
    mails, letters, held = choose(found, position, habits, state.get("language", "en"))
    basis = Basis(
        evidence.get(state.get("reading", ""), Reading).query,
        review.terms,
        evidence.get(judged, Verdicts) if (judged := state.get("verdicts")) else Verdicts(),
        standings(review, context.findings(state), (each.customer_key for each in (*mails, *letters))),
    )
    return Proposal(
        written_on=position.today,
        company=position.policy.name,
        sender=habits.sender,
        demo=evidence.get(state.get("situation", ""), Situation).demo,
        basis=evidence.put(basis),
        mail_pages=in_pages(mails, list[Reminder], evidence),
        letter_pages=in_pages(letters, list[Reminder], evidence),
        held_pages=in_pages(held, list[Held], evidence),
    )


def _habits(world: World) -> Habits:
    stored = Templates(world.company)
    gap = gap_of(world, world.owner.run.created_at if world.owner else now())
    with world.company.database.read() as connection:
        reminded = Outbox(world.company).reminded(connection, gap)
    return Habits(in_use(stored.edited()), stored.sender(), reminded)


def gap_of(world: World, begun: dt.datetime, today: dt.date | None = None) -> Gap:
    """`today` is a later stand-in for the clock. It counts only for a run that began on one."""
    stand_in = world.order.today is not None
    day = today if today and stand_in else world.today
    return Gap(world.policy, day, stand_in, world.order.origin.kind == "demo", begun)


def changes(
    world: World, proposal: Proposal, basis: Basis, reminders: Sequence[Reminder]
) -> dict[int, Change]:
    """Which reminders today's books and corrections stand against, by id."""
    # The demo's books are made up afresh for each day.
    order = world.order.changed({"today": proposal.written_on}) if proposal.demo else world.order
    with ExitStack() as stack:
        world = replace(world, order=order, stack=stack)
        review = Review(Position(world.read(basis.query), world.policy, world.today), basis.terms)
        findings = examine(review, _details(world, review), {item.account.key for item in review.candidates})
    found = debtors(compute(review, findings, basis.verdicts).invoices, review.position)
    then, since = basis.standings, standings(review, findings, (each.customer_key for each in reminders))
    return {
        each.id: why
        for each in reminders
        if (why := change(each, then[key := each.customer_key], since[key], found.get(key)))
    }


def _details(world: World, review: Review) -> Details:
    details, wanted = Details([]), list({item.account.key: item.part for item in review.candidates}.values())
    for _ in range(MOST_REREADS + 1):
        fresh = world.source.read_detail(wanted)
        details.notes += fresh.notes
        details.twins += fresh.twins
        missed = set(fresh.unread)
        if not (wanted := [row for row in wanted if row.key in missed]):
            return details
    raise LedgerError(
        f"The notes of {len(wanted):,} invoices could not be read, so no reminder can be checked."
    )
