"""The commands, the logs and the spans."""

import json
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx2
import pytest
from duegraph.cli import serving as commands
from duegraph.cli.app import app
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from serving import eventually, serving, token
from typer.testing import CliRunner


def run(*arguments):
    return CliRunner().invoke(app, arguments)


def test_a_key_is_printed_alone_listed_without_its_secret_and_revoked():
    made = run("keys", "create", "--role", "viewer", "--name", "dashboard")
    assert re.fullmatch(r"dgk_[\w-]{43}\n", made.stdout)
    listed = run("keys", "list", "--json").stdout
    (key,) = json.loads(listed)
    assert (key["role"], key["name"], made.stdout.strip() in listed) == ("viewer", "dashboard", False)
    assert run("keys", "revoke", key["id"], "--company", "other").exit_code == 2
    assert run("keys", "revoke", key["id"]).exit_code == 0
    assert json.loads(run("keys", "list", "--json").stdout)[0]["revoked_at"]


def test_a_user_is_not_revoked_in_a_company_that_nobody_named(server, tenant, monkeypatch):
    monkeypatch.setenv("DUEGRAPH_DATABASE_URL", server.database_url)
    api = server.client(token(tenant, sub=tenant))
    assert api.get("/v1/me").status_code == 200
    forgotten = run("keys", "revoke", f"jwt:{tenant}")
    assert (forgotten.exit_code, "--company" in forgotten.stderr) == (2, True)
    assert "has seen no token" in run("keys", "revoke", f"jwt:{tenant}", "--company", "misspelt").stderr
    assert api.get("/v1/me").status_code == 200
    done = run("keys", "revoke", f"jwt:{tenant}", "--company", tenant)
    assert (done.exit_code, done.stderr, api.get("/v1/me").status_code) == (0, "", 401)


def test_limits_are_set_for_one_company():
    assert json.loads(run("limits", "concurrent_runs=3", "--json").stdout)["concurrent_runs"] == 3
    assert json.loads(run("limits", "--company", "other", "--json").stdout)["concurrent_runs"] == 200
    assert [run("limits", bad).exit_code for bad in ("concurrent_runs=0", "runs=1", "3")] == [2, 2, 2]


def test_keys_need_neither_the_extra_nor_the_graph():
    absent = ("dbos", "fastapi", "jwt", "mcp", "langgraph")
    script = f"import sys; sys.modules.update(dict.fromkeys({absent})); from duegraph.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "keys", "create", "--role", "viewer"], capture_output=True
    )
    assert done.stdout.startswith(b"dgk_"), done.stderr


@pytest.mark.parametrize("command", ["serve", "worker", "mcp"])
def test_a_missing_extra_is_named(monkeypatch, command):
    monkeypatch.setattr(commands, "find_spec", lambda name: None)
    result = run(command)
    assert (result.exit_code, "`service` extra" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("serve", "--ledger", "no_such_module:books"), "Cannot load the ledger"),
        (("serve", "--ledger", "json:__name__"), "not a duegraph.Ledger"),
        (("worker", "--ledger", "absent.toml"), "Cannot read"),
        (("serve", "--demo", "--ledger", "a.toml"), "one source"),
        (("mcp",), "DUEGRAPH_API_KEY"),
        (("serve", "--model", "google_genai:gemini-3.5-flash-lite"), "GOOGLE_API_KEY"),
        (("worker", "--model", "gemini"), "PROVIDER:MODEL"),
    ],
)
def test_bad_options_are_explained(monkeypatch, arguments, said):
    monkeypatch.setattr(sys, "path", list(sys.path))
    result = run(*arguments)
    assert (result.exit_code, said in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [("SECRET", "s" * 31, "32 characters"), ("JWKS_URL", "http://keys.test/jwks", "begin with https://")],
)
def test_a_weak_jwt_setting_is_explained(monkeypatch, name, value, said):
    monkeypatch.setenv(f"DUEGRAPH_JWT_{name}", value)
    result = run("mcp")
    assert (result.exit_code, said in result.stderr, value in result.stderr) == (2, True, False)


def test_a_port_in_use_is_explained(server):
    result = run("serve", "--port", server.url.rpartition(":")[2])
    assert (result.exit_code, "Cannot listen" in result.stderr) == (2, True)


def test_the_demo_signs_in_and_its_logs_and_spans_hold_ids_but_no_secret_or_note(tmp_path):
    exported = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            exported.append(self.rfile.read(int(self.headers["content-length"])))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Collector) as collector:
        threading.Thread(target=collector.serve_forever, args=(0.01,), daemon=True).start()
        env = {
            "DUEGRAPH_DATABASE_URL": "",
            "DUEGRAPH_LOG_LEVEL": "debug",
            "TMPDIR": str(tmp_path),
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{collector.server_port}",
            "no_proxy": "127.0.0.1",
        }
        with serving(tmp_path, "--demo", env=env) as server:
            link, key = (server.process.stdout.readline().split()[-1] for _ in range(2))
            assert server.url.startswith("http://127.0.0.1:")
            assert httpx2.get(link, trust_env=False).status_code < 400
            api = server.client(key)
            assert [api.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]
            result = api.post("/v1/runs?wait=60").json()
            rows = result["report"]["invoices"]
            api.get("/v1/invoices", params={"q": rows[0]["customer"].split()[0]}).raise_for_status()
            assert (server.stop(), list(tmp_path.glob("duegraph-*"))) == (0, [])
        eventually(lambda: exported)
        collector.shutdown()

    spans = [
        span
        for body in exported
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
        if result["run_id"] in str(span.attributes)
    ]
    (whole,) = [span for span in spans if span.name == "run"]
    nodes = [span.name for span in spans if span.parent_span_id == whole.span_id]
    assert nodes == [f"node {name}" for name in ("search", "read_detail", "compute", "verify", "save")]
    assert {line["event"] for line in server.logs() if line.get("run_id")} == {"step", "run", "request"}
    notes = [each["text"] for row in rows for each in row["evidence"] if each["kind"] == "note"]
    said = server.log_path.read_bytes() + b"".join(exported)
    assert notes
    for secret in (key, link.rpartition("/")[2], rows[0]["customer"].split()[0], *notes):
        assert secret.encode() not in said
