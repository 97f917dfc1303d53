"""Dropping files, seeing what they would change, importing them and undoing that."""

from pathlib import PureWindowsPath

from starlette.datastructures import UploadFile
from starlette.responses import Response

from ...errors import ConflictError, InputError, NotFoundError
from ...storage.uploads import Uploads
from ..limits import check_size
from .paging import window
from .reading import Trial, options_in
from .rendering import render
from .routing import Screens, redirect
from .visit import Visit, number

screens = Screens()


@screens.get("/books")
def show(visit: Visit) -> Response:
    imports = visit.client.imports()
    shown = window(visit, len(imports))
    most = visit.service.limiter.of(visit.company).upload_bytes
    return render(visit, "books.html", imports=shown.of(imports), window=shown, most=most)


@screens.post("/books", "preparer", show, takes_files=True)
def drop(visit: Visit) -> Response:
    if not visit.imports:
        raise ConflictError(visit.say("hosted books"))
    files: dict[str, UploadFile] = {}
    for file in visit.form.getlist("files"):
        if isinstance(file, UploadFile) and (name := PureWindowsPath(file.filename or "").name[-200:]):
            files[f"({len(files) + 1}) {name}" if name in files else name] = file
    if not files:
        raise InputError(visit.say("choose files"))
    size = sum(file.size or 0 for file in files.values())  # a body need not have declared its length
    check_size(size, visit.service.limiter.of(visit.company).upload_bytes)
    upload_id = _uploads(visit).hold((name, file.file.read()) for name, file in files.items())
    return redirect(f"/books/uploads/{upload_id}")


@screens.get("/books/uploads/{upload_id}", "preparer")
def preview(visit: Visit, upload_id: str) -> Response:
    trial = Trial(visit, _uploads(visit).files(upload_id))
    return render(visit, "preview.html", trial=trial, **trial.preview())


@screens.post("/books/uploads/{upload_id}/files/{position}", "preparer", preview)
def describe(visit: Visit, upload_id: str, position: str) -> Response:
    uploads, at = _uploads(visit), number(position)
    held = {file.position for file in uploads.files(upload_id)}
    if at is None or at not in held:
        raise NotFoundError(visit.say("no such page"))
    if not visit.text("remove"):
        uploads.describe(upload_id, at, options_in(visit, f"{at}."))
    else:
        uploads.release(upload_id, at)
        if len(held) == 1:
            return redirect("/books")
    return redirect(f"/books/uploads/{upload_id}", open_items=visit.query("open_items"))


@screens.post("/books/uploads/{upload_id}/import", "preparer", preview)
def import_files(visit: Visit, upload_id: str) -> Response:
    uploads = _uploads(visit)
    Trial(visit, uploads.files(upload_id)).run(dry_run=False)
    uploads.release(upload_id)
    return redirect("/books", done="imported")


@screens.post("/books/uploads/{upload_id}/discard", "preparer")
def discard(visit: Visit, upload_id: str) -> Response:
    uploads = _uploads(visit)
    uploads.files(upload_id)
    uploads.release(upload_id)
    return redirect("/books")


@screens.post("/books/{import_id}/undo", "preparer", show)
def undo(visit: Visit, import_id: str) -> Response:
    visit.client.undo_import(number(import_id) or 0)
    return redirect("/books", done="unimported")


def _uploads(visit: Visit) -> Uploads:
    return Uploads(visit.company, visit.caller.user)
