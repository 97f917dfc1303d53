"""Mail addresses as customer lists hold them, and names as a header can hold them."""

import re
import unicodedata

MOST_RECIPIENTS = 10

_ATOM = r"[A-Za-z0-9!#$%&'*+/=^_`{|}~-]+"
_LABEL = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
_ADDRESS = re.compile(rf"{_ATOM}(?:\.{_ATOM})*@(?:{_LABEL}\.)+{_LABEL}")
_NAMED = re.compile(r"[^<>:@]*<([^<>]*)>")
_LONGEST = 254


def one_line(text: str) -> str:
    """Line breaks, controls and direction overrides become spaces. A customer should see no mark of them."""
    return " ".join((text if text.isprintable() else "".join(map(_shown, text))).split())


def _shown(character: str) -> str:
    return character if character.isprintable() else " "


def address(text: str) -> str | None:
    """One address, bare or as `Name <address>`. None unless mail can go to it."""
    text = unicodedata.normalize("NFKC", text).strip()
    named = _NAMED.fullmatch(text)
    local, _, domain = (named[1].strip() if named else text).rpartition("@")
    try:
        found = f"{local}@{domain.lower().encode('idna').decode()}"
    except UnicodeError:
        return None
    return found if len(found) <= _LONGEST and _ADDRESS.fullmatch(found) else None


def recipients(cell: str | None) -> list[str]:
    """The addresses in one cell. With any doubt about one of them, none: a guess may be a stranger's."""
    if not cell or len(cell) > MOST_RECIPIENTS * _LONGEST:
        return []
    unnamed = re.sub(r'"[^"]*"\s*(?=<)', "", unicodedata.normalize("NFKC", cell))
    found = dict.fromkeys(address(part) for part in re.split(r"[,;、\n]", unnamed) if part.strip())
    return [] if None in found or len(found) > MOST_RECIPIENTS else list(filter(None, found))
