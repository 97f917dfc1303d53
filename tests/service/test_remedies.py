"""A refusal names a next step that its reader can take."""

import pytest
from browsing import Forms, words

BARE = "number,customer,due_date,amount\n"


@pytest.mark.parametrize(
    ("text", "fields", "said"),
    [
        (f"{BARE}A,Zeta,2026-08-31,5", {}, "with `currency`, such as currency=USD."),
        (f"{BARE}A,Zeta,04/09/2026,5", {"currency": "USD"}, "date_order=dmy (2026-09-04)"),
        ("number,customer,Pay us by,amount\nA,Zeta,2026-08-31,5", {}, "map=due_date=HEADER, or check `kind`"),
    ],
)
def test_an_uploads_remedy_is_a_field(server, tenant, text, fields, said):
    def refusal(language):
        files, headers = {"files": ("invoices.csv", text)}, {"Accept-Language": language}
        return server.api(tenant).post("/v1/imports", files=files, data=fields, headers=headers).json()

    assert said in refusal("en")["error"]
    assert "--" not in refusal("en")["error"] + refusal("ja")["error"]


@pytest.mark.parametrize(
    ("language", "said"), [("en", "Import them first."), ("ja", "先に取り込んでください。")]
)
def test_a_review_with_no_books_names_no_command(server, tenant, language, said):
    api = server.api(tenant)
    run = api.post("/v1/runs?wait=60", json={"language": language}).json()
    assert run["error"].endswith(said)
    assert api.get("/v1/invoices", headers={"Accept-Language": language}).json()["error"].endswith(said)
    assert said in words(Forms(server, server.key(tenant)).get(f"/runs/{run['run_id']}"))

    api.post(
        "/v1/imports",
        files={"files": ("invoices.csv", f"{BARE}A,Zeta,2026-08-31,$5")},
        data={"currency": "USD"},
    )
    assert api.post(f"/v1/runs/{run['run_id']}/retry?wait=60").json()["status"] == "saved"


def test_a_request_that_cannot_be_read_is_explained(api):
    assert "Content-Type: application/json" in api.post("/v1/runs", data={"request": "x"}).json()["error"]
    cut = api.post("/v1/runs", content='{"request": "x"', headers={"Content-Type": "application/json"})
    assert cut.json()["error"] == "The body is not JSON, at character 15."
    assert "/openapi.json" in api.get("/v1/nothing").json()["error"]
    assert "duegraph" not in api.post("/v1/matches/confirm", json={"matches": ["x"]}).json()["error"]
