"""One attempt at a LangChain chat model, with none of its own retries."""

import os
import sys
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
lazy from google import genai
lazy from langchain.chat_models import init_chat_model
lazy from langchain_google_genai import ChatGoogleGenerativeAI

from ..errors import InputError
from .limits import Tokens
from .specs import GEMINI, check_model, google_key
from .task import Task, as_json, schema_of

_GOOGLE = "https://generativelanguage.googleapis.com"
_opening = threading.Lock()


class Chat:
    def __init__(self, model: str | BaseChatModel, timeout: float) -> None:
        self._timeout = timeout
        if isinstance(model, str):
            with _opening:
                self._model = _open(model, timeout, google_key(), os.environ.get("GOOGLE_GEMINI_BASE_URL"))
        else:
            self._model = model
        self._gemini = "langchain_google_genai" in sys.modules and isinstance(
            self._model, ChatGoogleGenerativeAI
        )

    def structured(self, task: Task[Any]) -> AIMessage:
        """The raw message, since LangChain's parsers take a reply that was cut off for a whole one."""
        messages = [SystemMessage(task.instructions), HumanMessage(task.text)]
        if self._gemini:
            native = {
                "response_mime_type": "application/json",
                "response_json_schema": schema_of(task.result),
            }
            return self._model.invoke(messages, **native, **self._options(task.max_output_tokens))
        try:
            model = self._model.with_structured_output(task.result, include_raw=True)
        except NotImplementedError:
            return self._model.invoke([SystemMessage(task.instructions_with_schema), messages[1]])
        return cast(dict[str, AIMessage], model.invoke(messages))["raw"]

    def free(self, messages: Sequence[BaseMessage], tools: Sequence[Any], most: int) -> AIMessage:
        model = self._model.bind_tools(tools) if tools else self._model
        return model.invoke(messages, **self._options(most))

    def flaw(self, message: AIMessage) -> str | None:
        """Why a reply that arrived as a success is not one."""
        metadata = message.response_metadata
        given = (metadata.get(name) for name in ("finish_reason", "stop_reason", "done_reason"))
        reason = str(next(filter(None, given), "")).lower()
        if reason in ("max_tokens", "length"):
            return "truncated"
        if reason in ("refusal", "content_filter") or (self._gemini and reason != "stop"):
            return "refusal"
        return None

    def _options(self, most: int) -> dict[str, Any]:
        once = {"max_retries": 1, "timeout": self._timeout, "max_output_tokens": most}
        return once if self._gemini else {}


def text_of(message: AIMessage) -> str:
    return as_json(message.tool_calls[0]["args"]) if message.tool_calls else str(message.text)


def tokens_of(message: AIMessage) -> Tokens | None:
    usage = message.usage_metadata
    if not usage or not usage["input_tokens"]:  # no prompt is empty, so zero means that none was reported
        return None
    cached = usage.get("input_token_details", {}).get("cache_read") or 0
    thinking = usage.get("output_token_details", {}).get("reasoning") or 0
    return Tokens(usage["input_tokens"], usage["output_tokens"], cached, thinking)


def spec_of(model: str | BaseChatModel) -> str:
    """As `provider:model`, for the meter and the price list."""
    if isinstance(model, str):
        return model
    named = model._get_ls_params()  # pyright: ignore[reportPrivateUsage]
    return f"{named.get('ls_provider', type(model).__name__)}:{named.get('ls_model_name', '')}"


@lru_cache(maxsize=8)
def _open(spec: str, timeout: float, key: str | None, base_url: str | None) -> BaseChatModel:
    """Kept for the process, with its connections."""
    check_model(spec)
    provider, _, name = spec.partition(":")
    try:
        if provider == GEMINI:
            return _gemini(name, key, base_url, timeout)
        model = init_chat_model(spec)
        retries = "max_retries" in type(model).model_fields
        return init_chat_model(spec, max_retries=0, timeout=timeout) if retries else model
    except Exception as error:
        raise InputError(f"The model {spec} cannot be used: {error}") from error


def google_client(timeout: float) -> genai.Client:
    """Google's own client, making one attempt at each request."""
    options: Any = {
        "base_url": os.environ.get("GOOGLE_GEMINI_BASE_URL") or _GOOGLE,
        "api_version": "v1beta",
        "timeout": round(timeout * 1000),
        "retry_options": {"attempts": 1},
    }
    return genai.Client(api_key=google_key(), vertexai=False, http_options=options)


def _gemini(name: str, key: str | None, base_url: str | None, timeout: float) -> BaseChatModel:
    # Each of these is pinned because some environment variable would send the books elsewhere.
    options: dict[str, Any] = {
        "api_key": key,
        "base_url": base_url or _GOOGLE,
        "vertexai": False,
        "use_interactions_api": False,
        "api_version": "v1beta",
    }
    model = ChatGoogleGenerativeAI(model=name, disable_streaming=True, **options)
    if model.client and model.client.vertexai:  # LangChain does not hand `vertexai=False` on
        model.client = google_client(timeout)
    # The least thinking that the model offers. Gemini 2 has no levels.
    levels = cast(dict[str, Any], model.profile or {}).get("reasoning_effort_levels")
    if levels or "gemini-2" not in name:
        model.reasoning_effort = levels[0] if levels else "low"
    return model
