"""Bringing a database to the current format."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from sqlalchemy import Connection, Table, inspect, text
lazy from alembic import command
lazy from alembic.config import Config

from ..errors import DuegraphError
from .tables import metadata

if TYPE_CHECKING:
    from .database import Database

MIGRATIONS = Path(__file__).with_name("migrations")
_LOCK = 0x64756567  # PostgreSQL advisory lock


def revisions() -> list[str]:
    """Oldest first. Files are named after their revision, so an up-to-date start needs no Alembic."""
    return sorted(path.stem.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def upgrade(database: Database) -> None:
    known = revisions()
    with database.read() as connection:
        stored = _stored_revision(connection)
    if stored == known[-1]:
        return
    if stored and stored not in known:
        raise DuegraphError(f"This database was written by a newer duegraph (format {stored}). Upgrade.")
    with database.write() as connection:
        if not database.is_sqlite:
            connection.execute(text("SELECT pg_advisory_xact_lock(:id)"), {"id": _LOCK})
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")


def _stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("duegraph_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM duegraph_version"))


def every_table() -> list[Table]:
    """A table is declared beside its queries, so all of storage must be loaded to know them all."""
    for module in iter_modules([str(MIGRATIONS.parent)]):
        import_module(f".{module.name}", __package__)
    return list(reversed(metadata.sorted_tables))
