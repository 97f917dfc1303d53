"""The ways people ask. Today is 15 October 2026; the phrasings and their scopes are model-labelled."""

import pytest
from asking import TODAY, ask, table
from duegraph.language.request import Understood, language_of, read_request
from duegraph.receivables.policy import Policy
from duegraph.receivables.scope import Scope

EVERYTHING_OVERDUE_TODAY = """
check the overdue invoices and save this month's review as a draft
Check the overdue invoices and save this month’s review as a draft.
CHECK THE OVERDUE INVOICES
overdue
Which invoices are past due?
past-due invoices please
who owes us money?
Who hasn't paid yet?
who still needs to pay?
Could you pull up the A/R aging report for me, please?
show me what's outstanding
Can you check which customers are late paying and draft a report?
Give me a rundown of unpaid invoices
Save a draft of this month's overdue invoice review.
Are there any invoices that are overdue?
Do we have any late invoices?
what are we owed
Make a list of overdue invoices, grouped by customer
AR aging detail
aged debtors report
I'd like to see the current aging report
Hi, can you run the monthly receivables review? Thanks!
find invoices that are past their due date
which clients are behind on payments
list all delinquent accounts
prepare the October review
this quarter's review
how much is overdue right now?
what is overdue as of today
as of now, what's unpaid?
total overdue by customer
create an overdue invoice report
update the overdue report
send me the overdue list
run the invoice review
invoices whose due date has passed
overdue or unpaid invoices
May I have the aging report?
accounts receivable ageing summary
How do our receivables look this month?
invoices that are still open and past due
show invoices past their payment terms
支払期限を過ぎた請求書がないか確認して
期限が過ぎてしまった請求書
未入金ってある？
支払期限を過ぎた請求書を調べ、今月の確認用レポートを下書き保存して
支払い期限を過ぎた請求書を調べて、今月の確認用レポートを下書きで保存してください。
未入金の請求書を教えてください
未入金
滞留債権の一覧をお願いします。
売掛金の年齢表を出して
期日超過の請求書をリストアップして下さい
支払期限が過ぎている請求書はありますか？
入金が遅れている取引先を教えて
まだ払っていないのは誰？
今月の未入金をまとめておいてもらえますか
お疲れ様です。今月分の未収金レポートの作成をお願いいたします。
延滞している請求書を確認し、レポートを下書きとして保存してください。
支払いが滞っている顧客を洗い出して
期限切れの請求書ある？
未回収の売掛金はいくら？
本日時点の滞留状況を確認したいです
現在の未入金一覧
今月の支払期限を過ぎた請求書をチェックして
入金されていない請求書を調べていただけないでしょうか
恐れ入りますが、未入金の一覧を作成していただけますか
ｴｲｼﾞﾝｸﾞﾚﾎﾟｰﾄを作って
ＡＲ　レポート　お願い
取引先別の未収金残高を集計して
期日を過ぎても入金がない請求書を抽出
未払いの請求書がどれくらいあるか知りたい
今年度の確認レポート
10月の月次レビューをよろしく
督促が必要な取引先を教えて
いつもの滞留レポートを更新して
入金が確認できていない請求を一覧にして
回収できていない売掛金を見せてくれない？
"""

AS_OF = """
last month's review => as_of=2026-09-30
Please prepare the overdue invoice report for last month and save it as a draft. => as_of=2026-09-30
I need the aged receivables as at 30 September 2026 => as_of=2026-09-30
What was overdue as of Sept. 30th, 2026? => as_of=2026-09-30
September month-end AR review => as_of=2026-09-30
August's review => as_of=2026-08-31
overdue invoices for August => as_of=2026-08-31
overdue invoices at the end of August => as_of=2026-08-31
review as of 2026-09-30 => as_of=2026-09-30
review as of 25/09/2026 => as_of=2026-09-25
September review as of Sept 25 => as_of=2026-09-25
aging as of yesterday => as_of=2026-10-14
Q1 review => as_of=2026-06-30
last quarter's aging report => as_of=2026-09-30
FY2025 review => as_of=2026-03-31
overdue at the end of 2025 => as_of=2025-12-31
December's review => as_of=2025-12-31
March review => as_of=2026-03-31
review as of May 31 => as_of=2026-05-31
review for the month ending September 30 => as_of=2026-09-30
overdue invoices as of year-end 2025 => as_of=2025-12-31
run last month's review now => as_of=2026-09-30
８月の確認レポートを作って => as_of=2026-08-31
八月の確認レポート => as_of=2026-08-31
8月分の未入金レポート => as_of=2026-08-31
8月末の未入金 => as_of=2026-08-31
先月の期限超過レポート => as_of=2026-09-30
先月末時点の売掛金残高を確認したい => as_of=2026-09-30
先月末時点で支払期限を過ぎていた請求書 => as_of=2026-09-30
令和8年8月31日現在の延滞債権 => as_of=2026-08-31
R8.8.31時点の未入金 => as_of=2026-08-31
２０２６／９／３０時点 => as_of=2026-09-30
9/5時点の未入金 => as_of=2026-09-05
9月30日（水）時点の滞留 => as_of=2026-09-30
基準日：2026年7月31日 => as_of=2026-07-31
先々月末の滞留状況 => as_of=2026-08-31
上期の確認レポート => as_of=2026-09-30
第1四半期末の未回収一覧 => as_of=2026-06-30
前年度末の滞留債権 => as_of=2026-03-31
"""

DUE_OR_ISSUED = """
invoices due in August => due_from=2026-08-01 due_to=2026-08-31
invoices due in May => due_from=2026-05-01 due_to=2026-05-31
invoices due before September 1 => due_to=2026-08-31
unpaid invoices due on or before 31 August => due_to=2026-08-31
overdue invoices with a due date after June => due_from=2026-07-01
invoices due between July 1 and August 31 => due_from=2026-07-01 due_to=2026-08-31
invoices due in July and August => due_from=2026-07-01 due_to=2026-08-31
due after June and before September => due_from=2026-07-01 due_to=2026-08-31
invoices that were due more than 30 days ago => due_to=2026-09-14
overdue invoices due in the last 30 days => due_from=2026-09-15 due_to=2026-10-15
overdue invoices issued last quarter => issued_from=2026-07-01 issued_to=2026-09-30
invoices issued in FY2026 that are still unpaid => issued_from=2026-04-01 issued_to=2027-03-31
unpaid invoices issued in 2025 => issued_from=2025-01-01 issued_to=2025-12-31
overdue invoices issued since April => issued_from=2026-04-01
review for September due in August => as_of=2026-09-30 due_from=2026-08-01 due_to=2026-08-31
8月が支払期限の請求書 => due_from=2026-08-01 due_to=2026-08-31
支払期限が8月中の未入金 => due_from=2026-08-01 due_to=2026-08-31
支払期限が9月上旬のもの => due_from=2026-09-01 due_to=2026-09-10
8月末までに支払期限が来た請求書 => due_to=2026-08-31
期限が7月1日から8月31日までの未入金 => due_from=2026-07-01 due_to=2026-08-31
期日が6月以前の滞留 => due_to=2026-06-30
先月末期限の未入金 => due_from=2026-09-30 due_to=2026-09-30
8月に発行した請求書の未入金 => issued_from=2026-08-01 issued_to=2026-08-31
8月請求分の未入金 => issued_from=2026-08-01 issued_to=2026-08-31
今年度発行の請求書で未入金のもの => issued_from=2026-04-01 issued_to=2027-03-31
発行日が4月以降、期限が8月までの未入金 => issued_from=2026-04-01 due_to=2026-08-31
"""

DAYS_LATE = """
list invoices that are more than 30 days overdue => min_days=31
invoices overdue by more than 60 days => min_days=61
at least 45 days late => min_days=45
forty-five days or more past due => min_days=45
90+ days past due => min_days=90
receivables older than 90 days => min_days=91
overdue > 30 days => min_days=31
less than 30 days overdue => max_days=29
no more than 14 days late => max_days=14
invoices 31-60 days late => min_days=31 max_days=60
invoices between 30 and 60 days overdue => min_days=30 max_days=60
over 30 days but under 60 days late => min_days=31 max_days=59
over 30 days and under 60 days late => min_days=31 max_days=59
60 days and over => min_days=60
overdue for over two months => min_days=61
overdue more than a week => min_days=8
September review, 30+ days late => as_of=2026-09-30 min_days=30
30日以上遅れている請求書 => min_days=30
３０日超の延滞 => min_days=31
支払期限を30日以上過ぎた請求書 => min_days=30
支払期限を30日以上超過している請求書 => min_days=30
期日から60日を超えた未入金 => min_days=61
30日以上60日未満の滞留 => min_days=30 max_days=59
31〜60日の延滞 => min_days=31 max_days=60
遅延日数が90日以上の売掛金 => min_days=90
2週間以内の遅れ => max_days=14
3ヶ月以上滞留している売掛金 => min_days=90
半年以上未回収 => min_days=180
1年以上の滞留債権 => min_days=365
"""

AMOUNTS = """
overdue invoices over $1,000 => min_amount=1000.01 currency=USD
overdue invoices over $1,000 USD => min_amount=1000.01 currency=USD
overdue invoices of at least €250.50 => min_amount=250.50 currency=EUR
overdue invoices over 1.5 million yen => min_amount=1500001 currency=JPY
overdue invoices between $500 and $2,000 => min_amount=500 max_amount=2000 currency=USD
overdue invoices of 10k or more => min_amount=10000
overdue invoices under 5000 => max_amount=4999.99
overdue invoices with a balance over 100 => min_amount=100.01
overdue invoices in JPY over 5000 => min_amount=5001 currency=JPY
overdue invoices over KWD 10 => min_amount=10.001 currency=KWD
overdue invoices in USD => currency=USD
euro invoices only => currency=EUR
10万円以上の未入金 => min_amount=100000 currency=JPY
五万円を超える未入金 => min_amount=50001 currency=JPY
￥５０，０００以上の滞留 => min_amount=50000 currency=JPY
金額が100万円以下の請求書 => max_amount=1000000 currency=JPY
1万5千円未満の未入金 => max_amount=14999 currency=JPY
10万円から50万円の未入金 => min_amount=100000 max_amount=500000 currency=JPY
1億2000万円以上 => min_amount=120000000 currency=JPY
ドル建ての未入金 => currency=USD
円建てのみで今月のレポート => currency=JPY
"""

CUSTOMERS = """
What does Acme owe us? => customers=Acme
Acme's overdue invoices => customers=Acme
overdue invoices for Acme Inc. and Globex => customers=Acme_Inc.,Globex
overdue invoices for acme, globex and 山田商店 => customers=acme,globex,山田商店
overdue invoices for March Trading => customers=March_Trading
overdue invoices for customer May => customers=May
overdue invoices for "May" => customers=May
overdue invoices for Total => customers=Total
overdue invoices for smith => customers=smith
overdue invoices for Evans => customers=Evans
overdue invoices (Acme Inc) => customers=Acme_Inc
smithの未入金 => customers=smith
overdue invoices for Mark => customers=Mark
overdue invoices for McDonald's => customers=McDonald's
overdue invoices for Smith and Sons => customers=Smith_and_Sons
overdue invoices for The Weather Company => customers=The_Weather_Company
overdue invoices for Not Just Coffee => customers=Not_Just_Coffee
overdue invoices for 7-Eleven => customers=7-Eleven
overdue invoices for customer 1001 => customers=1001
overdue invoices for C-1 => customers=C-1
overdue invoices except Acme and Globex => exclude_customers=Acme,Globex
the aging report, excluding Acme's invoices => exclude_customers=Acme
all customers other than Globex, as of yesterday => exclude_customers=Globex as_of=2026-10-14
青葉商事の未入金 => customers=青葉商事
㈱青葉商事の未入金 => customers=㈱青葉商事
(株)青葉商事さんの未入金 => customers=(株)青葉商事
株式会社 青葉商事 御中の滞留状況 => customers=株式会社_青葉商事
青葉の未入金 => customers=青葉
田中の未入金 => customers=田中
あおばの未入金 => customers=あおば
はしもとの未入金 => customers=はしもと
はなの木の未入金 => customers=はなの木
ｱｵﾊﾞｼｮｳｼﾞの未入金 => customers=ｱｵﾊﾞｼｮｳｼﾞ
八月商店の未入金 => customers=八月商店
八月様の未入金 => customers=八月
「山田商店」だけ確認して => customers=山田商店
Acme社の未入金 => customers=Acme
青葉商事様と山田商店様の未入金 => customers=青葉商事,山田商店
三井物産と山田商店を除いた未入金 => exclude_customers=三井物産,山田商店
山田商店は除外して今月のレポートを作成 => exclude_customers=山田商店
青葉の未入金、青葉工業以外 => customers=青葉 exclude_customers=青葉工業
山田商店以外で10万以上、30日超 => exclude_customers=山田商店 min_amount=100000 min_days=31
山田商店からの入金が遅れている請求書 => customers=山田商店
山田商店は対象外で未入金を確認 => exclude_customers=山田商店
review overdue invoices, but exclude Acme => exclude_customers=Acme
"""

REMINDERS = """
send reminders
Send reminders to everyone more than 30 days late => min_days=31
check overdue invoices and draft reminder emails
run the review, then draft and send polite payment reminders
send Acme a reminder => customers=Acme
remind Globex about their overdue invoices => customers=Globex
chase the overdue invoices
督促メールを送って
督促して
催促メールをお願いします
未入金を調べて催促メールの下書きを作成して
督促状を作成して送付してください
山田商店に督促状を送付してください => customers=山田商店
督促メールを30日以上遅れている取引先に送って => min_days=30
"""

REVIEWS = table(
    "".join(t.rstrip() for t in (EVERYTHING_OVERDUE_TODAY, AS_OF, DUE_OR_ISSUED, DAYS_LATE, AMOUNTS))
)


@pytest.mark.parametrize(("text", "scope"), REVIEWS + table(CUSTOMERS))
def test_a_usual_request_is_understood_with_no_question(text, scope):
    assert ask(text) == Understood(scope)


@pytest.mark.parametrize(("text", "scope"), table(REMINDERS))
def test_a_request_for_reminders_says_so(text, scope):
    assert ask(text) == Understood(scope, remind=True)


def test_no_request_means_this_months_review():
    assert ask("  ") == Understood(Scope())


@pytest.mark.parametrize(
    "text", [text for text, _ in table(EVERYTHING_OVERDUE_TODAY + "last month's review\n8月の確認レポート")]
)
def test_a_usual_request_does_not_read_the_customers(text):
    calls = []
    read_request(text, TODAY, Policy(), lambda: calls.append(text) or [])
    assert len(calls) == ("October" in text)  # a month's name could be a customer's


def test_the_customers_are_read_once_however_many_are_named():
    calls = []
    read_request("overdue for Acme, Globex and Initech", TODAY, Policy(), lambda: calls.append(1) or [])
    assert calls == [1]


def test_a_dollar_sign_is_the_companys_own_dollar():
    assert ask("overdue over $5", currency="CAD").scope.currency == "CAD"
    assert ask("overdue over US$5", currency="CAD").scope.currency == "USD"
    assert ask("overdue over $5", currency="JPY").scope.currency == "USD"


def test_months_late_are_calendar_months_where_the_buckets_are():
    # From 15 July to 15 October is 92 days.
    assert ask("3ヶ月以上の滞留", bucket_unit="months").scope.min_days == 92


def test_quarters_follow_the_companys_fiscal_year():
    assert str(ask("Q1 review", fiscal_year_start=1).scope.as_of) == "2026-03-31"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("overdue invoices for 株式会社青葉商事", "en"),
        ("check はなの木", "en"),
        ("The Bank of Tokyo and Sonsの未入金", "ja"),
        ("Acmeは？", "ja"),
        ("ｴｲｼﾞﾝｸﾞ", "ja"),
        ("青葉商事", "ja"),
        ("Acme", "en"),
        ("2026/9/30", None),
        ("", None),
    ],
)
def test_the_language_is_that_of_the_sentence_and_not_of_its_names(text, language):
    assert language_of(text) == language


EVERYDAY = """
invoices 60 days overdue => min_days=60
overdue for 3 months => min_days=90
60日延滞している請求書 => min_days=60
3か月超の長期滞留債権 => min_days=91
残高5万円未満は除いて => min_amount=50000 currency=JPY
1万円以下を除く未入金 => min_amount=10001 currency=JPY
overdue invoices, ignore anything under $100 => min_amount=100 currency=USD
all customers but Acme => exclude_customers=Acme
青葉商事さんから入金されていない請求書 => customers=青葉商事
先月末の時点で未回収だった請求書 => as_of=2026-09-30
山田商店以\u200b外の未\u00ad入金 => exclude_customers=山田商店
Please investigate the overdue invoices and draft a report for my manager =>
overdue invoices, oldest first, and don't send anything =>
Who do we need to follow up with? =>
支払期日超過分を調査のうえ、報告書案を作成願います =>
会議用に未入金一覧をまとめて。メールは送らずに下書きだけ保存して =>
"""


@pytest.mark.parametrize(("text", "scope"), table(EVERYDAY))
def test_everyday_wording_needs_no_question_and_asks_for_no_reminders(text, scope):
    assert ask(text) == Understood(scope)


@pytest.mark.parametrize(
    ("text", "language"), [("an aging report in Japanese", "ja"), ("英語でレポートを作って", "en")]
)
def test_a_request_may_name_the_language_of_its_report(text, language):
    assert (ask(text), language_of(text)) == (Understood(Scope()), language)
