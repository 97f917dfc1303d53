"""The meter: every attempt at a model call, failed ones too."""

from typing import TypedDict

from .company import Company


class Usage(TypedDict):
    """None means unknown, which is not zero."""

    model_calls: int
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: str | None


def no_usage() -> Usage:
    return {"model_calls": 0, "input_tokens": 0, "output_tokens": 0, "cost_usd": "0"}


def usage_of(company: Company, run_id: str) -> Usage:
    return no_usage()
