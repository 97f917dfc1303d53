"""Going through each candidate's payments, deposits and notes, and settling what rules can settle."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Literal

from msgspec import Struct

from .accounts import Account, Entry, spelling
from .balances import Open
from .books import Details, Invoice, Note, Payment
from .cash import Fund, Match
from .memory import Mark
from .position import debts
from .report import Evidence
from .review import Review
from .shortfalls import shortfall
lazy from .matching import match

Settled = Literal["disputed", "likely_paid", "withholding_tax", "bank_fee"]
Late = dict[str, tuple[Open, ...]]  # by invoice, its parts that have fallen due


class Facts(Struct, omit_defaults=True, gc=False):
    """What is known about one invoice, beyond its balance. A stored format."""

    settled: Settled | None = None  # by a rule, on `evidence`
    evidence: tuple[Evidence, ...] = ()
    payments: tuple[Evidence, ...] = ()
    notes: tuple[Evidence, ...] = ()  # that nobody has judged
    maybe: tuple[Evidence, ...] = ()  # money that only might be for it
    twin: Evidence | None = None
    mark: Mark | None = None
    # What has happened since the as-of date. It bears on the next action only.
    since: Literal["paid", "covered", "withholding_tax", "bank_fee", "unread", "part_paid"] | None = None
    later: tuple[Evidence, ...] = ()


class Findings(Struct):
    """What read_detail hands on. A stored format."""

    read: list[str]  # keys of the invoices whose details were read
    facts: dict[str, Facts]  # only for those with anything to say
    matches: list[Match]  # what a person may confirm, including money that came after the as-of date
    details: Details


def examine(review: Review, details: Details, read: Iterable[str]) -> Findings:
    read = sorted(read)
    wanted = set(read)
    late: Late = {}
    for item in review.candidates:
        if (key := item.account.key) in wanted:
            late[key] = (*late[key], item) if key in late else (item,)
    facts: dict[str, Facts] = defaultdict(Facts)
    # Weakest first: a later step overrules an earlier one.
    _add_twins(review, late, details.twins, facts)
    _add_notes(review, late, details.notes, facts)
    _add_payments(review, late, facts)
    matches = _add_matches(review, late, facts)
    _add_disputes(late, facts)
    return Findings(read, dict(facts), matches, details)


def _add_twins(review: Review, late: Late, settled: list[Invoice], facts: dict[str, Facts]) -> None:
    directory = review.position.directory
    rows = [
        (directory.key(row.customer, row.customer_id), row)
        for row in settled
        if row.type == "invoice" and row.status in ("open", "paid")
    ]
    # Nearly every invoice is alone in its customer and amount, and one number made of both shows it quickly.
    accounts = review.position.accounts
    marks = Counter([hash(account.customer) ^ part.amount for account in accounts for part in account.parts])
    marks.update(hash(customer) ^ row.amount for customer, row in rows)
    if not (repeated := {mark for mark, count in marks.items() if count > 1}):
        return
    rows[:0] = [
        (account.customer, part)
        for account in accounts
        for part in account.parts
        if hash(account.customer) ^ part.amount in repeated and not account.credit
    ]
    first: dict[object, Invoice] = {}
    alike: dict[object, list[Invoice]] = {}
    for customer, row in rows:
        look = _look(customer, row)
        if first.setdefault(look, row) is not row:
            alike.setdefault(look, [first[look]]).append(row)
    for group in alike.values():
        group.sort(key=lambda row: row.key)
    for key, items in late.items() if alike else ():
        customer, row = items[0].account.customer, items[0].part
        if hash(customer) ^ row.amount not in repeated:
            continue
        group = alike.get(_look(customer, row), ())
        if twin := next((other for other in group if other.key != row.key), None):
            facts[key].twin = Evidence("invoice", twin.key, twin.issue_date, twin.amount, twin.number)


def _look(customer: str, row: Invoice) -> object:
    return customer, row.amount, row.due_date, row.issue_date, row.currency


def _add_notes(review: Review, late: Late, notes: list[Note], facts: dict[str, Facts]) -> None:
    position = review.position
    for mark in position.memory.marks:
        if mark.invoice in late:
            facts[mark.invoice].mark = mark
    if not notes:
        return
    accounts: dict[tuple[str, str], list[Account]] = defaultdict(list)
    for items in late.values():
        account = items[0].account
        for reference in {("invoice", account.invoice.key), ("invoice", account.invoice.number)}:
            accounts[reference].append(account)
        accounts["customer", account.customer].append(account)

    @cache
    def by_spelling() -> dict[str, list[Account]]:
        spelt: dict[str, list[Account]] = defaultdict(list)
        for items in late.values():
            spelt[spelling(items[0].account.invoice.number)].append(items[0].account)
        return spelt

    for note in sorted(notes, key=lambda note: (note.date or dt.date.min, note.key)):
        customer = position.directory.mentioned(note.customer, note.customer_id)
        owners = [customer, *position.directory.namesakes(customer)]
        if reference := note.invoice_id or note.invoice:
            found = accounts.get(("invoice", reference)) or [
                account
                for account in accounts.get(("invoice", note.invoice or ""), ())
                if not account.invoice.id
            ]
            if not found and not note.invoice_id:
                found = by_spelling().get(spelling(reference), [])
            if len(found) > 1:
                found = [account for account in found if account.customer in owners] or found
        else:  # a note on the customer cannot be about an invoice that did not exist yet
            theirs = (account for owner in owners for account in accounts.get(("customer", owner), ()))
            found = [a for a in theirs if (a.invoice.issue_date or dt.date.min) <= (note.date or dt.date.max)]
        evidence = Evidence("note", note.key, note.date, None, note.text)
        for account in found:
            known = facts[account.key]
            if known.mark and note.key in known.mark.seen:
                continue
            if note.date and note.date > review.terms.as_of:
                known.since, known.later = "unread", (*known.later, evidence)
            else:
                known.notes += (evidence,)


def _add_payments(review: Review, late: Late, facts: dict[str, Facts]) -> None:
    counts, position = review.balances.counts, review.position
    touched = {
        key: items
        for key, items in late.items()
        if items[0].account.entries or items[0].outstanding != items[0].amount
    }
    # Money on a later invoice may settle this one, where it carries the balance forward.
    moved = position.has_chains or any(not counts(e) for i in touched.values() for e in i[0].account.entries)
    now: dict[tuple[str, int], int] = {}
    if moved:
        now = {(item.account.key, item.part.instalment): item.outstanding for item in position.now.open}
    for key, items in (late if position.has_chains else touched).items():
        entries = items[0].account.entries
        then = sum(item.outstanding for item in items)
        left = sum(now.get((key, item.part.instalment), 0) for item in items) if moved else then
        if key in touched:
            paid = facts[key].payments = tuple(_payment(entry) for entry in entries if counts(entry))
            if kind := _shortfall(review, items, then, paid):
                facts[key].settled, facts[key].evidence = kind, paid
        if left < then:
            known = facts[key]
            later = tuple(_payment(entry) for entry in entries if not counts(entry))
            known.later += later
            known.since = (
                (_shortfall(review, items, left, later) if left else "paid") or known.since or "part_paid"
            )


def _shortfall(
    review: Review, items: tuple[Open, ...], left: int, paid: tuple[Evidence, ...]
) -> Literal["withholding_tax", "bank_fee"] | None:
    """What explains the remainder after a payment. A credit is no payment."""
    item = items[-1]
    if left >= item.amount or (paid and all(evidence.kind == "credit" for evidence in paid)):
        return None
    kind = shortfall(item.amount, item.part.tax, left, item.part.currency, review.position.policy)
    return kind and ("withholding_tax" if kind == "withholding" else "bank_fee")


def _payment(entry: Payment | Entry) -> Evidence:
    credit = isinstance(entry, Payment) and entry.credit
    return Evidence("credit" if credit else "payment", entry.key, entry.date, entry.amount)


def fund_evidence(fund: Fund) -> Evidence:
    return Evidence(fund.kind, fund.key, fund.date, fund.amount, fund.text)


def _add_matches(review: Review, late: Late, facts: dict[str, Facts]) -> list[Match]:
    position, as_of = review.position, review.terms.as_of
    funds = [fund for fund in position.funds(review.balances) if fund.amount > 0]
    funds += [fund for fund in position.doubtful if (fund.date or as_of) <= as_of]
    memory, policy = position.memory, position.policy
    matches = match(debts(review.balances.open), funds, memory, policy, as_of) if funds else []
    covered = _covered(matches, late)
    for key, evidence in _offered(matches, late).items():
        if key in covered:
            facts[key].settled, facts[key].evidence = "likely_paid", evidence
        else:
            facts[key].maybe = evidence

    known = {fund.key for fund in funds}
    funds = [
        fund
        for fund in (*position.funds(position.now), *position.doubtful)
        if fund.amount > 0 and fund.key not in known and (fund.date or as_of) > as_of
    ]
    if funds:
        owed = debts(item for item in position.now.open if item.account.key not in covered)
        later = match(owed, funds, memory, policy, position.today)
        sure = {share.invoice for found in later if found.sure for share in found.shares}
        for key, evidence in _offered(later, late).items():
            facts[key].later += evidence
            if facts[key].since != "paid":
                facts[key].since = "covered" if key in sure else "unread"
        matches += later
    return [found for found in matches if any(share.invoice in late for share in found.shares)]


def _offered(matches: list[Match], late: Late) -> dict[str, tuple[Evidence, ...]]:
    """The money that fits each invoice: only what is sure, where anything is."""
    sure: dict[str, tuple[Evidence, ...]] = {}
    unsure: dict[str, tuple[Evidence, ...]] = {}
    for found in matches:
        into = sure if found.sure else unsure
        for share in found.shares:
            if share.invoice in late:
                into[share.invoice] = (*into.get(share.invoice, ()), fund_evidence(found.fund))
    return unsure | sure


def _covered(matches: list[Match], late: Late) -> set[str]:
    """Invoices that sure matches pay, as far as they have fallen due."""
    paid: dict[str, int] = defaultdict(int)
    for found in matches:
        for share in found.shares if found.sure else ():
            paid[share.invoice] += share.amount + share.short
    return {key for key, amount in paid.items() if amount >= sum(i.outstanding for i in late.get(key, ()))}


def _add_disputes(late: Late, facts: dict[str, Facts]) -> None:
    for key, items in late.items():
        for part in items[0].account.parts:
            if part.disputed:
                facts[key].settled, facts[key].evidence = "disputed", (Evidence("flag", key),)
