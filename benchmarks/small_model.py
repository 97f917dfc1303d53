"""The demo's review with a real, very small model as the judge. However it answers, the totals must hold.

Needs `pip install torch transformers langchain-huggingface`, and downloads the model once.
Run: python benchmarks/small_model.py [HUGGING_FACE_MODEL]
"""

import os
import sys
import tempfile
import time
from collections import Counter

from duegraph import Client
from duegraph.storage.meter import calls_of
from duegraph.storage.replies import reply_to
from langchain_huggingface import ChatHuggingFace, HuggingFacePipeline

DEFAULT = "HuggingFaceTB/SmolLM2-135M-Instruct"


def amounts(report):
    names = ("currency", "count", "overdue", "not_due", "unapplied", "buckets")
    return [[total[name] for name in names] for total in report["totals"]]


def main(name):
    os.environ.setdefault("DUEGRAPH_MODEL_TIMEOUT", "900")
    options = {"max_new_tokens": 96, "do_sample": False, "return_full_text": False}
    pipeline = HuggingFacePipeline.from_model_id(name, "text-generation", pipeline_kwargs=options)
    with tempfile.TemporaryDirectory() as folder:
        url = f"sqlite:///{folder}/duegraph.db"
        with Client(url, today="2026-09-30") as client:
            expected = amounts(client.run(demo=True).report)
        with Client(url, today="2026-09-30", model=ChatHuggingFace(llm=pipeline)) as client:
            started = time.perf_counter()
            result = client.run(demo=True)
            if result.status == "needs_input":
                result = client.resume(result.run_id, "later")
            seconds = time.perf_counter() - started
            calls = calls_of(client.company, result.run_id)
            for call in calls:
                print(f"{call.purpose}: {reply_to(client.company, call.id)!r}", file=sys.stderr)
            right = amounts(result.report) == expected
            findings = Counter(row["decided_by"] for row in result.report["invoices"])
            unjudged = sum(n.count for n in result.report.data.summary.notices if "unjudged" in n.kind)
    print("| Model | Status | Totals as with no model | Calls | Verdicts accepted | Unjudged | Seconds |")
    print("|---|---|---|---|--:|--:|--:|")
    outcomes = ", ".join(f"{call.purpose}: {call.outcome}" for call in calls)
    cells = (
        name,
        result.status,
        "yes" if right else "NO",
        outcomes,
        findings["model"],
        unjudged,
        round(seconds),
    )
    print(f"| {' | '.join(map(str, cells))} |")
    return right


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1] if sys.argv[1:] else DEFAULT))
