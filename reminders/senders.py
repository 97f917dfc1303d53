"""Where mail goes: a folder of .eml files, unless a mail server is set."""

import os
import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Literal, Protocol

from platformdirs import user_data_path
from pydantic import Field, SecretStr

from ..settings import Environment, read
from .mail import Mail
from .outcomes import NotSentError
lazy from .smtp import Smtp


class MailSettings(Environment):
    smtp_url: SecretStr | None = None
    outbox_dir: Path = Field(default_factory=lambda: user_data_path("duegraph", appauthor=False) / "outbox")


class Sender(Protocol):
    channel: Literal["file", "smtp"]

    def prepare(self, sender: str) -> None:
        """Does all that can be done with no risk of delivering. Raises `NotSentError`."""
        ...

    def send(self, mail: Mail) -> str:
        """The refused recipients, if only some are. Raises `NotSentError` or `UnknownOutcomeError`."""
        ...

    def close(self) -> None: ...


def channel_for(*, demo: bool) -> Literal["file", "smtp"]:
    """The demo's customers are made up, so its mail never reaches a server."""
    return "smtp" if read(MailSettings).smtp_url and not demo else "file"


def sender_for(company: str, *, demo: bool) -> Sender:
    """Opens nothing yet."""
    if channel_for(demo=demo) == "smtp" and (url := read(MailSettings).smtp_url):
        return Smtp(url.get_secret_value())
    return Folder(folder_of(company) / "demo" if demo else folder_of(company))


def folder_of(company: str) -> Path:
    """An id may hold slashes, be `..` or differ from another only in case. Its digest does not."""
    name = re.sub(r"[^a-z0-9]+", "-", company.lower()).strip("-")[:40] or "company"
    root = read(MailSettings).outbox_dir.expanduser().absolute()
    return root / f"{name}-{sha256(company.encode()).hexdigest()[:16]}"


def erase_mail(company: str) -> int:
    """Removes the company's .eml files, and says how many there were."""
    erased = 0
    for folder in (folder_of(company) / "demo", folder_of(company)):
        for path in folder.glob("msg_*"):
            path.unlink(missing_ok=True)
            erased += 1
        with suppress(OSError):  # it is absent, or holds files that are not ours
            folder.rmdir()
    return erased


class Folder:
    channel: Literal["file", "smtp"] = "file"

    def __init__(self, path: Path) -> None:
        self.path = path

    def prepare(self, sender: str) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise NotSentError("folder", str(error)) from None

    def send(self, mail: Mail) -> str:
        """Whatever watches the folder never sees half a message."""
        path, partial = self.path / f"{mail.id}.eml", self.path / f"{mail.id}.part"
        try:
            with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
                file.write(mail.data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        except OSError as error:
            raise NotSentError("folder", str(error)) from None
        return ""

    def close(self) -> None:
        """Nothing stays open."""
