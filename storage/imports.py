"""The log of a company's imports."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import RowMapping, func, insert, select, update

from ..errors import ConflictError, NotFoundError
from .book_merge import unmerge
from .book_sql import Sql
from .book_tables import imports
from .tables import now


class ImportLog:
    def __init__(self, sql: Sql) -> None:
        self.sql = sql
        self.connection = sql.connection
        self.mine = sql.company.owns(imports)

    def next_id(self) -> int:
        return (self.connection.scalar(select(func.max(imports.c.id)).where(self.mine)) or 0) + 1

    def record(self, id: int, outcome: Any, maps: Mapping[str, Any], builds_on: Collection[int]) -> None:
        row = {"company": self.sql.company.id, "id": id, "created_at": now(), "outcome": outcome}
        self.connection.execute(insert(imports), {**row, "maps": maps, "builds_on": sorted(builds_on)})

    def entry(self, id: int) -> RowMapping:
        return self.connection.execute(select(imports).where(self.mine, imports.c.id == id)).mappings().one()

    def entries(self) -> list[RowMapping]:
        """Newest first."""
        query = select(imports).where(self.mine).order_by(imports.c.id.desc())
        return list(self.connection.execute(query).mappings())

    def remembered(self) -> dict[str, Mapping[str, str]]:
        """The columns last given for each header. Undoing an import forgets what it was told."""
        query = select(imports.c.maps).where(self.mine, imports.c.undone_at.is_(None)).order_by(imports.c.id)
        return {header: given for maps in self.connection.scalars(query) for header, given in maps.items()}

    def undo(self, id: int | None) -> int:
        """Undo an import, by default the last that stands. One that is undone already stays so."""
        entries = self.entries()
        standing = [entry for entry in entries if not entry["undone_at"]]
        if id is None and not standing:
            raise NotFoundError("There is no import to undo.", "取り消せる取り込みはありません。")
        id = int(standing[0]["id"]) if id is None else id
        if all(entry["id"] != id for entry in entries):
            raise self.sql.company.lacks("import", "取り込み", id)
        if all(entry["id"] != id for entry in standing):
            return id
        if later := ", ".join(str(entry["id"]) for entry in standing if id in entry["builds_on"]):
            raise ConflictError(
                f"Later imports have some of the same records as import {id}. Undo these first: {later}.",
                f"取り込み {id} と同じ行を、後の取り込みも含んでいます。先に {later} を取り消してください。",
            )
        unmerge(self.sql, id)
        self.connection.execute(update(imports).where(self.mine, imports.c.id == id).values(undone_at=now()))
        return id
