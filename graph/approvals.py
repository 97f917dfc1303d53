"""Asking for reminders or a deletion, deciding, and settling what the outbox could not.

A method that returns a `Run` only stores and queues, for a worker to advance. Its twin that returns a
`Result` also takes the run as far as it will go.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal

import msgspec

from ..errors import ConflictError, ForbiddenError, InputError
from ..nodes.order import Order
from ..receivables.policy import Language
from ..storage import audit
from ..storage.drafts import Drafts
from ..storage.outbox import MessageStatus, Outbox
from ..storage.runs import ACTIVE, Run, Runs
from ..storage.tables import storable
from .reminders import Reminding, waiting_for_what
from .result import Result, result_of
lazy from ..reminders import decision, shapes
lazy from ..reminders.senders import channel_for
lazy from ..storage.templates import Templates

Resolution = Literal["sent", "again", "not_sent"]


class Approvals(Reminding):
    def reminder_order(self, report_id: str) -> Order:
        """The report's review again on today's books, going on to reminders. Give it to `start`."""
        return self.revision_order(report_id).changed({"remind": True})

    def remind(self, report_id: str, *, key: str | None = None) -> Result:
        return self.finish(self.start(self.reminder_order(report_id), key))

    def deletion_order(self, report_id: str) -> Order:
        """Deleting the draft, once that is approved. Give it to `start`."""
        draft = Drafts(self.company).get(report_id)
        return Order(delete=draft.id, language=draft.language, tag="delete")

    def delete(self, report_id: str, *, key: str | None = None) -> Result:
        return self.finish(self.start(self.deletion_order(report_id), key))

    def decide(
        self,
        run_id: str,
        choice: decision.Choice,
        *,
        digest: str | None = None,
        drop: Sequence[int] = (),
        edits: Mapping[int, Mapping[str, str]] | None = None,
        only: Sequence[int] | None = None,
    ) -> Run:
        """Stores the decision, once. `digest` is that of the `approval` which the person read.

        With `approve`: `drop` names mails to leave out, and `edits` gives others a new subject or body.
        With `retry`: `only` names the failed mails to try, where it is not all of them.
        """
        run = Runs(self.company).get(run_id)
        self._check_approver()
        subject = waiting_for_what(run)
        if subject is None or choice not in decision.options_for(subject):
            raise ConflictError(
                f"Run {run.id} is not waiting for “{choice}”. Someone may have decided already.",
                f"実行 {run.id} はこの決定を待っていません。すでにほかの方が決定した可能性があります。",
            )
        if ((drop or edits) and choice == "retry") or (only is not None and choice != "retry"):
            raise InputError(
                "Mails are dropped or edited when approving, and picked with `only` when retrying."
            )
        data: dict[str, Any] = {"digest": digest, "drop": list(drop), "edits": edits or {}, "only": only}
        details = decision.details_of(
            data | {"today": self.today}, run.asked.get("delete") or self._digest(run)
        )
        if subject != "delete" and choice in ("approve", "retry"):
            self._check_sendable(run, details)
        else:
            details = decision.Details(details.digest)
        answer = {"text": choice, "by": self.user, "data": msgspec.to_builtins(details, str_keys=True)}
        return Runs(self.company).answer(run, answer)

    def approve(self, run_id: str, **details: Any) -> Result:
        """Approves, and sends or deletes. `details` are as for `decide`."""
        return self.finish(self.decide(run_id, "approve", **details))

    def decline(self, run_id: str) -> Result:
        """Sends or deletes nothing, or after a partial sending nothing more."""
        retrying = waiting_for_what(Runs(self.company).get(run_id)) == "retry"
        return self.finish(self.decide(run_id, "close" if retrying else "decline"))

    def retry_failed(self, run_id: str) -> Result:
        return self.finish(self.decide(run_id, "retry"))

    def outbox(
        self,
        *,
        limit: int | None = None,
        before: str | None = None,
        status: MessageStatus | None = None,
        run_id: str | None = None,
        language: Language = "en",
    ) -> list[shapes.MessageShape]:
        """Newest first."""
        found = Outbox(self.company).list(limit=limit, before=before, status=status, run_id=run_id)
        return [shapes.message_shape(message, language) for message in found]

    def message(self, message_id: str, language: Language = "en") -> shapes.MessageShape:
        return shapes.message_shape(Outbox(self.company).get(message_id), language)

    def decide_message(self, message_id: str, resolution: Resolution) -> Run:
        """A person's word on an unknown outcome: it was `sent`, it was `not_sent`, or send it `again`.

        `again` also retries a failed message. The run comes back queued if it has anything left to do.
        """
        if resolution not in ("sent", "again", "not_sent"):
            raise InputError(f"A message is resolved as sent, again or not_sent, not {resolution!r}.")
        outbox = Outbox(self.company)
        message = outbox.get(message_id)
        run = Runs(self.company).get(message.run_id)
        self._check_approver()
        if (
            resolution == "again"
            and message.status in ("unknown", "failed")
            and waiting_for_what(run) != "retry"
        ):
            raise _not_retrying(run)
        if (resolution, message.status) != ("again", "failed"):
            values = (
                {"status": "sent"} if resolution == "sent" else {"status": "failed", "reason": "not_sent"}
            )
            with self.company.database.write() as connection:
                if not outbox.move(connection, message.id, ("unknown",), None, **values):
                    raise ConflictError(
                        f"The outcome of {message.id} is known already.",
                        f"{message.id} の結果は確定しています。",
                    )
                detail = {"run_id": run.id, "customer": message.customer, "resolution": resolution}
                audit.note(connection, self.company, self.user, "resolved", message.id, **detail)
        if resolution == "again":
            return self.decide(run.id, "retry", only=[message.number])
        with suppress(ConflictError):  # a run that is not waiting has no question to bring up to date
            return self.decide(run.id, "retry", only=[])
        return Runs(self.company).get(run.id)

    def resolve(self, message_id: str, resolution: Resolution) -> Result:
        """A run whose process died first goes on with the rest of what was approved."""
        self._check_approver()
        self.advance(Outbox(self.company).get(message_id).run_id)
        return result_of(self.company, self.advance(self.decide_message(message_id, resolution).id))

    def audit(self, *, limit: int | None = None, before: str | None = None) -> list[shapes.EventShape]:
        """Who asked, corrected, approved and sent what. Newest first."""
        events = audit.trail(self.company, limit=limit, before=before and storable(before))
        return [shapes.event_shape(event) for event in events]

    def _check_approver(self) -> None:
        if not self.engine.resources.permitted(self.company, self.user, "approve"):
            raise ForbiddenError("Only an approver may decide this.", "この操作には承認者の権限が必要です。")

    def _check_sendable(self, run: Run, details: decision.Details) -> None:
        """Keeps only the real edits. The graph checks again, but refusing here tells the person at once."""
        evidence, proposal = self._proposal(run)
        edits = decision.checked_edits(details, proposal.mails(evidence))
        details.edits = {id: decision.Edit(text.subject, text.body) for id, text in edits.items()}
        by_server = channel_for(demo=proposal.demo) == "smtp"
        if by_server and details.only != [] and not (proposal.sender or Templates(self.company).sender()):
            raise InputError(
                "Set the address that reminders come from first: duegraph templates --sender ADDRESS.",
                "先に差出人アドレスを設定してください（duegraph templates --sender アドレス）。",
            )


def _not_retrying(run: Run) -> ConflictError:
    if run.status in (*ACTIVE, "failed", "refused"):
        return ConflictError(
            f"Run {run.id} has not finished sending. Wait for it, or resume it, and try again.",
            f"実行 {run.id} は送信を終えていません。終わってからやり直してください。",
        )
    return ConflictError(
        f"Run {run.id} has ended. Mark an unknown message as not sent, and prepare new reminders.",
        f"実行 {run.id} は終了しています。結果不明のメールは未送信として記録し、督促を作成し直してください。",
    )
