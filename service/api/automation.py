"""Schedules and webhooks."""

import datetime as dt
from typing import Any, Literal, TypedDict

from pydantic import Field

from ...storage.schedules import Schedule, Schedules
from ...storage.tables import now
from ...storage.webhooks import Webhook, Webhooks
from ..schedules import next_tick, zone_of
from ..webhooks import Sender
from .common import Approver, Before, Body, Core, Items, Limit, Page, Preparer, Viewer, Words, page, router
from .runs import Asked

routes = router("schedules and webhooks")


class Scheduled(Asked):
    cron: Words = Field(examples=["0 9 1 * *"], description="Five fields, in the company's time zone.")


class ScheduleRow(TypedDict):
    id: str
    cron: str
    time_zone: str
    asked: dict[str, Any]
    made_by: str
    next_at: dt.datetime
    last_run_id: str | None
    skipped: int


class Target(Body):
    url: str = Field(max_length=2000, pattern=r"^[^\s\x00-\x1f]+$", examples=["https://example.com/hooks"])


class WebhookRow(TypedDict):
    id: str
    url: str
    created_at: dt.datetime


class NewWebhook(WebhookRow):
    secret: str


class DeliveryRow(TypedDict):
    id: str
    payload: dict[str, Any]
    status: Literal["pending", "delivered", "failed"]
    attempts: int
    last_result: str | None
    next_at: dt.datetime | None


@routes.post("/schedules", status_code=201)
def add_schedule(caller: Preparer, body: Scheduled) -> ScheduleRow:
    """Its runs are asked in the caller's name, and stop when the caller is revoked."""
    zone, order = zone_of(caller.client), body.order(caller)
    next_tick(body.cron, zone, now())
    asked = order.model_dump(mode="json", include=set(Asked.model_fields), exclude_defaults=True)
    return _schedule(Schedules(caller.company).add(" ".join(body.cron.split()), asked, caller.user), zone)


@routes.get("/schedules")
def list_schedules(caller: Viewer) -> Items[ScheduleRow]:
    found = Schedules(caller.company).list()
    zone = zone_of(caller.client) if found else "UTC"
    return {"items": [_schedule(each, zone) for each in found]}


@routes.delete("/schedules/{schedule_id}", status_code=204)
def delete_schedule(caller: Preparer, schedule_id: str) -> None:
    Schedules(caller.company).delete(schedule_id, caller.user)


@routes.post("/webhooks", status_code=201)
def add_webhook(caller: Approver, service: Core, body: Target) -> NewWebhook:
    """It is told whenever a run ends or waits for a person. The secret is shown only here."""
    Sender(service.settings.webhook_networks).target(body.url)
    hook = Webhooks(caller.company).add(body.url, caller.user)
    return {**_webhook(hook), "secret": hook.secret}


@routes.get("/webhooks")
def list_webhooks(caller: Approver) -> Items[WebhookRow]:
    return {"items": [_webhook(hook) for hook in Webhooks(caller.company).list()]}


@routes.delete("/webhooks/{webhook_id}", status_code=204)
def delete_webhook(caller: Approver, webhook_id: str) -> None:
    Webhooks(caller.company).delete(webhook_id, caller.user)


@routes.get("/webhooks/{webhook_id}/deliveries")
def list_deliveries(
    caller: Approver, webhook_id: str, limit: Limit = 50, before: Before = None
) -> Page[DeliveryRow]:
    """Newest first, for 30 days."""
    rows: list[DeliveryRow] = [
        {
            "id": each.id,
            "payload": each.payload,
            "status": each.status,
            "attempts": each.attempts,
            "last_result": each.last_result,
            "next_at": each.next_at,
        }
        for each in Webhooks(caller.company).deliveries(webhook_id, limit + 1, before)
    ]
    return page(rows, limit, lambda row: row["id"])


def _schedule(schedule: Schedule, zone: str) -> ScheduleRow:
    return {
        "id": schedule.id,
        "cron": schedule.cron,
        "time_zone": zone,
        "asked": schedule.asked,
        "made_by": schedule.made_by,
        "next_at": next_tick(schedule.cron, zone, schedule.done_until),
        "last_run_id": schedule.last_run_id,
        "skipped": schedule.skipped,
    }


def _webhook(hook: Webhook) -> WebhookRow:
    return {"id": hook.id, "url": hook.url, "created_at": hook.created_at}
