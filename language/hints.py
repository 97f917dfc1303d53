"""What to say when the words of a request are known, and still give no scope."""

from collections.abc import Iterable
from datetime import date
from typing import cast

from .bounds import Bound
from .periods import Period
from .tokens import Token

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


def hint_for(doubtful: Iterable[Token], today: date) -> tuple[str, str] | None:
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
    return None
