from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from duegraph.errors import InputError
from duegraph.service.core import Service
from duegraph.service.schedules import next_tick, start_due
from duegraph.storage.runs import Runs
from duegraph.storage.schedules import Schedules
from duegraph.storage.tables import now
from serving import eventually


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("cron", "zone", "after", "tick"),
    [
        ("0 9 1 * *", "Asia/Tokyo", "2026-09-15 00:00", "2026-10-01 00:00"),
        ("0 18 L * *", "Asia/Tokyo", "2026-02-01 00:00", "2026-02-28 09:00"),
        ("30 1 * * *", "America/New_York", "2026-11-01 05:30", "2026-11-02 06:30"),  # 01:30 comes twice
        ("30 1 * * *", "America/New_York", "2026-11-01 06:10", "2026-11-02 06:30"),
        ("30 2 * * *", "America/New_York", "2026-03-08 00:00", "2026-03-08 07:30"),  # 02:30 never comes
    ],
)
def test_ticks_follow_the_companys_wall_clock(cron, zone, after, tick):
    assert next_tick(cron, zone, utc(after)) == utc(tick)


@pytest.mark.parametrize("cron", ["", "monthly", "* * * * * *", "0 0 31 2 *", "61 * * * *", "R * * * *"])
def test_a_cron_that_is_unclear_or_never_ticks_is_refused(cron):
    with pytest.raises(InputError, match="five fields"):
        next_tick(cron, "UTC", now())


@pytest.fixture
def service(company, any_database_url):
    with closing(Service(any_database_url)) as service:
        service.dispatch = lambda run: None  # runs stay queued
        company.configure({"time_zone": "UTC"})
        yield service


def test_many_workers_make_one_run_of_a_tick(service, company):
    schedule = Schedules(company).add("0 * * * *", {}, "key:k")
    tick = next_tick(schedule.cron, "UTC", schedule.done_until)
    with ThreadPoolExecutor(6) as workers:
        list(workers.map(lambda _: start_due(service, tick), range(12)))
    (run,) = Runs(company).list()
    assert (Schedules(company).list()[0].last_run_id, Schedules(company).list()[0].skipped) == (run.id, 0)


def test_a_tick_is_skipped_while_the_last_run_is_going_and_missed_ticks_make_one_run(service, company):
    schedule = Schedules(company).add("0 * * * *", {}, "key:k")
    for hours in (1, 2):
        start_due(service, schedule.done_until + timedelta(hours=hours))
    (first,) = Runs(company).list()
    assert Schedules(company).list()[0].skipped == 1
    for _ in range(3):
        Runs(company).cancel(Runs(company).list()[0].id, "u")
        start_due(service, schedule.done_until + timedelta(hours=30))
    assert [run.id for run in Runs(company).list()][1:] == [first.id]


def test_a_schedule_follows_a_change_of_time_zone(service, company):
    schedule = Schedules(company).add("0 0 1 1 *", {}, "key:k")
    start_due(service, schedule.done_until)
    company.configure({"time_zone": "Asia/Tokyo"})
    start_due(service, next_tick(schedule.cron, "Asia/Tokyo", schedule.done_until))
    assert len(Runs(company).list()) == 1


def test_erasing_a_company_ends_its_schedules(service, company):
    schedule = Schedules(company).add("* * * * *", {}, "key:k")
    service.client.acting_for("acme", "operator").erase()
    start_due(service, schedule.done_until + timedelta(hours=1))
    assert Runs(company).list() == []


def test_the_server_runs_a_schedule_that_is_due(server, tenant, api):
    api.patch("/v1/settings", json={"time_zone": "Asia/Tokyo"}).raise_for_status()
    made = api.post("/v1/schedules", json={"cron": "0 9 1 * *", "scope": {"min_days": 45}}).json()
    assert made["next_at"].endswith("-01T00:00:00Z")
    store, past = Schedules(server.company(tenant)), now() - timedelta(days=40)
    eventually(lambda: store.list()[0].check_at > now())
    store.move_on(store.list()[0], done_until=past, check_at=past)
    run = eventually(lambda: api.get("/v1/schedules").json()["items"][0]["last_run_id"])
    assert api.get(f"/v1/runs/{run}?wait=30").json()["report"]["totals"][0]["overdue"] == "50000"
    api.delete(f"/v1/schedules/{made['id']}").raise_for_status()
    assert api.get("/v1/schedules").json()["items"] == []
