"""A company's own wording for its reminders, and the address that they come from."""

from dataclasses import dataclass

from msgspec import Struct
from sqlalchemy import Column, String, Table, delete, insert, select

from ..receivables.policy import Language
from . import audit
from .company import Company
from .tables import metadata

templates = Table(
    "templates",
    metadata,
    Column("company", String, primary_key=True),
    Column("language", String, primary_key=True),
    Column("subject", String, nullable=False),
    Column("body", String, nullable=False),
)

senders = Table(
    "senders",
    metadata,
    Column("company", String, primary_key=True),
    Column("address", String, nullable=False),
)


class Template(Struct, frozen=True):
    subject: str
    body: str


@dataclass(frozen=True)
class Templates:
    company: Company

    def edited(self) -> dict[Language, Template]:
        with self.company.database.alone() as connection:
            rows = connection.execute(select(templates).where(self.company.owns(templates)))
            return {row.language: Template(row.subject, row.body) for row in rows}

    def sender(self) -> str:
        with self.company.database.alone() as connection:
            return connection.scalar(select(senders.c.address).where(self.company.owns(senders))) or ""

    def set(self, language: Language, template: Template | None, user: str) -> None:
        """None goes back to the standard wording."""
        values = {"subject": template.subject, "body": template.body} if template else {}
        self._replace(templates, {"language": language}, values, user, "changed template")

    def set_sender(self, address: str, user: str) -> None:
        self._replace(senders, {}, {"address": address}, user, "changed sender")

    def _replace(
        self, table: Table, key: dict[str, str], values: dict[str, str], user: str, action: str
    ) -> None:
        company = self.company
        with company.database.write() as connection:
            company.lock(connection)
            connection.execute(delete(table).where(company.owns(table)).filter_by(**key))
            if values:
                connection.execute(insert(table), {"company": company.id, **key, **values})
            audit.note(connection, company, user, action, company.id, **key | {"new": values})
