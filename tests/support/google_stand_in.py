"""Google's servers on loopback: generateContent and Interactions, in their real wire formats.

    with GoogleStandIn(reply) as google:
        os.environ.update(google.environment)
        google.script(Fault(429, retry_after=1), TRUNCATED)

`reply(prompt)` returns text, anything that JSON can hold, or `ToolCall`s.
"""

import json
import re
import threading
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "google_genai:gemini-3.5-flash-lite"
KEY = "stand-in-key"

# What can go wrong with generateContent, besides a `Fault`.
TRUNCATED, BLOCKED, SAFETY, HANG, JUNK, NO_USAGE = (
    "truncated",
    "blocked",
    "safety",
    "hang",
    "junk",
    "no usage",
)
# And with an interaction. Any other word is the status that it ends in, such as "failed".
ENDLESS = "endless"

_STATUSES = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}


@dataclass
class Fault:
    code: int
    retry_after: float | None = None  # as the header
    retry_delay: float | None = None  # as RetryInfo in the body


@dataclass
class ToolCall:
    name: str
    args: dict


@dataclass
class Prompt:
    system: str
    text: str  # of the last turn that has any
    body: dict
    managed: bool = False

    @property
    def data(self):
        """The JSON that duegraph sends apart from its instructions."""
        return json.loads(self.text)


@dataclass
class Request:
    method: str
    path: str
    body: dict
    at: float = field(default_factory=time.monotonic)


def tokens_in(text):
    """A rough count: four ASCII characters to a token, and one for each of the others."""
    plain = sum(map(str.isascii, text))
    return -(-plain // 4) + len(text) - plain


def notes_by_invoice(data):
    """From the judge's prompt: each invoice's id and the words of its notes, oldest first."""
    found = {int(id): texts for id, texts in data.get("notes", {}).items()}
    for case in data.get("cases", ()):
        texts = {note["id"]: note["text"] for note in case.get("notes", ())}
        found |= {row["id"]: [texts[id] for id in row["evidence"] if id in texts] for row in case["invoices"]}
    return found


def by_words(prompt):
    """A judge that goes by a few words and dates in each invoice's latest note. It reads no request."""
    answers = defaultdict(list)
    for id, notes in notes_by_invoice(prompt.data).items():
        if not notes:
            answers["unsure"].append(id)
        elif day := re.search(r"(\d{4}[-年])?\d\d?[-月]\d\d?日?", notes[-1]):
            answers["promised"].append(f"{id} {day[0]}")
        elif words := re.search("dispute|will not pay|異議|支払えない", notes[-1]):
            answers["disputed"].append(f"{id} {words[0]}")
        else:
            answers["clear"].append(id)
    return answers or {"job": "unclear"}


class GoogleStandIn:
    def __init__(self, reply=by_words, *, latency=0.0):
        self.reply, self.latency = reply, latency
        self.usage = None  # a fixed usageMetadata, in place of a count
        self.requests, self.prompts = [], []
        self.interactions, self.environments = {}, set()
        self.release = threading.Event()  # ends every hang and endless interaction
        self._faults, self._agent_faults, self._lock = deque(), deque(), threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.google = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.environment = {"GOOGLE_GEMINI_BASE_URL": self.url, "GOOGLE_API_KEY": KEY}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *faults):
        """One for each of the next generateContent requests. None lets a request through."""
        self._faults += faults

    def script_agent(self, *faults):
        """One for each of the next interactions."""
        self._agent_faults += faults

    def sent(self, method, ending=""):
        return [r for r in self.requests if r.method == method and r.path.endswith(ending)]

    @property
    def generated(self):
        return self.sent("POST", ":generateContent")

    def answer(self, request, key):
        self.requests.append(request)
        if key != KEY:
            reason = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}
            return _error(Fault(400), "API key not valid. Please pass a valid API key.", reason)
        match request.method, request.path.strip("/").split("/"):
            case "POST", ["v1beta", "models", call] if call.endswith(":generateContent"):
                return self._generate(call.partition(":")[0], request.body)
            case "POST", ["v1beta", "interactions"]:
                return self._create(request.body)
            case method, ["v1beta", "interactions", id, *rest] if id in self.interactions:
                return 200, {}, self._interaction(method, id, rest)
            case "DELETE", ["v1beta", "environments", id] if id in self.environments:
                self.environments.remove(id)
                return 200, {}, {}
        return _error(Fault(404))

    def _next(self, faults):
        with self._lock:
            return faults.popleft() if faults else None

    def _generate(self, model, body):
        fault = self._next(self._faults)
        time.sleep(self.latency)
        if isinstance(fault, Fault):
            return _error(fault)
        if fault == HANG:
            self.release.wait()
        if fault == JUNK:
            return 200, {}, b"<html>Sign in to the network</html>"
        if fault == BLOCKED:
            return 200, {}, {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}
        turns = [_text(turn) for turn in body["contents"]]
        prompt = Prompt(_text(body.get("systemInstruction", {})), [*filter(None, turns)][-1], body)
        self.prompts.append(prompt)
        parts = _parts(self.reply(prompt))
        if fault == TRUNCATED:  # only the closing marks are lost, so a lenient parser would take it
            parts = [{"text": parts[0]["text"].rstrip("]}")}]
        candidate = {"content": {"role": "model", "parts": parts}}
        candidate["finishReason"] = "MAX_TOKENS" if fault == TRUNCATED else "STOP"
        if fault == SAFETY:
            candidate, parts = {"finishReason": "SAFETY"}, []
        answer = {"candidates": [candidate], "modelVersion": model}
        return 200, {}, answer | ({} if fault == NO_USAGE else {"usageMetadata": self._usage(body, parts)})

    def _usage(self, body, parts):
        turns = [body.get("systemInstruction", {}), *body["contents"]]
        schemas = [body.get("tools"), body.get("generationConfig", {}).get("responseJsonSchema")]
        read = sum(_size(part) for turn in turns for part in turn.get("parts", ()))
        read += sum(tokens_in(_json(schema)) for schema in schemas if schema)
        usage = self.usage or {"promptTokenCount": read, "candidatesTokenCount": sum(map(_size, parts))}
        total = sum(count for name, count in usage.items() if name != "cachedContentTokenCount")
        return usage | {"totalTokenCount": total}

    def _create(self, body):
        fault = self._next(self._agent_faults)
        if isinstance(fault, Fault):
            return _error(fault)
        with self._lock:
            id = f"interaction-{len(self.requests)}-{len(self.interactions)}"
            self.interactions[id] = {"body": body, "fault": fault, "status": "in_progress"}
            self.environments.add(f"{id}-environment")
        return 200, {}, {"id": id, "status": "in_progress"}

    def _interaction(self, method, id, rest):
        kept = self.interactions.pop(id) if method == "DELETE" else self.interactions[id]
        fault = None if kept["fault"] == ENDLESS and self.release.is_set() else kept["fault"]
        if rest == ["cancel"]:
            kept["status"] = "cancelled"
        elif kept["status"] == "in_progress" and fault != ENDLESS:
            time.sleep(self.latency)
            kept["status"] = "completed" if fault in (None, JUNK) else fault
        state = {"id": id, "status": kept["status"], "environment_id": f"{id}-environment"}
        if method == "DELETE" or kept["status"] != "completed":
            errors = {"errors": [{"code": "internal", "message": "It failed."}]} if fault == "failed" else {}
            return {} if method == "DELETE" else state | errors
        system, _, data = kept["body"]["input"].rpartition("\n")
        prompt = Prompt(system, data, kept["body"], managed=True)
        self.prompts.append(prompt)
        text = "All done!" if fault == JUNK else f"```json\n{_parts(self.reply(prompt))[0]['text']}\n```"
        read, written = tokens_in(kept["body"]["input"]), tokens_in(text)
        usage = {"total_input_tokens": read, "total_output_tokens": written, "total_tokens": read + written}
        steps = [{"type": "model_output", "content": [{"type": "text", "text": text}]}]
        return state | {"steps": steps, "usage": usage}


def _json(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _text(turn):
    return "".join(part.get("text", "") for part in turn.get("parts", ()))


def _size(part):
    return tokens_in(part.get("text") or _json(part.get("functionCall") or part.get("functionResponse")))


def _parts(reply):
    calls = reply if isinstance(reply, list) else [reply]
    if calls and all(isinstance(call, ToolCall) for call in calls):
        return [
            {
                "functionCall": {"name": call.name, "args": call.args, "id": f"c{at}"},
                "thoughtSignature": "c2ln",
            }
            for at, call in enumerate(calls)
        ]
    return [{"text": reply if isinstance(reply, str) else _json(reply)}]


def _error(fault, message="The stand-in was told to fail.", *details):
    if fault.retry_delay is not None:
        details += (
            {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{fault.retry_delay}s"},
        )
    status = _STATUSES.get(fault.code, "INTERNAL")
    headers = {} if fault.retry_after is None else {"Retry-After": str(fault.retry_after)}
    error = {"code": fault.code, "message": message, "status": status, "details": details}
    return fault.code, headers, {"error": error}


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length") or 0)) or "{}")
        request = Request(self.command, self.path.partition("?")[0], body)
        code, headers, answer = self.server.google.answer(request, self.headers.get("x-goog-api-key"))
        data = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        try:
            self.send_response(code)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(data),
                **headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            pass  # the client stopped waiting

    do_GET = do_POST = do_DELETE = _serve  # noqa: N815

    def log_message(self, *_):
        pass
