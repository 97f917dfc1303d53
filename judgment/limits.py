"""How long a model may take, how much a run may spend on it, and at what price."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Annotated, NamedTuple

from pydantic import BeforeValidator, Field
from pydantic_settings import NoDecode
lazy import genai_prices

from ..settings import Environment

_PROVIDERS = {"google_genai": "google", "google_vertexai": "google", "azure_openai": "azure"}


class Tokens(NamedTuple):
    input: int  # cached ones included
    output: int  # thinking included
    cached: int = 0
    thinking: int = 0


@dataclass(frozen=True)
class Price:
    """Dollars per million tokens."""

    input: Annotated[Decimal, Field(ge=0)]
    output: Annotated[Decimal, Field(ge=0)]
    cached: Annotated[Decimal | None, Field(ge=0)] = None

    def of(self, tokens: Tokens) -> Decimal:
        cached = self.input if self.cached is None else self.cached
        fresh = tokens.input - tokens.cached
        return (fresh * self.input + tokens.cached * cached + tokens.output * self.output) / 10**6


def _price(value: object) -> object:
    if not isinstance(value, str):
        return value
    if value.count(",") not in (1, 2):
        raise ValueError("give dollars per million tokens as INPUT,OUTPUT or INPUT,OUTPUT,CACHED")
    return dict(zip(("input", "output", "cached"), value.split(","), strict=False))


class Limits(Environment):
    max_model_calls: int = Field(default=200, ge=0)
    max_model_tokens: int = Field(default=2_000_000, ge=0)
    max_model_usd: Decimal = Field(default=Decimal(2), ge=0)
    max_questions: int = Field(default=1, ge=0)
    reuse_verdicts: bool = True
    model_timeout: float = Field(default=60, gt=0)
    model_attempts: int = Field(default=3, ge=1)
    model_backoff: float = Field(default=1, ge=0)
    model_max_wait: float = Field(default=60, ge=0)
    model_concurrency: int = Field(default=8, ge=1, le=64)
    model_price: Annotated[Price | None, NoDecode, BeforeValidator(_price)] = None
    managed_agent: str = "antigravity-preview-09-2026"
    managed_timeout: float = Field(default=300, gt=0)
    managed_poll: float = Field(default=2, gt=0)
    managed_max_tokens: int = Field(default=200_000, ge=1)
    managed_price: Annotated[Price | None, NoDecode, BeforeValidator(_price)] = None


def listed_price(model: str, tokens: Tokens, moment: datetime) -> Decimal | None:
    """By the offline price list, for a model named as `provider:model`. None if it is not listed."""
    provider, _, name = model.partition(":")
    usage = genai_prices.Usage(
        input_tokens=tokens.input, cache_read_tokens=tokens.cached, output_tokens=tokens.output
    )
    try:
        return genai_prices.calc_price(
            usage,
            name.removeprefix("models/"),
            provider_id=_PROVIDERS.get(provider, provider),
            genai_request_timestamp=moment,
        ).total_price
    except LookupError, ValueError:
        return None
