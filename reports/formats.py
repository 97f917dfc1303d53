"""A report as a file."""

import os
import uuid
from pathlib import Path

import msgspec

from ..errors import InputError
from ..receivables.policy import Language
from ..receivables.report import Report
from .shape import report_shape
from .text import plain_json
lazy from .comma_separated import report_csv
lazy from .page import report_page
lazy from .workbook import report_workbook

FORMATS = {
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".html": "text/html; charset=utf-8",
    ".csv": "text/csv; charset=utf-8",
    ".json": "application/json",
}


def render(report: Report, suffix: str, language: Language | None = None) -> bytes:
    """`suffix` is a key of `FORMATS`, in either case."""
    match _known(suffix):
        case ".xlsx":
            return report_workbook(report, language)
        case ".html":
            return report_page(report, language).encode()
        case ".csv":
            # Without the byte-order mark, Japanese Excel reads the file as Shift_JIS.
            return report_csv(report, language).encode("utf-8-sig")
        case _:
            document = msgspec.json.encode(report_shape(report, language)).decode()
            return f"{plain_json(document)}\n".encode()


def check_target(path: str | Path) -> None:
    """Refuses, before any work is done, a path that `write` could not use."""
    path = Path(path)
    _known(path.suffix)
    if not path.parent.is_dir():
        raise InputError(
            f"There is no folder {str(path.parent)!r} to save the report in. Create it, or choose another.",
            f"保存先のフォルダー {str(path.parent)!r} がありません。作成するか、別の場所を指定してください。",
        )
    if path.is_dir():
        raise InputError(
            f"{str(path)!r} is a folder. Give a file name for the report.",
            f"{str(path)!r} はフォルダーです。ファイル名を指定してください。",
        )


def write(report: Report, path: str | Path, language: Language | None = None) -> None:
    """Replaces the file in one step: a failure leaves the earlier file whole."""
    check_target(path)
    content = render(report, Path(path).suffix, language)
    try:
        _replace(Path(path).resolve(), content)
    except OSError as error:
        raise InputError(
            f"Could not write {str(path)!r}: {error.strerror}. If it is open in Excel, close it.",
            f"{str(path)!r} に書き込めません（{error.strerror}）。Excelで開いている場合は閉じてください。",
        ) from error


def _replace(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with partial.open("xb") as file:
            if path.exists():
                # A report that was kept private stays private.
                partial.chmod(path.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _known(suffix: str) -> str:
    if suffix.lower() not in FORMATS:
        known = ", ".join(FORMATS)
        raise InputError(
            f"A report's file name must end in one of {known}, not {suffix!r}.",
            f"拡張子 {suffix!r} では保存できません。{known} のいずれかを指定してください。",
        )
    return suffix.lower()
