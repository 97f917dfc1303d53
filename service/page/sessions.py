"""Sessions. Each holds the credential that opened it, which is checked again on every request.

The credential is encrypted under the cookie, and the cookie is stored only as a digest. So servers
share no secret, and a copy of the database signs nobody in.
"""

import hmac
import secrets
from base64 import urlsafe_b64encode
from datetime import timedelta

from cryptography.fernet import Fernet

from ...storage import sessions
from ...storage.company import Company
from ...storage.database import Database

LIFETIME = timedelta(hours=12)
LINK_LIFETIME = timedelta(minutes=15)


def new_token() -> str:
    return secrets.token_urlsafe(32)


def begin(company: Company, credential: str, *, is_link: bool = False) -> str:
    token = new_token()
    sealed = _cipher(token).encrypt(credential.encode())
    sessions.keep(company, _id(token), sealed, LINK_LIFETIME if is_link else LIFETIME, is_link=is_link)
    return token


def sign_in_link(company: Company, credential: str) -> str:
    """A path that signs in once. By the time it is in a browser's history, it is spent."""
    return f"/sign-in/{begin(company, credential, is_link=True)}"


def credential_of(database: Database, token: str) -> str | None:
    return _opened(sessions.find(database, _id(token)), token)


def end(database: Database, token: str, *, is_link: bool = False) -> str | None:
    """Gives the credential that it held."""
    return _opened(sessions.take(database, _id(token), is_link=is_link), token)


def csrf_token(token: str) -> str:
    return _derived(token, "csrf").hex()


def _opened(sealed: bytes | None, token: str) -> str | None:
    return _cipher(token).decrypt(sealed).decode() if sealed else None


def _id(token: str) -> str:
    return _derived(token, "id").hex()


def _cipher(token: str) -> Fernet:
    return Fernet(urlsafe_b64encode(_derived(token, "key")))


def _derived(token: str, purpose: str) -> bytes:
    return hmac.digest(token.encode(errors="replace"), purpose.encode(), "sha256")
