"""Reading a run's reminders, printing its letters, and the company's wording."""

from collections.abc import Sequence
from typing import Literal, cast

from ..errors import ConflictError, InputError, NotFoundError
from ..language.questions import Question
from ..receivables.policy import Language
from ..storage import audit
from ..storage.evidence import Evidence
from ..storage.runs import Run, Runs
from ..storage.steps import steps_of
from ..storage.tables import now
from .desk import Desk
lazy from ..language import reminder_words as words
lazy from ..language.value_words import pick
lazy from ..nodes.propose import changes, gap_of
lazy from ..nodes.sending import outbox_row
lazy from ..reminders import addresses, shapes, wording
lazy from ..reminders.letters import letters_page
lazy from ..reminders.proposal import Proposal, Reminder, sealed
lazy from ..reminders.senders import channel_for
lazy from ..reminders.standing import Basis
lazy from ..storage.outbox import Outbox
lazy from ..storage.templates import Templates


class Reminding(Desk):
    def approval(
        self, run_id: str, *, offset: int = 0, limit: int | None = None, language: Language | None = None
    ) -> shapes.ApprovalShape:
        """What a run proposes, exactly as it would go, and once it is decided what became of each part."""
        if offset < 0 or (limit is not None and limit < 1):
            raise InputError("The offset is 0 or more, and the limit 1 or more.")
        run = Runs(self.company).get(run_id)
        language = language or run.language or "en"
        waiting_for, deleting = waiting_for_what(run), run.asked.get("delete")
        view: shapes.ApprovalShape = {
            "run_id": run.id,
            "status": run.status,
            "kind": "delete" if deleting else "reminders",
            "waiting_for": waiting_for,
            "question": cast(Question, run.question) if waiting_for else None,
            "digest": deleting or self._digest(run),
            "report_id": deleting or run.report_id,
            "language": language,
            "written_on": None,
            "sender": None,
            "channel": None,
            "warnings": [],
            "counts": {"mails": 0, "letters": 0, "held": 0},
            "outcomes": {},
            "mails": [],
            "letters": [],
            "held": [],
            "next": None,
        }
        if not deleting:
            self._add_reminders(view, slice(offset, limit and offset + limit))
        return view

    def _add_reminders(self, view: shapes.ApprovalShape, window: slice) -> None:
        run_id, language, outbox = view["run_id"], view["language"], Outbox(self.company)
        evidence = sealed(self.company, run_id)
        proposal = evidence.get(view["digest"], Proposal)
        undecided = view["status"] not in ("saved", "cancelled")

        def shown(reminders: list[Reminder]) -> list[shapes.ReminderShape]:
            numbers = range(reminders[0].id, reminders[-1].id + 1) if reminders else range(0)
            sent = {message.number: message for message in outbox.list(run_id=run_id, numbers=numbers)}
            return [shapes.reminder_shape(each, sent.get(each.id), undecided, language) for each in reminders]

        mails, letters, held = proposal.mails(evidence), proposal.letters(evidence), proposal.held(evidence)
        sender = proposal.sender or Templates(self.company).sender()
        lacking = {"no_name": (mails or letters) and not proposal.company, "no_sender": mails and not sender}
        view["written_on"], view["sender"] = proposal.written_on.isoformat(), sender or None
        view["channel"], view["outcomes"] = channel_for(demo=proposal.demo), outbox.counts(run_id)
        view["warnings"] = [pick(words.WARNINGS[name], language) for name, so in lacking.items() if so]
        view["counts"] = {"mails": len(mails), "letters": len(letters), "held": len(held)}
        view["mails"], view["letters"] = shown(mails[window]), shown(letters[window])
        view["held"] = [shapes.held_shape(each, language) for each in held[window]]
        if window.stop and window.stop < max(len(mails), len(letters), len(held)):
            view["next"] = window.stop

    def letters(self, run_id: str, ids: Sequence[int] = (), language: Language | None = None) -> str:
        """A page to print, for the customers whom mail cannot reach: all of them, or those in `ids`.

        Like a mail, a letter is left out if today's books or a recent reminder stand against it.
        """
        run = Runs(self.company).get(run_id)
        language = language or run.language or "en"
        proposal, letters, against = self._letters(run, ids)
        notes = [
            f"{addresses.one_line(each.customer)}: {words.status_in_words('left_out', language)}"
            f" — {words.reason_in_words(*against[each.id], language)}"
            for each in letters
            if each.id in against
        ]
        return letters_page([each for each in letters if each.id not in against], proposal, notes, language)

    def letters_posted(self, run_id: str, ids: Sequence[int] = ()) -> int:
        """Records those letters as posted, so that their customers count as reminded. Returns how many.

        With no `ids`, it is those that `letters` would print.
        """
        run, outbox = Runs(self.company).get(run_id), Outbox(self.company)
        proposal, letters, against = self._letters(run, ids)
        with self.world(run) as world:
            posted = {"status": "sent", "channel": "post", "tried_at": now(), "tried_on": world.today}
        with self.company.database.write() as connection:
            self.company.lock(connection)
            done = outbox.numbers(connection, run.id) | set(() if ids else against)
            letters = [each for each in letters if each.id not in done]
            rows = [outbox_row(each, run.id, self.user, demo=proposal.demo) | posted for each in letters]
            for id, row in zip(outbox.add(connection, rows), rows, strict=True):
                audit.note(
                    connection, self.company, self.user, "posted", id, run_id=run.id, customer=row["customer"]
                )
        return len(rows)

    def _letters(
        self, run: Run, ids: Sequence[int]
    ) -> tuple[Proposal, list[Reminder], dict[int, tuple[str, str]]]:
        evidence, proposal = self._proposal(run)
        wanted = set(ids)
        letters = [each for each in proposal.letters(evidence) if not wanted or each.id in wanted]
        if not letters or len(letters) < len(wanted):
            raise NotFoundError(
                f"Run {run.id} has no such letters.", f"実行 {run.id} に該当する郵送用の文面はありません。"
            )
        outbox = Outbox(self.company)
        with self.world(run) as world:
            changed = changes(world, proposal, evidence.get(proposal.basis, Basis), letters)
            gap = gap_of(world, run.created_at)
        with self.company.database.read() as connection:
            reminded, own = outbox.reminded(connection, gap), outbox.numbers(connection, run.id)
        against = {
            each.id: ("reminded", day.isoformat())
            for each in letters
            if each.id not in own and (day := reminded.last(each.customer_key, each.customer))
        }
        return proposal, letters, against | {id: (why, "") for id, why in changed.items()}

    def _proposal(self, run: Run) -> tuple[Evidence, Proposal]:
        evidence = sealed(self.company, run.id)
        return evidence, evidence.get(self._digest(run), Proposal)

    def _digest(self, run: Run) -> str:
        for step in reversed(steps_of(self.company, run.id)):
            if digest := step.update.get("reminders"):
                return digest
        if run.status in ("queued", "running", "needs_input"):
            raise ConflictError(
                f"Run {run.id} is {run.status}, and has no reminders yet.",
                f"実行 {run.id} の督促文面はまだ作成されていません。",
            )
        raise NotFoundError(f"Run {run.id} holds no reminders.", f"実行 {run.id} に督促の文面はありません。")

    def templates(self) -> shapes.TemplatesShape:
        store = Templates(self.company)
        edited = store.edited()
        return {
            "sender": store.sender() or None,
            "placeholders": list(wording.PLACEHOLDERS),
            "templates": {
                language: {"subject": each.subject, "body": each.body, "edited": language in edited}
                for language, each in wording.in_use(edited).items()
            },
        }

    def set_template(self, language: Language, subject: str, body: str) -> shapes.TemplatesShape:
        """For reminders written from now on. Those that await approval keep their words."""
        Templates(self.company).set(_known(language), wording.checked(subject, body), self.user)
        return self.templates()

    def reset_template(self, language: Language) -> shapes.TemplatesShape:
        Templates(self.company).set(_known(language), None, self.user)
        return self.templates()

    def set_sender(self, address: str) -> shapes.TemplatesShape:
        """The address that reminders come from, and that customers reply to."""
        if (valid := addresses.address(address)) is None:
            shown = addresses.one_line(address[:100])
            raise InputError(
                f"“{shown}” is not an email address.", f"「{shown}」はメールアドレスではありません。"
            )
        Templates(self.company).set_sender(valid, self.user)
        return self.templates()


def waiting_for_what(run: Run) -> Literal["send", "retry", "delete"] | None:
    if run.status != "needs_approval":
        return None
    if run.asked.get("delete"):
        return "delete"
    options = cast(Question, run.question)["options"]
    return "send" if any(option["id"] == "approve" for option in options) else "retry"


def _known(language: str) -> Language:
    if language not in ("en", "ja"):
        raise InputError(f"Templates are in en or ja, not {language!r}.")
    return language
