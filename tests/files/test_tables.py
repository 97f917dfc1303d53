import io
import zipfile
from datetime import date

import pytest
from duegraph.errors import InputError, LimitError
from duegraph.ledger.batch import Habits, ReadOptions, Upload
from duegraph.ledger.files import HeaderError, limits, read_files
from saved_files import read, refusal, workbook

HEADER = "請求書番号,取引先,支払期限,金額\n"
ROWS = "A-1,青葉商事,2026/8/31,100\nA-2,山田商店,2026/9/30,200\n"
SHEET = [["請求書番号", "取引先", "支払期限", "金額"], [1001, "青葉商事", date(2026, 8, 31), 110000]]
PAID = [["請求書番号", "入金日", "入金額"], [1001, date(2026, 9, 1), 10000]]


@pytest.mark.parametrize("encoding", ["cp932", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("language", [None, "en", "ja"])
def test_japanese_names_are_intact_in_each_encoding(encoding, language):
    names = ["ｶ)ﾔﾏﾀﾞ", "㈱青葉", "髙橋商店"]
    rows = "".join(f"{number},{name},2026/8/31,100\r\n" for number, name in enumerate(names))
    for header in HEADER, "number,customer,due_date,amount\r\n":
        content = (header + rows).encode(encoding)
        assert read(content, company={"language": language}, currency="JPY").of("customer") == names


@pytest.mark.parametrize("language", [None, "en", "ja"])
@pytest.mark.parametrize(
    "name", ["Müller GmbH", "Café Noël", "Société Générale", "O’Neil", "São Paulo", "Ångström AB"]
)
def test_western_names_are_intact_in_cp1252(name, language):
    content = f"number,customer,due_date,amount\n1,{name},2026-08-31,$5\n".encode("cp1252")
    assert read(content, company={"language": language}).of("customer") == [name]


@pytest.mark.parametrize("name", ["東京電力", "林", "ﾕ)ｽｽﾞｷ", "株式会社サンプル"])
def test_one_japanese_name_in_an_english_companys_cp932_file_is_intact(name):
    content = f"number,customer,due_date,amount\n1,{name},2026-08-31,$5\n".encode("cp932")
    assert read(content, company={"language": "en"}).of("customer") == [name]


def test_the_encoding_may_first_show_far_down():
    rows = "".join(f"{number},Acme,2026-08-31,$5\n" for number in range(15_000))
    content = f"number,customer,due_date,amount\n{rows}x,青葉商事,2026-08-31,$5\n".encode("cp932")
    assert read(content)[-1]["customer"] == "青葉商事"


def test_a_given_encoding_is_used_and_a_wrong_one_is_named():
    assert read((HEADER + ROWS).encode("euc_jp"), encoding="EUC-JP") == read(HEADER + ROWS)
    assert "--encoding" in refusal((HEADER + ROWS).encode("euc_jp"))
    assert "line 1" in refusal((HEADER + ROWS).encode("cp932"), encoding="utf-8")
    assert "cannot be decoded" in refusal(HEADER + ROWS, encoding="utf-32")
    assert "not an encoding" in refusal(HEADER + ROWS, encoding="zip")


@pytest.mark.parametrize(
    "text",
    [
        (HEADER + ROWS).replace(",", "\t"),
        "sep=;\n" + (HEADER + ROWS).replace(",", ";"),
        (HEADER + ROWS).replace(",", " , ").replace("\n", "\r"),
        (HEADER + ROWS).replace("\n", ",,\r\n\r\n,,,\r\n") + "\x1a",
        "請求一覧\n作成日,2026/10/01\n\n" + HEADER + ROWS + "※税込です\n以上\n",
        HEADER + ROWS.replace("\nA-2", f"\n{HEADER}A-2"),
        *(
            HEADER + ROWS + total
            for total in ("合計,,,300", "TOTAL,,,300", ",合 計,,300", "合計,2件,,300", ",,,300")
        ),
        HEADER + ROWS.replace("\nA-2", "\n,青葉商事 計,,100\nA-2"),
    ],
)
def test_a_table_reads_the_same_however_it_is_dressed(text):
    assert read(text) == read(HEADER + ROWS)


def test_what_is_left_out_is_counted():
    assert read(f"一覧\n{HEADER}{ROWS}合計,,,300\n以上").skipped == {
        "titles": 1,
        "totals": 1,
        "headings and remarks": 1,
    }


def test_a_customer_called_total_is_not_a_total():
    assert read(HEADER + "A-1,Total,,100\nA-2,山田時計,,5").of("customer") == ["Total", "山田時計"]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        (",,,299", '"請求書番号": "" gives no'),
        ("A-3", "gives no customer"),
        ("A-3,佐藤", '"金額": "" gives no'),
        (",佐藤,2026/9/1,5", '"請求書番号": "" gives no'),
        ("A-3,佐藤,2026/9/1,12,000", '5 cells stand under 4 headers (see "12,000")'),
        ('A-3,"佐藤,2026/9/1,5\nA-4,鈴木,2026/9/1,5', "quotation mark"),
        ("A-3,佐\0藤,2026/9/1,5", "NUL"),
    ],
)
def test_a_broken_row_stops_the_import(row, said):
    message = refusal(HEADER + ROWS + row)
    assert "line 4" in message
    assert said in message


def test_a_file_cut_off_in_its_last_row_is_refused():
    assert "line 3: the file ends" in refusal(
        "番号,取引先,支払期限,金額,入金額\n1,A,2026/8/31,500,0\n2,A,2026/8/31,50"
    )


def test_lines_are_counted_through_cells_that_hold_line_breaks():
    assert read(f'{HEADER}A-0,"青葉\r\n商事",2026/8/31,1\n\n{ROWS}').lines == [2, 5, 6]


def test_rows_that_repeat_a_total_are_one_invoice_however_far_apart():
    between = "".join(f"B-{number},山田,2026/8/31,1\n" for number in range(3000))
    line = "A-1,青葉,2026/8/31,900\n"
    result = read(HEADER + line * 2 + between + line)
    assert [amount for number, amount in result.of("number", "amount") if number == "A-1"] == [900]
    assert result.skipped == {"repeated": 2}
    message = refusal(HEADER + line + between + line.replace("900", "800"))
    assert 'line 3003, column "請求書番号": "A-1" is also on line 2' in message


def test_lines_under_the_row_with_the_total_are_not_invoices():
    text = "請求書番号,取引先,支払期限,合計金額,品名,金額\nA-1,青葉,2026/8/31,900,ねじ,400\nA-1,,,,くぎ,300\n,,,,板,200"
    assert read(text).of("number", "amount") == [("A-1", 900)]


def test_differing_lines_are_added_up_only_when_asked():
    text = HEADER + "A-1,青葉,2026/8/31,400\nA-2,山田,2026/8/31,1\nA-1,青葉,2026/8/31,400\n,,,100"
    assert read(text, columns={"line_amount": "金額"}).of("amount") == [900, 1]


def test_a_quote_a_credit_and_instalments_may_share_a_number():
    text = """種別,番号,取引先,支払期限,金額,分割回
見積書,001,青葉,2026/8/31,25000,
請求書,001,青葉,2026/8/31,25000,1
請求書,001,青葉,2026/9/30,25000,2/2
,001,青葉,,-500,"""
    assert read(text).of("type", "instalment") == [
        ("quote", None),
        ("invoice", 1),
        ("invoice", 2),
        ("credit", None),
    ]


def test_columns_that_only_look_like_ours_are_not_read():
    text = "請求書番号,取引先,支払期限,入金予定日,小計,合計金額,区分\n1,青葉,2026/8/31,2026/9/5,100,110,法人"
    assert read(text) == [
        {"number": "1", "customer": "青葉", "due_date": date(2026, 8, 31), "amount": 110, "currency": "JPY"}
    ]
    assert "lacks amount" in refusal("請求書番号,取引先,支払期限,金額(税抜)\n1,青葉,2026/8/31,100")
    assert "lacks amount" in refusal("Invoice,Client,Due,Amount Due,Amount Paid\n1,A,2026-08-31,$5,$5")
    assert "千円" in refusal(f"単位：千円\n{HEADER}{ROWS}")


def test_paid_may_be_a_yes_or_no():
    text = "number,customer,due_date,amount,Paid\n1,A,2026-08-31,$5,{}\n2,A,2026-08-31,$5,{}"
    assert read(text.format("Yes", "No")).of("status", "paid") == [("paid", None), ("open", None)]
    assert "--map settled=Paid" in refusal(text.format(1, 0))
    assert read(text.format(1, 0), columns={"settled": "Paid"}).of("status") == ["paid", "open"]


def test_a_cancelled_invoice_is_void_whatever_its_payment_status():
    text = "番号,取引先,支払期限,金額,ステータス,入金ステータス\n1,A,2026/8/31,5,取消,未入金\n2,A,2026/8/31,5,送付済み,入金済み"
    assert read(text).of("status") == ["void", "paid"]


def test_a_refund_is_a_negative_payment():
    text = "invoice,date,amount,type\n1,2026-09-01,5,card\n1,2026-09-02,2,Refund"
    assert read(text, "payments.csv").of("amount") == [5, -2]


def test_unknown_columns_are_listed_then_mapped_then_remembered():
    text = "Export\nBeleg;Kunde;Fällig;Amount\n1;Müller;31.08.2026;1.234,50 €"
    message = refusal(text)
    assert all(
        part in message for part in ('"Beleg", "Kunde"', "lacks number or id, customer, due_date", "--map")
    )
    columns = {"number": "Beleg", "customer": "kunde", "due_date": "#3"}
    mapped = read(text, "x.csv", columns=columns)
    assert mapped.of("customer", "amount") == [("Müller", 1234.5)]
    [table] = mapped.tables
    remembered = {table.signature: {name: table.columns[name] for name in columns}}
    assert read(text, "x.csv", company={"remembered": remembered}) == mapped
    assert "names no column" in refusal(text, columns={"number": "Nr"})
    assert "have no column 'nummer'" in refusal(text, columns={"nummer": "Beleg"})


def test_an_error_about_columns_holds_what_a_form_needs():
    with pytest.raises(HeaderError) as caught:
        read(workbook(表紙=[["9月度"]], 請求=[["番号", "相手", "支払期限", "金額"]]))
    assert (caught.value.header, caught.value.kind) == (("番号", "相手", "支払期限", "金額"), "invoices")
    assert caught.value.read == {"number": "番号", "due_date": "支払期限", "amount": "金額"}


def test_two_columns_of_one_name_need_a_choice():
    text = "番号,取引先,支払期限,金額,金額\n1,A,2026/8/31,100,110"
    assert "--map amount=#4 / --map amount=#5" in refusal(text)
    assert read(text, columns={"amount": "#5"}).of("amount") == [110]


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("x.csv", "invoice,date,amount\n1,2026-09-01,5", "payments"),
        ("x.csv", "取引先,入金日,入金額,担当\nA,2026/9/1,5,佐藤", "payments"),
        ("credit_notes.csv", "invoice,date,amount\n1,2026-09-01,5", "credits"),
        ("値引.csv", "取引先,日付,金額\nA,2026/9/1,5", "credits"),
        ("入金明細.csv", "date,payer,amount\n2026-09-01,A,$5", "deposits"),
        ("x.csv", "invoice,text\n1,Called", "notes"),
        ("x.csv", "id,name,kana\n1,青葉,アオバ", "customers"),
        ("取引先.csv", "取引先名,備考\n青葉,月末締め", "customers"),
        ("未入金一覧.csv", "番号,取引先,支払期限,金額,入金日\n1,A,2026/8/31,5,", "invoices"),
    ],
)
def test_the_kind_comes_from_the_columns_and_the_name(name, text, kind):
    assert read(text, name).kinds == [kind]


def test_invoices_without_due_dates_are_never_taken_for_payments_or_notes():
    text = "Invoice Number,Client,Date,Amount,Notes\n1,A,2026-09-01,$5,Thanks"
    assert "lacks due_date" in refusal(text, "invoices.csv")
    assert "--kind" in refusal(text, "export.csv")
    assert read(text, "export.csv", kind="payments").kinds == ["payments"]


def test_a_workbook_gives_each_sheet_of_books_and_counts_the_others():
    def hide(book):
        book.get_worksheet_by_name("旧").hide()

    content = workbook(hide, 表紙=[["9月度"]], 請求=SHEET, 入金=PAID, 空=[], 旧=SHEET)
    result = read(content, "books.xlsx")
    assert result.of("number", "invoice", "amount") == [("1001", None, 110000), (None, "1001", 10000)]
    assert [table.name for table in result.tables] == ["books.xlsx [請求]", "books.xlsx [入金]"]
    assert result.skipped == {"unread sheets: 表紙": 1, "unread sheets: 旧": 2}
    assert read(content, "books.xlsx", sheet="入金").kinds == ["payments"]
    assert read(content, "books.xlsx", kind="payments").kinds == ["payments"]
    assert "--sheet takes one of" in refusal(content, "books.xlsx", sheet="10月")


def test_a_workbooks_name_does_not_speak_for_all_its_sheets():
    assert read(workbook(A=[["Read me"]], B=SHEET, C=PAID), "請求.xlsx").kinds == ["invoices", "payments"]


def test_a_map_goes_to_the_files_that_have_its_columns():
    files = [
        Upload("a.csv", (HEADER + ROWS).replace("取引先", "相手").encode()),
        Upload("b.csv", b"invoice,text"),
    ]
    tables = read_files(files, ReadOptions(columns={"customer": "相手", "type": ""}), Habits())
    assert [table.kind for table in tables] == ["invoices", "notes"]
    with pytest.raises(InputError, match="tax=税 names no column"):
        list(read_files(files[1:] * 2, ReadOptions(columns={"tax": "税"}), Habits()))


def test_a_sheet_of_payments_that_cannot_be_read_stops_the_workbook():
    content = workbook(請求=SHEET, 入金=[["請求書番号", "着金", "入金額"], PAID[1]])
    assert all(part in refusal(content, "b.xlsx") for part in ("[入金]", "lacks date", "--sheet"))
    assert read(content, "b.xlsx", columns={"date": "着金"}).kinds == ["invoices", "payments"]


def test_a_sheet_may_start_anywhere_and_merge_a_customers_cells():
    def fill(book):
        sheet = book.get_worksheet_by_name("S")
        for number, row in enumerate([*SHEET, [1002, None, date(2026, 9, 30), 5]]):
            sheet.write_row(3 + number, 2, row)
        sheet.merge_range(4, 3, 5, 3, "青葉商事")

    result = read(workbook(fill, S=[]), "b.xlsx")
    assert result.of("number", "customer") == [("1001", "青葉商事"), ("1002", "青葉商事")]
    assert result.lines == [5, 6]


def test_a_number_too_long_for_excel_is_refused():
    assert "what a spreadsheet left" in refusal(workbook(S=[SHEET[0], [2520018000000073144, *SHEET[1][1:]]]))


def test_a_formula_error_is_not_an_empty_cell():
    def spoil(book):
        book.get_worksheet_by_name("S").write_formula(1, 2, "=NA()", None, "#N/A")

    assert 'line 2, column "支払期限": "#N/A"' in refusal(workbook(spoil, S=SHEET), "b.xlsx")


@pytest.mark.parametrize(
    ("content", "said"),
    [(b"", "empty"), (b"%PDF-1.7", "not CSV"), (b"<html><table>", "not CSV"), (b"PK\x03\x04xx", "damaged")],
)
def test_other_files_are_named_for_what_they_are(content, said):
    assert said in refusal(content)


def test_a_missing_file_is_a_message(tmp_path):
    assert "cannot be read" in refusal(tmp_path / "none.csv")
    assert "cannot be read" in refusal(tmp_path)


def test_files_past_a_limit_are_refused(tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(limits.FILE_BYTES + 1)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 2**21)
    monkeypatch.setattr(limits, "EXPANDED_BYTES", 2**20)
    corner = workbook(lambda book: book.worksheets()[0].write("XFD1048576", 1), S=SHEET)
    for content, unit in [
        (tmp_path / "huge.csv", "bytes"),
        (HEADER + "\n" * (limits.LINES + 1), "lines"),
        ("x" * 2**21, "bytes in a line"),
        (HEADER + "A-1," + "x" * (limits.CELL_CHARACTERS + 1), "characters in a cell"),
        ("x," * 1001, "columns"),
        (packed.getvalue(), "bytes unpacked"),
        (corner, "cells in a sheet"),
    ]:
        with pytest.raises(LimitError, match=rf"limit of [\d,]+ {unit}\."):
            read(content)
