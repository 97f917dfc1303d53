"""Choosing how to read a table: its layout and its kind. Doubt is a message."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import PurePath

from ...errors import InputError
from ...receivables.books import Kind
from ..batch import ReadOptions
from .frame import quoted
from .grid import Grid
from .header import Finder, Header, HeaderError, Reading, read_as
from .kinds import AMOUNTS, READABLE
from .layout import Layout, key, plain, usual
from .unread import check_unread

_SCALED = re.compile(r"[千万]円|in thousands|\(000s?\)|\bcents\b|_cents", re.IGNORECASE)


class UnrelatedError(HeaderError):
    """The table has little of any kind's columns, as a workbook's cover sheet has."""


class NoSuchColumnError(HeaderError):
    """--map names a header that the table does not have."""


def choose(grid: Grid, header: Header, options: ReadOptions, finder: Finder) -> Reading:
    mapped = _mapped(header, options, finder)
    layouts = _layouts(header, options, finder, bool(mapped))
    # What --map names narrows the kinds. What it leaves unread says nothing about them.
    named = {name for name, text in mapped.items() if text or not any(name in it for it in READABLE.values())}
    readings: dict[Kind, Reading] = {
        layout.kind: read_as(header, layout, mapped)
        for layout in layouts
        if named <= {*READABLE[layout.kind]}
    }
    if not readings:
        raise _unknown_column(named, [layout.kind for layout in layouts])
    return checked(
        next(iter(readings.values())) if len(readings) == 1 else _likeliest(grid, header, readings)
    )


def _layouts(header: Header, options: ReadOptions, finder: Finder, is_mapped: bool) -> list[Layout]:
    layout = finder.recognised(header)
    is_overruled = layout and (options.kind not in (None, layout.kind) or (layout.unreadable and is_mapped))
    if layout is None or (is_overruled and not finder.layout):
        return [plain(kind) for kind in READABLE if options.kind in (None, kind)]
    if layout.unreadable:
        error = header.error(layout.advice.get("en", "it cannot be read."), layout.advice.get("ja", ""))
        raise error.recast(UnrelatedError)
    return [layout]


def _mapped(header: Header, options: ReadOptions, finder: Finder) -> dict[str, str]:
    remembered: Mapping[str, str] = finder.remembered.get(header.signature, {})
    if options.kind and not set(remembered) <= set(READABLE[options.kind]):
        remembered = {}
    mapped = {
        name: text for name, text in remembered.items() if text not in options.columns.values() or not text
    }
    mapped |= options.columns
    for name, text in mapped.items():
        if text and not header.find(text):
            error = header.error(
                f"--map {name}={text} names no column. The columns are {header.listed()}.",
                f"--map {name}={text} の列が見つかりません。列は {header.listed()} です。",
            )
            raise error.recast(NoSuchColumnError)
    return mapped


def _unknown_column(mapped: set[str], kinds: list[Kind]) -> InputError:
    kind = max(kinds, key=lambda kind: len(mapped.intersection(READABLE[kind])))
    name, names = min(mapped.difference(READABLE[kind])), ", ".join(READABLE[kind])
    return InputError(
        f"--map: {kind} have no column {name!r}. They have: {names}.",
        f"--map: {kind} に {name!r} という項目はありません。指定できる項目: {names}",
    )


def _hinted(texts: Iterable[str]) -> set[Kind]:
    """The kinds named by the first of these texts that names any."""
    for text in texts:
        words = re.sub(r"[\W_]+", " ", unicodedata.normalize("NFKC", text)).casefold()
        hints = usual().hints
        kinds: set[Kind] = {kind for kind in hints if re.search("|".join(hints[kind]), words)}
        if kinds:
            return kinds
    return set()


def _likeliest(grid: Grid, header: Header, readings: Mapping[Kind, Reading]) -> Reading:
    hinted = _hinted([grid.sheet or "", PurePath(grid.file).stem, *header.titles]) & readings.keys()
    whole: list[Kind] = [kind for kind, reading in readings.items() if not reading.missing]
    if "invoices" in whole:
        return _invoices_unless_named_otherwise(readings["invoices"], hinted, whole)
    found = {name for reading in readings.values() for name in reading.positions}
    # A table of money that lacks a column is not thereby a list of notes or names.
    if not found.isdisjoint(AMOUNTS):
        whole = [kind for kind in whole if kind not in ("notes", "customers") or hinted == {kind}]
    named: list[Kind] = [kind for kind in whole if kind in hinted]
    if named:
        if {"payments", "credits"} <= set(named):
            raise _which(header, named)
        return readings[named[0]]
    invoices = readings.get("invoices")
    may_be_invoices = invoices and (
        "due_date" in found or ("invoices" in hinted and ("amount" in invoices.positions or not whole))
    )
    if whole and not may_be_invoices:
        return _by_columns(header, readings, whole)
    nearest = (may_be_invoices and invoices) or min(
        (readings[kind] for kind in hinted) if hinted else readings.values(),
        key=lambda reading: len(reading.missing) - 2 * len(reading.positions),
    )
    error = _missing(nearest) if nearest.missing else _which(header, list(readings))
    if len(nearest.positions) < 2 and not (hinted or may_be_invoices):  # the nearest kind is only a guess
        error = _which(header, list(readings)).recast(
            HeaderError,
            " Then name the columns with --map, or check --encoding if they are garbled.",
            "。次に --map で列を指定してください。文字化けの場合は --encoding を確認してください。",
        )
    is_near = len(nearest.positions) > 2 or _hinted([grid.sheet or ""]) - {"notes", "customers"}
    raise error if is_near else error.recast(UnrelatedError)


def _invoices_unless_named_otherwise(reading: Reading, hinted: set[Kind], whole: list[Kind]) -> Reading:
    """Payments may list their invoices' columns too, and credit notes have the same ones."""
    rivals: list[Kind] = [kind for kind in ("payments", "credits") if kind in hinted and kind in whole]
    if "credits" in hinted and "type" not in reading.positions:
        rivals = ["credits"]
    if rivals and "invoices" not in hinted:
        raise _which(reading.header, ["invoices", *rivals])
    return reading


def _by_columns(header: Header, readings: Mapping[Kind, Reading], whole: list[Kind]) -> Reading:
    """For a table whose name says nothing."""
    if "deposits" in whole and (whole == ["deposits"] or "withdrawal" in readings["deposits"].positions):
        return readings["deposits"]
    reading = readings[whole[0]]
    if reading.kind == "customers" and len(reading.positions) < min(2, sum(map(bool, header.cells))):
        error = _which(header, list(readings))
        raise error.recast(UnrelatedError)
    if reading.kind not in ("payments", "credits"):
        return reading
    # Invoices that lack a due date look just like payments, unless a header says otherwise.
    said = _hinted([" ".join(header.cells[reading.positions[name]] for name in ("date", "amount"))])
    is_all_read = len(reading.positions) == sum(map(bool, header.cells))
    names_invoice = "invoice" in header.keys or key("invoice_id") in header.keys
    if reading.kind in said or reading.mapped or (is_all_read and names_invoice):
        return reading
    raise _which(header, [*whole, "invoices"])


def _which(header: Header, kinds: list[Kind]) -> HeaderError:
    choices, columns = " / ".join(f"--kind {kind}" for kind in kinds), header.listed()
    return header.error(
        f"the columns {columns} and the name do not show what the rows are. Give one of: {choices}.",
        f"列（{columns}）と名前からは何の一覧か判断できません。次のいずれかを指定してください: {choices}",
    )


def _missing(reading: Reading) -> HeaderError:
    header, kind, advice = reading.header, reading.kind, reading.layout.advice
    absent = ", ".join(" or ".join(choice) for choice in reading.missing)
    columns = {name: header.cells[at] for name, at in reading.positions.items()}
    read = ", ".join(f"{name}={quoted(text)}" for name, text in columns.items())
    maps = " ".join(f"--map {choice[0]}=HEADER" for choice in reading.missing)
    error = header.error(
        f"as {kind}, it lacks {absent}. Its columns are {header.listed()}; understood: {read or 'none'}. "
        f"Name what is missing with {maps}, or check --kind, --layout and --encoding."
        f" {advice.get('en', '')}".rstrip(),
        f"{kind} に必要な列 {absent.replace(' or ', ' か ')} がありません。見つかった列: {header.listed()}。"
        f"読み取れた列: {read or 'なし'}。{maps.replace('HEADER', '列名')} で指定するか、"
        f"--kind、--layout、--encoding を確認してください。{advice.get('ja', '')}",
    )
    error.kind, error.read = kind, columns
    return error


def checked(reading: Reading) -> Reading:
    """Refuses a header that lacks a column, or whose columns could be misread."""
    header = reading.header
    if reading.missing:
        raise _missing(reading)
    for name, at in reading.positions.items():
        twins = header.find(reading.mapped.get(name) or header.cells[at])
        if any(row[twin : twin + 1] != row[at : at + 1] for twin in twins for row in header.sample):
            choices = " / ".join(f"--map {name}=#{twin + 1}" for twin in twins)
            raise header.error(
                f"{len(twins)} columns are named {quoted(header.cells[at])}. Give one of: {choices}.",
                f"{quoted(header.cells[at])} という列が複数あります。次のどれかを指定してください: {choices}",
            )
    amounts = [header.cells[at] for name, at in reading.positions.items() if name in AMOUNTS]
    units = [title for title in header.titles if amounts and re.search("単位|thousands", title)]
    if scaled := next(filter(_SCALED.search, [*amounts, *units]), None):
        raise header.error(
            f"{quoted(scaled)} says that the amounts are scaled. Export them in yen or dollars.",
            f"{quoted(scaled)} とあり、金額が円単位ではありません。円単位で出力し直してください。",
        )
    _check_paid(reading)
    if reading.kind == "invoices" and reading.layout.name == "plain":
        check_unread(reading)
    return reading


def _check_paid(reading: Reading) -> None:
    header, at = reading.header, reading.positions.get("paid")
    if at is None or "paid" in reading.mapped or key(header.cells[at]) != "paid":
        return
    if header.values(at) == {"0", "1"} and header.values(reading.positions.get("amount", at)) - {"1"}:
        name = header.cells[at]
        raise header.error(
            f"column {quoted(name)} holds only 0 and 1. Give --map settled={name} if they are no and yes, "
            f"or --map paid={name} if they are amounts.",
            f"列 {quoted(name)} は 0 と 1 だけです。入金済みの印なら --map settled={name}、"
            f"金額なら --map paid={name} を指定してください。",
        )
