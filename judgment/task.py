"""A typed task for a model, and the ways in which one can go unanswered."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Literal, override

import msgspec
from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from ..errors import DuegraphError
from ..storage.evidence import digest_of

Unanswered = Literal["outage", "budget", "key", "invalid", "no_model"]

# Causes that are not listed here are outages.
_KINDS: dict[str, Unanswered] = {
    "budget": "budget",
    "key": "key",
    "no_model": "no_model",
    "truncated": "invalid",
    "refusal": "invalid",
    "invalid": "invalid",
}


class ModelFailure(DuegraphError):  # noqa: N818
    """A model gave no usable answer. `cause` is as in the meter."""

    def __init__(self, cause: str, message: str, reply: str = "") -> None:
        super().__init__(message)
        self.cause, self.reply = cause, reply


def kind_of(cause: str) -> Unanswered:
    return _KINDS.get(cause, "outage")


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class _Terse(GenerateJsonSchema):
    """The schema is sent, and billed, with every call."""

    @override
    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    @override
    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])


@cache
def schema_of(result: type[BaseModel]) -> dict[str, Any]:
    return result.model_json_schema(schema_generator=_Terse)


@dataclass(frozen=True)
class Task[T: BaseModel]:
    name: str  # its purpose, in the meter
    instructions: str
    data: object  # anything that JSON can hold. It is sent apart from the instructions.
    result: type[T]
    # What is wrong with a result that fits the type, if anything.
    check: Callable[[T], str | None] = field(default=lambda result: None)
    # What two results must share to agree, in shadow mode.
    gist: Callable[[T], Mapping[str, object]] = field(default=lambda result: result.model_dump(mode="json"))
    max_output_tokens: int = 4096  # of our own model's answer, thinking included

    @cached_property
    def text(self) -> str:
        return as_json(self.data)

    @cached_property
    def digest(self) -> str:
        return digest_of((self.instructions, self.text, schema_of(self.result)))

    @property
    def instructions_with_schema(self) -> str:
        """For whatever has no structured output of its own."""
        schema = as_json(schema_of(self.result))
        return f"{self.instructions}\nReply with one JSON object only, fitting this schema: {schema}"

    def parse(self, reply: str) -> T:
        try:
            return self.result.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "the reply"
            message = f"The reply does not fit the schema ({where}: {first['msg']})."
            raise ModelFailure("invalid", message, reply) from None

    def accept(self, result: T) -> T:
        if problem := self.check(result):
            raise ModelFailure("invalid", f"The reply failed its check: {problem}")
        return result
