"""Tiny books behind a real client, for tests of the judge."""

from collections import defaultdict

from duegraph import Client, Ledger
from duegraph.storage.meter import calls_of
from duegraph.storage.steps import steps_of
from google_stand_in import MODEL

TODAY = "2026-09-30"


def invoice(number, amount, due="08-31", customer="青葉商事", **more):
    row = {"number": number, "customer": customer, "amount": amount, "due_date": f"2026-{due}"}
    return "invoices", row | {"issue_date": "2026-07-01", "currency": "JPY"} | more


def note(text, number=None, on="09-10", **more):
    return "notes", {"text": text, "date": on and f"2026-{on}", "invoice": number} | more


def deposit(payer, amount, on="09-10", **more):
    return "deposits", {"payer": payer, "amount": amount, "date": f"2026-{on}", "currency": "JPY"} | more


def payment(number, amount, on):
    return "payments", {"invoice": number, "amount": amount, "date": f"2026-{on}"}


def noted(count, text="They dispute the quantity."):
    """So many customers, each with one late invoice and one note."""
    pairs = (
        (invoice(f"N-{n}", 1000 + n, customer=f"C{n:04}"), note(f"{text} #{n}", f"N-{n}"))
        for n in range(count)
    )
    return [row for pair in pairs for row in pair]


class Books(Ledger):
    def __init__(self, rows):
        self.rows = defaultdict(list)
        self.add(*rows)

    def add(self, *rows):
        for kind, row in rows:
            self.rows[kind].append(row)

    def search(self, company, since):
        return {kind: rows for kind, rows in self.rows.items() if kind != "notes"}

    def read_detail(self, company, invoices):
        return {"notes": self.rows["notes"]}


def client_of(*rows, model=MODEL, today=TODAY, url=None, **options):
    return Client(url, ledger=Books(rows), model=model, today=today, **options)


def books_of(client):
    return client.engine.resources.ledger


def findings(result):
    assert result.status == "saved", result
    return {line.number: line.finding for line in result.report.data.invoices}


def unjudged(result):
    notices = result.report.data.summary.notices
    return {n.kind.removeprefix("unjudged_"): n.count for n in notices if n.kind.startswith("unjudged_")}


def amounts(result):
    report = result.report.data
    totals = [
        (t.currency, t.count, t.overdue, t.not_due, t.unapplied, t.buckets) for t in report.summary.totals
    ]
    return totals, [(line.key, line.outstanding, line.days_overdue) for line in report.invoices]


def outcomes(client, result):
    return [call.outcome for call in calls_of(client.company, result.run_id)]


def reasons(client, result, node="judge"):
    return [step.why for step in steps_of(client.company, result.run_id) if step.node == node]


def in_turn(*replies):
    """A stand-in's reply function that gives each of these, then the last again."""
    left = list(replies)
    return lambda prompt: left.pop(0) if left[1:] else left[0]
