"""One record for each invoice, however many rows a file gives it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

from ...errors import InputError
from ...receivables.money import LIMIT
from ..batch import Batch
from .amounts import too_large
from .cells import Bad, written
from .frame import Frame, quoted
from .lines import SHARED, key_of

_SUMMED = ("amount", "tax")


def invoice_batches(frames: Iterable[Frame], summed: bool) -> Iterator[Batch]:
    register, sums = _Register(), _Sums()
    for frame in frames:
        _apply_payable(frame)
        payments = _payments(frame)
        if summed:
            sums.add(frame)
        else:
            _type_credits(frame)
            register.drop_repeats(frame)
            yield frame.batch()
        yield from (batch for batch in (payments, _notes(frame)) if batch)
    for frame in sums.frames:
        _type_credits(frame)
        yield frame.batch()


def _apply_payable(frame: Frame) -> None:
    """A customer's credit may have met part of an invoice, though nothing was paid."""
    for at, payable in enumerate(frame.columns.get("payable", ())):
        if payable is not None and payable < frame.cell("amount", at) and frame.cell("status", at) == "open":
            balances = frame.columns.setdefault("balance", frame.column("balance"))
            balances[at] = max(0, payable - (frame.cell("paid", at) or 0))


def _type_credits(frame: Frame) -> None:
    amounts = frame.columns["amount"]
    if min(amounts, default=0) < 0:
        pairs = zip(frame.column("type"), amounts, strict=True)
        frame.columns["type"] = [
            "credit" if amount < 0 and it in (None, "invoice") else it for it, amount in pairs
        ]


def _beside(frame: Frame, rows: list[int], **names: str) -> dict[str, Sequence[Any]]:
    names |= {"invoice": "number", "invoice_id": "id", "customer": "customer", "customer_id": "customer_id"}
    return {
        new: [frame.columns[old][at] for at in rows] for new, old in names.items() if old in frame.columns
    }


def _payments(frame: Frame) -> Batch | None:
    rows = [at for at, amount in enumerate(frame.columns.get("payment_amount", ())) if amount]
    for at in rows:
        if frame.cell("payment_date", at) is None:
            raise frame.error(
                at, "payment_amount", Bad("is a payment with no date.", "の決済に日付がありません。")
            )
    columns = _beside(frame, rows, date="payment_date", amount="payment_amount", currency="currency")
    return Batch("payments", columns, [frame.lines[at] for at in rows], frame.done) if rows else None


def _notes(frame: Frame) -> Batch | None:
    rows = [at for at, text in enumerate(frame.columns.get("note", ())) if text]
    columns = _beside(frame, rows, text="note")
    return Batch("notes", columns, [frame.lines[at] for at in rows], frame.done) if rows else None


def _identities(frame: Frame) -> list[Any]:
    """A quote, or an instalment, may share an invoice's number."""
    columns = frame.columns
    keys: list[Any] = columns["id"] if "id" in columns else columns["number"]
    if "id" in columns and "number" in columns and not all(keys):
        keys = [id or number for id, number in zip(keys, columns["number"], strict=True)]
    if not any(columns.get("instalment", ())) and set(columns.get("type", ())) <= {None, "invoice"}:
        return keys
    return [
        key if it in (None, "invoice") and not instalment else (key, it or "invoice", instalment or 0)
        for key, it, instalment in zip(keys, frame.column("type"), frame.column("instalment"), strict=True)
    ]


def _conflict(frame: Frame, at: int, first_line: int) -> InputError:
    source = frame.source
    name = next((it for it in ("id", "number") if it in source.positions and frame.cell(it, at)), None)
    amount = written(source.header[source.positions.get("amount", 0)])
    en = f"is also on line {first_line}, with another amount, customer, date or status. Correct one of them."
    ja = f"は{first_line}行目にもあり、金額・取引先・日付・状態が一致しません。どちらかを直してください。"
    if "amount" in source.positions:
        en += (
            " If they are instalments, name their column with --map instalment=HEADER;"
            f" if lines to add up, give --map line_amount={amount}"
        )
        ja += (
            f"分割払いなら --map instalment=列名、合算する明細なら --map line_amount={amount} を指定します。"
        )
    if name is None:
        return source.error(
            frame.lines[at], f"{quoted(key_of(frame, at))} {en}", f"{quoted(key_of(frame, at))} {ja}"
        )
    return frame.error(at, name, Bad(en, ja))


class _Register:
    """Every invoice so far, with a hash of what it said: keeping the rows would take too much memory."""

    def __init__(self) -> None:
        self.seen: dict[Any, int] = {}
        self.places: list[tuple[list[Any], Sequence[int]]] = []

    def drop_repeats(self, frame: Frame) -> None:
        keys = _identities(frame)
        names = [name for name in SHARED if name in frame.source.positions and name != "type"]
        said = zip(*(frame.columns[name] for name in {*names, "customer", "currency"}), strict=True)
        hashes = list(map(hash, said))
        self.places.append((keys, frame.lines))
        before = len(self.seen)
        earlier = list(map(self.seen.setdefault, keys, hashes, strict=True))
        if len(self.seen) == before + len(keys):
            return
        # setdefault hands back the very object it was given, where the key was new.
        repeats = [at for at, (old, new) in enumerate(zip(earlier, hashes, strict=True)) if old is not new]
        for at in repeats:
            if earlier[at] != hashes[at]:
                first = next(lines[them.index(keys[at])] for them, lines in self.places if keys[at] in them)
                raise _conflict(frame, at, first)
        frame.skip(dict(zip(repeats, repeat("repeated"))))


class _Sums:
    """Adds up each invoice's lines. They may stand anywhere, so nothing leaves before the end."""

    def __init__(self) -> None:
        self.frames: list[Frame] = []
        self.first: dict[Any, tuple[Frame, int]] = {}

    def add(self, frame: Frame) -> None:
        heads = Frame(frame.source, (), [], {name: [] for name in frame.columns})
        lines: list[int] = []
        heads.lines = lines
        for at, key in enumerate(_identities(frame)):
            if key in self.first:
                self._add_line(frame, at, *self.first[key])
                continue
            self.first[key] = heads, len(lines)
            lines.append(frame.lines[at])
            for name, cells in heads.columns.items():
                cells.append(frame.columns[name][at])
        self.frames.append(heads)

    def _add_line(self, frame: Frame, at: int, head: Frame, row: int) -> None:
        for name in SHARED:
            if name not in _SUMMED and frame.cell(name, at) not in (None, head.cell(name, row)):
                raise _conflict(frame, at, head.lines[row])
        for name in _SUMMED:
            if (value := frame.cell(name, at)) is not None:
                head.columns[name][row] = (head.columns[name][row] or 0) + value
        if abs(head.columns["amount"][row]) > LIMIT:
            raise frame.error(at, "line_amount", too_large())
        frame.source.skipped["line items"] += 1
