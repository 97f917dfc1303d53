"""Cron in the company's time zone: one run a tick, and never two at once."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from croniter import croniter

from ..errors import ConflictError, InputError
from ..graph.client import Client
from ..storage.backlog import count_active, key_is_used
from ..storage.schedules import Schedule, Schedules, to_check
from ..storage.tables import now
from .core import Service
from .identity import Caller
from .problems import BusyError
from .telemetry import event, log

_RECHECK = timedelta(minutes=10)  # the company's time zone may change between two ticks


def next_tick(cron: str, zone: str, after: datetime) -> datetime:
    """By the wall clock: a time that comes twice in autumn is one tick, and one that spring skips is late."""
    where = ZoneInfo(zone)
    try:
        # croniter's R is a new random time on each reading, so two workers would not agree.
        if len(fields := cron.split()) != 5 or any(field[0] in "RrHh" for field in fields):
            raise ValueError
        ticks = croniter(cron, after.astimezone(where).replace(tzinfo=None), max_years_between_matches=8)
        while (tick := ticks.get_next(datetime).replace(tzinfo=where).astimezone(UTC)) <= after:
            pass
    except ValueError:
        raise InputError(
            "cron needs five fields (minute hour day month weekday) that name a day that exists, "
            "such as '0 9 1 * *' for 09:00 on the 1st."
        ) from None
    return tick


def zone_of(client: Client) -> str:
    with client.world() as world:
        return world.policy.time_zone


def start_due(service: Service, moment: datetime | None = None) -> None:
    """Any number of workers may call this at once."""
    moment = moment or now()
    for schedule in to_check(service.database, moment):
        client = service.client.acting_for(schedule.company, schedule.made_by)
        try:
            _check(service, client, schedule, moment)
        except Exception:  # noqa: BLE001 - one company's ledger must not stop the others' schedules
            log.warning("schedule put off", exc_info=True, extra={"fields": {"schedule_id": schedule.id}})
            Schedules(client.company).move_on(schedule, check_at=moment + timedelta(minutes=1))


def _check(service: Service, client: Client, schedule: Schedule, moment: datetime) -> None:
    zone, store = zone_of(client), Schedules(client.company)
    tick = next_tick(schedule.cron, zone, schedule.done_until)
    if tick > moment:
        return store.move_on(schedule, check_at=min(tick, moment + _RECHECK))
    # The key makes one run of a tick, however many workers try, and even if one dies just after.
    prefix = f"schedule:{schedule.id}:"
    key, run_id = prefix + tick.isoformat(), None
    if not count_active(client.company, prefix) or key_is_used(client.company, key):
        try:
            # Whether its maker may still run reviews is checked as the run begins, and shown on the run.
            run_id = service.start(Caller(client, "preparer"), client.order(**schedule.asked), key).id
        except BusyError:
            return store.move_on(schedule, check_at=moment + timedelta(seconds=10))
        except ConflictError:  # a worker with other options, such as another path to the mapping, was first
            run_id = schedule.last_run_id
    event("tick", company=schedule.company, schedule_id=schedule.id, run_id=run_id)
    outcome = {"last_run_id": run_id} if run_id else {"skipped": schedule.skipped + 1}
    # Ticks that were missed while no worker was up make one run between them.
    return store.move_on(schedule, done_until=moment, check_at=moment, **outcome)
