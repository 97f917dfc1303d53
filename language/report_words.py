"""What a report says, in English and Japanese. Names come back as they are: callers escape them."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from ..receivables.books import Span
from ..receivables.money import from_major
from ..receivables.policy import Language
from ..receivables.report import Action, Evidence, Finding, Line, Notice, Summary, Total
from ..receivables.scope import Scope
from .label_words import ACTIONS, FINDINGS, KINDS, LABELS, NOTICES, REASONS, SOURCES
from .value_words import Pair, counted, period_in_words, pick
from .value_words import bucket_in_words as bucket_in_words
from .value_words import date_in_words as date_in_words
from .value_words import invoices_in_words as invoices_in_words
from .value_words import money_in_words as money_in_words


def label(key: str, language: Language) -> str:
    return pick(LABELS[key], language)


def finding_in_words(finding: Finding, language: Language) -> str:
    return pick(FINDINGS[finding], language)


def action_in_words(action: Action, language: Language) -> str:
    return pick(ACTIONS[action], language)


def reason_in_words(reason: str, language: Language) -> str:
    return pick(REASONS[reason], language)


def scope_in_words(scope: Scope, language: Language) -> str:
    """Every filter that is set, so that a narrow report is never taken for the whole."""
    filters = [pick(pair, language) for pair in _filters(scope)]
    if language == "ja":
        when = date_in_words(scope.as_of, "ja") if scope.as_of else "本日"
        opening = f"{when}時点で支払期限を過ぎている"
        return f"{opening}請求書（{'、'.join(filters)}）" if filters else f"{opening}すべての請求書"
    when = date_in_words(scope.as_of, "en") if scope.as_of else "today"
    if not filters:
        return f"All invoices overdue as of {when}"
    return f"Invoices overdue as of {when}: {'; '.join(filters)}"


def _filters(scope: Scope) -> Iterator[Pair]:
    if scope.customers:
        english, japanese = _names(scope.customers)
        yield f"only {english}", f"{japanese}のみ"
    if scope.exclude_customers:
        english, japanese = _names(scope.exclude_customers)
        yield f"excluding {english}", f"{japanese}を除く"
    for name, name_ja, *bounds in (
        ("due", "支払期限", scope.due_from, scope.due_to),
        ("issued", "請求日", scope.issued_from, scope.issued_to),
    ):
        days = [(date_in_words(day, "en"), date_in_words(day, "ja")) if day else None for day in bounds]
        for english, japanese in _range(days, ("on or after {}", "{}以降"), ("on or before {}", "{}以前")):
            yield f"{name} {english}", f"{name_ja}が{japanese}"
    lateness = [None if n is None else (f"{n:,}", f"{n:,}日") for n in (scope.min_days, scope.max_days)]
    for english, japanese in _range(lateness, *_AT_LEAST_AT_MOST):
        unit = "day" if (scope.max_days or scope.min_days) == 1 else "days"
        yield f"{english} {unit} late", f"超過日数が{japanese}"
    amounts = [_bound(amount, scope.currency) for amount in (scope.min_amount, scope.max_amount)]
    for english, japanese in _range(amounts, *_AT_LEAST_AT_MOST):
        yield f"{english} outstanding", f"未回収額が{japanese}"
    if scope.currency:
        yield f"in {scope.currency} only", f"{'円' if scope.currency == 'JPY' else scope.currency}建てのみ"


_AT_LEAST_AT_MOST = (("at least {}", "{}以上"), ("at most {}", "{}以下"))


def _range(bounds: Sequence[Pair | None], only_low: Pair, only_high: Pair) -> Iterator[Pair]:
    low, high = bounds
    if low and low == high:
        yield low
    elif low and high:
        yield f"{low[0]} to {high[0]}", f"{low[1]}～{high[1]}"
    elif bound := low or high:
        english, japanese = only_low if low else only_high
        yield english.format(bound[0]), japanese.format(bound[1])


def _names(names: Sequence[str]) -> Pair:
    # Quoted, because names hold commas of their own.
    return ", ".join(f"“{name}”" for name in names), "".join(f"「{name}」" for name in names)


def _bound(major: Decimal | None, currency: str | None) -> Pair | None:
    if major is None:
        return None
    if currency is None:
        return f"{major:,f}", f"{major:,f}"
    amount = from_major(major)
    return money_in_words(amount, currency, "en"), money_in_words(amount, currency, "ja")


def evidence_in_words(evidence: Evidence, currency: str, language: Language) -> str:
    """Bank deposit, 28 September 2026, JPY 109,560, “ｱｵﾊﾞｼﾖｳｼﾞ”."""
    parts = [pick(KINDS[evidence.kind], language)]
    if evidence.kind == "invoice":
        return f"{parts[0]} {evidence.text or evidence.id}"
    if evidence.date:
        parts.append(date_in_words(evidence.date, language))
    if evidence.amount is not None:
        parts.append(money_in_words(evidence.amount, currency, language))
    quoted = pick(_names([evidence.text]), language) if evidence.text else ""
    return " ".join(parts) + quoted if language == "ja" else ", ".join(filter(None, [*parts, quoted]))


def reference_in_words(line: Line, language: Language) -> str:
    """The invoice's number, and which instalment if it has several."""
    if not line.instalment:
        return line.number
    return line.number + pick((f" (instalment {line.instalment})", f"（第{line.instalment}回）"), language)


def grounds_in_words(line: Line, language: Language) -> str:
    """Why a line has its finding: the promised date, the evidence, and whether a model judged it."""
    parts = [evidence_in_words(item, line.currency, language) for item in line.evidence]
    if line.promised_date:
        day = date_in_words(line.promised_date, language)
        parts.insert(0, pick((f"Promised for {day}", f"支払約束日 {day}"), language))
    if line.decided_by == "model":
        parts.append(pick(("Judged by an AI model", "AIによる判定"), language))
    return pick(("; ", "／"), language).join(parts)


def notice_in_words(notice: Notice, language: Language) -> str:
    count = notice.count
    return pick(NOTICES[notice.kind], language).format(
        first=date_in_words(notice.first, language) if notice.first else "",
        last=date_in_words(notice.last, language) if notice.last else "",
        payments=pick((counted(count, "payment"), f"{count:,}件"), language),
        cases=pick((counted(count, "case"), f"{count:,}件"), language),
    )


def source_in_words(span: Span, language: Language) -> str:
    dates = pick(("no dated records", "日付のある記録なし"), language)
    if span.first and span.last:
        dates = period_in_words(span.first, span.last, language)
    return pick(SOURCES[span.kind], language) + pick((": ", "："), language) + dates


def read_in_words(summary: Summary, language: Language) -> str:
    english = f"Details were read for {summary.read:,} of {counted(summary.overdue, 'overdue invoice')}."
    return pick(
        (english, f"期限超過{summary.overdue:,}件のうち、{summary.read:,}件の明細を確認しました。"), language
    )


def rules_in_words(summary: Summary, language: Language) -> list[str]:
    """The company's settings that change what counts as overdue."""
    rules: list[Pair] = []
    if days := summary.grace_days:
        english = f"An invoice counts as overdue after {counted(days, 'day')} of grace."
        rules.append((english, f"支払期限から{days}日間は猶予期間とし、期限超過に含めていません。"))
    if summary.holiday_shift != "none":
        way, way_ja = ("next", "翌") if summary.holiday_shift == "forward" else ("previous", "前")
        english = f"A due date on a bank holiday is moved to the {way} business day."
        rules.append((english, f"支払期限が銀行休業日の場合は、{way_ja}営業日を期限としています。"))
    return [pick(rule, language) for rule in rules]


def change_in_words(total: Total, summary: Summary, language: Language) -> str | None:
    """None where the books cannot give the previous month-end."""
    if total.previous_overdue is None:
        return None
    change = total.overdue - total.previous_overdue
    day = date_in_words(summary.previous, language)
    size = money_in_words(abs(change), total.currency, language)
    before = money_in_words(total.previous_overdue, total.currency, language)
    count = invoices_in_words(total.previous_count or 0, language)
    if language == "ja":
        moved = f"{size}の{'増加' if change > 0 else '減少'}" if change else "増減なし"
        return f"前月末（{day}：{before}、{count}）から{moved}"
    moved = f"{'Up' if change > 0 else 'Down'} {size}" if change else "Unchanged"
    return f"{moved} since {day} ({before}, {count})"


def no_comparison_in_words(summary: Summary, language: Language) -> str | None:
    if summary.no_comparison is None:
        return None
    day, why = date_in_words(summary.previous, language), reason_in_words(summary.no_comparison, language)
    english = f"There is no comparison with {day}, because {why}."
    return pick((english, f"前月末（{day}）との比較は、{why}ため省略しました。"), language)


def draft_in_words(report_id: str, revision: int, language: Language) -> str:
    draft = label("draft", language)
    if not report_id:
        return draft
    return pick(
        (f"{draft} {report_id}, revision {revision}", f"{draft} {report_id}（第{revision}版）"), language
    )


def not_shown_in_words(count: int, language: Language) -> str:
    english = f"{counted(count, 'more row')} not shown."
    return pick((english, f"ほか{count:,}行は表示を省略しています。"), language)


def not_listed_in_words(count: int, language: Language) -> str:
    english = f"{counted(count, 'row')}, listed in the full report"
    return pick((english, f"{count:,}件（明細はレポートのファイルに記載）"), language)
