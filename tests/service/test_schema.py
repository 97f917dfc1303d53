"""Schemathesis makes requests from the OpenAPI document. PostgreSQL is the stricter about odd text."""

import os
import subprocess
import sys
from pathlib import Path

from serving import serving

EXAMPLES = os.environ.get("TEST_SCHEMATHESIS_EXAMPLES", "3")


def test_no_request_gives_a_500_or_an_answer_that_is_not_in_the_schema(tmp_path, postgres_url):
    env = {"DUEGRAPH_REQUESTS_PER_MINUTE": "1000000"}
    with serving(tmp_path, "--today", "2026-09-30", database_url=postgres_url, env=env) as server:
        server.load_demo()
        api = server.client(key := server.key())
        run = api.post("/v1/runs?wait=60", json={"remind": True}).json()
        # Real ids, or nearly every request would stop at a 404.
        (tmp_path / "schemathesis.toml").write_text(
            f'[parameters]\n"path.run_id" = "{run["run_id"]}"\n"path.report_id" = "{run["report"]["id"]}"\n'
            '"query.wait" = 0\n'
        )
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
        command += ["--header", f"Authorization: Bearer {key}", "--phases", "fuzzing", "--seed", "1"]
        command += ["--checks", "not_a_server_error,status_code_conformance,response_schema_conformance"]
        command += [
            "--max-examples",
            EXAMPLES,
            "--suppress-health-check",
            "all",
            "--generation-database",
            "none",
        ]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"no_proxy": "127.0.0.1"}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert [line for line in server.logs() if line["level"] == "error"] == []
