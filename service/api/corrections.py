"""A person's corrections. Later runs remember them; `POST /v1/reports/{id}/revisions` starts one."""

from typing import Literal

from pydantic import Field

from ...graph.corrections import PayerRow
from ...graph.matches import MatchRow
from ...receivables.scope import Day
from ...storage.corrections import Correction
from .common import ROWS, Body, Items, Offset, Preparer, Rows, Viewer, Window, Words, router, window

routes = router("corrections")


class Timed(Body):
    seconds: float | None = Field(
        default=None, ge=0, le=86_400, description="The person's time, for the costs."
    )


class Rejection(Timed):
    matches: list[Words] = Field(min_length=1, max_length=1000, description="Ids from `GET /v1/matches`.")


class Confirmation(Timed):
    matches: list[Words] = Field(default=[], max_length=1000, description="Ids from `GET /v1/matches`.")
    all_sure: bool = False
    invoices: list[Words] = Field(
        default=[], max_length=1000, description="The one deposit pays these instead."
    )
    write_off: bool = Field(default=False, description="Also settle a transfer fee or withheld tax.")


class Payers(Timed):
    payers: dict[Words, Words] = Field(min_length=1, max_length=1000, description="Bank's name: customer.")


class Mark(Timed):
    invoice: Words
    kind: Literal["disputed", "promised", "clear"]
    date: Day | None = Field(default=None, description="The date promised.")
    text: str = ""


@routes.get("/matches")
def list_matches(caller: Viewer, offset: Offset = 0, limit: Rows = ROWS) -> Window[MatchRow]:
    """Unapplied money that fits open invoices."""
    return window(caller.client.matches(), offset, limit)


@routes.post("/matches/confirm")
def confirm_matches(caller: Preparer, body: Confirmation) -> Items[Correction]:
    return {"items": caller.client.confirm(*body.matches, **body.model_dump(exclude={"matches"}))}


@routes.post("/matches/reject")
def reject_matches(caller: Preparer, body: Rejection) -> Items[Correction]:
    return {"items": caller.client.reject(*body.matches, seconds=body.seconds)}


@routes.get("/payers")
def list_payers(caller: Viewer, offset: Offset = 0, limit: Rows = ROWS) -> Window[PayerRow]:
    """Bank payers with a proposed customer, then those that are remembered."""
    return window(caller.client.payers(), offset, limit)


@routes.post("/payers")
def remember_payers(caller: Preparer, body: Payers) -> Items[Correction]:
    return {"items": caller.client.remember_payers(body.payers, seconds=body.seconds)}


@routes.post("/marks")
def mark_invoice(caller: Preparer, body: Mark) -> Correction:
    """A dispute, a promise, or that the invoice's notes are no reason to hold back."""
    return caller.client.mark(**body.model_dump())


@routes.get("/corrections")
def list_corrections(caller: Viewer, offset: Offset = 0, limit: Rows = ROWS) -> Window[Correction]:
    """Newest first."""
    return window(caller.client.corrections(offset + limit + 1), offset, limit)


@routes.post("/corrections/{correction_id}/undo")
def undo_correction(caller: Preparer, correction_id: str) -> Correction:
    return caller.client.undo_correction(correction_id)
