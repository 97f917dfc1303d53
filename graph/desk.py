"""One user's access to one company: starting, answering and reading runs."""

import copy
import datetime as dt
import os
from collections.abc import Generator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self

lazy from langchain_core.language_models import BaseChatModel
lazy from langgraph.runtime import RunControl

from ..errors import ConflictError, InputError, LimitError
from ..ledger.batch import ReadOptions
from ..nodes.order import Order, Origin
from ..nodes.world import Ledgers, Resources, World
from ..receivables.policy import Language
from ..receivables.scope import Scope
from ..settings import Settings, read
from ..storage.audit import login
from ..storage.company import Company
from ..storage.database import Database
from ..storage.drafts import Drafts
from ..storage.evidence import digest_of
from ..storage.runs import WAITING, Run, Runs, Status
from ..storage.tables import storable
from .engine import Engine
from .result import ReportRow, ReportView, Result, RunRow, report_row, result_of, run_row
lazy from ..judgment.specs import check_model
lazy from ..language.request import LONGEST, language_of
lazy from ..ledger.mapping import open_mapping
lazy from .advance import advance
lazy from .wiring import Graph

LONGEST_KEY = 255


class Desk:
    """The core of `Client`. It is safe to share between threads."""

    def __init__(
        self,
        database_url: str | None = None,
        *,
        company: str = "default",
        user: str | None = None,
        today: dt.date | str | None = None,
        ledger: str | Path | Ledgers | None = None,
        model: str | BaseChatModel | None = None,
        graph: Graph | None = None,
        resources: Resources | None = None,
    ) -> None:
        settings = read(Settings)
        self.user = user or login()
        self.today = Order().changed({"today": today}).today
        self._opened = ExitStack()
        self.company = Company(Database(database_url or settings.database_url), company)
        self._opened.callback(self.company.database.close)
        self.origin = Origin(kind="own" if ledger is None else "python")
        if isinstance(ledger, str | Path):
            # Links stay as given: a deployment points one at each new release's copy of the file.
            self.origin = Origin(kind="mapping", paths=(os.path.abspath(ledger),))  # noqa: PTH100
            ledger = open_mapping(Path(ledger))
            self._opened.callback(ledger.close)
        model = model or settings.model
        resources = replace(resources or Resources(), ledger=ledger, model=model, today=self.today)
        self.engine = Engine(graph, resources, dt.timedelta(seconds=settings.lease_seconds))

    def acting_for(self, company: str, user: str) -> Self:
        """The same connections and ledger, for another company or user."""
        other = copy.copy(self)
        other.company, other.user = Company(self.company.database, company), user
        other._opened = ExitStack()
        return other

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def order(
        self,
        request: str | None = None,
        *,
        scope: Scope | Mapping[str, Any] | None = None,
        files: Sequence[str | Path] | str | Path = (),
        options: ReadOptions | None = None,
        demo: bool = False,
        remind: bool = False,
        language: Language | None = None,
        managed: Literal["off", "on", "shadow"] = "off",
        tag: str = "review",
    ) -> Order:
        """What to ask for. With neither a request nor a scope, it is this month's review."""
        request = typed(request or "", "request")
        if request and scope is not None:
            raise InputError("Give a request in words or a typed scope, not both.")
        if not request and not isinstance(scope, Scope):
            scope = Scope().changed(scope or {})
        model = self.engine.resources.model
        if isinstance(model, str):
            check_model(model)
        elif model is None and managed != "off":
            raise InputError("Managed Agents fall back on our own judge, so --managed needs --model too.")
        values = {
            "request": request,
            "scope": scope,
            "origin": self._origin(files, options, demo),
            "today": self.today,
            "remind": remind,
            "language": language or language_of(request),
            "model": model if isinstance(model, str) else None,
            "managed": managed,
            "tag": tag,
        }
        return Order().changed(values)

    def revision_order(self, report_id: str) -> Order:
        """The same review again, on today's books. If anything differs, it saves a new revision."""
        draft = Drafts(self.company).get(report_id)
        first = Order.model_validate(Runs(self.company).get(draft.run_id).asked)
        chosen = [n.kind for n in draft.summary.notices if n.kind.startswith("undated_assumed_")]
        return first.changed(
            {
                "request": "",
                "scope": draft.summary.scope,
                "remind": False,
                "language": draft.language,
                "answers": {"undated": chosen[0].removeprefix("undated_assumed_")} if chosen else {},
                "today": self.today or first.today,
            }
        )

    def start(self, order: Order, key: str | None = None) -> Run:
        """Queues a run. A key that was used before gives the run that it started."""
        if key is not None and not (0 < len(key) <= LONGEST_KEY and key.isprintable()):
            raise InputError(f"A key is 1 to {LONGEST_KEY} printable characters.")
        asked = order.model_dump(mode="json", exclude_defaults=True)
        fingerprint = digest_of(
            [asked.get(name) for name in ("request", "scope", "origin", "today", "remind", "delete")]
        )
        return Runs(self.company).start(asked, fingerprint, key, self.user)

    def answer(self, run_id: str, text: str, data: Mapping[str, Any] | None = None) -> Run:
        """Stores the answer to a waiting run's question, and queues the run."""
        runs = Runs(self.company)
        run = runs.get(run_id)
        if run.status not in WAITING:
            raise ConflictError(
                f"Run {run.id} is {run.status}, so it has no question to answer.",
                f"実行 {run.id} は回答待ちではありません（{run.status}）。",
            )
        if not (text := typed(text, "answer")):
            raise InputError("The answer is empty.", "回答が空です。")
        return runs.answer(run, {"text": text, "by": self.user, "data": dict(data or {})})

    def advance(self, run_id: str, *, wait: bool = True, control: RunControl | None = None) -> Run:
        return advance(self.company, run_id, self.engine, wait=wait, control=control)

    def finish(self, run: Run) -> Result:
        """Takes a run as far as it will go. One that stopped on an error tries its last step again."""
        if run.cause and run.pruned:
            raise ConflictError(f"Run {run.id} has been pruned, so it cannot go on. Start a new run.")
        if run.cause:
            run = Runs(self.company).retry(run.id)
        return result_of(self.company, self.advance(run.id))

    def resume(self, run_id: str, answer: str | None = None) -> Result:
        """Answers a waiting run, or goes on with one that failed or whose process died."""
        return self.finish(Runs(self.company).get(run_id) if answer is None else self.answer(run_id, answer))

    def cancel(self, run_id: str) -> Result:
        return result_of(self.company, Runs(self.company).cancel(run_id, self.user))

    def result(self, run_id: str) -> Result:
        return result_of(self.company, Runs(self.company).get(run_id))

    def runs(
        self, *, limit: int | None = None, before: str | None = None, status: Status | None = None
    ) -> list[RunRow]:
        """Newest first."""
        return [run_row(run) for run in Runs(self.company).list(limit=limit, before=before, status=status)]

    def reports(
        self, *, limit: int | None = None, before: str | None = None, language: Language | None = None
    ) -> list[ReportRow]:
        """Newest first."""
        return [
            report_row(draft, language) for draft in Drafts(self.company).list(limit=limit, before=before)
        ]

    def report(self, report_id: str, language: Language | None = None) -> ReportView:
        return ReportView(Drafts(self.company).report(report_id, language))

    @contextmanager
    def world(self, run: Run | None = None) -> Generator[World]:
        """Today's books, read-only: those that a run was on, or else this desk's own."""
        order = Order.model_validate(run.asked) if run else Order(origin=self.origin)
        with ExitStack() as stack:
            yield World(self.company, order, self.engine.resources, stack, self.user)

    def run_behind(self, report_id: str | None) -> Run | None:
        """The run that saved a report."""
        return Runs(self.company).get(Drafts(self.company).get(report_id).run_id) if report_id else None

    def _origin(
        self, files: Sequence[str | Path] | str | Path, options: ReadOptions | None, demo: bool
    ) -> Origin:
        paths = tuple(
            str(Path(file).resolve()) for file in ([files] if isinstance(files, str | Path) else files)
        )
        if demo + bool(paths) + (self.origin.kind != "own") > 1:
            raise InputError("Choose one source of books: the demo, files or a ledger.")
        if paths:
            return Origin(kind="files", paths=paths, options=options)
        return Origin(kind="demo") if demo else self.origin


def typed(text: str, what: str) -> str:
    if len(text) > LONGEST:
        raise LimitError(
            f"The {what} is longer than {LONGEST:,} characters.", f"入力は{LONGEST:,}文字までです。"
        )
    return storable(text).strip()
