import runpy
from datetime import date
from pathlib import Path

import pytest
from asking import TODAY
from duegraph.language.periods import Period, resolve_period

# On Thursday 15 October 2026, with a fiscal year from April. A dash is an open end.
PERIODS = """
today | 本日 => 2026-10-15 2026-10-15
3 days ago | 3日前 => 2026-10-12 2026-10-12
last week | 先週 => 2026-10-05 2026-10-11
this month | 今月 | 10月 | October => 2026-10-01 2026-10-31
先々月 | the month before last | 令和8年8月 | ２０２６年８月 => 2026-08-01 2026-08-31
八月 | Aug 2026 | 2026-08 | the month of August => 2026-08-01 2026-08-31
先月末 | end of last month | 2026/9/30 | Sept 30th | 30 September 2026 | R8.9.30 => 2026-09-30 2026-09-30
9/30 | 30/09/2026 | 09/30/2026 | Wednesday, September 30 | 上期末 | 30-Sep-2026 => 2026-09-30 2026-09-30
end of August | 8月末日 | the last day of August | August month-end => 2026-08-31 2026-08-31
令和元年5月1日 => 2019-05-01 2019-05-01
平成31年4月30日 | H31.4.30 => 2019-04-30 2019-04-30
R6.2.29 | 令和6年2月末 => 2024-02-29 2024-02-29
December | last December | 去年の12月 | 2025年度12月 => 2025-12-01 2025-12-31
2025年度の2月 => 2026-02-01 2026-02-28
9月上旬 | 先月初旬 => 2026-09-01 2026-09-10
9月中旬 => 2026-09-11 2026-09-20
2月下旬 => 2026-02-21 2026-02-28
今年度 | 今期 | FY2026 | FY26 | 令和8年度 | this fiscal year => 2026-04-01 2027-03-31
昨年 | last year | 2025 | 2025年 => 2025-01-01 2025-12-31
上期 | H1 | 2026年度上半期 | first half of FY2026 => 2026-04-01 2026-09-30
昨年度下期 => 2025-10-01 2026-03-31
第2四半期 | Q2 | last quarter | 前四半期 | Q2 FY2026 | Q2 2026 | 2Q => 2026-07-01 2026-09-30
Q4 | calendar Q1 | 2025年度第4四半期 => 2026-01-01 2026-03-31
July to September | 7月から9月まで | 2026年7月〜9月 | between July and September => 2026-07-01 2026-09-30
9月3日から12日まで | September 3-12 | from 3 to 12 September 2026 => 2026-09-03 2026-09-12
12月から2月 | December to February 2026 => 2025-12-01 2026-02-28
last 30 days | 過去30日間 | past month => 2026-09-15 2026-10-15
year to date | YTD => 2026-01-01 2026-10-15
since August | 8月以降 | from August | after July | 8月から => 2026-08-01 -
until August | 8月まで | 8月以前 | before September | 9月より前 => - 2026-08-31
"""


def cases():
    for line in PERIODS.strip().splitlines():
        spellings, days = line.split(" => ")
        period = Period(*(None if day == "-" else date.fromisoformat(day) for day in days.split()))
        yield from ((words, period) for words in spellings.split(" | "))


@pytest.mark.parametrize(("words", "period"), list(cases()))
def test_a_period_has_its_first_and_last_day(words, period):
    assert resolve_period(words, TODAY, 4) == period


@pytest.mark.parametrize(
    "words",
    [
        pytest.param("04/09/2026", id="April or September"),
        pytest.param("26/9/30", id="which number is the year"),
        pytest.param("November", id="last year's or the coming one"),
        pytest.param("last September", id="last month or a year before it"),
        pytest.param("Q4 2026", id="calendar or fiscal, in different years"),
        pytest.param("2026-02-30", id="no such day"),
        pytest.param("平成32年", id="no such year"),
        pytest.param("13月", id="no such month"),
        pytest.param("Monday, September 30", id="it was a Wednesday"),
        pytest.param("2026/9/30 to 2026/9/1", id="backwards"),
        pytest.param("July and September", id="two periods"),
        pytest.param("around August", id="an unknown word"),
        pytest.param("", id="no words"),
    ],
)
def test_what_is_not_surely_one_period_is_not_resolved(words):
    assert resolve_period(words, TODAY, 4) is None


def test_a_fiscal_year_runs_on_past_new_year():
    assert resolve_period("今年度", date(2027, 2, 1), 4) == (date(2026, 4, 1), date(2027, 3, 31))
    assert resolve_period("先々月", date(2027, 2, 1), 4) == (date(2026, 12, 1), date(2026, 12, 31))


def test_fy_is_not_resolved_where_it_may_be_named_for_the_year_it_ends_in():
    assert resolve_period("FY2026", TODAY, 10) is None
    assert resolve_period("2026年度", TODAY, 10) == (date(2026, 10, 1), date(2027, 9, 30))


@pytest.mark.parametrize("language", ["english", "japanese"])
def test_public_ranges_are_read_right_or_asked_about(public_data, language):
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "periods.py"))
    score = benchmark["score"](public_data / "recognizers-text", language)
    assert score.wrong == []
    assert score.right >= 56  # asking about everything would pass the line above
