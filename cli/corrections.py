"""matches, confirm, reject, payers, mark and corrections."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, Literal

from typer import Argument, Option

from ..errors import InputError
from . import options as o
from .output import explained, print_json, print_table, say
lazy from ..graph.client import Client
lazy from ..graph.matches import ShareRow
lazy from ..storage.corrections import Correction

_WHICH = "Ids from `duegraph matches`, or invoice numbers."


def matches(
    report: o.ReportId = None,
    ledger: o.LedgerMap = None,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """List unapplied money that fits open invoices."""
    with explained(), Client(company=company, today=today, ledger=ledger) as client:
        rows = client.matches(o.report_id(client, report))
    if json:
        return print_json(rows)
    cells = (
        (
            f"{row['id']}\n{'sure' if row['sure'] else 'maybe'}",
            f"{row['payer'] or row['kind']}\n{row['date'] or ''}",
            f"{row['currency']} {Decimal(row['amount']):,}",
            "\n".join((row["customer"], *map(_share, row["invoices"]))),
        )
        for row in rows
    )
    return print_table(("Match", "Payer", "Amount>", "Fits"), cells, empty="No money fits an open invoice.")


def _share(share: ShareRow) -> str:
    short = f", less {share['short_by']} {Decimal(share['short']):,}" if share["short_by"] else ""
    return f"{share['number']}: {Decimal(share['outstanding']):,}{short}"


def confirm(
    which: Annotated[list[str] | None, Argument(metavar="MATCH", description=_WHICH)] = None,
    all_sure: Annotated[bool, Option("--all", description="Every sure match.")] = False,
    invoices: Annotated[
        list[str] | None,
        Option("--invoice", metavar="NUMBER", description="Pay these with the one deposit named."),
    ] = None,
    write_off: Annotated[
        bool, Option("--write-off", description="Also settle a transfer fee or withheld tax.")
    ] = False,
    report: o.ReportId = None,
    ledger: o.LedgerMap = None,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """Record matches as payments (消込), and remember their payers."""
    with explained(), Client(company=company, today=today, ledger=ledger) as client:
        if not which and not all_sure:
            raise InputError("Name the matches to confirm, or give --all. `duegraph matches` lists them.")
        made = client.confirm(
            *which or (),
            all_sure=all_sure,
            invoices=invoices or (),
            write_off=write_off,
            report_id=o.report_id(client, report),
        )
    _show(made, json)


def reject(
    which: Annotated[list[str], Argument(metavar="MATCH", description=_WHICH)],
    report: o.ReportId = None,
    ledger: o.LedgerMap = None,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """Say that money is not for the invoices that it seemed to fit."""
    with explained(), Client(company=company, today=today, ledger=ledger) as client:
        _show(client.reject(*which, report_id=o.report_id(client, report)), json)


def payers(
    named: Annotated[
        list[str] | None, Argument(metavar="PAYER=CUSTOMER", description="Remember these.")
    ] = None,
    everyone: Annotated[
        bool, Option("--all", description="Remember every proposal that names one customer.")
    ] = False,
    report: o.ReportId = None,
    ledger: o.LedgerMap = None,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """List whose each bank payer seems to be, or say whose it is."""
    with explained(), Client(company=company, today=today, ledger=ledger) as client:
        rows = client.payers(o.report_id(client, report))
        if named or everyone:
            times = Counter(row["payer"] for row in rows)
            new = (
                row for row in rows if everyone and row["basis"] != "remembered" and times[row["payer"]] == 1
            )
            customers = {row["payer"]: row["customer_key"] for row in new} | o.pairs(named, "ｶ)ｱｵﾊﾞ=青葉商事")
            return _show(client.remember_payers(customers, report_id=o.report_id(client, report)), json)
    if json:
        return print_json(rows)
    cells = ((row["payer"], row["customer"], row["basis"]) for row in rows)
    return print_table(("Payer", "Customer", "By"), cells, empty="No payer is proposed or remembered.")


def mark(
    invoice: Annotated[str, Argument(description="Its number or id.")],
    kind: Annotated[
        Literal["disputed", "promised", "clear"], Argument(description="clear: its notes hold nothing back.")
    ],
    date: Annotated[
        str | None, Option("--date", metavar="DATE", parser=o.day, description="The day promised.")
    ] = None,
    text: Annotated[str, Option("--note", metavar="TEXT", description="Why.")] = "",
    report: o.ReportId = None,
    ledger: o.LedgerMap = None,
    company: o.CompanyId = "default",
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """Mark an invoice as disputed, promised or clear to chase."""
    with explained(), Client(company=company, today=today, ledger=ledger) as client:
        _show([client.mark(invoice, kind, date=date, text=text, report_id=o.report_id(client, report))], json)


def corrections(
    undo: Annotated[str | None, Option("--undo", metavar="ID", description="Take this one back.")] = None,
    company: o.CompanyId = "default",
    limit: o.Limit = None,
    today: o.Today = None,
    json: o.Json = False,
) -> None:
    """List what people have confirmed, rejected and marked, or undo one."""
    with explained(), Client(company=company, today=today) as client:
        _show([client.undo_correction(undo)] if undo else client.corrections(limit), json, changed=bool(undo))


def _show(rows: Sequence[Correction], json: bool, changed: bool = True) -> None:
    if json:
        return print_json(rows)
    cells = (
        (row.id, row.kind + (" (undone)" if row.undone_at else ""), row.summary, row.made_by) for row in rows
    )
    print_table(("Correction", "Kind", "What", "By"), cells, empty="Nothing.")
    if rows and changed:
        say("The next review takes this into account.", "dim")
    return None
