"""Uploading books, and looking into them."""

from pathlib import PureWindowsPath
from typing import Annotated, Literal

from fastapi import Form, Query, UploadFile
from pydantic import Field

from ...errors import ConflictError, InputError
from ...graph.explain import Explanation
from ...ledger.batch import Upload
from ...ledger.importing import ImportResult
from ...receivables.books import Kind
from ...receivables.policy import Language
from ...storage.tables import storable
from ..search import Found, search
from .common import ROWS, Body, Items, Offset, Preparer, Rows, Viewer, Words, router

routes = router("books")


class Uploaded(Body):
    """The options are those of `duegraph import`."""

    files: list[UploadFile] = Field(min_length=1, max_length=50)
    kind: Kind | None = None
    currency: Words | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    encoding: Words | None = None
    decimal: Literal["point", "comma"] | None = None
    sheet: Words | None = None
    year: int | None = Field(default=None, ge=1900, le=2200)
    # A layout's file would be a path on the server.
    layout: str | None = Field(default=None, pattern=r"^[a-z0-9-]{1,64}$", description="A built-in one.")
    map: list[Words] = Field(default=[], description="COLUMN=HEADER")
    open_items: bool = False
    dry_run: bool = Field(default=False, description="Say what would be imported, and change nothing.")


@routes.post("/imports")
def import_files(
    caller: Preparer, form: Annotated[Uploaded, Form(media_type="multipart/form-data")]
) -> ImportResult:
    """All or nothing."""
    if caller.client.origin.kind != "own":
        raise ConflictError(
            "This service reads the books from the host product, so it would never read an upload.",
            "帳簿は製品から直接読み取っているため、ファイルは取り込めません。",
        )
    pairs = [pair.partition("=") for pair in form.map]
    if not all(equals for _, equals, _ in pairs):
        raise InputError("map takes COLUMN=HEADER, such as due_date=支払予定日.")
    return caller.client.import_files(
        *(Upload(_name(file), file.file.read()) for file in form.files),
        columns={plain.strip(): header for plain, _, header in pairs},
        **form.model_dump(exclude={"files", "map"}),
    )


def _name(file: UploadFile) -> str:
    return storable(PureWindowsPath(file.filename or "").name[-200:]) or "upload"


@routes.get("/imports")
def list_imports(caller: Viewer) -> Items[ImportResult]:
    """Newest first."""
    return {"items": list(caller.client.imports())}


@routes.post("/imports/{import_id}/undo")
def undo_import(caller: Preparer, import_id: int) -> ImportResult:
    """Imports are numbered from 1 in each company."""
    return caller.client.undo_import(import_id)


@routes.get("/invoices")
def search_invoices(
    caller: Viewer,
    q: Annotated[Words, Query(description="A customer, or part of an invoice number.")] = "",
    overdue_only: bool = False,
    offset: Offset = 0,
    limit: Rows = ROWS,
) -> Found:
    """Today's open invoices, the most overdue first."""
    return search(caller.client, q, overdue_only, offset, limit)


@routes.get("/invoices/{invoice:path}")
def explain_invoice(
    caller: Viewer, invoice: Words, report_id: str | None = None, language: Language | None = None
) -> Items[Explanation]:
    """Why each document with this number or id stands as it does in a report, by default the latest."""
    return {"items": caller.client.explain(invoice, report_id, language)}
