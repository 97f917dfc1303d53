"""The money that came in, out of everything on a bank statement."""

from collections.abc import Iterable, Iterator
from itertools import chain

from ..batch import Batch
from .cells import Memo, written
from .frame import Frame


def join_date(frame: Frame, days: Memo) -> None:
    """For a statement that gives year, month and day a column each."""
    parts = zip(*(frame.columns[name] for name in ("year", "month", "day")), strict=True)
    frame.columns["date"] = days(["/".join(map(written, part)) if any(part) else None for part in parts])


def keep_deposits(frame: Frame) -> None:
    """A deposit that the bank took back becomes a negative one."""
    columns = frame.columns
    amounts = columns["amount"]
    _turn_corrections(frame)
    # With one signed column, a negative amount is money going out. Beside a column for that, it is a
    # correction.
    is_signed = "withdrawal" not in columns and "direction" not in columns
    reasons: dict[int, str] = {}
    rows = zip(amounts, frame.column("withdrawal"), frame.column("direction"), strict=True)
    for at, (amount, withdrawal, direction) in enumerate(rows):
        if direction == "withdrawal" or (withdrawal and not amount) or (is_signed and amount and amount < 0):
            reasons[at] = "withdrawals"
        elif amount == 0 or (amount is None and "withdrawal" in columns):
            reasons[at] = "no amount moved"
    for at in frame.where("cancelled", True):
        amounts[at] = amounts[at] and -abs(amounts[at])
    # Interest and cash have no payer, only the bank's word for them.
    for at in frame.blanks("payer"):
        is_reversal = (amounts[at] or 0) < 0
        columns["payer"][at] = "" if is_reversal else frame.cell("memo", at) or ""
    frame.skip(reasons)


def _turn_corrections(frame: Frame) -> None:
    """A correction is booked against what it corrects: going out, it takes a deposit back."""
    for at in frame.where("correction", True):
        was_deposit = frame.cell("direction", at) == "withdrawal"
        for name, value in ("direction", "deposit" if was_deposit else "withdrawal"), ("cancelled", True):
            frame.columns.setdefault(name, frame.column(name))[at] = value


def deposit_batches(frames: Iterable[Frame]) -> Iterator[Batch]:
    """Drops each reversal together with its deposit. One whose deposit is not here stays, negative."""
    held: list[Frame] = []
    for frame in frames:
        if frame.columns.keys().isdisjoint(("withdrawal", "direction", "cancelled", "correction")):
            yield frame.batch()
        else:
            frame.rows = ()
            held.append(frame)
    for frame, reversed_rows in zip(held, _reversed(held), strict=True):
        frame.skip(dict.fromkeys(reversed_rows, "reversed"))
        yield frame.batch()


def _reversed(frames: list[Frame]) -> list[list[int]]:
    found: list[list[int]] = [[] for _ in frames]
    amounts = {-amount for amount in chain(*(frame.columns["amount"] for frame in frames)) if amount < 0}
    rows = [
        (frame.columns["date"][at], amount < 0, number, at)
        for number, frame in enumerate(frames)
        for at, amount in enumerate(frame.columns["amount"] if amounts else ())
        if abs(amount) in amounts
    ]
    standing: dict[tuple[int, str], list[tuple[str, int, int]]] = {}
    for _, is_reversal, number, at in sorted(rows):
        amount, currency, payer = (
            frames[number].columns[name][at] for name in ("amount", "currency", "payer")
        )
        deposits = standing.setdefault((abs(amount), currency), [])
        if not is_reversal:
            deposits.append((payer, number, at))
        # A reversal may add a word to the payer's name, or name nobody.
        elif fitting := [it for it in deposits if it[0] == payer] or [
            it for it in deposits if (it[0] and it[0] in payer) or (not payer and len(deposits) == 1)
        ]:
            deposits.remove(fitting[-1])
            found[number].append(at)
            found[fitting[-1][1]].append(fitting[-1][2])
    return found
