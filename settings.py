"""The environment: `DUEGRAPH_*` variables."""

from platformdirs import user_data_path
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from .errors import InputError, reason_for


class Environment(BaseSettings):
    """A group of variables. Each part of the product declares the ones it reads."""

    model_config = SettingsConfigDict(env_prefix="DUEGRAPH_", env_ignore_empty=True, frozen=True)


def read[T: Environment](group: type[T]) -> T:
    try:
        return group()
    except ValidationError as error:
        first = error.errors()[0]
        name = "_".join(map(str, first["loc"])).upper()
        raise InputError(f"DUEGRAPH_{name}: {reason_for(first)}.") from None


def _local_database() -> str:
    return f"sqlite:///{user_data_path('duegraph', appauthor=False) / 'duegraph.db'}"


class Settings(Environment):
    database_url: str = Field(default_factory=_local_database, repr=False)
    model: str | None = None
    lease_seconds: float = Field(default=5, ge=0.2)
