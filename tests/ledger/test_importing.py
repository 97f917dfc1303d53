"""Importing again is safe, and any import can be undone."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from book_sources import TODAY, overdue, report_from, stored, take, upload
from duegraph.errors import ConflictError, InputError, NotFoundError
from duegraph.ledger.batch import ReadOptions
from duegraph.ledger.importing import import_files, list_imports, undo_import
from duegraph.ledger.scratch import from_files
from duegraph.ledger.stored import StoredLedger
from duegraph.receivables.books import Query
from duegraph.receivables.policy import Policy
from duegraph.storage.company import Company

HEAD = "number,customer,due_date,amount"
JULY = f"{HEAD}\nA,青葉商事,2026-07-31,100000\nB,山田商店,2026-07-31,50000"
AUGUST = f"{HEAD}\nC,青葉商事,2026-08-31,30000"
TWO_DEPOSITS = "date,payer,amount\n2026-09-10,ﾔﾏﾀﾞ,11000\n2026-09-10,ﾔﾏﾀﾞ,11000"


def counts(result):
    return [(part.kind, part.added, part.changed, part.unchanged) for part in result.files]


def deposited(company):
    return sum(deposit.amount for deposit in stored(company).deposits) // 10_000


def test_an_import_gives_counts_and_control_totals_by_currency(company):
    result = take(
        company, f"{HEAD},currency\nA,x,2026-07-31,100,JPY\nB,x,2026-07-31,9.5,USD\nC,x,2026-07-31,1,JPY"
    )
    [part] = result.to_dict()["files"]
    assert (result.id, part["added"], part["totals"]) == (1, 3, {"JPY": "101", "USD": "9.50"})


def test_the_same_file_again_changes_nothing(company):
    take(company, JULY)
    before = stored(company)
    assert counts(take(company, JULY, today=date(2026, 10, 9))) == [("invoices", 0, 0, 2)]
    assert stored(company) == before


def test_two_equal_deposits_stay_two_when_imported_again_or_inside_a_longer_statement(company):
    take(company, JULY, TWO_DEPOSITS)
    keys = {deposit.key for deposit in stored(company).deposits}
    assert (deposited(company), len(keys)) == (22_000, 2)
    take(company, TWO_DEPOSITS)
    assert deposited(company) == 22_000
    assert counts(take(company, f"{TWO_DEPOSITS}\n2026-09-11,ｱｵﾊﾞ,5000")) == [("deposits", 1, 0, 2)]
    assert deposited(company) == 27_000
    assert keys < {deposit.key for deposit in stored(company).deposits}


def test_overlapping_statements_in_one_import_count_their_common_days_once(company):
    take(company, JULY, TWO_DEPOSITS, f"{TWO_DEPOSITS}\n2026-09-10,ﾔﾏﾀﾞ,11000")
    assert deposited(company) == 33_000


def test_a_deposit_keeps_its_key_when_a_later_statement_gives_it_an_id_and_a_memo(company):
    take(company, JULY, "date,payer,amount\n2026-09-10,ﾔﾏﾀﾞ,11000")
    [before] = stored(company).deposits
    take(company, "id,date,payer,amount,memo\nT1,2026-09-10,ﾔﾏﾀﾞ,11000,rent")
    assert [(each.key, each.memo) for each in stored(company).deposits] == [(before.key, "rent")]


def test_equal_deposits_with_different_ids_are_different(company):
    take(company, JULY)
    for id in ("T1", "T2", "T1"):
        take(company, f"id,date,payer,amount\n{id},2026-09-10,ﾔﾏﾀﾞ,11000")
    assert deposited(company) == 22_000


@pytest.mark.parametrize(
    "statement",
    [
        "date,payer,amount\n2026-09-05,ACME,100\n2026-09-07,組戻 ACME,-100",
        "date,payer,amount,memo\n2026-09-05,ACME,100,\n2026-09-07,ACME,-100,Reversal",
        "日付,摘要,摘要内容,支払い金額,預かり金額,差引残高\n2026/9/5,振込,ACME,,100,100\n2026/9/7,組戻,ACME,100,,0",
    ],
)
def test_a_deposit_that_goes_out_again_as_a_reversal_pays_nothing(company, statement):
    take(company, f"{HEAD}\nA,ACME,2026-07-31,100", statement)
    report = report_from(StoredLedger(company))
    assert ([line.finding for line in report.invoices], report.unapplied) == (["unpaid"], [])


def test_a_correction_replaces(company):
    take(company, JULY)
    assert counts(take(company, f"{HEAD}\nA,青葉商事,2026-07-31,110000")) == [("invoices", 0, 1, 0)]
    assert overdue(company) == {"A": 110_000, "B": 50_000}


def test_the_id_is_the_identity_so_a_renumbered_invoice_is_not_doubled(company):
    take(company, f"id,{HEAD}\n7,A,x,2026-07-31,100")
    take(company, f"id,{HEAD}\n7,A-2,x,2026-07-31,100\n8,A,x,2026-07-31,60")
    assert overdue(company) == {"A-2": 100, "A": 60}


@pytest.mark.parametrize("order", [1, -1])
def test_exports_with_and_without_ids_speak_of_the_same_invoices(company, order):
    for text in [f"id,{HEAD}\n7,A,x,2026-07-31,100", f"{HEAD}\nA,x,2026-07-31,100"][::order]:
        take(company, text)
    assert [(row.id, row.number) for row in stored(company).invoices] == [("7", "A")]


def test_a_bare_number_that_two_invoices_share_goes_by_customer_or_is_refused(company):
    take(company, f"id,{HEAD}\n1,A,x,2026-07-31,100\n2,A,y,2026-07-31,100")
    take(company, f"{HEAD}\nA,y,2026-07-31,70")
    assert {row.id: row.amount for row in stored(company).invoices} == {"1": 1_000_000, "2": 700_000}
    with pytest.raises(InputError, match="line 2: several invoices have the number A"):
        take(company, f"{HEAD}\nA,z,2026-07-31,70")


def test_a_quote_and_an_invoice_may_share_a_number(company):
    for _ in range(2):
        take(company, f"{HEAD},type\n001,x,2026-07-31,25000,quote\n001,x,2026-07-31,25000,invoice")
    assert (overdue(company), len(stored(company).invoices)) == ({"001": 25_000}, 2)


def test_a_credit_note_does_not_replace_the_invoice_that_has_its_id_in_another_series(company):
    take(company, f"id,{HEAD},type\n1,A,x,2026-07-31,100,invoice")
    take(company, f"id,{HEAD},type\n1,CN-1,x,2026-07-31,30,credit")
    assert overdue(company) == {"A": 100}


def test_a_later_export_that_lacks_a_column_erases_nothing(company):
    take(company, f"{HEAD},issue_date,paid,disputed\nA,x,2026-07-31,100,2026-07-01,40,yes")
    take(company, f"{HEAD},status\nA,x,2026-08-15,100,open")
    [row] = stored(company).invoices
    assert (row.due_date, row.issue_date, row.disputed) == (date(2026, 8, 15), date(2026, 7, 1), True)
    assert overdue(company) == {"A": 60}


@pytest.mark.parametrize(
    ("first", "then", "owed"),
    [
        ("balance=100", "status=paid", 0),
        ("balance=100", "paid_date=2026-09-01", 0),
        ("balance=100", "paid=30", 70),
        ("status=paid", "paid=30", 70),
        ("status=paid", "balance=100", 100),
        ("status=paid", "status=open", 100),
        ("paid_date=2026-09-01", "status=open", 0),
        ("paid_date=2026-09-01", "paid_date=", 100),
        ("status=paid", "paid_date=", 0),
        ("status=paid", "tax=9", 0),
        ("status=void", "paid=30", 0),
    ],
)
def test_the_later_word_on_what_is_paid_stands_whichever_column_says_it(company, first, then, owed):
    for said in (first, then):
        name, value = said.split("=")
        take(company, f"{HEAD},{name}\nA,x,2026-07-31,100,{value}")
    assert overdue(company).get("A", 0) == owed


def test_a_paid_date_survives_an_export_that_only_says_paid(company):
    take(company, f"{HEAD},paid_date\nA,x,2026-07-31,100,2026-09-05")
    take(company, f"{HEAD},status\nA,x,2026-07-31,100,paid")
    assert overdue(company, date(2026, 8, 31)) == {"A": 100}


def test_a_corrected_amount_is_not_taken_for_a_payment(company):
    take(company, f"{HEAD},balance\nA,x,2026-07-31,100,60")
    take(company, f"{HEAD}\nA,x,2026-07-31,120")
    assert overdue(company) == {"A": 80}


def test_absence_settles_nothing(company):
    take(company, JULY)
    take(company, AUGUST)
    assert overdue(company) == {"A": 100_000, "B": 50_000, "C": 30_000}


def test_a_complete_list_of_open_items_settles_the_absent_on_an_unknown_day(company):
    take(company, JULY, today=date(2026, 8, 5))
    assert take(company, AUGUST, f"{HEAD}\nB,山田商店,2026-07-31,50000", open_items=True).closed == 1
    assert overdue(company) == {"B": 50_000, "C": 30_000}
    assert report_from(StoredLedger(company)).summary.no_comparison == "undated_payments"


def test_an_invoice_that_returns_to_the_open_items_is_open_again(company):
    take(company, JULY)
    take(company, AUGUST, open_items=True)
    take(company, JULY, open_items=True)
    assert overdue(company) == {"A": 100_000, "B": 50_000}


@pytest.mark.parametrize(("paid", "closed"), [(100, 0), (120, 0), (60, 1)])
def test_instalments_are_closed_as_one_invoice_unless_payments_cover_them(company, paid, closed):
    parts = f"{HEAD},instalment\nA,x,2026-06-30,60,1\nA,x,2026-07-31,40,2"
    take(company, parts, f"invoice,date,amount\nA,2026-07-01,{paid}")
    assert take(company, f"{HEAD}\nB,x,2026-07-31,100", open_items=True).closed == closed
    assert overdue(company) == {"B": 100}


def test_an_invoice_that_payments_have_settled_is_not_counted_as_closed(company):
    take(company, f"{HEAD}\nA,x,2026-07-31,100\nB,x,2026-07-31,100", "date,amount,invoice\n2026-07-01,100,A")
    assert take(company, f"{HEAD}\nB,x,2026-07-31,100", open_items=True).closed == 0
    assert [line.finding for line in report_from(StoredLedger(company)).invoices] == ["possible_duplicate"]


def test_to_be_among_the_open_items_outdates_a_paid_amount(company):
    take(company, f"{HEAD},paid\nA,x,2026-07-31,100,100\nB,x,2026-07-31,100,40")
    take(company, f"{HEAD}\nA,x,2026-07-31,100\nB,x,2026-07-31,100", open_items=True)
    assert overdue(company) == {"A": 100, "B": 60}


def test_open_items_with_no_invoice_file_is_refused(company):
    take(company, JULY)
    with pytest.raises(InputError, match="--open-items needs a file of invoices"):
        take(company, TWO_DEPOSITS, open_items=True)


def test_a_status_dates_from_the_import_that_first_brought_it(company):
    for status, day in (("open", 1), ("paid", 10), ("paid", 20)):
        take(company, f"{HEAD},status,tax\nA,x,2026-07-31,100,{status},{day}", today=date(2026, 9, day))
    source = StoredLedger(company)
    assert source.find("A")[0].seen_on == date(2026, 9, 10)
    assert [source.search(Query(date(2026, 9, day))).undated_unread for day in (9, 10)] == [True, False]


def test_three_months_of_status_only_exports_and_statements_give_each_month_end(company):
    invoices = ["J,ACME,2026-07-20,1000,2026-07-01", "A,ACME,2026-08-20,2000,2026-08-01"]
    invoices.append("S,ACME,2026-09-20,4000,2026-09-01")
    deposits = ["2026-07-02,Interest,1", "2026-08-10,ACME,1000", "2026-09-10,ACME,2000"]
    ends = [date(2026, 7, 31), date(2026, 8, 31), TODAY]
    for month, end in enumerate(ends):
        rows = [f"{row},{'paid' if at < month else 'open'}" for at, row in enumerate(invoices[: month + 1])]
        export = "\n".join([f"{HEAD},issue_date,status", *rows])
        take(company, export, "\n".join(["date,payer,amount", *deposits[: month + 1]]), today=end)
        report = report_from(StoredLedger(company), end, end)
        assert [line.finding for line in report.invoices] == ["unpaid"]
        assert [fund for fund in report.unapplied if fund.amount > 10_000] == []
    assert [overdue(company, end) for end in ends] == [{"J": 1000}, {"A": 2000}, {"S": 4000}]


def test_payments_may_come_before_their_invoices_and_be_voided_later(company):
    take(company, "id,date,amount,invoice\np1,2026-07-01,100000,A")
    take(company, JULY)
    assert overdue(company) == {"B": 50_000}
    take(company, "id,date,amount,invoice,status\np1,2026-07-01,100000,A,failed")
    assert overdue(company) == {"A": 100_000, "B": 50_000}


def test_a_payment_split_over_invoices_is_replaced_as_a_whole(company):
    take(company, JULY, "id,date,amount,invoice\np1,2026-07-01,60000,A\np1,2026-07-01,40000,B")
    assert overdue(company) == {"A": 40_000, "B": 10_000}
    take(company, "id,date,amount,invoice\np1,2026-07-01,100000,A")
    assert overdue(company) == {"B": 50_000}
    undo_import(company)
    assert overdue(company) == {"A": 40_000, "B": 10_000}


def test_a_credit_is_not_the_payment_that_has_its_id(company):
    take(company, JULY, "id,date,amount,invoice\n1,2026-07-01,10000,A")
    take(company, "id,date,amount,invoice\n1,2026-07-01,10000,A", kind="credits")
    assert overdue(company)["A"] == 80_000


def test_rows_with_one_id_are_one_record_and_must_agree(company):
    head, row = "id,date,amount,invoice", "p1,2026-07-01,10000,A"
    assert take(company, JULY, f"{head}\n{row}\n{row}").files[1].skipped == 1
    assert overdue(company)["A"] == 90_000
    with pytest.raises(InputError, match="lines 2 and 4 both have the id 'p1'"):
        take(company, f"{head}\n{row}\np2,2026-07-01,1,B\np1,2026-07-01,20000,A")


def test_repeated_invoice_rows_are_one_and_conflicting_ones_name_both_lines(company):
    take(company, f"{JULY}\nA,青葉商事,2026-07-31,100000")
    assert overdue(company) == {"A": 100_000, "B": 50_000}
    with pytest.raises(InputError, match=r"\b2\b.*\b4\b|\b4\b.*\b2\b"):
        take(company, f"{JULY}\nA,青葉商事,2026-08-31,7")


def test_instalments_replace_the_whole_invoice_and_are_not_lost_to_an_export_without_them(company):
    take(company, f"{HEAD}\nA,x,2026-07-31,100")
    take(company, f"{HEAD},instalment\nA,x,2026-07-31,60,1\nA,x,2026-10-31,40,2")
    assert overdue(company) == {"A": 60}
    with pytest.raises(InputError, match="invoice A is in the books in instalments"):
        take(company, f"{HEAD}\nA,x,2026-07-31,100")


def test_an_invoice_in_two_currencies_is_refused(company):
    take(company, f"{HEAD},instalment,currency\nA,x,2026-07-31,60,1,JPY")
    with pytest.raises(InputError, match=r"Invoice A .* two currencies, JPY and USD"):
        take(company, f"{HEAD},instalment,currency\nA,x,2026-08-31,60,2,USD")
    assert len(stored(company).invoices) == 1


def test_one_bad_file_imports_none_of_them(company):
    take(company, AUGUST)
    with pytest.raises(InputError, match="2026-02-30"):
        take(company, JULY, f"{HEAD}\nZ,x,2026-02-30,1")
    assert (overdue(company), len(list_imports(company))) == ({"C": 30_000}, 1)
    assert take(company, JULY).id == 2


def test_a_dry_run_tells_what_would_change_and_changes_nothing(company):
    take(company, JULY)
    before, later = stored(company), f"{AUGUST}\nA,青葉商事,2026-07-31,1"
    rehearsal = take(company, later, dry_run=True, open_items=True)
    assert (rehearsal.id, stored(company), len(list_imports(company))) == (None, before, 1)
    real = take(company, later, open_items=True)
    assert (rehearsal.files, rehearsal.closed) == (real.files, real.closed)


def test_undo_takes_out_what_was_added_and_puts_back_what_was_changed(company):
    take(company, JULY)
    before = stored(company)
    take(company, f"{AUGUST}\nA,青葉商事,2026-07-31,1", TWO_DEPOSITS, open_items=True)
    assert undo_import(company).id == 2
    assert stored(company) == before
    assert [(each.id, bool(each.undone_at)) for each in list_imports(company)] == [(2, True), (1, False)]


def test_an_older_import_can_be_undone_unless_a_later_one_has_the_same_records(company):
    for text in (JULY, AUGUST, JULY):
        take(company, text)
    with pytest.raises(ConflictError, match="Undo these first: 3"):
        undo_import(company, 1)
    for _ in range(2):
        undo_import(company, 2)
    assert overdue(company) == {"A": 100_000, "B": 50_000}


def test_another_company_can_neither_see_nor_undo_an_import(company):
    other = Company(company.database, "other")
    take(company, JULY)
    for id in (1, None):
        with pytest.raises(NotFoundError):
            undo_import(other, id)
    take(other, f"{HEAD}\nA,x,2026-07-31,7", open_items=True)
    assert overdue(other) == {"A": 7}
    undo_import(other)
    assert overdue(company) == {"A": 100_000, "B": 50_000}


def test_a_company_with_no_invoices_gets_a_message_and_not_an_empty_review(company):
    take(company, TWO_DEPOSITS)
    with pytest.raises(InputError, match=r"no invoices yet.*--from.*--demo"):
        overdue(company)


def test_columns_given_once_are_remembered_for_that_header_until_undone(company):
    odd = "Zed,Who,When,Howmuch\n{},x,2026-07-31,100".format
    given = {"number": "Zed", "customer": "Who", "due_date": "When", "amount": "Howmuch"}
    take(company, odd("A"), columns=given)
    take(company, odd("B"))
    assert overdue(company) == {"A": 100, "B": 100}
    with pytest.raises(InputError, match=r"do not show what the rows are.*--kind invoices.*--map"):
        take(Company(company.database, "other"), odd("A"))
    undo_import(company, 1)
    with pytest.raises(InputError, match="--map"):
        take(company, odd("C"))


def test_a_file_with_no_currency_takes_the_only_one_in_the_books(company):
    take(company, f"{HEAD},currency\nA,x,2026-07-31,100,EUR")
    import_files(company, [upload("more.csv", f"{HEAD}\nB,x,2026-07-31,5")], ReadOptions(), today=TODAY)
    assert {row.currency for row in stored(company).invoices} == {"EUR"}


def test_imports_at_the_same_moment_double_nothing(company):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: take(company, JULY, TWO_DEPOSITS), range(4)))
    assert sorted(result.id for result in results) == [1, 2, 3, 4]
    assert (len(stored(company).invoices), deposited(company)) == (2, 22_000)


def test_progress_names_each_file_and_then_the_merging(company):
    told = []
    take(company, JULY, TWO_DEPOSITS, progress=lambda *step: told.append(step))
    assert list(dict.fromkeys(name for name, _ in told)) == ["file1.csv", "file2.csv", ""]
    assert told[-1] == ("", 1)


def test_a_review_of_files_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with from_files([upload("july.csv", JULY)], ReadOptions(), Policy(currency="JPY"), TODAY) as source:
        assert overdue(source) == {"A": 100_000, "B": 50_000}
    bank = from_files([upload("bank.csv", TWO_DEPOSITS)], ReadOptions(), Policy(currency="JPY"), TODAY)
    with pytest.raises(InputError, match=r"no invoices in bank\.csv"), bank:
        pass
    assert list(tmp_path.iterdir()) == []
