"""What a run asks on a model's behalf, in English and Japanese. No word of it is the model's."""

from collections.abc import Sequence

from msgspec import structs

from ..receivables.findings import Doubt
from ..receivables.policy import Language
from ..receivables.scope import Scope
from .questions import Question, question
from .report_words import evidence_in_words, scope_in_words
from .value_words import money_in_words, pick

PROPOSED = "proposed"

_FAILURES = {
    "key": ("The AI model's provider refused the API key.", "AIモデルのAPIキーが拒否されました。"),
    "outage": ("The AI model was not available.", "AIモデルを利用できませんでした。"),
    "budget": ("The budget for the AI model has run out.", "AIモデルの利用上限に達しました。"),
}


def about_case(customer: str, doubts: Sequence[Doubt], payable: bool, language: Language) -> Question:
    first = doubts[0]
    numbers = ", ".join(_brief(doubt.debt.number, 30) for doubt in doubts[:3]) + ("…" if doubts[3:] else "")
    owed = money_in_words(sum(doubt.debt.outstanding for doubt in doubts), first.debt.currency, language)
    shown = (structs.replace(e, text=_brief(e.text, 120)) for e in (*first.notes[-1:], *first.money[-3:]))
    evidence = "\n".join(evidence_in_words(item, first.debt.currency, language) for item in shown)
    customer = _brief(customer, 60)
    text = (
        f"{customer} owes {owed} on {numbers}. How does it stand?\n{evidence}",
        f"{customer} の {numbers}（残高 {owed}）はどの状況ですか。\n{evidence}",
    )
    typed = ("\nIf they promised a day, type it.", "\n支払の約束があれば、その日付を入力してください。")
    options = {
        "paid": ("This money pays it", "この入金で支払われている"),
        "disputed": ("They dispute it", "先方から異議がある"),
        "chase": ("It is unpaid: chase it", "未入金なので督促する"),
        "later": ("Leave it marked for review", "要確認のままにする"),
    }
    possible = {"paid": payable, "disputed": bool(first.notes)}
    return question(
        pick(text, language) + (pick(typed, language) if first.notes else ""),
        [(id, pick(pair, language)) for id, pair in options.items() if possible.get(id, True)],
        language,
    )


def with_proposal(asked: Question, scope: Scope, language: Language) -> Question:
    words = scope_in_words(scope, language)
    label = pick((f"The AI model's reading: {words}", f"AIモデルの解釈で確認する: {words}"), language)
    return {"text": asked["text"], "options": [{"id": PROPOSED, "label": label}, *asked["options"]]}


def with_failure(asked: Question, kind: str, language: Language) -> Question:
    said = f"{pick(_FAILURES[kind], language)}\n" if kind in _FAILURES else ""
    return {"text": said + asked["text"], "options": asked["options"]}


def _brief(text: str, most: int) -> str:
    """A question is kept in checkpoints, which must stay small."""
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 1]}…"
