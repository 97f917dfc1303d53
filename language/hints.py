"""What to say when the words of a request are known, and still give no scope."""

from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from typing import cast

from .bounds import Bound
from .periods import Period
from .stamps import Stamp
from .tokens import Token

_LEAP_YEAR = 2024

_FUTURE = (
    "That day has not come yet, so the books cannot say what will be unpaid then. "
    "Name today or an earlier day, such as “end of last month”.",
    "その日はまだ来ていないため、その時点の未入金は分かりません。"
    "「本日」や「先月末」など、今日以前の日を指定してください。",
)
_WHICH_DATE = (
    "It may be the due date, the issue date or the day of the review. "
    "Say “due in …”, “issued in …” or “as of …”.",
    "支払期限、請求日、基準日のどれを指すか分かりません。「…期限」「…発行」「…末時点」のように指定してください。",
)
_EACH_INVOICE = (
    "An amount can limit each invoice, but not a customer's total. For that, say “invoices over …”.",
    "金額の条件は請求書ごとに適用され、取引先の合計には使えません。「…円以上の請求書」のように指定してください。",
)
_YEAR_FIRST = (
    "It is not a date, or could be read as two. Write the year first, as in 2026-09-04.",
    "存在しない日付か、二通りに読める日付です。「2026年9月4日」のように指定してください。",
)
_WHICH_YEAR = (
    "It may be last year's, or the one about to come. Add the year.",
    "昨年のことか、これから来る日のことか分かりません。年も指定してください。",
)
_WHICH_UNIT = (
    "It may be days or money. Add the unit, as in “over 90 days” or “over $90”.",
    "日数か金額か分かりません。「90日以上」「90円以上」のように単位を付けてください。",
)
_BOTH_ENDS = (
    "Write both ends of the range in full, as in “$1k to $5k”.",
    "「10万円〜50万円」のように、範囲の両方に単位を付けてください。",
)
_ONE_SET = (
    "A review has one set of conditions, which all apply. Make a request for each.",
    "条件は「かつ」でのみ組み合わせられます。条件ごとに分けて依頼してください。",
)
_LEAVING_OUT = (
    "Only customers and small amounts can be left out. Say what to include instead.",
    "除外できるのは、取引先と少額の請求書だけです。含めるものを指定してください。",
)
ONLY_OVERDUE = (
    "A review holds only overdue invoices. To ask for those, say “list overdue invoices”.",
    "確認できるのは、支払期限を過ぎた請求書だけです。「未入金の請求書の一覧」のように依頼してください。",
)


def hint_for(doubtful: Sequence[Token], today: date) -> tuple[str, str] | None:
    for token in doubtful:
        value: object = token.value
        if isinstance(value, Period):
            if value.first and value.first > today:
                return _FUTURE
            if token.kind in ("meaningful", "range"):
                return _WHICH_DATE
        elif token.kind == "meaningful" and type(value) is tuple:
            first = cast("tuple[object, ...]", value)[0]
            if isinstance(first, Bound) and first.unit not in ("day", "week", "month", "year"):
                return _EACH_INVOICE
    # Beside an unknown word, which may be a name, the others may be in order.
    return None if any(token.kind == "unknown" for token in doubtful) else _for_known_words(doubtful)


def _for_known_words(doubtful: Sequence[Token]) -> tuple[str, str] | None:
    for token in doubtful:
        match token.kind:
            case "figures":
                return _YEAR_FIRST
            case "stamp":
                stamp = cast(Stamp, token.value)
                return _WHICH_YEAR if not stamp.year and stamp.dates(_LEAP_YEAR) else _YEAR_FIRST
            case "bounds" if all(not bound.unit and bound.number <= 365 for bound in token.value):
                return _WHICH_UNIT
            case "or":
                return _ONE_SET
            case "except" | "excepted":
                return _LEAVING_OUT
            case _:
                pass
    for one, other in pairwise(doubtful):
        if other.kind == "quantity" and other.start == one.end + 1:
            if one.kind == "compared":  # "or over $1,000"
                return _ONE_SET
            if one.kind == "quantity" and bool(one.value.unit) != bool(other.value.unit):
                return _BOTH_ENDS
    return None
