"""A company with generated books, to try the service on."""

import os

from ..ledger.demo import demo_batches
from ..ledger.importing import import_batches
from ..receivables.policy import Language
from ..storage.company import local_date
from ..storage.keys import Keys
from .core import Service
from .page import sign_in_link

_NAMES = {"en": ("Demo Trading Co.", "Demo approver"), "ja": ("デモ商事株式会社", "デモ承認者")}


def open_demo(service: Service, language: Language) -> tuple[str, str]:
    """An approver's key, and a path that signs in with it."""
    os.environ.pop("DUEGRAPH_SMTP_URL", None)  # the customers are made up, so their mail goes to files
    client, (company, user) = service.client.acting_for("demo", "demo"), _NAMES[language]
    if not client.imports():
        today = client.today or local_date(client.settings())
        import_batches(client.company, "demo", demo_batches(today, language), today=today)
        client.settings(name=company, language=language)
        client.set_sender("billing@example.com")
    _, key = Keys(client.company).create("approver", user, client.user)
    return key, sign_in_link(client.company, key)
