"""Whose name a payer's is."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import NamedTuple

lazy from rapidfuzz import fuzz

from .cash import Basis
from .customers import Directory
from .payers import Name, fold, has_kana, parse, sound
from .readings import needs_reading, rarer_readings, readings

_MOST_CANDIDATES = 12
_MOST_WORDS = 10
_NARROWEST_FIELD = 12  # no statement cuts names shorter than this
_ALIKE = 70  # RapidFuzz's ratio, out of 100

# What follows a company's name without making it another company.
_ADDITION = re.compile(
    r"^(?:[A-Z]{0,3}\d|ダイヒヨウ|リジチヨウ|代表)"
    r"|(?:シテン|シシヤ|ホンシヤ|ホンテン|ホンブ|ケイリ[ブカ]?|ソウムブ|ジギヨウブ|支店|支社|本社)$"
)


class Identity(NamedTuple):
    """With a basis, the payer is one of `customers`. Without, it only resembles them."""

    customers: tuple[str, ...] = ()
    basis: Basis = ""

    @property
    def owner(self) -> str:
        return self.customers[0] if self.basis and len(self.customers) == 1 else ""


class _Spellings:
    """Customers by the keys of their names, which are compared after `blur`."""

    def __init__(self, pairs: Iterable[tuple[str, str]], blur: Callable[[str], str]) -> None:
        self.blur = blur
        self._owners: dict[str, set[str]] = {}
        for key, customer in pairs:
            if key:
                self._owners.setdefault(blur(key), set()).add(customer)
        self._keys = sorted(self._owners)

    def exactly(self, key: str) -> set[str]:
        return self._owners.get(self.blur(key), set())

    def starting(self, key: str) -> Iterator[tuple[str, set[str]]]:
        key = self.blur(key)
        start = bisect_left(self._keys, key)
        for longer in self._keys[start : start + _MOST_CANDIDATES + 1]:
            if longer.startswith(key):
                yield longer, self._owners[longer]


class Payers:
    """Identifies payers from what people confirmed, then from names and kana, then from readings."""

    def __init__(self, directory: Directory, remembered: Mapping[str, str]) -> None:
        self._directory = directory
        self._remembered = remembered
        self._names = {
            key: [parse(text) for text in (customer.name, customer.kana) if text]
            for key, customer in directory.customers.items()
        }
        self._keys = [(name.key, key) for key, names in self._names.items() for name in names]
        # Decomposed, so that a name cut between a kana and its voicing mark still starts the whole one.
        self._written = _Spellings(self._keys, partial(unicodedata.normalize, "NFD"))

    def identify(self, text: str, payer: Name, *, cut: bool) -> Identity:
        """`cut` says that the text fills the statement's field, so it may have gone on."""
        named = self.by_name(text, payer, cut=cut)
        if named.basis or not has_kana(payer.key):
            return named
        read = self._by_reading(text, payer, cut=cut)
        return read if read.basis or not named.customers else named

    def by_name(self, text: str, payer: Name, *, cut: bool) -> Identity:
        found = self._search(payer, self._written, "name", cut=cut)
        if len(found.customers) > 1:
            found = Identity(self._narrowed(text, payer, found.customers), found.basis)
        if known := self._recalled(payer, found):
            return Identity((known,), "remembered")
        if not found.basis and has_kana(payer.key):
            spoken = self._search(payer, self._sounds, "reading", cut=cut)
            found = spoken if spoken.basis else found
        return self._checked(payer, found)

    def _by_reading(self, text: str, payer: Name, *, cut: bool) -> Identity:
        found = self._search(payer, self._read, "reading", cut=cut)
        if not found.basis and (rarer := self._read_rarely.exactly(payer.key)):
            found = _identity(rarer, "reading")
        return self._checked(payer, Identity(self._narrowed(text, payer, found.customers), found.basis))

    def resembles(self, payer: Name, customer: str) -> bool:
        """Too weak to name a payer, but enough to choose among customers whom an amount fits."""
        keys = [name.key for name in self._names.get(customer, ())]
        if has_kana(payer.key):
            keys += readings(self._unread[customer]) if customer in self._unread else ()
        return any(fuzz.ratio(sound(payer.key), sound(key)) >= _ALIKE for key in keys if key)

    @cached_property
    def _sounds(self) -> _Spellings:
        return _Spellings(self._keys, sound)

    @cached_property
    def _unread(self) -> dict[str, str]:
        """The names that have no kana, and are not kana themselves."""
        customers = self._directory.customers.items()
        return {key: row.name for key, row in customers if not row.kana and needs_reading(fold(row.name))}

    @cached_property
    def _read(self) -> _Spellings:
        return _Spellings(((way, key) for key, name in self._unread.items() for way in readings(name)), sound)

    @cached_property
    def _read_rarely(self) -> _Spellings:
        names = self._unread.items()
        return _Spellings(((way, key) for key, name in names for way in rarer_readings(name)), sound)

    def _recalled(self, payer: Name, named: Identity) -> str:
        known = self._remembered.get(payer.key, "") if payer.key else ""
        if not known and not named.basis:
            known = next(filter(None, map(self._remembered.get, _whole_names(payer))), "")
        if known.startswith("name:") and known not in self._names:
            known = self._directory.key(known.removeprefix("name:"), None)  # the books have since given ids
        # Keys drop legal forms, so what was confirmed for ｶ)ﾔﾏﾀﾞ must not claim ﾕ)ﾔﾏﾀﾞ's money.
        if named.basis and known not in named.customers and known in self._written.exactly(payer.key):
            return ""
        return known

    def _search(self, payer: Name, spellings: _Spellings, basis: Basis, *, cut: bool) -> Identity:
        key = payer.key
        if not key:
            return Identity()
        whole_name = payer.closed or len(key) < 3 or key[-1].isdigit()
        longer = [] if whole_name else list(spellings.starting(key))
        begun = {customer for _, customers in longer for customer in customers}
        if exact := spellings.exactly(key):
            return _identity(
                exact | begun if cut and len(exact | begun) <= _MOST_CANDIDATES else exact, basis
            )
        long = cut or len(key) >= (10 if has_kana(key) else 16)
        most = all(len(spellings.blur(key)) >= 0.75 * len(whole) for whole, _ in longer)
        if len(key) >= 5 and begun and (long or most):
            return _identity(begun, basis)
        for whole in _whole_names(payer, cut=long):
            if exact := spellings.exactly(whole):
                return _identity(exact, basis)
        within = (spellings.exactly(key[:end]) for end in range(len(key) - 1, 3, -1))
        return _identity(begun or next(filter(None, within), set[str]()), "")

    def _narrowed(self, text: str, payer: Name, customers: tuple[str, ...]) -> tuple[str, ...]:
        """Tells namesakes apart by their legal form, or by a code that is part of the name."""
        same_form = tuple(key for key in customers if payer.form and self._form(key) == payer.form)
        if same_form:
            return same_form
        spelt = tuple(key for key in customers if fold(self._directory.name(key)) == fold(text))
        return spelt or customers

    def _checked(self, payer: Name, found: Identity) -> Identity:
        """A 有限会社 is not the 株式会社 of the same name, unless it has changed its form."""
        forms = {self._form(key) for key in found.customers}
        if payer.form and forms.isdisjoint(("", payer.form)):
            return Identity(found.customers)
        return found

    def _form(self, customer: str) -> str:
        return next((name.form for name in self._names[customer] if name.form), "")


def is_cut(columns: int, widest: int) -> bool:
    """Whether a payer of that many columns may have been cut short, on a statement whose widest is given."""
    return columns >= _NARROWEST_FIELD and (columns >= widest - 1 or columns in (12, 15, 16, 20, 24, 30, 48))


def _identity(customers: set[str], basis: Basis) -> Identity:
    return Identity(tuple(sorted(customers)), basis) if 0 < len(customers) <= _MOST_CANDIDATES else Identity()


def _whole_names(payer: Name, *, cut: bool = False) -> Iterator[str]:
    """The name without what may stand around it: a reference, a branch or a representative."""
    words = payer.words[:_MOST_WORDS]
    starts = [0] + [at + 1 for at, word in enumerate(words[:3]) if word.isdigit()]
    for start in starts:
        for end in range(len(words), start, -1):
            rest = "".join(words[end:])
            name = "".join(words[start:end])
            # Kana names are written without spaces, so what follows one is a branch that was cut short.
            branch = cut and bool(payer.form) and len(name) >= 6 and has_kana(name)
            if not rest or end == payer.closed or branch or _ADDITION.search(rest):
                yield name
