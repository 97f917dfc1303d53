"""Checking a model's spec without loading its client."""

import os
import re
from importlib.util import find_spec

from ..errors import InputError
from ..settings import read
from .limits import Limits

GEMINI = "google_genai"
_EXAMPLE = "google_genai:gemini-3.5-flash-lite"


def google_key() -> str | None:
    return (os.environ.get("GOOGLE_API_KEY") or os.environ.get("GEMINI_API_KEY") or "").strip() or None


def check_model(spec: str) -> None:
    """Raises `InputError` for a spec that cannot work, or for a limit that is set wrongly."""
    read(Limits)
    provider, _, name = spec.partition(":")
    if not re.fullmatch(r"[a-z_]+", provider) or not re.fullmatch(r"[!-~]+", name):
        raise InputError(f"A model is named as PROVIDER:MODEL, such as {_EXAMPLE}, not {spec!r}.")
    if provider != GEMINI:
        _check_provider(provider)
    elif not re.fullmatch(r"[!-~]+", google_key() or ""):
        raise InputError(
            f"The model {spec} needs an API key: set GOOGLE_API_KEY.",
            f"モデル {spec} にはAPIキーが必要です。GOOGLE_API_KEY を設定してください。",
        )


def _check_provider(provider: str) -> None:
    if find_spec(f"langchain_{provider}"):
        return
    # Only LangChain knows the providers whose packages go by another name.
    from langchain.chat_models.base import _BUILTIN_PROVIDERS  # pyright: ignore[reportPrivateUsage]

    if provider not in _BUILTIN_PROVIDERS:
        raise InputError(f"LangChain has no model provider {provider!r}. Gemini is named as {_EXAMPLE}.")
    package = _BUILTIN_PROVIDERS[provider][0].partition(".")[0]
    if not find_spec(package):
        raise InputError(f"Models of {provider} need a package: pip install {package.replace('_', '-')}")
