"""The list of commands. `--help` loads neither LangGraph nor SQLAlchemy: commands import those lazily."""

import gc
from collections.abc import Callable

from typer import Typer

from . import approvals, books, corrections, debugging, evaluating, listings, outbox, reviews, serving, upkeep

COMMANDS: dict[str, dict[str, Callable[..., None]]] = {
    "Review": {
        "run": reviews.run,
        "resume": reviews.resume,
        "cancel": reviews.cancel,
        "runs": listings.runs,
        "reports": listings.reports,
    },
    "Books": {
        "import": books.import_,
        "imports": books.imports,
        "undo-import": books.undo_import,
        "check-ledger": books.check_ledger,
        "settings": listings.settings,
    },
    "Correct": {
        "matches": corrections.matches,
        "confirm": corrections.confirm,
        "reject": corrections.reject,
        "payers": corrections.payers,
        "mark": corrections.mark,
        "corrections": corrections.corrections,
    },
    "Remind": {
        "remind": approvals.remind,
        "approve": approvals.approve,
        "letters": approvals.letters,
        "outbox": outbox.outbox,
        "templates": outbox.templates,
        "delete": approvals.delete,
        "audit": outbox.audit,
    },
    "Debug": {
        "explain": debugging.explain,
        "history": debugging.history,
        "replay": debugging.replay,
        "fork": debugging.fork,
        "export": debugging.export,
        "eval": evaluating.evaluate,
    },
    "Operate": {
        "serve": serving.serve,
        "worker": serving.worker,
        "limits": serving.limits,
        "prune": upkeep.prune,
        "erase": upkeep.erase,
    },
}

app = Typer(
    description="Review overdue invoices, in Japanese or English, and save the review as a draft.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for panel, commands in COMMANDS.items():
    for name, command in commands.items():
        app.command(name, rich_help_panel=panel)(command)
app.add_typer(serving.keys, name="keys", rich_help_panel="Operate")


def main() -> None:
    # Importing and reviewing make many long-lived objects and few cycles: collecting often only costs time.
    gc.set_threshold(100_000, 20, 100)
    app(prog_name="duegraph")
