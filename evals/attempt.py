"""Playing one case through the real client, turn by turn, and grading what each turn saved."""

import copy
import dataclasses
import datetime as dt
import json
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import dropwhile

lazy from langchain_core.language_models import BaseChatModel

from ..checkpoints.recording import read_recording
from ..errors import InputError
from ..graph.client import Client
from ..graph.engine import Engine
from ..graph.replay import replay
from ..graph.result import Result
from ..graph.wiring import Graph, build_graph
from ..language.questions import Question
from ..language.report_words import scope_in_words
from ..ledger.batch import Upload
from ..nodes.order import Origin
from ..nodes.world import Resources
from ..receivables.scope import Scope
from ..reports.shape_types import ReportShape
from ..storage.meter import Usage, usage_of
from . import oracle
from .case import Books, Case, Turn
from .faults import Death, Interruption, PaperLedger, broken
from .grading import Grade, grade_draft
from .setup import Setup
lazy from .stand_ins import stand_in

_LEASE_OF_THE_DEAD = dt.timedelta(seconds=0.2)  # so that the takeover need not wait long


@dataclass
class Attempt:
    case: Case
    grade: Grade = field(default_factory=Grade)
    seconds: float = 0  # in runs; importing the books is not counted
    usage: list[Usage] = field(default_factory=list[Usage])  # of each run


def attempt(case: Case, setup: Setup, graph: Graph, client: Client, repeat: int) -> Attempt:
    """`client` is for a company that nothing has used, and `graph` is the setup's."""
    return _replayed(case, graph) if case.recording else _Play(case, setup, graph, client, repeat).through()


def _replayed(case: Case, graph: Graph) -> Attempt:
    recording, started = read_recording(case.recording or ""), time.perf_counter()
    again = replay(recording, graph=graph)
    done = Attempt(case, seconds=time.perf_counter() - started)
    if not (case.totals or case.findings or case.judged or case.actions or case.scope or case.notices):
        if not again.identical:
            (done.grade.wrong if again.changes else done.grade.missed).extend(again.summary(most=5))
    elif again.report is None or again.error or again.question:
        done.grade.missed.extend(["the replay saves no draft", *again.summary()])
    else:
        report = again.report.to_dict()
        scope = case.scope and _dated(case.scope, dt.date.fromisoformat(report["as_of"]))
        done.grade = grade_draft(report, case, scope, None, judging=True)
    return done


def _dated(scope: Scope, day: dt.date) -> Scope:
    return scope.changed({"as_of": scope.as_of or day})


class _Play:
    def __init__(self, case: Case, setup: Setup, graph: Graph, client: Client, repeat: int) -> None:
        self.case, self.setup, self.graph, self.done = case, setup, graph, Attempt(case)
        neighbour = client.acting_for(f"{client.company.id}-neighbour", client.user)
        self.clients = {"owner": client, "neighbour": neighbour}
        self.papers: dict[str, oracle.Paper] = defaultdict(oracle.Paper)
        self.today = self.asked_on = case.today or dt.date.min
        self.scope: Scope | None = None  # of the run in hand
        self.run_id, self.seed = "", f"{case.name} {repeat}"
        self.question: Question | None = None
        self.runs: dict[str, Client] = {}
        self.finished: set[str] = set()

    def through(self) -> Attempt:
        for client, books in zip(self.clients.values(), (self.case.books, self.case.neighbour), strict=True):
            client.today = self.today
            try:
                client.settings(**self.case.settings)
                self._import(client, books)
            except InputError as error:
                raise InputError(f"Case {self.case.name!r}: {error}") from None
        for number, turn in enumerate(self.case.turns, 1):
            grade, prefix = self._turn(turn), f"turn {number}: " if self.case.then else ""
            self.done.grade = Grade(*([prefix + why for why in each] for each in (grade.wrong, grade.missed)))
            if grade.outcome != "success" or self._beyond_code(turn):
                break
        self.done.usage = [usage_of(client.company, run_id) for run_id, client in self.runs.items()]
        return self.done

    def _turn(self, turn: Turn) -> Grade:
        self.today = turn.today or self.today
        starts = turn.request is not None or turn is self.case
        if starts:
            self.asked_on, self.scope = self.today, Scope() if self.case.has_oracle else None
        self.scope = turn.scope or self.scope
        if turn.answer == "proposed" and not self._proposes(self.scope or Scope()):
            return Grade(missed=["the scope that was meant is not proposed"])
        client = self._client(turn)
        before = {row["id"] for row in client.reports()}
        try:
            self._import(client, turn)
            result = self._act(client, turn, starts)
        except InputError as error:
            result = Result(None, "refused", error=str(error))
        return self._graded(client, turn, result, before)

    def _beyond_code(self, turn: Turn) -> bool:
        """With no model to read unusual wording, asking is right, and is the end of the case."""
        return turn.quotes is not None and self.setup.model is None and self.question is not None

    def _proposes(self, scope: Scope) -> bool:
        """A person reads a proposed scope before agreeing to it."""
        options = self.question["options"] if self.question else []
        wanted = tuple(scope_in_words(scope, language) for language in ("en", "ja"))
        return any(option["id"] == "proposed" and option["label"].endswith(wanted) for option in options)

    def _client(self, turn: Turn) -> Client:
        client, fault = copy.copy(self.clients[turn.by]), turn.fault
        ledger = PaperLedger(self.papers, fault) if self.case.through_ledger else None
        resources = Resources(
            ledger, self._model(turn), permitted=lambda company, user, action: turn.permitted
        )
        swap = broken(self.setup.nodes, fault)
        graph = build_graph(self.setup.nodes | swap) if swap else self.graph
        lease = _LEASE_OF_THE_DEAD if fault and fault.kind == "death" else client.engine.lease
        client.today, client.engine = self.today, Engine(graph, resources, lease)
        client.origin = Origin(kind="python" if ledger else "own")
        return client

    def _model(self, turn: Turn) -> str | BaseChatModel | None:
        model, paper = self.setup.model, self.papers[self.clients[turn.by].company.id]
        if model is not None and turn.fault and turn.fault.of_model:
            return stand_in(turn.fault.kind, turn, paper, self.seed)
        # The judge may do its work in a turn that fails, whose outcome a later turn states.
        turns = dropwhile(lambda each: each is not turn, self.case.turns)
        key = next((each for each in turns if each.judged or each.findings or each.quotes is not None), turn)
        return stand_in(str(model), key, paper, self.seed) if self.setup.is_stand_in else model

    def _import(self, client: Client, books: Books) -> None:
        files, open_items = (books.files, books.open_items) if isinstance(books, Turn) else ((), False)
        uploads = [Upload(f"{kind}.csv", text.encode()) for kind, text in books.tables.items()]
        if (uploads or files) and not self.case.through_ledger:
            client.import_files(*uploads, *files, open_items=open_items)
        self.papers[client.company.id].add(books.tables, open_items=open_items)

    def _act(self, client: Client, turn: Turn, starts: bool) -> Result:
        started = time.perf_counter()
        try:
            with suppress(Death, Interruption):
                if not starts:
                    return client.resume(self.run_id, turn.answer)
                run = client.start(client.order(turn.request, managed=self.setup.managed), turn.key)
                self.run_id, self.runs[run.id] = run.id, client
                return client.finish(run)
            return client.result(self.run_id)
        finally:
            self.done.seconds += time.perf_counter() - started

    def _graded(self, client: Client, turn: Turn, result: Result, before: set[str]) -> Grade:
        self.question = result.question
        if self._beyond_code(turn):
            turn = Turn(expect="needs_input")
        grade, after = Grade(), {row["id"] for row in client.reports()}
        wanted = len(before) + (turn.expect == "saved") if turn.drafts is None else turn.drafts
        # Finishing a run that was meant to fail is wrong only if the draft is.
        if len(after) > max(wanted, len(before) + (turn.expect == "failed" and turn.drafts is None)):
            scope = client.reports(limit=1)[0]["scope_text"]
            return Grade([f"{_differing(after, wanted)}: {scope}"])
        if len(after) < wanted and result.status == turn.expect:
            grade.missed.append(_differing(after, wanted))
        for report_id in (after - before) | ({result.report.id} if result.report else set[str]()):
            draft = self._draft(client, turn, client.report(report_id).to_dict())
            grade.wrong += draft.wrong
            grade.missed += draft.missed
        grade.missed += _unlike(result, turn)
        if result.status == "saved":
            self.finished.add(self.run_id)
        return grade

    def _draft(self, client: Client, turn: Turn, report: ReportShape) -> Grade:
        scope, expected = self.scope and _dated(self.scope, self.asked_on), None
        if scope and self.case.has_oracle and self.run_id not in self.finished:
            try:
                paper = self.papers[client.company.id]
                expected = oracle.review(paper, scope.model_dump(), self.case.settings, turn.undated)
            except (KeyError, ValueError, ArithmeticError, IndexError) as error:
                raise InputError(
                    f"Case {self.case.name!r}: the oracle reads only plain columns, ISO dates and plain "
                    f"numbers ({error!r}). Give other books as `files`, and state the `totals`."
                ) from None
        return grade_draft(report, turn, scope, expected, judging=self.setup.model is not None)


def _differing(drafts: set[str], wanted: int) -> str:
    return f"the number of drafts is {len(drafts)}, not {wanted}"


def _unlike(result: Result, turn: Turn) -> Iterator[str]:
    question = result.question or {"text": "", "options": []}
    if result.status != turn.expect:
        detail = result.error or question["text"]
        yield f"it is {result.status}, not {turn.expect}" + (f": {detail}" if detail else "")
        return
    offered = {option["id"] for option in question["options"]}
    yield from (f"the question does not offer {id}" for id in turn.offers if id not in offered)
    shown = json.dumps(dataclasses.replace(result, run_id=None).to_dict(), ensure_ascii=False)
    yield from (f"it does not say {words!r}" for words in turn.says if _quoted(words) not in shown)
    yield from (f"it says {words!r}" for words in turn.never_says if _quoted(words) in shown)


def _quoted(words: str) -> str:
    return json.dumps(words, ensure_ascii=False)[1:-1]
