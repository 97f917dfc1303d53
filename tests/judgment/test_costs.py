import json
from decimal import Decimal

import pytest
from duegraph import InputError
from duegraph.cli.app import app
from google_stand_in import NO_USAGE, Fault
from judged_books import books_of, note, noted
from typer.testing import CliRunner


@pytest.fixture(autouse=True)
def each_call_costs_24_cents(google, monkeypatch):
    monkeypatch.setenv("DUEGRAPH_MODEL_PRICE", "2,10")
    google.usage = {"promptTokenCount": 80_000, "candidatesTokenCount": 8000}


def printed(*arguments):
    result = CliRunner().invoke(app, ["costs", *arguments])
    assert result.exit_code == 0, result.output
    return result.output


def test_every_attempt_is_divided_by_completed_tasks_with_revisions_counted_once(
    client, google, any_database_url
):
    desk = client(*noted(1), url=any_database_url)
    google.script(Fault(429))
    desk.run()
    books_of(desk).add(note("Will pay 2026-10-15.", "N-0", "09-20"))
    assert desk.run().report.data.revision == 2
    desk.cancel(desk.run("the thingy").run_id)
    desk.run("the other thingy")
    costs = desk.costs()
    assert (costs["completed"], costs["failures"], costs["open"]) == (1, {"cancelled": 1}, 1)
    assert (costs["model_calls"], costs["failed_calls"]) == (5, {"rate_limit": 1})
    assert (costs["cost_per_success_usd"], costs["completion_rate"], costs["calls_per_task"]) == (
        "0.96",
        0.5,
        2.5,
    )


def test_one_unknown_call_makes_the_cost_unknown_and_shows_the_known_part(client, google):
    google.script(NO_USAGE)
    client(*noted(41)).run()
    costs = json.loads(printed("--json"))
    assert (costs["cost_per_success_usd"], costs["known_cost_usd"], costs["unknown_calls"]) == (
        None,
        "0.24",
        1,
    )
    assert "unknown, over $0.24" in printed()


def test_running_and_correction_time_are_priced_apart_and_totalled(client):
    desk = client(*noted(1))
    desk.run()
    desk.mark("N-0", "clear")
    assert (desk.costs()["running_usd"], desk.costs()["total_usd"]) == (None, None)
    costs = desk.costs(runtime_usd_per_hour="3.6", people_usd_per_hour="30", minutes_per_correction="2")
    running = Decimal(str(costs["running_seconds"])) / 1000
    assert (Decimal(costs["running_usd"]), costs["corrections_usd"]) == (running, "1")
    assert Decimal(costs["total_per_success_usd"]) == Decimal("1.24") + running


def test_a_jump_in_the_latest_tasks_is_flagged(client, google, monkeypatch):
    monkeypatch.setenv("DUEGRAPH_REUSE_VERDICTS", "false")
    for day in range(21, 25):
        client(*noted(1), today=f"2026-09-{day}").run()
    assert "Jump" not in printed()
    google.usage["promptTokenCount"] = 320_000
    client(*noted(1)).run()
    assert "Jump in review: cost per success ($) went from 0.24 to 0.72" in printed()


def test_managed_and_own_are_compared_per_answer_under_their_tag(client, google, monkeypatch):
    monkeypatch.setenv("DUEGRAPH_MANAGED_PRICE", "5,5")
    client(*noted(1)).run(managed="shadow", tag="trial")
    client(*noted(1)).run()
    review, trial = json.loads(printed("--json"))["tags"]
    assert trial["managed_cost_ratio"] == round((float(trial["cost_usd"]) - 0.24) / 0.24, 4)
    assert (trial["managed_time_ratio"] > 0, review["managed_time_ratio"]) == (True, None)


@pytest.mark.parametrize(
    "wrong", [{"days": 0}, {"people_usd_per_hour": "lots"}, {"runtime_usd_per_hour": "-1"}]
)
def test_a_bad_rate_or_period_is_refused_by_name(client, wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        client().costs(**wrong)
