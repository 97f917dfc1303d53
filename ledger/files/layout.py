"""Layouts: what one program calls its columns, and how it arranges its rows. They are TOML files."""

import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, field

from ...errors import InputError
from ...receivables.books import Kind
from .cleaner import word_table
from .currencies import CODES, split_header
from .kinds import HELPERS, READABLE
from .words import fold

_FOLDER = Path(__file__).parent / "layouts"

Names = dict[str, str | list[str]]  # column: its headers, of which the first one present is read


class Skip(Struct, forbid_unknown_fields=True):
    column: str
    values: list[str]
    reason: str


class Layout(Struct, forbid_unknown_fields=True):
    """The keys of a layout file. docs/files.md describes each."""

    kind: Kind
    name: str = ""
    recognise: list[str] = field(default_factory=list[str])
    columns: Names = field(default_factory=Names)
    usual_names: bool = False
    header: list[str] = field(default_factory=list[str])
    currency: str | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    utc: bool = False
    era_digits: bool = False
    words: dict[str, dict[str, list[str]]] = field(default_factory=dict[str, dict[str, list[str]]])
    skip: list[Skip] = field(default_factory=list[Skip])
    defaults: dict[Literal["customer", "payer"], str] = field(
        default_factory=dict[Literal["customer", "payer"], str]
    )
    continues: str | None = None
    grouped: bool = False
    unnumbered: bool = False
    unreadable: bool = False
    advice: dict[Literal["en", "ja"], str] = field(default_factory=dict[Literal["en", "ja"], str])

    def headers(self, column: str) -> list[str]:
        own = self.columns.get(column)
        if own is None and self.usual_names:
            names = usual().names[self.kind].get(column, [])
            return names if column in names or column in HELPERS[self.kind] else [column, *names]
        return [own] if isinstance(own, str) else own or []


class Usual(Struct):
    """The words of files that no layout describes."""

    names: dict[Kind, dict[str, list[str]]]
    hints: dict[Kind, list[str]]


@lru_cache(maxsize=4096)
def key(header: str) -> str:
    """What two spellings of one header have in common."""
    return fold(split_header(header.replace("#", "no"))[0])


@cache
def usual() -> Usual:
    data = tomllib.loads((_FOLDER / "plain.toml").read_text("utf-8"))
    return msgspec.convert({"hints": data.pop("hints"), "names": data}, Usual)


@cache
def built_in() -> dict[str, Layout]:
    return {path.stem: _load(path) for path in sorted(_FOLDER.glob("*.toml")) if path.stem != "plain"}


def plain(kind: Kind) -> Layout:
    return Layout(kind, "plain", usual_names=True)


def named(name: str) -> Layout:
    if name in built_in():
        return built_in()[name]
    if name.lower().endswith(".toml"):
        return _load(Path(name))
    names = ", ".join(["plain", *(name for name, layout in built_in().items() if not layout.unreadable)])
    raise InputError(
        f"There is no layout {name!r}. --layout takes a .toml file or one of: {names}.",
        f"レイアウト {name!r} はありません。--layout には .toml か次の名前を指定します: {names}",
    )


def _load(path: Path) -> Layout:
    try:
        layout = msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), Layout)
        _check(layout)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise InputError(
            f"The layout {path} cannot be used: {error}", f"レイアウト {path} を使用できません: {error}"
        ) from None
    layout.name = layout.name or path.stem
    return layout


def _check(layout: Layout) -> None:
    readable = READABLE[layout.kind]
    for name in (*layout.columns, *layout.words, *layout.defaults):
        if name not in readable:
            raise ValueError(f"{layout.kind} have no column {name!r}. They have: {', '.join(readable)}.")
    for name, spellings in layout.words.items():
        plain_words = sorted(set((word_table(layout.kind, name) or {}).values()))
        if unknown := set(spellings) - set(plain_words):
            raise ValueError(
                f"words.{name} has {min(unknown)!r}. It takes: {', '.join(plain_words) or 'none'}."
            )
    if layout.currency and layout.currency not in CODES:
        raise ValueError(f"currency {layout.currency!r} is not an ISO code, such as JPY.")
    if layout.kind != "invoices" and (layout.continues or layout.grouped or layout.unnumbered):
        raise ValueError("continues, grouped and unnumbered are for invoices only.")
