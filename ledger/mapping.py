"""A mapping file: where a billing product's database is, and one SELECT for each kind of record."""

import os
import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self, cast
from urllib.parse import quote

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from ..errors import DuegraphError, InputError
from ..receivables.books import Query
from ..receivables.policy import Policy
from .files.kinds import AMOUNTS
from .host import Host, Reader
from .mapped import MappedLedger
from .readings import EARLIEST
from .selects import NAMES, Select
from .source import Source

_SAMPLE = 1000
_ANY_CURRENCY = Policy(currency="USD")  # a sample mixes companies, and each may have its own
_VARIABLE = re.compile(r"\$\{(\w+)\}")


class Mapping:
    """Open it once and share it: it holds a pool of read-only connections."""

    def __init__(self, host: Host, statements: dict[str, str], currency: str | None = None) -> None:
        self._host, self._statements, self._currency = host, statements, currency

    @property
    def kinds(self) -> list[str]:
        return list(self._statements)

    def source(self, company_id: str, policy: Policy | None = None) -> Source:
        """`policy` gives the currency and time zone where neither the mapping nor the books do."""
        return MappedLedger(self._host, self._statements, company_id, self._usual(policy or Policy()))

    def check(self, company_id: str | None = None, policy: Policy | None = None) -> list[str]:
        """What is wrong, from a sample of each SELECT and then, for one company, from all its rows."""
        try:
            with self._host.reading():
                pass
        except DuegraphError as error:
            return [str(error)]
        problems = [problem for kind in self._statements for problem in self._check(kind)]
        if company_id is not None and not problems:
            source = self.source(company_id, policy)
            try:
                source.read_detail(source.search(Query(EARLIEST, undated=True)).invoices)
            except DuegraphError as error:
                problems.append(str(error))
        return problems

    def close(self) -> None:
        self._host.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _usual(self, policy: Policy) -> Policy:
        return policy.changed({"currency": self._currency or policy.currency})

    def _check(self, kind: str) -> list[str]:
        try:
            with self._host.reading() as reader:
                select = Select(reader, kind, self._statements[kind], self._usual(_ANY_CURRENCY))
                return [*select.faults(), *_misspelt(select)] or self._check_sample(reader, select)
        except InputError as error:
            return [str(error)]
        except DuegraphError as error:
            return [f"The {kind} SELECT failed. {error}"]

    def _check_sample(self, reader: Reader, select: Select) -> list[str]:
        rows = reader.rows(
            f"SELECT {select.columns}, {select['company']} FROM {select.table} LIMIT {_SAMPLE}"
        )
        kind, names = select.kind, [*select.names, "company"]
        columns = {name: [row[at] for row in rows] for at, name in enumerate(names)}
        problems = [f"The {kind} SELECT has rows with no company."] if None in columns["company"] else []
        if kind == "companies":
            for row in rows:
                Policy().changed(select.settings(row))
            return problems
        if kind == "invoices" and not rows:
            problems.append("The invoices SELECT returns no rows.")
        select.records(rows)
        for name in AMOUNTS.intersection(columns):
            divided = re.search(rf"/\s*10+\s+(AS\s+)?{name}\b", self._statements[kind], re.IGNORECASE)
            if divided and any(isinstance(value, int) for value in columns[name]):
                problems.append(f"The {kind} SELECT drops the fraction of {name}. Divide by 100.0, not 100.")
        return problems


def _misspelt(select: Select) -> list[str]:
    """Other columns are ignored, which hides a slip in the name of an optional one."""
    absent = [name for name in NAMES[select.kind] if name not in select]
    return [
        f"The {select.kind} SELECT has a column {name}, which is not read. Is it meant to be {meant}?"
        for name in select.types
        if name != "company" and name not in select.names
        for meant in get_close_matches(name, absent, n=1, cutoff=0.8)
    ]


def open_mapping(path: Path | str) -> Mapping:
    path = Path(path)
    ledger = _ledger_table(path)
    url, currency = ledger.pop("url"), ledger.pop("currency", None)
    statements = {kind: select.strip().removesuffix(";") for kind, select in ledger.items()}
    currency = Policy().changed({"currency": currency}).currency
    return Mapping(Host(_url(url, path), path.parent), statements, currency)


def _ledger_table(path: Path) -> dict[str, str]:
    try:
        document: dict[str, Any] = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not a TOML file: {error}") from None
    if list(document) != ["ledger"] or not isinstance(document["ledger"], dict):
        raise InputError(f"{path} must hold one table, [ledger], and nothing beside it.")
    ledger = cast("dict[str, Any]", document["ledger"])
    known = ("url", "currency", *NAMES)
    for name, value in ledger.items():
        if name not in known:
            raise InputError(f"{path}: [ledger] has no key {name!r}. The keys are: {', '.join(known)}.")
        if not isinstance(value, str) or not value.strip():
            raise InputError(f"{path}: {name} must be a string that is not empty.")
    for name in ("url", "invoices"):
        if name not in ledger:
            raise InputError(f"{path}: [ledger] needs `{name}`.")
    return ledger


def _url(template: str, path: Path) -> URL:
    def expand(found: re.Match[str]) -> str:
        if not (value := os.environ.get(found[1])):
            raise InputError(f"{path}: the url needs the environment variable {found[1]}, which is not set.")
        is_login = "://" in template[: found.start()] and "@" in template[found.end() :]
        return quote(value, safe="") if is_login else value

    try:
        url = make_url(_VARIABLE.sub(expand, template).replace("postgres://", "postgresql://", 1))
    except ArgumentError, ValueError:
        url = None
    # An @ in the host or database is the rest of a password, so the url is not shown.
    if url is None or (url.host and "@" in f"{url.host}{url.database}"):
        raise InputError(
            f"{path}: the url cannot be read. Write it as postgresql://USER:${{PASSWORD}}@HOST/NAME."
        )
    return url
