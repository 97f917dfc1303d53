"""Each feature through each interface, on small and large books with a month's bank statement.

python benchmarks/interfaces.py [LARGE]
"""

import asyncio
import csv
import random
import re
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from duegraph import Client
from large_books import TODAY, write_books

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from serving import mcp_session, serving

REQUEST = "支払期限を過ぎた請求書を調べ、今月の確認用レポートを下書き保存して"
ROUNDS = 3
INTERFACES = ("Python", "CLI", "HTTP", "MCP", "Page")


def write_statement(folder):
    """September's recorded payments, and money for one open invoice in fifty."""
    with (folder / "invoices.csv").open(encoding="utf-8") as one, (folder / "payments.csv").open() as other:
        invoices, payments = {row["number"]: row for row in csv.DictReader(one)}, list(csv.DictReader(other))
    rows = [
        (p["date"], invoices[p["invoice"]]["customer"], p["amount"])
        for p in payments
        if p["date"] > "2026-09"
    ]
    unpaid = sorted(invoices.keys() - {payment["invoice"] for payment in payments})
    chosen = random.Random(5).sample(unpaid, len(unpaid) // 50 + 1)
    rows += [(str(TODAY), invoices[number]["customer"], invoices[number]["amount"]) for number in chosen]
    with (folder / "deposits.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("date", "payer", "amount"), *sorted(rows)])
    return folder / "deposits.csv"


def page_of(server, key):
    """A signed-in browser, as far as HTTP can tell."""
    browser = server.client()
    browser.follow_redirects = True

    def post(form, to, **fields):
        token = re.search(r'name="csrf" value="([^"]+)"', browser.get(form).text)[1]
        return browser.post(to, data={"csrf": token, **fields}).raise_for_status()

    post("/sign-in", "/sign-in", credential=key)
    return browser, post


def features(folder, server, client, tool):
    key = server.key("default")
    api, (browser, post) = server.client(key), page_of(server, key)
    result = client.run(REQUEST)
    run, report = result.run_id, result.report.id
    number, out = result.report.to_dict(limit=1)["invoices"][0]["number"], folder / "out.xlsx"

    def cli(*words):
        command = [sys.executable, "-m", "duegraph", *map(str, words), "--today", str(TODAY)]
        return lambda: subprocess.run(command, env=server.env, stdout=subprocess.DEVNULL, check=True)

    def get(http, path):
        return lambda: http.get(path).raise_for_status()

    def ask_over_http():
        assert api.post("/v1/runs?wait=60", json={"request": REQUEST}).json()["status"] == "saved"

    def ask_on_the_page():
        shown = post("/", "/runs", request=REQUEST)
        while "/reports/" not in str(shown.url) and report not in shown.text:
            time.sleep(0.02)
            shown = browser.get(shown.url)

    return {
        "Review": (
            lambda: client.run(REQUEST), cli("run", REQUEST), ask_over_http, tool("review", request=REQUEST),
            ask_on_the_page,
        ),
        "Open a report": (
            lambda: client.report(report).to_dict(limit=50), cli("reports", report),
            get(api, f"/v1/reports/{report}"), tool("get_report", report_id=report),
            get(browser, f"/reports/{report}"),
        ),
        "Explain an invoice": (
            lambda: client.explain(number), cli("explain", number), get(api, f"/v1/invoices/{number}"),
            tool("read_invoice", invoice=number), get(browser, f"/reports/{report}/invoices/1?workings=1"),
        ),
        "Search invoices": (
            None, None, get(api, f"/v1/invoices?q={number}"), tool("search_invoices", words=number),
            get(browser, f"/reports/{report}/invoices?q={number}"),
        ),
        "List matches": (
            client.matches, cli("matches"), get(api, "/v1/matches"), None,
            get(browser, f"/reports/{report}/matches"),
        ),
        "Excel": (
            lambda: client.report(report).write(out), cli("reports", report, "--out", out),
            get(api, f"/v1/reports/{report}/download"), None,
            get(browser, f"/reports/{report}/download/xlsx"),
        ),
        "History": (
            lambda: client.history(run), cli("history", run), get(api, f"/v1/runs/{run}/history"), None, None,
        ),
        "Replay": (lambda: client.replay(run), cli("replay", run), None, None, None),
        "Write reminders": (
            lambda: client.remind(report), None,
            lambda: api.post(f"/v1/reports/{report}/reminders?wait=60").raise_for_status(), None, None,
        ),
    }  # fmt: skip


def timed(work):
    times = []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return f"{median(times) * 1000:,.0f}"


async def measure(invoices, table):
    with TemporaryDirectory() as name, serving(folder := Path(name), "--today", TODAY) as server:
        client = Client(server.database_url, today=TODAY)
        client.import_files(*write_books(folder, invoices, seed=88), write_statement(folder), currency="JPY")
        loop = asyncio.get_running_loop()
        async with mcp_session(server, server.key("default")) as session:

            def tool(name, **arguments):
                def call():
                    reply = asyncio.run_coroutine_threadsafe(
                        session.call_tool(name, arguments), loop
                    ).result()
                    assert not reply.is_error, reply

                return call

            def everything():
                for feature, ways in features(folder, server, client, tool).items():
                    for interface, work in zip(INTERFACES, ways, strict=True):
                        table[feature][interface] += [timed(work)] if work else []

            await asyncio.to_thread(everything)
        return client.reports(limit=1)[0]["totals"][0]["count"]


def main(sizes):
    table = defaultdict(lambda: defaultdict(list))
    books = [f"{size:,} invoices ({asyncio.run(measure(size, table)):,} overdue)" for size in sizes]
    print(f"Milliseconds on {' / '.join(books)}. Median of {ROUNDS}.\n")
    print(f"| | {' | '.join(INTERFACES)} |\n|---|{'--:|' * len(INTERFACES)}")
    for feature, cells in table.items():
        print(f"| {feature} | {' | '.join(' / '.join(cells[name]) for name in INTERFACES)} |")


if __name__ == "__main__":
    main((400, int(sys.argv[1]) if sys.argv[1:] else 200_000))
