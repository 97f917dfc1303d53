"""Getting a ruling on every invoice of some dockets: from an earlier run, or from the model."""

from collections import Counter
from typing import Any

from msgspec import Struct

from ..judgment.checks import Checked, check
from ..judgment.dockets import Docket, Ruling, Rulings, batches_of
from ..judgment.limits import Limits
from ..judgment.prompt import INSTRUCTIONS, REPAIR, Answers, Exhibit, fingerprint
from ..judgment.task import Task, kind_of
from ..receivables.policy import Policy
from ..settings import read
from ..storage.evidence import decode, digest_of, encode
from ..storage.replies import keep_verdicts, kept_verdicts
from .consult import Outcome, consult
from .context import Context
from .world import World, model_name


class Hearing:
    def __init__(self, context: Context, policy: Policy, ruled: dict[str, Rulings]) -> None:
        """`ruled` is by fingerprint, and is added to."""
        self._context, self._policy, self._ruled = context, policy, ruled
        self.tally: Counter[str] = Counter()  # what happened, for the step's record

    def hear(self, dockets: list[Docket]) -> Rulings:
        by_digest = {fingerprint(docket): docket for docket in dockets}
        if new := [digest for digest in by_digest if digest not in self._ruled]:
            reused = self._reused(new)
            self._ruled |= reused
            self.tally["reused from an earlier run"] += sum(map(len, reused.values()))
            if unheard := [by_digest[digest] for digest in new if digest not in reused]:
                self._put_to_model([Exhibit(batch) for batch in batches_of(unheard)])
                self.keep(unheard)
        return {key: ruling for digest in by_digest for key, ruling in self._ruled[digest].items()}

    def keep(self, dockets: list[Docket]) -> None:
        """For later runs. What went unjudged is tried again then, but nobody is asked a question twice."""
        kept = {
            digest: {
                key: Ruling("unsure") if r.kind == "ask" else r for key, r in self._ruled[digest].items()
            }
            for digest in map(fingerprint, dockets)
            if not any(ruling.because for ruling in self._ruled[digest].values())
        }

        def write(world: World) -> bool:
            if world.owner is None or not kept or not read(Limits).reuse_verdicts:
                return False
            with world.writer.write() as connection:
                rows = {_key(world, digest): encode(rulings) for digest, rulings in kept.items()}
                keep_verdicts(connection, world.company, world.writer.run.id, rows)
            return True

        self._context.act(f"keep verdicts {digest_of(kept)}", bool, write, instead=False)

    def _reused(self, digests: list[str]) -> dict[str, Rulings]:
        def look(world: World) -> _Reused:
            keys = {_key(world, digest): digest for digest in digests}
            found = kept_verdicts(world.company, list(keys)) if read(Limits).reuse_verdicts else {}
            return _Reused({keys[key]: decode(found[key], Rulings) for key in keys if key in found})

        return self._context.observe(f"model verdicts {digest_of(digests)}", _Reused, look).value.rulings

    def _put_to_model(self, exhibits: list[Exhibit]) -> None:
        tasks = [self._task(exhibit) for exhibit in exhibits]
        outcomes = consult(self._context, tasks, may_delegate=True)
        checked = [self._checked(*pair, {}) for pair in zip(exhibits, outcomes, strict=True)]
        mendable = ("", "invalid", "truncated")
        wrong = [at for at, found in enumerate(checked) if found.problems and outcomes[at].cause in mendable]
        repairs = consult(self._context, [_repair(exhibits[at], checked[at]) for at in wrong])
        for at, outcome in zip(wrong, repairs, strict=True):
            checked[at], outcomes[at] = self._checked(exhibits[at], outcome, checked[at].rulings), outcome
        self.tally["repair requests"] += len(repairs)
        for exhibit, found, outcome in zip(exhibits, checked, outcomes, strict=True):
            unjudged = Ruling("unjudged", because=kind_of(outcome.cause or "invalid"))
            ruled: list[Rulings] = [{} for _ in exhibit.dockets]
            for invoice, (at, doubt) in exhibit.invoices.items():
                ruled[at][doubt.debt.key] = found.rulings.get(invoice, unjudged)
            self._ruled |= dict(zip(map(fingerprint, exhibit.dockets), ruled, strict=True))
            if found.problems:
                self.tally[f"unjudged ({outcome.cause or 'failed the checks'})"] += len(found.problems)

    def _task(self, exhibit: Exhibit) -> Task[Answers]:
        def problem(answers: Answers) -> str | None:
            return next(iter(check(exhibit, answers, self._policy).problems.values()), None)

        def gist(answers: Answers) -> dict[str, object]:
            rulings = check(exhibit, answers, self._policy).rulings.items()
            return {exhibit.invoices[id][1].debt.key: f"{r.kind} {r.date or ''}".strip() for id, r in rulings}

        data, most = exhibit.data(), _most_tokens(len(exhibit.invoices))
        return Task("judge", INSTRUCTIONS, data, Answers, problem, gist, most)

    def _checked(self, exhibit: Exhibit, outcome: Outcome, standing: dict[int, Ruling]) -> Checked:
        if outcome.cause:
            return Checked(standing, {id: outcome.message for id in exhibit.invoices if id not in standing})
        found = check(exhibit, Answers.model_validate_json(outcome.reply), self._policy, standing)
        who = "Managed Agents" if outcome.answered_by == "managed" else "our own judge"
        note = f" (Managed Agents: {outcome.managed_failure})" if outcome.managed_failure else ""
        self.tally[f"answered by {who}{note}"] += len(found.rulings) - len(standing)
        return found


class _Reused(Struct):
    """A stored format."""

    rulings: dict[str, Rulings]


def _key(world: World, digest: str) -> str:
    return digest_of((model_name(world.model), world.order.managed, digest))


def _repair(exhibit: Exhibit, found: Checked) -> Task[Answers]:
    by_problem: dict[str, list[int]] = {}
    for invoice, problem in found.problems.items():
        by_problem.setdefault(problem, []).append(invoice)
    data: dict[str, Any] = {
        "cases": exhibit.cases(found.problems),
        "rejected": [{"invoices": invoices, "problem": problem} for problem, invoices in by_problem.items()],
    }
    return Task("repair", REPAIR, data, Answers, max_output_tokens=2 * _most_tokens(len(found.problems)))


def _most_tokens(invoices: int) -> int:
    return 1500 + 50 * invoices
