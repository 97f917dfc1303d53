"""Who is who. Ids are the identity where the books give them; otherwise names are."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

from .books import Customer
lazy from .payers import without_form

_LEGAL_MARKS = {"(株)": "株式会社", "(有)": "有限会社", "(同)": "合同会社"}
_ENGLISH_FORM = re.compile(r"(?i)(?:[\s,]+(?:co|corp|inc|ltd|limited|llc|llp|plc|gmbh|pty|k\.?k)\b\.?){1,3}$")


def name_key(name: str) -> str:
    """The same for names that differ only in width, case, spacing or ㈱ for 株式会社."""
    key = "".join(unicodedata.normalize("NFKC", name).casefold().split())
    for mark, words in _LEGAL_MARKS.items():
        key = key.replace(mark, words)
    return key


def _bare(name: str) -> str:
    return name_key(_ENGLISH_FORM.sub("", without_form(name)))


class Directory:
    """Gives each customer one key, however a row refers to them.

    A bare name belongs to the customer with an id who bears it, if exactly one does.
    """

    def __init__(self, customers: Iterable[Customer]) -> None:
        self.customers: dict[str, Customer] = {}
        self._ids: dict[str, list[str]] = {}
        self._keys: dict[str, str] = {}
        for customer in sorted(customers, key=lambda customer: customer.id is None):
            if customer.id:
                ids = self._ids.setdefault(name_key(customer.name), [])
                if customer.id not in ids:
                    ids.append(customer.id)
            key = self.key(customer.name, customer.id)
            known = self.customers.get(key, customer)
            self.customers[key] = Customer(
                known.name, known.id, known.kana or customer.kana, known.email or customer.email
            )

    def key(self, name: str | None, id: str | None) -> str:
        """The customer's key, or "" for a row that names nobody."""
        if id:
            return id
        if not name:
            return ""
        key = self._keys.get(name)
        if key is None:
            plain = name_key(name)
            ids = self._ids.get(plain, ())
            key = self._keys[name] = ids[0] if len(ids) == 1 else f"name:{plain}"
        return key

    def mentioned(self, name: str | None, id: str | None) -> str:
        """The key for a payment or a note, where people leave off 株式会社 or Inc., or add it."""
        key = self.key(name, id)
        if id or not name or key in self.customers or self.namesakes(key):
            return key
        bare = _bare(name)
        fits = self._by_bare_name.get(bare, ())
        # Two different legal forms are two companies.
        return fits[0] if len(fits) == 1 and bare in (name_key(name), name_key(self.name(fits[0]))) else key

    @cached_property
    def _by_bare_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for key, customer in self.customers.items():
            found.setdefault(_bare(customer.name), []).append(key)
        return found

    def namesakes(self, key: str) -> list[str]:
        """Whom a key may stand for, when it is a bare name that several customers bear."""
        return self._ids.get(key.removeprefix("name:"), []) if key.startswith("name:") else []

    def name(self, key: str) -> str:
        customer = self.customers.get(key)
        return customer.name if customer else key.removeprefix("name:")
