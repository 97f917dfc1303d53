"""Which customers a typed name or id fits."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property

from ..receivables.books import Customer
from .tokens import is_letter

_MARKS = {"(株)": "株式会社", "(有)": "有限会社", "(同)": "合同会社", "&": " and "}
_JAPANESE_FORMS = "(?:株式|有限|合同|合資|合名)会社|(?:一般|公益)?(?:社団|財団)法人|(?:医療|学校|社会福祉|税理士|弁護士|npo)法人"
_FORMS = {
    "incorporated": "inc", "limited": "ltd", "corporation": "corp", "company": "co",
    **{form: form for form in ("inc", "ltd", "corp", "co", "llc", "llp", "plc", "gmbh", "kk", "pty", "pte")},
    **{form: form for form in ("ag", "sa", "bv", "nv", "lp")},
}  # fmt: skip
_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}


def _parts(name: str) -> tuple[list[str], str]:
    """A name's words, and its legal form: before a slash if it leads, after one if it follows."""
    text = unicodedata.normalize("NFKC", name).casefold()
    for mark, words in _MARKS.items():
        text = text.replace(mark, words)
    form = ""
    if ("会社" in text or "法人" in text) and (found := re.search(_JAPANESE_FORMS, text)):
        form = f"/{found[0]}" if found.start() else f"{found[0]}/"
        text = text.replace(found[0], " ")
    if not text.isascii():
        text = text.translate(_KATAKANA)
    words = re.findall(r"[^\W_]+", text.replace(".", "").replace("'", "").replace("’", ""))
    while len(words) > 1 and words[-1] in _FORMS:
        form = f"/{_FORMS[words.pop()]}{form}"
    return words[1:] if len(words) > 1 and words[0] == "the" else words, form


def has_legal_form(name: str) -> bool:
    return bool(_parts(name)[1])


def _id_key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


class NameIndex:
    """Answers many look-ups over one list of customers."""

    def __init__(self, customers: Iterable[Customer]) -> None:
        self._customers = list({(each.name, each.id): each for each in customers}.values())
        self._parts = [_parts(customer.name) for customer in self._customers]
        self._ids: dict[str, list[int]] = {}
        self._names: dict[str, list[int]] = {}
        for at, customer in enumerate(self._customers):
            self._names.setdefault("".join(self._parts[at][0]), []).append(at)
            if customer.id:
                self._ids.setdefault(_id_key(customer.id), []).append(at)

    def find(self, typed: str) -> list[Customer]:
        return [self._customers[at] for at in self.exactly(typed) or self.partly(typed)]

    def exactly(self, typed: str) -> list[int]:
        if found := self._ids.get(_id_key(typed)):
            return [at for at in found if self._customers[at].id == typed.strip()] or found
        words, form = _parts(typed)
        found = self._names.get("".join(words), []) if words else []
        if not form:
            return found
        return (
            [at for at in found if self._parts[at][1] == form]
            or [at for at in found if self._parts[at][1].strip("/") == form.strip("/")]
            or found
        )

    def partly(self, typed: str) -> list[int]:
        """By reading, or by whole words; Japanese has no spaces, so there the start of a word will do."""
        key = "".join(_parts(typed)[0])
        if len(key) < 2:
            return []
        if found := self._readings.get(key):
            return found
        whole_words = is_letter(key[-1]) or key[-1].isdigit()
        found = set[int]()
        for place in range(bisect_left(self._tails, (key,)), len(self._tails)):
            tail, at, words = self._tails[place]
            if not tail.startswith(key):
                break
            if not whole_words or _ends_a_word(words, len(key)):
                found.add(at)
        return sorted(found)

    @cached_property
    def _readings(self) -> dict[str, list[int]]:
        readings: dict[str, list[int]] = {}
        for at, customer in enumerate(self._customers):
            if customer.kana:
                reading = re.sub(
                    "(?:カブシキ|ユウゲン|ゴウドウ)[ガカ]イシャ", "", "".join(_parts(customer.kana)[0])
                )
                readings.setdefault(reading, []).append(at)
        return readings

    @cached_property
    def _tails(self) -> list[tuple[str, int, list[str]]]:
        """Each name from each of its words on, and each reading, sorted."""
        tails = [
            ("".join(words[start:]), at, words[start:])
            for at, (words, _) in enumerate(self._parts)
            for start in range(len(words))
        ]
        tails += [(reading, at, [reading]) for reading, found in self._readings.items() for at in found]
        return sorted(tails)


def _ends_a_word(words: list[str], size: int) -> bool:
    for word in words:
        if size < len(word):
            return size == 0 or not (is_letter(word[size]) or word[size].isdigit())
        size -= len(word)
    return True


def find_customers(words: str, customers: Sequence[Customer]) -> list[Customer]:
    """Those that fit best: by id, else by name, else by reading, else by part of the name."""
    return NameIndex(customers).find(words)
