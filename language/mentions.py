"""Where a request names customers."""

from collections.abc import Callable, Sequence
from functools import cached_property

from ..receivables.books import Customer
from .tokens import Token, is_japanese, is_letter
from .vocabulary import USUAL
lazy from .names import NameIndex, has_legal_form

_LONGEST = 32  # tokens in a name; each unknown kanji is one
_LEADING_FORMS = ("㈱", "㈲", "(株", "(有", "(同", "（株", "（有", "（同")
_TRAILING_FORMS = ("㈱", "㈲", "株)", "有)", "同)", "株）", "有）", "同）")
_LABELS = ("customer", "client", "account", "id", "顧客", "取引先", "得意先")
_LEADS = {"for", "from", "of", "by", "to", "and", "or", "comma", "subject", "except"}
_TRAILS = {"possessive", "honorific", "excepted", "of", "and", "object", "subject", "particle", "in", "too"}
_GRAMMAR = _LEADS | _TRAILS | {"the", "be", "dash", "stop", "quote"}
# Words that we know, and that are likelier a name than anything else after "for".
_NAME_LIKE = {"filler", "total", "balance", "make", "remind", "settle", "topic", "edit", "send", "shift"}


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
        loose = [token.start in places and token.kind != "honorific" for token in self.tokens]
        alone = {(token.start, token.end) for token in periods}
        marked: list[Token] = []
        at = 0
        while at < len(self.tokens):
            token = self.tokens[at]
            found = self._name_from(at, loose) or self._month_from(at, alone) or self._usual_word_from(at)
            kind, end = found or (token.kind, at + 1)
            value = (self._typed(at, end),) if found else token.value
            marked.append(Token(kind, value, token.start, self.tokens[end - 1].end))
            at = end
        return marked

    def _typed(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]

    def _kind(self, at: int) -> str:
        return self.tokens[at].kind if 0 <= at < len(self.tokens) else ""

    def _name_from(self, start: int, loose: list[bool]) -> tuple[str, int] | None:
        """The longest name that starts here and holds a word that is otherwise not understood."""
        place = self.tokens[start].start
        opens = self.text[place].isalnum() or self.text.startswith(_LEADING_FORMS, place)
        if not opens or self._splits_word(start):
            return None
        for end in range(min(start + _LONGEST, len(self.tokens)), start, -1):
            if not any(loose[start:end]):
                break
            if not self._splits_word(end) and self._is_name(start, end):
                return "names", end
        return None

    def _is_name(self, start: int, end: int) -> bool:
        typed = self._typed(start, end)
        if (
            not (typed[-1].isalnum() or self._closes_name(typed))
            or self._goes_on(start - 1)
            or self._goes_on(end)
        ):
            return False
        kinds = [token.kind for token in self.tokens[start:end]]
        if "unknown" in kinds:
            return self._index.has_name(typed) or self._is_part(start, end)
        # A lone number or known word is no name, or "over 30" could be customer 30.
        several = len(kinds) > 1 and (kinds[0] not in _GRAMMAR or " " not in typed)
        return (several or self._is_labelled(start, end)) and self._index.has_name(typed)

    @staticmethod
    def _closes_name(typed: str) -> bool:
        """The bracket of (株) or the dot of Inc."""
        return typed.endswith(_TRAILING_FORMS) or (typed[-1] == "." and has_legal_form(typed))

    def _goes_on(self, at: int) -> bool:
        """An unknown word with a capital, beside a name: Acme Holdings is not Acme."""
        return self._kind(at) == "unknown" and self.text[self.tokens[at].start].isupper()

    def _is_part(self, start: int, end: int) -> bool:
        """Among many customers almost any word is part of some name, so it must also stand like one."""
        typed, before, after = self._typed(start, end), self._kind(start - 1), self._kind(end)
        if "unknown" in (before, after) or (is_letter(typed[0]) and self._kind(start) in USUAL):
            return False
        if self._kind(end - 1) in USUAL - {"customers"} and (is_letter(typed[-1]) or after not in _TRAILS):
            return False
        if self._is_labelled(start, end) or (typed[0].isupper() and start > 0):
            return self._index.has_part(typed)
        listed = before in ("and", "or", "comma") and self._kind(start - 2) == "unknown"
        owns = after == "possessive" or is_japanese(self.text[self.tokens[end - 1].end :][:1])
        placed = listed or owns or before in ("for", "from", "except", "remind")
        return (placed or not typed.islower()) and self._index.has_part(typed, leading=True)

    def _splits_word(self, at: int) -> bool:
        """Whether a name that started or ended here would be part of a longer unknown word."""
        if not 0 < at < len(self.tokens) or self.tokens[at - 1].end < self.tokens[at].start:
            return False
        return self._kind(at - 1) == self._kind(at) == "unknown"

    def _is_labelled(self, start: int, end: int) -> bool:
        """As in "customer May", 「八月様」 or a name in quotes."""
        label = start > 0 and self._typed(start - 1, start).casefold() in _LABELS
        before, after = self._kind(start - 1), self._kind(end)
        return (
            (label and self._kind(start) not in _GRAMMAR)
            or after == "honorific"
            or before == after == "quote"
        )

    def _month_from(self, start: int, periods: set[tuple[int, int]]) -> tuple[str, int] | None:
        """A month that stands alone, and is also a customer (May) or part of one (八月商店)."""
        end = start + 1 + (self._kind(start + 1) == "month_mark")
        typed = self._typed(start, end)
        alone = (self.tokens[start].start, self.tokens[end - 1].end) in periods
        if not alone or not typed.isalpha() or self._kind(end - 1) not in ("month", "month_mark"):
            return None
        if self._is_labelled(start, end):
            return ("names", end) if self._index.has_name(typed) or self._index.has_part(typed) else None
        titles_report = {"report", "review"} & {self._kind(at) for at in range(end, end + 3)}
        fits = self._index.has_name(typed) or (not titles_report and self._index.has_part(typed))
        return ("meaningful", end) if fits else None

    def _usual_word_from(self, at: int) -> tuple[str, int] | None:
        """Words that read well as they are, yet stand like a name: "for Total", 「トータルの未入金」."""
        typed, kind, before, after = (
            self._typed(at, at + 1),
            self._kind(at),
            self._kind(at - 1),
            self._kind(at + 1),
        )
        if kind in _GRAMMAR or kind not in USUAL | _NAME_LIKE:
            return None
        placed = before in ("for", "from", "except") or (after == "possessive" and kind != "customers")
        capital = len(typed) > 1 and typed[0].isupper()
        katakana = (
            "ァ" <= typed[0] <= "ヶ" and after == "of" and self._kind(at + 2) in ("overdue", "invoices")
        )
        sure = (
            (placed and capital and kind in _NAME_LIKE) or before == after == "quote" or after == "honorific"
        )
        named = (
            capital
            and typed[1].islower()
            and before not in ("", "stop", "comma")
            and after in USUAL - _GRAMMAR
        )
        if not (
            sure or katakana or named or (placed and (capital or kind in _NAME_LIKE - {"filler", "shift"}))
        ):
            return None
        for end in range(min(at + 4, len(self.tokens)), at, -1):
            if self._kind(end - 1) not in _GRAMMAR and self._index.has_name(self._typed(at, end)):
                return "names" if sure else "meaningful", end
        if placed and sure and kind != "shift":
            return "names" if self._index.has_part(typed) else "meaningful", at + 1
        return None
