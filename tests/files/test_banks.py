from datetime import date
from decimal import Decimal

import pytest
from saved_files import read, refusal

DAY = date(2026, 9, 30)
BUSINESS = "照会口座,番号,勘定日,（起算日）,出金（円）,入金（円）,残高（円）,取引区分,明細区分,摘要\n"
STATEMENTS = {
    "mufg-bizstation": "取引日,入払区分,取引区分,取引金額,振込依頼人名,摘要\n"
    "080930,1,11,000000011000,ｶ)ｱｵﾊﾞ,\n080930,2,14,000000000500,,ﾃｽｳﾘﾖｳ",
    "mufg-bizstation-all": "1,001,本店,0,0,普通,1234567,ｼﾞｼﾔ,2026.9.1,2026.9.30,全明細,,,,\n"
    "2,2026.9.30,振込,ｶ)ｱｵﾊﾞ,0,11000,5\n2,2026.9.30,振替,ﾃｽｳﾘﾖｳ,500,0,5\n8\n9,1,1,500,11000",
    "mizuho": "お取引店,本店\n\n明細通番,日付,お引出金額,お預入金額,残高,お取引内容\n"
    "1,2026.09.30,,11000,5,ｶ)ｱｵﾊﾞ\n2,2026.09.30,500,,5,ﾃｽｳﾘﾖｳ\nご注意：明細は以上です",
    "mizuho-business": f"{BUSINESS}1,1,2026年9月30日,,,11000,5,振込,,ｶ)ｱｵﾊﾞ\n1,2,2026年9月30日,,500,,5,出金,,ﾃｽｳﾘﾖｳ",
    "yucho-biz": "取引日,入出金区分,取引内容,送金人名等,取引金額\n20260930,受入,振込,ｶ)ｱｵﾊﾞ,11000\n20260930,払出,料金,,500",
    "paypay": "操作日(年),操作日(月),操作日(日),摘要,お支払金額,お預り金額\n2026,9,30,ｶ)ｱｵﾊﾞ,,11000\n2026,9,30,料金,500,",
    "sbi-shinsei": "取引日,摘要,出金金額,入金金額,残高\n2026/09/30,ｶ)ｱｵﾊﾞ,,11000,5\n2026/09/30,料金,500,,5",
    "plain": "Date,Description,Debit,Credit (JPY)\n2026-09-30,ｶ)ｱｵﾊﾞ,,11000\n2026-09-30,Fee,500,",
}


@pytest.mark.parametrize("layout", STATEMENTS)
def test_a_statement_gives_its_deposits_and_counts_its_withdrawals(layout):
    result = read(STATEMENTS[layout].encode("cp932"), "meisai.csv")
    assert result.of("date", "payer", "amount", "currency", "id") == [(DAY, "ｶ)ｱｵﾊﾞ", 11000, "JPY", None)]
    assert (result.tables[0].layout, result.skipped["withdrawals"]) == (layout, 1)


@pytest.mark.parametrize(
    ("name", "deposit"),
    [
        ("mufg.csv", (date(2018, 1, 9), "給料", 230090, "JPY")),
        ("smbc_wareki.csv", (date(2018, 1, 15), "振込　カ－ドｷﾔﾏ ｸﾛ", 5000, "JPY")),
        ("sbi.csv", (date(2019, 1, 20), "利息", 1, "JPY")),
        ("yucho.csv", (date(2018, 7, 20), "受取利子", 3, "JPY")),
        ("rakuten.csv", (date(2023, 4, 7), "あいうえお", 3146, "JPY")),
        ("ja_bank.csv", (date(2023, 4, 30), "ｳｳ", 7000, "JPY")),
        (
            "camt053.v2.multi.statement.xml",
            (date(2014, 12, 31), "Transaction Description 1", Decimal("8.85"), "EUR"),
        ),
        ("camt053.v8.xml", (date(2014, 12, 31), "NAME NAME", Decimal("8.85"), "EUR")),
    ],
)
def test_each_real_statement_has_one_deposit(public_data, name, deposit):
    assert read(public_data / "bank" / name, year=2023).of("date", "payer", "amount", "currency") == [deposit]


def test_unsigned_amounts_are_told_apart_by_a_column_of_any_name():
    text = "Date,Description,Amount,Type\n2026-09-30,Acme,$5,CREDIT\n2026-09-30,Rent,$9,DEBIT"
    assert read(text, "bank.csv").of("payer") == ["Acme"]


def test_two_equal_deposits_on_one_day_are_both_kept():
    assert (
        read("日付,振込依頼人名,入金額\n" + "2026/9/30,ﾔﾏﾀﾞ,11000\n" * 2, "b.csv").of("amount") == [11000] * 2
    )


@pytest.mark.parametrize("reversal", ["11000,5,振込,取消", "-11000,5,振込,"])
def test_a_reversal_is_a_negative_deposit(reversal):
    result = read(f"{BUSINESS}1,1,2026/9/29,,,11000,5,振込,,ﾔﾏﾀﾞ\n1,2,2026/9/30,,,{reversal},ﾔﾏﾀﾞ\n", "b.csv")
    assert result.of("payer", "amount", "memo") == [("ﾔﾏﾀﾞ", 11000, "振込"), ("ﾔﾏﾀﾞ", -11000, "振込")]


def test_dates_without_a_year_count_back_from_the_last_rows():
    header = "取扱日付,お支払金額,お預り金額,取引区分,摘要\n"
    december, january = "12月28日,,\\1,振込,ｱ\n", "1月5日,,\\2,振込,ｲ\n"
    days = [date(2025, 12, 28), date(2026, 1, 5)]
    assert "--year" in refusal(header + december, "ja.csv")
    assert read(header + december + january, "ja.csv", year=2026).of("date") == days
    assert read(header + january + december, "ja.csv", year=2025).of("date") == days[::-1]


def records(*texts, end=b"\r\n"):
    return b"".join(text.encode("cp932").ljust(200) + end for text in texts)


def movement(amount, payer, direction=1, kind=11):
    return f"2{1:08}080930080930{direction}{kind}{amount:012}{0:012}{'':33}{payer:48}"


def notice(amount, payer, cancelled=" "):
    return f"2{1:06}080930080930{amount:010}{0:020}{payer:48}{'':30}{cancelled}"


@pytest.mark.parametrize("end", [b"\r\n", b""])
def test_zengin_movements_are_dated_in_reiwa_and_checked_against_the_trailer(end):
    head = "1030" + "080930" * 3 + "0005"
    rows = [movement(11000, "ｶ)ｱｵﾊﾞ"), movement(500, "", 2, 14), movement(7, "ｲ"), movement(7, "ｲ", 2, 19)]
    account = [head, *rows, f"8{2:06}{11007:013}"]
    result = read(records(*account, *account, "9", end=end), "zengin.txt")
    assert result.of("date", "payer", "amount") == [(DAY, "ｶ)ｱｵﾊﾞ", 11000), (DAY, "ｲ", 7), (DAY, "ｲ", -7)] * 2
    assert "the trailer says 5" in refusal(records(head, *rows, f"8{2:06}{5:013}", "9", end=end))
    assert "ends before its trailer" in refusal(records(head, *rows, end=end))


def test_a_zengin_notice_honours_cancellations():
    rows = [notice(11000, "ｱ"), notice(300, "ｲ"), notice(300, "ｲ", "1")]
    content = records("1010" + "080930" * 3 + "0005", *rows, f"8{2:06}{11300:012}{1:06}{300:012}", "9")
    assert read(content, "zengin.txt").of("payer", "amount") == [("ｱ", 11000), ("ｲ", 300), ("ｲ", -300)]


def entry(amount, side, *payers, status="BOOK", reversal="false"):
    details = "".join(
        f'<TxDtls><Amt Ccy="EUR">{part}</Amt><RltdPties><Dbtr><Pty><Nm>{name}</Nm></Pty></Dbtr></RltdPties></TxDtls>'
        for name, part in payers
    )
    return f"""<Ntry><Amt Ccy="EUR">{amount}</Amt><CdtDbtInd>{side}</CdtDbtInd><RvslInd>{reversal}</RvslInd>
        <Sts><Cd>{status}</Cd></Sts><BookgDt><Dt>2026-09-30</Dt></BookgDt><NtryDtls>{details}</NtryDtls></Ntry>"""


def test_camt_splits_a_batch_by_payer_and_honours_reversals():
    entries = [
        entry("30.000", "CRDT", ("A &amp; Co", "10.000"), ("B", 20)),
        entry(20, "DBIT", ("B", 20), reversal="true"),
        entry(5, "CRDT", ("Supplier", 5), reversal="true"),
        entry(9, "CRDT", ("C", 9), status="PDNG"),
    ]
    result = read(f"<Document><BkToCstmrStmt><Stmt>{''.join(entries)}</Stmt></BkToCstmrStmt></Document>")
    assert result.of("payer", "amount", "currency") == [
        ("A & Co", 10, "EUR"),
        ("B", 20, "EUR"),
        ("B", -20, "EUR"),
    ]
    assert result.skipped == {"withdrawals": 1, "not booked": 1}


@pytest.mark.parametrize("body", ['<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "<Document>", "<a/>"])
def test_other_xml_is_refused(body):
    assert "camt.053" in refusal(f'<?xml version="1.0"?>{body}')
