import pytest
from duegraph.receivables.books import Customer
from duegraph.receivables.customers import Directory
from duegraph.receivables.identify import Payers
from duegraph.receivables.payers import parse, payer_key
from hypothesis import given
from hypothesis import strategies as st


@pytest.mark.parametrize(
    "text",
    [
        "ｶ)ｱｵﾊﾞｼﾖｳｼﾞ",
        "ｱｵﾊﾞｼﾖｳｼﾞ(ｶ",
        "ｱｵﾊﾞｼｮｳｼﾞ(ｶ)",
        "ｱｵﾊﾞｼﾖｳｼﾞ(",
        "(ｶ)ｱｵﾊﾞ ｼﾖｳｼﾞ",
        "ﾕ)ｱｵﾊﾞｼﾖｳｼﾞ",
        "ｶ.ｱｵﾊﾞｼﾖｳｼﾞ",
        "カ）アオハ゛シヨウシ゛",
        "ｶﾌﾞｼｷｶﾞｲｼﾔ ｱｵﾊﾞｼﾖｳｼﾞ",
        "あおばしょうじ",
        "㈱アオバショウジ",
        "0012345678ｶ)ｱｵﾊﾞｼﾖｳｼﾞ",
        "１２３　カ）アオバシヨウジ",
        "振込　ｶ)ｱｵﾊﾞｼﾖｳｼﾞ",
        "振込＊カ）アオバシヨウジ",
        "振込1 ｶ)ｱｵﾊﾞｼﾖｳｼﾞ",
        "振込入金 4021 ｱｵﾊﾞｼﾖｳｼﾞ(ｶ",
        "カード振込　ｶ)ｱｵﾊﾞｼﾖｳｼﾞ",
        "ﾌﾘｺﾐ ｶ)ｱｵﾊﾞｼﾖｳｼﾞ",
        "INV-1042 ｶ)ｱｵﾊﾞｼﾖｳｼﾞ",
        "ｶ)ｱｵﾊﾞｼﾖｳｼﾞ 20260930",
    ],
)
def test_every_way_of_writing_a_payer_has_one_key(text):
    assert payer_key(text) == "アオバシヨウジ"


@pytest.mark.parametrize(
    "text",
    [
        "Nettle & Moss, Inc.",
        "NETTLE AND MOSS LTD",
        "The Nettle & Moss Co., Ltd.",
        "Néttle & Moss GmbH",
        "ACH CREDIT NETTLE & MOSS INC PPD ID: 1234567890",
        "NETTLE & MOSS DES:PAYMENT ID:88213 INDN:STUDIO CO ID:99 CCD",
        "ORIG CO NAME:NETTLE & MOSS ORIG ID:123 DESC DATE:",
        "WIRE TRANSFER FROM NETTLE & MOSS LLC REF 55120",
        "Faster Payment Nettle & Moss Limited",
        "NETTLE & MOSS PAYMENTS 260930",
    ],
)
def test_latin_names_lose_legal_forms_and_the_banks_wording(text):
    assert payer_key(text) == "NETTLEMOSS"


def test_long_vowel_marks_are_one_whatever_dash_the_bank_uses():
    assert len({payer_key(text) for text in ("ｺ-ﾋ-ﾔ", "ｺｰﾋｰﾔ", "コーヒーヤ", "コ－ヒ－ヤ", "コ−ヒ―ヤ")}) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ｶ)ﾔﾏﾀﾞ", "ｶ)ﾔﾏﾀ"),
        ("ｱｵﾊﾞ(ｶ)ｵｵｻｶ(ｴｲ", "ｱｵﾊﾞ(ｶ)ｺｳﾍﾞ(ｴｲ"),
        ("Customer 17", "Customer 18"),
        ("3M", "M"),
        ("ACHILLES LTD", "ILLES LTD"),
    ],
)
def test_different_payers_keep_different_keys(one, other):
    assert payer_key(one) != payer_key(other)


@pytest.mark.parametrize("text", ["", "  ", "振込", "振込入金", "ｶ)", "***"])
def test_text_that_names_nobody_has_no_key(text):
    assert payer_key(text) == ""


@given(st.text(max_size=300))
def test_any_text_can_be_a_payer_or_a_name(text):
    who = identify(text, Customer(text, "same"), Customer("青葉商事", "aoba"))
    assert set(who.customers) <= {"same", "aoba"}


def identify(text, *customers, cut=False, remembered=None):
    return Payers(Directory(customers), remembered or {}).identify(text, parse(text), cut=cut)


CUSTOMERS = (
    Customer("株式会社山田商事", "shoji", "ヤマダショウジ"),
    Customer("株式会社山田商店", "kk", "ヤマダショウテン"),
    Customer("有限会社山田商店", "yk", "ヤマダショウテン"),
    Customer("東京精密機械工業株式会社", "seimitsu", "トウキョウセイミツキカイコウギョウ"),
    Customer("Northwind Traders International Ltd", "northwind"),
)


@pytest.mark.parametrize(
    ("text", "cut", "customer"),
    [
        ("ｶ)ﾔﾏﾀﾞｼﾖｳｼﾞ", False, "shoji"),
        ("山田商事", False, "shoji"),
        ("ｶ)ﾔﾏﾀﾞｼﾖｳﾃﾝ", False, "kk"),
        ("ﾔﾏﾀﾞｼﾖｳﾃﾝ(ﾕ", False, "yk"),
        ("ｶ)ﾔﾏﾀﾞｼﾖｳｼ", False, "shoji"),
        ("ﾄｳｷﾖｳｾｲﾐﾂｷｶｲ", True, "seimitsu"),
        ("ﾄ-ｷﾖ-ｾｲﾐﾂｷｶｲｺｳｷﾞﾖｳ(ｶ", False, "seimitsu"),
        ("ﾔﾏﾀﾞｼﾖｳｼﾞ(ｶ)ｵｵｻｶ(ｴｲ", False, "shoji"),
        ("ｶ)ﾔﾏﾀﾞｼﾖｳｼﾞ ﾅｺﾞﾔｼﾃﾝ", False, "shoji"),
        ("ｶ)ﾔﾏﾀﾞｼﾖｳｼﾞ ﾀﾞｲﾋﾖｳﾄﾘｼﾏﾘﾔｸ ﾔﾏﾀﾞ", False, "shoji"),
        ("A-17 ｶ)ﾔﾏﾀﾞｼﾖｳｼﾞ", False, "shoji"),
        ("ｶ)ﾔﾏﾀﾞｼﾖｳｼﾞ 9ｶﾞﾂﾌﾞﾝ", False, "shoji"),
        ("NORTHWIND TRADERS IN", True, "northwind"),
    ],
)
def test_a_payer_is_named_through_cuts_branches_and_references(text, cut, customer):
    assert identify(text, *CUSTOMERS, cut=cut).owner == customer


@pytest.mark.parametrize(
    "text", ["ﾔﾏﾀﾞ", "ﾔﾏﾀﾞｼﾖｳﾃﾝ", "ｶ)ﾔﾏﾀﾞｼﾖｳｶｲ", "ﾕ)ﾔﾏﾀﾞｼﾖｳｼﾞ", "ｶ)ﾔﾏﾀﾞｼﾖｳｼﾞｻ-ﾋﾞｽ", "NORTHWIND LTD"]
)
def test_a_look_alike_is_not_the_customer(text):
    assert identify(text, *CUSTOMERS).owner == ""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("青葉商事株式会社", "ｱｵﾊﾞｼﾖｳｼﾞ(ｶ"),
        ("㈲髙橋工務店", "ﾕ)ﾀｶﾊｼｺｳﾑﾃﾝ"),
        ("中島製作所", "ﾅｶｼﾏｾｲｻｸｼﾞﾖ"),
        ("河野電機", "ｶﾜﾉﾃﾞﾝｷ"),
        ("株式会社ABC企画", "ｶ)ｴ-ﾋﾞ-ｼ-ｷｶｸ"),
        ("医療法人社団ひなた会", "ｲ)ﾋﾅﾀｶｲ"),
        ("佐藤 花子", "ｻﾄｳ ﾊﾅｺ"),
    ],
)
def test_a_name_with_no_kana_is_read_from_the_dictionary(name, text):
    assert identify(text, Customer(name, "c"), *CUSTOMERS) == (("c",), "reading")


def test_kana_in_the_books_overrule_the_dictionary():
    assert identify("ｶﾜﾉﾃﾞﾝｷ", Customer("河野電機", "c", "コウノデンキ")).owner == ""


def test_a_confirmed_payer_is_remembered_whatever_code_comes_with_it():
    remembered = {payer_key("1001 ｽｽﾞｷ ｲﾁﾛｳ"): "shoji"}
    assert identify("振込 2002 ｽｽﾞｷ ｲﾁﾛｳ", *CUSTOMERS, remembered=remembered) == (("shoji",), "remembered")


def test_a_confirmed_payer_overrules_a_name_but_not_a_namesake_of_another_legal_form():
    assert identify("ｶ)ﾔﾏﾀﾞｼﾖｳｼﾞ", *CUSTOMERS, remembered={"ヤマダシヨウジ": "kk"}).owner == "kk"
    assert identify("ﾕ)ﾔﾏﾀﾞｼﾖｳﾃﾝ", *CUSTOMERS, remembered={"ヤマダシヨウテン": "kk"}).owner == "yk"
