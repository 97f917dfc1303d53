"""The money that came in, out of everything on a bank statement."""

from ...receivables.reversals import says_reversal
from .cells import Memo, written
from .frame import Frame


def join_date(frame: Frame, days: Memo) -> None:
    """For a statement that gives year, month and day a column each."""
    parts = zip(*(frame.columns[name] for name in ("year", "month", "day")), strict=True)
    frame.columns["date"] = days(["/".join(map(written, part)) if any(part) else None for part in parts])


def keep_deposits(frame: Frame) -> None:
    """A deposit that the bank took back becomes a negative one: its original may be in another file."""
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
            if (amount or withdrawal) and _says_reversal(frame, at):
                amounts[at] = -abs(amount or withdrawal)
            else:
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


def _says_reversal(frame: Frame, at: int) -> bool:
    """Most statements have no column for it: the money goes out again with 組戻 or REVERSAL beside it."""
    if frame.cell("cancelled", at):  # a payment of ours that never left
        return False
    return any(says_reversal(frame.cell(name, at) or "") for name in ("payer", "memo"))


def _turn_corrections(frame: Frame) -> None:
    """A correction is booked against what it corrects: going out, it takes a deposit back."""
    for at in frame.where("correction", True):
        was_deposit = frame.cell("direction", at) == "withdrawal"
        for name, value in ("direction", "deposit" if was_deposit else "withdrawal"), ("cancelled", True):
            frame.columns.setdefault(name, frame.column(name))[at] = value
