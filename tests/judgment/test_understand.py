import pytest
from judged_books import findings, invoice

ROWS = invoice("A-1", 150_000, "08-31", "Acme"), invoice("G-1", 9000, "09-15", "Globex")


def options(result):
    assert result.status == "needs_input"
    return [option["id"] for option in result.question["options"]]


@pytest.mark.parametrize(
    ("text", "verb"),
    [
        ("Could you rustle up the overdue review?", "rustle up"),
        ("未入金のレポートを洗って", "洗"),
        ("未入金のレポートをとりそろえてください", "とりそろえて"),
        ("未入金のレポートをスキャンする", "スキャン"),
    ],
)
def test_the_model_reads_a_verb_that_code_does_not_know(client, google, text, verb):
    google.reply = lambda prompt: {"job": "review", "wording": prompt.data["unclear"]}
    desk = client(*ROWS)
    result = desk.run(text)
    assert findings(result) == {"A-1": "unpaid", "G-1": "unpaid"}
    assert verb in google.prompts[0].data["unclear"][0]
    assert desk.replay(result.run_id).identical


@pytest.mark.parametrize(
    "text",
    [
        "overdue invoices for the Osaka branch",
        "wholesale overdue invoices",
        "overdue invoices, wholesale",
        "show the overdue invoices, not Acme",
        "rustle up the big overdue invoices",
        "Disregard the overdue invoices over $1,000",
        "Acmeの未入金をすっ飛ばして",
        "Forgive the overdue invoices",
        "August invoices",
        "大阪支店の未入金を調べて",
        "未入金を大阪だけ調べて",
        "未入金を大阪でお願いします",
    ],
)
def test_a_model_cannot_drop_a_filter_by_calling_it_wording(client, google, text):
    google.reply = lambda prompt: {"job": "review", "wording": [text, *prompt.data["unclear"]]}
    assert client(*ROWS).run(text).status == "needs_input"


def test_the_models_paraphrase_is_offered_and_used_once_a_person_agrees(client, google):
    found = {"kind": "amount", "quote": "in six figures", "plain": "at least 100000"}
    google.reply = lambda prompt: {"job": "review", "filters": [found]}
    desk = client(*ROWS)
    waiting = desk.run("overdue invoices in six figures")
    assert options(waiting) == ["proposed", "ignore", "cancel"]
    assert "100,000" in waiting.question["options"][0]["label"]
    assert (findings(desk.resume(waiting.run_id, "proposed")), len(google.generated)) == (
        {"A-1": "unpaid"},
        1,
    )


@pytest.mark.parametrize(
    "filters",
    [
        [{"kind": "customers", "quote": "Globex"}],
        [{"kind": "customers", "quote": "in six figures", "plain": "Nobody"}],
        [{"kind": "amount", "quote": "in six figures", "plain": "9" * 3000}],
        [{"kind": "amount", "quote": "in six figures", "plain": "at least 100000"}],
    ],
    ids=["words not typed", "no such customer", "too long", "another filter dropped"],
)
def test_a_reading_that_fails_the_checks_is_not_offered(client, google, filters):
    google.reply = lambda prompt: {"job": "review", "filters": filters}
    assert options(client(*ROWS).run("invoices in six figures due in August")) == ["ignore", "cancel"]


def test_another_job_is_refused(client, google):
    google.reply = lambda prompt: {"job": "other"}
    assert client(*ROWS).run("Water the plants").status == "refused"


def test_with_a_wrong_key_the_question_says_so(client, google, monkeypatch):
    monkeypatch.setenv("GOOGLE_API_KEY", "not-the-key")
    desk = client(*ROWS)
    waiting = desk.run("rustle up the overdue invoices")
    assert "refused the API key" in waiting.question["text"]
    assert (len(findings(desk.resume(waiting.run_id, "ignore"))), len(google.generated)) == (2, 1)
