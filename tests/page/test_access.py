"""Sessions, roles, companies and CSRF, on every route that the page has."""

import re
import time

import pytest
from browsing import Forms, hidden, link, words
from duegraph.service.page import SCREENS, sign_in_link
from duegraph.storage.keys import ROLES, Keys
from duegraph.storage.limits import CompanyLimits, default_limits
from duegraph.storage.sessions import sessions
from duegraph.storage.tables import now
from serving import eventually, serving, token

PUBLIC = {"/sign-in", "/sign-in/{token}", "/sign-out"}
APPROVERS = {
    *("/runs/{run_id}/approval", "/runs/{run_id}/letters", "/reminders/{message_id}"),
    *("/settings", "/settings/templates/{language}", "/settings/sender"),
}
# Enough for any form to get as far as looking its subject up.
FIELDS = {"choice": "approve", "confirm": "m_1", "kind": "disputed", "resolution": "sent", "answer": "x"}

OTHERS = {"part": "invoices", "place": 1, "position": 0, "suffix": "csv", "language": "en", "token": "x"}


def needed(screen):
    if screen.method == "POST":
        return "approver" if screen.path in APPROVERS else "preparer"
    return "preparer" if "/uploads/" in screen.path else "viewer"


@pytest.fixture
def ids(books, sign_in, inbox):
    """One of everything that has an id."""
    me = sign_in()
    report = me.review()
    asked = me.settled(me.post(f"{report}/remind"))
    me.settled(me.post(f"{asked.url.path}/approval", choice="approve", digest=hidden(asked, "digest")))
    return {
        "report_id": report.rpartition("/")[2],
        "run_id": asked.url.path.rpartition("/")[2],
        "message_id": books.outbox()[0]["id"],
        "correction_id": books.mark("K-1", "disputed").id,
        "upload_id": me.drop(notes="invoice,text\nK-1,called").url.path.rpartition("/")[2],
        "import_id": 1,
    }


def send(visitor, screen, ids, headers=None, **fields):
    path = screen.path.format(**ids, **OTHERS)
    data = {"csrf": visitor.csrf, **FIELDS, **fields} if screen.method == "POST" else None
    return visitor.http.request(screen.method, path, data=data, headers=headers)


def test_every_route_needs_a_session_its_role_its_company_and_the_token(server, sign_in, books, ids):
    stranger, outsider = Forms(server), sign_in(company=f"other-{books.company.id}")
    by_role = {role: sign_in(role) for role in ROLES}
    before = books.audit(), books.imports(), books.runs()
    assert {screen.path for screen in SCREENS if screen.role is None} == PUBLIC
    for screen in SCREENS:
        where = f"{screen.method} {screen.path}"
        if screen.method == "POST":
            approver = by_role["approver"]
            for wrong in ("", "é", outsider.csrf):
                assert send(approver, screen, ids, csrf=wrong).status_code == 403, where
            assert send(approver, screen, ids, {"Sec-Fetch-Site": "same-site"}).status_code == 403, where
        if screen.path in PUBLIC:
            continue
        refused = send(stranger, screen, ids)
        assert refused.status_code == 303 and refused.headers["location"].startswith("/sign-in"), where
        for role in ROLES[: ROLES.index(needed(screen))]:
            assert send(by_role[role], screen, ids).status_code == 403, (where, role)
        if "_id}" in screen.path:
            assert send(outsider, screen, ids).status_code == 404, where
        if screen.method == "GET":
            shown = send(by_role[needed(screen)], screen, ids)
            assert shown.status_code in (200, 204), where
            assert "default-src 'none'" in shown.headers["content-security-policy"], where
            assert "unsafe" not in shown.headers["content-security-policy"], where
            assert shown.headers["cache-control"] == "no-store", where
            assert "青葉" not in send(outsider, screen, ids).text, where
    assert (books.audit(), books.imports(), books.runs()) == before


@pytest.mark.parametrize("role", ["viewer", "preparer"])
def test_a_role_is_offered_no_form_that_it_may_not_send(sign_in, ids, books, role):
    waiting = books.delete(ids["report_id"]).run_id
    me, offered = sign_in(role), set()
    for run_id in (ids["run_id"], waiting):
        for screen in SCREENS:
            if screen.method == "GET" and screen.path not in PUBLIC:
                page = send(me, screen, ids | {"run_id": run_id}).text
                for action, body in re.findall(r'method="post" action="([^"?]*)(.*?)</form>', page, re.S):
                    offered |= {action} if re.search("<button(?! disabled)", body) else set()
    barred = [
        s.path for s in SCREENS if s.method == "POST" and s.role and ROLES.index(s.role) > ROLES.index(role)
    ]
    assert not [
        path for path in offered for each in barred if re.fullmatch(re.sub("{.*?}", "[^/]+", each), path)
    ]
    assert offered == {"/sign-out"} if role == "viewer" else "/runs" in offered


def test_nonsense_in_an_address_or_form_is_never_a_server_error(sign_in, ids):
    me = sign_in()
    for junk in ("%00", "9" * 30, "%ED%A0%80", "-1"):
        for screen in SCREENS:
            for name in re.findall("{(.*?)}", screen.path) or [""]:
                values = ids | OTHERS
                path = screen.path.format(**values | {name: junk})
                path += "?" + "&".join(f"{key}={junk}" for key in ("page", "before", "q", "finding", "done"))
                data = {"csrf": me.csrf, "shown": junk, "drop": junk} if screen.method == "POST" else None
                if screen.path not in ("/sign-out", "/runs") and (name or junk == "%00"):
                    assert me.http.request(screen.method, path, data=data).status_code < 500, path


def test_a_mistyped_address_gets_a_page_in_a_browser_and_json_elsewhere(server):
    lost = server.client().get(f"{server.url}//x.invalid/", headers={"Accept": "text/html"})
    assert lost.status_code == 404 and "There is no such page" in words(lost) and 'href="//' not in lost.text
    assert server.client().get("/nowhere").json()["code"] == "not_found"


def test_the_cookie_is_new_at_sign_in_hidden_from_scripts_and_secure_over_https(server, tenant):
    me = Forms(server)
    planted = me.http.cookies["duegraph"]
    cookie = me.post("/sign-in", credential=server.key(tenant)).history[0].headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and planted not in cookie
    cookie = server.client().get("/sign-in", headers={"X-Forwarded-Proto": "https"}).headers["set-cookie"]
    assert cookie.startswith("__Host-") and "Secure" in cookie


def test_a_wrong_key_is_refused_and_not_shown_again(server):
    refused = Forms(server).post("/sign-in?lang=ja", credential="dg_wrong")
    assert (
        refused.status_code == 401 and "正しくありません" in refused.text and "dg_wrong" not in refused.text
    )


@pytest.mark.parametrize(
    ("onward", "reached"),
    [
        ("/audit?before=x", "/audit?before=x"),
        ("//x.invalid", "/"),
        ("/\\x.invalid", "/"),
        ("https://x.invalid", "/"),
    ],
)
def test_signing_in_leads_back_only_to_our_own_screens(server, tenant, onward, reached):
    me = Forms(server)
    data = {"csrf": me.csrf, "credential": server.key(tenant)}
    assert me.http.post("/sign-in", params={"next": onward}, data=data).headers["location"] == reached


def test_a_session_ends_with_its_key_at_sign_out_and_with_age(server, tenant, sign_in):
    keys = Keys(server.company(tenant))
    key, secret = keys.create("viewer")
    revoked, leaving, old = Forms(server, secret), sign_in(), sign_in()
    keys.revoke(key.id)
    assert revoked.get("/").url.path == "/sign-in"
    leaving.post("/sign-out")  # the browser keeps the cookie, so it is the server that has forgotten it
    assert leaving.get("/").url.path == "/sign-in"
    assert old.get("/").url.path == "/"
    with server.database.write() as connection:
        connection.execute(sessions.update().where(sessions.c.company == tenant).values(expires_at=now()))
    assert old.get("/").url.path == "/sign-in"


def test_a_session_ends_with_the_hosts_token(server, tenant):
    me = Forms(server)
    # Longer than a cookie can be, and with 5 seconds left of the 30 allowed for clocks that differ.
    credential = token(tenant, sub="u7", iat=time.time() - 60, exp=time.time() - 25, padding="x" * 6000)
    assert f"{tenant} u7 · Preparer" in words(me.post("/sign-in", credential=credential))
    assert eventually(lambda: me.get("/").url.path == "/sign-in")


def test_a_link_signs_in_once_and_no_secret_is_stored_or_logged(server, tenant):
    key = server.key(tenant)
    path = sign_in_link(server.company(tenant), key)
    secret, first, second = path.rpartition("/")[2], Forms(server), Forms(server)
    assert server.client().get("/", headers={"Cookie": f"duegraph={secret}"}).status_code == 303
    assert first.get(path).url.path == "/"
    assert "has been used" in second.get(path).text
    assert first.get(path).url.path == "/"
    with server.database.read() as connection:
        kept = str(connection.execute(sessions.select()).all()) + server.log_path.read_text()
    assert not [each for each in (key, secret, first.http.cookies["duegraph"]) if each in kept]


def test_a_session_and_dropped_files_follow_the_user_to_another_server(tmp_path, postgres_url):
    with (
        serving(tmp_path, database_url=postgres_url) as one,
        serving(tmp_path, database_url=postgres_url) as two,
    ):
        me = Forms(one, one.key())
        preview = me.drop(invoices="number,customer,due_date,amount,currency\nA-1,Acme,2020-01-31,12.50,USD")
        me.http.base_url = two.url
        me.post(link(preview, r"[^\"]*/import"))
        assert "USD 12.50" in words(me.get(f"{me.review()}/invoices?q=%00a&page=9")) + words(me.get("/"))


def test_the_companys_limits_hold_on_the_page(server, tenant, sign_in):
    limits = CompanyLimits(server.company(tenant), default_limits())
    limits.change({"upload_bytes": 2000, "requests_per_minute": 8})
    me = sign_in()
    assert me.drop(invoices="x" * 3000).status_code == 413
    upload = me.http.build_request("POST", "/books", data={"csrf": me.csrf}, files={"files": b"x" * 3000})
    undeclared = {
        "content": iter([upload.read()]),
        "headers": {"Content-Type": upload.headers["Content-Type"]},
    }
    assert me.http.post("/books", **undeclared).status_code == 413
    assert me.http.post("/sign-in", **undeclared | {"content": upload.read()}).status_code == 422
    refused = next(page for page in (me.get("/") for _ in range(20)) if page.status_code != 200)
    assert refused.status_code == 429 and "8 requests a minute" in words(refused)
