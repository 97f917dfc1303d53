"""The graph as a picture, drawn here so that a notebook needs no network."""

from collections.abc import Mapping, Sequence

_STEP, _WIDTH, _HEIGHT, _INK = 122, 92, 32, "#5b6b7d"
# Column and row. The review runs along the top; what waits for a person or a model hangs below it.
_PLACES = {
    "understand": (0, 0), "search": (1, 0), "read_detail": (2, 0), "compute": (3, 0), "verify": (4, 0),
    "save": (5, 0), "ask": (0.5, 1), "judge": (2.5, 1), "approve": (5, 1), "deliver": (6, 1),
}  # fmt: skip
_FILLS = {"ask": "#fdf0d2", "approve": "#fdf0d2", "judge": "#eadff8"}


def draw(branches: Mapping[str, Sequence[str]]) -> str:
    """An SVG. A heavy border marks a node where the run may end."""
    edges = (_edge(name, to) for name, targets in branches.items() for to in targets if to in _PLACES)
    nodes = (_node(name, "__end__" in targets) for name, targets in branches.items())
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 860 230" width="860" font-family="sans-serif" '
        'font-size="13" role="img" aria-label="The review graph"><defs><marker id="tip" viewBox="0 0 8 8" '
        f'refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto">'
        f'<path d="M0 0L8 4L0 8z" fill="{_INK}"/>'
        f'</marker></defs><rect width="860" height="230" rx="8" fill="#fff"/>{"".join(edges)}{"".join(nodes)}'
        f'<text x="16" y="220" font-size="11" fill="{_INK}">Blue: code. Purple: a model picks the branch. '
        "Yellow: waits for a person. Heavy border: the run may end here.</text></svg>"
    )


def _centre(name: str) -> tuple[float, float]:
    column, row = _PLACES[name]
    return 62 + column * _STEP, 60 + row * 88


def _node(name: str, ends: bool) -> str:
    x, y = _centre(name)
    return (
        f'<rect x="{x - _WIDTH / 2}" y="{y - _HEIGHT / 2}" width="{_WIDTH}" height="{_HEIGHT}" rx="7" '
        f'fill="{_FILLS.get(name, "#e1ecf8")}" stroke="{_INK}" stroke-width="{2.5 if ends else 1}"/>'
        f'<text x="{x}" y="{y + 4}" text-anchor="middle" fill="#17212b">{name}</text>'
    )


def _edge(source: str, target: str) -> str:
    (x, y), (to_x, to_y) = _centre(source), _centre(target)
    half, side = _HEIGHT / 2, 1 if to_x > x else -1
    if source == target:
        path = f"M{x + 12} {y + half}c10 32 -34 32 -24 2"
    elif y != to_y:  # the two directions between a pair keep apart
        down = 1 if to_y > y else -1
        lean = (to_x - x) / 5
        path = f"M{x + lean - 6 * down} {y + half * down}L{to_x - lean - 6 * down} {to_y - (half + 2) * down}"
    elif side < 0 and y == _centre("search")[1]:
        path = f"M{x} {y - half}Q{(x + to_x) / 2} {y - 70} {to_x + 6} {y - half - 2}"
    else:
        level = y + (8 if side < 0 else 0)
        path = f"M{x + side * _WIDTH / 2} {level}H{to_x - side * (_WIDTH / 2 + 2)}"
    return f'<path d="{path}" fill="none" stroke="{_INK}" stroke-width="1.3" marker-end="url(#tip)"/>'
