"""Where a request names customers."""

from collections.abc import Callable, Sequence
from functools import cached_property

from ..receivables.books import Customer
from .names import NameIndex
from .tokens import Token, is_letter
from .vocabulary import USUAL

_LONGEST = 32  # tokens in a name; each unknown kanji is one
_LEADS = {"for", "from", "of", "by", "to", "except", "customers", "remind", "and", "or", "comma", "subject"}
_TRAILS = {"possessive", "honorific", "excepted", "of", "and", "object", "subject", "particle", "in", "share"}
_GRAMMAR = _LEADS - {"customers", "remind"} | _TRAILS | {"the", "be", "dash", "stop", "quote", "also"}


class Mentions:
    """Finds names around the words that nothing else explains. Reads the books only if it must."""

    def __init__(self, text: str, tokens: list[Token], customers: Callable[[], Sequence[Customer]]) -> None:
        self.text = text
        self.tokens = tokens
        self._customers = customers

    @cached_property
    def _index(self) -> NameIndex:
        return NameIndex(self._customers())

    def marked(self, unread: Sequence[Token], periods: Sequence[Token]) -> list[Token]:
        """The tokens, with each name as one `names` token and each doubtful word made `meaningful`."""
        places = {place for token in unread for place in range(token.start, token.end)}
        loose = [token.start in places for token in self.tokens]
        alone = {(token.start, token.end) for token in periods}
        marked: list[Token] = []
        at = 0
        while at < len(self.tokens):
            first = self.tokens[at]
            if end := self._name_from(at, loose):
                first = Token("names", (self._typed(at, end),), first.start, self.tokens[end - 1].end)
            elif end := self._homonym_from(at, alone):
                kind = "names" if self._is_labelled(at, end) else "meaningful"
                first = Token(kind, (self._typed(at, end),), first.start, self.tokens[end - 1].end)
            marked.append(first)
            at = end or at + 1
        return marked

    def _typed(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]

    def _kind(self, at: int) -> str:
        return self.tokens[at].kind if 0 <= at < len(self.tokens) else ""

    def _name_from(self, start: int, loose: list[bool]) -> int | None:
        if self._kind(start) in _GRAMMAR - {"the"} and not self._opens_name(start):
            return None
        for end in range(min(start + _LONGEST, len(self.tokens)), start, -1):
            if not any(loose[at] and self._kind(at) != "honorific" for at in range(start, end)):
                break
            if self._is_name(start, end):
                return end
        return None

    def _opens_name(self, at: int) -> bool:
        """A particle or preposition may start a name (はなまる, In Motion), and a bracket may (㈱)."""
        typed = self._typed(at, at + 1)
        return typed.isalpha() or self.text.startswith(("株", "有", "同"), self.tokens[at].end)

    def _is_name(self, start: int, end: int) -> bool:
        typed = self._typed(start, end)
        kinds = {self._kind(at) for at in range(start, end)}
        if not typed[-1].isalnum() and not typed.endswith(("株)", "株）", "有)", "有）", "㈱", "㈲")):
            return False
        if self._splits_word(start) or self._splits_word(end) or self._kind(end - 1) == "possessive":
            if self._kind(end - 1) != "possessive" or not self._index.exactly(typed):
                return False
        if "unknown" not in kinds and end - start == 1 and not self._is_labelled(start, end):
            return False
        if self._index.exactly(typed):
            return True
        edges = (self._kind(start), self._kind(end - 1))
        if "unknown" not in kinds or "unknown" in (self._kind(start - 1), self._kind(end)):
            return False
        if edges[1] in USUAL - {"customers"} or (edges[0] in _GRAMMAR and is_letter(typed[0])):
            return False
        placed = self._kind(start - 1) in _LEADS or self._kind(end) in _TRAILS or self._is_labelled(start, end)
        return (placed or not typed.islower()) and bool(self._index.partly(typed))

    def _splits_word(self, at: int) -> bool:
        """Whether a name that started or ended here would be part of a longer unknown word."""
        if not 0 < at < len(self.tokens) or self.tokens[at - 1].end < self.tokens[at].start:
            return False
        return self._kind(at - 1) == self._kind(at) == "unknown"

    def _is_labelled(self, start: int, end: int) -> bool:
        """"Customer May", 「八月様」 or a name in quotes."""
        before, after = self._kind(start - 1), self._kind(end)
        label = before == "customers" and self._typed(start - 1, start).casefold() in _LABELS
        return label or after == "honorific" or before == after == "quote"

    def _homonym_from(self, start: int, periods: set[tuple[int, int]]) -> int | None:
        """Words that read well as they are, yet are also a customer's name: May, 八月, Total."""
        token, typed = self.tokens[start], self._typed(start, start + 1)
        if token.kind == "month" and (token.start, token.end) in periods:
            return start + 1 if self._index.find(typed) else None
        if self._kind(start + 1) == "month_mark" and typed.isalpha():
            stands_alone = (token.start, self.tokens[start + 1].end) in periods
            return start + 2 if stands_alone and self._index.find(self._typed(start, start + 2)) else None
        if token.kind in _GRAMMAR or not self._may_be_name(start):
            return None
        for end in range(min(start + 4, len(self.tokens)), start, -1):
            if self._kind(end - 1) not in _GRAMMAR and self._index.exactly(self._typed(start, end)):
                return end
        return None

    def _may_be_name(self, at: int) -> bool:
        typed, before, after = self._typed(at, at + 1), self._kind(at - 1), self._kind(at + 1)
        if self._kind(at) in ("shift", "relative", "month", "number", "figures", "overdue", "lapsed"):
            return before == "quote"
        if not is_letter(typed[0]):
            return before == "quote" or (after == "of" and "ァ" <= typed[0] <= "ヶ")
        return before in ("for", "from", "quote") or after == "possessive" or (at > 0 and typed.istitle())


_LABELS = ("customer", "client", "account", "顧客", "取引先", "得意先")
