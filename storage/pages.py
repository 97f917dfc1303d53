"""A report as evidence: its long lists in pages, so that opening it costs the same at any size."""

from collections.abc import Iterator, Sequence
from typing import cast, overload

from msgspec import Struct

from ..receivables.report import CustomerTotal, LeftOut, Line, Report, Summary, Unapplied
from .evidence import Evidence

PAGE = 500


class Pages(Struct):
    rows: int
    digests: list[str]


class Packed(Struct):
    """Its digest is the report's identity. A stored format."""

    summary: Summary
    invoices: Pages
    customers: Pages
    due_today: Pages
    unapplied: Pages
    left_out: Pages

    @property
    def digests(self) -> set[str]:
        lists = (self.invoices, self.customers, self.due_today, self.unapplied, self.left_out)
        return {digest for pages in lists for digest in pages.digests}


def pack(report: Report, evidence: Evidence) -> str:
    def pages[T](rows: Sequence[T], kind: type[list[T]]) -> Pages:
        starts = range(0, len(rows), PAGE)
        return Pages(len(rows), [evidence.put(list(rows[start : start + PAGE]), kind) for start in starts])

    packed = Packed(
        report.summary,
        pages(report.invoices, list[Line]),
        pages(report.customers, list[CustomerTotal]),
        pages(report.due_today, list[Line]),
        pages(report.unapplied, list[Unapplied]),
        pages(report.left_out, list[LeftOut]),
    )
    return evidence.put(packed)


def unpack(packed: Packed, evidence: Evidence) -> Report:
    return Report(
        packed.summary,
        Paged(packed.invoices, list[Line], evidence),
        Paged(packed.customers, list[CustomerTotal], evidence),
        Paged(packed.due_today, list[Line], evidence),
        Paged(packed.unapplied, list[Unapplied], evidence),
        Paged(packed.left_out, list[LeftOut], evidence),
    )


class Paged[T](Sequence[T]):
    """Reads a page when one of its rows is wanted."""

    def __init__(self, pages: Pages, kind: type[list[T]], evidence: Evidence) -> None:
        self._pages, self._kind, self._evidence = pages, kind, evidence

    def __len__(self) -> int:
        return self._pages.rows

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Paged):
            return NotImplemented
        return self._pages == other._pages or list(self) == list(cast(Paged[T], other))

    def __iter__(self) -> Iterator[T]:
        for digest in self._pages.digests:
            yield from self._evidence.get(digest, self._kind)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        if isinstance(index, slice):
            wanted = range(len(self))[index]
            return list(self) if wanted == range(len(self)) else [self[each] for each in wanted]
        page, row = divmod(range(len(self))[index], PAGE)
        return self._evidence.get(self._pages.digests[page], self._kind)[row]
