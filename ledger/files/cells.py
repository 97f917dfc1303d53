"""Cleaning a column of text or of words.

A cell that cannot be read becomes a `Bad` in its column. That is an error only if its row is kept:
a total row may hold anything.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, Protocol

from . import limits
from .words import fold

# What people and programs write for "nothing".
NOTHING = frozenset(
    {
        "",
        "-",
        "--",
        "---",
        "—",
        "–",
        "―",
        "ー",
        "－",
        "N/A",
        "n/a",
        "NULL",
        "null",
        "\\N",
        "None",
        "nan",
        "NaN",
    }
)
_INVISIBLE = "\ufeff\u200b\u200e\u200f\u202a\u202c\u2060"
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x2212: ord("-")}
_WRAPPED = re.compile(r"""="(.*)"|'(\d+)|(\d+)\.0""")
_GROUPED = re.compile(r"[1-9]\d?([,\xa0\u202f]\d{3})+")  # 1,001: a number format's doing
_MANGLED = re.compile(r"\d(\.\d+)?E\+\d\d|#(N/A|REF!|VALUE!|NAME\?|DIV/0!|#+)")
_WIDE = re.compile("[\uff01-\uff5e\u2212]")


class Bad(Exception):  # noqa: N818
    """Why a cell cannot be read, in words that follow its value."""

    def __init__(self, en: str, ja: str) -> None:
        self.en, self.ja = en, ja


class Converter(Protocol):
    faulty: bool  # whether any cell so far was Bad

    def __call__(self, cells: Sequence[Any]) -> list[Any]: ...


class Memo(dict[Any, Any]):
    """Reads each distinct cell once."""

    def __init__(self, read: Callable[[Any], Any]) -> None:
        self.read = read
        self.faulty = False

    def __missing__(self, cell: Any) -> Any:
        value = self[cell] = self.attempt(cell)
        return value

    def attempt(self, cell: Any) -> Any:
        try:
            return None if cell is None else self.read(cell)
        except Bad as bad:
            self.faulty = True
            return bad.with_traceback(None)

    def __call__(self, cells: Sequence[Any]) -> list[Any]:
        if len(self) > 50_000:
            self.clear()
        try:
            return list(map(self.__getitem__, cells))
        except TypeError:  # a cell that cannot be a key
            return list(map(self.attempt, cells))


def written(cell: Any) -> str:
    """A cell as its owner would see it."""
    match cell:
        case str():
            return cell
        case None:
            return ""
        case float() if cell.is_integer():
            return str(int(cell))
        case date():
            return cell.isoformat()
        case _:
            return str(cell.value if _is_error(cell) else cell)


def _is_error(cell: object) -> bool:
    return type(cell).__name__ == "CellError"  # by name, so that CSV never loads calamine


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def read_text(cell: Any) -> str | None:
    if _is_error(cell) or isinstance(cell, bytes | bytearray | memoryview | list | dict):
        raise Bad("is not text.", "は文字列として読めません。")
    if isinstance(cell, float | Decimal) and str(cell).lower() == "nan":
        return None
    text = written(cell).strip().strip(_INVISIBLE).strip().replace("\xa0", " ")
    if len(text) > limits.CELL_CHARACTERS:
        raise Bad(
            f"is past the limit of {limits.CELL_CHARACTERS:,} characters in a cell.",
            f"はセルの文字数の上限（{limits.CELL_CHARACTERS:,}）を超えています。",
        )
    if _UNSTORABLE.search(text):
        raise Bad(
            "holds a NUL or half a character. Remove it, or check --encoding.",
            "に NUL か不完全な文字があります。取り除くか、--encoding を確認してください。",
        )
    return text or None


def read_code(cell: Any) -> str | None:
    """A number or id, freed of what spreadsheets do to it."""
    text = (read_text(cell) or "").translate(_NARROW)
    if _GROUPED.fullmatch(written(cell)):
        text = re.sub(r"\D", "", text)
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[wrapped.lastindex or 0]
    if _MANGLED.fullmatch(text) or (isinstance(cell, float) and abs(cell) >= 1e15):
        raise Bad(
            "is what a spreadsheet left of a number or id. Export again, with this column as text.",
            "は表計算ソフトで元の番号が失われています。この列を文字列にして出力し直してください。",
        )
    return None if text in NOTHING else text


class Texts(Memo):
    """Mostly distinct, so a column is checked as one string, and cell by cell only if that fails."""

    def __init__(self, codes: bool = False) -> None:
        super().__init__(read_code if codes else read_text)
        self.codes = codes

    def __call__(self, cells: Sequence[Any]) -> list[Any]:
        try:
            texts = list(map(str.strip, cells))
        except TypeError:
            # Excel holds every number as a float.
            cells = [
                int(it) if type(it) is float and it.is_integer() and abs(it) < 1e15 else it for it in cells
            ]
            if not {kind.__name__ for kind in set(map(type, cells))} <= {"str", "int", "UUID", "NoneType"}:
                return super().__call__(cells)
            texts = ["" if cell is None else str(cell).strip() for cell in cells]
        if not self._is_clean(texts):
            return super().__call__(cells)
        if self.codes and not NOTHING.isdisjoint(texts):
            return [None if text in NOTHING else text for text in texts]
        return texts if all(texts) else [text or None for text in texts]

    def _is_clean(self, texts: list[str]) -> bool:
        whole = "".join(texts)
        if len(whole) > limits.CELL_CHARACTERS and max(map(len, texts)) > limits.CELL_CHARACTERS:
            return False
        if "\0" in whole or (self.codes and any(sign in whole for sign in ("=", "'", ",", ".0", "E+", "#"))):
            return False
        if whole.isascii():
            return True
        if any(sign in whole for sign in f"{_INVISIBLE}\xa0") or (self.codes and _WIDE.search(whole)):
            return False
        try:
            whole.encode("utf-16")
        except UnicodeEncodeError:
            return False
        return True


def words(column: str, table: Mapping[str, str], *, in_file: bool) -> Memo:
    """Turns each spelling into its plain word."""
    folded = {fold(spelling) or spelling: plain for spelling, plain in table.items()}
    plain = ", ".join(dict.fromkeys(table.values()))

    def read(cell: Any) -> str | None:
        text = read_text(cell) or ""
        if text in NOTHING:
            return None
        if word := folded.get(fold(text) or text):
            return word
        if not in_file:
            raise Bad(
                f"is not a word known for {column}. Turn your codes into one of {plain}.",
                f"は {column} の値として登録されていません。{plain} のいずれかに変換してください。",
            )
        raise Bad(
            f"is not a word known for {column}. Write one of {plain}; add it to a --layout file; "
            f"or leave the column unread with --map {column}=",
            f"は {column} の値として登録されていません。{plain} のいずれかに直すか、--layout のファイルに"
            f"追加してください。この列を読まない場合は --map {column}= を指定します。",
        )

    return Memo(read)


def read_instalment(cell: Any) -> int | None:
    text = read_code(cell)
    if text is None:
        return None
    if found := re.fullmatch(r"第?(\d{1,4})(?:回目?)?(?: ?(?:/|of) ?\d+回?)?", text):
        return int(found[1])
    raise Bad("is not an instalment's number (1, 2, ...).", "は分割の回数（1、2、…）として読めません。")
