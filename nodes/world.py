"""The live world of one run: its company, books, model and clock. A replay has none."""

import datetime as dt
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from ..errors import DuegraphError, InputError
from ..ledger.batch import ReadOptions
from ..ledger.source import Source
from ..receivables.books import Query
from ..receivables.policy import Language, Policy
from ..receivables.position import Position, Reading
from ..receivables.review import query_for
from ..storage.company import Company, local_date
from ..storage.corrections import Corrections
from ..storage.owner import Owner
from .order import Order
lazy from ..ledger.demo import demo_batches
lazy from ..ledger.importing import habits
lazy from ..ledger.mapping import open_mapping
lazy from ..ledger.scratch import from_batches, from_files
lazy from ..ledger.stored import StoredLedger

if TYPE_CHECKING:  # a dataclass evaluates its annotations, which would load a lazy import
    from langchain_core.language_models import BaseChatModel


class Ledgers(Protocol):
    """Many companies' books: an open mapping, or a `Ledger` subclass."""

    def source(self, company: str, policy: Policy | None = None, /) -> Source: ...


@dataclass(frozen=True)
class Resources:
    """What the caller brings. None of it comes from state or from a model, and none is stored."""

    ledger: Ledgers | None = None
    model: str | BaseChatModel | None = None
    today: dt.date | None = None  # stands in for the clock, even where the run was started with another day
    # May this user of this company still do this ("run" or "approve")? Asked when it is about to happen.
    permitted: Callable[[Company, str, str], bool] = lambda company, user, action: True
    # Dollars that the company may still spend on models, if it has a limit.
    allowance: Callable[[Company], Decimal | None] = lambda company: None
    # Entered around each attempt at a node, with the company, the run and the node's name.
    around_node: Callable[[str, str, str], AbstractContextManager[object]] = lambda company, run, node: (
        nullcontext()
    )


class Situation(Struct):
    """The day and the settings that a run worked under. A stored format."""

    today: dt.date
    policy: Policy
    model: str | None = None
    managed: str = "off"
    demo: bool = False


@dataclass
class World:
    company: Company
    order: Order
    resources: Resources
    stack: ExitStack  # closes what is opened here
    user: str = ""
    owner: Owner | None = field(default=None)  # None where nothing may be written

    @property
    def writer(self) -> Owner:
        if self.owner is None:
            raise DuegraphError("Only the owner of a run may write.")
        return self.owner

    @property
    def model(self) -> str | BaseChatModel | None:
        return self.resources.model or self.order.model

    def situation(self) -> Situation:
        return Situation(
            self.today,
            self.policy,
            model_name(self.model),
            self.order.managed,
            self.order.origin.kind == "demo",
        )

    def read(self, query: Query) -> Reading:
        return Reading(query, self.source.search(query), Corrections(self.company).memory())

    def position(self) -> Position:
        """The books as they stand today."""
        return Position(self.read(query_for(self.today, self.today)), self.policy, self.today)

    @cached_property
    def policy(self) -> Policy:
        supplies = self.order.origin.kind in ("mapping", "python")
        return self.company.policy(self.source.settings() if supplies else None)

    @cached_property
    def today(self) -> dt.date:
        return self.resources.today or self.order.today or local_date(self.policy)

    @cached_property
    def source(self) -> Source:
        origin = self.order.origin
        match origin.kind:
            case "own":
                return StoredLedger(self.company)
            case "demo":
                language: Language = self.order.language or self.policy.language or "en"
                day = self.order.today or self.today
                return self.stack.enter_context(from_batches(demo_batches(day, language), day))
            case "files":
                files, known = (
                    [Path(path) for path in origin.paths],
                    habits(self.company, self.policy, self.today),
                )
                books = from_files(
                    files, origin.options or ReadOptions(), self.policy, self.today, known.remembered
                )
                return self.stack.enter_context(books)
            case _ if self.resources.ledger is not None:
                return self.resources.ledger.source(self.company.id, self.company.policy())
            case "mapping":
                mapping = open_mapping(Path(origin.paths[0]))
                self.stack.callback(mapping.close)
                return mapping.source(self.company.id, self.company.policy())
            case "python":
                raise InputError(
                    "This run reads its books through a Python ledger. Pass the same ledger= again."
                )


def model_name(model: str | BaseChatModel | None) -> str | None:
    if model is None or isinstance(model, str):
        return model
    name = (
        getattr(model, "model", None) or getattr(model, "model_name", None) or getattr(model, "model_id", "")
    )
    return f"{type(model).__name__}:{name}"
