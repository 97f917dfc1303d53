import datetime as dt
from decimal import Decimal
from typing import get_args, get_type_hints

import pytest
from duegraph.language import label_words
from duegraph.language import report_words as words
from duegraph.receivables import report as model
from duegraph.receivables.books import Kind
from duegraph.receivables.scope import Scope
from sample_reports import AS_OF, amount, line, report


@pytest.mark.parametrize(
    ("major", "currency", "english", "japanese"),
    [
        ("110000", "JPY", "JPY 110,000", "110,000円"),
        ("100.5", "JPY", "JPY 100.5", "100.5円"),
        ("0.125", "USD", "USD 0.125", "0.125 USD"),
        ("-0.5", "USD", "USD -0.50", "-0.50 USD"),
        ("1234.5", "KWD", "KWD 1,234.500", "1,234.500 KWD"),
        ("9999999999999.9999", "USD", "USD 9,999,999,999,999.9999", "9,999,999,999,999.9999 USD"),
    ],
)
def test_an_amount_is_never_rounded(major, currency, english, japanese):
    assert words.money_in_words(amount(major), currency, "en") == english
    assert words.money_in_words(amount(major), currency, "ja") == japanese


def test_a_scope_with_no_filter_says_all():
    assert words.scope_in_words(Scope(as_of=AS_OF), "en") == "All invoices overdue as of 30 September 2026"
    assert words.scope_in_words(Scope(), "ja") == "本日時点で支払期限を過ぎているすべての請求書"


def test_a_scope_states_each_filter():
    scope = Scope(
        as_of=AS_OF,
        customers=("青葉商事", "Acme, Inc."),
        due_from=dt.date(2026, 8, 1),
        due_to=dt.date(2026, 8, 31),
        min_days=31,
        max_amount=Decimal(100000),
        currency="JPY",
    )
    assert words.scope_in_words(scope, "en") == (
        "Invoices overdue as of 30 September 2026: only “青葉商事”, “Acme, Inc.”; "
        "due 1 August 2026 to 31 August 2026; at least 31 days late; "
        "at most JPY 100,000 outstanding; in JPY only"
    )
    assert words.scope_in_words(scope, "ja") == (
        "2026年9月30日時点で支払期限を過ぎている請求書（「青葉商事」「Acme, Inc.」のみ、"
        "支払期限が2026年8月1日～2026年8月31日、超過日数が31日以上、未回収額が100,000円以下、円建てのみ）"
    )


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("field", Scope.model_fields)
def test_no_filter_goes_unsaid_even_a_bound_of_zero(field, language):
    samples = {"customers": ("A",), "days": 0, "amount": 0, "currency": "USD"}
    scope = Scope(**{field: samples.get(field.rpartition("_")[2], AS_OF)})
    assert words.scope_in_words(scope, language) != words.scope_in_words(Scope(), language)


@pytest.mark.parametrize(
    ("bucket", "english", "japanese"),
    [
        ("1-30", "1–30 days", "1～30日"),
        ("91+", "91+ days", "91日以上"),
        ("1-1", "1 day", "1日"),
        ("0-1m", "0–1 months", "0～1か月"),
        ("2m", "2 months", "2か月"),
        ("4m+", "4+ months", "4か月以上"),
    ],
)
def test_a_bucket_names_its_unit(bucket, english, japanese):
    assert (words.bucket_in_words(bucket, "en"), words.bucket_in_words(bucket, "ja")) == (english, japanese)


@pytest.mark.parametrize(
    ("previous", "english", "japanese"),
    [(100, "Up JPY 50 ", "50円の増加"), (200, "Down JPY 50 ", "50円の減少"), (150, "Unchanged ", "増減なし")],
)
def test_the_change_says_which_way(previous, english, japanese):
    summary = report([line("A-1", "青葉商事", 150)], previous=previous).summary
    assert words.change_in_words(summary.totals[0], summary, "en").startswith(english)
    assert words.change_in_words(summary.totals[0], summary, "ja").endswith(japanese)


def codes(struct, field):
    return set(get_args(get_type_hints(struct)[field]))


def test_every_code_that_a_report_can_hold_has_words():
    no_comparison = get_args(get_args(get_type_hints(model.Summary)["no_comparison"])[0])
    assert set(label_words.REASONS) == codes(model.LeftOut, "reason") | set(no_comparison)
    assert list(label_words.FINDINGS) == list(get_args(model.Finding))
    assert set(label_words.ACTIONS) == set(get_args(model.Action))
    assert set(label_words.KINDS) == codes(model.Evidence, "kind") | codes(model.Unapplied, "kind")
    assert set(label_words.DECIDERS) == codes(model.Line, "decided_by")
    assert set(label_words.NOTICES) == codes(model.Notice, "kind")
    assert set(label_words.SOURCES) == set(get_args(Kind))


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("kind", [kind for kind in label_words.NOTICES if kind != "bank_missing"])
def test_a_notice_gives_its_count_or_date(kind, language):
    text = words.notice_in_words(model.Notice(kind, 1234, AS_OF, AS_OF), language)
    assert ("2026" if kind.startswith("bank") else "1,234") in text
