"""全銀 statements: 入出金取引明細 and 振込入金通知, in records of 200 bytes."""

import re
from collections.abc import Iterator

from ...errors import InputError
from .grid import STATEMENT_HEADER, Opener

_SIZE = 200
START = re.compile(rb"10[13][01][0-9]{22}")
_KINDS = {
    "10": "現金",
    "11": "振込",
    "12": "他店券入金",
    "13": "交換",
    "14": "振替",
    "18": "その他",
    "19": "訂正",
}


class _Record:
    def __init__(self, name: str, number: int, data: bytes) -> None:
        self.name, self.number, self.data = name, number, data

    def text(self, start: int, width: int) -> str:
        try:
            return self.data[start : start + width].decode("cp932").strip()
        except UnicodeDecodeError:
            raise self.error("its text is not in the JIS code", "文字が JIS コードではありません") from None

    def figure(self, start: int, width: int) -> int:
        digits = self.data[start : start + width].strip() or b"0"
        if not digits.isdigit():
            value = ascii(digits.decode("latin-1"))
            raise self.error(
                f"{value} at byte {start + 1} is not a number",
                f"{start + 1}バイト目の {value} が数字ではありません",
            )
        return int(digits)

    def error(self, en: str, ja: str) -> InputError:
        return InputError(
            f"{self.name}, record {self.number}: {en}. Download the 全銀 file again, and do not edit it.",
            f"{self.name} {self.number}件目のレコード: {ja}。全銀ファイルを編集せずに取得し直してください。",
        )


def zengin_rows(name: str, opener: Opener) -> Iterator[tuple[int, list[object]]]:
    """Rows under STATEMENT_HEADER. Each account's deposits must add up to its trailer."""
    is_notice, total, record = None, 0, None
    for record in _records(name, opener):
        kind = record.text(0, 1)
        if kind == "1" and is_notice is None and START.match(record.data):
            is_notice, total = record.text(1, 2) == "01", 0
        elif kind == "2" and is_notice is not None:
            row, amount = _notice(record) if is_notice else _movement(record)
            total += amount
            yield record.number, [row.get(column, "") for column in STATEMENT_HEADER]
        elif kind == "8" and is_notice is not None:
            _check_total(record, total, is_notice)
            is_notice = None
        elif kind != "9" or is_notice is not None:
            raise record.error("it is out of order, or of an unknown kind", "順序か種別が正しくありません")
    if record and is_notice is not None:
        raise record.error(
            "the file ends before its trailer", "トレーラーレコードの前でファイルが終わっています"
        )


def _records(name: str, opener: Opener) -> Iterator[_Record]:
    number = 0
    with opener() as file:
        for line in file:
            line = line.rstrip(b"\r\n\x1a")
            for start in range(0, len(line), _SIZE):
                number += 1
                yield _Record(name, number, line[start : start + _SIZE].ljust(_SIZE))


def _check_total(trailer: _Record, total: int, is_notice: bool) -> None:
    stated = trailer.figure(7, 12 if is_notice else 13)
    # Banks differ on whether a notice's total is before or after its cancellations.
    if total not in (stated, stated + (trailer.figure(25, 12) if is_notice else 0)):
        raise trailer.error(
            f"the deposits add up to {total:,}, but the trailer says {stated:,}",
            f"入金の合計 {total:,} がトレーラーの {stated:,} と一致しません",
        )


def _notice(record: _Record) -> tuple[dict[str, object], int]:
    amount = record.figure(19, 10)
    if not amount:  # format B moves an amount of over ten digits to the end
        amount = record.figure(128, 12)
    is_cancelled = record.text(127, 1) == "1"
    row: dict[str, object] = {"date": record.text(7, 6), "payer": record.text(49, 48), "amount": amount}
    return row | {"memo": "振込", "cancelled": is_cancelled}, 0 if is_cancelled else amount


def _movement(record: _Record) -> tuple[dict[str, object], int]:
    amount, is_in, kind = record.figure(24, 12), record.text(21, 1) == "1", record.text(22, 2)
    payer, summary = record.text(81, 48), record.text(159, 20)
    is_correction = kind == "19"
    row: dict[str, object] = {
        "date": record.text(9, 6),
        "payer": payer or ("" if is_correction else summary),
        "amount": amount,
        "memo": f"{_KINDS.get(kind, '')} {summary}".strip(),
        "direction": "deposit" if is_in else "withdrawal",
        "correction": is_correction,
    }
    return row, amount if is_in else 0
