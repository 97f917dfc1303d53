import asyncio
import sys

import mcp
from duegraph.service.identity import permitted
from duegraph.storage.keys import Keys
from serving import mcp_session


async def call(session, name, **arguments):
    result = await session.call_tool(name, arguments)
    assert not result.is_error, result.content
    return result.structured_content


def test_the_official_client_completes_a_review_over_http(server, tenant, api):
    async def talk():
        async with mcp_session(server, server.key(tenant, "preparer")) as session:
            asked = await call(session, "review", request="overdue invoices for Aoba")
            assert asked["status"] == "needs_input"
            saved = await call(session, "answer_question", run_id=asked["run_id"], answer="all")
            assert saved["report"]["totals"][0]["overdue"] == "160000"
            assert saved["note"] == "Nothing was left out."
            found = await call(session, "search_invoices", words="Foods")
            read = await call(session, "read_invoice", invoice=found["items"][0]["number"])
            assert (read["items"][0]["outstanding"], read["items"][0]["finding"]) == ("50000", "unpaid")

    asyncio.run(talk())
    assert api.get("/v1/runs").json()["items"][0]["asked_by"].startswith("mcp:key:")


def test_a_long_result_says_what_was_left_out(server, tenant, api):
    report = api.post("/v1/runs").json()["report"]["id"]

    async def talk():
        async with mcp_session(server, server.key(tenant, "viewer")) as session:
            return (
                await call(session, "get_report", report_id=report, limit=1),
                await call(session, "search_invoices", limit=2, offset=2),
            )

    first, last = asyncio.run(talk())
    assert first["note"] == (
        "Left out of this result: 1 of 2 rows of invoices, 1 of 2 rows of customers. "
        f"For the next rows, call get_report for {report} with offset=1."
    )
    assert last["note"] == "Left out of this result: 2 of 3 rows of invoices."


def test_not_even_an_approvers_key_approves_through_mcp(server, tenant, api):
    report = api.post("/v1/runs").json()["report"]["id"]
    run = api.post(f"/v1/reports/{report}/deletion").json()["run_id"]
    key, secret = Keys(server.company(tenant)).create("approver")

    async def talk():
        async with mcp_session(server, secret) as session:
            return await session.call_tool("answer_question", {"run_id": run, "answer": "approve"})

    assert "Only a person" in asyncio.run(talk()).content[0].text
    assert api.get(f"/v1/runs/{run}").json()["status"] == "needs_approval"
    assert not permitted(server.company(tenant), f"mcp:key:{key.id}", "approve")


def test_stdio_reviews_with_no_server_and_stops_when_its_key_is_revoked(company):
    from serving import TODAY, demo_batches, import_batches

    import_batches(company, "demo", demo_batches(TODAY, "en"), today=TODAY)
    key, secret = Keys(company).create("preparer")
    env = {
        "DUEGRAPH_DATABASE_URL": company.database.url.render_as_string(hide_password=False),
        "DUEGRAPH_API_KEY": secret,
    }
    arguments = ["-m", "duegraph", "mcp", "--today", str(TODAY)]

    async def talk():
        async with mcp.Client(
            mcp.StdioServerParameters(command=sys.executable, args=arguments, env=env)
        ) as session:
            saved = await call(session, "review")
            Keys(company).revoke(key.id)
            return saved, await session.call_tool("list_reports", {})

    saved, refused = asyncio.run(talk())
    assert (saved["status"], saved["report"]["coverage"]["overdue"]) == ("saved", 20)
    assert "revoked" in refused.content[0].text
