"""Long lists: by page where they are fixed, and from the newest where they grow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .visit import Visit, number

ROWS = 50


@dataclass(frozen=True)
class Window:
    page: int  # from 1
    start: int
    stop: int
    total: int

    def of[T](self, rows: Sequence[T]) -> Sequence[T]:
        return rows[self.start : self.stop]


def window(visit: Visit, total: int, size: int = ROWS) -> Window:
    """A page past the end is the last one."""
    asked = number(visit.text("page") or visit.query("page")) or 1
    page = max(1, min(asked, -(-total // size)))
    return Window(page, (page - 1) * size, min(page * size, total), total)


def newest[T](
    visit: Visit, read: Callable[..., Sequence[T]], id_of: Callable[[T], str]
) -> tuple[Sequence[T], str]:
    """The rows to show, and what the older ones come before, if there are any."""
    rows = read(limit=ROWS + 1, before=visit.query("before") or None)
    return rows[:ROWS], id_of(rows[ROWS - 1]) if len(rows) > ROWS else ""
