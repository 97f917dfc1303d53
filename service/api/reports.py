"""Reading and downloading drafts."""

from typing import Literal

from fastapi import Response

from ...graph.result import ReportRow
from ...receivables.policy import Language
from ...reports.formats import FORMATS, render
from ...reports.shape_types import ReportShape
from .common import ROWS, Before, Limit, Offset, Page, Rows, Viewer, page, router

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
