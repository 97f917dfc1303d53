"""Dropping files, and settling what they leave unclear."""

import io

import openpyxl
from browsing import link, words

HEADER = "number,customer,due_date,amount,currency\n"
IMPORT = r'[^"]*/import[^"]*'


def settle(me, preview, position=0, **options):
    fields = {f"{position}.{name.replace('__', '.')}": value for name, value in options.items()}
    return me.post(f"{preview.url.path}/files/{position}", **fields)


def test_the_preview_has_control_totals_and_changes_nothing_and_an_import_can_be_undone(sign_in, books):
    me = sign_in("preparer")
    preview = me.drop(
        invoices=f"{HEADER}Z-1,Zeta,2026-08-31,1200.50,USD\nZ-2,Zeta,2026-08-31,99.50,USD\nTOTAL,,,1300,"
    )
    assert "Added 2 Changed 0 Unchanged 0 Control total USD 1,300.00" in words(preview)
    assert "due_date → Due date" in words(preview) and "Rows skipped totals 1" in words(preview)
    assert len(books.imports()) == 1
    me.post(link(preview, IMPORT))
    assert "USD 2,550.50" in words(me.get(me.review()))
    assert me.post(link(preview, IMPORT)).status_code == 404
    assert "The import is undone" in words(me.post("/books/2/undo"))
    assert "Zeta" not in words(me.get(me.review()))


def test_each_doubt_is_asked_as_a_field_and_the_columns_are_remembered(sign_in):
    me, header = sign_in(), "number,customer,Pay us by,amount\n"
    preview = me.drop(invoices=f"{header}Z-1,Zeta,04/09/2026,1200")
    assert "no column for “Due date”" in words(preview) and "/import" not in preview.text
    answers, asked = {"column__due_date": "=Pay us by"}, ""
    for _ in range(2):
        preview = settle(me, preview, **answers)
        asked += words(preview)
        wanted = preview.text.partition('class="field wanted"')[2][:80]
        answers |= {"currency": "usd"} if "currency" in wanted else {"date_order": "dmy"}
    assert "“Day / month / year” (2026-09-04)" in asked and "names no currency" in asked and "--" not in asked
    me.post(link(settle(me, preview, **answers), IMPORT))
    assert "2026-09-04 26 USD 1,200.00" in words(me.get(me.review()))
    assert "Control total USD 5.00" in words(me.drop(invoices=f"{header}Z-2,Zeta,2026-09-25,5"))


def test_each_file_has_its_own_options_and_can_be_left_out(sign_in):
    me, bare = sign_in(), "number,customer,due_date,amount\n"
    preview = me.drop(
        east=f"{bare}E-1,East,2026-08-31,10", west=f"{bare}W-1,West,2026-08-31,20", scan="%PDF-1.7"
    )
    settle(me, preview, 0, currency="USD")
    assert "scan.csv is not CSV" in words(settle(me, preview, 1, currency="EUR"))
    shown = words(me.post(f"{preview.url.path}/files/2", remove="1"))
    assert "USD 10.00" in shown and "EUR 20.00" in shown and "scan.csv" not in shown


def test_a_bad_cell_is_named_in_her_language_and_nothing_is_imported(sign_in, books):
    me = sign_in()
    me.get("/?lang=ja")
    preview = me.drop(invoices=f"{HEADER}Z-1,Zeta,2026-02-30,5,USD")
    assert "invoices.csv 2行目" in words(preview) and "2026-02-30" in words(preview)
    assert me.post(f"{preview.url.path}/import").status_code == 422
    assert len(books.imports()) == 1


def test_a_column_that_was_passed_over_can_be_chosen_in_a_workbook(sign_in):
    me, book, content = sign_in(), openpyxl.Workbook(), io.BytesIO()
    book.active.append(["number", "customer", "due_date", "amount", "currency", "Agreed"])
    book.active.append(["Z-1", "Zeta", "2026-08-31", 100, "USD", 80])
    book.save(content)
    preview = me.post("/books", files=[("files", ("C:\\books\\invoices.xlsx", content.getvalue()))])
    assert 'value="=Agreed"' in preview.text and "C:" not in preview.text
    assert "Control total USD 80.00" in words(settle(me, preview, column__amount="=Agreed"))


def test_a_complete_list_says_how_many_invoices_it_would_settle(sign_in, books):
    me = sign_in()
    only = (
        "number,customer,customer_id,due_date,amount,currency\nK-1,こだま出版株式会社,C3,2026-08-31,53000,JPY"
    )
    preview = me.get(f"{me.drop(invoices=only).url.path}?open_items=1")
    assert "will count as paid: 5" in words(preview)
    me.post(link(preview, IMPORT))
    assert books.imports()[0].closed == 5


def test_a_payment_that_may_correct_an_earlier_one_is_pointed_out(sign_in, books):
    preview = sign_in().drop(payments="invoice,date,amount\nA-2,2026-08-05,55000")
    assert "Line 2 would be added beside an earlier record" in words(preview)


def test_a_column_that_may_record_payments_is_asked_about_and_earlier_answers_are_kept(sign_in):
    me = sign_in()
    preview = me.drop(
        invoices="number,customer,Pay us by,amount,currency,Stage\nZ-1,Zeta,2026-08-31,5,USD,paid"
    )
    asking = settle(me, preview, column__due_date="=Pay us by")
    assert "“Status” = Stage" in words(asking) and "“Amount paid” = (not read)" in words(asking)
    assert 'name="0.column.status"' in asking.text and 'value="=Pay us by" selected' in asking.text
    assert "Stage → Status" in words(
        settle(me, preview, column__due_date="=Pay us by", column__status="=Stage")
    )


def test_invoices_dropped_with_a_statement_show_its_currency_as_on_the_command_line(sign_in):
    statement = "date,payer,amount\n2026-09-25,ZETA,70"
    preview = sign_in().drop(deposits=statement, invoices=f"{HEADER}Z-1,Zeta,2026-08-31,5,EUR")
    assert "Bank statement Added 1 Changed 0 Unchanged 0 Control total EUR 70.00" in words(preview)


def test_no_option_can_name_a_file_on_the_server(sign_in, tmp_path):
    me = sign_in()
    preview = me.drop(invoices=f"{HEADER}Z-1,Zeta,2026-08-31,5,USD")
    assert "Control total" in words(settle(me, preview, layout=str(tmp_path / "absent.toml")))
    assert settle(me, preview, year="later").status_code == settle(me, preview, kind="x").status_code == 422


def test_each_sheet_of_a_workbook_is_imported_once(sign_in):
    me, book, content = sign_in(), openpyxl.Workbook(), io.BytesIO()
    book.active.title = "payments"
    for row in (["invoice", "date", "amount"], ["Z-1", "2026-09-01", 30]):
        book.active.append(row)
    sheet = book.create_sheet("invoices")
    for row in (HEADER.strip().split(","), ["Z-1", "Zeta", "2026-08-31", 100, "USD"]):
        sheet.append(row)
    book.save(content)
    preview = me.post("/books", files=[("files", ("books.xlsx", content.getvalue()))])
    assert words(preview).count("Added 1") == 2
    me.post(link(preview, IMPORT))
    assert "USD 70.00 Part paid" in words(me.get(me.review()))


def test_a_file_that_lacks_columns_asks_for_its_kind_too(sign_in):
    me = sign_in()
    preview = me.drop(more="No,Who,When,How much\nZ-1,Zed,2026-08-31,100")
    assert 'name="0.kind"' in preview.text.partition("<details>")[0]
    assert "Read as “Invoices”" in words(settle(me, preview, kind="invoices"))
