from datetime import date

import pytest
from duegraph.judgment.promises import days_named, days_named_whenever
from hypothesis import given
from hypothesis import strategies as st

MONDAY = date(2026, 9, 14)


def named(text, quote=None, written=MONDAY, read=days_named):
    start = text.index(quote or text)
    return " ".join(sorted(str(day)[2:] for day in read(text, start, start + len(quote or text), written)))


@pytest.mark.parametrize(
    ("words", "days"),
    [
        ("will pay by 2026-10-15.", "26-10-15"),
        ("will be paid 10-15", "26-10-15"),
        ("promised payment by 09-20", "26-09-20"),
        ("payment on 10/15", "26-10-15"),
        ("by 15/10", "26-10-15"),
        ("by 10/15/2026", "26-10-15"),
        ("by 10/15/26", "26-10-15"),
        ("on 10/11", "26-10-11 26-11-10"),
        ("by October 15th", "26-10-15"),
        ("by 15 October", "26-10-15"),
        ("on Oct. 15, 2026", "26-10-15"),
        ("on Thursday, October 15", "26-10-15"),
        ("had promised September 1", "26-09-01"),
        ("by January 15", "27-01-15"),
        ("on the 25th", "26-09-25"),
        ("on the 5th", "26-10-05"),
        ("by the end of the month", "26-09-30"),
        ("at month end", "26-09-30"),
        ("end of next month", "26-10-31"),
        ("by the end of October", "26-10-31"),
        ("on the 10th of next month", "26-10-10"),
        ("tomorrow", "26-09-15"),
        ("by Friday", "26-09-18"),
        ("this Friday", "26-09-18"),
        ("next Friday", "26-09-18 26-09-25"),
        ("Friday next week", "26-09-25"),
        ("by the end of the week", "26-09-18"),
        ("next week", "26-09-27"),
        ("in two weeks", "26-09-28"),
        ("within 10 days", "26-09-24"),
        ("10月15日に振込予定", "26-10-15"),
        ("１０／１５までに支払", "26-10-15"),
        ("10/5入金予定", "26-10-05"),
        ("10/15(木)に入金", "26-10-15"),
        ("令和8年10月15日", "26-10-15"),
        ("今月末までに", "26-09-30"),
        ("月末に払う", "26-09-30"),
        ("来月10日に支払う", "26-10-10"),
        ("10月末", "26-10-31"),
        ("10月中旬", "26-10-20"),
        ("翌々月末", "26-11-30"),
        ("25日に支払う", "26-09-25"),
        ("10日後", "26-09-24"),
        ("来週金曜に", "26-09-25"),
        ("来週の月曜日", "26-09-21"),
        ("再来週の水曜", "26-09-30"),
        ("soon", ""),
        ("近日中に", ""),
        ("30 days late", ""),
        ("within 3 days of delivery", ""),
        ("5営業日以内", ""),
        ("2月30日", ""),
        ("they may pay", ""),
        ("invoice INV-10-15", ""),
    ],
)
def test_a_promise_written_on_monday_14_september(words, days):
    assert named(words) == days


def test_a_date_cut_short_by_the_quote_is_still_the_whole_date():
    assert named("will pay on 10/15", "10/1") == "26-10-15"
    assert named("11月15日に支払う", "1月15日") == "26-11-15"


def test_only_the_quoted_date_counts():
    assert named("Missed 9/15, will pay 10/20.", "pay 10/20") == "26-10-20"
    assert named("9/15 - 10/20に変更", "10/20") == "26-10-20"


def test_a_note_with_no_date_can_name_a_calendar_day_but_not_a_relative_one():
    assert named("by October 15", read=days_named_whenever) == "26-10-15"
    assert named("by Friday, or the end of the month", read=days_named_whenever) == ""


PIECES = [
    "next",
    "end of",
    "the",
    "in",
    "week",
    "month",
    "Friday",
    "May",
    "来月",
    "末",
    "日",
    "月",
    "後",
    "年",
    "/",
    "-",
    ".",
    " ",
    "0",
    "1",
    "12",
    "31",
    "2026",
    "99999",
    "1.5",
    "th",
    "r",
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=10).map("".join),
    st.dates(date(1900, 1, 1), date(2200, 12, 31)),
)
def test_any_words_give_days_within_the_calendar_or_none(text, written):
    assert all(1900 <= day.year <= 2200 for day in days_named(text, 0, len(text), written))
