"""The page in Chromium. Any script error, or breach of the content security policy, fails the test."""

import re
import signal

import openpyxl
import pytest
from browsing import chromium
from duegraph.service.page import sign_in_link
from mailroom import AOBA, BIRCH, CUSTOMERS, KODAMA, arrives, studio
from offices import REQUEST, csv
from playwright.sync_api import expect
from sample_reports import HOSTILE

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, server, tenant):
    contexts, complaints = [], []

    def opened(locale="en", signed_in=True, **options):
        contexts.append(browser.new_context(base_url=server.url, locale=locale, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("dialog", lambda dialog: complaints.append(dialog.message) or dialog.dismiss())
        page.on("console", lambda said: "Content Security" in said.text and complaints.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(server.url) or complaints.append(sent.url))
        page.goto(sign_in_link(server.company(tenant), server.key(tenant)) if signed_in else "/")
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not complaints


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def says(page, text):
    expect(page.locator("main")).to_contain_text(text)


def drag_in(page, *files):
    dragged = page.evaluate_handle(
        """files => {
            const data = new DataTransfer();
            for (const [name, text] of files) data.items.add(new File([text], name));
            return data;
        }""",
        [(file.name, file.content.decode()) for file in files],
    )
    page.locator(".drop.scripted").dispatch_event("drop", {"dataTransfer": dragged})


def test_from_files_to_a_mail_approved_after_a_restart(visit, server, tenant, inbox):
    page = visit("ja", signed_in=False)
    page.get_by_label("APIキー").fill(server.key(tenant))
    press(page, "ログイン")
    says(page, "はじめに請求書のデータを取り込んでください")
    follow(page, "帳簿の取り込み")
    invoices = """
        請求書番号,取引先,いつまで,金額
        A-1,株式会社青葉商事,2026/08/31,110000
        K-1,こだま出版株式会社,2026/08/31,53000
        K-2,こだま出版株式会社,2026/07/31,7000
        B-1,Birch Tools Inc.,2026/08/31,20000
    """
    deposits = "date,payer,amount,currency\n2026-09-25,ｶ)ｱｵﾊﾞｼﾖｳｼﾞ,110000,JPY"
    drag_in(page, csv("請求書", invoices), csv("customers", CUSTOMERS), csv("deposits", deposits))
    says(page, "「支払期限」の列が見つかりません")
    page.get_by_label("支払期限").select_option(label="いつまで")
    press(page, "この設定で読み直す")
    says(page, "190,000円")
    press(page, re.compile("^取り込む$"))

    follow(page, "確認を始める")
    page.get_by_label("何を確認しますか").fill(f"ふわっと{REQUEST}")
    press(page, "確認を始める")
    press(page, "その言葉を除いて確認する")
    says(page, "検算")
    follow(page, "レポートを開く")
    expect(page.get_by_role("img", name=re.compile("経過期間別の残高.*183,000"))).to_be_visible()

    follow(page, "消込候補")
    press(page, "選択した候補を確定")
    says(page, "第2版")
    follow(page, "請求書別")
    follow(page, "K-2")
    page.get_by_label("取引先から異議が出ている").check()
    press(page, "訂正を記録する")
    says(page, "第3版")
    with page.expect_download() as download:
        follow(page, "Excelをダウンロード")
    with download.value.path().open("rb") as file:
        cells = {cell for sheet in openpyxl.load_workbook(file) for row in sheet.values for cell in row}
    assert {80000, "K-2", "異議あり"} <= cells and "A-1" not in cells

    report = page.url
    page.goto("/settings/templates")
    page.get_by_label("差出人のメールアドレス").fill("ar@hoshi.example")
    page.keyboard.press("Enter")
    says(page, "変更を保存しました")
    page.goto(report)
    press(page, "督促を準備する")
    expect(page.locator("#held")).to_contain_text(re.compile("K-2.*異議が出ています", re.S))

    server.restart(signal.SIGKILL)
    page.reload()
    page.get_by_label("このメールは送らない Birch").check()
    press(page, "文面を編集する こだま")
    page.get_by_label("件名").fill("8月分のご確認")
    page.keyboard.press("Enter")
    says(page, "編集済み")
    assert inbox.recipients == []
    press(page, "承認して送信する")
    expect(page.get_by_role("row", name="こだま").first).to_contain_text("送信済み")
    (mail,) = inbox.messages
    assert (inbox.recipients, mail["Subject"]) == ([KODAMA], "8月分のご確認")
    assert "未入金額合計：53,000円" in mail.get_content()


def test_drops_and_edits_outlast_a_look_at_other_screens(visit, books, inbox):
    books.set_sender("ar@hoshi.example")
    approval = f"/runs/{books.run(remind=True).run_id}"
    page = visit()
    page.goto(approval)
    page.get_by_label("Do not send this one Birch").check()
    follow(page, "Open the report")
    says(page, "Overdue by age")
    page.go_back()
    expect(page.locator("[data-posted]")).to_be_attached()
    press(page, re.compile("Edit.*こだま"))
    page.get_by_label("Subject").fill("About August")
    page.get_by_label(re.compile("Do not send.*青葉")).check()

    for leave, come_back in [
        (lambda: follow(page, "日本語"), lambda: page.goto(f"{approval}?lang=en")),
        (lambda: follow(page, "Settings"), page.go_back),
        (lambda: None, page.reload),
    ]:
        leave()
        page.wait_for_load_state("networkidle")
        come_back()
        says(page, "About August")
        expect(page.locator(".drop-it:checked")).to_have_count(2)
    page.goto("/audit")
    page.goto(approval)
    says(page, "About August")
    page.go_back()  # bringing them back left no step of its own in the history
    expect(page.get_by_role("heading", level=1)).to_have_text("Audit trail")
    page.go_forward()
    says(page, "About August")
    assert inbox.recipients == []
    press(page, "Approve and send")
    expect(page.get_by_role("row", name=KODAMA)).to_contain_text("Sent")
    assert (inbox.recipients, inbox.messages[0]["Subject"]) == ([KODAMA], "About August")
    press(page, "Sign out")
    says(page, "Sign in")
    assert page.evaluate("sessionStorage.length") == 0


def test_a_payment_that_arrives_overnight_is_explained_with_no_script(visit, books, inbox):
    page = visit(java_script_enabled=False)
    press(page, "Start the review")
    follow(page, "Open the report")
    press(page, "Prepare reminders")
    says(page, "Dear Birch Tools Inc.")
    arrives(books, "payments", "invoice,date,amount\nK-1,2026-09-30,53000")
    press(page, "Approve and send")
    expect(page.get_by_role("row", name=KODAMA)).to_contain_text(re.compile("Not sent.*paid", re.S))
    assert inbox.recipients == [AOBA, BIRCH]


@pytest.mark.parametrize("locale", ["en", "ja"])
def test_every_screen_keeps_hostile_names_as_text_and_fits_a_phone(visit, server, tenant, inbox, locale):
    names = [name.replace('"', '""') for name in [*HOSTILE, "W" * 150]]

    def rows(header, row):
        return "\n".join([header, *(row.format(n=n, name=f'"{name}"') for n, name in enumerate(names))])

    invoices = rows(
        "number,customer,customer_id,due_date,amount,currency", "<b>{n},{name},C{n},2026-08-31,9{n}00,JPY"
    )
    files = {
        "customers": rows("id,name,email", "C{n},{name},ap{n}@x.example").replace("ap0@x.example", ""),
        "notes": 'invoice,text\n<b>1,"<img src=x onerror=alert(1)>"',
        "deposits": "date,payer,amount,currency\n2026-09-25,<script>alert(1)</script>,9200,JPY",
    }
    with studio(server.database_url, company=tenant, invoices=invoices, payments="", files=files) as client:
        client.settings(name="<script>alert(1)</script>")
        client.mark("<b>3", "disputed", text="</td><img src=x>")
    page = visit(locale, viewport={"width": 375, "height": 700})
    page.locator(".ask button").first.click()
    page.locator("main a.primary[href^='/reports/']").click()
    page.locator(".top button").click()
    page.locator("[value=approve]").wait_for()
    seen, queue = [], [page.url, "/"]
    while queue:
        page.goto(path := queue.pop(0))
        seen.append(re.sub(r"msg_\w+|\d+$", "", path))
        found = page.evaluate(
            """() => ({
                planted: document.querySelectorAll("main :is(script, img, b, r), .who script").length,
                overflow: document.documentElement.scrollWidth > innerWidth,
                reversed: document.body.innerText.includes("\\u202e"),
                unlabelled: [...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
                    .filter(field => !field.labels.length && !field.ariaLabel).length,
            })"""
        )
        assert not any(found.values()), (path, found)
        if len(seen) == 1:
            says(page, "<script>document.title='x'</script><img src=x>")
            page.locator("[value=approve]").click()
            page.locator("#mails .badge.sent").first.wait_for()
        for href in page.eval_on_selector_all("a[href^='/']", "links => links.map(a => a.pathname)"):
            kind = re.sub(r"msg_\w+|\d+$", "", href)
            if "/download/" not in href and kind not in seen + [
                re.sub(r"msg_\w+|\d+$", "", q) for q in queue
            ]:
                queue.append(href)
    assert len(seen) >= 18
    assert len(inbox.recipients) >= 10 and all("\n" not in mail["Subject"] for mail in inbox.messages)


def test_a_review_by_keyboard_alone(visit, books):
    page = visit()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_in_viewport()
    for key in ("Enter", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type("overdue invoices of Birch Tools\n")
    says(page, "The draft is saved")
    for key in ("Tab", "Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", level=1)).to_have_text("Overdue invoice review")
    says(page, "USD 1,250.50")


def test_steps_appear_as_they_are_done(visit, books):
    run = books.start(books.order())  # a local user's, so it stays queued until this test advances it
    page = visit()
    with page.expect_response("**/steps"):
        page.goto(f"/runs/{run.id}")
    says(page, "Working…")
    books.advance(run.id)
    says(page, re.compile("The draft is saved.*Search the books.*Check the totals", re.S))
