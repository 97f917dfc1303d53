"""ISO 20022 statements: camt.053, and camt.052 and camt.054, which share its entries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from xml.sax import ContentHandler, SAXException
from xml.sax.xmlreader import AttributesImpl

from defusedxml.expatreader import create_parser

from ...errors import InputError
from .grid import STATEMENT_HEADER, Opener

_DEEPEST = 40


@dataclass
class _Entry:
    line: int
    texts: dict[str, str] = field(default_factory=dict[str, str])  # by path below the entry
    transactions: list[dict[str, str]] = field(default_factory=list[dict[str, str]])


class _Entries(ContentHandler):
    """Flattens each entry. Namespaces differ by version, so they are ignored."""

    def __init__(self) -> None:
        super().__init__()
        self.parser = create_parser(forbid_dtd=True)
        self.parser.setContentHandler(self)
        self.path: list[str] = []
        self.text: list[str] = []
        self.entries: list[_Entry] = []
        self.is_statement = False

    def startElement(self, name: str, attrs: AttributesImpl) -> None:  # noqa: N802
        name = name.rpartition(":")[2]
        self.path.append(name)
        self.text.clear()
        self.is_statement |= name.startswith("BkToCstmr")
        if len(self.path) > _DEEPEST:
            raise ValueError("its elements are nested too deeply")
        if name == "Ntry":
            self.entries.append(_Entry(self.parser.getLineNumber() or 0))
        elif name == "TxDtls" and "Ntry" in self.path:
            self.entries[-1].transactions.append({})
        elif "Ccy" in attrs:
            self._keep(attrs["Ccy"], "@Ccy")

    def characters(self, content: str) -> None:
        self.text.append(content)

    def endElement(self, name: str) -> None:  # noqa: N802
        if text := "".join(self.text).strip():
            self._keep(text, "")
        self.text.clear()
        self.path.pop()

    def _keep(self, text: str, suffix: str) -> None:
        if "Ntry" not in self.path:
            return
        entry, below = self.entries[-1], self.path[self.path.index("Ntry") + 1 :]
        texts = entry.texts
        if "TxDtls" in below and entry.transactions:
            texts, below = entry.transactions[-1], below[below.index("TxDtls") + 1 :]
        path = "/".join(step for step in below if step != "Pty") + suffix
        texts[path] = f"{texts[path]} {text}"[:2000] if path in texts else text


def camt_rows(name: str, opener: Opener) -> Iterator[tuple[int, list[object]]]:
    """Rows under STATEMENT_HEADER."""
    handler = _Entries()
    try:
        with opener() as file:
            while block := file.read(2**16):
                handler.parser.feed(block)
                while len(handler.entries) > 1:
                    yield from _rows(handler.entries.pop(0))
            handler.parser.close()
    except (SAXException, ValueError, LookupError) as error:
        raise InputError(
            f"{name} cannot be read as a camt.053 statement: {error}",
            f"{name} を camt.053 の明細として読めません: {error}",
        ) from None
    if not handler.is_statement:
        raise InputError(
            f"{name} is XML, but not a camt.053 statement. Save it as CSV or .xlsx.",
            f"{name} は camt.053 の明細ではない XML です。CSV か .xlsx で保存してください。",
        )
    for entry in handler.entries:
        yield from _rows(entry)


def _first(texts: dict[str, str], *paths: str) -> str:
    return next((texts[path] for path in paths if path in texts), "")


def _decimal(text: str) -> Decimal | str:
    return Decimal(text) if re.fullmatch(r"[0-9]{1,18}(\.[0-9]{0,9})?|\.[0-9]{1,9}", text) else text


def _parts(entry: _Entry) -> list[tuple[Decimal | str, dict[str, str]]]:
    """A batch is split by payer, if its transactions add up to what the bank booked."""
    whole, currency = _decimal(_first(entry.texts, "Amt")), _first(entry.texts, "Amt@Ccy")
    parts = [
        (amount, texts)
        for texts in entry.transactions
        if isinstance(amount := _decimal(_first(texts, "Amt", "AmtDtls/TxAmt/Amt")), Decimal)
        and _first(texts, "Amt@Ccy", "AmtDtls/TxAmt/Amt@Ccy") == currency
    ]
    if len(parts) == len(entry.transactions) > 1 and sum(amount for amount, _ in parts) == whole:
        return [*parts]
    return [(whole, entry.transactions[0] if len(entry.transactions) == 1 else {})]


def _rows(entry: _Entry) -> Iterator[tuple[int, list[object]]]:
    texts = entry.texts
    for amount, details in _parts(entry):
        paths = ("RmtInf/Ustrd", "RmtInf/Strd/CdtrRefInf/Ref", "RmtInf/Strd/RfrdDocInf/Nb", "AddtlTxInf")
        memo = " ".join(details[path] for path in paths if path in details)
        row = {
            "date": _first(texts, "BookgDt/Dt", "BookgDt/DtTm", "ValDt/Dt", "ValDt/DtTm")[:10],
            "payer": _first(details, "RltdPties/Dbtr/Nm", "RltdPties/UltmtDbtr/Nm"),
            "amount": amount,
            "currency": _first(texts, "Amt@Ccy"),
            "memo": memo or _first(texts, "AddtlNtryInf"),
            "direction": _first(texts, "CdtDbtInd"),
            "correction": _first(texts, "RvslInd") in ("true", "1"),
            "booking": _first(texts, "Sts", "Sts/Cd"),
        }
        yield entry.line, [row.get(column, "") for column in STATEMENT_HEADER]
