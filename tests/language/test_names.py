import pytest
from duegraph.language.names import find_customers
from duegraph.receivables.books import Customer

CUSTOMERS = [
    Customer("株式会社青葉商事", "1", "ｱｵﾊﾞｼｮｳｼﾞ"),
    Customer("有限会社 青葉商事", "2"),
    Customer("青葉商事株式会社", "3"),
    Customer("青葉工業", "4", "カブシキガイシャ アオバコウギョウ"),
    Customer("山田商店", "5"),
    Customer("山田商店", "6"),
    Customer("山田商店 大阪支店", "7"),
    Customer("Acme, Inc.", "8"),
    Customer("ACME Limited", "9"),
    Customer("Acme Road Runner Supplies", "10"),
    Customer("Smith & Sons Co., Ltd.", "c-11"),
    Customer("10", "12"),
    Customer("ABC商会", "13"),
    Customer("髙橋デザイン", "14"),
    Customer("Café Müller", "15"),
    Customer("山﨑組", "16"),
    Customer("山崎組", "17"),
]


@pytest.mark.parametrize(
    ("typed", "ids"),
    [
        pytest.param("10", "10", id="an id beats a name"),
        pytest.param("Ｃ－１１", "c-11", id="an id in any width and case"),
        pytest.param("青葉商事", "1 2 3", id="the legal form is ignored"),
        pytest.param("㈱青葉商事", "1", id="a typed legal form picks that one"),
        pytest.param("青葉商事（株）", "3", id="and so does its place"),
        pytest.param("青葉商事(有)", "2", id="unless only the place differs"),
        pytest.param("株式会社青葉工業", "4", id="a legal form that the books leave out"),
        pytest.param("acme", "8 9", id="an exact name beats a part"),
        pytest.param("Acme Ltd.", "9", id="Ltd is Limited"),
        pytest.param("ｓｍｉｔｈ and sons", "c-11", id="width, case and ampersand"),
        pytest.param("山田 商店", "5 6", id="namesakes both come back"),
        pytest.param("あおばしょうじ", "1", id="the reading"),
        pytest.param("アオバ", "1 4", id="the start of a reading"),
        pytest.param("青葉", "1 2 3 4", id="the start of a Japanese name"),
        pytest.param("大阪支店", "7", id="a later word"),
        pytest.param("road runner", "10", id="whole English words"),
        pytest.param("abc", "13", id="letters before kanji are a word"),
        pytest.param("高橋デザイン", "14", id="the usual form of an old kanji"),
        pytest.param("cafe muller", "15", id="no accents"),
        pytest.param("山崎組", "17", id="the spelling typed beats another"),
        pytest.param("山﨑組", "16", id="the old form too"),
        pytest.param("Smi", "", id="not part of an English word"),
        pytest.param("商事", "", id="not the middle of a Japanese name"),
        pytest.param("青", "", id="not one character"),
        pytest.param("株式会社", "", id="not a legal form alone"),
        pytest.param("", "", id="not nothing"),
    ],
)
def test_which_customers_a_typed_name_fits(typed, ids):
    assert [customer.id for customer in find_customers(typed, CUSTOMERS)] == ids.split()


def test_a_customer_listed_twice_comes_back_once():
    assert find_customers("Acme", [Customer("Acme", "1")] * 2) == [Customer("Acme", "1")]
