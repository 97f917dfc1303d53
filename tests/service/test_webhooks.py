"""Addresses are tried on a fake resolver and a fake transport. The one real receiver is on loopback."""

import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx2
import pytest
from duegraph.errors import InputError
from duegraph.service import webhooks
from duegraph.storage import webhooks as stored
from duegraph.storage.runs import Runs
from duegraph.storage.tables import now
from duegraph.storage.webhooks import Deliveries, Webhooks
from serving import eventually
from standardwebhooks.webhooks import Webhook

PUBLIC = "93.184.216.34"
PRIVATE = """127.0.0.1 10.0.0.7 172.16.0.1 192.168.1.1 169.254.10.10 100.64.0.1 0.0.0.0 224.0.0.1 240.0.0.1
:: ::1 fc00::1 fe80::1 fec0::1 ff0e::1 ::ffff:10.0.0.7 ::10.0.0.7 64:ff9b::a00:7 2002:a00:7::1""".split()  # noqa: SIM905


@pytest.fixture
def addresses(monkeypatch):
    found = [PUBLIC]
    monkeypatch.setattr(webhooks, "resolve", lambda host: list(found))
    return found


@pytest.mark.parametrize("address", PRIVATE)
def test_a_host_with_any_private_address_is_refused(addresses, address):
    addresses.append(address)
    with pytest.raises(InputError, match="not public"):
        webhooks.Sender().target("https://example.com/hook")


@pytest.mark.parametrize(
    "url",
    ["http://example.com/", "file:///x", "https://u:p@example.com/", "https://", "https://a:99999/", "x"],
)
def test_only_plain_https_urls_are_taken(addresses, url):
    with pytest.raises(InputError, match="URL"):
        webhooks.Sender().target(url)


class Outlet:
    """A company with one webhook and one stopped run, and a transport that goes nowhere."""

    def __init__(self, company):
        self.company, self.requests, self.reply = company, [], httpx2.Response(200)
        self.hook = Webhooks(company).add("https://example.com:8443/hook?a=1", "u")
        self.store = Deliveries(company.database)
        self.stop_a_run()

    def stop_a_run(self):
        Runs(self.company).cancel(Runs(self.company).start({}, "", None, "u").id, "u")

    def send(self):
        def receive(request):
            self.requests.append(request)
            return self.reply

        self.store.collect()
        for id, _ in self.store.due(20):
            webhooks.Sender(transport=httpx2.MockTransport(receive)).attempt(self.company.database, id)
        return Webhooks(self.company).deliveries(self.hook.id, 10)[0]


@pytest.fixture
def outlet(company, addresses):
    return Outlet(company)


def test_the_connection_goes_to_the_address_that_was_checked(outlet):
    assert outlet.send().status == "delivered"
    (request,) = outlet.requests
    assert str(request.url) == f"https://{PUBLIC}:8443/hook?a=1"
    assert (request.headers["host"], request.extensions["sni_hostname"]) == (
        "example.com:8443",
        "example.com",
    )


def test_a_name_that_turns_private_later_is_sent_nothing(outlet, addresses):
    addresses[:] = ["10.0.0.7"]
    assert "not public" in outlet.send().last_result
    assert outlet.requests == []


def test_a_redirect_is_a_failure_and_is_not_followed(outlet):
    outlet.reply = httpx2.Response(307, headers={"Location": "https://intranet.test/"})
    delivery = outlet.send()
    assert (delivery.status, delivery.last_result, len(outlet.requests)) == ("pending", "HTTP 307", 1)


def test_a_message_is_retried_under_one_id_and_then_given_up(outlet, monkeypatch):
    outlet.reply = httpx2.Response(500)
    assert outlet.send().attempts == outlet.send().attempts == 1
    monkeypatch.setattr(stored, "now", lambda: now() + timedelta(days=2))
    for _ in range(12):
        delivery = outlet.send()
    assert (delivery.status, len(outlet.requests)) == ("failed", 9)
    assert {request.headers["webhook-id"] for request in outlet.requests} == {delivery.id}


def test_a_message_whose_worker_died_is_sent_by_another(outlet):
    outlet.store.collect()
    assert outlet.store.claim(outlet.store.due(1)[0][0], timedelta(0))
    assert outlet.send().status == "delivered"


def test_a_new_webhook_hears_only_of_later_runs_and_only_its_companys(outlet, company):
    late = Webhooks(company).add("https://example.com/late", "u")
    Webhooks(type(company)(company.database, "other")).add("https://example.com/other", "u")
    outlet.stop_a_run()
    outlet.send()
    assert sorted(request.url.path for request in outlet.requests) == ["/hook", "/hook", "/late"]
    assert len(Webhooks(company).deliveries(late.id, 10)) == 1


def test_a_receiver_can_verify_that_a_run_was_saved(api, tenant):
    received = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append((self.rfile.read(int(self.headers["content-length"])), dict(self.headers)))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as receiver:
        threading.Thread(target=receiver.serve_forever, args=(0.01,), daemon=True).start()
        assert api.post("/v1/webhooks", json={"url": "https://intranet.test/"}).status_code == 422
        hook = api.post("/v1/webhooks", json={"url": f"http://hooks.test:{receiver.server_port}/"}).json()
        run = api.post("/v1/runs").json()
        path = f"/v1/webhooks/{hook['id']}/deliveries"
        eventually(lambda: [row for row in api.get(path).json()["items"] if row["status"] == "delivered"])
        receiver.shutdown()
    ((body, headers),) = received
    message = Webhook(hook["secret"]).verify(body, headers)
    assert message["type"] == "run.saved"
    assert message["data"] == {
        "company": tenant,
        "run_id": run["run_id"],
        "status": "saved",
        "report_id": run["report"]["id"],
    }
    assert hook["secret"] not in api.get("/v1/webhooks").text
