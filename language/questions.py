"""What a run asks and how it refuses, in English and Japanese."""

import datetime as dt
from collections.abc import Sequence
from typing import TypedDict

from ..receivables.books import Customer
from ..receivables.policy import Language
from ..receivables.scope import Scope
from .report_words import date_in_words, scope_in_words
from .value_words import Pair, pick

MOST_OPTIONS = 12
CANCEL = "cancel"


class Option(TypedDict):
    id: str
    label: str


class Question(TypedDict):
    text: str
    options: list[Option]


def question(text: str, options: Sequence[tuple[str, str]], language: Language) -> Question:
    """Every question can also be answered by cancelling the run."""
    choices = [*options, (CANCEL, pick(("Cancel this review", "この確認を取りやめる"), language))]
    return {"text": text, "options": [{"id": id, "label": label} for id, label in choices]}


def unclear_words(words: Sequence[str], rest: Scope, hint: Pair | None, language: Language) -> Question:
    english, japanese = ", ".join(f"“{word}”" for word in words), "".join(f"「{word}」" for word in words)
    text = (
        f"I could not tell what {english} means here. Say it another way, or choose:",
        f"{japanese}の意味が分かりませんでした。別の言い方で入力するか、次から選んでください。",
    )
    if hint:
        text = f"{english}: {hint[0]}", f"{japanese}: {hint[1]}"
    scope = scope_in_words(rest, language)
    ignore = (f"Leave those words out: {scope}", f"その言葉を除いて確認する: {scope}")
    return question(pick(text, language), [("ignore", pick(ignore, language))], language)


def customer_label(customer: Customer) -> str:
    return (
        f"{customer.name} ({customer.id})" if customer.id and customer.id != customer.name else customer.name
    )


def which_customer(name: str, fits: Sequence[Customer], language: Language) -> Question:
    if not fits:
        text = (
            f"No customer fits “{name}”. Type the name or id as it is in the books.",
            f"「{name}」に当たる取引先がありません。帳簿どおりの名称かIDを入力してください。",
        )
        return question(pick(text, language), [], language)
    text = (
        f"{len(fits)} customers fit “{name}”. Which do you mean? You can also type a name or id.",
        f"「{name}」に当たる取引先が{len(fits)}件あります。どの取引先ですか。名称やIDの入力もできます。",
    )
    options = [(customer.id or customer.name, customer_label(customer)) for customer in fits[:MOST_OPTIONS]]
    everyone = ("all", pick((f"All {len(fits)} of them", f"{len(fits)}件すべて"), language))
    return question(pick(text, language), [*options, everyone], language)


def undated_payments(count: int, as_of: dt.date, language: Language) -> Question:
    day = date_in_words(as_of, language)
    text = (
        f"The books show a payment with no date on {count:,} invoice{'s' if count > 1 else ''}, so they "
        f"cannot say what was still owed on {day}. A payments file or a bank statement would date them. "
        "How shall I go on?",
        f"入金日の分からない入金が請求書{count:,}件にあるため、{day}時点の残高を確定できません。"
        "入金データか銀行明細を取り込むと日付が分かります。どのように進めますか。",
    )
    options = {
        "today": ("Review as of today instead", "本日時点で確認する"),
        "paid": (f"Count them as paid by {day}", f"{day}までに入金済みとして扱う"),
        "unpaid": (f"Count them as still unpaid on {day}", f"{day}時点では未入金として扱う"),
    }
    return question(
        pick(text, language), [(id, pick(pair, language)) for id, pair in options.items()], language
    )


def other_job(words: str, language: Language) -> str:
    text = (
        f"duegraph cannot do that (“{words}”). It reviews overdue invoices and saves the review as a draft. "
        "Try: check the overdue invoices and save this month's review as a draft.",
        f"その依頼（「{words}」）には対応していません。duegraph は支払期限を過ぎた請求書を調べ、"
        "確認用レポートを下書き保存します。"
        "例: 支払期限を過ぎた請求書を調べ、今月の確認用レポートを下書き保存して",
    )
    return pick(text, language)
