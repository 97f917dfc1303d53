import uuid

import pytest
from serving import JWT_SECRET, serving

BOOKS = """number,customer,due_date,amount,currency
A-1,Aoba Trading,2026-08-31,110000,JPY
A-2,Aoba Foods,2026-07-31,50000,JPY
K/3,Kiku,2026-10-31,40000,JPY
"""


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One `duegraph serve` on SQLite. Each test keeps to a company of its own."""
    env = {"DUEGRAPH_JWT_SECRET": JWT_SECRET, "DUEGRAPH_WEBHOOK_NETWORKS": "127.0.0.1/32"}
    with serving(tmp_path_factory.mktemp("service"), "--today", "2026-09-30", env=env) as server:
        yield server


@pytest.fixture
def tenant():
    return f"co-{uuid.uuid4().hex[:8]}"


@pytest.fixture
def api(server, tenant):
    """An approver of a company that is owed ¥160,000 overdue and ¥40,000 not yet due."""
    api = server.api(tenant)
    api.post("/v1/imports", files={"files": ("invoices.csv", BOOKS)}).raise_for_status()
    return api
