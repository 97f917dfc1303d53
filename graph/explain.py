"""Why one invoice stands in a report as it does, or is not in it."""

from typing import TypedDict

from ..errors import NotFoundError
from ..language.questions import customer_label
from ..language.value_words import pick
from ..nodes.order import state_after
from ..nodes.world import Situation, World
from ..receivables.books import Customer, Invoice
from ..receivables.money import to_text
from ..receivables.policy import Language
from ..receivables.position import Reading
from ..receivables.report import Line, Report
from ..receivables.review import Review, query_for
from ..receivables.scope import Scope
from ..receivables.selection import Terms
from ..storage.drafts import Drafts
from ..storage.runs import Run, Runs
from .desk import Desk
lazy from ..checkpoints.recording import recording_of
lazy from ..language import report_words as words
lazy from ..language import workings_words
lazy from ..receivables.workings import Part, Workings, position_of, workings


class MovementRow(TypedDict):
    term: str
    text: str
    date: str | None
    amount: str
    counted: bool
    id: str


class Explanation(TypedDict):
    number: str
    key: str
    customer: str
    currency: str
    as_of: str
    in_report: bool
    rule: str
    rule_text: str
    arithmetic: list[MovementRow]  # ends with the outstanding amount
    outstanding: str
    aging: list[str]
    finding: str | None
    finding_text: str | None
    next_action_text: str | None
    evidence: list[str]
    read_today: bool
    read_today_text: str | None


class Explaining(Desk):
    def explain(
        self, invoice: str, report_id: str | None = None, language: Language | None = None
    ) -> list[Explanation]:
        """One for each document with that number or id. `report_id` may be a run's id too.

        With none, it is the latest report; with no report yet, today's books.
        """
        run, report = self._subject(report_id)
        language = language or (report.language if report else "en")
        review = self._frozen(run, invoice)
        found = workings(review, invoice) if review else []
        if read_today := not (review and found):
            with self.world(run) as world:
                review = _from_today(world, invoice, review.terms if review else None, report)
            found = workings(review, invoice)
        if review is None or not found:
            raise NotFoundError(f"There is no invoice {invoice!r}.", f"請求書 {invoice!r} は見つかりません。")
        note = (workings_words.READ_TODAY if run else workings_words.NO_REPORT) if read_today else None
        keys = {each.key for each in found}
        lines = {line.key: line for line in report.invoices if line.key in keys} if report else {}
        return [
            _explained(each, lines.get(each.key), review, note and pick(note, language), language)
            for each in found
        ]

    def _subject(self, id: str | None) -> tuple[Run | None, Report | None]:
        id = id or next((draft.id for draft in Drafts(self.company).list(limit=1)), None)
        run = Runs(self.company).get(id) if id and id.startswith("run_") else self.run_behind(id)
        return run, Drafts(self.company).report(run.report_id) if run and run.report_id else None

    def _frozen(self, run: Run | None, invoice: str) -> Review | None:
        if run is None or run.pruned:
            return None
        recording = recording_of(self.company, run.id)
        state = state_after(recording.asked, recording.path())
        if "terms" not in state:
            return None
        evidence = recording.open_evidence()
        then, reading = (
            evidence.get(state.get("situation", ""), Situation),
            evidence.get(state.get("reading", ""), Reading),
        )
        return Review(
            position_of(invoice, reading, then.policy, then.today), evidence.get(state["terms"], Terms)
        )


def _from_today(world: World, invoice: str, terms: Terms | None, report: Report | None) -> Review:
    """The whole of its customer's account, however long ago the invoice was settled."""
    scope = terms.scope if terms else report.summary.scope if report else Scope()
    as_of = scope.as_of or world.today
    reading = world.read(query_for(as_of, world.today))
    books, rows = reading.books, world.source.find(invoice)
    for name, id in {(row.customer, row.customer_id) for row in rows if not _holds(books.invoices, row)}:
        account = world.source.account(Customer(name, id))
        paid = {(row.key, row.invoice, row.invoice_id, row.credit) for row in books.payments}
        parts = (row for row in (*account.invoices, *rows) if row.key in {r.key for r in rows})
        for row in parts:
            if row not in books.invoices:
                books.invoices.append(row)
        books.payments += [
            r for r in account.payments if (r.key, r.invoice, r.invoice_id, r.credit) not in paid
        ]
    position = position_of(invoice, reading, world.policy, world.today)
    keys = {customer_label(customer): key for key, customer in position.directory.customers.items()}
    include, exclude = (
        [keys.get(name, name) for name in names] for names in (scope.customers, scope.exclude_customers)
    )
    return Review(position, terms or Terms(as_of, scope, include, exclude))


def _holds(rows: list[Invoice], wanted: Invoice) -> bool:
    return any(row.key == wanted.key and row.type == wanted.type for row in rows)


def _explained(
    found: Workings, line: Line | None, review: Review, note: str | None, language: Language
) -> Explanation:
    row, as_of = found.invoice, review.terms.as_of
    currency = row.currency
    arithmetic: list[MovementRow] = [
        {
            "term": each.term,
            "text": pick(workings_words.TERMS[each.term], language)
            + ("" if each.counted else pick(workings_words.LATER, language)),
            "date": each.date and each.date.isoformat(),
            "amount": to_text(each.amount, currency),
            "counted": each.counted,
            "id": each.id,
        }
        for each in found.movements
    ]
    outstanding = to_text(found.outstanding, currency)
    if arithmetic:
        text = pick(workings_words.OUTSTANDING, language).format(day=words.date_in_words(as_of, language))
        arithmetic.append(
            MovementRow(term="outstanding", text=text, date=None, amount=outstanding, counted=True, id="")
        )
    return {
        "number": row.number,
        "key": found.key,
        "customer": row.customer,
        "currency": currency,
        "as_of": as_of.isoformat(),
        "in_report": line is not None,
        "rule": found.standing,
        "rule_text": pick(workings_words.STANDINGS[found.standing], language),
        "arithmetic": arithmetic,
        "outstanding": outstanding,
        "aging": [_aging(part, currency, language) for part in found.parts if part.due_date],
        "finding": line and line.finding,
        "finding_text": line and words.finding_in_words(line.finding, language),
        "next_action_text": line and words.action_in_words(line.action, language),
        "evidence": [words.evidence_in_words(each, currency, language) for each in line.evidence]
        if line
        else [],
        "read_today": note is not None,
        "read_today_text": note,
    }


def _aging(part: Part, currency: str, language: Language) -> str:
    due = str(part.due_date)
    if part.moved_to != part.due_date:
        due = pick(workings_words.MOVED, language).format(moved=part.moved_to, due=due)
    text = workings_words.LATE if (part.days_late or 0) > 0 else workings_words.DUE
    amount = words.money_in_words(part.outstanding, currency, language)
    return f"{amount}: {pick(text, language).format(due=due, days=part.days_late)}"
