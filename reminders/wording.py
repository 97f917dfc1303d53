"""Templates: plain text with a few named gaps. Nothing in one is ever run."""

import datetime as dt
import re
import unicodedata
from functools import cache
from importlib.resources import files
from itertools import groupby

from ..errors import InputError, LimitError
from ..language.value_words import date_in_words, money_in_words, pick
from ..receivables.policy import Language
from ..storage.templates import Template
from .addresses import one_line
from .proposal import Owed, totals

PLACEHOLDERS = ("customer", "company", "date", "invoices", "total")
LONGEST_SUBJECT = 200
LONGEST_BODY = 10_000  # not counting the invoice list

_GAP = re.compile(rf"\{{({'|'.join(PLACEHOLDERS)})\}}")
_STRAY = re.compile(r"[{｛]+[^{}｛｝\n]{0,30}[}｝]*|[}｝]")
_KANA = re.compile(r"[ぁ-ゖァ-ヺ]|株式会社|有限会社|合同会社|\([株有同]\)")
_KANJI = re.compile(r"[一-鿿]")


@cache
def packaged(name: str) -> str:
    return (files("duegraph.reminders") / "templates" / name).read_text(encoding="utf-8")


def in_use(edited: dict[Language, Template]) -> dict[Language, Template]:
    return {"en": from_text(packaged("en.txt")), "ja": from_text(packaged("ja.txt")), **edited}


def from_text(text: str) -> Template:
    """As it is edited in a file: the first line is the subject, and the rest the body."""
    subject, _, body = text.strip().partition("\n")
    return Template(subject.strip(), body.strip("\r\n"))


def tidy(subject: str, body: str, allowance: int = 0) -> Template:
    """Text that a person typed, fit for a mail."""
    if len(subject) > LONGEST_SUBJECT or len(body) > LONGEST_BODY + allowance:
        raise LimitError(
            f"A subject can have {LONGEST_SUBJECT} characters, and a body {LONGEST_BODY:,}.",
            f"件名は{LONGEST_SUBJECT}文字、本文は{LONGEST_BODY:,}文字までです。",
        )
    if not (subject := one_line(subject)):
        raise InputError("The subject is empty.", "件名が空です。")
    lines = ("".join(c for c in line if c.isprintable() or c in "\t\xa0\u3000") for line in body.splitlines())
    return Template(subject, "\n".join(line.rstrip() for line in lines).strip("\n"))


def checked(subject: str, body: str) -> Template:
    template = tidy(subject, body)
    if stray := _STRAY.search(_GAP.sub("", f"{template.subject}\n{template.body}")):
        known = " ".join(f"{{{name}}}" for name in PLACEHOLDERS)
        raise InputError(
            f"“{stray[0]}” is not a placeholder. They are: {known}.",
            f"「{stray[0]}」は差し込み項目ではありません。使えるのは半角の {known} です。",
        )
    if "{invoices}" not in template.body or "{invoices}" in template.subject:
        raise InputError(
            "A template must have {invoices}, the list of invoices, in its body and not in its subject.",
            "請求書の一覧 {invoices} は、件名ではなく本文に必ず入れてください。",
        )
    return template


def language_of(customer: str, invoices: list[Owed], ours: Language) -> Language:
    """Kana or a Japanese legal form settle it. Kanji alone may be Chinese, and many Japanese firms
    have Latin names, so those go by the currency and the company's own language."""
    name = unicodedata.normalize("NFKC", customer)
    hints = _KANJI.search(name) is not None, ours == "ja", all(owed.currency == "JPY" for owed in invoices)
    return "ja" if _KANA.search(name) or sum(hints) >= 2 else "en"


def fill(
    template: Template, customer: str, company: str, day: dt.date, invoices: list[Owed], language: Language
) -> tuple[str, str, str]:
    """The subject, the body, and the invoice list within it."""
    amounts = (money_in_words(amount, currency, language) for currency, amount in totals(invoices).items())
    values = {
        "customer": one_line(customer),
        "company": one_line(company),
        "date": date_in_words(day, language),
        "invoices": _invoice_list(invoices, language),
        "total": pick((" and ", "および"), language).join(amounts),
    }

    def filled(text: str) -> str:
        if not company:
            text = re.sub(r"(?m)^\{company\}\n|\{company\}[ \u3000]?", "", text)
        return _GAP.sub(lambda gap: values[gap[1]], text).strip("\n")

    return one_line(filled(template.subject))[:LONGEST_SUBJECT], filled(template.body), values["invoices"]


def _invoice_list(invoices: list[Owed], language: Language) -> str:
    """No columns: mail is read in proportional fonts."""
    blocks: list[str] = []
    sums = totals(invoices)
    for currency, group in groupby(invoices, lambda owed: owed.currency):
        blocks += (_entry(owed, language) for owed in group)
        total = money_in_words(sums[currency], currency, language)
        blocks.append(pick((f"Total outstanding: {total}", f"未入金額合計：{total}"), language))
    return "\n\n".join(blocks)


def _entry(owed: Owed, language: Language) -> str:
    number, due = one_line(owed.number), date_in_words(owed.due_date, language)
    issued = date_in_words(owed.issue_date, language) if owed.issue_date else ""
    left, billed = (money_in_words(n, owed.currency, language) for n in (owed.outstanding, owed.amount))
    if language == "ja":
        part = f"第{owed.instalment}回" if owed.instalment else ""
        about = "、".join(filter(None, [issued and f"{issued}付", part]))
        rest = f"（ご請求額 {billed}の残額）" if left != billed else ""
        heading = f"・請求書番号 {number}{about and f'（{about}）'}"
        return f"{heading}\n　お支払期限：{due}\n　未入金額：{left}{rest}"
    part = f", instalment {owed.instalment}" if owed.instalment else ""
    rest = f" (the balance of {billed})" if left != billed else ""
    return f"Invoice {number}{issued and f' of {issued}'}{part}\n  Due: {due}\n  Outstanding: {left}{rest}"
