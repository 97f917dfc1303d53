"""The service's `DUEGRAPH_*` variables. The limits' defaults are in `storage.limits`."""

import re
from typing import Annotated, Literal

from pydantic import Field, IPvAnyNetwork, SecretStr, field_validator
from pydantic_core import PydanticCustomError
from pydantic_settings import NoDecode

from ..settings import Environment


class ServiceSettings(Environment):
    jwt_secret: SecretStr | None = None
    jwt_public_key: str | None = None
    jwt_jwks_url: str | None = None
    jwt_audience: str = "duegraph"
    jwt_issuer: str | None = None
    jwt_company_claim: str = "company"
    jwt_role_claim: str = "role"
    api_key: SecretStr | None = None  # whom `duegraph mcp` acts for

    worker_slots: int = Field(default=8, ge=2, le=64)
    drain_seconds: int = Field(default=25, ge=1)
    webhook_networks: Annotated[tuple[IPvAnyNetwork, ...], NoDecode] = ()
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("jwt_secret")
    @classmethod
    def _long(cls, secret: SecretStr | None) -> SecretStr | None:
        if secret is not None and len(secret) < 32:
            raise PydanticCustomError(
                "short", "it needs at least 32 characters, as `openssl rand -hex 32` gives"
            )
        return secret

    @field_validator("jwt_jwks_url")
    @classmethod
    def _secure(cls, url: str | None) -> str | None:
        if url is not None and not re.match(r"https://|http://(127\.0\.0\.1|localhost)[:/]", url):
            raise PydanticCustomError("plain", "it must begin with https://, unless it is on this machine")
        return url

    @field_validator("webhook_networks", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return [part.strip() for part in value.split(",")] if isinstance(value, str) else value
