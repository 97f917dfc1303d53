"""Alembic migrations, applied on first use."""
