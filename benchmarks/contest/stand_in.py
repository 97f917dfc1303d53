"""A model that never errs, speaking Gemini's wire format on loopback.

It knows what each note means, and nothing else: every number and amount that it gives comes from the
request. It takes the fewest turns that the tools allow.
"""

import csv
import io
import json
import re
import threading
import time
from dataclasses import dataclass
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise

from books import TODAY
from duegraph.evals.answer_key import Reading, Shown, right_verdicts
from duegraph.evals.tokens import estimate_tokens
from tools import PAGE

# Assumed, not measured.
SECONDS_PER_CALL, READ_PER_SECOND, WRITTEN_PER_SECOND = 0.5, 50_000, 300
SHORTEST_CACHED = 1024  # a repeated start of this many tokens is billed as cached


@dataclass(frozen=True)
class Call:
    read: int
    written: int
    began: float
    ended: float

    @property
    def latency(self) -> float:
        return SECONDS_PER_CALL + self.read / READ_PER_SECOND + self.written / WRITTEN_PER_SECOND


class StandIn(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.begin({}, sleeping=False)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def begin(self, readings: dict[str, Reading], *, sleeping: bool) -> None:
        """A new run, with a cold cache. Unless `sleeping`, the latency is left for the caller to add."""
        self.readings, self.sleeping, self.calls, self._last = readings, sleeping, [], []

    def unslept(self) -> float:
        """The latency to add to a run's time, less the time that this server really took."""
        if self.sleeping:
            return 0
        calls = sorted(self.calls, key=lambda call: call.began)
        if any(later.began < earlier.ended for earlier, later in pairwise(calls)):
            raise RuntimeError("These calls overlapped, so their latencies cannot be added up.")
        return sum(call.latency - (call.ended - call.began) for call in calls)

    def answer(self, request: dict) -> dict:
        began = time.perf_counter()
        pieces = _pieces(request)
        sizes, last, self._last = list(map(estimate_tokens, pieces)), self._last, pieces
        same = next((at for at, piece in enumerate(pieces) if last[at : at + 1] != [piece]), len(pieces))
        cached = sum(sizes[:same]) if sum(sizes[:same]) >= SHORTEST_CACHED else 0
        if "tools" in request:
            parts = [{"functionCall": {"name": n, "args": a}} for n, a in _calls(request, self.readings)]
        else:
            parts = [{"text": right_verdicts(json.loads(pieces[-1]), self._meaning)}]
        call = Call(
            sum(sizes), sum(estimate_tokens(_text(part)) for part in parts), began, time.perf_counter()
        )
        self.calls.append(call)
        if self.sleeping:
            time.sleep(max(0, call.latency - (call.ended - began)))
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
            "usageMetadata": {
                "promptTokenCount": call.read,
                "cachedContentTokenCount": cached,
                "candidatesTokenCount": call.written,
                "totalTokenCount": call.read + call.written,
            },
        }

    def _meaning(self, invoice: Shown) -> Reading:
        (text,) = invoice.notes
        return self.readings[text]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps(self.server.answer(request)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_) -> None:
        pass


def _pieces(request: dict) -> list[str]:
    """All that is billed as input: instructions, tools, the reply's schema and the conversation."""
    schema = request.get("generationConfig", {}).get("responseJsonSchema")
    return [
        *map(_text, request.get("systemInstruction", {}).get("parts", ())),
        *(_json(declared) for declared in (request.get("tools"), schema) if declared),
        *(_text(part) for content in request["contents"] for part in content["parts"]),
    ]


def _text(part: dict) -> str:
    if call := part.get("functionCall"):
        return call["name"] + _json(call["args"])
    if result := part.get("functionResponse"):
        return f"{result['name']} {_returned(result)}"
    return part.get("text", "")


def _returned(result: dict) -> str:
    (value,) = result["response"].values()  # each framework has its own name for it
    return value


def _json(value) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _calls(request: dict, readings: dict[str, Reading]) -> list[tuple[str, dict]]:
    """An agent's next tool calls."""
    declared = {each["name"] for group in request["tools"] for each in group["functionDeclarations"]}
    lister = "search_invoices" if "search_invoices" in declared else "review_overdue"
    parts = (part for content in request["contents"] for part in content["parts"])
    results = [part["functionResponse"] for part in parts if "functionResponse" in part]
    pages, details = ([_returned(r) for r in results if r["name"] == n] for n in (lister, "read_invoices"))
    day = {"as_of": TODAY.isoformat()}
    if not pages:
        return [(lister, day)]
    if (count := int(re.search(r"page \d+ of (\d+)", pages[0])[1])) > len(pages):
        return [(lister, day | {"page": page}) for page in range(2, count + 1)]
    rows = _rows(page.partition("\n")[2] for page in pages)
    if lister == "review_overdue":
        return [("save_review", day | _sorted(rows, readings))]
    wanted = [row["number"] for row in rows if row["has_payments"] or row["has_notes"]]
    if wanted and not details:
        return [("read_invoices", {"numbers": wanted[at : at + PAGE]}) for at in range(0, len(wanted), PAGE)]
    return [("save_draft", day | {"lines": _lines(rows, _rows(details), readings)})]


def _lines(invoices: list[dict], details: list[dict], readings: dict[str, Reading]) -> list[dict]:
    lines = {row["number"]: {"number": row["number"], "outstanding": row["amount"]} for row in invoices}
    for detail in details:
        line = lines[detail["number"]]
        if detail["kind"] == "payment":
            line["outstanding"] = str(Decimal(line["outstanding"]) - Decimal(detail["value"]))
        else:
            line |= _verdict(readings[detail["value"]])
    return list(lines.values())


def _sorted(notes: list[dict], readings: dict[str, Reading]) -> dict[str, list]:
    verdicts = {"disputed": [], "promised": [], "clear": []}
    for note in notes:
        kind, _, day = readings[note["note"]]
        verdicts[kind].append({"number": note["number"], "date": day.isoformat()} if day else note["number"])
    return verdicts


def _verdict(reading: Reading) -> dict:
    return {"verdict": reading.kind} | ({"date": reading.date.isoformat()} if reading.date else {})


def _rows(tables) -> list[dict]:
    return [row for table in tables for row in csv.DictReader(io.StringIO(table))]
