"""The company: who is asking, its settings, limits and costs, and the audit trail."""

from typing import Annotated, Any, TypedDict

from fastapi import Body, Query

from ...graph.costs import LONGEST_DAYS
from ...judgment.costs import CostReport
from ...receivables.policy import Policy
from ...reminders.shapes import EventShape
from ...storage.backlog import count_active
from ...storage.keys import HostUsers, Role
from ...storage.limits import Limits
from ..limits import spent_this_month
from .common import Approver, Before, Core, Limit, Page, Viewer, Words, page, router

routes = router("company")


class Me(TypedDict):
    company: str
    user: str
    role: Role


class Used(TypedDict):
    concurrent_runs: int
    monthly_model_usd: str


class Standing(TypedDict):
    limits: Limits
    used: Used


@routes.get("/me")
def who_am_i(caller: Viewer) -> Me:
    return {"company": caller.company.id, "user": caller.user, "role": caller.role}


@routes.get("/limits")
def get_limits(caller: Viewer, service: Core) -> Standing:
    company = caller.company
    used = Used(concurrent_runs=count_active(company), monthly_model_usd=f"{spent_this_month(company):f}")
    return {"limits": service.limiter.of(company), "used": used}


@routes.get("/costs")
def get_costs(
    caller: Viewer, days: Annotated[int, Query(ge=1, le=LONGEST_DAYS)] = 30, tag: Words | None = None
) -> CostReport:
    """What the last so many days' work cost."""
    return caller.client.costs(days=days, tag=tag)


@routes.get("/settings")
def get_settings(caller: Viewer) -> Policy:
    """As a review would use them: those that the host's ledger supplies take precedence."""
    return caller.company.policy(caller.supplied())


@routes.patch("/settings")
def change_settings(
    caller: Approver, service: Core, changes: Annotated[dict[str, Any], Body(examples=[{"grace_days": 3}])]
) -> Policy:
    """Only the settings named are changed. The answer is that of `GET`."""
    supplied = caller.supplied()
    return service.configure(caller, changes).changed(supplied)


@routes.get("/audit")
def get_audit(caller: Viewer, limit: Limit = 50, before: Before = None) -> Page[EventShape]:
    """Who asked, corrected, approved and sent what. Newest first."""
    return page(caller.client.audit(limit=limit + 1, before=before), limit, lambda event: event["id"])


@routes.delete("/users/{subject:path}", status_code=204)
def revoke_user(caller: Approver, subject: str) -> None:
    """Voids the tokens issued so far to one of the host's users, and stops what they asked or approved."""
    HostUsers(caller.company).revoke(subject, caller.user)
