"""A caller for each interface but Python, all on one running service."""

import asyncio
import re
import subprocess
import sys
import time
from pathlib import Path

from large_books import TODAY

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from serving import mcp_session, serving

__all__ = ["Visitors", "mcp_session", "serving"]


class Browser:
    """A signed-in browser, as far as HTTP can tell."""

    def __init__(self, server, key):
        self.http = server.client()
        self.http.follow_redirects = True
        self._read_token("/sign-in")
        self.post("/sign-in", credential=key)
        self._read_token("/")

    def _read_token(self, path):
        self.token = re.search(r'name="csrf" value="([^"]+)"', self.get(path).text)[1]

    def get(self, path):
        return self.http.get(path).raise_for_status()

    def post(self, path, files=None, **fields):
        """Gives the screen that it ends on, once any run that it started has stopped."""
        shown = self.http.post(path, data={"csrf": self.token, **fields}, files=files).raise_for_status()
        while 'http-equiv="refresh"' in shown.text:
            time.sleep(0.02)
            shown = self.get(shown.url)
        return shown

    def upload(self, paths):
        shown = self.post("/books", files=[("files", (path.name, path.read_bytes())) for path in paths])
        assert "done=imported" in str(self.post(f"{shown.url.path}/import").url)


class Visitors:
    def __init__(self, server, session, loop):
        self.server, self._session, self._loop = server, session, loop
        self.api, self.page = self.of("default")

    def of(self, company):
        key = self.server.key(company)
        return self.server.client(key), Browser(self.server, key)

    def cli(self, *words, status=0):
        today = () if words[0] == "prune" else ("--today", TODAY)
        command = [sys.executable, "-m", "duegraph", *map(str, (*words, *today))]
        done = subprocess.run(command, env=self.server.env, capture_output=True, stdin=subprocess.DEVNULL)
        assert done.returncode == status, (words, done.stderr.decode())

    def get(self, path):
        return self.api.get(f"/v1{path}").raise_for_status()

    def post(self, path, body=None):
        reply = self.api.post(f"/v1{path}", params={"wait": 60}, json=body)
        assert reply.status_code == 200, reply.text
        return reply

    def tool(self, name, **arguments):
        reply = asyncio.run_coroutine_threadsafe(
            self._session.call_tool(name, arguments), self._loop
        ).result()
        assert not reply.is_error, reply
