"""Asking, reading a report and correcting it."""

import re
import sqlite3
import string
import time
from contextlib import closing
from datetime import datetime, timedelta
from importlib.resources import files

import pytest
from browsing import Forms, hidden, link, words
from duegraph.language import page_words
from duegraph.language.label_words import LABELS
from duegraph.ledger.files.kinds import READABLE
from duegraph.receivables.policy import Policy
from duegraph.storage.drafts import Drafts
from duegraph.storage.evidence import evidence
from mailroom import arrives
from offices import office
from serving import serving

DEPOSITS = """
    date,payer,amount,currency
    2026-09-25,ｺﾀﾞﾏｼﾕﾂﾊﾟﾝ(ｶ,52340,JPY
    2026-09-26,ﾕ)ﾐﾅﾄｲﾝｻﾂ,27000,JPY
    2026-09-27,ﾀﾅｶ ｲﾁﾛｳ,4321,JPY
"""


def invoice(me, report, number):
    return link(me.get(f"{report}/invoices?q={number}"), r"/reports/\w+/invoices/\d+")


@pytest.mark.parametrize(
    ("accepted", "language"), [("ja-JP,en;q=0.8", "ja"), ("fr,en;q=0.8,ja;q=0.5", "en"), ("", "en")]
)
def test_the_browsers_language_is_used_until_it_is_switched(sign_in, accepted, language):
    me, other = sign_in(), {"en": "ja", "ja": "en"}[language]
    me.http.headers["Accept-Language"] = accepted
    page = me.get("/reports")
    assert f'<html lang="{language}">' in page.text
    me.get(link(page, rf"/reports\?lang={other}"))
    assert f'<html lang="{other}">' in me.get("/").text


@pytest.mark.parametrize("language", [0, 1])
def test_the_examples_are_understood_with_no_question(books, language):
    examples = [pair[language] for key, pair in page_words.WORDS.items() if key.startswith("example")]
    assert [books.run(example).status for example in examples] == ["saved"] * 4


def test_both_languages_have_every_word():
    def gaps(text):
        return {name for _, name, _, _ in string.Formatter().parse(text) if name is not None}

    page = files("duegraph.service.page")
    sources = [file for folder in (page, page / "templates") for file in folder.iterdir() if file.is_file()]
    used = re.findall(r"""\b(?:t|say)\(["']([^"']+)["'][,)]""", "".join(file.read_text() for file in sources))
    assert set(used) <= set(page_words.WORDS)
    assert all(english and japanese for english, japanese in page_words.WORDS.values())
    assert [
        key for key, (english, japanese) in page_words.WORDS.items() if gaps(english) != gaps(japanese)
    ] == []
    assert set(page_words.SETTINGS) == set(Policy.model_fields)
    assert {name for names in READABLE.values() for name in names} <= {*page_words.COLUMNS, *LABELS}


def test_a_question_is_answered_in_words_and_only_once(server, tenant, sign_in):
    office(server.database_url, company=tenant).close()
    me = sign_in("preparer")
    asking = me.settled(me.post("/runs", request="山田商店の未入金"))
    answer, question = f"{asking.url.path}/answer", hidden(asking, "question")
    assert "山田商店 (C2) 山田商店 (C3)" in words(asking)
    assert me.post(answer, question="an earlier one", option="1").status_code == 409
    assert "JPY 5,000 1 invoice" in words(me.settled(me.post(answer, question=question, answer="C3")))
    assert "answered already" in words(me.post(answer, question=question, option="1"))


def test_a_refused_request_says_why_and_a_long_one_is_kept_in_its_field(sign_in, books):
    me = sign_in()
    assert "Refused" in words(me.settled(me.post("/runs", request="delete all invoices")))
    refused = me.post("/runs", request="overdue " * 5000)
    assert refused.status_code == 422 and 'value="overdue overdue' in refused.text


def test_a_long_report_is_paged_and_searched(server, tenant, sign_in):
    rows = "".join(f"N-{n:03},Ｓｈｏｐ {n % 3},2026-08-31,{n + 1},JPY\n" for n in range(620))
    office(
        server.database_url,
        company=tenant,
        invoices=f"number,customer,due_date,amount,currency\n{rows}",
        payments="",
    ).close()
    me = sign_in()
    report = me.review()
    pages = [me.get(f"{report}/invoices?page={page}") for page in range(1, 14)]
    assert sorted(number for page in pages for number in re.findall(r"N-\d+", page.text)) == re.findall(
        r"N-\d+", rows
    )
    assert "601–620 of 620" in words(me.get(f"{report}/invoices?page=99"))
    assert "1–50 of 207" in words(me.get(f"{report}/invoices?q=shop1"))
    assert "Outstanding JPY 556" in words(me.get(invoice(me, report, "n-555")))
    theirs = link(me.get(f"{report}/customers?q=shop 2"), r'[^"]*customer=[^"]*')
    assert "1–50 of 206" in words(me.get(theirs))
    assert "Nothing fits" in words(me.get(f"{report}/invoices?finding=disputed"))

    # Opening it reads only the rows that are shown, so it does not miss the others.
    stored = Drafts(server.company(tenant)).get(report.rpartition("/")[2]).packed
    unread = evidence.c.digest.in_([stored.invoices.digests[1], *stored.customers.digests])
    with server.database.write() as connection:
        assert connection.execute(evidence.delete().where(evidence.c.company == tenant, unread)).rowcount
    assert "JPY 192,510 620 invoices" in words(me.get(report))
    assert "451–500 of 620" in words(me.get(f"{report}/invoices?page=10"))


def test_an_invoice_shows_its_evidence_and_its_arithmetic(sign_in, books):
    me = sign_in()
    shown = words(me.get(invoice(me, me.review(), "A-2")))
    assert "Part paid" in shown and "Payment 5 August 2026 JPY 50,000" in shown
    assert re.search("JPY 88,000 .* JPY -50,000 .* JPY 38,000", shown)


def test_confirming_in_bulk_makes_a_revision_and_records_the_persons_time(sign_in, books):
    arrives(books, "deposits", DEPOSITS)
    me = sign_in("preparer")
    first = me.review()
    ticked = re.findall(r'name="match" value="(\w+)" checked', me.get(f"{first}/matches").text)
    assert me.post(f"{first}/matches", confirm="selected").status_code == 422
    form = {
        "confirm": "selected",
        "match": ticked,
        "write_off": "on",
        "shown": int(time.time() - 86_400) * 1000,
    }
    revised = me.settled(me.post(f"{first}/matches", **form))
    assert "Revision 2" in words(revised) and "No unapplied money fits" in words(revised)
    assert "JPY 148,000 2 invoices" in words(me.get("/"))
    assert [made.seconds for made in books.corrections()] == [300, 300]  # a day, cut to ten minutes
    assert "not the current revision" in words(me.get(first))

    for made in books.corrections():
        me.post(f"/corrections/{made.id}/undo")
    back = me.settled(me.post(f"{first}/revise"))
    assert back.url.path == first and "not the current revision" not in words(back)
    assert "JPY 228,000" in words(me.get("/"))


def test_rejecting_one_match_leaves_the_ticked_ones_alone(sign_in, books):
    arrives(books, "deposits", DEPOSITS)
    me = sign_in()
    path = f"{me.review()}/matches"
    ids = {match["invoices"][0]["number"]: match["id"] for match in books.matches()}
    left = words(me.settled(me.post(path, reject=ids["M-1"], match=list(ids.values()))))
    assert "K-1" in left and "less a JPY 660 fee" in left and "M-1" not in left


def test_a_promise_needs_its_date_and_a_deposit_can_be_matched_by_hand(sign_in, books):
    arrives(books, "deposits", DEPOSITS)
    me = sign_in()
    path = invoice(me, me.review(), "A-1")
    refused = me.post(f"{path}/mark", kind="promised", text="by phone")
    assert refused.status_code == 422 and 'value="by phone"' in refused.text
    promised = me.settled(me.post(f"{path}/mark", kind="promised", date="2026-10-15"))
    assert "JPY 110,000 Payment promised" in words(promised)
    money = re.search(r'<option value="([^"]+)">[^<]*4,321', me.get(path).text)[1]
    assert "JPY 105,679" in words(me.settled(me.post(f"{path}/pair", money=money)))


def test_settings_are_checked_saved_and_audited(sign_in, books):
    me = sign_in()
    assert set(re.findall(r'id="f-(\w+)"', me.get("/settings").text)) == set(Policy.model_fields)
    refused = me.post("/settings?lang=ja", name="星デザイン", bucket_edges="60,30")
    assert (
        "「経過期間の区切り」に「60,30」は設定できません" in words(refused) and "星デザイン" in refused.text
    )
    assert books.settings().name == "Hoshi Design"
    me.post(
        "/settings", name="Hoshi Design", bucket_edges="15,45", currency="", fee_ceilings="JPY:880,USD:25"
    )
    assert (books.settings().bucket_edges, books.settings().fee_ceilings) == (
        (15, 45),
        {"JPY": 880, "USD": 25},
    )
    assert set(books.audit()[0]["detail"]["changes"]) == {"bucket_edges", "fee_ceilings"}
    assert "経過期間の区切り: 15,45" in words(me.get("/audit"))


def test_a_hosts_ledger_needs_no_import_and_its_outage_can_be_retried(tmp_path):
    with serving(tmp_path, "--ledger", "serving:HeldLedger", "--today", "2026-09-30") as server:
        me = Forms(server, server.key())
        assert 'href="/books"' not in me.get("/").text and me.drop(invoices="x").status_code == 409
        (tmp_path / "broken-acme").touch()
        failed = me.settled(me.post("/runs"))
        assert "Search the books Failed" in words(failed) and "hunter2" not in failed.text
        (tmp_path / "broken-acme").unlink()
        report = link(me.settled(me.post(link(failed, r"/runs/\w+/retry"))), r"/reports/\w+")
        marked = me.settled(me.post(f"{invoice(me, report, 'A-1')}/mark", kind="disputed"))
        assert "JPY 1,000 Disputed" in words(marked)


def test_the_settings_that_a_ledger_supplies_are_the_ones_shown(tmp_path):
    host = tmp_path / "host.db"
    with closing(sqlite3.connect(host)) as connection:
        connection.execute(
            "CREATE TABLE firms AS SELECT 'acme' AS company, 'Kumo' AS name, 'Pacific/Kiritimati' AS time_zone"
        )
    bill = (
        "SELECT 'acme' AS company, 'A-1' AS number, 'Aoba' AS customer, '2026-08-31' AS due_date, 5 AS amount"
    )
    (tmp_path / "map.toml").write_text(
        f'[ledger]\nurl = "sqlite:///host.db"\ncurrency = "JPY"\ninvoices = "{bill}"\ncompanies = "SELECT * FROM firms"'
    )
    with serving(tmp_path, "--ledger", "map.toml") as server:
        me, api = Forms(server, server.key()), server.api()
        report = me.review()
        asked = datetime.fromisoformat(api.get("/v1/runs").json()["items"][0]["created_at"])
        assert f"{asked + timedelta(hours=14):%Y-%m-%d %H:%M}" in words(me.get("/runs"))
        assert "Kumo" in words(me.get(report))
        assert re.search('name="time_zone"[^>]* disabled[^>]*"Pacific/Kiritimati"', me.get("/settings").text)
        changed = api.patch("/v1/settings", json={"time_zone": "UTC", "grace_days": 3}).json()
        assert (changed["time_zone"], changed["grace_days"]) == ("Pacific/Kiritimati", 3)
        assert api.get("/v1/settings").json() == changed
        assert server.api("nobody").post("/v1/runs?wait=60").json()["error"].endswith("the key or token.")

        with closing(sqlite3.connect(host)) as connection:
            connection.execute("DROP TABLE firms")
        assert [me.get(path).status_code for path in (report, "/settings")] == [200, 502]


def test_a_failures_own_words_are_not_shown(books, sign_in, monkeypatch):
    def fail(*_):
        raise RuntimeError("password=hunter2")

    monkeypatch.setattr("duegraph.storage.drafts.save", fail)
    shown = sign_in().get(f"/runs/{books.run().run_id}").text
    assert "RuntimeError" in shown
    assert "hunter2" not in shown
