import subprocess
import sys
import time

import pytest
from duegraph.judgment.task import ModelFailure, Task
from duegraph.storage.meter import calls_of
from google_stand_in import ENDLESS, JUNK, Fault, ToolCall, by_words
from judged_books import findings, noted, outcomes, reasons
from langchain_core.messages import HumanMessage, ToolMessage
from pydantic import BaseModel


class Change(BaseModel):
    breaking: bool


RELEASE = Task("release-note", "Does this release note hold a breaking change?", "Removed run().", Change)


def test_managed_agents_judge_with_no_network_and_leave_nothing_behind(client, google, any_database_url):
    desk = client(*noted(1), url=any_database_url)
    result = desk.run(managed="on")
    [created] = google.sent("POST", "/interactions")
    assert (findings(result), google.generated) == ({"N-0": "disputed"}, [])
    assert created.body["environment"] == {"type": "remote", "network": "disabled"}
    assert created.body["tools"] == [{"type": "code_execution"}]
    assert (google.environments, google.interactions) == (set(), {})
    assert reasons(desk, result) == ["concluded; 1 answered by Managed Agents"]
    assert (result.usage["input_tokens"] > 0, result.usage["cost_usd"]) == (True, None)
    assert desk.replay(result.run_id).identical


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (Fault(503), "unavailable"),
        (Fault(429), "rate_limit"),
        ("failed", "failed"),
        ("budget_exceeded", "budget_exceeded"),
        ("requires_action", "unexpected_status"),
        (JUNK, "invalid"),
        (ENDLESS, "timeout"),
    ],
)
def test_on_any_failure_our_own_judge_answers_and_says_so(client, google, monkeypatch, fault, cause):
    monkeypatch.setenv("DUEGRAPH_MANAGED_TIMEOUT", "1" if fault == ENDLESS else "60")
    google.script_agent(fault)
    desk = client(*noted(1))
    result = desk.run(managed="on")
    assert (findings(result), outcomes(desk, result)) == ({"N-0": "disputed"}, [cause, "ok"])
    assert f"our own judge (Managed Agents: {cause})" in reasons(desk, result)[0]
    assert (len(google.sent("POST", "/interactions")), google.environments) == (1, set())
    assert len(google.sent("POST", "/cancel")) == (fault in (ENDLESS, "requires_action"))


def test_a_managed_verdict_with_a_false_quote_is_not_used(client, google):
    google.reply = lambda prompt: {"disputed": ["1 never written"]} if prompt.managed else by_words(prompt)
    desk = client(*noted(1, "Left a message."))
    result = desk.run(managed="on")
    assert (findings(result), outcomes(desk, result)) == ({"N-0": "unpaid"}, ["invalid", "ok"])


def test_shadow_mode_keeps_our_answer_and_records_the_disagreement(client, google):
    google.reply = lambda prompt: (
        {"clear": [1], "disputed": ["2 dispute"]} if prompt.managed else by_words(prompt)
    )
    desk = client(*noted(2))
    assert set(findings(desk.run(managed="shadow")).values()) == {"disputed"}
    assert [found["differences"] for found in desk.disagreements()] == [{"N-0": ["clear", "disputed"]}]
    assert (desk.costs()["shadowed"], desk.costs()["disagreements"]) == (1, 1)


@pytest.mark.parametrize("in_run", [True, False])
def test_after_a_crash_the_interaction_is_reattached_and_not_paid_for_twice(
    client, google, monkeypatch, in_run
):
    monkeypatch.setenv("DUEGRAPH_LEASE_SECONDS", "1")
    google.script_agent(ENDLESS)
    google.reply = lambda prompt: by_words(prompt) if in_run else {"breaking": True}
    work = "client_of(*noted(1)).run(managed='on')" if in_run else "client_of().delegate(RELEASE, print)"
    code = (
        f"import runpy; from judged_books import *; RELEASE = runpy.run_path({__file__!r})['RELEASE']; {work}"
    )
    folder = sys.modules["judged_books"].__file__.rpartition("judged_books")[0]
    with subprocess.Popen([sys.executable, "-c", code], cwd=folder) as process:
        while not google.sent("GET") and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    google.release.set()
    desk = client(*noted(1))
    if in_run:
        result = desk.resume(desk.runs()[0]["run_id"])
        assert (findings(result), len(calls_of(desk.company, result.run_id))) == ({"N-0": "disputed"}, 1)
    else:
        assert desk.delegate(RELEASE, print).value == Change(breaking=True)
    assert (len(google.sent("POST", "/interactions")), google.generated, google.environments) == (
        1,
        [],
        set(),
    )


def test_any_task_can_fall_back_to_a_metered_tool_loop(client, google):
    def uses(name: str) -> str:
        """Whether our code calls a function."""
        return "yes"

    def tool_loop(caller):
        messages = [HumanMessage(caller.task.text)]
        while (turn := caller.invoke(messages, tools=[uses])).tool_calls:
            messages += [
                turn,
                *(ToolMessage(uses(**c["args"]), tool_call_id=c["id"]) for c in turn.tool_calls),
            ]
        return caller.task.parse(turn.text)

    google.script_agent("failed")
    google.reply = lambda p: (
        {"breaking": True} if p.body["contents"][1:] else ToolCall("uses", {"name": "run"})
    )
    desk = client()
    answer = desk.delegate(RELEASE, tool_loop, tag="upgrades")
    assert (answer.value.breaking, answer.answered_by, answer.managed_failure) == (True, "own", "failed")
    costs = desk.costs(tag="upgrades")
    assert (costs["completed"], costs["model_calls"], costs["fallback_rate"]) == (1, 3, 1)


def test_a_fallback_needs_no_model_and_its_failure_is_raised_and_counted(client, google, monkeypatch):
    monkeypatch.delenv("GOOGLE_API_KEY")
    desk = client(model=None)
    assert desk.delegate(RELEASE, lambda caller: Change(breaking=False)).managed_failure == "key"
    with pytest.raises(ModelFailure, match="No model"):
        desk.delegate(RELEASE, lambda caller: caller.ask(RELEASE))
    assert (desk.costs()["completion_rate"], desk.costs()["failures"]) == (0.5, {"no_model": 1})
    assert google.requests == []
