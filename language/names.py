"""Which customers a typed name or id fits."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from ..receivables.books import Customer
from ..receivables.readings import OLD_KANJI
from .tokens import is_japanese

_SPELLINGS = {
    "(株)": "株式会社",
    "(有)": "有限会社",
    "(同)": "合同会社",
    "&": " and ",
    ".": "",
    "'": "",
    "’": "",
    "_": " ",
}
_JAPANESE_FORM = (
    "(?:株式|有限|合同|合資|合名)会社|(?:一般|公益)?(?:社団|財団)法人|(?:カブシキ|ユウゲン|ゴウドウ)[ガカ]イシャ"
    "|(?:医療|学校|社会福祉|税理士|弁護士|npo )法人"
)
_LONG_FORMS = {"incorporated": "inc", "limited": "ltd", "corporation": "corp", "company": "co"}
_FORMS = "|".join((*_LONG_FORMS, "inc|ltd|corp|co|llc|llp|lp|plc|gmbh|kk|pty|pte|ag|sa|bv|nv"))
_TRAILING_FORM = rf"(?m) (?<=\w )(?:{_FORMS})(?: (?:{_FORMS})){{0,2}} $"
_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
# Letters that people type in their plain form: 髙 as 高, é as e.
_UNUSUAL = f"[{''.join(map(chr, OLD_KANJI))}à-ɏḀ-ỹ]"


def _spelled(names: Iterable[str]) -> str:
    """A line for each name, with a space on either side of each word.

    The whole list goes through each step at once, which is several times quicker than name by name.
    """
    text = "".join(f" {name.replace('\n', ' ')} \n" for name in names)
    text = unicodedata.normalize("NFKC", text).casefold()
    for mark, words in _SPELLINGS.items():
        text = text.replace(mark, words)
    if not text.isascii():
        text = re.sub(_UNUSUAL, _plain_letter, text)
        text = re.sub("[ぁ-ゖ]+", lambda kana: kana[0].translate(_KATAKANA), text)
        text = re.sub(r"[^\x00-\u2fff](?:(?=[a-z0-9])|(?<=[a-z0-9].))", _apart, text)
    return _spaced(re.sub(r"[^\w\n ]+", " ", text))


def _plain_letter(letter: re.Match[str]) -> str:
    return unicodedata.normalize("NFD", letter[0])[0].translate(OLD_KANJI)


def _unusual_letters(name: str) -> list[str]:
    return re.findall(_UNUSUAL, unicodedata.normalize("NFKC", name).casefold())


def _apart(edge: re.Match[str]) -> str:
    """ABC商会 is two words."""
    before, after = edge.string[edge.start() - 1], edge.string[edge.end()]
    return " " * before.isascii() + edge[0] + " " * after.isascii()


def _spaced(text: str) -> str:
    return re.sub("  +", " ", text) if "  " in text else text


def _without_forms(spelled: str) -> str:
    text = spelled if spelled.isascii() else _spaced(re.sub(_JAPANESE_FORM, " ", spelled))
    return re.sub(r"(?m)^ the (?=\w)", " ", re.sub(_TRAILING_FORM, " ", text))


def _legal_form(name: str) -> tuple[str, bool]:
    """Its legal form, and whether that leads: 株式会社青葉 and 青葉株式会社 are two companies."""
    spelled = _spelled([name])
    found = re.search(_JAPANESE_FORM, spelled) or re.search(_TRAILING_FORM, spelled)
    if not found:
        return "", False
    return " ".join(_LONG_FORMS.get(word, word) for word in found[0].split()), found.start() == 1


def has_legal_form(name: str) -> bool:
    return bool(_legal_form(name)[0])


def _id_key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _positions(keys: Iterable[str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for at, key in enumerate(keys):
        if key:
            found.setdefault(key, []).append(at)
    return found


class _Names:
    """Names, or their readings, without their legal forms."""

    def __init__(self, names: Iterable[str]) -> None:
        self._lines = _without_forms(_spelled(names))
        self._whole = _positions(self._lines.replace(" ", "").split("\n"))

    def equal_to(self, words: str) -> list[int]:
        return self._whole.get(words.replace(" ", ""), [])

    def holding(self, words: str, leading: bool) -> Iterator[int]:
        """Whole words; Japanese has no spaces, so there the start of a word will do."""
        if len(words) < 2:
            return
        wanted = f" {words}" if is_japanese(words[-1]) else f" {words} "
        line = done = 0
        while (at := self._lines.find(wanted, done)) >= 0:
            line += self._lines.count("\n", done, at)
            done = self._lines.index("\n", at)
            if not leading or at == 0 or self._lines[at - 1] == "\n":
                yield line


class NameIndex:
    """Answers many look-ups over one list of customers."""

    def __init__(self, customers: Iterable[Customer]) -> None:
        self._customers = list(customers)
        self._ids = _positions(_id_key(customer.id or "") for customer in self._customers)
        self._names = _Names(customer.name for customer in self._customers)

    @cached_property
    def _readings(self) -> _Names:
        return _Names(customer.kana or "" for customer in self._customers)

    def find(self, typed: str) -> list[Customer]:
        found = (self._customers[at] for at in self._exact(typed) or sorted(set(self._partial(typed))))
        return list({(customer.name, customer.id): customer for customer in found}.values())

    def has_name(self, typed: str) -> bool:
        """Whether it is some customer's id or whole name."""
        return _id_key(typed) in self._ids or bool(self._names.equal_to(_words(typed)))

    def has_part(self, typed: str, *, leading: bool = False) -> bool:
        """Whether it is some customer's reading, or part (if `leading`, the start) of a name or reading."""
        return next(self._partial(typed, leading), None) is not None

    def _exact(self, typed: str) -> list[int]:
        if found := self._ids.get(_id_key(typed)):
            return [at for at in found if self._customers[at].id == typed.strip()] or found
        found = self._names.equal_to(_words(typed))
        form, leads = _legal_form(typed)
        forms = {at: _legal_form(self._customers[at].name) for at in found if form}
        same = [at for at in forms if forms[at][0] == form]
        found = [at for at in same if forms[at][1] == leads] or same or found
        letters = _unusual_letters(typed)
        return [at for at in found if _unusual_letters(self._customers[at].name) == letters] or found

    def _partial(self, typed: str, leading: bool = False) -> Iterator[int]:
        words = _words(typed)
        if found := self._readings.equal_to(words):
            yield from found
        else:
            yield from self._names.holding(words, leading)
            yield from self._readings.holding(words, leading)


def _words(typed: str) -> str:
    return _without_forms(_spelled([typed])).strip()


def find_customers(words: str, customers: Sequence[Customer]) -> list[Customer]:
    """Those that fit best: by id, else by name, else by reading, else by part of the name."""
    return NameIndex(customers).find(words)
