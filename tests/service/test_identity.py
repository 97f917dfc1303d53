import json
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from duegraph.service.core import Service
from duegraph.service.identity import permitted
from duegraph.service.problems import UnauthenticatedError
from duegraph.storage.keys import Keys, api_keys
from serving import token

AMBIGUOUS = {"scope": {"customers": ["Aoba"]}}


def test_only_a_keys_hash_is_stored(company):
    _, secret = Keys(company).create("viewer")
    with company.database.read() as connection:
        assert secret[4:] not in str(connection.execute(api_keys.select()).all())


def test_a_revoked_key_stops_at_once_and_so_does_its_waiting_run(server, tenant, api):
    key, secret = Keys(server.company(tenant)).create("preparer")
    leaver = server.client(secret)
    run = leaver.post("/v1/runs", json=AMBIGUOUS).json()["run_id"]
    Keys(server.company(tenant)).revoke(key.id)
    assert leaver.get("/v1/me").status_code == 401
    resumed = api.post(f"/v1/runs/{run}/answer", json={"answer": "all"}).json()
    assert (resumed["status"], "no longer allowed" in resumed["error"]) == ("refused", True)
    assert api.get("/v1/reports").json()["items"] == []


def test_a_hosts_token_gives_the_company_user_and_role(server):
    me = server.client(token(42, "viewer", "auth0|7")).get("/v1/me").json()
    assert me == {"company": "42", "user": "jwt:auth0|7", "role": "viewer"}


@pytest.mark.parametrize(
    "change",
    [
        {"exp": 1},
        {"exp": None},
        {"iat": None},
        {"iat": 10**12},
        {"aud": "billing"},
        {"aud": None},
        {"sub": None},
        {"sub": "a\0"},
        {"role": "admin"},
        {"role": ["approver"]},
        {"company": None},
        {"company": "two words"},
        {"company": ["acme"]},
        {"key": None, "algorithm": "none"},
    ],
    ids=str,
)
def test_a_token_that_is_not_complete_and_current_is_refused(server, change):
    response = server.client(token(**{"company": "acme"} | change)).get("/v1/me")
    assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")


def test_a_waiting_run_follows_its_users_newest_token(server, tenant, api):
    old = server.client(token(tenant, "preparer"))
    run = f"/v1/runs/{old.post('/v1/runs', json=AMBIGUOUS).json()['run_id']}"
    server.client(token(tenant, "viewer")).get("/v1/me").raise_for_status()
    old.get("/v1/me").raise_for_status()  # the older token does not win the role back
    assert api.post(f"{run}/answer", json={"answer": "all"}).json()["status"] == "refused"
    assert server.client(token(tenant, "preparer")).post(f"{run}/retry").json()["status"] == "saved"


def test_revoking_a_user_voids_their_tokens_until_the_host_issues_another(server, tenant, api):
    old = server.client(token(tenant, "approver"))
    old.get("/v1/me").raise_for_status()
    assert permitted(server.company(tenant), "jwt:u1", "approve")
    api.delete("/v1/users/u1").raise_for_status()
    assert old.get("/v1/me").status_code == 401
    assert not permitted(server.company(tenant), "jwt:u1", "run")
    assert server.client(token(tenant)).get("/v1/me").status_code == 200
    assert old.get("/v1/me").status_code == 401


def test_with_no_jwt_setting_no_token_is_taken():
    with closing(Service()) as service, pytest.raises(UnauthenticatedError):
        service.authenticate(token("acme"))


def test_a_public_key_takes_only_its_own_issuers_signatures(monkeypatch):
    private = ec.generate_private_key(ec.SECP256R1())
    pem = private.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()
    monkeypatch.setenv("DUEGRAPH_JWT_PUBLIC_KEY", pem)
    monkeypatch.setenv("DUEGRAPH_JWT_ISSUER", "billing")
    signed = {"key": private, "algorithm": "ES256"}
    with closing(Service()) as service:
        assert service.authenticate(token("acme", iss="billing", **signed)).company.id == "acme"
        for bad in (token("acme", iss="other", **signed), token("acme", iss="billing")):
            with pytest.raises(UnauthenticatedError):
                service.authenticate(bad)


def test_keys_are_fetched_from_the_hosts_key_set(monkeypatch):
    private = ec.generate_private_key(ec.SECP256R1())
    published = jwt.algorithms.ECAlgorithm.to_jwk(private.public_key(), as_dict=True) | {"kid": "k1"}
    fetches = []

    class KeySet(BaseHTTPRequestHandler):
        def do_GET(self):
            fetches.append(time.time())
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"keys": [published]}).encode())

    with HTTPServer(("127.0.0.1", 0), KeySet) as host:
        threading.Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("DUEGRAPH_JWT_JWKS_URL", f"http://127.0.0.1:{host.server_port}/jwks")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        with closing(Service()) as service:
            good = token("acme", key=private, algorithm="ES256", headers={"kid": "k1"})
            assert service.authenticate(good).role == "preparer"
            for kid in "abcde":
                with pytest.raises(UnauthenticatedError):
                    service.authenticate(token("acme", key=private, algorithm="ES256", headers={"kid": kid}))
        host.shutdown()
    assert len(fetches) <= 2  # unknown key ids do not each cost the host a request
