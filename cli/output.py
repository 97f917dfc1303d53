"""Printing: JSON for programs, Rich for people, and errors for both."""

import sys
from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager
from typing import Literal

from typer import Exit
lazy import msgspec
lazy from rich import box
lazy from rich.console import Console
lazy from rich.table import Table
lazy from rich.text import Text
lazy from sqlalchemy.exc import OperationalError

from ..errors import DuegraphError, InputError
lazy from ..graph.result import Result
lazy from ..reports.text import plain


def console(*, errors: bool = False) -> Console:
    return Console(stderr=errors, highlight=False)


def print_json(value: object) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
    sys.stdout.buffer.flush()


def say(text: str, style: str = "", *, errors: bool = False) -> None:
    """Prints text that may hold users' words, as text."""
    for line in text.split("\n"):
        console(errors=errors).print(Text(plain(line), style), soft_wrap=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str = "") -> None:
    """The first column is an id, which is never folded. A header that ends in > is set to the right."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for index, header in enumerate(headers):
        justify = "right" if header.endswith(">") else "left"
        table.add_column(header.removesuffix(">"), justify=justify, no_wrap=index == 0, overflow="fold")
    for row in rows:
        table.add_row(
            *(Text("\n".join(map(plain, str("" if cell is None else cell).split("\n")))) for cell in row)
        )
    console().print(table if table.row_count or not empty else Text(empty))


def print_refusal(status: Literal["refused", "failed"], message: str) -> None:
    """An error before there is a run still has the result's shape."""
    print_json(Result(None, status, error=message).to_dict())


@contextmanager
def explained(language: str = "en", *, as_result: bool = False) -> Generator[None]:
    """Turns errors into a message and an exit status. Every command runs inside one."""
    try:
        yield
    except (DuegraphError, OperationalError) as error:
        known = isinstance(error, DuegraphError)
        message = error.say(language) if known else f"The database failed: {error.orig}"
        if as_result:
            print_refusal("refused" if isinstance(error, InputError) else "failed", message)
        say(message, "red", errors=True)
        raise Exit(2 if isinstance(error, InputError) else 1) from None
