"""approve: nothing is sent or deleted until a person picks the option that says so.

A node starts again from its first line when it is answered. So one step freezes the content and the
question, and the next waits: what is approved is what was shown.
"""

from typing import Literal

from langgraph.runtime import Runtime
from langgraph.types import Command
from msgspec import structs

from ..errors import InputError, NotFoundError
from ..language.questions import Question
from ..storage import audit
from ..storage.drafts import Drafts
from .context import Answer, Context
from .state import State
from .world import World
lazy from ..language import reminder_words as words
lazy from ..language.report_words import draft_in_words, scope_in_words
lazy from ..language.value_words import pick
lazy from ..reminders import decision as choices
lazy from ..reminders.proposal import Proposal
lazy from ..storage.outbox import Outbox
lazy from .propose import propose

Branch = Command[Literal["approve", "deliver", "__end__"]]
Subject = Literal["send", "retry", "delete"]
APPROVAL = "approval"  # in `answers`: the digest of the `Decision` that deliver acts on


def awaiting(subject: Subject, question: Question) -> State:
    """The update that goes with a branch to approve, to wait there."""
    return {"asking": {"subject": subject, "question": question, "then": "approve"}}


def approve(state: State, runtime: Runtime[Context]) -> Branch:
    context, language = runtime.context, state.get("language", "en")
    if (pending := state.get("asking")) is None:
        return _put_deletion(context, state) if state.get("delete") else _put_reminders(context, state)
    subject, question = pending["subject"], pending["question"]
    answer = context.wait(subject, question, "needs_approval")
    if answer.text not in choices.options_for(subject):
        return ask_again(state, pick(words.ASKED_AGAIN, language), "the answer was not one of the options")
    if not context.observe("permission", bool, lambda world: may_approve(world, answer.by)).value:
        return ask_again(state, pick(words.REVOKED, language), "whoever answered may not approve")
    if answer.text == "decline":
        context.act("decline", bool, lambda world: _note(world, answer.by, "declined"), instead=True)
        return _end("a person declined")
    try:
        details = choices.details_of(answer.data, state.get("delete") or state.get("reminders") or "")
        if subject != "delete":
            return _to_deliver(context, state, answer, details)
    except InputError as error:
        return ask_again(state, error.say(language), "the approval did not fit what was proposed")
    report_id = state.get("delete", "")
    context.act(f"delete {report_id}", bool, lambda world: _delete(world, report_id, answer.by), instead=True)
    return _end("a person approved, and the draft is deleted")


def may_approve(world: World, user: str) -> bool:
    return world.resources.permitted(world.company, user, "approve")


def ask_again(state: State, remark: str, why: str) -> Branch:
    """The same question, under a remark that replaces any earlier one."""
    if (pending := state.get("asking")) is None:
        raise ValueError("There is no question to ask again.")
    text = f"{remark}\n{pending['question']['text'].rpartition('\n')[2]}"
    update: State = {"asking": {**pending, "question": {**pending["question"], "text": text}}, "why": why}
    return Command(goto="approve", update=update)


def _end(why: str) -> Branch:
    return Command(goto="__end__", update={"asking": None, "outcome": "saved", "why": why})


def _put_reminders(context: Context, state: State) -> Branch:
    proposal = propose(context, state)
    mails, letters = proposal.mail_pages.rows, proposal.letter_pages.rows
    why = f"mails to approve: {mails:,}; letters: {letters:,}; held back: {proposal.held_pages.rows:,}"
    update: State = {"reminders": context.evidence.put(proposal), "why": why}
    if not mails:
        return Command(goto="__end__", update=update)
    question = words.send_question(mails, state.get("language", "en"))
    return Command(goto="approve", update=update | awaiting("send", question))


def _put_deletion(context: Context, state: State) -> Branch:
    language = state.get("language", "en")

    def describe(world: World) -> Question:
        draft = Drafts(world.company).get(state.get("delete", ""))
        name = draft_in_words(draft.id, draft.revision, language)
        scope = " ".join(scope_in_words(draft.summary.scope, language).split())
        return words.delete_question(name, scope, language)

    question = context.observe("draft", Question, describe).value
    return Command(goto="approve", update=awaiting("delete", question) | {"why": "deleting needs approval"})


def _to_deliver(context: Context, state: State, answer: Answer, details: choices.Details) -> Branch:
    evidence, digest, answers = context.evidence, state.get("reminders") or "", state.get("answers", {})
    edits = choices.checked_edits(details, evidence.get(digest, Proposal).mails(evidence))
    if answer.text == "approve":
        run_id = context.observe("run", str, lambda world: world.writer.run.id).value
        decision = choices.Decision(run_id, answer.by, digest, sorted(set(details.drop)), edits)
    elif edits or details.drop:
        raise InputError("A retry cannot drop or edit a mail.", "再送では、メールの除外や編集はできません。")
    else:
        first = evidence.get(answers[APPROVAL], choices.Decision)
        decision = structs.replace(first, by=answer.by, retry=details.only)
    if answer.text == "close":
        sent = context.act("close", bool, lambda world: _close(world, answer.by), instead=False)
        update: State = {
            "asking": None,
            "outcome": "sent" if sent else "saved",
            "why": "a person sent no more",
        }
        return Command(goto="__end__", update=update)
    approval = evidence.put(structs.replace(decision, today=details.today))
    return Command(
        goto="deliver", update={"answers": answers | {APPROVAL: approval}, "why": "a person approved"}
    )


def _note(world: World, user: str, action: str) -> bool:
    with world.writer.write() as connection:
        audit.note(connection, world.company, user, action, world.writer.run.id)
    return True


def _close(world: World, user: str) -> bool:
    _note(world, user, "closed")
    return "sent" in Outbox(world.company).counts(world.writer.run.id)


def _delete(world: World, report_id: str, user: str) -> bool:
    drafts, run = Drafts(world.company), world.writer.run
    try:
        draft = drafts.get(report_id)
    except NotFoundError:  # by this step before a crash, or by another run
        return False
    with world.writer.write() as connection:
        drafts.delete(connection, report_id)
        audit.note(connection, world.company, user, "approved", run.id, digest=report_id)
        detail = {"run_id": run.id, "asked_by": run.asked_by, "as_of": draft.summary.as_of.isoformat()}
        audit.note(connection, world.company, user, "deleted", report_id, **detail)
    return True
