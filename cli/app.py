"""The list of commands. `--help` loads neither LangGraph nor SQLAlchemy: commands import those lazily."""

import gc
from collections.abc import Callable

from typer import Typer

from . import listings, reviews

COMMANDS: dict[str, dict[str, Callable[..., None]]] = {
    "Review": {
        "run": reviews.run,
        "resume": reviews.resume,
        "cancel": reviews.cancel,
        "runs": listings.runs,
        "reports": listings.reports,
    },
    "Books": {"settings": listings.settings},
}

app = Typer(
    help="Review overdue invoices, in Japanese or English, and save the review as a draft.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for panel, commands in COMMANDS.items():
    for name, command in commands.items():
        app.command(name, rich_help_panel=panel)(command)


def main() -> None:
    # Importing and reviewing make many long-lived objects and few cycles: collecting often only costs time.
    gc.set_threshold(100_000, 20, 100)
    app(prog_name="duegraph")
