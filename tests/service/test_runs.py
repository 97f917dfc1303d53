import io
import json

import openpyxl
import pytest
from book_sources import execute, write_mapping
from duegraph import Client
from serving import HeldLedger, serving

AMBIGUOUS = {"scope": {"customers": ["Aoba"]}}


def overdue(result):
    return [(total["currency"], total["overdue"]) for total in result["report"]["totals"]]


def events(response):
    blocks = [
        dict(line.split(": ", 1) for line in block.split("\n")) for block in response.text.split("\n\n")[:-1]
    ]
    return [(block["event"], block["id"], json.loads(block["data"])) for block in blocks if "event" in block]


@pytest.mark.parametrize("body", [None, {}, {"request": "今月の期限超過を確認して下書きを保存して"}])
def test_a_small_review_comes_back_saved(api, body):
    response = api.post("/v1/runs", json=body)
    assert (response.status_code, response.json()["status"]) == (200, "saved")
    assert overdue(response.json()) == [("JPY", "160000")]
    assert api.get(f"/v1/runs/{response.json()['run_id']}").json() == response.json()


def test_a_caller_who_will_not_wait_is_told_where_to_look(api):
    response = api.post("/v1/runs?wait=0", json={})
    assert (response.status_code, response.json()["status"]) == (202, "queued")
    assert api.get(response.headers["location"], params={"wait": 30}).json()["status"] == "saved"


def test_a_key_repeats_its_run_and_refuses_another_request(api):
    key = {"Idempotency-Key": "september"}
    first, again = (api.post("/v1/runs", json={}, headers=key).json() for _ in range(2))
    other = api.post("/v1/runs", json={"request": "last month's review"}, headers=key)
    assert first == again
    assert (other.status_code, other.json()["code"]) == (409, "conflict")


@pytest.mark.parametrize("field", ["company", "files", "model", "ledger", "demo", "today", "managed"])
def test_a_caller_cannot_choose_the_company_books_or_model(api, field):
    response = api.post("/v1/runs", json={field: "x"})
    assert (response.status_code, field in response.json()["error"]) == (422, True)


def test_a_question_is_answered_once(api):
    asked = api.post("/v1/runs", json=AMBIGUOUS).json()
    assert asked["status"] == "needs_input"
    path = f"/v1/runs/{asked['run_id']}/answer"
    assert overdue(api.post(path, json={"answer": "Aoba Foods"}).json()) == [("JPY", "50000")]
    assert api.post(path, json={"answer": "Aoba Trading"}).status_code == 409


def test_a_cancelled_run_takes_no_answer(api):
    run = f"/v1/runs/{api.post('/v1/runs', json=AMBIGUOUS).json()['run_id']}"
    assert api.post(f"{run}/cancel").json()["status"] == "cancelled"
    assert api.post(f"{run}/answer", json={"answer": "all"}).status_code == 409
    assert api.post(f"{run}/retry").json()["status"] == "cancelled"


def test_events_tell_each_step_and_go_on_after_the_last_one_seen(api):
    path = f"/v1/runs/{api.post('/v1/runs?wait=0', json={}).json()['run_id']}/events"
    told = events(api.get(path))
    steps = [data["node"] for name, _, data in told if name == "step"]
    assert steps == ["search", "read_detail", "compute", "verify", "save"]
    assert told[-1][2]["status"] == "saved"
    rest = events(api.get(path, headers={"Last-Event-ID": "4"}))
    assert [(name, id) for name, id, _ in rest] == [("step", "5"), ("status", "5")]
    history = api.get(path.replace("events", "history")).json()["items"]
    assert [row["node"] for row in history] == steps


def test_listings_page_to_their_end(api):
    made = [api.post("/v1/runs", json={"scope": {"min_days": days}}).json() for days in (1, 2, 3)]
    for path, ids in (("runs", [r["run_id"] for r in made]), ("reports", [r["report"]["id"] for r in made])):
        first = api.get(f"/v1/{path}?limit=2").json()
        last = api.get(f"/v1/{path}", params={"limit": 2, "before": first["next"]}).json()
        assert [row.get("id", row["run_id"]) for row in first["items"] + last["items"]] == ids[::-1]
        assert last["next"] is None


def test_a_window_on_a_report_keeps_its_totals_whole(api):
    path = f"/v1/reports/{api.post('/v1/runs').json()['report']['id']}"
    first, second = (api.get(path, params={"limit": 1, "offset": offset}).json() for offset in (0, 1))
    assert {row["number"] for row in first["invoices"] + second["invoices"]} == {"A-1", "A-2"}
    assert (first["page"]["next"], second["page"]["next"]) == (1, None)
    assert first["totals"][0]["overdue"] == second["totals"][0]["overdue"] == "160000"
    book = openpyxl.load_workbook(io.BytesIO(api.get(f"{path}/download").content))
    assert any(cell == "A-2" for sheet in book for row in sheet.values for cell in row)
    assert "A-2" in api.get(f"{path}/download?format=csv").text


def test_an_upload_can_be_previewed_mapped_and_undone(api):
    file = {"files": ("../../paid.csv", "When,Ref,amount\n2026-09-10,A-1,10000\n")}
    form = {"kind": "payments", "map": ["date=When", "invoice=Ref"]}
    preview = api.post("/v1/imports", files=file, data=form | {"dry_run": True}).json()
    assert (preview["id"], preview["files"][0]["name"], preview["files"][0]["added"]) == (None, "paid.csv", 1)
    done = api.post("/v1/imports", files=file, data=form).json()
    assert overdue(api.post("/v1/runs").json()) == [("JPY", "150000")]
    api.post(f"/v1/imports/{done['id']}/undo").raise_for_status()
    assert overdue(api.post("/v1/runs").json()) == [("JPY", "160000")]


def test_an_upload_cannot_name_a_layout_on_the_servers_disk(api):
    response = api.post("/v1/imports", files={"files": ("a.csv", "x")}, data={"layout": "mine.toml"})
    assert (response.status_code, response.json()["error"].startswith("body.layout")) == (422, True)


def test_search_finds_by_customer_or_number_and_explain_takes_a_slash(api):
    def numbers(**params):
        return [row["number"] for row in api.get("/v1/invoices", params=params).json()["items"]]

    assert numbers() == ["A-2", "A-1", "K/3"]
    assert numbers(overdue_only=True) == numbers(q="aoba") == ["A-2", "A-1"]
    assert numbers(q="k/3") == ["K/3"]
    assert api.get("/v1/invoices/K/3").json()["items"][0]["outstanding"] == "40000"


def test_a_correction_makes_a_new_revision(api):
    deposit = "date,payer,amount,currency\n2026-09-20,Aoba Foods,50000,JPY\n"
    api.post("/v1/imports", files={"files": ("deposits.csv", deposit)}).raise_for_status()
    report = api.post("/v1/runs").json()["report"]["id"]
    (match,) = api.get("/v1/matches").json()["items"]
    (made,) = api.post("/v1/matches/confirm", json={"matches": [match["id"]]}).json()["items"]
    api.post("/v1/marks", json={"invoice": "A-1", "kind": "disputed"}).raise_for_status()
    revised = api.post(f"/v1/reports/{report}/revisions").json()["report"]
    assert revised["revision"] == 2
    assert [(row["number"], row["finding"]) for row in revised["invoices"]] == [("A-1", "disputed")]
    assert api.post(f"/v1/corrections/{made['id']}/undo").json()["undone_by"]


def test_settings_change_the_next_review_and_are_in_the_audit_trail(api):
    assert api.patch("/v1/settings", json={"grace_days": 45}).json()["grace_days"] == 45
    assert api.get("/v1/audit?limit=1").json()["items"][0]["detail"] == {"changes": {"grace_days": 45}}
    assert overdue(api.post("/v1/runs").json()) == [("JPY", "50000")]
    assert api.patch("/v1/settings", json={"grace": 1}).status_code == 422


def test_reminders_go_once_an_approver_says_so(server, tenant, api):
    customers = "name,email\nAoba Trading,a@example.com\nAoba Foods,b@example.com\n"
    api.post("/v1/imports", files={"files": ("customers.csv", customers)}).raise_for_status()
    preparer = server.api(tenant, "preparer")
    report = preparer.post("/v1/runs").json()["report"]["id"]
    run = f"/v1/runs/{preparer.post(f'/v1/reports/{report}/reminders').json()['run_id']}"
    shown = api.get(f"{run}/approval").json()
    assert preparer.post(f"{run}/answer", json={"answer": "approve"}).status_code == 403
    assert api.post(f"{run}/approval", json={"choice": "approve", "digest": "other"}).status_code == 409
    decision = {"choice": "approve", "digest": shown["digest"], "drop": [1]}
    assert api.post(f"{run}/approval", json=decision).json()["status"] == "sent"
    assert api.post(f"{run}/approval", json=decision).status_code == 409
    assert [mail["to"] for mail in api.get("/v1/outbox?status=sent").json()["items"]] == [
        shown["mails"][1]["to"]
    ]


def test_a_draft_is_deleted_only_after_approval(api):
    report = f"/v1/reports/{api.post('/v1/runs').json()['report']['id']}"
    run = api.post(f"{report}/deletion").json()
    assert (run["status"], api.get(report).status_code) == ("needs_approval", 200)
    api.post(f"/v1/runs/{run['run_id']}/approval", json={"choice": "approve"}).raise_for_status()
    assert api.get(report).status_code == 404


def test_a_local_run_on_another_ledger_is_not_continued_on_the_services_books(
    server, tenant, api, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    with Client(server.database_url, company=tenant, ledger=HeldLedger(), today="2026-09-30") as local:
        waiting, saved = local.run(scope={"customers": ["nobody"]}), local.run()
    assert api.post(f"/v1/runs/{waiting.run_id}/answer", json={"answer": "Aoba"}).status_code == 409
    assert api.post(f"/v1/reports/{saved.report.id}/revisions").status_code == 409


def test_a_report_can_be_revised_after_a_release_moves_the_link_to_the_mapping(tmp_path):
    host = f"sqlite:///{tmp_path / 'host.db'}"
    execute(host, "CREATE TABLE bills (company, number, customer, due_date, amount, currency)")
    execute(host, "INSERT INTO bills VALUES ('acme', 'A-1', 'Aoba', '2026-08-31', 1000, 'JPY')")
    for release in ("one", "two"):
        (tmp_path / release).mkdir()
        write_mapping(tmp_path / release, host, invoices="SELECT * FROM bills")
    (link := tmp_path / "current").symlink_to("one")
    with serving(tmp_path, "--ledger", "current/map.toml", "--today", "2026-09-30") as server:
        api, key = server.api(), {"Idempotency-Key": "k"}
        first = api.post("/v1/runs", json={}, headers=key).json()
        link.unlink()
        link.symlink_to("two")
        server.restart()
        assert api.post("/v1/runs", json={}, headers=key).json() == first
        assert overdue(api.post(f"/v1/reports/{first['report']['id']}/revisions").json()) == [("JPY", "1000")]


def test_errors_are_in_japanese_when_asked(api, tenant):
    response = api.get("/v1/runs/run_0", headers={"Accept-Language": "ja,en;q=0.5"})
    said = f"会社「{tenant}」に実行 'run_0' は見つかりません。IDと会社を確認してください。"
    assert response.json() == {"error": said, "code": "not_found"}
