"""An invoice's workings, in English and Japanese."""

from ..receivables.workings import Standing, Term
from .value_words import Pair

STANDINGS: dict[Standing, Pair] = {
    "overdue": (
        "Overdue: it has a balance, and its due date has passed.",
        "残高があり、支払期限を過ぎています。",
    ),
    "due_today": (
        "Not overdue: it falls due on the as-of date.",
        "支払期限が基準日当日のため、期限超過ではありません。",
    ),
    "in_grace": (
        "Not overdue: it is within the grace days.",
        "猶予日数の範囲内のため、期限超過ではありません。",
    ),
    "not_due": (
        "Not overdue: it falls due after the as-of date.",
        "支払期限が基準日より後のため、期限超過ではありません。",
    ),
    "settled": (
        "Not overdue: nothing was owed on the as-of date.",
        "基準日時点で残高がないため、対象外です。",
    ),
    "issued_later": (
        "Out: it was issued after the as-of date.",
        "基準日より後に発行されたため、対象外です。",
    ),
    "draft": ("Out: it is a draft.", "下書きのため、対象外です。"),
    "void": ("Out: it is void.", "取消済みのため、対象外です。"),
    "quote": ("Out: it is a quote.", "見積書のため、対象外です。"),
    "bill": ("Out: it is a supplier's bill.", "仕入先からの請求書のため、対象外です。"),
    "credit": (
        "It is a credit note: what is left of it is unapplied.",
        "返金・値引伝票のため、残額は未消込に含まれます。",
    ),
    "customer": ("Out: its customer is outside the scope.", "取引先が指定の範囲外です。"),
    "currency": ("Out: its currency is outside the scope.", "通貨が指定の範囲外です。"),
    "due_date": ("Out: its due date is outside the scope.", "支払期限が指定の範囲外です。"),
    "issue_date": ("Out: its issue date is outside the scope.", "請求日が指定の範囲外です。"),
    "days_late": (
        "Out: it is overdue, but its days late are outside the scope.",
        "期限超過ですが、超過日数が指定の範囲外です。",
    ),
    "amount": (
        "Out: it is overdue, but its amount is outside the scope.",
        "期限超過ですが、金額が指定の範囲外です。",
    ),
    "no_due_date": ("Left out: with no due date, it cannot be aged.", "支払期限がないため、集計できません。"),
    "no_issue_date": (
        "Left out: the scope goes by issue date, and it has none.",
        "請求日がないため、請求日の条件で判定できません。",
    ),
}

TERMS: dict[Term, Pair] = {
    "billed": ("Billed", "請求額"),
    "carried_forward": ("Carried forward, counted on the earlier invoices", "繰越額（元の請求書で計上）"),
    "payment": ("Payment", "入金"),
    "refund": ("Refund", "返金"),
    "credit": ("Credit", "値引・相殺"),
    "stated": ("Paid, as the invoice's own row says", "請求データ上の入金"),
    "confirmed": ("Confirmed match", "消込"),
    "written_off": ("Written off with a match", "消込時の差額処理"),
    "carried_payment": ("Paid through a carried-forward balance", "繰越に伴う入金の振替"),
    "overpaid": ("Overpaid, shown as unapplied", "過入金（未消込に計上）"),
}

LATER = (" (after the as-of date: not counted)", "（基準日より後のため含めず）")
OUTSTANDING = ("Outstanding on {day}", "{day}時点の残高")
LATE = ("due {due}, {days} days late", "支払期限 {due}、{days}日超過")
DUE = ("due {due}", "支払期限 {due}")
MOVED = ("{moved} (moved from {due})", "{moved}（休業日のため {due} から変更）")
READ_TODAY = (
    "The run's own evidence does not hold this invoice, so this is from today's books.",
    "実行時の記録にこの請求書がないため、現在の帳簿から計算しました。",
)
NO_REPORT = ("This is from today's books.", "現在の帳簿から計算しました。")
