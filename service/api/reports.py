"""Reading and downloading drafts, and the runs that start from one."""

from typing import Literal

from fastapi import Response

from ...graph.result import ReportRow, ResultShape
from ...receivables.policy import Language
from ...reports.formats import FORMATS, render
from ...reports.shape_types import ReportShape
from .common import ROWS, Before, Limit, Offset, Page, Preparer, Rows, Viewer, page, router
from .replies import QUEUED, WAIT, Key, Reply, Wait

routes = router("reports")


@routes.get("/reports")
def list_reports(
    caller: Viewer, language: Language | None = None, limit: Limit = 50, before: Before = None
) -> Page[ReportRow]:
    """Newest first."""
    rows = caller.client.reports(limit=limit + 1, before=before, language=language)
    return page(rows, limit, lambda row: row["id"])


@routes.get("/reports/{report_id}")
def get_report(
    caller: Viewer, report_id: str, language: Language | None = None, offset: Offset = 0, limit: Rows = ROWS
) -> ReportShape:
    """The totals are always whole. `page` says how long each list is, and where the next window begins."""
    return caller.client.report(report_id, language).to_dict(offset=offset, limit=limit)


@routes.get(
    "/reports/{report_id}/download",
    response_class=Response,
    responses={200: {"content": {kind.partition(";")[0]: {} for kind in FORMATS.values()}}},
)
def download_report(
    caller: Viewer,
    report_id: str,
    format: Literal["xlsx", "html", "csv", "json"] = "xlsx",
    language: Language | None = None,
) -> Response:
    """The whole report as a file."""
    report, suffix = caller.client.report(report_id, language).data, f".{format}"
    name = f"overdue-{report.summary.as_of}-r{report.revision}{suffix}"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(render(report, suffix), media_type=FORMATS[suffix], headers=headers)


@routes.post("/reports/{report_id}/revisions", responses=QUEUED)
async def revise_report(
    caller: Preparer, report_id: str, reply: Reply, key: Key = None, wait: Wait = WAIT
) -> ResultShape:
    """The same review again, on today's books and corrections. Any difference is a new revision."""
    return await reply.started(caller, lambda: caller.client.revision_order(report_id), key, wait)


@routes.post("/reports/{report_id}/reminders", responses=QUEUED)
async def prepare_reminders(
    caller: Preparer, report_id: str, reply: Reply, key: Key = None, wait: Wait = WAIT
) -> ResultShape:
    """The review again, going on to reminders. The run then waits for approval."""
    return await reply.started(caller, lambda: caller.client.reminder_order(report_id), key, wait)


@routes.post("/reports/{report_id}/deletion", responses=QUEUED)
async def ask_to_delete_report(
    caller: Preparer, report_id: str, reply: Reply, key: Key = None, wait: Wait = WAIT
) -> ResultShape:
    """The run waits for approval, and then deletes the draft."""
    return await reply.started(caller, lambda: caller.client.deletion_order(report_id), key, wait)
