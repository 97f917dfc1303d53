"""The books of a small fictional design studio, made for any day so that every finding appears."""

import datetime as dt
import random
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import jaconv

from ..receivables.books import Kind
from ..receivables.money import UNIT
from ..receivables.payers import fold
from ..receivables.shortfalls import withholdings
from .batch import Batch

Language = Literal["en", "ja"]

# A Japanese name, its kana and its mail domain; then the name in the English books. Those books bill
# the first four in yen, to show fees and withholding. The Japanese bill the last two in dollars.
_CUSTOMERS = """
株式会社青葉商事 | アオバショウジ | aoba | Aoba Trading Co., Ltd.
こだま出版株式会社 | コダマシュッパン | kodama | Kodama Publishing Inc.
有限会社みなと印刷 | ミナトインサツ | minato | Minato Printing Co., Ltd.
株式会社白樺フーズ | シラカバフーズ | shirakaba | Shirakaba Foods K.K.
北斗精機株式会社 | ホクトセイキ | hokuto | Alder Creek Instruments Inc.
株式会社若竹建設 | ワカタケケンセツ | wakatake | Birchline Builders LLC
合同会社そらまめ企画 | ソラマメキカク | soramame | Copper Finch Events LLC
株式会社瀬戸内リゾート | セトウチリゾート | setouchi | Driftwood Bay Resorts Inc.
医療法人ひなた会 | ヒナタカイ | hinata | Elmhollow Dental Group
株式会社丸福物産 | マルフクブッサン | marufuku | Fennel & Rye Grocers
有限会社小松原工務店 | コマツバラコウムテン | | Gable Street Joinery
朝霧酒造株式会社 | アサギリシュゾウ | asagiri | Hazel Ford Brewing Co.
株式会社ツバメ運送 | ツバメウンソウ | tsubame | Ironwren Freight Inc.
株式会社銀河堂書店 | ギンガドウショテン | gingado | Juniper Lantern Books
学校法人楓学園 | カエデガクエン | kaede | Kestrel Hill Academy
株式会社東雲システム | シノノメシステム | shinonome | Larkfield Software Inc.
高砂織物株式会社 | タカサゴオリモノ | takasago | Marlowe Weaving Co.
株式会社ルピナス化粧品 | ルピナスケショウヒン | lupinus | Nettle & Moss Skincare LLC
有限会社岬水産 | ミサキスイサン | misaki | Otter Point Seafoods Inc.
株式会社千鳥不動産 | チドリフドウサン | chidori | Plover Lane Realty LLC
株式会社八雲電機 | ヤクモデンキ | yakumo | Quarry Light Electric Inc.
一般社団法人里山協会 | サトヤマキョウカイ | satoyama | Rowan Valley Land Trust
株式会社琥珀珈琲 | コハクコーヒー | kohaku | Saffron Kettle Coffee LLC
Tidewater Optics Inc. | タイドウォーターオプティクス | tidewater | Tidewater Optik GmbH
Umber Peak Outfitters LLC | アンバーピークアウトフィッターズ | umberpeak | Umber Peak Outfitters B.V.
"""
_IN_YEN = 4
_ABROAD = 2

_NOTES = {
    "promise": (
        "Called accounts payable. The invoice missed their last run, and they will pay it on {day}.",
        "経理ご担当に電話。支払処理から漏れていたとのこと。{day}に振り込むと回答あり。",
    ),
    "broken": (
        "They apologised for the delay and promised to pay in full by {day}.",
        "先方より遅延のお詫びあり。{day}までに全額お支払いいただける約束。",
    ),
    "dispute": (
        "They say we billed 500 brochures but delivered 400, and will not pay until it is corrected.",
        "パンフレットの請求は500部だが納品は400部との指摘あり。請求書が訂正されるまで支払えないとのこと。",
    ),
}


class _Customer(NamedTuple):
    id: str
    name: str
    kana: str | None
    email: str | None
    payer: str  # as the bank prints it
    currency: str


def demo_batches(today: dt.date, language: Language) -> Iterator[Batch]:
    """A year of books that end on `today`. The same day and language give the same books."""
    books = _Books(today, language)
    books.add_routine_trade()
    books.add_late_invoices()
    books.add_other_business()
    return books.batches()


def _customers(language: Language) -> Iterator[_Customer]:
    rows = [[cell.strip() for cell in line.split("|")] for line in _CUSTOMERS.strip().splitlines()]
    for at, (japanese, kana, domain, english) in enumerate(rows):
        if language == "ja":
            name, currency = japanese, "USD" if at >= len(rows) - _ABROAD else "JPY"
        else:
            name, currency = english, "JPY" if at < _IN_YEN else "USD"
            domain = domain and english.split()[0].lower()
        payer = _zengin(japanese, kana) if currency == "JPY" else name.upper().replace(".", "")
        email = f"billing@{domain}.example.com" if domain else None
        spoken = kana if language == "ja" or currency == "JPY" else None
        yield _Customer(f"C{at + 1:03}", name, spoken, email, payer, currency)


def _zengin(name: str, kana: str) -> str:
    marks = {"株式会社": "カ", "有限会社": "ユ", "合同会社": "ド", "医療法人": "イ", "学校法人": "ガク"}
    mark = next((mark for form, mark in marks.items() if form in name), "シヤ")
    text = f"{kana}({mark}" if name.endswith("会社") else f"{mark}){kana}"
    return jaconv.z2h(fold(text).replace("ー", "-"))


def _month_end(day: dt.date, months: int) -> dt.date:
    year, month = divmod(day.year * 12 + day.month + months, 12)
    return dt.date(year, month + 1, 1) - dt.timedelta(1)


def _weekday(day: dt.date) -> dt.date:
    """That day, or the last one before it outside a weekend and the New Year."""
    while day.weekday() > 4 or (day.month == 1 and day.day <= 3):
        day -= dt.timedelta(1)
    return day


class _Books:
    def __init__(self, today: dt.date, language: Language) -> None:
        self.today = today
        self.japanese = language == "ja"
        self.customers = list(_customers(language))
        self.rows: dict[Kind, list[dict[str, Any]]] = defaultdict(list)

    def add_routine_trade(self) -> None:
        """Billed at each month's end, and paid by the end of the next."""
        for months in range(-12, 0):
            issued = _month_end(self.today, months)
            for at, customer in enumerate(self.customers):
                chance = random.Random(f"{customer.id} {issued}")
                if chance.random() < 0.6:
                    due = _month_end(issued, 1)
                    invoice = self._bill(at, chance.randrange(60, 900), issued, due)
                    paid_on = _weekday(due - dt.timedelta(chance.choice((0, 0, 0, 1, 5, 10))))
                    if paid_on <= self.today:
                        self._pay(invoice, invoice["amount"], paid_on)

    def add_late_invoices(self) -> None:
        first, second = self._late(0, 100, 40), self._late(0, 50, 12)
        self._deposit(first, first["amount"] + second["amount"] - 660 * UNIT, self._ago(3))
        withheld = self._late(1, 300, 35)
        kept = withholdings(withheld["amount"], withheld["tax"], "JPY")[0]
        self._pay(withheld, withheld["amount"] - kept, _weekday(withheld["due_date"]))
        for at, size, days, fee in ((2, 84, 66, 440), (3, 215, 8, 880)):
            short = self._late(at, size, days)
            self._pay(short, short["amount"] - fee * UNIT, _weekday(short["due_date"]))
        self._late(4, 1280, 70)["disputed"] = True
        self._note(self._late(5, 940, 15), "promise", 2, promised=_weekday(self.today + dt.timedelta(12)))
        self._note(self._late(6, 265, 45), "broken", 24, promised=self._ago(9))
        self._note(self._late(7, 480, 38), "dispute", 20)
        self._late(8, 132, 10)
        self._late(8, 132, 10)
        part_paid = self._late(9, 760, 64)
        self._pay(part_paid, part_paid["amount"] // 2, self._ago(30))
        self._late(10, 186, 125)
        self._late(10, 92, 95)
        unrecorded = self._late(11, 348, 6)
        self._deposit(unrecorded, unrecorded["amount"], self._ago(1))
        unexplained = self._late(12, 2000, 42)
        self._deposit(unexplained, unexplained["amount"] // 2, self._ago(5))
        self._late(13, 57, 33)
        self._bill(14, 410, _month_end(self.today, -2), _month_end(self.today, -1))
        self._late(23, 520, 36)
        self._late(24, 275, 5)

    def add_other_business(self) -> None:
        self._bill(15, 198, self.today - dt.timedelta(30), self.today)
        self._bill(16, 45, self._ago(50), None)
        for at, days in ((17, 0), (18, 2)):  # paid late, and lately
            invoice = self._late(at, 305 + at, 48)
            self._pay(invoice, invoice["amount"], self._ago(days))
        payer, amount, currency = ("利息", 214, "JPY") if self.japanese else ("INTEREST PAID", 12, "USD")
        interest = {"payer": payer, "amount": amount * UNIT, "currency": currency}
        self.rows["deposits"].append({"date": self._ago(18), **interest})

    def batches(self) -> Iterator[Batch]:
        invoices = sorted(self.rows["invoices"], key=lambda row: row["issue_date"])
        for serial, invoice in enumerate(invoices, 1001):
            invoice["number"] = f"INV-{serial}"
        for row in (*self.rows["payments"], *self.rows["notes"]):
            row["invoice"] = row["invoice"]["number"]
        fields = ("id", "name", "kana", "email")
        yield _batch("customers", [{name: getattr(row, name) for name in fields} for row in self.customers])
        yield _batch("invoices", invoices)
        for kind in ("payments", "deposits", "notes"):
            yield _batch(kind, sorted(self.rows[kind], key=lambda row: row["date"]))

    def _ago(self, days: int) -> dt.date:
        return _weekday(self.today - dt.timedelta(days))

    def _bill(self, at: int, size: int, issued: dt.date, due: dt.date | None) -> dict[str, Any]:
        """`size` is in thousands of yen before tax, or in tens of dollars."""
        customer = self.customers[at]
        yen = customer.currency == "JPY"
        invoice = {
            "number": None,  # given in order of issue, once all are known
            "customer": customer.name,
            "customer_id": customer.id,
            "issue_date": issued,
            "due_date": due,
            "currency": customer.currency,
            "amount": size * (1100 if yen else 10) * UNIT,
            "tax": size * 100 * UNIT if yen else None,
            "disputed": False,
        }
        self.rows["invoices"].append(invoice)
        return invoice

    def _late(self, at: int, size: int, days: int) -> dict[str, Any]:
        """Due on the last 五十日 (a 5th, 10th and so on) that is at least `days` ago."""
        due = self.today - dt.timedelta(days)
        while due.day % 5:
            due -= dt.timedelta(1)
        return self._bill(at, size, due - dt.timedelta(30), due)

    def _pay(self, invoice: dict[str, Any], amount: int, day: dt.date) -> None:
        payment = {"date": day, "invoice": invoice, "amount": amount, "currency": invoice["currency"]}
        self.rows["payments"].append(payment)
        self._deposit(invoice, amount, day)

    def _deposit(self, invoice: dict[str, Any], amount: int, day: dt.date) -> None:
        payer = next(row.payer for row in self.customers if row.id == invoice["customer_id"])
        deposit = {"date": day, "payer": payer, "amount": amount, "currency": invoice["currency"]}
        self.rows["deposits"].append(deposit)

    def _note(self, invoice: dict[str, Any], kind: str, days: int, promised: dt.date | None = None) -> None:
        day = promised or self.today
        words = f"{day.year}年{day.month}月{day.day}日" if self.japanese else day.isoformat()
        text = _NOTES[kind][self.japanese].format(day=words)
        self.rows["notes"].append({"date": self._ago(days), "invoice": invoice, "text": text})


def _batch(kind: Kind, rows: list[dict[str, Any]]) -> Batch:
    return Batch(kind, {name: [row[name] for row in rows] for name in rows[0]}, range(1, len(rows) + 1), 1)
