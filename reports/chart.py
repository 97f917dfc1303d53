"""Where the bars of the ageing chart go. The drawing itself is the `chart` macro."""

from typing import NamedTuple

from rich.cells import cell_len

from .table import Table

WIDTH = 360
_ROW = 26
_CHARACTER = 6.6  # a digit's width at the chart's font size
_SHARE = 50
_GAP = 10


class Bar(NamedTuple):
    label: str
    amount: str
    share: str
    y: int
    length: float
    shade: int  # 1 to 4, darker with age


class Chart(NamedTuple):
    width: int
    height: int
    bars_from: float
    amounts_to: int
    bars: list[Bar]


def ageing_chart(ages: Table) -> Chart:
    cells = ages.cells()
    left = max(cell_len(label) for label, _, _ in cells) * _CHARACTER + _GAP
    room = WIDTH - left - _GAP - max(len(amount) for _, amount, _ in cells) * _CHARACTER - _SHARE
    largest = max(row.amount for row in ages.rows)
    bars = [
        Bar(
            label,
            amount,
            share,
            y=index * _ROW,
            # The smallest amount still shows, so that it is not taken for none.
            length=round(max(1, room * row.amount / largest), 1) if row.amount else 0,
            shade=1 + 3 * index // max(1, len(cells) - 1),
        )
        for index, (row, (label, amount, share)) in enumerate(zip(ages.rows, cells, strict=True))
    ]
    return Chart(WIDTH, len(bars) * _ROW, round(left, 1), WIDTH - _SHARE, bars)
