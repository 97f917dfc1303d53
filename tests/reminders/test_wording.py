import datetime as dt

import pytest
from duegraph import InputError
from duegraph.reminders.addresses import one_line, recipients
from duegraph.reminders.mail import compose
from duegraph.reminders.proposal import Owed, Reminder
from duegraph.reminders.wording import language_of
from hypothesis import example, given
from hypothesis import strategies as st
from mailroom import CUSTOMERS, INVOICES, parsed, studio, waiting


@pytest.mark.parametrize(
    ("name", "currency", "ours", "language"),
    [
        ("こだま出版", "USD", "en", "ja"),
        ("ｱｵﾊﾞ", "USD", "en", "ja"),
        ("㈱ABC", "USD", "en", "ja"),
        ("山田商店", "JPY", "en", "ja"),
        ("山田商店", "USD", "ja", "ja"),
        ("上海明光有限公司", "USD", "en", "en"),
        ("NEXT Inc.", "JPY", "ja", "ja"),
        ("Birch Tools Inc.", "USD", "ja", "en"),
        ("Aoba Trading Co., Ltd.", "JPY", "en", "en"),
    ],
)
def test_the_language_follows_the_name_then_the_currency_and_the_company(name, currency, ours, language):
    assert (
        language_of(name, [Owed("1", "1", 0, currency, None, dt.date(2026, 8, 31), 1, 1)], ours) == language
    )


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (" AP@Birch.Example ", ["AP@birch.example"]),
        ("ｋｅｉｒｉ＠ａｏｂａ．ｅｘａｍｐｌｅ", ["keiri@aoba.example"]),
        ("a@x.example; b@x.example、a@x.example,", ["a@x.example", "b@x.example"]),
        ('"Accounts, Payable" <a@x.example>', ["a@x.example"]),
        ("経理部 <a@x.example>\r\nb@x.example", ["a@x.example", "b@x.example"]),
        ("a@日本語.example", ["a@xn--wgv71a119e.example"]),
        ("a@x.example\r\nBcc: b@y.example", []),
        ("a@x.example b@x.example", []),
        ("a@x,example", []),
        ("経理@x.example", []),
        ("=?utf-8?q?b=40y.example=2C?=@x.example", []),
        ("なし", []),
        (",".join(f"a{n}@x.example" for n in range(11)), []),
    ],
)
def test_addresses_are_read_as_lists_hold_them_and_never_guessed(cell, expected):
    assert recipients(cell) == expected


@given(st.text(st.sampled_from('青葉ｱ ,;"<>()@:\\=?.\r\n\u2028aZ') | st.characters(), max_size=120))
@example("Acme\r\nBcc: spy@else.example")
@example("=?utf-8?q?x=0D=0ABcc:_spy@else.example?=")
@example("株式会社とても長い名前の会社でございます、本当に長いのです, spy@else.example, さらに続く名前")
@example("A very long name in plain letters which goes on and on and on, past one line, spy@else.example, x")
def test_any_name_stays_text_in_the_headers(name):
    subject = f"To {one_line(name)}".strip()
    reminder = Reminder(1, "C1", name, ["ap@birch.example"], "en", subject, "Body", "", [])
    data = compose("msg_1", reminder, name, "ar@hoshi.example").data
    mail = parsed(data)
    assert data.isascii()
    assert len(mail.keys()) == 9
    assert [each.addr_spec for each in mail["To"].addresses] == ["ap@birch.example"]
    assert [each.addr_spec for each in mail["From"].addresses] == ["ar@hoshi.example"]
    assert mail["Subject"].replace(" ", "") == subject.replace(" ", "")
    assert mail["To"].addresses[0].display_name.replace(" ", "") in one_line(name).replace(" ", "")


def test_markup_and_placeholders_in_a_name_stay_text_in_mail_and_letter(inbox):
    def renamed(text):
        name = '"<b>{total}</b>\n    Bcc: spy@else.example"'
        return text.replace("Birch Tools Inc.", name).replace("有限会社みなと印刷", "<script>みなと</script>")

    with studio(invoices=renamed(INVOICES), files={"customers": renamed(CUSTOMERS)}) as client:
        run = waiting(client)
        client.approve(run)
        page = client.letters(run)
    assert "spy@else.example" not in inbox.recipients
    assert inbox.messages[2].get_content().startswith("Dear <b>{total}</b> Bcc: spy@else.example,")
    assert "&lt;script&gt;みなと" in page
    assert "<script" not in page


def test_a_bad_address_is_shown_and_gets_a_letter():
    with studio(files={"customers": CUSTOMERS.replace("ap@birch.example", "ap(at)birch")}) as client:
        letter = client.approval(waiting(client))["letters"][1]
    assert letter["reason_text"] == "The email address is not valid: ap(at)birch"


def test_a_companys_own_template_is_used_until_it_is_reset(any_client):
    client = any_client
    client.set_template("en", "{company}: {total}", "Hello {customer},\r\n\r\n{invoices}\r\nOn {date}.")
    birch = client.approval(waiting(client))["mails"][2]
    assert birch["subject"] == "Hoshi Design: USD 1,250.50"
    assert birch["body"] == f"Hello Birch Tools Inc.,\n\n{birch['invoice_list']}\nOn 30 September 2026."
    assert not client.reset_template("en")["templates"]["en"]["edited"]


@pytest.mark.parametrize(
    ("subject", "body", "complaint"),
    [
        ("Reminder", "Please pay.", "must have {invoices}"),
        ("{invoices}", "{invoices}", "not in its subject"),
        ("Reminder", "{invoices} {custmer}", "{custmer}"),
        ("Reminder", "{invoices} ｛customer｝", "｛customer｝"),
        ("Reminder", "{invoices} {customer.__class__}", "not a placeholder"),
        ("Reminder", "{invoices} {{ 7 * 7 }}", "not a placeholder"),
        ("", "{invoices}", "empty"),
        ("Reminder", "{invoices}" + "x" * 10_000, "10,000"),
    ],
    ids=range(8),
)
def test_a_template_is_checked_when_it_is_saved(client, subject, body, complaint):
    with pytest.raises(InputError) as refusal:
        client.set_template("en", subject, body)
    assert complaint in str(refusal.value)
    assert not client.templates()["templates"]["en"]["edited"]


def test_a_company_with_no_name_is_warned_and_leaves_no_gap_in_the_text(client):
    client.settings(name="")
    view = client.approval(waiting(client))
    assert "name is not set" in view["warnings"][0]
    assert "おります。\n経理担当でございます。" in view["mails"][0]["body"]
    assert view["mails"][2]["body"].endswith("Accounts Receivable")
