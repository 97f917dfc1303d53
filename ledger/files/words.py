"""The words that books use for a status, a type or a yes, and the plain word for each."""

import re
import unicodedata


def fold(text: str) -> str:
    """A word or header without its case, width, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def _table(**spellings: str) -> dict[str, str]:
    return {word.strip(): plain for plain, words in spellings.items() for word in [plain, *words.split(",")]}


_VOID = """voided, cancelled, canceled, deleted, reversed, 取消, 取消済, 取消済み, 取り消し, 取消し, 無効,
    削除, 削除済, 削除済み, キャンセル, キャンセル済み, 破棄"""
_PAID = """settled, closed, completed, complete, fully paid, paid in full, cleared, 入金済, 入金済み, 支払済,
    支払済み, 支払い済み, 振込済, 振込済み, 決済済, 決済済み, 消込済, 消込済み, 回収済, 回収済み, 完了,
    入金完了, 完済, 済, 済み"""

# Two kinds of open that say more than `open` does.
OPEN_WORDS = _table(
    partial="""part paid, partly paid, partially paid, partially_paid, partly paid and discounted, 一部入金,
        一部入金済, 一部入金済み, 一部支払, 一部決済, 一部消込""",
    disputed="in dispute, 係争中",
)
# Of invoices. Spellings are in lower case; files may also vary their width, spaces and punctuation.
STATUS_WORDS = dict.fromkeys(OPEN_WORDS, "open") | _table(
    open="""unpaid, not paid, sent, viewed, issued, posted, approved, authorised, authorized, finalized,
        outstanding, unsettled, due, not due, overdue, past due, past_due, late, awaiting payment, pending,
        current, active, overdue and discounted, unpaid and discounted, 未入金, 未払, 未払い, 未決済,
        未回収, 未収, 未消込, 未設定, 未, 入金待ち, 支払待ち, 決済待ち, 請求済, 請求済み, 請求中, 送付済,
        送付済み, 未送付, 送信済, 送信済み, 発行済, 発行済み, 確定, 延滞, 遅延, 滞納, 期限超過, 期日超過,
        期限切れ, 督促中, 督促済, 督促済み""",
    paid=f"{_PAID}, credit note issued",
    draft="awaiting approval, pending approval, 下書き, 下書, 作成中, 未発行, 未請求, 承認待ち",
    void=f"{_VOID}, uncollectible, written off, bad debt, 貸倒, 貸倒れ, 貸し倒れ",
)
# Of payments and credits: `paid` ones count, and `void` ones do not. A refund is a row of its own.
PAYMENT_STATUS_WORDS = _table(
    paid=f"""{_PAID}, succeeded, success, successful, received, posted, applied, unapplied, open, issued,
        sent, partial, approved, authorised, authorized, finalized, available, consumed, reconciled,
        confirmed, active, 確定, 有効, 成功, 適用済, 適用済み, 未適用, 未消込, 発行済, 発行済み""",
    void=f"""{_VOID}, failed, declined, bounced, pending, processing, draft, 失敗, 不渡り, 保留, 処理中,
        下書き""",
)
TYPE_WORDS = _table(
    invoice="sales invoice, tax invoice, inv, accrec, debit note, 請求書, 請求, 売上, 適格請求書",
    credit="""credit note, credit_note, credit memo, sales credit note, accreccredit, 赤伝, 赤伝票, 返品,
        値引, 値引き, 返還請求書, 適格返還請求書, クレジットノート""",
    quote="quotation, estimate, proforma, proforma invoice, 見積, 見積書, 見積り, 見積もり, 御見積書",
    bill="""supplier bill, vendor bill, purchase invoice, supplier invoice, bill credit note, vendor credit,
        accpay, accpaycredit, 仕入, 仕入請求書, 受取請求書, 買掛, 買掛金""",
)
FLAG_WORDS = _table(
    yes="y, true, t, 1, disputed, はい, あり, 有, 有り, 係争中, 異議あり, 取消, 削除, 済, 済み, ○, 〇, ✓, ✔",
    no="n, false, f, 0, undisputed, いいえ, なし, 無, 無し, 未, ×",
)
# Other words in these columns are other kinds of transaction, so they mean no.
MARKER_WORDS = {
    "refund": _table(yes="refund, chargeback, 返金, 払戻, 払戻し, 払い戻し"),
    "correction": _table(yes="true, 訂正"),
}
DIRECTION_WORDS = _table(
    deposit="in, credit, cr, crdt, c, 入金, 入, 受入, 預入, 振替入金, 振込入金",
    withdrawal="out, debit, dr, dbit, d, 出金, 出, 払出, 支払, 支払い, 引出, 振替支払い",
)
