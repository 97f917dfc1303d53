import pytest
from duegraph import Client, InputError, NotFoundError
from mailroom import AOBA, BIRCH, INVOICES, KODAMA, arrives, outcomes, studio, waiting


def listed(view, part="mails"):
    return {each["customer"]: [invoice["number"] for invoice in each["invoices"]] for each in view[part]}


def held(view):
    return {invoice["number"]: each["reason"] for each in view["held"] for invoice in each["invoices"]}


def on(day):
    return Client(today=day)


def test_one_reminder_lists_a_customers_overdue_invoices_less_what_they_paid(client):
    view = client.approval(waiting(client))
    assert listed(view) == {
        "株式会社青葉商事": ["A-2", "A-1"],
        "こだま出版株式会社": ["K-1"],
        "Birch Tools Inc.": ["B-1"],
    }
    aoba = view["mails"][0]
    assert aoba["totals"] == {"JPY": "148000"}
    assert "未入金額：38,000円（ご請求額 88,000円の残額）" in aoba["body"]
    assert aoba["invoice_list"].endswith("未入金額合計：148,000円")
    assert view["mails"][2]["subject"] == "Payment reminder: USD 1,250.50 overdue"


def test_currencies_share_a_reminder_and_are_never_added():
    with studio(invoices=INVOICES + "    B-2,Birch Tools Inc.,C2,2026-08-01,2026-09-01,9000,JPY\n") as client:
        (birch,) = (m for m in client.approval(waiting(client))["mails"] if m["to"] == [BIRCH])
    assert birch["totals"] == {"JPY": "9000", "USD": "1250.50"}
    assert "Total outstanding: JPY 9,000" in birch["body"]
    assert "Total outstanding: USD 1,250.50" in birch["body"]


def test_only_invoices_to_chase_are_listed_and_the_rest_say_why():
    invoices = """
        number,customer,customer_id,issue_date,due_date,amount,tax,currency,disputed
        FEE,株式会社青葉商事,C1,2026-07-31,2026-08-31,110000,,JPY,
        TAX,株式会社青葉商事,C1,2026-06-30,2026-07-31,330000,30000,JPY,
        FLAG,株式会社青葉商事,C1,2026-05-31,2026-06-30,71000,,JPY,true
        NOTE,株式会社青葉商事,C1,2026-05-31,2026-06-30,72000,,JPY,
        PROMISE,株式会社青葉商事,C1,2026-05-31,2026-06-30,73000,,JPY,
        BROKEN,株式会社青葉商事,C1,2026-05-31,2026-06-30,74000,,JPY,
        TWIN-1,株式会社青葉商事,C1,2026-05-31,2026-06-30,75000,,JPY,
        TWIN-2,株式会社青葉商事,C1,2026-05-31,2026-06-30,75000,,JPY,
        PLAIN,株式会社青葉商事,C1,2026-05-31,2026-06-30,76000,,JPY,
        BANK,こだま出版株式会社,C3,2026-07-31,2026-08-31,53000,,JPY,
    """
    payments = "invoice,date,amount\nFEE,2026-08-31,109560\nTAX,2026-07-31,299370"
    files = {
        "notes": "invoice,date,text\nNOTE,2026-09-01,先方から電話あり",
        "deposits": "date,payer,amount,currency\n2026-09-28,ｺﾀﾞﾏｼﾕﾂﾊﾟﾝ(ｶ,53000,JPY",
    }
    with studio(invoices=invoices, payments=payments, files=files) as client:
        client.mark("PROMISE", "promised", date="2026-10-15")
        client.mark("BROKEN", "promised", date="2026-09-15")
        view = client.approval(waiting(client))
    assert listed(view) == {"株式会社青葉商事": ["BROKEN", "PLAIN"]}
    assert held(view) == {
        "FEE": "write_off_fee",
        "TAX": "book_withholding",
        "FLAG": "resolve_dispute",
        "NOTE": "review_evidence",
        "PROMISE": "wait_for_promise",
        "TWIN-1": "check_duplicate",
        "TWIN-2": "check_duplicate",
        "BANK": "confirm_match",
    }


def test_last_months_report_is_chased_for_what_is_owed_today(client):
    report = client.run().report.id
    arrives(client, "payments", "invoice,date,amount\nK-1,2026-10-02,53000\nA-1,2026-10-02,60000")
    with on("2026-10-05") as later:
        view = later.approval(later.remind(report).run_id)
    assert view["mails"][0]["totals"] == {"JPY": "88000"}
    assert "2026年10月5日現在" in view["mails"][0]["body"]
    assert held(view) == {"K-1": "none_paid_since"}


def test_a_report_as_of_a_later_day_chases_nothing_that_is_not_late_today(client):
    view = client.approval(waiting(client, scope={"as_of": "2026-11-30"}))
    assert held(view) == {"A-3": "await_payment"}


def test_only_the_late_instalments_are_listed():
    invoices = """
        number,customer,customer_id,due_date,amount,currency,instalment
        B-1,Birch Tools Inc.,C2,2026-07-31,100,USD,1
        B-1,Birch Tools Inc.,C2,2026-08-31,100,USD,2
        B-1,Birch Tools Inc.,C2,2026-10-31,100,USD,3
    """
    with studio(invoices=invoices, payments="invoice,date,amount\nB-1,2026-08-01,130") as client:
        (mail,) = client.approval(waiting(client))["mails"]
    assert mail["totals"] == {"USD": "70.00"}
    assert "Invoice B-1, instalment 2" in mail["body"]


def test_reminding_for_a_report_keeps_its_customers_and_its_draft():
    namesake = "    X-1,こだま出版株式会社,C9,2026-07-31,2026-08-31,7000,JPY\n"
    with studio(invoices=INVOICES + namesake) as client:
        report = client.run(scope={"customers": ["C3"]}).report.id
        result = client.remind(report)
        view = client.approval(result.run_id)
    assert result.report.id == report
    assert (listed(view), view["letters"]) == ({"こだま出版株式会社": ["K-1"]}, [])


def test_a_customer_is_reminded_again_only_after_the_gap(any_client, any_database_url):
    assert any_client.approve(waiting(any_client), drop=[3]).status == "sent"
    with Client(any_database_url, today="2026-10-06") as sixth_day:
        view = sixth_day.approval(waiting(sixth_day))
    assert list(listed(view)) == ["Birch Tools Inc."]
    assert view["held"][0]["reason_text"] == "Already reminded on 30 September 2026"
    with Client(any_database_url, today="2026-10-07") as seventh_day:
        assert list(outcomes(seventh_day, waiting(seventh_day))) == [AOBA, KODAMA, BIRCH]


def test_a_reminder_sent_under_a_stand_in_date_counts_on_the_day_it_really_went():
    invoices = (
        "number,customer,customer_id,due_date,amount,currency\nB-1,Birch Tools Inc.,C2,2020-01-31,9,USD"
    )
    with studio(invoices=invoices, payments="", today="2020-03-01") as client:
        client.approve(waiting(client))
    with on(None) as now:
        assert held(now.approval(now.run(remind=True).run_id)) == {"B-1": "reminded"}


def test_the_gap_holds_when_other_books_give_no_customer_ids(client, tmp_path):
    client.approve(waiting(client))
    path = tmp_path / "invoices.csv"
    path.write_text("number,customer,due_date,amount,currency\nA-1,㈱青葉商事,2026-08-31,110000,JPY\n")
    assert held(client.approval(client.run(files=path, remind=True).run_id)) == {"A-1": "reminded"}


def test_with_nothing_to_send_the_run_is_saved_and_the_reasons_can_be_read(client):
    client.mark("B-1", "disputed")
    result = client.run(scope={"currency": "USD"}, remind=True, language="ja")
    view = client.approval(result.run_id)
    assert (result.status, view["waiting_for"]) == ("saved", None)
    assert view["held"][0]["reason_text"] == "異議が出ています"
    with pytest.raises(NotFoundError):
        client.approval(client.run().run_id)


def test_no_address_gives_a_letter_which_counts_once_it_is_posted(any_client):
    client, run = any_client, waiting(any_client)
    (letter,) = client.approval(run)["letters"]
    assert (letter["customer"], letter["reason"]) == ("有限会社みなと印刷", "no_address")
    assert "未入金額合計：27,000円" in client.letters(run)
    assert (client.letters_posted(run), client.letters_posted(run)) == (1, 0)
    assert "27,000円" in client.letters(run)
    assert client.approve(run).status == "sent"
    assert client.approval(run)["outcomes"] == {"sent": 3}
    assert held(client.approval(client.run(remind=True).run_id))["M-1"] == "reminded"


def test_a_letter_is_not_printed_for_a_customer_who_has_paid_since(client):
    run = waiting(client)
    arrives(client, "payments", "invoice,date,amount\nM-1,2026-10-01,27000")
    page = client.letters(run)
    assert "27,000" not in page
    assert "They have paid since it was written" in page
    assert client.letters_posted(run) == 0


def test_many_reminders_are_paged_and_the_state_stays_small(client):
    def state_size(run):
        with client.company.database.read() as connection:
            query = "SELECT max(length(checkpoint)) FROM checkpoints WHERE thread_id = ?"
            return connection.exec_driver_sql(query, (run,)).scalar()

    few = state_size(waiting(client))
    rows = [(f"N-{n}", f"Firm {n}", f"F{n}", f"ap@f{n}.example") for n in range(1100)]
    arrives(client, "customers", "name,id,email\n" + "\n".join(",".join(row[1:]) for row in rows))
    lines = "\n".join(f"{','.join(row[:3])},2026-08-31,10,USD" for row in rows)
    arrives(client, "invoices", f"number,customer,customer_id,due_date,amount,currency\n{lines}")
    run = waiting(client)
    view = client.approval(run, offset=495, limit=10)
    assert ([mail["id"] for mail in view["mails"]], view["next"]) == (list(range(496, 506)), 505)
    assert view["counts"] == {"mails": 1103, "letters": 1, "held": 0}
    assert client.approval(run, offset=1100, limit=10)["next"] is None
    assert state_size(run) < few + 100
    with pytest.raises(InputError):
        client.approval(run, offset=-1)
