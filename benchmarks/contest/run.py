"""The same review on duegraph, LangChain's agent loop, Pydantic AI and Deep Agents.

    python benchmarks/contest/run.py            # a stand-in model on loopback
    python benchmarks/contest/run.py --gemini   # real Gemini, on your GOOGLE_API_KEY and at your cost

With the stand-in this measures each harness's cost, not a model's accuracy.
"""

import argparse
import os
import sys
import time
from dataclasses import dataclass, replace
from decimal import Decimal
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import stand_in
from books import NOTED, REQUEST, TODAY, Books, make_books
from duegraph import Client, Upload
from genai_prices import Usage, calc_price
from peers import PEERS
from tools import PROMPTS, Office

MODEL = "gemini-3.5-flash-lite"
FORMS = ("fine", "coarse")


@dataclass(frozen=True)
class Entry:
    """One contestant's run. Unknown usage is None."""

    name: str
    form: str
    calls: int | None
    tokens_in: int | None
    tokens_out: int | None
    cost: Decimal | None
    seconds: float
    right: bool


@dataclass(frozen=True)
class Contest:
    model: str
    server: stand_in.StandIn | None  # None is real Gemini

    def typical(self, books: Books, repeats: int) -> list[Entry]:
        """Each contestant's run of median time. It is right only if all its runs were."""
        by_contestant = zip(*(self.entries(books) for _ in range(repeats)), strict=True)
        return [
            replace(sorted(runs, key=lambda run: run.seconds)[repeats // 2], right=all(r.right for r in runs))
            for runs in by_contestant
        ]

    def entries(self, books: Books) -> list[Entry]:
        with TemporaryDirectory() as folder:
            peers = [self._peer(name, form, books, Path(folder)) for form in FORMS for name in PEERS]
            return [self._duegraph(books, Path(folder)), *peers]

    def _duegraph(self, books: Books, folder: Path) -> Entry:
        url = f"sqlite:///{folder / 'duegraph.db'}"
        with Client(url, today=TODAY, model=f"google_genai:{self.model}") as client:
            client.import_files(*(Upload(f"{kind}.csv", text.encode()) for kind, text in books.csv().items()))
            # Its calls may overlap, so the stand-in really waits.
            result, seconds = self._timed(lambda: client.run(REQUEST), books, sleeping=True)
            drafts = [_plain(client.report(row["id"]).to_dict()) for row in client.reports()]
        usage = result.usage
        cost = usage["cost_usd"] and Decimal(usage["cost_usd"])
        tokens = usage["model_calls"], usage["input_tokens"], usage["output_tokens"]
        return self._checked(Entry("duegraph", "", *tokens, cost, seconds, _is_right(drafts, books)))

    def _peer(self, name: str, form: str, books: Books, folder: Path) -> Entry:
        office = Office(folder / f"{name} {form}.db", books)
        job = PEERS[name](self.model, self.server and self.server.url, PROMPTS[form], office.tools(form))
        try:
            calls, seconds = self._timed(job, books, sleeping=False)
        except Exception as error:
            if self.server:
                raise
            print(f"{name}, {form}: {type(error).__name__}: {error}", file=sys.stderr)
            return Entry(name, form, None, None, None, None, 0, right=False)
        used = [Usage(input_tokens=i, cache_read_tokens=c, output_tokens=o) for i, c, o in calls]
        cost = sum(calc_price(usage, self.model, provider_id="google").total_price for usage in used)
        tokens = len(calls), sum(call[0] for call in calls), sum(call[2] for call in calls)
        return self._checked(Entry(name, form, *tokens, cost, seconds, _is_right(office.drafts(), books)))

    def _timed(self, job, books: Books, *, sleeping: bool):
        if self.server:
            self.server.begin(books.readings, sleeping=sleeping)
        began = time.perf_counter()
        result = job()
        return result, time.perf_counter() - began + (self.server.unslept() if self.server else 0)

    def _checked(self, entry: Entry) -> Entry:
        """What a contestant says it used must be what the stand-in counted."""
        if self.server:
            calls = self.server.calls
            counted = len(calls), sum(call.read for call in calls), sum(call.written for call in calls)
            if counted != (entry.calls, entry.tokens_in, entry.tokens_out):
                raise RuntimeError(f"The stand-in counted {counted} for {entry}.")
        return entry


def _plain(report: dict) -> dict:
    lines = [(line["number"], line["outstanding"], line["finding"]) for line in report["invoices"]]
    return {"as_of": report["as_of"], "total": report["totals"][0]["overdue"], "lines": lines}


def _is_right(drafts: list[dict], books: Books) -> bool:
    """Exactly one draft, with the right day, total, rows and findings."""
    right = sorted((number, *line) for number, line in books.right.items())
    return [
        (each["as_of"], Decimal(each["total"]), sorted((n, Decimal(a), f) for n, a, f in each["lines"]))
        for each in drafts
    ] == [(TODAY.isoformat(), sum(line[1] for line in right), right)]


def _against(ours: Entry, rivals: list[Entry], measure: str, target: float | None) -> str:
    """Our figure over the best of the rivals that succeeded."""
    figures = [getattr(rival, measure) for rival in rivals if rival.right]
    if not ours.right or getattr(ours, measure) is None:
        return "**lost**" if not ours.right else "unknown"
    if not figures:
        return "no peer succeeded"
    ratio = float(getattr(ours, measure) / min(figures))
    if ratio > 1:
        return f"{ratio:.3f} **lost**"
    return f"{ratio:.3f}" + ("" if target is None else " met" if ratio <= target else " **missed**")


def _table(header: str, rows: list[list]) -> None:
    columns = header.split(" | ")
    for row in (columns, ["---"] * len(columns), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print()


def report(results: dict[tuple[int, int], list[Entry]]) -> None:
    def shown(value, form: str) -> str:
        return "unknown" if value is None else form.format(value)

    _table(
        "Overdue | Notes | Contestant | Calls | Tokens in | Tokens out | Cost | Seconds | Draft",
        [
            [
                *(f"{size:,}", notes, f"{entry.name} {entry.form}".strip()),
                *(shown(count, "{:,}") for count in (entry.calls, entry.tokens_in, entry.tokens_out)),
                *(shown(entry.cost, "${:.5f}"), f"{entry.seconds:.2f}"),
                "right" if entry.right else "**wrong or missing**",
            ]
            for (size, notes), entries in results.items()
            for entry in entries
        ],
    )
    _table(
        "Overdue | Notes | Cost ÷ best peer (target 0.5) | Cost ÷ best fine-grained (0.05 from 200) | "
        "Time ÷ best peer (0.5)",
        [
            [
                *(f"{size:,}", notes, _against(ours, peers, "cost", 0.5)),
                _against(ours, [p for p in peers if p.form == "fine"], "cost", 0.05 if size >= 200 else None),
                _against(ours, peers, "seconds", 0.5),
            ]
            for (size, notes), (ours, *peers) in results.items()
        ],
    )
    print("**missed**: ahead, by less than the target. **lost**: a peer is cheaper or quicker.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--gemini", action="store_true", help="use real Gemini")
    parser.add_argument("--model", default=MODEL, help="whose prices apply, and what --gemini calls")
    parser.add_argument("--sizes", type=int, nargs="+", default=[20, 200, 2000], help="overdue invoices")
    options = parser.parse_args()
    if options.gemini and not (os.environ.get("GOOGLE_API_KEY") or os.environ.get("GEMINI_API_KEY")):
        parser.error("--gemini needs GOOGLE_API_KEY")
    contest = Contest(options.model, None if options.gemini else stand_in.StandIn())
    if contest.server:
        for name in [name for name in os.environ if name.startswith(_REROUTING)]:
            del os.environ[name]
        os.environ |= {"GOOGLE_API_KEY": "stand-in", "GOOGLE_GEMINI_BASE_URL": contest.server.url}
    contest.entries(make_books(10, notes=True))  # so that nobody is timed importing
    results = {}
    for size in options.sizes:
        for notes in (False, True):
            books = make_books(size, notes=notes)
            results[size, round(size * NOTED) * notes] = contest.typical(books, 1 if options.gemini else 3)
    packages = ("langchain", "pydantic-ai-slim", "deepagents")
    print(f"{options.model}; {', '.join(f'{name} {version(name)}' for name in packages)}.")
    print(_CAVEAT if contest.server else "Real Gemini, one attempt each.", end="\n\n")
    report(results)


_REROUTING = ("DUEGRAPH_", "GOOGLE_", "GEMINI_", "LANGSMITH_", "LANGCHAIN_")
_CAVEAT = (
    "The model is a stand-in that never errs: this measures each harness's cost, not a model's accuracy.\n"
    "Tokens are estimated from the requests, and seconds are the median of three runs.\n"
    f"Latency is simulated: {stand_in.SECONDS_PER_CALL} s a call, "
    f"{stand_in.READ_PER_SECOND:,} tokens read and {stand_in.WRITTEN_PER_SECOND} written a second."
)

if __name__ == "__main__":
    main()
