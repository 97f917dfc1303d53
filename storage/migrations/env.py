"""Runs the migrations inside the locked transaction that `schema.upgrade` opened."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"],
    version_table="duegraph_version",
    transactional_ddl=True,
)
context.run_migrations()
