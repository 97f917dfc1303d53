"""What the routes share: who is calling, and paging."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypedDict

from fastapi import APIRouter, Depends, Query, Request
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field

from ...storage.keys import Role
from ..core import Service
from ..identity import Caller
from ..problems import Problem

_REFUSALS = {
    400: "The body cannot be read",
    401: "No credential, or one that is unknown, expired or revoked",
    403: "The role is too low",
    404: "No such thing in this company",
    409: "It contradicts what is stored",
    413: "The body is past the company's limit",
    422: "Bad input",
    429: "The company is at a limit; see Retry-After",
    502: "The host's ledger could not be read",
    503: "The database is out of reach; see Retry-After",
}
_bearer = HTTPBearer(auto_error=False, description="An API key, or a JWT from the host product.")


def router(tag: str) -> APIRouter:
    responses: dict[int | str, dict[str, Any]] = {
        status: {"model": Problem, "description": words} for status, words in _REFUSALS.items()
    }
    return APIRouter(prefix="/v1", tags=[tag], responses=responses, dependencies=[Depends(_bearer)])


@dataclass(frozen=True)
class Needs:
    role: Role

    async def __call__(self, request: Request) -> Caller:
        caller: Caller = request.state.caller
        return caller.require(self.role)


async def _service(request: Request) -> Service:
    return request.app.state.service


Viewer = Annotated[Caller, Depends(Needs("viewer"))]
Preparer = Annotated[Caller, Depends(Needs("preparer"))]
Approver = Annotated[Caller, Depends(Needs("approver"))]
Core = Annotated[Service, Depends(_service)]

ROWS = 200
Limit = Annotated[int, Query(ge=1, le=200)]
Id = Annotated[str, Field(pattern=r"^[a-z0-9_]{1,64}$")]
Words = Annotated[str, Field(max_length=500, pattern=r"^[^\x00]*$")]
Before = Annotated[Id | None, Query(description="`next` from the page before.")]
Offset = Annotated[int, Query(ge=0, le=10**9, description="Where the window on the long lists begins.")]
Rows = Annotated[int, Query(ge=1, le=5000, description="How many rows of each long list.")]


class Body(BaseModel):
    """A field that we do not know, such as `company` or `files`, is refused rather than passed over."""

    model_config = ConfigDict(extra="forbid")


class Items[T](TypedDict):
    items: list[T]


class Window[T](TypedDict):
    items: list[T]
    next: int | None


def window[T](rows: Sequence[T], offset: int, limit: int) -> Window[T]:
    end = offset + limit
    return {"items": list(rows[offset:end]), "next": end if end < len(rows) else None}


class Page[T](TypedDict):
    items: list[T]
    next: str | None


def page[T](rows: Sequence[T], limit: int, id_of: Callable[[T], str]) -> Page[T]:
    """Of `limit + 1` rows asked for."""
    return {"items": list(rows[:limit]), "next": id_of(rows[limit - 1]) if len(rows) > limit else None}
