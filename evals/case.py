"""A case: books, a request, what happens next, and what must be saved, asked or refused."""

import datetime as dt
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ..receivables.report import Action, Finding
from ..receivables.scope import Scope
from ..storage.runs import Status

KINDS = ("customers", "invoices", "payments", "credits", "deposits", "notes")
_LEDGER_FAULTS = ("outage", "denied", "partial")
_NODE_FAULTS = ("error", "interrupt", "death")


class Data(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Books(Data):
    """Each kind as CSV text with the plain column names."""

    customers: str = ""
    invoices: str = ""
    payments: str = ""
    credits: str = ""
    deposits: str = ""
    notes: str = ""

    @property
    def tables(self) -> dict[str, str]:
        return {kind: text for kind in KINDS if (text := getattr(self, kind).strip())}


class Fault(Data):
    kind: Literal[
        "outage", "denied", "partial",  # of the ledger, `at` search or read_detail
        "error", "interrupt", "death",  # `at` a node
        "miscount", "miscite",  # a bug in compute
        "model_outage", "model_junk",
    ]  # fmt: skip
    at: str = ""
    after: bool = False  # the node does its work first
    times: int | None = None  # calls that go wrong; None is all of this turn's

    @property
    def of_ledger(self) -> bool:
        return self.kind in _LEDGER_FAULTS

    @property
    def of_node(self) -> bool:
        return self.kind in _NODE_FAULTS

    @property
    def of_model(self) -> bool:
        return self.kind.startswith("model")

    @model_validator(mode="after")
    def _placed(self) -> Self:
        if self.kind in ("outage", "denied") and self.at not in ("search", "read_detail"):
            raise ValueError(f'a ledger\'s {self.kind} needs at = "search" or "read_detail"')
        if self.of_node and not self.at:
            raise ValueError(f"{self.kind} needs `at`, the name of a node")
        return self


class Figures(Data):
    count: int | None = None
    overdue: Decimal | None = None
    not_due: Decimal | None = None
    unapplied: Decimal | None = None
    buckets: tuple[Decimal, ...] | None = None


class Promise(Data):
    words: str
    date: dt.date


class Quote(Data):
    """The words behind one of a request's filters."""

    kind: str
    quote: str
    plain: str | None = None  # the same in words that code reads


class Turn(Books):
    """What changes in the world, what a person then does, and what must come of it."""

    today: dt.date | None = None
    files: tuple[Path, ...] = ()  # imported as they are; the oracle cannot read them
    open_items: bool = False
    permitted: bool = True
    fault: Fault | None = None

    request: str | None = None  # starts a run; "" is this month's review
    key: str | None = None
    answer: str | None = None  # with neither this nor a request, the last run is resumed
    by: Literal["owner", "neighbour"] = "owner"

    expect: Status = "saved"
    offers: tuple[str, ...] = ()  # ids among the question's options
    says: tuple[str, ...] = ()  # words in the question or the error
    never_says: tuple[str, ...] = ()  # words nowhere in the result
    drafts: int | None = None  # in all, afterwards; by default one more if this turn saves
    scope: Scope | None = None  # what was meant, with customers by id or whole name
    undated: Literal["paid", "unpaid"] | None = None  # how the person chose to count undated payments
    totals: dict[str, Figures] = Field(default_factory=dict[str, Figures])  # overrule the oracle
    findings: dict[str, Finding] = Field(default_factory=dict[str, Finding])  # that rules decide
    judged: dict[str, Finding] = Field(default_factory=dict[str, Finding])  # needs_review with no model
    promised: dict[str, Promise] = Field(default_factory=dict[str, Promise])
    actions: dict[str, Action] = Field(default_factory=dict[str, Action])
    notices: tuple[str, ...] = ()
    # For wording that only a model can read: its filters. With no model, a question is right.
    quotes: tuple[Quote, ...] | None = None

    @model_validator(mode="after")
    def _one_act(self) -> Self:
        if self.request is not None and self.answer is not None:
            raise ValueError("a turn has a request or an answer, not both")
        return self


class Case(Turn):
    """The first turn, and those that follow it."""

    name: str
    group: str = "own"
    books: Books = Books()  # imported before the first turn's own tables
    neighbour: Books = Books()  # another company's, in the same database
    settings: dict[str, Any] = Field(default_factory=dict[str, Any])
    then: tuple[Turn, ...] = ()
    recording: Path | None = None  # an exported run, replayed in place of books and a request

    @property
    def turns(self) -> tuple[Turn, ...]:
        return self, *self.then

    @property
    def through_ledger(self) -> bool:
        """A ledger's faults need a Python ledger. Other cases import their books."""
        return any(turn.fault and turn.fault.of_ledger for turn in self.turns)

    @property
    def has_oracle(self) -> bool:
        return not self.recording and not any(turn.files for turn in self.turns)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.recording:
            if self.then or self.tables or self.files or self.request is not None:
                raise ValueError("a recording has its own books and request, and no further turns")
            return self
        if self.today is None:
            raise ValueError("`today` is missing, and without it the right answer changes daily")
        if self.answer is not None:
            raise ValueError("the first turn has no question to answer: put `answer` under [[case.then]]")
        if not self.has_oracle and self.through_ledger:
            raise ValueError("a ledger's fault needs the books as tables in the case, not `files`")
        if not self.has_oracle and any(turn.expect == "saved" and not turn.totals for turn in self.turns):
            raise ValueError("the oracle cannot read `files`, so state the `totals`")
        return self
