from contextlib import closing
from decimal import Decimal
from types import SimpleNamespace

import pytest
from duegraph.ledger.batch import Upload
from duegraph.service import limits
from duegraph.service.core import Service
from duegraph.service.identity import Caller
from duegraph.service.problems import BusyError
from duegraph.storage.company import Company
from duegraph.storage.limits import CompanyLimits, default_limits
from google_stand_in import MODEL, GoogleStandIn


def limit(company, **changes):
    CompanyLimits(company, default_limits()).change(changes)


def admitted(limiter, company):
    try:
        limiter.count_request(company)
    except BusyError:
        return False
    return True


def test_the_rate_is_shared_by_all_servers_and_starts_again_each_minute(company, monkeypatch):
    clock = SimpleNamespace(time=lambda: 6000, monotonic=lambda: 0)
    monkeypatch.setattr(limits, "time", clock)
    limit(company, requests_per_minute=250)
    servers = [limits.Limiter() for _ in range(1 if company.database.is_sqlite else 3)]
    assert sum(admitted(server, company) for _ in range(260) for server in servers) == 250
    assert admitted(servers[0], Company(company.database, "other"))
    clock.time = lambda: 6060
    assert admitted(servers[0], company)


def test_a_company_past_its_rate_is_told_when_to_come_back(server, tenant):
    limit(server.company(tenant), requests_per_minute=1)
    api = server.api(tenant)
    refused = next(r for r in (api.get("/v1/me") for _ in range(3)) if r.status_code == 429)
    assert 1 <= int(refused.headers["retry-after"]) <= 60
    assert "1 requests a minute" in refused.json()["error"]


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(
    ("path", "kind", "most"),
    [
        ("/v1/runs", "application/json", "2,000"),
        ("/v1/runs", "multipart/form-data; boundary=b", "2,000"),
        ("/mcp", "application/json", "2,000"),
        ("/v1/imports", "multipart/form-data; boundary=b", "5,000"),
    ],
)
def test_a_body_past_the_limit_is_refused_whether_or_not_it_says_its_length(
    server, tenant, chunked, path, kind, most
):
    limit(server.company(tenant), body_bytes=2000, upload_bytes=5000)
    body = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.csv"\r\n\r\n' + b"x" * 6000
    headers = {"Content-Type": kind, "Accept": "application/json, text/event-stream"}
    response = server.api(tenant).post(path, content=iter([body]) if chunked else body, headers=headers)
    assert response.status_code == 413
    assert response.json() == {
        "error": f"The request is larger than the limit of {most} bytes.",
        "code": "too_large",
    }


def test_a_company_at_its_concurrent_runs_can_repeat_a_key_but_start_nothing(company, any_database_url):
    limit(company, concurrent_runs=2)
    with closing(Service(any_database_url)) as service:
        service.dispatch = lambda run: None  # no worker
        caller = Caller(service.client.acting_for("acme", "u"), "preparer")
        order = caller.client.order()
        first, _ = service.start(caller, order, "a"), service.start(caller, order)
        with pytest.raises(BusyError, match="2 runs queued or running"):
            service.start(caller, order, "b")
        assert service.start(caller, order, "a").id == first.id
        service.cancel(caller, first.id)
        assert service.start(caller, order, "b").status == "queued"


def test_an_override_beats_the_environment_until_it_is_emptied(company, monkeypatch):
    monkeypatch.setenv("DUEGRAPH_MONTHLY_MODEL_USD", "7.50")
    limit(company, monthly_model_usd="2")
    assert limits.Limiter().allowance(company) == 2
    limit(company, monthly_model_usd="")
    assert limits.Limiter().allowance(company) == Decimal("7.50")


def test_a_company_that_has_spent_its_month_is_reviewed_by_rules_and_told_so(monkeypatch):
    invoices = b"number,customer,due_date,amount,currency\nA-1,Aoba,2026-08-31,1000,JPY\n"
    notes = b"invoice,date,text\nA-1,2026-09-10,They say the goods arrived broken\n"
    monkeypatch.setenv("DUEGRAPH_MONTHLY_MODEL_USD", "0")
    with GoogleStandIn() as google:
        for name, value in google.environment.items():
            monkeypatch.setenv(name, value)
        with closing(Service(model=MODEL, today="2026-09-30")) as service:
            service.client.import_files(Upload("invoices.csv", invoices), Upload("notes.csv", notes))
            result = service.client.run()
            assert (result.status, result.usage["model_calls"]) == ("saved", 0)
            assert result.report["invoices"][0]["finding"] == "needs_review"
            assert "unjudged_budget" in [notice["kind"] for notice in result.report["coverage"]["notices"]]
