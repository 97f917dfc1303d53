"""What is not understood leads to a question or a refusal, never to a wider or different report."""

import pytest
from asking import TODAY, ask
from duegraph.errors import LimitError
from duegraph.language.request import OtherJob, Unclear, Understood, language_of, leftover, read_filter
from duegraph.language.vocabulary import entries
from duegraph.receivables.policy import Policy
from duegraph.receivables.scope import Scope
from hypothesis import given, settings
from hypothesis import strategies as st

UNKNOWN_WORDS = [
    ("overdue invoices for Initech", "Initech"),
    ("overdue invoices for Acme Holdings", "Acme Holdings"),
    ("overdue invoices for Chase", "Chase"),
    ("top overdue invoices", "top"),
    ("overdue invoices for motors", "motors"),
    ("overdue invoices by smith", "smith"),
    ("any customer not overdue", "not"),
    ("overdue gear invoices", "gear"),
    ("overdue invoices in the Osaka branch", "Osaka branch"),
    ("overdue invoices for the Osaka meeting", "Osaka meeting"),
    ("overdue invoices for customers like Acme", "like"),
    ("disputed overdue invoices", "disputed"),
    ("overdue invoices 1001", "1001"),
    ("青葉電機の未入金", "青葉電機"),
    ("大口の未入金", "大口"),
    ("未入金のレポートをこしらえて", "こしらえて"),
    ("未入金をとりそろえてください", "とりそろえて"),
    ("未入金をかきあつめておいて", "かきあつめて"),
    ("延滞をしらべなおしてほしい", "しらべなおして"),
    ("未入金を見繕って", "見繕って"),
    ("未入金を引っ張ってきて", "引っ張ってきて"),
    ("全国の未入金を調べて", "全国"),
    ("未入金をエクセルで出して", "エクセル"),
    ("ＶＩＰの未入金", "ＶＩＰ"),
    ("未入金を確認、山田商店は別", "別"),
]
NEGATIONS = """
invoices that are not overdue
invoices not yet due
non-overdue invoices
check overdue invoices but don't save
overdue invoices not in USD
overdue invoices, not Acme
overdue invoices -Acme
overdue invoices except those over $1,000
overdue invoices except Acme's invoices over $1,000
overdue invoices except Acme and over $1,000
send reminders but don't send anything
do not send reminders
期限を過ぎていない請求書
未入金ではない請求書
延滞していないもの
レポートは保存しないで
ドル建て以外の未入金
8月以外の未入金
30日以上の延滞を除く
10万円以上と山田商店を除く未入金
督促しないで
未入金を確認して。青葉商事には督促しないで
督促不要の未入金
overdue invoices with no reminders
overdue invoices, but don't send anything to Acme
督促メールは不要
"""
CONFLICTS = """
last month's review as of today
review for July and September
invoices due in July or September
invoices due in June, August
over 60 days and under 30 days late
over 30 days late and over 60 days late
overdue invoices over $500 in EUR
overdue invoices between $5 and €9
overdue invoices in USD and EUR
overdue invoices for Acme except Acme
August's review, due in September
50万円以上10万円以下の未入金
先月と今月の確認レポート
"""
TWO_READINGS = """
review as of 04/09/2026
review as of 9/5
review as of 2026-02-30
review as of Monday, September 30
November's review
next month's review
run the month-end review
review as of two months ago
Q1 2026 review as of Q4 2026
overdue invoices for May
overdue invoices for March
overdue invoices from August
overdue invoices from late August
overdue since August
August invoices that are overdue
overdue in the last 30 days
overdue invoices for the last month
invoices due next week
invoices due within 30 days
invoices due
15日の未入金
1年の未入金
AR over 90
invoices between 2024 and 2025
overdue invoices over €1.000
overdue invoices of $1-5k
overdue invoices about $1,000
overdue invoices over 30 days or over $1,000
Acme's invoices and anything over 60 days
who owes us more than $1,000
overdue invoices with a total over $1,000
send reminders in under 2 days
show reminders
send reminders on September 30
which invoices were late
which customers didn't pay on time
overdue invoices for all customers and Acme
show overdue totals in USD
email the report to Acme
list all invoices
show all customers
save Acme's invoice as a draft
hello
???
8月の請求書で未入金のもの
8月の支払期限を過ぎた請求書
8月に延滞になった請求書
9月末までの未入金
15日までの未入金
1日から15日までの未入金
10〜50万円の未入金
合計10万円以上の未入金
10万円以上未入金の取引先
青葉商事の請求書と10万円以上の請求書
山田商店も確認して
八月の未入金
にしだの未入金
ますだの未入金
今月のかなもとの未入金
下書きの請求書で期限切れのもの
督促メールを送った取引先
督促していた取引先の未入金
督促メールを見せて
3日以内に督促メールを送って
請求書一覧
"""
OTHER_JOBS = """
create an invoice for Acme
draft a new invoice
delete invoice INV-1042
edit Acme's invoice
void the overdue invoices
send the invoices to Globex
pay the supplier
pay Acme
mark everything paid
mark all overdue invoices as paid
write off the overdue invoices
accounts payable aging report
what do we owe Acme
run payroll
invoices we need to pay
invoices from Acme that we haven't paid
sales forecast for next quarter
What's the weather in Tokyo?
請求書を作成して
山田商店に請求書を発行して
請求書A-1を削除して
請求書の金額を修正して
仕入先に支払って
買掛金の一覧
未払金を確認して
給与計算をして
来期の売上予測
明日の天気は？
すべて入金済みにして
"""


def lines(text):
    return text.strip().splitlines()


@pytest.mark.parametrize(("text", "words"), UNKNOWN_WORDS)
def test_an_unknown_word_is_handed_back_as_typed(text, words):
    result = ask(text)
    assert isinstance(result, Unclear)
    assert result.words == (words,)


@pytest.mark.parametrize("text", lines(NEGATIONS) + lines(CONFLICTS) + lines(TWO_READINGS))
def test_a_negation_a_conflict_or_a_second_reading_leads_to_a_question(text):
    result = ask(text)
    assert isinstance(result, Unclear)
    assert result.words
    assert all(words in text for words in result.words)


def test_the_question_keeps_the_scope_of_the_rest():
    assert ask("urgent invoices for Acme over 30 days late, and send reminders") == Unclear(
        ("urgent",), Scope(customers=("Acme",), min_days=31), remind=True
    )


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("今月末時点の未入金", "has not come yet"),
        ("who owes us more than $1,000", "not a customer's total"),
        ("unpaid August invoices", "due in"),
        ("as of 04/09/2026", "year first"),
        ("review as of 2026-02-30", "not a date"),
        ("November's review", "Add the year"),
        ("AR over 90", "days or money"),
        ("10〜50万円", "both ends"),
        ("over 30 days or over $1,000", "one set of conditions"),
        ("ドル建て以外", "can be left out"),
        ("list all invoices", "only overdue"),
    ],
)
def test_known_words_that_give_no_scope_come_with_what_to_say_instead(text, advice):
    assert advice in ask(text).hint[0]


def test_neither_of_two_conflicting_filters_is_kept():
    assert ask("in USD, over 60 days and under 30 days late") == Unclear(
        ("over 60 days and under 30 days",), Scope(currency="USD")
    )


@pytest.mark.parametrize("text", lines(OTHER_JOBS))
def test_another_job_is_refused(text):
    assert isinstance(ask(text), OtherJob)


def test_a_refusal_quotes_the_clause_that_asks_for_the_other_job():
    assert ask("Check the overdue invoices. Mark everything paid.") == OtherJob("Mark everything paid")


def test_a_request_past_the_limit_is_refused():
    assert ask("overdue " * 250) == Understood(Scope())
    with pytest.raises(LimitError, match="2,001 characters"):
        ask("overdue " * 250 + ".")


@pytest.mark.parametrize(
    "piece", ["9", "9,", "1/", "万", "の", "a ", "Acme, ", "青葉", "㌔", "ﾞ", "from May "]
)
def test_the_longest_request_of_one_repeated_piece_gives_a_result(piece):
    assert isinstance(ask((piece * 2000)[:1999]), Unclear | Understood)


PIECES = st.one_of(
    st.sampled_from(sorted({phrase for phrase, _, _ in entries()})),
    st.sampled_from(sorted({kind: phrase for phrase, kind, _ in entries()}.values())),
    st.sampled_from(
        ["Acme", "青葉", "May", "8月", "30日", "2026", "9/30", "1900-01-01", "2200/12/31", "五万", "0"]
    ),
    st.integers(0, 10**15).map(str),
    st.decimals(0, 1000, places=3).map(str),
)
TEXTS = st.text(max_size=60) | st.builds(str.join, st.sampled_from(["", " "]), st.lists(PIECES, max_size=8))
KINDS = ("as_of", "due", "issued", "days_late", "amount", "currency", "customers", "exclude_customers")


@settings(max_examples=400)
@given(TEXTS, st.sampled_from(KINDS))
def test_any_text_gives_a_result(text, kind):
    assert isinstance(ask(text), Understood | Unclear | OtherJob)
    assert language_of(text) in ("en", "ja", None)
    assert all(words in text for words in leftover(text, [text[:5]]))
    fields = read_filter(kind, text, TODAY, Policy())
    assert fields is None or fields.items() <= dict(Scope(**fields)).items()


@settings(max_examples=400)
@given(
    st.lists(PIECES, max_size=8), st.sampled_from(["zorble", "Qux", "鰯", "ゾルブ", "ぴぽ", "мир"]), st.data()
)
def test_adding_an_unknown_word_is_never_understood(pieces, unknown, data):
    pieces = ["overdue", *pieces]
    pieces.insert(data.draw(st.integers(0, len(pieces))), unknown)
    assert not isinstance(ask(" ".join(pieces)), Understood)


@given(st.sampled_from(["鰯", "ゾルブ", " zorble "]), st.data())
def test_an_unknown_word_anywhere_in_an_understood_request_is_noticed(unknown, data):
    text = data.draw(
        st.sampled_from(
            [
                "青葉商事以外の10万円以上の未入金を先月末時点で調べて",
                "last month's review for Acme Inc., over $1,000 and more than 30 days late",
            ]
        )
    )
    assert isinstance(ask(text), Understood)
    at = data.draw(st.integers(0, len(text)))
    assert not isinstance(ask(text[:at] + unknown + text[at:]), Understood)
