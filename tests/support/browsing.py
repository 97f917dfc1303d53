"""Using the page: in Chromium, and as plain forms over HTTP."""

import html
import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

# Without these, Chromium calls its maker's servers at every start.
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    if not (path := shutil.which("chromium")):
        pytest.skip("there is no `chromium` on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


class Forms:
    """A signed-in visitor with no browser."""

    def __init__(self, server, credential=None):
        self.http = server.client()
        self.get("/sign-in")
        if credential:
            assert self.post("/sign-in", credential=credential).url.path == "/"

    def get(self, path, **options):
        return self._noted(self.http.get(path, follow_redirects=True, **options))

    def post(self, path, files=None, **fields):
        data = {"csrf": self.csrf, **fields}
        return self._noted(self.http.post(path, data=data, files=files, follow_redirects=True))

    def settled(self, response):
        """The screen that a run's own screen becomes."""
        while "data-live" in response.text:
            response = self.get(str(response.url))
        return response

    def drop(self, **files):
        return self.post("/books", files=[("files", (f"{name}.csv", text)) for name, text in files.items()])

    def review(self, request=""):
        """The path of the report."""
        return link(self.settled(self.post("/runs", request=request)), r"/reports/rep_\w+")

    def _noted(self, response):
        self.csrf = hidden(response, "csrf") or getattr(self, "csrf", "")
        return response


def hidden(response, name):
    found = re.search(rf'name="{name}" value="([^"]*)"', response.text)
    return found and html.unescape(found[1])


def link(response, pattern):
    return re.search(rf'(?:href|action)="({pattern})"', response.text)[1]


def words(response):
    """What a person would read."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())
