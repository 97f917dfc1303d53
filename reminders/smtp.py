"""Sending through a mail server, knowing at each moment whether the message can have left."""

import smtplib
import ssl
from contextlib import suppress
from ipaddress import ip_address
from typing import Literal
from urllib.parse import unquote, urlsplit

from ..errors import InputError
from .mail import Mail
from .outcomes import NotSentError, UnknownOutcomeError

TIMEOUT_SECONDS = 60
_FORM = "smtp://USER:PASSWORD@HOST:587 or smtps://USER:PASSWORD@HOST:465, in ASCII and percent-encoded"


class Smtp:
    channel: Literal["file", "smtp"] = "smtp"

    def __init__(self, text: str) -> None:
        """No message repeats any of the URL: a mistyped one may have its password anywhere."""
        malformed = InputError(f"DUEGRAPH_SMTP_URL must be {_FORM}.")
        try:
            url = urlsplit(text)
            self.port = url.port or (465 if url.scheme == "smtps" else 587)
        except ValueError:
            raise malformed from None
        self.host = url.hostname or ""
        self._user, self._password = unquote(url.username or ""), unquote(url.password or "")
        if (
            url.scheme not in ("smtp", "smtps")
            or url.query not in ("", "tls=on", "tls=off")
            or not self.host
            or url.path.strip("/")
            or url.fragment
            or not (self._user + self._password).isascii()
        ):
            raise malformed
        local = _is_loopback(self.host)
        wanted = url.query == "tls=on" if url.query else not local
        self.tls = "implicit" if url.scheme == "smtps" else "starttls" if wanted else None
        if self._user and not self.tls and not local:
            raise InputError("DUEGRAPH_SMTP_URL has a password and tls=off. It would be sent in clear.")
        self._session: smtplib.SMTP | None = None

    def prepare(self, sender: str) -> None:
        if not sender:
            raise NotSentError("no_sender")
        if self._session:
            with suppress(OSError):
                if self._session.rset()[0] == 250:
                    return
            self.close()  # servers hang up after so many messages, or so long
        try:
            self._connect()
        except (OSError, UnicodeError) as error:
            self.close()
            raise NotSentError("server", self._told(error)) from None

    def _connect(self) -> None:
        # smtplib's own default checks no certificate.
        if self.tls == "implicit":
            context = ssl.create_default_context()
            self._session = smtplib.SMTP_SSL(self.host, self.port, timeout=TIMEOUT_SECONDS, context=context)
        else:
            self._session = smtplib.SMTP(self.host, self.port, timeout=TIMEOUT_SECONDS)
        if self.tls == "starttls":
            self._session.starttls(context=ssl.create_default_context())
        self._session.ehlo_or_helo_if_needed()
        if self._user:
            self._session.login(self._user, self._password)

    def send(self, mail: Mail) -> str:
        if (session := self._session) is None:
            raise NotSentError("server")
        try:
            _accepted(session.mail(mail.sender))
            replies = {each: session.rcpt(each) for each in mail.to}
            _accepted(min(replies.values()))
        except smtplib.SMTPResponseException as error:
            raise NotSentError("refused", self._told(error)) from None
        except OSError as error:
            raise NotSentError("server", self._told(error)) from None
        try:
            _accepted(session.data(mail.data))
        except OSError as error:
            if isinstance(error, smtplib.SMTPDataError) and 400 <= error.smtp_code < 600:
                raise NotSentError("refused", self._told(error)) from None
            self.close()
            raise UnknownOutcomeError(self._told(error)) from None
        return "; ".join(f"{each}: {code}" for each, (code, _) in replies.items() if code >= 300)

    def close(self) -> None:
        if session := self._session:
            self._session = None
            with suppress(OSError):
                session.quit()
            session.close()

    def _told(self, error: Exception) -> str:
        if isinstance(error, smtplib.SMTPAuthenticationError):  # the reply may quote the credentials
            return f"{error.smtp_code} authentication failed"
        if isinstance(error, smtplib.SMTPResponseException):
            reply = error.smtp_error
            return (
                f"{error.smtp_code} {reply.decode(errors='replace') if isinstance(reply, bytes) else reply}"
            )
        return str(error) or type(error).__name__


def _accepted(reply: tuple[int, bytes]) -> None:
    if not 200 <= reply[0] < 300:
        raise smtplib.SMTPDataError(*reply)


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
