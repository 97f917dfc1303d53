"""What an approver is asked and told, in English and Japanese. The mails' own words are templates."""

import datetime as dt
from collections.abc import Mapping
from typing import Literal

from ..receivables.policy import Language
from .questions import Question
from .value_words import Pair, counted, date_in_words, pick

# What may happen between writing a reminder and sending it.
Change = Literal["paid", "deposit", "settled", "disputed", "marked", "note", "changed", "address"]
Failure = Literal["server", "refused", "folder", "no_sender", "revoked", "not_sent"]

_REASONS: dict[str, Pair] = {
    # Held back when the reminders are written: by next action, or a recent reminder.
    "resolve_dispute": ("Disputed", "異議が出ています"),
    "confirm_match": ("Likely paid", "入金済みの可能性があります"),
    "book_withholding": ("Short only by withholding tax", "差額は源泉徴収税です"),
    "write_off_fee": ("Short only by a transfer fee", "差額は振込手数料です"),
    "wait_for_promise": ("Payment is promised", "支払いの約束があります"),
    "review_evidence": ("A note or deposit needs review", "未確認のメモか入金があります"),
    "check_duplicate": ("May be billed twice", "重複請求の可能性があります"),
    "await_payment": ("Not overdue today", "本日時点では期限を過ぎていません"),
    "none_paid_since": ("Paid since the as-of date", "基準日より後に入金済みです"),
    "reminded": ("Already reminded on {}", "{}に督促済みです"),
    "no_address": ("No email address", "メールアドレスがありません"),
    "bad_address": ("The email address is not valid: {}", "メールアドレスが正しくありません：{}"),
    # Changes.
    "paid": ("They have paid since it was written", "文面の作成後に入金がありました"),
    "deposit": ("A new bank deposit may be theirs", "この取引先からの可能性がある銀行入金が見つかりました"),
    "settled": (
        "An invoice was paid or withdrawn after it was written",
        "文面の作成後に、請求書が入金済みか取消になりました",
    ),
    "disputed": ("A dispute was recorded after it was written", "文面の作成後に異議が記録されました"),
    "marked": ("An invoice was marked after it was written", "文面の作成後に担当者の訂正がありました"),
    "note": ("A note was added after it was written", "文面の作成後にメモが追加されました"),
    "changed": ("The books no longer agree with it", "文面が現在の帳簿と一致しません"),
    "address": ("Their email address has changed", "メールアドレスが変更されました"),
    # Failures.
    "server": ("The mail server could not be used: {}", "メールサーバーを利用できませんでした：{}"),
    "refused": ("The mail server refused it: {}", "メールサーバーに拒否されました：{}"),
    "folder": ("The file could not be written: {}", "ファイルを書き出せませんでした：{}"),
    "no_sender": ("No sender address is set", "差出人アドレスが未設定です"),
    "revoked": ("Its approver may no longer approve", "承認者の権限が取り消されました"),
    "not_sent": ("A person found that it was not sent", "担当者が未送信であることを確認しました"),
    "partly_refused": ("Some addresses were refused: {}", "一部の宛先は拒否されました：{}"),
    "unknown": (
        "Sending was cut off. Check with the mail server or the customer whether it went",
        "送信中に中断されました。届いたかどうかをメールサーバーか取引先に確認してください",
    ),
}

_STATUSES: dict[str, Pair] = {
    "proposed": ("Awaiting approval", "承認待ち"),
    "declined": ("Not approved", "未承認"),
    "letter": ("Letter to print", "郵送用"),
    "left_out": ("Not printed", "印刷の対象外"),
    "queued": ("Queued", "送信待ち"),
    "sending": ("Sending", "送信中"),
    "sent": ("Sent", "送信済み"),
    "written": ("Written to a file", "ファイルに出力済み"),
    "posted": ("Posted", "郵送済み"),
    "unknown": ("Outcome unknown", "結果不明"),
    "failed": ("Failed", "送信失敗"),
    "withheld": ("Not sent", "送信見送り"),
    "dropped": ("Dropped", "除外"),
    "cancelled": ("Cancelled", "中止"),
}

WARNINGS: dict[str, Pair] = {
    "no_name": (
        "The company's name is not set, so these reminders do not say who is writing.",
        "会社名が未設定のため、文面に差出人の社名が入っていません。",
    ),
    "no_sender": ("No sender address is set.", "差出人アドレスが未設定です。"),
}

ASKED_AGAIN: Pair = (
    "Nothing was done: only one of the options counts as an answer.",
    "何も実行していません。選択肢のいずれかで回答してください。",
)
REVOKED: Pair = (
    "Nothing was done: whoever answered may not approve. Another approval is needed.",
    "回答した方に承認の権限がないため、何も実行していません。改めて承認が必要です。",
)


def reason_in_words(reason: str, detail: str, language: Language) -> str:
    if reason == "reminded":
        detail = date_in_words(dt.date.fromisoformat(detail), language)
    return pick(_REASONS[reason], language).format(detail) if reason else ""


def status_in_words(status: str, language: Language) -> str:
    return pick(_STATUSES[status], language)


def _question(text: Pair, options: Mapping[str, Pair], language: Language) -> Question:
    return {
        "text": pick(text, language),
        "options": [{"id": id, "label": pick(label, language)} for id, label in options.items()],
    }


def send_question(mails: int, language: Language) -> Question:
    text = (f"Send {counted(mails, 'payment reminder')}?", f"督促メール{mails:,}通を送信しますか。")
    options = {"approve": ("Approve and send", "承認して送信する"), "decline": ("Send nothing", "送信しない")}
    return _question(text, options, language)


def delete_question(draft: str, scope: str, language: Language) -> Question:
    text = (
        f"{draft}: {scope}. Delete it? This cannot be undone.",
        f"{draft}：{scope}。削除しますか。元には戻せません。",
    )
    options = {"approve": ("Approve and delete", "承認して削除する"), "decline": ("Keep it", "削除しない")}
    return _question(text, options, language)


def retry_question(sent: int, failed: int, unknown: int, language: Language) -> Question:
    text = (f"Sent: {sent:,}. Failed: {failed:,}.", f"送信済み{sent:,}通、送信失敗{failed:,}通です。")
    if unknown:
        text = (
            f"{text[0]} Outcome unknown: {unknown:,}. Check those in the outbox: a retry leaves them out.",
            f"{text[1]}結果不明の{unknown:,}通は再送の対象外です。送信履歴で1通ずつ確認してください。",
        )
    options = {"retry": ("Try the failed ones again", "失敗したメールを再送する")} if failed else {}
    return _question(text, options | {"close": ("Send no more", "これ以上送信しない")}, language)
