"""What `interfaces.py` times: each feature from Python, the command line, HTTP, MCP and the page."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import count

from large_books import write_a_day

REQUEST = "支払期限を過ぎた請求書を調べ、今月の確認用レポートを下書き保存して"


@dataclass
class Feature:
    ways: list  # one for each interface, or None where it has no such feature
    before: Callable = tuple  # untimed. It gives each way's arguments
    after: Callable = tuple


def features(folder, files, client, by):
    client.settings(reminder_gap_days=0)  # so that the same customers can be reminded again
    result = client.run(REQUEST)
    return {
        **reviewing(folder, files, client, by, result),
        **debugging(folder, client, by, result.run_id),
        **correcting(client, by, result.report),
        **reminding(folder, client, by, result.report.id),
        **importing(folder, files, client, by),
    }


def reviewing(folder, files, client, by, result):
    cli, get, post, tool, page = (
        lambda *words, way=way, **named: partial(way, *words, **named)
        for way in (by.cli, by.get, by.post, by.tool, by.page.get)
    )
    report, number = result.report.id, result.report.to_dict(limit=1)["invoices"][0]["number"]
    here, settled = f"/reports/{report}", "INV-0000002"

    def download(suffix):
        out = folder / f"out.{suffix}"
        return Feature([
            lambda: client.report(report).write(out), cli("reports", report, "--out", out),
            get(f"{here}/download?format={suffix}"), None, page(f"{here}/download/{suffix}"),
        ])  # fmt: skip

    return {
        "Review": Feature([
            partial(client.run, REQUEST), cli("run", REQUEST), post("/runs", {"request": REQUEST}),
            tool("review", request=REQUEST), partial(by.page.post, "/runs", request=REQUEST),
        ]),
        "Review of files": Feature([
            partial(client.run, REQUEST, files=files),
            cli("run", REQUEST, *(f"--from={file}" for file in files)), None, None, None,
        ]),
        "List reports": Feature([
            client.reports, cli("reports"), get("/reports"), tool("list_reports"), page("/reports"),
        ]),
        "Open a report": Feature([
            lambda: client.report(report).to_dict(limit=50), cli("reports", report), get(here),
            tool("get_report", report_id=report), page(here),
        ]),
        "Explain an invoice": Feature([
            partial(client.explain, number, report), cli("explain", number, "--report", report),
            get(f"/invoices/{number}?report_id={report}"),
            tool("read_invoice", invoice=number, report_id=report),
            page(f"{here}/invoices/1?workings=1"),
        ]),
        "Explain one paid long ago": Feature([
            partial(client.explain, settled, report), cli("explain", settled, "--report", report),
            get(f"/invoices/{settled}?report_id={report}"),
            tool("read_invoice", invoice=settled, report_id=report),
            None,
        ]),
        "Search invoices": Feature([
            None, None, get(f"/invoices?q={number}"), tool("search_invoices", words=number),
            page(f"{here}/invoices?q={number}"),
        ]),
        **{f"Write .{suffix}": download(suffix) for suffix in ("xlsx", "html", "csv", "json")},
        "Costs": Feature([client.costs, cli("costs"), get("/costs"), None, None]),
        "Settings": Feature([client.settings, cli("settings"), get("/settings"), None, page("/settings")]),
    }  # fmt: skip


def debugging(folder, client, by, run):
    out = folder / "run.duegraph"

    def to_prune():
        client.run(REQUEST)
        return ()

    return {
        "History": Feature([
            partial(client.history, run), partial(by.cli, "history", run),
            partial(by.get, f"/runs/{run}/history"),
            None, partial(by.page.get, f"/runs/{run}/steps"),
        ]),
        "Replay": Feature([partial(client.replay, run), partial(by.cli, "replay", run), None, None, None]),
        "Fork": Feature([
            partial(client.fork, run, settings={"grace_days": 5}),
            partial(by.cli, "fork", run, "--set", "grace_days=5"), None, None, None,
        ]),
        "Export": Feature([
            partial(client.export, run, out), partial(by.cli, "export", run, "--out", out), None, None, None,
        ]),
        "Prune": Feature(
            [partial(client.prune, 0), partial(by.cli, "prune", "--older-than", 0), None, None, None],
            to_prune
        ),
    }  # fmt: skip


def correcting(client, by, report):
    match, number = client.matches()[0]["id"], report.to_dict(limit=1)["invoices"][0]["number"]
    here = f"/reports/{report.id}"

    def undo():
        client.undo_correction(client.corrections(1)[0].id)

    return {
        "List matches": Feature([
            client.matches, partial(by.cli, "matches"), partial(by.get, "/matches"), None,
            partial(by.page.get, f"{here}/matches"),
        ]),
        "List payers": Feature([
            client.payers, partial(by.cli, "payers"), partial(by.get, "/payers"), None, None,
        ]),
        "Confirm a match": Feature([
            partial(client.confirm, match), partial(by.cli, "confirm", match),
            partial(by.post, "/matches/confirm", {"matches": [match]}), None,
            partial(by.page.post, f"{here}/matches", confirm=match),
        ], after=undo),
        "Mark a dispute": Feature([
            partial(client.mark, number, "disputed"), partial(by.cli, "mark", number, "disputed"),
            partial(by.post, "/marks", {"invoice": number, "kind": "disputed"}), None,
            partial(by.page.post, f"{here}/invoices/1/mark", kind="disputed"),
        ], after=undo),
    }  # fmt: skip


def reminding(folder, client, by, report):
    def written():
        run = client.remind(report).run_id
        return run, client.approval(run, limit=1)["digest"]

    once = cache(lambda: written()[:1])

    return {
        "Write reminders": Feature([
            partial(client.remind, report), partial(by.cli, "remind", report, status=3),
            partial(by.post, f"/reports/{report}/reminders"), None,
            partial(by.page.post, f"/reports/{report}/remind"),
        ]),
        "Read reminders": Feature([
            lambda run: client.approval(run, limit=25),
            lambda run: by.cli("approve", run, "--limit", 25, status=3),
            lambda run: by.get(f"/runs/{run}/approval?limit=25"), None,
            lambda run: by.page.get(f"/runs/{run}"),
        ], once),
        "Print letters": Feature([
            client.letters, lambda run: by.cli("letters", run, "--out", folder / "letters.html"),
            lambda run: by.get(f"/runs/{run}/letters"), None, lambda run: by.page.get(f"/runs/{run}/letters"),
        ], once),
        "Approve and send": Feature([
            lambda run, _: client.approve(run), lambda run, _: by.cli("approve", run, "--yes"),
            lambda run, _: by.post(f"/runs/{run}/approval", {"choice": "approve"}), None,
            lambda run, digest: by.page.post(f"/runs/{run}/approval", choice="approve", digest=digest),
        ], written),
        "Outbox": Feature([
            partial(client.outbox, limit=50), partial(by.cli, "outbox", "--limit", 50),
            partial(by.get, "/outbox"),
            None, partial(by.page.get, "/reminders"),
        ]),
        "Audit trail": Feature([
            partial(client.audit, limit=50), partial(by.cli, "audit", "--limit", 50),
            partial(by.get, "/audit"),
            None, partial(by.page.get, "/audit"),
        ]),
    }  # fmt: skip


def importing(folder, files, client, by):
    day, companies = write_a_day(folder), (f"new-{number}" for number in count())

    def upload(api, paths):
        api.post("/v1/imports", files=[("files", (p.name, p.read_bytes())) for p in paths]).raise_for_status()

    def new_company():
        company = next(companies)
        return company, *by.of(company)

    return {
        "Import a day's files": Feature([
            partial(client.import_files, *day), partial(by.cli, "import", *day), partial(upload, by.api, day),
            None, partial(by.page.upload, day),
        ], after=client.undo_import),
        "Undo that import": Feature([
            client.undo_import, lambda id: by.cli("undo-import", id),
            lambda id: by.post(f"/imports/{id}/undo"),
            None, lambda id: by.page.post(f"/books/{id}/undo"),
        ], lambda: [client.import_files(*day).id]),
        "Import all the books": Feature([
            lambda company, *_: client.acting_for(company, "clerk").import_files(*files),
            lambda company, *_: by.cli("import", *files, "--company", company),
            lambda _, api, page: upload(api, files), None, lambda _, api, page: page.upload(files),
        ], new_company),
    }  # fmt: skip
