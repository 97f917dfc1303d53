"""The fixed wording of a report, in English and Japanese."""

from ..receivables.report import Action, Finding
from .value_words import Pair

LABELS: dict[str, Pair] = {
    # Headings
    "title": ("Overdue invoice review", "支払期限超過 確認レポート"),
    "draft": ("Draft", "下書き"),
    "summary": ("Summary", "概要"),
    "totals": ("Totals", "合計"),
    "ages": ("Overdue by age", "経過期間別の残高"),
    "findings": ("Findings", "状況別の内訳"),
    "customers": ("Customers", "取引先別"),
    "invoices": ("Overdue invoices", "請求書別"),
    "due_today": ("Due on the as-of date", "基準日が期限の請求書"),
    "unapplied": ("Unapplied", "未消込"),
    "left_out": ("Left out", "集計対象外"),
    "coverage": ("What was read", "確認した範囲"),
    "notices": ("Please note", "注意事項"),
    "scope": ("Scope", "対象"),
    # Columns
    "as_of": ("As of", "基準日"),
    "currency": ("Currency", "通貨"),
    "count": ("Invoices", "件数"),
    "entries": ("Entries", "件数"),
    "overdue": ("Overdue", "期限超過額"),
    "not_due": ("Not yet due", "期限未到来"),
    "previous_overdue": ("Previous month-end", "前月末の残高"),
    "change": ("Change", "増減"),
    "rank": ("#", "順位"),
    "customer": ("Customer", "取引先"),
    "customer_id": ("Customer ID", "取引先コード"),
    "share": ("Share", "構成比"),
    "oldest_days": ("Oldest (days)", "最長日数"),
    "number": ("Invoice", "請求書番号"),
    "id": ("ID", "ID"),
    "instalment": ("Instalment", "分割回"),
    "issue_date": ("Issued", "請求日"),
    "due_date": ("Due", "支払期限"),
    "days_overdue": ("Days late", "超過日数"),
    "bucket": ("Age", "経過期間"),
    "billed": ("Billed", "請求額"),
    "amount": ("Amount", "金額"),
    "outstanding": ("Outstanding", "未回収額"),
    "finding": ("Finding", "状況"),
    "next_action": ("Next action", "次の対応"),
    "promised_date": ("Promised for", "支払約束日"),
    "evidence": ("Evidence", "根拠"),
    "decided_by": ("Decided by", "判定"),
    "kind": ("Kind", "種別"),
    "date": ("Date", "日付"),
    "detail": ("Payer or invoice", "振込名義・請求書"),
    "reason": ("Reason", "理由"),
    # Sentences
    "nothing_overdue": (
        "No invoice in scope is overdue.",
        "対象のうち、支払期限を過ぎた請求書はありません。",
    ),
    "due_today_note": (
        "Not overdue yet, so not in the overdue total.",
        "まだ期限を過ぎていないため、期限超過額には含めていません。",
    ),
    "unapplied_note": (
        "Money that is matched to no invoice. It is not deducted from the overdue total.",
        "請求書に消し込まれていない入金などです。期限超過額からは差し引いていません。",
    ),
    "left_out_note": (
        "These amounts could not be aged, and are not in the totals.",
        "次の金額は経過日数を判定できないため、合計に含めていません。",
    ),
    "actions_note": (
        "Totals and findings stand as of the as-of date. Next actions also use later payments.",
        "金額と状況は基準日時点のものです。次の対応には、基準日より後の入金も反映しています。",
    ),
}

FINDINGS: dict[Finding, Pair] = {
    "disputed": ("Disputed", "異議あり"),
    "likely_paid": ("Likely paid", "入金済みの可能性"),
    "withholding_tax": ("Withholding tax", "源泉徴収の差額"),
    "bank_fee": ("Bank fee", "振込手数料の差額"),
    "promised": ("Payment promised", "支払約束あり"),
    "promise_broken": ("Promise broken", "約束日を経過"),
    "needs_review": ("Needs review", "要確認"),
    "possible_duplicate": ("Possible duplicate", "重複請求の可能性"),
    "part_paid": ("Part paid", "一部入金"),
    "unpaid": ("Unpaid", "未入金"),
}

ACTIONS: dict[Action, Pair] = {
    "resolve_dispute": ("Resolve the dispute", "異議の内容を確認する"),
    "confirm_match": ("Match it; do not chase", "消し込む（督促不要）"),
    "book_withholding": ("Book the tax withheld", "源泉所得税を計上する"),
    "write_off_fee": ("Write off the fee", "手数料として処理する"),
    "wait_for_promise": ("Wait for the promise", "約束日まで待つ"),
    "chase_promise": ("Chase the promise", "約束の支払いを督促する"),
    "review_evidence": ("Review the evidence", "メモや入金を確認する"),
    "check_duplicate": ("Check for double billing", "重複の有無を確認する"),
    "chase_remainder": ("Chase the remainder", "残額を督促する"),
    "chase": ("Chase payment", "督促する"),
    "none_paid_since": ("None: paid since", "不要（その後に入金済み）"),
    "await_payment": ("Await payment", "入金を待つ"),
}

# Of evidence and of unapplied money.
KINDS: dict[str, Pair] = {
    "payment": ("Payment", "入金"),
    "credit": ("Credit", "値引・返品"),
    "deposit": ("Bank deposit", "銀行入金"),
    "overpayment": ("Overpayment", "過入金"),
    "note": ("Note", "メモ"),
    "flag": ("Marked as disputed in the books", "帳簿に異議ありの記録"),
    "invoice": ("Same as invoice", "同内容の請求書"),
    "mark": ("Corrected by a person", "担当者による訂正"),
}

DECIDERS: dict[str, Pair] = {
    "rule": ("Rule", "ルール"),
    "model": ("AI model", "AI"),
    "person": ("Person", "担当者"),
}

SOURCES: dict[str, Pair] = {
    "invoices": ("Invoices", "請求書"),
    "payments": ("Payments", "入金記録"),
    "credits": ("Credits", "値引・返品"),
    "deposits": ("Bank statement", "銀行明細"),
    "notes": ("Notes", "メモ"),
    "customers": ("Customers", "取引先"),
}

# Why an amount is left out, and why there is no comparison.
REASONS: dict[str, Pair] = {
    "no_due_date": ("No due date", "支払期限の記載がない"),
    "no_issue_date": ("No issue date to filter by", "絞り込みに必要な請求日がない"),
    "carried_original_missing": (
        "Carried forward from an invoice that is not in the books",
        "繰越元の請求書が帳簿にない",
    ),
    "payment_for_unknown_invoice": (
        "Payment for an invoice that is not in the books",
        "入金に対応する請求書が帳簿にない",
    ),
    "payment_for_ambiguous_invoice": (
        "Payment for a number that several invoices share",
        "同じ番号の請求書が複数あり、入金の対象を特定できない",
    ),
    "undated_payments": ("some payments have no date", "入金日が不明な請求書がある"),
    "no_payment_dates": ("the books do not say when invoices were paid", "帳簿に入金日の記録がない"),
    "books_start_later": ("the books start after that day", "帳簿の記録がその日より後に始まっている"),
}

NOTICES: dict[str, Pair] = {
    "bank_missing": (
        "No bank statement was read. Money received but not yet in the books is not reflected.",
        "銀行明細は読み込んでいません。帳簿に未記帳の入金は反映されていません。",
    ),
    "bank_stale": (
        "The bank statement ends on {first}. Later deposits are not reflected.",
        "銀行明細は{first}までです。それより後の入金は反映されていません。",
    ),
    "bank_gap": (
        "The bank statement has no deposit between {first} and {last}. Part of it may be missing.",
        "銀行明細に{first}から{last}までの間の入金がありません。明細が抜けている可能性があります。",
    ),
    "undated_assumed_paid": (
        "As instructed, {payments} with no date counted as received by the as-of date.",
        "入金日が不明な{payments}は、指示に従い、基準日までに入金済みとして集計しました。",
    ),
    "undated_assumed_unpaid": (
        "As instructed, {payments} with no date counted as not received by the as-of date.",
        "入金日が不明な{payments}は、指示に従い、基準日時点では未入金として集計しました。",
    ),
    "unjudged_no_model": (
        "{cases} left for a person to review: no AI model is set.",
        "AIモデルが未設定のため、{cases}は担当者の確認が必要です。",
    ),
    "unjudged_outage": (
        "{cases} left for a person to review: the AI model was not available.",
        "AIモデルを利用できなかったため、{cases}は担当者の確認が必要です。",
    ),
    "unjudged_budget": (
        "{cases} left for a person to review: the budget for the AI model ran out.",
        "AIモデルの利用上限に達したため、{cases}は担当者の確認が必要です。",
    ),
    "unjudged_key": (
        "{cases} left for a person to review: the AI model's provider refused the API key.",
        "AIモデルのAPIキーが拒否されたため、{cases}は担当者の確認が必要です。",
    ),
    "unjudged_invalid": (
        "{cases} left for a person to review: the AI model's answers failed the checks.",
        "AIモデルの回答が検証を通らなかったため、{cases}は担当者の確認が必要です。",
    ),
}
