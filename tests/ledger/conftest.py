import pytest


@pytest.fixture(params=["sqlite", "postgresql", "mariadb"])
def host_url(request, tmp_path):
    """An empty database for a billing product's own tables, on each engine."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'billing.db'}"
    return request.getfixturevalue("postgres_url" if request.param == "postgresql" else "mariadb_url")
