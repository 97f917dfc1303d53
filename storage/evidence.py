"""Evidence: immutable values, addressed by digest, held by a run or by a report."""

from collections.abc import Callable
from compression import zstd
from functools import cache
from hashlib import sha256
from typing import Any, cast

import msgspec
from pydantic import BaseModel
from sqlalchemy import Column, LargeBinary, String, Table, select

from ..errors import LimitError, NotFoundError
from .company import Company
from .tables import metadata

evidence = Table(
    "evidence",
    metadata,
    Column("company", String, primary_key=True),
    Column("holder", String, primary_key=True),
    Column("digest", String, primary_key=True),
    Column("data", LargeBinary, nullable=False),  # MessagePack in Zstandard
    info={"pruned_with": "holder"},
)


def _from_model(value: object) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    raise NotImplementedError(f"{type(value).__name__} cannot be kept as evidence")


def _to_model(kind: type[BaseModel], value: object) -> object:
    return kind.model_validate(value)


encode = msgspec.msgpack.Encoder(enc_hook=_from_model).encode


@cache
def _decoder(kind: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(kind, dec_hook=_to_model)


def decode[T](data: bytes, kind: type[T]) -> T:
    return _decoder(kind).decode(data)


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]


def digest_of(value: object) -> str:
    return _digest(encode(value))


class Evidence:
    """Values by digest. What is put or read stays in memory, so nodes hand it on at no cost."""

    def __init__(
        self, load: Callable[[str], bytes], keep: Callable[[str, bytes], None] | None = None
    ) -> None:
        self._load, self._keep = load, keep
        self._values: dict[tuple[str, object], object] = {}

    def put[T](self, value: T, kind: type[T] | None = None) -> str:
        """The value must not change afterwards."""
        try:
            data = encode(value)
        except OverflowError:
            raise LimitError(
                "A total is past the limit of 900 trillion.", "合計額が上限の900兆を超えています。"
            ) from None
        digest = _digest(data)
        if (digest, kind or type(value)) not in self._values:
            self._values[digest, kind or type(value)] = value
            if self._keep:
                self._keep(digest, zstd.compress(data, level=1))
        return digest

    def get[T](self, digest: str, kind: type[T]) -> T:
        if (digest, kind) not in self._values:
            self._values[digest, kind] = decode(zstd.decompress(self._load(digest)), kind)
        return cast(T, self._values[digest, kind])


def loader(company: Company, holder: str) -> Callable[[str], bytes]:
    def load(digest: str) -> bytes:
        query = select(evidence.c.data).where(
            company.owns(evidence), evidence.c.holder == holder, evidence.c.digest == digest
        )
        with company.database.alone() as connection:
            data = connection.scalar(query)
        if data is None:
            raise NotFoundError(f"The evidence of {holder} is no longer stored.")
        return data

    return load


def everything_held(company: Company, holder: str) -> dict[str, bytes]:
    query = select(evidence.c.digest, evidence.c.data).where(
        company.owns(evidence), evidence.c.holder == holder
    )
    with company.database.alone() as connection:
        return {row.digest: row.data for row in connection.execute(query)}
