"""Every route and tool, with no credential, too low a role, and another company's credential."""

import asyncio
import re
import uuid
from contextlib import closing

import pytest
from duegraph.service.app import create_app
from duegraph.service.core import Service
from duegraph.service.tools import create_server
from duegraph.storage.keys import ROLES
from duegraph.storage.tables import metadata
from fastapi.routing import iter_route_contexts
from serving import eventually, mcp_session, token
from sqlalchemy import select

SECRET = "Confidential"  # in every name in the victim's books
FILES = {
    "invoices.csv": f"number,customer,due_date,amount,currency\nS-1,{SECRET} A,2026-08-31,7000,JPY\n"
    f"S-2,{SECRET} B,2026-08-31,9000,JPY\nS-3,{SECRET} C,2026-08-31,500,JPY\n",
    "deposits.csv": f"date,payer,amount,currency\n2026-09-20,{SECRET} B,9000,JPY\n",
    "customers.csv": f"name,email\n{SECRET} A,a@example.com\n",
}

PUBLIC = {"GET /healthz", "GET /readyz", "GET /openapi.json"}
# The least role, and a body that would work. Text in braces stands for one of the victim's ids.
ROUTES = {
    "POST /v1/runs": ("preparer", {}),
    "GET /v1/runs": ("viewer", None),
    "GET /v1/runs/{run_id}": ("viewer", None),
    "GET /v1/runs/{run_id}/events": ("viewer", None),
    "GET /v1/runs/{run_id}/history": ("viewer", None),
    "POST /v1/runs/{run_id}/answer": ("preparer", {"answer": "approve"}),
    "POST /v1/runs/{run_id}/cancel": ("preparer", None),
    "POST /v1/runs/{run_id}/retry": ("preparer", None),
    "GET /v1/runs/{run_id}/approval": ("viewer", None),
    "POST /v1/runs/{run_id}/approval": ("approver", {"choice": "approve"}),
    "GET /v1/runs/{run_id}/letters": ("viewer", None),
    "POST /v1/runs/{run_id}/letters/posted": ("approver", {}),
    "GET /v1/reports": ("viewer", None),
    "GET /v1/reports/{report_id}": ("viewer", None),
    "GET /v1/reports/{report_id}/download": ("viewer", None),
    "POST /v1/reports/{report_id}/revisions": ("preparer", None),
    "POST /v1/reports/{report_id}/reminders": ("preparer", None),
    "POST /v1/reports/{report_id}/deletion": ("preparer", None),
    "POST /v1/imports": ("preparer", None),
    "GET /v1/imports": ("viewer", None),
    "POST /v1/imports/{import_id}/undo": ("preparer", None),
    "GET /v1/invoices": ("viewer", None),
    "GET /v1/invoices/{invoice}": ("viewer", None),
    "GET /v1/matches": ("viewer", None),
    "POST /v1/matches/confirm": ("preparer", {"matches": ["{match_id}"]}),
    "POST /v1/matches/reject": ("preparer", {"matches": ["{match_id}"]}),
    "GET /v1/payers": ("viewer", None),
    "POST /v1/payers": ("preparer", {"payers": {"X": "Kiku"}}),
    "POST /v1/marks": ("preparer", {"invoice": "{invoice}", "kind": "disputed"}),
    "GET /v1/corrections": ("viewer", None),
    "POST /v1/corrections/{correction_id}/undo": ("preparer", None),
    "GET /v1/outbox": ("viewer", None),
    "GET /v1/outbox/{message_id}": ("viewer", None),
    "POST /v1/outbox/{message_id}/resolve": ("approver", {"resolution": "sent"}),
    "GET /v1/templates": ("viewer", None),
    "PUT /v1/templates/{language}": ("approver", {"subject": "x", "body": "y"}),
    "DELETE /v1/templates/{language}": ("approver", None),
    "PUT /v1/sender": ("approver", {"address": "x@example.com"}),
    "POST /v1/schedules": ("preparer", {"cron": "0 0 29 2 *"}),
    "GET /v1/schedules": ("viewer", None),
    "DELETE /v1/schedules/{schedule_id}": ("preparer", None),
    "POST /v1/webhooks": ("approver", {"url": "https://intranet.test/"}),
    "GET /v1/webhooks": ("approver", None),
    "DELETE /v1/webhooks/{webhook_id}": ("approver", None),
    "GET /v1/webhooks/{webhook_id}/deliveries": ("approver", None),
    "GET /v1/me": ("viewer", None),
    "GET /v1/limits": ("viewer", None),
    "GET /v1/costs": ("viewer", None),
    "GET /v1/settings": ("viewer", None),
    "PATCH /v1/settings": ("approver", {"name": "Other"}),
    "GET /v1/audit": ("viewer", None),
    "DELETE /v1/users/{subject}": ("approver", None),
}
TOOLS = {
    "review": ("preparer", {}),
    "answer_question": ("preparer", {"run_id": "{asking_id}", "answer": "all"}),
    "get_run": ("viewer", {"run_id": "{run_id}"}),
    "search_invoices": ("viewer", {}),
    "read_invoice": ("viewer", {"invoice": "{invoice}", "report_id": "{report_id}"}),
    "get_report": ("viewer", {"report_id": "{report_id}"}),
    "list_reports": ("viewer", {}),
}


@pytest.fixture(scope="module")
def offered(server):
    """What the application really has."""
    with closing(Service(server.database_url)) as service:
        contexts = list(iter_route_contexts(create_app(service).routes))
        tools = asyncio.run(create_server(service).list_tools())
    routes = {
        f"{method} {route.path.replace(':path', '')}"
        for route in contexts
        for method in set(getattr(route, "methods", None) or ["POST"]) - {"HEAD"}
    }
    return routes, {tool.name for tool in tools}


@pytest.fixture(scope="module")
def victim(server):
    """A company that has one of everything, and the ids of those things."""
    company = f"victim-{uuid.uuid4().hex[:8]}"
    api = server.client(token(company, "approver", "owner"))

    def post(path, body=None):
        return api.post(f"/v1/{path}", json=body).raise_for_status().json()

    for name, text in [*FILES.items(), ("invoices.csv", FILES["invoices.csv"].replace("500", "600"))]:
        imported = api.post("/v1/imports", files={"files": (name, text)}).raise_for_status().json()
    api.patch("/v1/settings", json={"name": SECRET, "reminder_gap_days": 0}).raise_for_status()
    sent, waiting = post("runs", {"remind": True}), post("runs", {"remind": True})
    post(f"runs/{sent['run_id']}/approval", {"choice": "approve"})
    ids = {
        "run_id": waiting["run_id"],
        "asking_id": post("runs", {"scope": {"customers": [SECRET]}})["run_id"],
        "report_id": waiting["report"]["id"],
        "import_id": imported["id"],
        "invoice": "S-1",
        "match_id": api.get("/v1/matches").json()["items"][0]["id"],
        "correction_id": post("marks", {"invoice": "S-3", "kind": "disputed", "text": SECRET})["id"],
        "message_id": api.get("/v1/outbox").json()["items"][0]["id"],
        "schedule_id": post("schedules", {"cron": "0 0 29 2 *", "request": SECRET})["id"],
        "webhook_id": post("webhooks", {"url": f"{server.url.replace('127.0.0.1', 'hooks.test')}/{SECRET}"})[
            "id"
        ],
        "language": "en",
        "subject": "owner",
    }
    eventually(lambda: all(row.check_at > row.done_until for row in rows_of(server, company)["schedules"]))
    return company, ids


def rows_of(server, company):
    with server.database.read() as connection:
        return {
            name: connection.execute(select(table).where(table.c.company == company)).all()
            for name, table in metadata.tables.items()
        }


@pytest.fixture
def untouched(server, victim):
    def snapshot():
        return rows_of(server, victim[0]) | {"api_keys": None, "audit": None}

    before = snapshot()
    yield
    assert snapshot() == before


def filled(value, ids):
    match value:
        case str():
            return value.format(**ids)
        case list():
            return [filled(item, ids) for item in value]
        case dict():
            return {name: filled(item, ids) for name, item in value.items()}
    return value


def call(client, route, ids):
    method, path = route.split()
    return client.request(method, filled(path, ids), json=filled(ROUTES[route][1], ids))


def names_a_thing(*parts):
    return bool(re.search(r"\{(\w+_id|invoice)\}", str(parts)))


def is_the_pages(route):
    return route not in PUBLIC and not route.split()[1].startswith(("/v1", "/mcp"))


def test_every_route_and_tool_is_in_these_tables(offered):
    routes, tools = offered
    assert {route for route in routes if not is_the_pages(route)} == {*ROUTES, *PUBLIC, "POST /mcp"}
    assert tools == set(TOOLS)


@pytest.mark.parametrize(
    "credential", [None, "dgk_unknown", "a.b.c", pytest.param(token("x", key="t" * 40), id="forged")]
)
def test_no_route_answers_without_a_credential(server, victim, untouched, credential):
    client = server.client(credential)
    assert {route: call(client, route, victim[1]).status_code for route in ROUTES} == dict.fromkeys(
        ROUTES, 401
    )
    for tool in TOOLS:
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool}}
        assert client.post("/mcp", json=message).status_code == 401


def test_no_page_shows_or_changes_anything_without_a_session(server, offered, victim, untouched):
    client = server.client()
    for route in filter(is_the_pages, offered[0]):
        method, path = route.split()
        response = client.request(method, re.sub(r"\{(\w+)\}", lambda m: str(victim[1].get(m[1], 1)), path))
        assert response.status_code < 500 and SECRET not in response.text, route


@pytest.mark.parametrize("role", ["viewer", "preparer"])
def test_too_low_a_role_is_refused_and_changes_nothing(server, victim, untouched, role):
    client = server.api(victim[0], role)
    above = [route for route, (least, _) in ROUTES.items() if ROLES.index(least) > ROLES.index(role)]
    above.append("POST /v1/runs/{run_id}/answer")  # this run waits for approval
    assert {route: call(client, route, victim[1]).status_code for route in above} == dict.fromkeys(above, 403)


def test_a_viewer_can_read_all_that_the_table_says(server, victim, untouched):
    client = server.api(victim[0], "viewer")
    readable = [route for route, (least, _) in ROUTES.items() if least == "viewer"]
    assert {route: call(client, route, victim[1]).status_code for route in readable} == dict.fromkeys(
        readable, 200
    )


def test_another_company_finds_nothing_and_changes_nothing(server, victim, untouched, api):
    company, ids = victim
    for route, (_, body) in ROUTES.items():
        response = call(api, route, ids)
        if names_a_thing(route, body):
            assert response.status_code == 404, route
        else:
            assert response.status_code in (200, 201, 204, 422), route
            assert not any(str(id) in response.text for id in ids.values() if "_" in str(id)), route
        assert SECRET not in response.text and company not in response.text, route


def tool_results(server, credential, ids):
    async def walk():
        async with mcp_session(server, credential) as session:
            return {name: await session.call_tool(name, filled(TOOLS[name][1], ids)) for name in TOOLS}

    return asyncio.run(walk())


def test_tools_refuse_too_low_a_role(server, victim, untouched):
    for name, result in tool_results(server, server.key(victim[0], "viewer"), victim[1]).items():
        refused = result.is_error and "preparer role" in result.content[0].text
        assert (result.is_error, refused) == (TOOLS[name][0] != "viewer",) * 2, name


def test_tools_find_nothing_of_another_companys(server, victim, untouched, tenant, api):
    for name, result in tool_results(server, server.key(tenant), victim[1]).items():
        assert SECRET not in result.model_dump_json(), name
        missing = result.is_error and "There is no" in result.content[0].text
        assert (result.is_error, missing) == (names_a_thing(TOOLS[name][1]),) * 2, name
