"""Every word that a request may hold, by the part it plays. Any other word leads to a question.

Phrases are folded (lower case, NFKC, a space for a hyphen) and the longest one wins, which is how
"not paid" means overdue while "not" and "paid" mean nothing alone. A bar or a new line parts two
phrases, and braces hold alternatives, as in a shell.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

_DEADLINE = (
    "支払期限,支払い期限,支払期日,支払い期日,入金期限,入金期日,入金予定日,回収期限,回収予定日,期限,期日"
)

# Words that ask for the review and say nothing of its scope.
_USUAL = {
    "overdue": """
        overdue|over due|overdues|past due|pastdue|late|unpaid|outstanding|delinquent|delinquency
        delinquencies|arrears|receivable|receivables|accounts receivable|account receivable|trade receivables
        ar|a/r|aging|ageing|aged|debtors|debtor|debt|debts|uncollected|unsettled|open invoices|open items
        open balances|owed|owed to us|due to us|owing|owe|owes|behind|behind on payment|behind on payments
        collections|behind on their payments|late payments|late payment|late with payment|overdue payments
        late payers|late paying|missed payments|outstanding payments|awaiting payment|balance due|amount due
        amounts due
        {past ,passed ,missed ,beyond }{,the ,their ,its }{,payment }{due date,due dates,deadline}
        {due date ,due dates ,deadline }{has passed,have passed,passed}
        {not ,hasn't ,haven't ,hasnt ,havent }{,yet ,been ,yet been }paid|{yet ,needs ,need ,failed }to pay
        {not ,hasn't ,haven't ,hasnt ,havent }{,been }paid {on time,by the due date,by their due date,in full}
        {needs ,need }chasing|gone unpaid|fallen behind|slow payers|unreceived|nonpayment
        non payment|missed payment
        still open|past terms|past their payment terms|past payment terms|should have been paid
        未入金|未回収|未収|未収金|未収入金|未払い|未払|未納|未決済|滞留|滞納|延滞|遅延|遅れ|債権|売掛|売掛金
        売上債権|年齢表|年齢調べ|年齢分析|エイジング|エージング|入金待ち|回収漏れ|入金漏れ|回収状況|入金状況
        入金未済|未入|回収遅延|回収未了|回収できてない|入金がまだ|振り込まれていない|振込がない|入金が来ていない
        {期限内,期日内,期限まで,期日まで,支払期限まで}に{入金され,支払われ}{ていない,てない,なかった}
        不払い|{DEADLINE}{超過,経過,切れ,超え,オーバー}
        {入金,支払,支払い,お支払い,回収}{,が,の}{遅れ,遅延,まだ,滞っ}
        {入金され,支払われ,回収でき,回収され,払われ,払っ,支払っ,入金し,払ってもらっ}{ていない,てない,てくれていない,てくれない}
        {入金,支払い}{,が,の}{ない,無い,確認できていない,確認できない}
        {督促,催促}{対象,が必要な,の必要な,すべき,リスト}
    """,
    # Overdue, said with a verb, so that a date before it may be the due date.
    "lapsed": "{DEADLINE}{,を,が,の}{過ぎ,すぎ}|{DEADLINE}{を,が,の}{過ぎ,すぎ,超え,越え,超過,経過,切れ}",
    "review": "review|reviews|confirmation report|レビュー|確認用|確認レポート|確認資料",
    "report": """
        report|reports|reporting|list|listing|summary|overview|breakdown|rundown|analysis|schedule of
        latest report|snapshot|statement of
        レポート|リポート|報告書|報告|一覧|一覧表|リスト|資料|明細|内訳|表|サマリー|管理表|報告書案|レポート案|報告資料
    """,
    "invoices": "invoice|invoices|ones|items|anything|everything|those|請求書|請求|インボイス|もの|案件|やつ",
    "customers": """
        customer|customers|client|clients|account|accounts|companies|who|who's|anyone|anybody|everyone
        everybody
        顧客|取引先|得意先|お客様|お客さま|お客さん|客先|請求先|会社|企業|誰|どこ|先|ところ
    """,
    "total": "total|totals|totalling|totaling|sum|合計|総額|合計額|合計金額|トータル",
    "balance": "amount|amounts|balance|balances|worth|money|金額|残高|残額|額|請求額|請求金額",
    "make": """
        create|make|generate|prepare|produce|build|write|write up|draw up
        作成|作っ|作り|作る|つくっ|用意|準備|生成
    """,
    "draft": "draft|drafts|下書き|下書|ドラフト|草案|草稿|仮保存|一時保存",
    "filler": """
        please|pls|plz|kindly|thanks|thank you|many thanks|hi|hello|hey|good morning|can|could|would|will|you
        i|we|me|us|our|my|it|them|their|its|i'm|we're|let's|let me|i'd like|we'd like|would like|want|need
        to know|let me know|may i|check|check on|show|see|find|find out|get|give|tell|send me|pull|pull up
        pull together|put together|bring up|run|rerun|re run|refresh|do|does|look|look at|look into|look over
        look through|look up|take a look|go over|go through|go ahead|display|view|fetch|search|identify
        compile|summarize|summarise|analyze|analyse|calculate|work out|add up|save|store|keep|as|then|also
        just|only|but only|all|any|every|each|per|what|what's|whats|how much|how many|there|still|yet|already
        result|results|status|update on|monthly|usual|regular|full|complete|whole|entire|quick|quickly|asap
        about|regarding|help|again|detail|details|detailed|buckets|bucket|by currency|by age
        grouped by customer|how is|how are|how do|how does|looking|time for|broken down|break down
        investigate|examine|flag|highlight|the rest|should|inspect|verify|audit|scan|dig into
        search for|gather|collect|outline|ok|okay
        good afternoon|for now|for later|later review|our books|the books|the ledger|in the system|as usual
        {for,to show,to share with} {my,our,the} {manager,boss,cfo,controller,accountant,auditor,auditors}
        for {the,our,the board,the monthly,our monthly,the finance,the team,today's,tomorrow's} meeting
        for management|for the board|for approval|for sign off|for checking|for confirmation
        {sorted,sort,ordered,ranked,rank,grouped,group,split} by|{oldest,largest,biggest} first|by due date
        by days overdue|by days late|how late|how long
        who should we chase|who to chase|when you get a chance
        🙏|調べ|調べる|しらべ|調査|確認|チェック|教え|おしえ|見せ|みせ|見|知り|出し|出力|表示|抽出|集計|整理
        検索|探し|洗い出し|まとめ|まとめる|リストアップ|ピックアップ|保存|残し|実行|分析|把握|絞っ|絞り込ん
        絞り込み|よろしく|宜しく|お疲れ様です|お疲れさまです|おつかれさまです|すみません|すみませんが
        お手数ですが|恐れ入りますが|おはようございます|こんにちは|ありがとう|ありがとうございます|至急
        ちょっと|すべて|全て|全部|全|全件|全体|まだ|状況|状態|結果|件数|何件|いくら|どれ|どれくらい
        どのくらい|どの|どう|月次|定例|いつも|最新|用|ごと|毎|対象|その|それ|そして|それから|のみ|だけ
        について|に関する|に対する|に対して|として|うち|化|ご|なっ|になっ|となっ|残っ|のまま|日数|の有無
        がないか|は無いか|が無いか|どんな感じ|てしまった|てしまっている
        {取引先,得意先,顧客,通貨,期間}{別,ごと,毎}|{金額の,金額が,}{大きい,多い,古い}順|金額順|期日順|日付順
        並べ|{上司,部長,課長,社長,上長,経営陣,税理士}{に提出する,に報告する,に見せる,に出す,への報告用,向け,提出用}
        {会議,経営会議,役員会,月次会議,提出,報告,社内}{用,向け}|のうえ|の上|精査|点検|照会|取りまとめ|とりまとめ
        だった|であった|あれば|作り直し|やり直し|出し直し|もう一度|再度|再作成
        拾っ|拾い出し|挙げ|あげ|一度|いったん|一旦|とりあえず|改めて|あらためて|念のため|早めに|例の|通り|どおり
        当社|弊社|自社|うちの|何社|どんな|どれだけ|何がある|その後|あわせて|併せて|いつも通り|形式|の形
    """,
    "do": """
        し|して|せよ|しろ|する|します|したい|しといて|お願い|おねがい|お願いします|おねがいします|お願いいたします
        お願い致します|お願いできますか|お願いできますでしょうか|願います|頼む
        {して,て,}{いただ,頂}{けますか,けませんか,けますでしょうか,けないでしょうか,きたい,きたく}
        {して,て,}{いただ,頂}{けると助かります,けると幸いです,けますと幸いです}
    """,
    # After 送る or 督促, these describe a customer and ask for nothing.
    "done": "た|した|している|してる|していた|してある|ている|てる|ていた|てある",
    "ending": """
        ください|下さい|ほしい|欲しい|くれ|くれる|くれますか|くれませんか|くれない?|もらえる|もらえますか
        もらえませんか|もらえない?|もらいたい|ちょうだい|おいて|といて|みて|います|ています|ある|あります
        ありませんか|です|でしょうか|だ|である|たい|ます|たら|かな
    """,
    "share": "分|中",
    "the": "the|a|an|these",
    "be": "is|are|was|were|be|been|has|have|had|that|which|whose|that's|with|where|remain|remains",
    "of": "of|の",
    "for": "for",
    "in": "in|on|at|during|に",
    "to": "to",
    "from": "from",
    "by": "by",
    "and": "and|&|と|や|及び|および|ならびに|並びに|・",
    "too": "も",
    "comma": ",|、",
    "dash": "-|~|〜|–|—|−",
    "stop": ".|。|!|?|;|(|)|[|]|【|】|…",
    "quote": "\"|'|“|”|「|」|『|』",
    "possessive": "'s",
    "subject": "が|は|:",
    "object": "を",
    "particle": """
        て|って|からの|で|へ|か|ね|よ|な|への|での|には|では|にて|のは|のを|のが|ので|なの|かつ|且つ
    """,
    "now": "now",
    "unsent": """
        {don't,dont,do not,no need to,but don't,but do not} {send,email}{, anything, it, reminders}
        without {sending,sending anything,sending it}
        {送信,送付,督促,メール送信,メール}{は,}{しないで,しない,せず,不要,しなくていい}
        {メールは,督促メールは,}{送らず,送らないで,送らなくていい}|督促メールは不要
    """,
}

# Words that mean something only as part of a filter, a reminder or another job.
_BOUND = {
    "as_of": "as of|as at|as on|asof|month ending|month ended|period ending|period ended",
    "as_of_after": "時点|基準",
    "as_of_label": "基準日",
    "present": "現在",
    "or": "or|または|又は|もしくは",
    "but": "but",
    "prolonged": "長期|long",
    "between": "between",
    "until": "until|till|through|thru",
    "up_to": "up to|up until",
    "before": "before|prior to|earlier than",
    "on_or_before": "on or before|no later than|not later than",
    "after": "after|later than",
    "since": "since|on or after|starting|no earlier than",
    "onward": "onward|onwards|or later|and later|or after|以降|以後|以来",
    "backward": "or earlier|and earlier|or before|以前",
    "earlier": "より前|よりも前",
    "later": "より後|よりも後|よりあと",
    # から and まで.
    "kara": "から|より",
    "made": "まで|迄",
    "interval": "の間|間",
    "ago": "ago|前",
    "recent": "past|the last|過去|直近|最近|ここ|この",
    "to_date": "to date|so far",
    "month_mark": "月",
    "month_of": "month of",
    "month_suffix": "月度",
    "end_of": "end of|end|close of|last day of|the last day of",
    "end": "末|末日",
    "start_of": "first day of",
    "ordinal_mark": "第",
    "ordinal_end": "st|nd|rd|th",
    "q": "q",
    "h": "h",
    "half": "half",
    "fy": "fy|fiscal",
    "calendar": "calendar",
    "plus": "+",
    "within": "within",
    "inside": "以内",
    "exactly": "exactly|ちょうど",
    "passed": "過ぎ|すぎ|超え|越え|超過|経過|切れ|経っ|たっ|old",
    "denominated": "建て|建|denominated",
    "except": """
        except|except for|excluding|exclude|other than|apart from|aside from|but not|not including|without
        leave out|leaving out|omit|omitting|skip|skipping|ignore|ignoring|but exclude|but skip|but leave out
        all but|everyone but|everything but
    """,
    "excepted": "以外|除く|除き|除い|除いた|除外|のぞく|のぞい|抜き|抜い|外し|省い|除けば|対象外",
    "honorific": "様|さま|さん|御中|殿|社|宛|宛て|あて|向け",
    "remind": "remind|chase|chase up|nudge|dun|follow up with",
    "reminder": """
        reminder|reminders|dunning|{reminder ,dunning }{email,emails,letter,letters,notices}|payment reminder
        payment reminders
        督促状|催促状|リマインダー|{督促,催促,リマインド}{,メール,のメール,メールの文面,の文面,文,の連絡}
    """,
    "send": "send|send out|email|e mail|mail|送っ|送り|送る|送信|送付|発送",
    "polite": "polite|friendly|gentle",
    "update": "update|更新",
    "edit": """
        delete|remove|cancel|void|edit|change|modify|amend|correct|fix|issue|reissue|resend|raise|approve
        close
        削除|消し|消去|取消|取り消|キャンセル|修正|編集|変更|訂正|再発行|再送|無効|承認|発行して|発行する
        発行したい
    """,
    "settle": "pay|mark|refund|write off",
    "job": """
        payable|payables|accounts payable|ap|a/p|we owe|i owe|we need to pay|we have to pay|we haven't paid
        we have not paid|i haven't paid|i need to pay|supplier|suppliers|vendor|vendors|new invoice
        買掛|買掛金|未払金|未払費用|への未払|への支払|仕入先|支払先|支払って|支払いをして|振り込んで
        振込をして|振込して|送金して|返金して|消込して|消し込んで|貸倒処理
        {入金済,支払済,支払い済,回収済}{,み}{にし,に変更,にする}
    """,
    # Another job alone; beside the review, only a word that is not understood ("for the meeting").
    "topic": """
        payroll|salary|salaries|payslip|payslips|forecast|forecasts|predict|budget|expense|expenses
        tax return|profit|p&l|balance sheet|cash flow|inventory|purchase order|quote|quotation|journal entry
        sales|revenue|weather|joke|poem|recipe|translate|flight|meeting|password|credit note
        給与|給料|賞与|年末調整|仕入|送金|返金|予測|予算|経費|確定申告|決算書|損益|貸借対照表|試算表|資金繰り
        在庫|発注|見積|領収書|納品書|仕訳|売上|天気|冗談|翻訳|会議|予約|パスワード
    """,
    # Never read as part of a customer's name, though in long lists some customer is called so.
    "meaningful": """
        not|no|non|never|don't|dont|do not|isn't|aren't|paid|disputed|new|big|biggest|large|largest|small
        smallest|top|oldest|major|key|main|urgent|important|foreign|domestic|overseas|other|others|some
        partial|partially|remind me|were late|was late|didn't pay|did not pay|from late|in late|owed to
        owe to
        ない|なし|不要|しないで|大口|小口|高額|少額|新規|上位|主要|重要|海外|国内|外貨|一部|その他|入金済
        支払済
    """,
}

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_ONES = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_CODES = (
    "AED AUD BHD BRL CAD CHF CNY CZK DKK EUR GBP HKD HUF IDR ILS INR JPY KRW KWD MXN MYR NOK NZD PHP PLN SAR"
)

_VALUED: dict[str, dict[str, Any]] = {
    "dated": {
        "due|due date|due dates|fell due|came due|became due|falling due|payment deadline|deadline": "due",
        "issued|issue date|issue dates|invoice date|invoice dates|invoiced|billed|dated|raised": "issued",
    },
    "dated_ja": {
        "{DEADLINE}{,到来,が到来,が来,の来,を迎え}|入金予定|支払予定": "due",
        "発行|発行日|発行され|請求日|請求した|請求分|付け|付": "issued",
    },
    "unit": {
        "day|days|日|日間": "day",
        "week|weeks|週|週間": "week",
        "month|months|{ヶ,ケ,か,カ,ヵ,箇}{月,月間}": "month",
        "quarter|quarters|qtr|四半期": "quarter",
        "half year|半期": "half",
        "year|years|年|年間": "year",
        "fiscal year|financial year|年度": "fiscal",
    },
    "length": {"半年|半年間|half a year": (6, "month"), "fortnight": (2, "week")},
    "shift": {"this|current": 0, "last|previous|prior": -1, "next": 1},
    "relative": {
        "today|right now|currently|at the moment|at present|今日|本日|きょう|今|いま|現時点|現状": (0, "day"),
        "yesterday|昨日|きのう|前日": (-1, "day"),
        "day before yesterday|一昨日|おととい": (-2, "day"),
        "tomorrow|明日": (1, "day"),
        "今週": (0, "week"), "先週|前週": (-1, "week"), "先々週": (-2, "week"), "来週": (1, "week"),
        "今月|当月|今月度|当月度": (0, "month"), "先月|前月|先月度|前月度": (-1, "month"),
        "先々月|前々月|先先月|month before last": (-2, "month"), "来月|翌月": (1, "month"),
        "今四半期|当四半期|この四半期": (0, "quarter"), "前四半期|前の四半期|先四半期": (-1, "quarter"),
        "今年|本年|ことし": (0, "year"), "去年|昨年|前年": (-1, "year"), "来年": (1, "year"),
        "一昨年|おととし|year before last": (-2, "year"),
        "今年度|本年度|当年度|今期|当期": (0, "fiscal"), "昨年度|前年度|前期|昨期": (-1, "fiscal"),
        "一昨年度|前々年度|前々期": (-2, "fiscal"), "来年度|来期": (1, "fiscal"),
    },
    "closing": {"eom": "month", "期末": "fiscal"},
    "so_far": {"mtd": "month", "qtd": "quarter", "ytd": "year"},
    # After a length of time these say how late. 15日の未入金 may name a day instead.
    "overdue": {"overdue|over due|past due|late|behind|delinquent|遅れ|遅延|延滞|滞留|滞納": "late"},
    "language": {"in english|英語{で,版,の}": "en", "in japanese|日本語{で,版,の}": "ja"},
    "era": {"令和|r": "r", "平成": "h"},
    "weekday": {name: n for n, name in enumerate(_WEEKDAYS.split())}
    | {f"({mark})|{mark}曜日": n for n, mark in enumerate("月火水木金土日")},
    "month": {f"{name}|{name[:3]}": n for n, name in enumerate(_MONTHS.split(), 1)} | {"sept": 9},
    "half_year": {"上期|上半期": 1, "下期|下半期": 2},
    "third": {"上旬|初旬": (1, 10), "中旬": (11, 20), "下旬": (21, -1)},
    "ordinal": {"first": 1, "second": 2, "third": 3, "fourth": 4},
    "number": {word: n for n, word in enumerate(_ONES.split(), 1)} | {"令和元": 2019, "平成元": 1989},
    "tens": {word: n * 10 for n, word in enumerate(_TENS.split(), 2)},
    "scale": {"hundred": 100, "thousand|k": 10**3, "million|mil|m": 10**6, "billion|bn": 10**9},
    "compare": {
        "more than|over|above|greater than|larger than|bigger than|longer than|older than|exceeding|exceeds|"
        "exceed|in excess of|beyond|>": ">",
        "at least|greater than or equal to|no less than|not less than|minimum|minimum of|>=|≥|≧": ">=",
        "less than|under|below|fewer than|smaller than|<": "<",
        "at most|less than or equal to|{no,not} more than|not exceeding|maximum|maximum of|<=|≤|≦": "<=",
    },
    "compared": {
        "以上|or more|or above|or over|or greater|or longer|or older|and up|and older": ">=",
        "超|超過|超え|を{超え,超える,越え,越える,超過,過ぎ,上回る}|より{多い,大きい,長く}": ">",
        "以下|or less|or under|or below|or fewer|を超えない": "<=",
        "未満|を下回る|より少ない|より小さい": "<",
    },
    # Inclusive after a number ("30 days and over"), strict before one ("and over $500").
    "and_compare": {"and over|and above": ">", "and under|and below": "<"},
    "currency": {
        "円|yen|japanese yen|日本円": "JPY", "¥": "¥", "$|dollar|dollars|ドル": "$",
        "us$|us dollar|us dollars|米ドル|usドル": "USD", "€|euro|euros|ユーロ": "EUR",
        "£|pound|pounds|sterling|pounds sterling|ポンド|英ポンド": "GBP", "yuan|rmb|人民元": "CNY",
        "₩|ウォン|korean won": "KRW", "a$|australian dollars|豪ドル": "AUD",
        "c$|canadian dollars|カナダドル": "CAD",
        "s$|singapore dollars|シンガポールドル": "SGD", "hk$|hong kong dollars|香港ドル": "HKD",
        "baht|バーツ": "THB", "₹": "INR", "swiss francs|スイスフラン": "CHF",
    } | {code.lower(): code for code in f"{_CODES} SEK SGD THB TWD USD VND ZAR".split()},
}  # fmt: skip

USUAL = frozenset(_USUAL)


def _phrases(written: str) -> Iterator[str]:
    for line in written.replace("DEADLINE", _DEADLINE).strip().splitlines():
        for phrase in line.strip().split("|"):
            if "{" in phrase:
                pieces = phrase.replace("}", "{").split("{")
                yield from map("".join, product(*(piece.split(",") for piece in pieces)))
            else:
                yield phrase


def entries() -> Iterator[tuple[str, str, Any]]:
    """Each phrase, its kind and its value. Where a phrase comes twice, the later one holds."""
    for kind, written in (_USUAL | _BOUND).items():
        for phrase in _phrases(written):
            yield phrase, kind, None
    for kind, values in _VALUED.items():
        for written, value in values.items():
            for phrase in _phrases(written):
                yield phrase, kind, value
