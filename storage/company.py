"""One company's view of the database. Every store is built on it, so none can forget whose rows it reads."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, Connection, Table, bindparam, false, select, update
lazy from tzlocal import get_localzone_name

from ..errors import InputError, NotFoundError
from ..receivables.policy import Policy
from .database import Database
from .tables import companies, now


def owned(table: Table) -> ColumnElement[bool]:
    """`Company.owns` for a statement that is built once, and run with the company's id as `of`.

    Building a statement takes longer than running it, which tells where a run or a mail needs a dozen.
    """
    return table.c.company == bindparam("of")


_SETTINGS = select(companies.c.settings).where(owned(companies))
_LOCK = select(companies.c.company).where(owned(companies)).with_for_update()


@dataclass(frozen=True)
class Company:
    database: Database
    id: str

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[^\s\x00-\x1f\x7f-\x9f\ud800-\udfff]{1,128}", self.id):
            raise InputError(f"A company id is 1 to 128 characters with no spaces, not {self.id!r}.")

    def owns(self, table: Table) -> ColumnElement[bool]:
        return table.c.company == self.id

    def has(self, table: Table, id: str) -> ColumnElement[bool]:
        """This company's row with that id. Text that no database can hold is nobody's id."""
        return self.owns(table) & (table.c.id == id if id.isprintable() else false())

    def lacks(self, thing: str, ja: str, id: str | int) -> NotFoundError:
        """It names the company, since the usual cause is that the id is another's."""
        return NotFoundError(
            f"There is no {thing} {id!r} in company {self.id!r}. Check the id and the company.",
            f"会社「{self.id}」に{ja} {id!r} は見つかりません。IDと会社を確認してください。",
        )

    def create(self, connection: Connection) -> None:
        """Make the company if it is new, in the time zone of this machine."""
        if self._stored(connection) is None:
            row = {"company": self.id, "settings": _first_settings(), "created_at": now()}
            connection.execute(self.database.insert_new(companies), row)

    def lock(self, connection: Connection) -> None:
        """Make other writers who lock this company wait for the transaction's end."""
        while connection.scalar(_LOCK, {"of": self.id}) is None:
            self.create(connection)

    def policy(self, supplied: Mapping[str, Any] | None = None) -> Policy:
        """The stored settings, under any that the books themselves supply."""
        with self.database.alone() as connection:
            stored = self._stored(connection) or _first_settings()
        return Policy().changed({**stored, **(supplied or {})})

    def configure(self, changes: Mapping[str, Any]) -> Policy:
        with self.database.write() as connection:
            self.lock(connection)
            stored = {**(self._stored(connection) or {}), **changes}
            policy = Policy().changed(stored)
            settings = policy.model_dump(mode="json", include=set(stored))
            connection.execute(update(companies).where(self.owns(companies)).values(settings=settings))
        return policy

    def _stored(self, connection: Connection) -> dict[str, Any] | None:
        return connection.scalar(_SETTINGS, {"of": self.id})


def local_date(policy: Policy, moment: datetime | None = None) -> date:
    """The company's date at a moment, by default now."""
    return (moment or now()).astimezone(ZoneInfo(policy.time_zone)).date()


def _first_settings() -> dict[str, Any]:
    return {"time_zone": get_localzone_name() or "UTC"}
