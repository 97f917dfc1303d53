"""Files that wait between a preview and their import, where any server process can reach them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import JSON, Column, Integer, LargeBinary, String, Table, delete, insert, select, update

from ..errors import NotFoundError
from .company import Company
from .tables import Moment, metadata, new_id, now, storable

LIFETIME = timedelta(hours=2)

uploads = Table(
    "uploads",
    metadata,
    Column("company", String, primary_key=True),
    Column("id", String, primary_key=True),  # shared by the files that were dropped together
    Column("position", Integer, primary_key=True),
    Column("made_by", String, nullable=False),
    Column("name", String, nullable=False),
    Column("options", JSON, nullable=False),  # what the person has said about this file
    Column("expires_at", Moment, nullable=False),
    Column("content", LargeBinary, nullable=False),
    info={"pruned_by": "expires_at"},
)


@dataclass(frozen=True)
class Held:
    position: int
    name: str
    options: dict[str, Any]
    content: bytes


@dataclass(frozen=True)
class Uploads:
    company: Company
    user: str

    def hold(self, files: Iterable[tuple[str, bytes]]) -> str:
        """Takes the place of this user's earlier files, so that what is held stays bounded."""
        id, mine = new_id("upl"), self.company.owns(uploads) & (uploads.c.made_by == self.user)
        row = {"company": self.company.id, "id": id, "made_by": self.user, "expires_at": now() + LIFETIME}
        with self.company.database.write() as connection:
            connection.execute(delete(uploads).where(mine | (uploads.c.expires_at < now())))
            for position, (name, content) in enumerate(files):
                file: dict[str, Any] = {"position": position, "name": storable(name), "content": content}
                connection.execute(insert(uploads), {**row, **file, "options": {}})
        return id

    def files(self, id: str) -> list[Held]:
        query = select(*uploads.c["position", "name", "options", "content"]).order_by(uploads.c.position)
        with self.company.database.alone() as connection:
            rows = connection.execute(
                query.where(self.company.has(uploads, id), uploads.c.expires_at > now())
            )
            if files := [Held(*row) for row in rows]:
                return files
        raise NotFoundError(
            "These files are no longer waiting. If they were not imported, drop them again.",
            "このファイルは取り込み待ちではありません。取り込みが済んでいなければ、もう一度選択してください。",
        )

    def describe(self, id: str, position: int, options: dict[str, Any]) -> None:
        file = self.company.has(uploads, id) & (uploads.c.position == position)
        with self.company.database.write() as connection:
            connection.execute(update(uploads).where(file).values(options=options))

    def release(self, id: str, position: int | None = None) -> None:
        """One file, or all of them."""
        statement = delete(uploads).where(self.company.has(uploads, id))
        with self.company.database.write() as connection:
            connection.execute(
                statement if position is None else statement.where(uploads.c.position == position)
            )
