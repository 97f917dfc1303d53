"""The commands."""

lazy from .app import main

__all__ = ["main"]
