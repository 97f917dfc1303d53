"""Who may use the service: API keys, and what is known of the host product's users."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Column, Index, String, Table, bindparam, insert, select, update

from ..errors import InputError, NotFoundError
from . import audit
from .company import Company, owned
from .database import Database
from .tables import Moment, metadata, new_id, now, storable

Role = Literal["viewer", "preparer", "approver"]
ROLES: tuple[Role, ...] = ("viewer", "preparer", "approver")  # each may do all that the one before may
PREFIX = "dgk_"

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", String, primary_key=True),
    Column("company", String, nullable=False),
    Column("name", String, nullable=False),
    Column("role", String, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("revoked_at", Moment),
    Column("digest", String, nullable=False),
    Index("api_keys_digest", "digest", unique=True),
    Index("api_keys_company", "company", "id"),
)
host_users = Table(
    "host_users",
    metadata,
    Column("company", String, primary_key=True),
    Column("id", String, primary_key=True),  # a token's `sub`
    Column("role", String, nullable=False),  # in the newest token seen
    Column("issued_at", Moment, nullable=False),  # of that token
    Column("revoked_at", Moment),  # tokens issued until then are void
)
_shown = select(*(column for column in api_keys.c if column.name != "digest"))
_with_digest = _shown.where(api_keys.c.digest == bindparam("digest"))
_with_id = _shown.where(owned(api_keys), api_keys.c.id == bindparam("id"))


@dataclass(frozen=True)
class Key:
    id: str
    company: str
    name: str
    role: Role
    created_at: datetime
    revoked_at: datetime | None


@dataclass(frozen=True)
class HostUser:
    company: str
    id: str
    role: Role
    issued_at: datetime
    revoked_at: datetime | None

    def accepts(self, issued_at: datetime) -> bool:
        return self.revoked_at is None or issued_at > self.revoked_at


def key_for(database: Database, secret: str) -> Key | None:
    """The key that is in force with this secret. It is how a request's company becomes known."""
    with database.alone() as connection:
        row = connection.execute(_with_digest, {"digest": _digest(secret)}).first()
    return Key(*row) if row and row.revoked_at is None else None


def _digest(secret: str) -> str:
    # The secret is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@dataclass(frozen=True)
class Keys:
    company: Company

    def create(self, role: Role, name: str = "", by: str = "") -> tuple[Key, str]:
        """The key and its secret, which cannot be read again."""
        if len(name) > 100 or not name.isprintable():
            raise InputError("A key's name is at most 100 printable characters.")
        key = Key(new_id("key"), self.company.id, name, role, now(), None)
        secret = PREFIX + secrets.token_urlsafe(32)
        with self.company.database.write() as connection:
            self.company.create(connection)
            connection.execute(insert(api_keys), {**vars(key), "digest": _digest(secret)})
            audit.note(connection, self.company, by, "created key", key.id, role=role, name=name)
        return key, secret

    def get(self, key_id: str) -> Key | None:
        with self.company.database.alone() as connection:
            row = connection.execute(_with_id, {"of": self.company.id, "id": storable(key_id)}).first()
        return Key(*row) if row else None

    def list(self) -> list[Key]:
        query = _shown.where(self.company.owns(api_keys)).order_by(api_keys.c.id)
        with self.company.database.alone() as connection:
            return [Key(*row) for row in connection.execute(query)]

    def revoke(self, key_id: str, by: str = "") -> Key:
        in_force = self.company.has(api_keys, key_id) & api_keys.c.revoked_at.is_(None)
        with self.company.database.write() as connection:
            if connection.execute(update(api_keys).where(in_force).values(revoked_at=now())).rowcount:
                audit.note(connection, self.company, by, "revoked key", key_id)
        if key := self.get(key_id):
            return key
        raise NotFoundError(f"Company {self.company.id!r} has no key with that id.")


@dataclass(frozen=True)
class HostUsers:
    company: Company

    def get(self, subject: str) -> HostUser | None:
        with self.company.database.alone() as connection:
            row = connection.execute(select(host_users).where(self.company.has(host_users, subject))).first()
        return HostUser(*row) if row else None

    def saw(self, subject: str, role: Role, issued_at: datetime) -> None:
        """Keeps the role of the newest token, for when a run must be checked with no token in hand."""
        database, newest = self.company.database, {"role": role, "issued_at": issued_at}
        statement = database.insert(host_users).values(company=self.company.id, id=subject, **newest)
        older = host_users.c.issued_at <= issued_at
        with database.write() as connection:
            connection.execute(
                statement.on_conflict_do_update(index_elements=["company", "id"], set_=newest, where=older)
            )

    def revoke(self, subject: str, by: str = "") -> None:
        """Voids the user's tokens so far, seen or not. A later token from the host lets them in again."""
        if not is_subject(subject):
            raise InputError("A user's id is 1 to 255 printable characters.")
        database, moment = self.company.database, now()
        statement = database.insert(host_users).values(
            company=self.company.id, id=subject, role="viewer", issued_at=moment, revoked_at=moment
        )
        voided = {"revoked_at": moment}
        with database.write() as connection:
            connection.execute(statement.on_conflict_do_update(index_elements=["company", "id"], set_=voided))
            audit.note(connection, self.company, by, "revoked user", subject)


def is_subject(text: str) -> bool:
    return 0 < len(text) <= 255 and text.isprintable()
