"""From a credential to a company, a user and a role. Nothing else in a request says who is asking."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Self

import jwt
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from ..errors import ForbiddenError, InputError
from ..graph.client import Client
from ..storage.company import Company
from ..storage.keys import PREFIX, ROLES, HostUsers, Keys, Role, is_subject, key_for
from .problems import UnauthenticatedError, UnavailableError
from .settings import ServiceSettings

# How the service's users are named in runs and the audit trail. Any other name is a local user's.
KEY, JWT, MCP = SERVICE_USERS = ("key:", "jwt:", "mcp:")

_LEEWAY_SECONDS = 30
_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
_ROLES_JA = {"viewer": "閲覧者", "preparer": "作成者", "approver": "承認者"}


@dataclass(frozen=True)
class Caller:
    client: Client  # acts for this company and user
    role: Role

    @property
    def company(self) -> Company:
        return self.client.company

    @property
    def user(self) -> str:
        return self.client.user

    def supplied(self) -> Mapping[str, Any]:
        """The settings that the host's ledger gives. A review puts them over the stored ones."""
        with self.client.world() as world:
            return world.source.settings()

    def may(self, role: Role) -> bool:
        return _covers(self.role, role)

    def require(self, role: Role) -> Self:
        if not self.may(role):
            raise ForbiddenError(
                f"This needs the {role} role, and you are acting as a {self.role}.",
                f"この操作には{_ROLES_JA[role]}の権限が必要です（現在は{_ROLES_JA[self.role]}）。",
            )
        return self

    def through_mcp(self) -> Self:
        """A model is at the other end, and approving is for people."""
        client = self.client.acting_for(self.company.id, MCP + self.user)
        return replace(self, client=client, role="preparer" if self.may("preparer") else self.role)


def _covers(held: Role, needed: Role) -> bool:
    return ROLES.index(held) >= ROLES.index(needed)


def permitted(company: Company, user: str, action: str) -> bool:
    """Whether someone who was allowed when they asked or approved is still allowed now."""
    needed: Role = "approver" if action == "approve" else "preparer"
    if user.startswith(MCP):
        return action != "approve" and permitted(company, user.removeprefix(MCP), action)
    if user.startswith(KEY):
        key = Keys(company).get(user.removeprefix(KEY))
        return key is not None and key.revoked_at is None and _covers(key.role, needed)
    if user.startswith(JWT):
        # Their token has long expired. What stands is the newest one seen, unless they were revoked since.
        known = HostUsers(company).get(user.removeprefix(JWT))
        return known is not None and known.accepts(known.issued_at) and _covers(known.role, needed)
    return True  # the command line or Python: whoever can open the database needs no role


class Identity:
    def __init__(self, client: Client, settings: ServiceSettings) -> None:
        self._client, self._settings = client, settings
        sources = (settings.jwt_secret, settings.jwt_public_key, settings.jwt_jwks_url)
        if sum(source is not None for source in sources) > 1:
            raise InputError("Set only one of DUEGRAPH_JWT_SECRET, _JWT_PUBLIC_KEY and _JWT_JWKS_URL.")
        self._published = jwt.PyJWKClient(settings.jwt_jwks_url, timeout=5) if settings.jwt_jwks_url else None
        self._keys: dict[str, jwt.Key] = {}
        if settings.jwt_secret:
            self._keys = {"HS256": jwt.Key.from_secret(settings.jwt_secret.get_secret_value())}
        elif settings.jwt_public_key:
            try:
                self._keys = _bound(load_pem_public_key(settings.jwt_public_key.encode()))
            except ValueError:
                raise InputError("DUEGRAPH_JWT_PUBLIC_KEY is not a public key in PEM form.") from None

    def authenticate(self, credential: str) -> Caller:
        if credential.startswith(PREFIX):
            if key := key_for(self._client.company.database, credential):
                return Caller(self._client.acting_for(key.company, KEY + key.id), key.role)
        elif credential.isascii() and credential.count(".") == 2 and (self._keys or self._published):
            return self._host_user(self._claims(credential))
        raise UnauthenticatedError(
            "The key is unknown or revoked." if credential else "Send `Authorization: Bearer KEY`.",
            "キーが正しくないか、無効になっています。",
        )

    def _claims(self, token: str) -> dict[str, Any]:
        settings = self._settings
        try:
            keys = (
                _bound(self._published.get_signing_key_from_jwt(token).key) if self._published else self._keys
            )
            if (key := keys.get(str(jwt.get_unverified_header(token).get("alg")))) is None:
                raise _refused("its algorithm is not that of the host's key")
            return jwt.decode(
                token,
                key,
                audience=settings.jwt_audience,
                issuer=settings.jwt_issuer,
                leeway=_LEEWAY_SECONDS,
                options={"require": ["exp", "iat", "sub"]},
            )
        except jwt.PyJWKClientConnectionError:
            raise UnavailableError("The host product's signing keys could not be fetched.") from None
        except jwt.PyJWTError as error:
            raise _refused(ascii(str(error))[1:-1][:200]) from None

    def _host_user(self, claims: dict[str, Any]) -> Caller:
        names = self._settings.jwt_company_claim, self._settings.jwt_role_claim
        company, role, subject = claims.get(names[0]), claims.get(names[1]), claims["sub"]
        if type(company) not in (str, int) or role not in ROLES or not is_subject(subject):
            raise _refused(f"it needs `sub`, `{names[0]}`, and `{names[1]}` as one of {', '.join(ROLES)}")
        try:
            client = self._client.acting_for(str(company), JWT + subject)
        except InputError:
            raise _refused(f"`{names[0]}` is not a company's id") from None
        users, issued_at = (
            HostUsers(client.company),
            datetime.fromtimestamp(max(0, float(claims["iat"])), UTC),
        )
        known = users.get(subject)
        if known and not known.accepts(issued_at):
            raise _refused("its user has been revoked")
        if (
            known is None
            or issued_at > known.issued_at
            or (issued_at == known.issued_at and role != known.role)
        ):
            users.saw(subject, role, issued_at)
        return Caller(client, role)


def _bound(public_key: Any) -> dict[str, jwt.Key]:
    """By each algorithm that suits it. None is HMAC: a public key must not serve as a shared secret."""
    keys: dict[str, jwt.Key] = {}
    for algorithm in _ALGORITHMS:
        with suppress(jwt.InvalidKeyError, TypeError):
            keys[algorithm] = jwt.Key.load(public_key, algorithm)
    return keys


def _refused(reason: str) -> UnauthenticatedError:
    return UnauthenticatedError(
        f"The token was refused: {reason.rstrip('.')}.", "トークンが正しくないか、有効期限が切れています。"
    )
