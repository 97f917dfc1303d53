"""Which currency an amount is in."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from .cells import NOTHING, Bad, read_text

_ISO_4217 = """AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP
    BYN BZD CAD CDF CHF CLF CLP CNH CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL
    GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW
    KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO
    NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SLL SOS
    SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYI UYU UYW UZS VED VES VND VUV
    WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG ZWL"""
CODES = frozenset(_ISO_4217.split())
_DOLLARS = """USD ARS AUD BBD BMD BND BSD BZD CAD CLP COP DOP FJD GYD HKD JMD KYD LRD MXN NAD NZD SBD SGD SRD
    TTD TWD UYU XCD"""
_SIGNS = {
    "JPY": "円,日本円,円也,YEN,JP¥,JAPANESE YEN,\\",  # cp932 has ¥ where ASCII has the backslash
    "JPY CNY": "¥",
    _DOLLARS: "$,ドル",
    "USD": "US$,米ドル,USドル,US DOLLAR,US DOLLARS",
    "EUR": "€,ユーロ,EURO,EUROS",
    "GBP": "£,ポンド,英ポンド",
    "CNY": "元,人民元,RMB,CN¥",
    "AUD": "A$,AU$,豪ドル",
    "CAD": "C$,CA$",
    "SEK NOK DKK ISK": "KR,KR.",
    "NZD": "NZ$", "HKD": "HK$", "SGD": "S$", "TWD": "NT$", "BRL": "R$", "MXN": "MX$", "KRW": "₩,ウォン",
    "INR": "₹", "THB": "฿", "VND": "₫", "PHP": "₱", "PLN": "ZŁ",
}  # fmt: skip
# A mark, and the currencies that use it: the likeliest first.
MARKS = {code: (code,) for code in CODES} | {
    sign: tuple(codes.split()) for codes, signs in _SIGNS.items() for sign in signs.split(",")
}
_HEADER_MARK = re.compile(r"(.+?)\s*(?:[(\[]([^()\[\]]+)[)\]]|[ _](?:in )?([A-Za-z]{3}|[$€£¥]))")


def split_header(header: str) -> tuple[str, str | None]:
    """A header without the currency at its end, and that mark: 金額(円), Amount in USD."""
    text = unicodedata.normalize("NFKC", header[:200]).strip()
    if found := _HEADER_MARK.fullmatch(text):
        mark = (found[2] or found[3]).strip()
        # ALL and TOP are currencies too, so lower case is taken only for the common ones.
        if mark in MARKS or mark.upper() in ("USD", "EUR", "JPY", "GBP", "CAD", "AUD", "YEN"):
            return found[1], mark.upper()
        if mark.endswith("円") and mark[:-1].strip("・, :") in ("税込", "単位"):
            return found[1] + "税込" * ("税込" in mark), "円"
    return text, None


def read_currency(cell: Any) -> str | None:
    text = read_text(cell) or ""
    if text in NOTHING:
        return None
    mark = unicodedata.normalize("NFKC", text).upper()
    if mark in MARKS and len(MARKS[mark]) <= 2:
        return MARKS[mark][0]
    raise Bad(
        "does not name one currency. Write its ISO code, such as JPY or USD.",
        "は通貨を特定できません。JPY や USD などの通貨コードにしてください。",
    )


@dataclass(frozen=True)
class Currencies:
    """What stands in where a row does not name its currency."""

    given: str | None = None  # by --currency, else by the layout
    usual: str | None = None  # the company's
    japanese: bool = False  # the header is
    needed: bool = True  # a payment can do without: it is in its invoice's

    @property
    def default(self) -> str | None:
        if not self.needed:
            return self.given
        return self.given or self.usual or ("JPY" if self.japanese else None)

    def unmarked(self, others: list[str]) -> str | None:
        """Reports mark only a column's first row or its total, so the marks of other rows count."""
        if self.given or not others:
            return self.default
        try:
            currency = self.choose(None, others)
        except Bad:
            currency = ""
        if currency == "" or (self.usual and currency not in (self.usual, None)):
            marks = ", ".join(others)
            raise Bad(
                f"has no currency mark, while other amounts have {marks}. Give its currency with --currency.",
                f"には通貨記号がなく、ほかの金額には {marks} があります。--currency で指定してください。",
            )
        return currency

    def choose(self, named: str | None, marks: list[str]) -> str | None:
        """`marks` are those of the row's amounts and of their headers."""
        if not marks:
            return named or self.default
        expected = self.given or self.usual
        narrowest = list(min((MARKS[mark] for mark in marks), key=len))
        if named:
            currency = named
        elif len(narrowest) <= 2:
            currency = expected if expected in narrowest else narrowest[0]
        elif expected or narrowest[0] == "USD":
            currency = expected or "USD"
        else:
            return None
        for mark in marks:
            if currency not in MARKS[mark]:
                raise Bad(
                    f"has the mark {mark}, but the currency is {currency}. Correct it, or give --currency.",
                    f"の通貨記号 {mark} が {currency} と合いません。値か --currency を確認してください。",
                )
        return currency if self.needed or named or self.given or len(narrowest) <= 2 else None
