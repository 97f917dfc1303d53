import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from duegraph import DuegraphError, InputError
from duegraph.storage.database import Database
from duegraph.storage.schema import every_table
from duegraph.storage.tables import metadata


def test_the_migrations_give_the_declared_schema(company):
    assert all("company" in table.c for table in every_table())
    with company.database.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "duegraph_version"})
        assert compare_metadata(context, metadata) == []


def test_a_newer_database_is_left_alone(company, any_database_url):
    with company.database.write() as connection:
        connection.exec_driver_sql("UPDATE duegraph_version SET version_num = '9999'")
    with pytest.raises(DuegraphError, match="newer duegraph"):
        Database(any_database_url)


def test_a_database_that_cannot_be_used_gets_a_clear_message(tmp_path):
    (tmp_path / "notes.txt").write_text("This is no database. " * 100)
    with pytest.raises(DuegraphError, match="not a database"):
        Database(f"sqlite:///{tmp_path / 'notes.txt'}")
    with pytest.raises(InputError, match="sqlite:///FILE"):
        Database("books.db")


def test_an_idle_connection_that_the_server_dropped_is_replaced(postgres_url):
    database, other = Database(postgres_url), Database(postgres_url)
    with database.alone() as connection:
        process = connection.exec_driver_sql("SELECT pg_backend_pid()").scalar()
    with other.alone() as connection:
        connection.exec_driver_sql(f"SELECT pg_terminate_backend({process}), pg_sleep(0.5)")
    with database.read() as connection:
        assert connection.exec_driver_sql("SELECT pg_backend_pid()").scalar() != process
    database.close()
    other.close()
