"""Reminders and deletions, from asking to the outbox."""

import re

import pytest
from browsing import hidden, link, words
from mailroom import AOBA, BIRCH, KODAMA, studio


def prepared(me):
    return me.settled(me.post(f"{me.review()}/remind"))


def decide(me, page, /, choice="approve", **fields):
    form = {"digest": hidden(page, "digest"), **fields}
    return me.settled(me.post(f"{page.url.path.removesuffix('/approval')}/approval", choice=choice, **form))


def test_a_preparer_asks_and_the_first_of_two_approvers_decides(sign_in, books, inbox):
    preparer, one, other = sign_in("preparer"), sign_in(), sign_in()
    asked = prepared(preparer)
    assert "An approver must decide" in words(asked) and "Approve and send" not in words(asked)
    assert preparer.post(f"{asked.url.path}/answer", answer="approve").status_code == 409
    pages = [me.get(link(me.get("/reminders"), r"/runs/\w+")) for me in (one, other)]
    decide(one, pages[0])
    late = decide(other, pages[1], "decline")
    assert late.status_code == 409 and "Someone may have decided already" in words(late)
    assert inbox.recipients == [AOBA, KODAMA, BIRCH]
    assert re.search(f"Sent .* {BIRCH} .* Approved Emails: 3", words(one.get("/audit")))
    assert "Already reminded on 30 September 2026" in words(prepared(one))


def test_only_an_explicit_choice_on_what_was_shown_sends_anything(sign_in, books, inbox):
    me = sign_in()
    page = prepared(me)
    assert decide(me, page, "").status_code == 200
    assert decide(me, page, "yes").status_code == decide(me, page, drop="first").status_code == 422
    assert decide(me, page, digest="").status_code == decide(me, page, digest="0" * 32).status_code == 409
    tampered = decide(me, page, drop="2", **{"body.1": "Please pay 1 yen."})
    assert "must keep its list of invoices" in words(tampered) and "Please pay 1 yen." in words(tampered)
    assert 'value="2" checked' in tampered.text
    assert words(decide(me, page, "decline")).count("Not approved") == 3
    assert inbox.recipients == []


def test_drops_and_edits_are_carried_from_page_to_page(server, tenant, sign_in, inbox):
    invoices = "".join(f"N-{n},Shop {n},2026-08-31,{100 - n},USD\n" for n in range(1, 28))
    files = {"customers": "name,email\n" + "".join(f"Shop {n},{n}@shop.example\n" for n in range(1, 28))}
    invoices = f"number,customer,due_date,amount,currency\n{invoices}"
    studio(server.database_url, company=tenant, invoices=invoices, payments="", files=files).close()
    me = sign_in()
    second = decide(me, prepared(me), "", page="2", drop=["1", "3"], **{"subject.2": "Second notice"})
    assert "26–27 of 27" in words(second) and "Dropped on other pages: 2" in words(second)
    carried = re.findall(r'type="hidden" name="(drop|subject\.2)" value="([^"]*)"', second.text)
    assert carried == [("drop", "1"), ("drop", "3"), ("subject.2", "Second notice")]
    decide(me, second, drop=["1", "3", "27"], **{"subject.2": "Second notice"})
    assert inbox.recipients == [f"{n}@shop.example" for n in (2, *range(4, 27))]
    assert inbox.messages[0]["Subject"] == "Second notice"


def test_a_refused_mail_says_why_and_can_be_tried_again(sign_in, books, inbox):
    me, inbox.refused = sign_in(), {KODAMA}
    page = decide(me, prepared(me))
    assert re.search(f"{KODAMA} JPY 53,000 Failed The mail server refused it: .*No such user", words(page))
    inbox.refused = set()
    decide(me, page, "retry")
    assert inbox.recipients == [AOBA, BIRCH, KODAMA]


@pytest.mark.parametrize(("resolution", "copies"), [("sent", 1), ("again", 2)])
def test_an_unknown_outcome_waits_for_a_person(sign_in, books, inbox, resolution, copies):
    inbox.on_message = lambda server: (len(inbox.envelopes) == 2 and server.transport.abort()) or "250 OK"
    me = sign_in()
    run = decide(me, prepared(me)).url.path
    outbox = me.get("/reminders")
    assert f"Did these arrive? Customer To Status When こだま出版株式会社 {KODAMA} Outcome unknown" in words(
        outbox
    )
    me.post(link(outbox, r"/reminders/\w+"), resolution=resolution)
    me.settled(me.get(run))
    assert inbox.recipients.count(KODAMA) == copies and "Did these arrive?" not in words(me.get("/reminders"))


def test_a_customer_with_no_address_gets_a_letter(sign_in, books, inbox):
    me = sign_in()
    page = decide(me, prepared(me), "decline")
    assert "有限会社みなと印刷 JPY 27,000 No email address" in words(page)
    letters = link(page, r"/runs/\w+/letters")
    assert "未入金額合計：27,000円" in words(me.get(letters))
    assert "JPY 27,000 Posted" in words(me.post(letters))


def test_an_edited_template_is_used_and_a_broken_one_is_kept_for_mending(sign_in, books):
    me, path = sign_in(), "/settings/templates/en"
    refused = me.post(path, **{"subject-en": "Hello", "body-en": "Dear {custmer}, {invoices}"})
    assert refused.status_code == 422 and "Dear {custmer}," in refused.text
    me.post(path, **{"subject-en": "Hello", "body-en": "Hi {customer}!\r\n{invoices}"})
    assert "Hi Birch Tools Inc.! Invoice B-1" in words(prepared(me))
    assert "Dear {customer}," in me.post(path, reset="1").text


def test_a_missing_sender_is_asked_for_in_the_pages_own_terms(server, tenant, sign_in):
    me = sign_in()
    invoices = "number,customer,due_date,amount,currency\nA-1,Acme,2026-08-31,5,USD"
    me.post(link(me.drop(invoices=invoices, customers="name,email\nAcme,ap@acme.example"), r'[^"]*/import'))
    refused = decide(me, prepared(me))
    assert "reminders come from first." in words(refused) and 'href="/settings/templates"' in refused.text


def test_a_draft_is_deleted_only_on_approval(sign_in, books):
    preparer, approver = sign_in("preparer"), sign_in()
    report = preparer.review()
    for choice, outcome, status in (("decline", "was kept", 200), ("approve", "has been deleted", 404)):
        asked = preparer.settled(preparer.post(f"{report}/delete"))
        assert preparer.get(report).status_code == 200
        assert outcome in words(decide(approver, approver.get(asked.url.path), choice))
        assert preparer.get(report).status_code == status
