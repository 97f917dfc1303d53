"""Amounts as people and programs write them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any

from ...receivables.money import LIMIT, PLACES, UNIT, digits
from .cells import NOTHING, Bad, Memo, written
from .currencies import MARKS

_PARTS = re.compile(r"(\D*?)([.,]?\d(?:[\d.,' ]*\d)?)(\D*)", re.ASCII)
_SIGNS = str.maketrans("−‐–—―ー▲△’", "--------'")
_SWAP = str.maketrans(",.", ".,")
# With a decimal point. Thousands are in threes, or in India's twos.
_NUMBER = re.compile(r"(?:\d*|[1-9]\d{0,2}([,' ])(?:\d{3}\1)*\d{3}|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?")
_WHOLE_COLUMN = re.compile(r"(?:(?:-?[0-9]{1,11}+)?+\n)*+")
_POINT_COLUMN = re.compile(
    r"(?:(?:-?(?:[1-9][0-9]{0,2}+(?:,[0-9]{3}){1,2}+|[0-9]{1,11}+)(?:\.[0-9]{1,4}+0*+)?+)?+\n)*+"
)
_EXPONENT = re.compile(r"-?[0-9]\.([0-9]{1,20})[eE]([-+]?[0-9]{1,2})")
_DASH = re.compile(r"[$¥€£\\]? ?-")
_NOISE = Decimal("1e-7")  # what binary arithmetic leaves behind, as in 0.30000000000000004


def _not_an_amount() -> Bad:
    return Bad("is not an amount.", "は金額として読めません。")


def too_large() -> Bad:
    return Bad(
        f"is past the limit of {LIMIT // UNIT:,} for one amount.",
        f"は金額の上限（{LIMIT // UNIT:,}）を超えています。",
    )


def _exact(number: Decimal) -> int:
    if not number.is_finite():
        raise _not_an_amount()
    if number.copy_abs() > LIMIT // UNIT:
        raise too_large()
    rounded = round(number, PLACES)
    if abs(number - rounded) > _NOISE:
        raise Bad(
            f"has more than {PLACES} decimal places. Round it as it was billed.",
            f"は小数点以下が{PLACES}桁を超えています。請求どおりに端数を処理してください。",
        )
    return int(rounded * UNIT)


def _normal(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().strip("'\u200b\u200e\ufeff")


def _readings(number: str) -> dict[str, Decimal]:
    """What digits and separators can mean, by decimal mark."""
    spellings = {"point": number, "comma": number.translate(_SWAP)}
    return {
        decimal: Decimal(re.sub("[,' ]", "", text))
        for decimal, text in spellings.items()
        if _NUMBER.fullmatch(text)
    }


@dataclass
class Notation:
    """The decimal mark of one table. Its columns share it."""

    ahead: Callable[[], Iterable[Any]]  # every amount cell of the table, from the top
    decimal: str | None = None
    semicolons: bool = False  # separate the cells, as they do where the comma is decimal
    currencies: set[str] = field(default_factory=set[str])  # met so far
    witness: str | None = None  # the value that showed the decimal mark

    def value(self, number: str) -> Decimal:
        readings = _readings(number)
        if not readings:
            raise _not_an_amount()
        if "," not in number and "." not in number:
            return readings["point"]
        if self.decimal is None:
            self.decimal, self.witness = self._shown_by(number) or self._shown_ahead or (None, None)
        if self.decimal is None:
            choices = " / ".join(f"--decimal {mark} ({value})" for mark, value in readings.items())
            raise Bad(
                f"can be read in two ways, and no other amount settles it. Give one of: {choices}.",
                f"は小数点か桁区切りかを決められません。次のいずれかを指定してください: {choices}",
            )
        if self.decimal not in readings:
            witness = self.witness or f"--decimal {self.decimal}"
            raise Bad(
                f"does not have the decimal mark of {witness}. Correct it, or check --decimal.",
                f"は {witness} と小数点の書き方が合いません。値を直すか、--decimal を確認してください。",
            )
        return readings[self.decimal]

    def _shown_by(self, number: str) -> tuple[str, str] | None:
        readings = _readings(number)
        if len(readings) == 1:
            return next(iter(readings)), number
        # 12,000 is twelve thousand, unless the currency or the file gives reason to doubt it.
        places = max(map(digits, self.currencies), default=2)
        if readings and "," in number and places < (1 if self.semicolons else 3):
            return "point", number
        return None

    @cached_property
    def _shown_ahead(self) -> tuple[str, str] | None:
        for cell in self.ahead():
            parts = _PARTS.fullmatch(_normal(cell[:80])) if isinstance(cell, str) else None
            if parts and _mark(parts[1] + parts[3]) in ("", *MARKS) and (shown := self._shown_by(parts[2])):
                return shown
        return None


def _mark(affixes: str) -> str:
    return re.sub(r"[-+()\s−‐–—―▲△]", "", affixes).upper()


class Amounts:
    """Cleans one column. After each call, `marks` has its cells' currency marks, if there were any."""

    def __init__(self, notation: Notation, dash_is_zero: bool = False) -> None:
        self.notation = notation
        self.dash_is_zero = dash_is_zero  # as the accounting format shows a balance of nothing
        self.memo = Memo(self._read)
        self.marks: list[str | None] | None = None
        self.faulty = False

    def __call__(self, cells: Sequence[Any]) -> list[Any]:
        self.marks = None
        if (quick := self._all_at_once(cells)) is not None:
            return quick
        read = self.memo(cells)
        self.faulty = self.memo.faulty
        pairs: list[Any] = [pair if type(pair) is tuple else (pair, None) for pair in read]
        marks = [mark for _, mark in pairs]
        self.marks = marks if any(marks) else None
        return [amount for amount, _ in pairs]

    def _all_at_once(self, cells: Sequence[Any]) -> list[int | None] | None:
        """For a column of ordinary numbers, all with one mark or none."""
        decimal, mark = self.notation.decimal, None
        try:
            text = "\n".join(cells) + "\n"
        except TypeError:
            kinds = set(map(type, cells))
            if not kinds <= {int, float, Decimal, type(None), str} or (
                str in kinds and any(type(cell) is str and cell for cell in cells)
            ):
                return None
            text, decimal = "\n".join(["" if cell is None else str(cell) for cell in cells]) + "\n", "point"
        else:
            text, mark = _without_mark(text, len(cells) - cells.count(""))
        if decimal == "comma":
            text = text.translate(_SWAP)
        if not (_POINT_COLUMN if decimal else _WHOLE_COLUMN).fullmatch(text):
            return None
        numbers = text[:-1].replace(",", "").split("\n")
        if len(numbers) != len(cells):
            return None
        self.marks = [mark if number else None for number in numbers] if mark else None
        if "." not in text:
            return [int(number) * UNIT if number else None for number in numbers]
        # Exact: the pattern admits 15 digits at most, so the float's error stays under half a unit.
        return [round(float(number) * UNIT) if number else None for number in numbers]

    def _read(self, cell: Any) -> tuple[int, str | None] | None:
        if isinstance(cell, int | float | Decimal) and not isinstance(cell, bool):
            number = Decimal(str(cell) if isinstance(cell, float) else cell)
            return None if number.is_nan() else (_exact(number), None)
        text = _normal(written(cell))
        if self.dash_is_zero and _DASH.fullmatch(text.translate(_SIGNS)):
            return 0, None
        if text in NOTHING or _DASH.fullmatch(text):
            return None
        # 1.2E+11 has lost digits to a narrow column. 1.2345E+03 has all of its whole ones.
        if (power := _EXPONENT.fullmatch(text)) and int(power[2]) <= len(power[1]):
            return _exact(Decimal(text)), None
        parts = _PARTS.fullmatch(text.replace("’", "'")) if len(text) < 80 else None
        if not parts:
            raise _not_an_amount()
        before, number, after = parts.groups()
        after = re.sub(r"^[.,]-", "", after)  # 100.- is a round hundred
        mark = _mark(before + after)
        if mark and mark not in MARKS:
            raise _not_an_amount()
        amount = _exact(self.notation.value(number))
        return amount * self._sign(before, after, mark), mark or None

    def _sign(self, before: str, after: str, mark: str) -> int:
        def signs(affix: str) -> str:
            return re.sub(r"[^-+()]", "", affix.replace("ユーロ", "").translate(_SIGNS))

        match signs(before), signs(after):
            case ("" | "+", ""):
                return 1
            case ("-", "") | ("(", ")"):
                return -1
            case "", "-" if mark and MARKS[mark][0] == "JPY":
                return 1  # ¥12,000- closes the figure, as on a Japanese invoice
            case "", "-" if self.notation.currencies != {"JPY"}:
                return -1
            case "", "-":
                raise Bad(
                    "may be negative, or closed with a dash. Put a minus sign first, or remove the dash.",
                    "は末尾の「-」がマイナスかどうか決められません。マイナスなら先頭に付け、違えば削除してください。",
                )
            case _:
                raise _not_an_amount()


def _without_mark(text: str, filled: int) -> tuple[str, str | None]:
    """Takes off the first cell's mark, if each of the `filled` lines has it in the same place."""
    first = _PARTS.fullmatch(text.lstrip("\n").partition("\n")[0][:80])
    mark = _normal(first[1] + first[3]).upper() if first else ""
    if not first or mark not in MARKS:
        return text, None
    before, after = f"\n{first[1]}", f"{first[3]}\n"
    whole = f"\n{text}"
    if any(affix != "\n" and whole.count(affix) != filled for affix in (before, after)):
        return text, None
    return whole.replace(before, "\n").replace(after, "\n")[1:], mark
