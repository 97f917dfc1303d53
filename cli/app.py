"""The list of commands. `--help` loads neither LangGraph nor SQLAlchemy: commands import those lazily."""

from collections.abc import Callable
from typing import Any

from typer import Typer, TyperException
from typer.core import TyperCommand

from . import (
    approvals,
    books,
    corrections,
    costs,
    debugging,
    evaluating,
    listings,
    outbox,
    reviews,
    serving,
    upkeep,
)
from .output import print_refusal
from .process import set_up_for_one_command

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
        "mcp": serving.mcp,
        "costs": costs.costs,
        "limits": serving.limits,
        "prune": upkeep.prune,
        "erase": upkeep.erase,
    },
}


class _Reviewing(TyperCommand):
    """With --json, even a mistyped option gets the result's shape."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        json = "--json" in args
        try:
            return super().parse_args(ctx, args)
        except TyperException as error:
            if json:
                print_refusal("refused", error.format_message())
            raise


app = Typer(
    description="Review overdue invoices, in Japanese or English, and save the review as a draft.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for panel, commands in COMMANDS.items():
    for name, command in commands.items():
        kind = _Reviewing if name in ("run", "resume") else None
        app.command(name, cls=kind, rich_help_panel=panel)(command)
app.add_typer(serving.keys, name="keys", rich_help_panel="Operate")


def main() -> None:
    set_up_for_one_command()
    app(prog_name="duegraph")
