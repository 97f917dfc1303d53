"""Payer names as banks write them, and customer names, brought to one form."""

import re
import unicodedata
from typing import NamedTuple

_HIRAGANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
# NFKC would put a space before a detached voicing mark instead of joining it to its kana.
_BEFORE_NFKC = str.maketrans("゛゜‐‑–—―−’", "\u3099\u309a------'")
_BANK_KANA = str.maketrans("ァィゥェォッャュョヮヵヶヲヰヱヂヅ", "アイウエオツヤユヨワカケオイエジズ")
_ACCENTS = dict.fromkeys(range(0x300, 0x370))

# The banks' abbreviation for a legal form, and the ways it is written out.
_FORMS = {
    "カ": "株式会社 カブシキガイシヤ カブシキカイシヤ (株)",
    "ユ": "有限会社 ユウゲンガイシヤ ユウゲンカイシヤ (有)",
    "ド": "合同会社 ゴウドウガイシヤ ゴウドウカイシヤ (同)",
    "メ": "合名会社 ゴウメイガイシヤ (名)",
    "シ": "合資会社 ゴウシガイシヤ (資)",
    "イ": "医療法人社団 医療法人財団 社会医療法人 医療法人 (医) "
    "イリヨウホウジンシヤダン イリヨウホウジンザイダン イリヨウホウジン",
    "ザイ": "一般財団法人 公益財団法人 財団法人 (財) (一財) (公財) "
    "イツパンザイダンホウジン コウエキザイダンホウジン ザイダンホウジン",
    "シヤ": "一般社団法人 公益社団法人 社団法人 (社) (一社) (公社) "
    "イツパンシヤダンホウジン コウエキシヤダンホウジン シヤダンホウジン",
    "ガク": "学校法人 (学) ガツコウホウジン",
    "フク": "社会福祉法人 (福) シヤカイフクシホウジン",
    "トクヒ": "特定非営利活動法人 NPO法人 (特非) トクテイヒエイリカツドウホウジン",
    "シユウ": "宗教法人 (宗) シユウキヨウホウジン",
    "ドク": "独立行政法人 (独) ドクリツギヨウセイホウジン",
    "ダイ": "国立大学法人 公立大学法人 コクリツダイガクホウジン",
    "ベン": "弁護士法人 ベンゴシホウジン",
    "ゼイ": "税理士法人 ゼイリシホウジン",
    "ロウム": "社会保険労務士法人 シヤカイホケンロウムシホウジン",
    "シホウ": "司法書士法人 シホウシヨシホウジン",
    "ギヨ": "行政書士法人 ギヨウセイシヨシホウジン",
}
_MARK_OF = {words: mark for mark, spellings in _FORMS.items() for words in spellings.split()}
_WRITTEN_OUT = re.compile("|".join(map(re.escape, sorted(_MARK_OF, key=len, reverse=True))))
_MARKS = "|".join(sorted(_FORMS, key=len, reverse=True))
_MARK = re.compile(rf"\(({_MARKS})(?:\)|(?![ァ-ー]))|(?<![ァ-ー])({_MARKS})\)|^(カ|ユ)\.")
_BRANCH_MARK = re.compile(r"\((?:エイ|シユツ)(?:\)|$)|(?:営業所|出張所|エイギヨウシヨ)$")
_LATIN_FORM = re.compile(
    r"(?<=[\s,])(?:&\s*|AND\s+)?(?:CO|COMPANY|CORP|CORPORATION|INC|INCORPORATED|LTD|LIMITED|L\.?L\.?[CP]|LP"
    r"|PLC|GMBH|AG|PTY|PTE|K\.?K|G\.?K|B\.?V|N\.?V|S\.?A|S\.?A\.?S|SARL|SRL|OY|AB)(?![\w'-])\.?"
)

_CHANNEL = re.compile(
    r"(?:(?:カ[-ー]ド|ネツト|テレ|電信|他行|IB|FB|ATM)?(?:オ?振リ?込ミ?|送金|入金)+(?:\d(?!\d))?"
    r"|振替(?:入金)?|フリコミ(?![ァ-ー])"
    r"|(?:(?:INCOMING |INWARD )?(?:ACH|WIRE|EFT|BACS|CHAPS|SEPA|FASTER|BANK GIRO|BANK|ONLINE|DIRECT)"
    r"(?: (?:CREDIT|DEPOSIT|TRANSFER|PAYMENTS?|RECEIPT|IN|CR))+(?: FROM)?|ACH|EFT|BACS|BGC|FPI|SEPA|CHAPS"
    r"|(?:WIRE|TRANSFER|PAYMENT|DEPOSIT|ZELLE|ZELLE PAYMENT|RECEIVED) FROM|ORIG CO NAME|THE)\b)[\s*:/-]*"
)
_TRAILER = re.compile(
    r"\s(?:(?:DES|INDN|CO ID|ORIG ID|ID|SEC|TRN|TRACE#?)\s?:|(?:PPD|CCD|CTX|REF|REFERENCE)\b).*"
    r"|(?:\s(?:ACH|PAYMENTS?|PMTS?|PYMT|EPAY|PAYABLES|VENDOR|BILL ?PAY))+(?:\s[\d\s]*)?$|\s*(?:御中|様)$"
)
_REFERENCE = re.compile(r"(?:\b(?:INVOICE|INV|NO|PO)[\s.#:-]*|#)\d[\d/-]*|\d{6,}")
_CODE = re.compile(r"\d[\d-]*(?:\s+|(?=[^\x00-\x7f]))|\d{4,}")
_UNSPOKEN = re.compile(r"[-ー'.]")
_WORD = re.compile(r"[^\W\d_]+|\d+")

_UNVOICED = {0x3099: None, 0x309A: None}
_LENGTHENER = re.compile(
    "(?<=[オコソトノホモヨロ])[ウオ]+|(?<=[ウクスツヌフムユル])ウ+|(?<=[エケセテネヘメレ])イ+"
)
_KANA = re.compile("[ァ-ヺ]")
_KANJI = re.compile("[々-〇\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")


class Name(NamedTuple):
    words: tuple[str, ...]
    form: str  # the legal form's bank abbreviation; "" if none, or not a Japanese one
    closed: int  # how many words stand before a legal form that ends the name; 0 if none does

    @property
    def key(self) -> str:
        return "".join(self.words)


def payer_key(text: str) -> str:
    """The same for every way that banks write one payer; "" if the text names nobody.

    Confirmed payers are stored under it.
    """
    return parse(text).key


def fold(text: str) -> str:
    """Upper case and full-size katakana, without accents: the letters that a bank can print."""
    text = unicodedata.normalize("NFKD", text.translate(_BEFORE_NFKC)).translate(_ACCENTS)
    text = unicodedata.normalize("NFC", text).upper().translate(_HIRAGANA).translate(_BANK_KANA)
    return " ".join(text.split())


def parse(text: str) -> Name:
    """Splits a name from the bank's wording, codes and legal form around it."""
    text = fold(text[:200])
    while channel := _CHANNEL.match(text):
        text = text[channel.end() :]
    text = _TRAILER.sub("", text)
    bare = _REFERENCE.sub(" ", text).strip()
    if code := _CODE.match(bare):
        bare = bare[code.end() :]
    text = _WRITTEN_OUT.sub(lambda found: f"({_MARK_OF[found[0]]})", _BRANCH_MARK.sub("", bare or text))
    mark = _MARK.search(text)
    head, _, tail = _LATIN_FORM.sub("\0", _MARK.sub("\0", text)).partition("\0")
    before, after = (_WORD.findall(_UNSPOKEN.sub("", part)) for part in (head, tail))
    words = tuple(word for word in before + after if word != "AND")
    closed = len(before) - before.count("AND") if head != text else 0
    return Name(words, mark[mark.lastindex or 0] if mark else "", closed)


def without_form(name: str) -> str:
    """A customer's name as written, less its legal form."""
    return _WRITTEN_OUT.sub(" ", unicodedata.normalize("NFKC", name)).strip()


def sound(key: str) -> str:
    """A key without voicing or vowel length, on which spellings of one name differ (ナカシマ, ナカジマ)."""
    key = key.replace("ヴア", "バ").replace("ヴイ", "ビ").replace("ヴエ", "ベ").replace("ヴオ", "ボ")
    return _LENGTHENER.sub("", unicodedata.normalize("NFD", key.replace("ヴ", "ブ")).translate(_UNVOICED))


def width(text: str) -> int:
    """How many of a bank's columns the text fills. A voicing mark takes one of its own."""
    return len(unicodedata.normalize("NFKD", text.strip()))


def has_kana(key: str) -> bool:
    return _KANA.search(key) is not None


def has_kanji(key: str) -> bool:
    return _KANJI.search(key) is not None
