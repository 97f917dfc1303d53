"""The one result shape, for `--json`, Python, HTTP and MCP."""

from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any, Literal, TypedDict, cast

from ..errors import NotFoundError
from ..language.questions import Question
from ..receivables.policy import Language
from ..receivables.report import Report
from ..reports.shape_types import ReportHead, ReportShape
from ..storage.company import Company
from ..storage.drafts import Draft, Drafts
from ..storage.meter import Usage, no_usage, usage_of
from ..storage.runs import Run, Status
lazy from ..reports import formats
lazy from ..reports.display import report_html, to_dataframe
lazy from ..reports.shape import report_head, report_shape


class ResultShape(TypedDict):
    run_id: str | None  # None where a request was refused before a run was made
    status: Status
    question: Question | None
    error: str | None
    usage: Usage
    report: ReportShape | None


class RunRow(TypedDict):
    run_id: str
    status: Status
    request: str
    key: str | None
    asked_by: str
    created_at: str
    report_id: str | None
    question: Question | None
    error: str | None


class ReportRow(ReportHead):
    id: str
    revision: int
    language: Language
    run_id: str
    created_at: str


@dataclass(frozen=True, repr=False)
class ReportView:
    """A report as Python users hold it. Index it like its JSON: `report["totals"]`."""

    data: Report

    @property
    def id(self) -> str:
        return self.data.id

    def to_dict(self, *, offset: int = 0, limit: int | None = None) -> ReportShape:
        return report_shape(self.data, offset=offset, limit=limit)

    def __getitem__(self, name: str) -> Any:
        rows = name in ("invoices", "customers", "due_today", "unapplied", "coverage")
        return cast(dict[str, Any], self.to_dict(limit=None if rows else 1))[name]

    def to_dataframe(
        self, table: Literal["invoices", "customers", "totals", "unapplied", "left_out"] = "invoices"
    ) -> Any:
        return to_dataframe(self.data, table)

    def write(self, path: str | Path) -> None:
        """As .xlsx, .html, .csv or .json, by the path's suffix."""
        formats.write(self.data, path)

    def __repr__(self) -> str:
        totals = ", ".join(f"{t['currency']} {t['overdue']} in {t['count']}" for t in self["totals"])
        return f"<Report {self.id or 'unsaved'} as of {self.data.summary.as_of}: {totals}>"

    def _repr_html_(self) -> str:
        return report_html(self.data)


@dataclass(frozen=True)
class Result:
    run_id: str | None
    status: Status
    question: Question | None = None
    error: str | None = None
    usage: Usage = field(default_factory=no_usage)
    report: ReportView | None = None
    language: Language = "en"

    def to_dict(self, *, offset: int = 0, limit: int | None = None) -> ResultShape:
        """With `limit`, the report's long lists are cut to that window."""
        return {
            "run_id": self.run_id,
            "status": self.status,
            "question": self.question,
            "error": self.error,
            "usage": self.usage,
            "report": self.report and self.report.to_dict(offset=offset, limit=limit),
        }

    def _repr_html_(self) -> str:
        parts = [f"<p><b>{self.status}</b> · <code>{self.run_id}</code></p>"]
        if self.error:
            parts.append(f"<p>{escape(self.error)}</p>")
        if self.question:
            options = (
                f"<li><code>{escape(o['id'])}</code> {escape(o['label'])}</li>"
                for o in self.question["options"]
            )
            parts.append(f"<p>{escape(self.question['text'])}</p><ul>{''.join(options)}</ul>")
        return "".join(parts) + (report_html(self.report.data) if self.report else "")


def result_of(company: Company, run: Run) -> Result:
    try:
        report = ReportView(Drafts(company).report(run.report_id, run.language)) if run.report_id else None
    except NotFoundError:  # the draft has been deleted since
        report = None
    language = run.language or run.asked.get("language") or "en"
    return Result(run.id, run.status, _question(run), run.error, usage_of(company, run.id), report, language)


def _question(run: Run) -> Question | None:
    return cast(Question, run.question) if run.status in ("needs_input", "needs_approval") else None


def run_row(run: Run) -> RunRow:
    return {
        "run_id": run.id,
        "status": run.status,
        "request": run.asked.get("request", ""),
        "key": run.key,
        "asked_by": run.asked_by,
        "created_at": run.created_at.isoformat(timespec="seconds"),
        "report_id": run.report_id,
        "question": _question(run),
        "error": run.error,
    }


def report_row(draft: Draft, language: Language | None = None) -> ReportRow:
    return {
        "id": draft.id,
        "revision": draft.revision,
        "language": draft.language,
        "run_id": draft.run_id,
        "created_at": draft.created_at.isoformat(timespec="seconds"),
        **report_head(draft.summary, language or draft.language),
    }
