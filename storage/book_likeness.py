"""Records that come again in other words: from another export, saved through a spreadsheet, or corrected.

This runs on what `book_pairing` left unpaired. Without it each of them would be counted twice.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple

from ..receivables.customers import name_key
from ..receivables.payers import payer_key
from .book_pairing import UNCLAIMED, UNPAIRED
from .book_staging import Stage

_NEAR = timedelta(14)  # how far a correction may move a date. Monthly payments are further apart


class Money(NamedTuple):
    """A payment, credit or deposit, of the file or of the books."""

    key: int
    line: int
    id: str | None
    date: date
    amount: int
    currency: str | None
    name: str | None  # the customer or payer
    customer_id: str | None = None
    invoice: str | None = None
    invoice_id: str | None = None


def pair_alike(stage: Stage) -> list[int]:
    """Adds to `pairs`. Returns the lines that stay unpaired, though they may correct a stored record."""
    if stage.kind == "invoices":
        _pair_padded(stage)
    if stage.kind not in ("payments", "credits", "deposits"):
        return []
    new, old, span = _leftovers(stage)
    if stage.kind == "deposits":
        same = _pair(stage, new, old, _deposit, _agree)
        # A confirmation names a deposit by its payer's spelling, so the first one stays.
        _keep(stage, "payer", [(one.key, other.name) for one, other in same])
        return []
    _pair(stage, new, old, lambda row: (row.date, row.amount, row.invoice), _is_same_payment)
    for whose in (_customer_id, _customer_name):
        _pair(stage, new, old, lambda row, whose=whose: (row.date, row.amount, whose(row)), _is_same_payment)
    if new and stage.sql.exists("pairs"):
        # The file repeats other payments and spans this one's day, so it would have it if it still stood.
        _pair(stage, new, old, _target, lambda a, b: span[0] <= b.date <= span[1] and _may_correct(a, b))
    return [one.line for one, _ in _alike(new, old, _target, _may_correct)]


def _leftovers(stage: Stage) -> tuple[list[Money], list[Money], tuple[date, date]]:
    """The unpaired records of both sides, on the days that they share; and the file's first and last day."""
    sql = stage.sql
    [(first, last)] = sql.rows(f"SELECT min(date), max(date) FROM {stage.name}")
    if not sql.exists(f"{stage.name} AS s WHERE {UNPAIRED}"):
        return [], [], (date.min, date.min)
    span = _day(first), _day(last)

    def read(side: str, source: str, key: str, start: date, end: date) -> list[Money]:
        names = "payer" if stage.kind == "deposits" else "customer, customer_id, invoice, invoice_id"
        near = f"{side}.date BETWEEN '{start - _NEAR}' AND '{end + _NEAR}'"
        rows = sql.rows(
            f"SELECT {key}, id, date, amount, currency, {names} FROM {source} AND {near} ORDER BY 1"
        )
        return [Money(key, line, id, _day(day), *rest) for key, line, id, day, *rest in rows]

    standing = " AND t.status = 'paid'" * ("status" in stage.fields)
    old = read("t", f"{stage.table.name} AS t WHERE {stage.stored} AND {UNCLAIMED}{standing}", "pk, 0", *span)
    if not old:
        return [], [], span
    days = [row.date for row in old]
    new = read("s", f"{stage.name} AS s WHERE {UNPAIRED}", "seq, line", min(days), max(days))
    return _numbered(stage, new), _numbered(stage, old), span


def _day(value: date | str) -> date:
    return date.fromisoformat(value) if isinstance(value, str) else value


def _numbered(stage: Stage, rows: list[Money]) -> list[Money]:
    """One export names an invoice by its id, and another by its number."""
    ids = sorted({row.invoice_id for row in rows if row.invoice_id and not row.invoice})
    if not ids:
        return rows
    among = f"company = :company AND id IN {stage.sql.listed('ids')}"
    numbers = dict(stage.sql.rows(f"SELECT id, number FROM book_invoices WHERE {among}", ids=json.dumps(ids)))
    return [row._replace(invoice=row.invoice or numbers.get(row.invoice_id, row.invoice_id)) for row in rows]


def _deposit(row: Money) -> Hashable:
    return row.date, row.amount, payer_key(row.name or "") or row.name


def _customer_id(row: Money) -> str | None:
    return row.customer_id


def _customer_name(row: Money) -> str | None:
    return row.name and name_key(row.name)


def _target(row: Money) -> Hashable:
    return ("invoice", row.invoice) if row.invoice else row.customer_id or _customer_name(row)


def _agree(one: Money, other: Money) -> bool:
    """Ids decide where both have them, and nothing else that both give may differ."""
    both = (
        (one.currency, other.currency),
        (one.invoice, other.invoice),
        (one.invoice_id, other.invoice_id),
        (one.customer_id, other.customer_id),
    )
    return not (one.id and other.id) and all(a == b for a, b in both if a and b)


def _is_same_payment(one: Money, other: Money) -> bool:
    """For the same invoice, or from the same customer, as when money on account has since been applied."""
    shared = (one.invoice and other.invoice) or (one.customer_id and other.customer_id)
    return _agree(one, other) and bool(shared or (one.name and _customer_name(one) == _customer_name(other)))


def _may_correct(one: Money, other: Money) -> bool:
    moved = one.amount == other.amount and abs(one.date - other.date) <= _NEAR
    mended = one.date == other.date and (one.amount < 0) == (other.amount < 0)
    return (moved or mended) and _agree(one, other)


def _alike(
    new: Sequence[Money],
    old: Sequence[Money],
    look: Callable[[Money], Hashable],
    fits: Callable[[Money, Money], bool],
) -> Iterator[tuple[Money, Money]]:
    """Each record of the file with the first stored one that fits it and is not yet taken."""
    free: dict[Hashable, list[Money]] = defaultdict(list)
    for row in old if new else ():
        if _names_somebody(key := look(row)):
            free[key].append(row)
    for row in new:
        rivals = free.get(look(row), [])
        if other := next((each for each in rivals if fits(row, each)), None):
            rivals.remove(other)
            yield row, other


def _names_somebody(look: Hashable) -> bool:
    return look is not None and (not isinstance(look, tuple) or None not in look)


def _pair(
    stage: Stage,
    new: list[Money],
    old: list[Money],
    look: Callable[[Money], Hashable],
    fits: Callable[[Money, Money], bool],
) -> list[tuple[Money, Money]]:
    """Records the pairs, and takes them out of both lists."""
    found = list(_alike(new, old, look, fits))
    stage.sql.insert("pairs", ("seq", "pk"), [(one.key, other.key) for one, other in found])
    for rows, taken in ((new, {one.key for one, _ in found}), (old, {other.key for _, other in found})):
        rows[:] = [row for row in rows if row.key not in taken]
    return found


def _pair_padded(stage: Stage) -> None:
    """A spreadsheet turns invoice 00123 into 123. The books keep the number that payments know it by."""
    sql = stage.sql
    staged = f"{stage.name} AS s WHERE s.id IS NULL AND s.number BETWEEN '0' AND 'A' AND {UNPAIRED}"
    if not sql.exists(staged):
        return
    bare = f"SELECT ltrim(s.number, '0') FROM {staged}"
    # Both ways round, and each by the index of numbers.
    ways = (
        f"t.number >= '0' AND t.number < '1' AND ltrim(t.number, '0') IN ({bare})",
        f"t.number IN ({bare} AND s.number < '1')",
    )
    stored = f"""SELECT pk, number, customer, due_date, type, instalment FROM book_invoices AS t
        WHERE {stage.stored}"""
    old = {
        (number.lstrip("0"), *rest): (pk, number)
        for which in ways
        for pk, number, *rest in sql.rows(f"{stored} AND {which} AND {UNCLAIMED}")
    }
    look = f"s.customer, s.due_date, {stage.value('type')}, {stage.value('instalment')}"
    found = [
        (seq, *other)
        for seq, number, *rest in (sql.rows(f"SELECT s.seq, s.number, {look} FROM {staged}") if old else ())
        if (other := old.pop((number.lstrip("0"), *rest), None))
    ]
    sql.insert("pairs", ("seq", "pk"), [(seq, pk) for seq, pk, _ in found])
    _keep(stage, "number", [(seq, number) for seq, _, number in found])


def _keep(stage: Stage, column: str, spellings: Sequence[tuple[int, Any]]) -> None:
    for seq, spelling in spellings:
        stage.sql.run(f"UPDATE {stage.name} SET {column} = :kept WHERE seq = {seq}", kept=spelling)
