import os
import uuid
from pathlib import Path

import pytest
import sqlalchemy as sa
from duegraph.storage.company import Company
from duegraph.storage.database import Database
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def sealed_environment(monkeypatch, tmp_path):
    """No test meets the user's database, key or proxy settings."""
    for name in list(os.environ):
        if name.startswith(("DUEGRAPH_", "GOOGLE_", "GEMINI_", "LANGSMITH_", "LANGCHAIN_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("DUEGRAPH_OUTBOX_DIR", str(tmp_path / "outbox"))
    monkeypatch.setenv("DUEGRAPH_DATABASE_URL", f"sqlite:///{tmp_path / 'duegraph.db'}")


def scratch_database(variable):
    server = os.environ.get(variable)
    if not server:
        pytest.skip(f"{variable} names no server (.ci/run starts one)")
    name = f"test_{uuid.uuid4().hex}"
    admin = sa.create_engine(server, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    with admin.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    yield admin.url.set(database=name).render_as_string(hide_password=False)
    force = " WITH (FORCE)" if admin.dialect.name == "postgresql" else ""
    with admin.connect() as connection:
        connection.exec_driver_sql(f"DROP DATABASE {name}{force}")


@pytest.fixture
def postgres_url():
    """An empty database on a real PostgreSQL server."""
    yield from scratch_database("TEST_POSTGRES_URL")


@pytest.fixture
def mariadb_url():
    """An empty database on a real MariaDB server."""
    yield from scratch_database("TEST_MARIADB_URL")


@pytest.fixture(params=["sqlite", "postgresql"])
def any_database_url(request):
    """Runs the test on each kind of storage."""
    if request.param == "postgresql":
        return request.getfixturevalue("postgres_url")
    return os.environ["DUEGRAPH_DATABASE_URL"]


@pytest.fixture
def company(any_database_url):
    database = Database(any_database_url)
    yield Company(database, "acme")
    database.close()


@pytest.fixture
def public_data():
    """Other projects' sample files, which this repository may not hold."""
    folder = Path(os.environ.get("TEST_PUBLIC_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public sample files are absent (set TEST_PUBLIC_DATA)")
    return folder
