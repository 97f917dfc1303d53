"""A run's steps say why, in both languages."""

import re
from importlib.resources import files

import pytest
from browsing import words
from duegraph.language.page_words import REASONS
from duegraph.service.page.reasons import reason_in_words
from duegraph.storage.steps import steps_of


def test_every_step_from_the_request_to_sending_has_its_reason_in_japanese(books, sign_in, inbox):
    run_id = books.run("ふわっと期限超過を確認して", remind=True).run_id
    for answer in ("ignore", "perhaps", "approve"):
        books.resume(run_id, answer)
    done = [step for step in steps_of(books.company, run_id) if step.outcome == "done"]
    assert done[-1].node == "deliver"
    assert [c for step in done for c in step.why.split("; ") if not reason_in_words(c, "ja")] == []
    assert "下書きを保存し、督促の準備に進みます。" in words(sign_in().get(f"/runs/{run_id}?lang=ja"))


def test_a_count_of_one_is_singular(books):
    largest = max((row["outstanding"] for row in books.run().report["invoices"]), key=float)
    run_id = books.run(scope={"min_amount": largest}).run_id
    [why] = [step.why for step in steps_of(books.company, run_id) if step.node == "compute"]
    assert (why, reason_in_words(why, "ja")) == ("1 invoice is overdue", "期限超過は1件です。")


def test_the_judges_counts_are_kept():
    why = "concluded; 1,200 answered by our own judge (Managed Agents: failed); 1 answered by a person"
    said = "検討を終えました。1,200件はAIモデルが判断しました。1件は担当者が判断しました。"
    assert reason_in_words(why, "ja") == said


@pytest.mark.parametrize("english", REASONS)
def test_a_translated_reason_is_still_one_that_a_node_gives(english):
    nodes = [file for file in files("duegraph.nodes").iterdir() if file.name.endswith(".py")]
    source = "".join(file.read_text(encoding="utf-8") for file in nodes)
    assert [part for part in re.split(r" ?\{\} ?|: |, ", english) if part not in source] == []
