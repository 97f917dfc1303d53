"""The service's `DUEGRAPH_*` variables. The limits' defaults are in `storage.limits`."""

from typing import Annotated, Literal

from pydantic import Field, IPvAnyNetwork, SecretStr, field_validator
from pydantic_settings import NoDecode

from ..settings import Environment


class ServiceSettings(Environment):
    jwt_secret: SecretStr | None = Field(default=None, min_length=32)
    jwt_public_key: str | None = None
    jwt_jwks_url: str | None = Field(default=None, pattern=r"^(https://|http://(127\.0\.0\.1|localhost)[:/])")
    jwt_audience: str = "duegraph"
    jwt_issuer: str | None = None
    jwt_company_claim: str = "company"
    jwt_role_claim: str = "role"
    api_key: SecretStr | None = None  # whom `duegraph mcp` acts for

    worker_slots: int = Field(default=8, ge=2, le=64)
    drain_seconds: int = Field(default=25, ge=1)
    webhook_networks: Annotated[tuple[IPvAnyNetwork, ...], NoDecode] = ()
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("webhook_networks", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return [part.strip() for part in value.split(",")] if isinstance(value, str) else value
