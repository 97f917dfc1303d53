"""Reminders, approvals, the outbox and the company's wording."""

from typing import Annotated, Literal, TypedDict

from fastapi import Query
from fastapi.responses import HTMLResponse
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from ...graph.approvals import Resolution
from ...graph.result import ResultShape
from ...receivables.policy import Language
from ...reminders.letters import content_security_policy
from ...reminders.shapes import ApprovalShape, MessageShape, TemplatesShape
from ...storage.outbox import MessageStatus
from ...storage.runs import Run
from .common import (
    ROWS,
    Approver,
    Before,
    Body,
    Core,
    Id,
    Limit,
    Offset,
    Page,
    Rows,
    Viewer,
    Words,
    page,
    router,
)
from .replies import QUEUED, WAIT, Reply, Wait

routes = router("reminders")

Number = Annotated[int, Field(ge=1, le=10**9)]


class Edit(Body):
    subject: str | None = None
    body: str | None = None


class Decision(Body):
    choice: Literal["approve", "decline", "retry", "close"]
    digest: str | None = Field(default=None, description="Of the approval that the person read.")
    drop: list[Number] = Field(default=[], description="With approve: mails to leave out.")
    edits: dict[Number, Edit] = Field(default={}, description="With approve: a mail's new words.")
    only: list[Number] | None = Field(default=None, description="With retry: which of the failed mails.")


class Letters(Body):
    ids: list[Number] = Field(default=[], description="None: all that would be printed.")


class Posted(TypedDict):
    posted: int


class Resolved(Body):
    resolution: Resolution


class Template(Body):
    subject: str
    body: str


class Sender(Body):
    address: Words


@routes.get("/runs/{run_id}/approval")
def get_approval(
    caller: Viewer, run_id: str, language: Language | None = None, offset: Offset = 0, limit: Rows = ROWS
) -> ApprovalShape:
    """What the run proposes, exactly as it would go, and afterwards what became of each part."""
    return caller.client.approval(run_id, offset=offset, limit=limit, language=language)


@routes.post("/runs/{run_id}/approval", responses=QUEUED)
async def decide(
    caller: Approver, service: Core, run_id: str, body: Decision, reply: Reply, wait: Wait = WAIT
) -> ResultShape:
    """Only the first decision counts."""

    def stored() -> Run:
        service.answerable(caller, run_id)
        return service.queue(caller.client.decide(run_id, **body.model_dump()))

    return await reply.shape(caller, await run_in_threadpool(stored), wait)


@routes.get("/runs/{run_id}/letters", response_class=HTMLResponse)
def print_letters(
    caller: Viewer,
    run_id: str,
    ids: Annotated[tuple[Number, ...], Query()] = (),
    language: Language | None = None,
) -> HTMLResponse:
    """For the customers whom mail cannot reach."""
    headers = {"Content-Security-Policy": content_security_policy()}
    return HTMLResponse(caller.client.letters(run_id, ids, language), headers=headers)


@routes.post("/runs/{run_id}/letters/posted")
def letters_posted(caller: Approver, run_id: str, body: Letters) -> Posted:
    """Their customers then count as reminded."""
    return {"posted": caller.client.letters_posted(run_id, body.ids)}


@routes.get("/outbox")
def list_outbox(
    caller: Viewer,
    status: MessageStatus | None = None,
    run_id: Id | None = None,
    language: Language = "en",
    limit: Limit = 50,
    before: Before = None,
) -> Page[MessageShape]:
    """Newest first."""
    rows = caller.client.outbox(
        limit=limit + 1, before=before, status=status, run_id=run_id, language=language
    )
    return page(rows, limit, lambda row: row["id"])


@routes.get("/outbox/{message_id}")
def get_message(caller: Viewer, message_id: str, language: Language = "en") -> MessageShape:
    return caller.client.message(message_id, language)


@routes.post("/outbox/{message_id}/resolve", responses=QUEUED)
async def resolve_message(
    caller: Approver, service: Core, message_id: str, body: Resolved, reply: Reply, wait: Wait = WAIT
) -> ResultShape:
    """A person's word on an unknown outcome. `again` also retries a message that failed."""

    def stored() -> Run:
        service.answerable(caller, caller.client.message(message_id)["run_id"])
        return service.queue(caller.client.decide_message(message_id, body.resolution))

    return await reply.shape(caller, await run_in_threadpool(stored), wait)


@routes.get("/templates")
def get_templates(caller: Viewer) -> TemplatesShape:
    return caller.client.templates()


@routes.put("/templates/{language}")
def set_template(caller: Approver, language: Language, body: Template) -> TemplatesShape:
    return caller.client.set_template(language, body.subject, body.body)


@routes.delete("/templates/{language}")
def reset_template(caller: Approver, language: Language) -> TemplatesShape:
    return caller.client.reset_template(language)


@routes.put("/sender")
def set_sender(caller: Approver, body: Sender) -> TemplatesShape:
    """The address that reminders come from."""
    return caller.client.set_sender(body.address)
