"""A reminder as an Internet message."""

from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from typing import NamedTuple

from ..storage.tables import now
from .addresses import one_line
from .proposal import Reminder

_POLICY = SMTP.clone(cte_type="7bit")
_LONGEST_NAME = 100


class Mail(NamedTuple):
    id: str
    sender: str
    to: list[str]
    data: bytes


def compose(id: str, reminder: Reminder, company: str, sender: str) -> Mail:
    """Every attempt has the same Message-ID, so that mail systems can tell a repeat."""
    message = EmailMessage(_POLICY)
    if sender:
        message["From"] = _named(company, sender)
    name = f"{reminder.customer} ご担当者様" if reminder.language == "ja" else reminder.customer
    message["To"] = [_named(name, each) for each in reminder.to]
    message["Subject"] = _literal(reminder.subject)
    message["Date"] = now()
    message["Message-ID"] = f"<{id}@{sender.rpartition('@')[2] or 'duegraph.invalid'}>"
    message.set_content(reminder.body, cte="base64" if reminder.language == "ja" else "quoted-printable")
    message["Content-Language"] = reminder.language
    return Mail(id, sender, reminder.to, message.as_bytes())


def _named(name: str, address: str) -> Address:
    return Address(_literal(name)[:_LONGEST_NAME], addr_spec=address)


def _literal(text: str) -> str:
    """`=?` would start an encoded word, which can hide a line break or another address."""
    return one_line(text).replace("=?", "= ?")
