"""The real Gemini client against the stand-in: faults, retries, limits and crashes."""

import os
import subprocess
import sys
import time
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from duegraph import InputError
from duegraph.judgment.specs import check_model
from duegraph.nodes.world import Resources
from duegraph.storage.meter import calls_of, spent_since
from google_stand_in import BLOCKED, HANG, JUNK, KEY, MODEL, NO_USAGE, SAFETY, TRUNCATED, Fault
from judged_books import client_of, findings, invoice, note, noted, outcomes, unjudged
from langchain_core.language_models.fake_chat_models import FakeListChatModel
from langchain_google_genai import ChatGoogleGenerativeAI

CASE = invoice("A-1", 110_000), note("They dispute the quantity.", "A-1")


def test_the_request_asks_for_json_with_the_least_thinking(client, google, monkeypatch):
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    monkeypatch.setenv("LANGCHAIN_GOOGLE_USE_INTERACTIONS_API", "true")
    client(*CASE).run()
    [request] = google.requests
    config = request.body["generationConfig"]
    assert request.path == "/v1beta/models/gemini-3.5-flash-lite:generateContent"
    assert config["thinkingConfig"] == {"thinking_level": "MINIMAL"}
    assert "disputed" in config["responseJsonSchema"]["properties"]
    assert "quantity" not in google.prompts[0].system


@pytest.mark.parametrize(
    ("fault", "cause", "cost_is_known"),
    [
        (Fault(429), "rate_limit", True),
        (Fault(503), "unavailable", True),
        (Fault(500), "unavailable", False),
        (JUNK, "junk", False),
        (HANG, "timeout", False),
        (TRUNCATED, "truncated", True),
    ],
)
def test_a_passing_fault_is_metered_and_the_next_attempt_counts(
    client, google, monkeypatch, fault, cause, cost_is_known
):
    monkeypatch.setenv("DUEGRAPH_MODEL_TIMEOUT", "2")
    google.script(fault)
    desk = client(*CASE)
    result = desk.run()
    assert (findings(result), outcomes(desk, result)) == ({"A-1": "disputed"}, [cause, "ok"])
    assert (result.usage["cost_usd"] is not None, len(google.generated)) == (cost_is_known, 2)


@pytest.mark.parametrize(
    ("faults", "because", "causes"),
    [
        ([Fault(503)] * 3, "outage", ["unavailable"] * 3),
        ([Fault(429, retry_after=3600)], "outage", ["rate_limit"]),
        ([Fault(404)], "outage", ["not_found"]),
        ([Fault(400)], "outage", ["rejected"]),
        ([Fault(403)], "key", ["key"]),
        ([TRUNCATED] * 2, "invalid", ["truncated"] * 2),
        ([SAFETY], "invalid", ["refusal"]),
        ([BLOCKED], "invalid", ["refusal"]),
    ],
)
def test_a_lasting_fault_still_saves_the_draft_and_the_next_run_tries_again(
    client, google, faults, because, causes
):
    google.script(*faults)
    desk = client(*CASE)
    result = desk.run()
    assert (findings(result), unjudged(result)) == ({"A-1": "needs_review"}, {because: 1})
    assert outcomes(desk, result) == causes
    assert desk.replay(result.run_id).identical
    assert len(google.generated) == len(causes)
    assert findings(desk.run()) == {"A-1": "disputed"}


@pytest.mark.parametrize("fault", [Fault(429, retry_after=7), Fault(429, retry_delay=7)])
def test_the_wait_that_the_server_asks_for_is_kept(client, google, monkeypatch, fault):
    waits = []
    monkeypatch.setattr("duegraph.judgment.meter.Meter.sleep", lambda self, seconds: waits.append(seconds))
    google.script(fault)
    assert findings(client(*CASE).run()) == {"A-1": "disputed"}
    assert 7 in waits


def test_a_wrong_key_says_so_and_is_tried_once(client, google, monkeypatch):
    monkeypatch.setenv("GOOGLE_API_KEY", "not-the-key")
    monkeypatch.setenv("DUEGRAPH_MODEL_CONCURRENCY", "1")
    result = client(*noted(100)).run()
    assert (unjudged(result), len(google.generated)) == ({"key": 100}, 1)
    assert "refused the API key" in str(result.report["coverage"])


def test_a_model_that_does_not_exist_is_named_as_the_cause(client, google, caplog):
    google.script(Fault(404))
    client(*CASE).run()
    assert "no model of that name: check --model" in caplog.text


def test_an_outage_is_not_met_again_by_every_batch(client, google, monkeypatch):
    monkeypatch.setenv("DUEGRAPH_MODEL_CONCURRENCY", "1")
    google.script(None, *[Fault(503)] * 20)
    assert (unjudged(client(*noted(200)).run()), len(google.generated)) == ({"outage": 160}, 4)


def test_a_server_that_is_gone_is_an_outage_that_costs_nothing(client, google):
    google.__exit__()
    desk = client(*CASE)
    result = desk.run()
    assert (outcomes(desk, result), result.usage["cost_usd"]) == (["unreachable"] * 3, "0")


def test_a_users_own_gemini_object_brings_no_retries_of_its_own(client, google):
    google.script(*[Fault(503)] * 20)
    model = ChatGoogleGenerativeAI(model="gemini-3.8-flash", api_key=KEY, base_url=google.url)
    assert (unjudged(client(*CASE, model=model).run()), len(google.generated)) == ({"outage": 1}, 3)


def test_a_model_with_no_timeout_of_its_own_gets_ours(client, monkeypatch):
    monkeypatch.setenv("DUEGRAPH_MODEL_TIMEOUT", "0.05")
    desk = client(*CASE, model=FakeListChatModel(responses=["{}"], sleep=30))
    assert outcomes(desk, desk.run()) == ["timeout"] * 3


@pytest.mark.parametrize(
    ("name", "value"),
    [("CALLS", "2"), ("TOKENS", "107000"), ("USD", "0.25")],
    ids=["calls", "tokens", "dollars"],
)
def test_a_spent_budget_saves_the_draft_with_the_rest_counted(client, google, monkeypatch, name, value):
    monkeypatch.setenv(f"DUEGRAPH_MAX_MODEL_{name}", value)
    monkeypatch.setenv("DUEGRAPH_MODEL_CONCURRENCY", "1")
    monkeypatch.setenv("DUEGRAPH_MODEL_PRICE", "2,10")
    google.usage = {"promptTokenCount": 50_000, "candidatesTokenCount": 3000}
    result = client(*noted(130)).run()
    assert (unjudged(result), result.usage["model_calls"]) == ({"budget": 50}, 2)


def test_calls_in_flight_cannot_pass_a_limit_together_or_starve_each_other(client, monkeypatch):
    monkeypatch.setenv("DUEGRAPH_MAX_MODEL_TOKENS", "9000")  # room to hold one at a time
    assert unjudged(client(*noted(160)).run()) == {}
    monkeypatch.setenv("DUEGRAPH_MAX_MODEL_CALLS", "1")
    assert unjudged(client(*noted(160, "A dispute.")).run()) == {"budget": 120}


def test_a_company_with_no_allowance_left_makes_no_call(client, google):
    result = client(*CASE, resources=Resources(allowance=lambda company: Decimal(0))).run()
    assert (unjudged(result), google.requests) == ({"budget": 1}, [])


def test_80000_tokens_in_and_8000_out_at_2_and_10_dollars_cost_24_cents(
    client, google, monkeypatch, any_database_url
):
    monkeypatch.setenv("DUEGRAPH_MODEL_PRICE", "2,10")
    google.usage = {"promptTokenCount": 80_000, "candidatesTokenCount": 8000}
    desk = client(*CASE, url=any_database_url)
    assert desk.run().usage == {
        "model_calls": 1,
        "input_tokens": 80_000,
        "output_tokens": 8000,
        "cost_usd": "0.24",
    }
    assert spent_since(desk.company, datetime(2000, 1, 1, tzinfo=UTC)) == Decimal("0.24")
    assert desk.acting_for("other", "someone").costs()["model_calls"] == 0


def test_cached_and_thinking_tokens_are_kept_apart_and_priced(client, google):
    google.usage = {
        "promptTokenCount": 1000,
        "cachedContentTokenCount": 400,
        "candidatesTokenCount": 100,
        "thoughtsTokenCount": 300,
    }
    desk = client(*CASE)
    [call] = calls_of(desk.company, desk.run(tag="trial").run_id)
    assert (call.input_tokens, call.cached_tokens, call.output_tokens, call.thinking_tokens) == (
        1000,
        400,
        400,
        300,
    )
    assert call.cost == Decimal("0.001192")  # 600 at $0.30, 400 at $0.03 and 400 at $2.50 a million
    assert (call.tag, call.implementation, call.step) == ("trial", "own", 3)


def test_unknown_usage_or_price_is_not_zero(client, google):
    google.script(NO_USAGE)
    assert client(*CASE).run().usage["input_tokens"] is None
    usage = client(*CASE, model="google_genai:an-unlisted-model").run().usage
    assert (usage["input_tokens"] > 0, usage["cost_usd"]) == (True, None)


def test_a_run_killed_between_calls_repeats_none_that_finished(client, google, monkeypatch):
    monkeypatch.setenv("DUEGRAPH_MODEL_CONCURRENCY", "1")
    monkeypatch.setenv("DUEGRAPH_LEASE_SECONDS", "1")
    google.script(None, HANG)
    code = "from judged_books import *; client_of(*noted(100)).run()"
    folder = sys.modules["judged_books"].__file__.rpartition("judged_books")[0]
    with subprocess.Popen([sys.executable, "-c", code], cwd=folder) as process:
        while len(google.generated) < 2 and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    desk = client(*noted(100))
    result = desk.resume(desk.runs()[0]["run_id"])
    assert set(findings(result).values()) == {"disputed"}
    assert outcomes(desk, result) == ["ok", "unfinished", "ok", "ok"]
    assert (len(google.generated), result.usage["cost_usd"]) == (4, None)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("gemini-3.5-flash-lite", "PROVIDER:MODEL"),
        ("google_genai:", "PROVIDER:MODEL"),
        ("gogle:gemini", "no model provider 'gogle'"),
        ("upstage:solar", "pip install langchain-upstage"),
        (MODEL, "set GOOGLE_API_KEY"),
    ],
)
def test_a_spec_that_cannot_work_is_refused_with_the_remedy(spec, message):
    with pytest.raises(InputError, match=message):
        check_model(spec)


def test_a_wrongly_written_price_is_refused_by_name(monkeypatch):
    monkeypatch.setenv("DUEGRAPH_MODEL_PRICE", "2")
    with pytest.raises(InputError, match=r"DUEGRAPH_MODEL_PRICE.*INPUT,OUTPUT"):
        check_model(MODEL)


@pytest.mark.skipif("TEST_GOOGLE_API_KEY" not in os.environ, reason="TEST_GOOGLE_API_KEY is not set")
@pytest.mark.parametrize("managed", ["off", "on"])
def test_google_itself_reads_a_dispute_and_a_promise(monkeypatch, managed):
    monkeypatch.setenv("GOOGLE_API_KEY", os.environ["TEST_GOOGLE_API_KEY"])
    promise = invoice("B-1", 47_300, customer="山田商店"), note("10月15日に振り込むと回答あり。", "B-1")
    with client_of(*CASE, *promise) as desk:
        result = desk.run(managed=managed)
        assert findings(result) == {"A-1": "disputed", "B-1": "promised"}
        assert outcomes(desk, result)[0] == "ok"
        assert result.usage["input_tokens"] > 0
