"""Generated books with a bank statement, and the truth about who has paid.

The kana below are model-written, not taken from the dictionary that duegraph reads names with. Many are
the less usual reading of their kanji, or coined names that no dictionary holds.
"""

import datetime as dt
import random
from collections import defaultdict
from dataclasses import dataclass, field

import jaconv
from duegraph.receivables.books import Books, Customer, Deposit, Invoice, Payment
from duegraph.receivables.money import UNIT

TODAY = dt.date(2026, 9, 30)
OWN_NAME = "株式会社見本堂"
STATEMENT_FROM = dt.date(2026, 4, 1)
RECORDED_UNTIL = dt.date(2026, 8, 20)  # the bookkeeper has entered nothing since


def pairs(text):
    return [tuple(pair.split(":")) for pair in text.split()]


STEMS = pairs("""
山田:ヤマダ 山本:ヤマモト 山下:ヤマシタ 山崎:ヤマサキ 山﨑:ヤマザキ 中島:ナカシマ 中嶋:ナカジマ
中田:ナカタ 中村:ナカムラ 河野:カワノ 高野:コウノ 角田:スミダ 東:アズマ 小山:オヤマ 大山:オオヤマ
上村:カミムラ 植村:ウエムラ 渡部:ワタベ 渡邊:ワタナベ 髙橋:タカハシ 高田:タカタ 斉藤:サイトウ
齋藤:サイトウ 伊藤:イトウ 伊東:イトウ 佐藤:サトウ 鈴木:スズキ 田中:タナカ 小林:コバヤシ 加藤:カトウ
吉田:ヨシダ 吉川:キッカワ 菅野:スガノ 新谷:シンタニ 神谷:カベヤ 長田:オサダ 清水:シミズ 服部:ハットリ
五十嵐:イガラシ 東海林:トウカイリン 長谷川:ハセガワ 八木:ヤギ 堀田:ホッタ 金城:キンジョウ 安部:アベ
井上:イノウエ 木村:キムラ 松本:マツモト 石川:イシカワ 前田:マエダ 藤原:フジハラ 岡本:オカモト
荻原:オギハラ 萩原:ハギワラ 大谷:オオヤ 柳沢:ヤナギサワ 土屋:ツチヤ 米田:ヨネダ 三浦:ミウラ 西:ニシ
大和:ダイワ 日本:ニッポン 東京:トウキョウ 関西:カンサイ 北陸:ホクリク 九州:キュウシュウ 東海:トウカイ
信州:シンシュウ 湘南:ショウナン 武蔵:ムサシ 浪速:ナニワ 讃岐:サヌキ 常陸:ヒタチ 播磨:ハリマ
富士:フジ 旭:アサヒ 朝日:アサヒ 昭和:ショウワ 平成:ヘイセイ 中央:チュウオウ 第一:ダイイチ
三和:サンワ 三協:サンキョウ 協栄:キョウエイ 共立:キョウリツ 光洋:コウヨウ 大成:タイセイ 太陽:タイヨウ
晃伸:コウシン 翔栄:ショウエイ 丸德:マルトク 丸善:マルゼン 山一:ヤマイチ 栄進:エイシン 創和:ソウワ
匠:タクミ 颯:ハヤテ 結:ユイ 一心:イッシン 美鈴:ミスズ 宏和:コウワ 誠:マコト 信光:シンコウ
鷹羽:タカハ 陽向:ヒナタ 碧海:ヘキカイ 千代田:チヨダ 若葉:ワカバ 青葉:アオバ 瑞穂:ミズホ 弥生:ヤヨイ
さくら:サクラ ひかり:ヒカリ みどり:ミドリ あおぞら:アオゾラ つくし:ツクシ まるや:マルヤ
サンライズ:サンライズ ユニオン:ユニオン グローバル:グローバル ネクスト:ネクスト フジ:フジ
アーク:アーク ヴィーナス:ビーナス ファースト:ファースト エース:エース オリオン:オリオン
ABC:エービーシー TK:ティーケー MS:エムエス NKS:NKS SKY:スカイ BRIDGE:ブリッジ
""")
TRADES = pairs("""
商事:ショウジ 商店:ショウテン 商会:ショウカイ 工業:コウギョウ 興業:コウギョウ 工業所:コウギョウショ
産業:サンギョウ 建設:ケンセツ 建築設計事務所:ケンチクセッケイジムショ 工務店:コウムテン
製作所:セイサクショ 電機:デンキ 電気工事:デンキコウジ 電設:デンセツ 運輸:ウンユ 運送:ウンソウ
物産:ブッサン 物流:ブツリュウ 食品:ショクヒン 印刷:インサツ 不動産:フドウサン 技研:ギケン 精機:セイキ
精密工業:セイミツコウギョウ 化成:カセイ 鉄工所:テッコウショ 塗装:トソウ 設備:セツビ 企画:キカク
自動車:ジドウシャ 薬品:ヤクヒン 製菓:セイカ 青果:セイカ 水産:スイサン 紙器:シキ 組:グミ 堂:ドウ 屋:ヤ
総合研究所:ソウゴウケンキュウジョ システム:システム システムズ:システムズ サービス:サービス
エンジニアリング:エンジニアリング コーポレーション:コーポレーション ホールディングス:ホールディングス
デザイン:デザイン テクノ:テクノ フーズ:フーズ
""")
GIVEN = pairs("""
太郎:タロウ 健一:ケンイチ 裕子:ヒロコ 洋子:ヨウコ 誠:マコト 大輔:ダイスケ 美咲:ミサキ 翔:カケル
直樹:ナオキ 恵:メグミ 剛:タケシ 幸子:ユキコ
""")
FORMS = [("株式会社", "カ")] * 15 + [("有限会社", "ユ")] * 4 + [("合同会社", "ド")]
PRICES = (11_000, 22_000, 33_000, 55_000, 55_000, 88_000, 110_000, 110_000, 165_000, 330_000)
FEES = (110, 145, 165, 220, 330, 440, 440, 550, 660, 660, 770, 880, 880, 432, 648)
FULL_SIZE = str.maketrans("ァィゥェォッャュョー", "アイウエオツヤユヨ-")


@dataclass
class Client:
    customer: Customer
    payer: str
    price: int | None  # billed every month
    combines: bool
    fee: int
    withholds: bool
    quotes: bool  # puts invoice numbers in the memo
    lag: int  # days late, as a habit


@dataclass
class Generated:
    books: Books = field(default_factory=lambda: Books([], dates_payments=True))
    paid: set[str] = field(default_factory=set)  # invoices that unrecorded deposits pay in full
    unrecorded: set[str] = field(default_factory=set)  # deposits that are neither recorded nor the company's


def month_end(day, months=0):
    year, month = divmod(day.year * 12 + day.month + months, 12)
    return dt.date(year, month + 1, 1) - dt.timedelta(1)


def bank_text(text):
    return jaconv.z2h(text.translate(FULL_SIZE), ascii=True)


class Generator:
    """`dated=False` gives a status-only export: paid invoices are marked, with no payments or dates."""

    def __init__(self, seed, *, kana=True, dated=True):
        self.random = random.Random(seed)
        self.kana, self.dated = kana, dated
        self.made = Generated()
        self.made.books.dates_payments = dated
        self.names = set()

    def chance(self, share):
        return self.random.random() < share

    def company(self):
        """A name not used before, its kana, and the payer name that a bank prints."""
        while True:
            (stem, stem_kana), (trade, trade_kana) = self.random.choice(STEMS), self.random.choice(TRADES)
            if len(self.names) > 400:  # or large books would run out of names, and be all namesakes
                place, place_kana = self.random.choice(STEMS[60:74])
                stem, stem_kana = place + stem, place_kana + stem_kana
            form, mark = self.random.choice(FORMS)
            kana = stem_kana + trade_kana
            name, payer = (form + stem + trade, f"{mark}){kana}")
            if self.chance(0.4):
                name, payer = stem + trade + form, f"{kana}({mark}"
            if name not in self.names:
                self.names.add(name)
                return name, kana, payer

    def person(self):
        (family, family_kana), (given, given_kana) = self.random.choice(STEMS[:60]), self.random.choice(GIVEN)
        return f"{family} {given}", f"{family_kana} {given_kana}", f"{family_kana} {given_kana}"

    def client(self):
        pick = self.random
        name, kana, payer = self.person() if self.chance(0.06) else self.company()
        if self.chance(0.06):  # a director's own account, or a parent's
            payer = (self.person() if self.chance(0.6) else self.company())[2]
        elif self.chance(0.05):
            payer += pick.choice((")" if "(" in payer else " ",)) + pick.choice(("オオサカ(エイ", "ケイリブ"))
        if self.chance(0.12):
            payer = f"{pick.randrange(10 ** pick.choice((4, 7, 10))):04}{pick.choice(('', ' '))}{payer}"
        payer = (
            pick.choice(("", "", "振込 ", "振込＊")) + bank_text(payer)[: pick.choice((15, 20, 30, 48, 48))]
        )
        books = self.made.books
        customer = Customer(name, f"C{len(books.customers)}", kana if self.kana else None)
        books.customers.append(customer)
        return Client(
            customer,
            payer,
            price=pick.choice(PRICES) if self.chance(0.35) else None,
            combines=self.chance(0.6),
            fee=pick.choice(FEES) if self.chance(0.4) else 0,
            withholds=self.chance(0.08),
            quotes=self.chance(0.08),
            lag=pick.choice((0, 0, 0, 0, -5, -10, 3, 10, 25)),
        )

    def bill(self, client, issued, amount=None):
        pick = self.random
        net = int(pick.lognormvariate(11.6, 0.9)) + 3000
        net = amount * 10 // 11 if amount else round(net, pick.choice((0, -2, -3, -3, -4)))
        net = net or 10_000
        invoices, customer = self.made.books.invoices, client.customer
        invoice = Invoice(
            *(f"INV-{10001 + len(invoices)}", customer.name, "JPY", (net + net // 10) * UNIT),
            *(month_end(issued, 1), issued, None, customer.id),
            tax=net // 10 * UNIT,
        )
        invoices.append(invoice)
        return invoice

    def trade(self, client):
        pick = self.random
        for months in range(pick.choice((-12, -12, -12, -12, -6, -3, -2)), 0):  # some customers are new
            end = month_end(TODAY, months)
            invoices = [self.bill(client, end, client.price)] if client.price else []
            count = pick.choice((0, 0, 0, 1) if client.price else (0, 0, 1, 1, 1, 2, 2, 3, 5))
            invoices += [self.bill(client, end - dt.timedelta(pick.randrange(28))) for _ in range(count)]
            invoices = [invoice for invoice in invoices if not self.chance(0.08 if months > -5 else 0.01)]
            for batch in [invoices] if client.combines and invoices else [[one] for one in invoices]:
                late = client.lag + pick.choice((0, 0, 0, 0, 0, 0, -1, -2, 2, 7, 30))
                self.pay(client, batch, batch[0].due_date + dt.timedelta(late))

    def pay(self, client, invoices, day):
        nets = [row.amount - (self.withheld(row) if client.withholds else 0) for row in invoices]
        fee = client.fee * UNIT
        memo = " ".join(row.number for row in invoices[:3]) if client.quotes else None
        if len(invoices) == 1 and nets[0] > 40_000 * UNIT and self.chance(0.06):
            first = round(int(nets[0] * self.random.uniform(0.3, 0.7)), -8)
            first_recorded = self.transfer(client, invoices, [first], 0, day, memo, whole=False)
            if self.chance(0.5):  # the rest follows
                later = day + dt.timedelta(self.random.randrange(3, 25))
                self.transfer(
                    client, invoices, [nets[0] - first], fee, later, memo, may_record=first_recorded
                )
        else:
            self.transfer(client, invoices, nets, fee, day, memo)

    @staticmethod
    def withheld(invoice):
        net = (invoice.amount - invoice.tax) // UNIT
        return (min(net, 10**6) * 1021 + max(net - 10**6, 0) * 2042) // 10_000 * UNIT

    def transfer(self, client, invoices, nets, fee, day, memo, *, whole=True, may_record=True):
        """One deposit, and what the bookkeeper made of it. Says whether it was recorded."""
        if day > TODAY:
            return False
        on_statement = day >= STATEMENT_FROM
        key = self.deposit(client.payer, sum(nets) - fee, day, memo) if on_statement else None
        missed = on_statement and (day > RECORDED_UNTIL or self.chance(0.02) or not may_record)
        if missed or (not self.dated and not whole):
            if key:
                self.made.unrecorded.add(key)
            if whole:
                self.made.paid.update(row.number for row in invoices)
            return not missed
        entered = day + dt.timedelta(self.random.choice((0, 0, 0, 0, 1, 3, -1, 5)))
        gross = self.chance(0.7)  # what was kept back is written off with the payment
        for row, net in zip(invoices, nets, strict=True):
            if not self.dated:
                row.status = "paid"
                continue
            entire = net + self.withheld(row) * client.withholds == row.amount
            amount = (row.amount if entire else net) if gross else net - fee * (row is invoices[-1])
            payments = self.made.books.payments
            payments.append(Payment(f"P{len(payments)}", entered, amount, row.number))
        return True

    def deposit(self, payer, amount, day, memo=None):
        deposits = self.made.books.deposits
        deposits.append(Deposit(f"D{self.random.getrandbits(60):x}", day, payer, amount, "JPY", memo))
        return deposits[-1].key

    def strangers(self, count):
        """Unrelated deposits. Half are for a usual price, from a name much like a customer's."""
        for _ in range(count):
            day = TODAY - dt.timedelta(self.random.randrange((TODAY - STATEMENT_FROM).days))
            amount = self.random.choice(PRICES) if self.chance(0.5) else self.random.randrange(1000, 500_000)
            payer = bank_text((self.person() if self.chance(0.3) else self.company())[2])
            self.made.unrecorded.add(self.deposit(payer, amount * UNIT, day))
        for payer, amount in (
            ("利息", 312),
            ("ご融資", 5_000_000),
            ("ｶ)ﾐﾎﾝﾄﾞｳ", 110_000),
            ("ｼﾌﾞﾔｾﾞｲﾑｼﾖ", 55_000),
        ):
            self.deposit(payer, amount * UNIT, TODAY - dt.timedelta(20))

    def large_account(self, count):
        """One customer with that many invoices, all open in the books.

        It pays some closing days' invoices in one sum, and some invoices one by one, with or without a fee.
        """
        client = self.client()
        client.withholds = client.quotes = False
        closings = defaultdict(list)
        for _ in range(count):
            issued = STATEMENT_FROM + dt.timedelta(self.random.randrange(120))
            invoice = self.bill(client, issued, 55_000 if self.chance(0.2) else None)
            invoice.due_date = issued + dt.timedelta(30)
            closings[invoice.due_date].append(invoice)
        for due, invoices in sorted(closings.items()):
            way = self.random.choice(("together", "together", "singly", "unpaid"))
            batches = {"together": [invoices], "singly": [[one] for one in invoices], "unpaid": []}[way]
            for batch in batches:
                nets = [row.amount for row in batch]
                self.transfer(client, batch, nets, client.fee * UNIT, due, None, may_record=False)


def generate(seed, customers, *, large=0, **options):
    generator = Generator(seed, **options)
    for _ in range(customers):
        generator.trade(generator.client())
    if large:
        generator.large_account(large)
    generator.strangers(customers // 4)
    return generator.made
