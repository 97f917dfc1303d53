"""Taking approved reminders through the outbox. It can be cut off at any line and run again."""

import time
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from msgspec import Struct

from ..reminders.decision import Decision
from ..reminders.mail import compose
from ..reminders.outcomes import NotSentError, UnknownOutcomeError
from ..reminders.proposal import Proposal, Reminder, sealed
from ..reminders.senders import Sender, sender_for
from ..reminders.standing import Basis
from ..storage import audit
from ..storage.outbox import Message, MessageStatus, Outbox
from ..storage.tables import now
from ..storage.templates import Templates
from .propose import changes, gap_of
from .world import World
lazy from .approve import may_approve

FRESH_SECONDS = 60  # how long one reading of the books serves a long sending


class Delivered(Struct):
    """A stored format."""

    counts: dict[MessageStatus, int]
    unapproved: int = 0  # how many mails are waiting for another approval


def send_approved(world: World, digest: str, approval: str) -> Delivered:
    sending = _Sending(world, digest, approval)
    outbox, decision, run = sending.outbox, sending.decision, world.writer.run
    if not outbox.counts(run.id):
        if (decision.run_id, decision.digest) != (run.id, digest) or not may_approve(world, decision.by):
            return Delivered({}, unapproved=len(sending.mails))
        sending.queue()
    with closing(sending.sender):
        sending.send_all()
    return Delivered(outbox.counts(run.id))


def outbox_row(reminder: Reminder, run_id: str, user: str, *, demo: bool) -> dict[str, Any]:
    texts = {
        name: getattr(reminder, name) for name in ("customer_key", "customer", "language", "subject", "body")
    }
    whose = {"run_id": run_id, "number": reminder.id, "approved_by": user, "demo": demo}
    return texts | whose | {"recipients": reminder.to, "edited": False}


class _Sending:
    def __init__(self, world: World, digest: str, approval: str) -> None:
        self.world, self.run, self.outbox = world, world.writer.run, Outbox(world.company)
        self.evidence = sealed(world.company, self.run.id)
        self.proposal, self.decision = (
            self.evidence.get(digest, Proposal),
            self.evidence.get(approval, Decision),
        )
        self.mails = {each.id: self.decision.as_edited(each) for each in self.proposal.mails(self.evidence)}
        self.sender: Sender = sender_for(world.company.id, demo=self.proposal.demo)
        self.address = self.proposal.sender or Templates(world.company).sender()
        self.gap = gap_of(world, self.run.created_at, self.decision.today)

    def queue(self) -> None:
        company, decision, drop = self.world.company, self.decision, set(self.decision.drop)
        rows = [
            outbox_row(mail, self.run.id, decision.by, demo=self.proposal.demo)
            | {"edited": id in decision.edits, "status": "dropped" if id in drop else "queued"}
            for id, mail in self.mails.items()
        ]
        with self.world.writer.write() as connection:
            detail = {"digest": decision.digest, "mails": len(rows) - len(drop)}
            audit.note(connection, company, decision.by, "approved", self.run.id, **detail)
            for id, row in zip(self.outbox.add(connection, rows), rows, strict=True):
                if row["edited"] or row["number"] in drop:
                    action = "edited" if row["edited"] else "dropped"
                    audit.note(
                        connection,
                        company,
                        decision.by,
                        action,
                        id,
                        run_id=self.run.id,
                        customer=row["customer"],
                    )

    def send_all(self) -> None:
        retry = self.mails.keys() if self.decision.retry is None else set(self.decision.retry)
        waiting = [
            message
            for message in self.outbox.list(run_id=self.run.id)
            if message.status == "queued" or (message.status == "failed" and message.number in retry)
        ]
        while waiting:
            basis = self.evidence.get(self.proposal.basis, Basis)
            changed = changes(self.world, self.proposal, basis, [self.mails[m.number] for m in waiting])
            stale_at = time.monotonic() + FRESH_SECONDS
            for message in waiting:
                if message.number in changed:
                    self._record([message], "withheld", reason=changed[message.number])
            waiting = self._send_until([m for m in waiting if m.number not in changed], stale_at)

    def _send_until(self, waiting: list[Message], stale_at: float) -> list[Message]:
        """Those that are left."""
        for done, message in enumerate(waiting, 1):
            try:
                if not may_approve(self.world, self.decision.by):
                    raise NotSentError("revoked")
                self.sender.prepare(self.address)
            except NotSentError as error:
                self._record(waiting[done - 1 :], "failed", reason=error.reason, detail=error.detail)
                break
            self._send(message)
            if time.monotonic() > stale_at:
                return waiting[done:]
        return []

    def _send(self, message: Message) -> None:
        reminder = self.mails[message.number]
        mail = compose(message.id, reminder, self.proposal.company, self.address)
        if not self._claim(message, reminder):
            return
        try:
            refused = self.sender.send(mail)
        except NotSentError as error:
            self._record([message], "failed", reason=error.reason, detail=error.detail)
        except UnknownOutcomeError as error:
            self._record([message], "unknown", detail=str(error))
        else:
            self._record([message], "sent", reason="partly_refused" if refused else "", detail=refused)

    def _claim(self, message: Message, reminder: Reminder) -> bool:
        """Marks it as sending. Under the company's lock, only one of two runs can claim a customer."""
        customer, user, unsent = (
            (reminder.customer_key, reminder.customer),
            self.decision.by,
            (message.status,),
        )
        with self.world.writer.write() as connection:
            self.world.company.lock(connection)
            if day := self.outbox.reminded(connection, self.gap, customer).last(*customer):
                held = {"status": "withheld", "reason": "reminded", "detail": day.isoformat()}
                self.outbox.move(connection, message.id, unsent, user, **held)
                return False
            return self.outbox.move(
                connection, message.id, unsent, None, status="sending", approved_by=user,
                channel=self.sender.channel, token=self.run.token, tried_at=now(), tried_on=self.gap.today,
            )  # fmt: skip

    def _record(self, messages: Sequence[Message], status: MessageStatus, **values: str) -> None:
        unsettled = ("queued", "failed", "sending")
        with self.world.writer.write() as connection:
            for message in messages:
                self.outbox.move(connection, message.id, unsettled, self.decision.by, status=status, **values)
