"""A list kept by hand may call its payments anything. Left unread, paid invoices would be chased."""

import re
import unicodedata

from .cells import written
from .frame import quoted
from .header import Header, Reading
from .words import FLAG_WORDS, STATUS_WORDS, fold

_SAYS_PAID = ("paid", "balance", "paid_date", "settled", "payment_amount")
_OF_PAYMENT = re.compile(
    r"入金|回収|消込|消し込|決済|残高|残額|残金|未収|受領|領収|着金|支払"
    r"|paid|payment|receiv|balance|outstanding|owing|settled|cleared|collected|remaining"
)
_OF_TERMS = re.compile(
    r"予定|方法|口座|条件|期限|期日|サイト|先|名義|番号|コード|手数料|担当|前回|前月|書"
    r"|term|method|due|expected|planned|account|ref|\bid\b|_id|number|code|days|fee|previous|opening|customer"
)
_STATUSES = {fold(word): plain for word, plain in STATUS_WORDS.items()}
_PLAINLY_PAID = {"paid", "入金済", "入金済み", "回収済", "回収済み", "消込済", "消込済み"}
_FIGURES = re.compile(r"\W*\w{0,3}\W*\d[\d\W年月日円t]*")


def check_unread(reading: Reading) -> None:
    """Refuses invoices with no word on payment, beside an unread column that seems to have it."""
    header, positions = reading.header, reading.positions
    if any(name in reading.mapped for name in (*_SAYS_PAID, "status")):
        return
    if any(name in positions and header.values(positions[name]) for name in _SAYS_PAID):
        return
    if "status" in positions and "paid" in map(_STATUSES.get, header.values(positions["status"])):
        return
    for at, name in enumerate(header.cells):
        if at not in positions.values() and (columns := _may_be(header, at)):
            choices = " / ".join(f"--map {column}={name}" for column in columns)
            raise header.error(
                f"column {quoted(name)} seems to say what has been paid. Give one of: {choices}; "
                "or --map paid= to leave it unread.",
                f"列 {quoted(name)} は入金の記録のようです。次のいずれかを指定してください: {choices}。"
                "読まない場合は --map paid= を指定します。",
            )


def _may_be(header: Header, at: int) -> tuple[str, ...]:
    name, values = unicodedata.normalize("NFKC", header.cells[at]).casefold(), header.values(at)
    if not values.isdisjoint(_PLAINLY_PAID) and values <= _STATUSES.keys():
        return ("status",)
    if not values or not _OF_PAYMENT.search(name) or _OF_TERMS.search(name):
        return ()
    if values <= FLAG_WORDS.keys():
        return ("settled",) if "yes" in map(FLAG_WORDS.get, values) else ()
    if "paid" in map(_STATUSES.get, values):
        return ("status",)
    cells = (written(cell).strip().casefold() for row in header.sample for cell in row[at : at + 1])
    return ("paid", "balance", "paid_date") if any(map(_FIGURES.fullmatch, cells)) else ()
