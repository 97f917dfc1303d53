"""The same plain books, as files, in a host's database and behind a Python ledger; and their review."""

import csv
import io
import json
import random
from datetime import date, timedelta
from decimal import Decimal

import sqlalchemy as sa
from duegraph.ledger.batch import ReadOptions, Upload
from duegraph.ledger.custom import Ledger
from duegraph.ledger.importing import import_files
from duegraph.ledger.mapping import open_mapping
from duegraph.ledger.stored import StoredLedger
from duegraph.receivables.books import Query
from duegraph.receivables.compute import compute
from duegraph.receivables.facts import examine
from duegraph.receivables.findings import Verdicts
from duegraph.receivables.memory import Memory
from duegraph.receivables.policy import Policy
from duegraph.receivables.position import Position, Reading
from duegraph.receivables.review import Review, query_for
from duegraph.receivables.scope import Scope
from duegraph.receivables.selection import Terms

TODAY = date(2026, 9, 30)
EVERYTHING = Query(date.min, undated=True)


def report_from(source, as_of=TODAY, today=TODAY, *, query=None):
    query = query or query_for(as_of, today)
    position = Position(Reading(query, source.search(query), Memory()), Policy(), today)
    review = Review(position, Terms(as_of, Scope(as_of=as_of), undated="paid" if as_of < today else None))
    details = source.read_detail([item.part for item in review.candidates])
    return compute(review, examine(review, details, {i.account.key for i in review.candidates}), Verdicts())


def upload(name, text):
    return Upload(name, "\n".join(line.strip() for line in text.strip().splitlines()).encode())


def take(company, *texts, today=TODAY, kind=None, columns=None, **options):
    """Import CSV texts, in yen."""
    files = [upload(f"file{at}.csv", text) for at, text in enumerate(texts, 1)]
    how = ReadOptions(kind=kind, currency="JPY", columns=columns or {})
    return import_files(company, files, how, today=today, **options)


def stored(company):
    return StoredLedger(company).search(EVERYTHING)


def overdue(source, as_of=TODAY, today=None):
    """Number: outstanding, in major units."""
    source = source if hasattr(source, "search") else StoredLedger(source)
    lines = report_from(source, as_of, today or max(as_of, TODAY)).invoices
    return {line.number: Decimal(line.outstanding) / 10_000 for line in lines}


def names_in(rows):
    return list(dict.fromkeys(name for row in rows for name in row))


def as_files(books):
    files = []
    for kind, rows in books.items():
        if rows:
            text = io.StringIO()
            writer = csv.DictWriter(text, names_in(rows))
            writer.writeheader()
            writer.writerows(rows)
            files.append(Upload(f"{kind}.csv", text.getvalue().encode()))
    return files


class InMemory(Ledger):
    def __init__(self, **companies):
        self.companies = companies

    def search(self, company, since):
        return {kind: rows for kind, rows in self.companies.get(company, {}).items() if kind != "notes"}

    def read_detail(self, company, invoices):
        return {"notes": self.companies[company].get("notes", [])}


def write_mapping(folder, url, **selects):
    path = folder / "map.toml"
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in selects.items())
    path.write_text("\n".join(["[ledger]", f'url = "{url}"', *lines]), encoding="utf-8")
    return path


def execute(url, *statements):
    engine = sa.create_engine(url, poolclass=sa.NullPool)
    with engine.begin() as connection:
        for statement in statements:
            connection.execution_options(no_parameters=True).exec_driver_sql(statement)


def in_host(url, folder, **companies):
    """A mapping onto one table a kind, in the engine's default collation, that all the companies share."""
    engine, metadata, selects = sa.create_engine(url, poolclass=sa.NullPool), sa.MetaData(), {}
    with engine.begin() as connection:
        for kind in names_in(companies.values()):
            rows = [{"company": id, **row} for id, books in companies.items() for row in books.get(kind, ())]
            if not rows:
                continue
            columns = [sa.Column(name, _type_of(name, rows)) for name in names_in(rows)]
            table = sa.Table(f"host_{kind}", metadata, *columns)
            table.drop(connection, checkfirst=True)
            table.create(connection)
            connection.execute(table.insert(), [{c.name: row.get(c.name) for c in columns} for row in rows])
            selects[kind] = f"SELECT * FROM {table.name}"
    return open_mapping(write_mapping(folder, url, **selects))


def _type_of(name, rows):
    if name.endswith("date"):
        return sa.Date
    if name in ("amount", "paid", "balance", "tax", "carried_forward"):
        return sa.Numeric(18, 4, asdecimal=False)
    return sa.Integer if any(isinstance(row.get(name), int) for row in rows) else sa.String(100)


def awkward_books(seed, size=40):
    """Mostly settled invoices, with every reason there is for one of them still to matter."""
    dice = random.Random(seed)
    style = _Style(dice)
    books = {kind: [] for kind in ("invoices", "payments", "credits", "deposits", "notes", "customers")}
    for at in range(size):
        invoice = style.invoice(at, books["invoices"])
        parts = [invoice]
        if style.sometimes(0.06):
            later = invoice["due_date"] + timedelta(40)
            parts = [invoice | {"instalment": 1}, invoice | {"instalment": 2, "due_date": later}]
        books["invoices"] += parts
        for kind, row in style.settlement(invoice, sum(part["amount"] for part in parts)):
            books[kind].append(row)
    for name in dice.sample(_NAMES, 2) if style.has_payments else ():
        books["payments"].append({"date": style.day(), "amount": 700, "customer": name})
        books["payments"].append({"date": style.day(), "amount": 900, "invoice": "GONE", "customer": name})
    for invoice in dice.sample(books["invoices"], 3):
        books["notes"].append({"text": "Called them.", "date": style.day(), "invoice": invoice["number"]})
        if style.has_deposits:
            paid = {
                "payer": invoice["customer"],
                "amount": invoice["amount"],
                "currency": invoice["currency"],
            }
            books["deposits"] += [{"date": style.day(90), **paid}] * dice.choice((1, 1, 2))
    books["customers"].append({"name": "Birch", "email": "ap@birch.example"})
    return books


_NAMES = ["Alder", "ALDER", "Birch", "Cedar", "Elm", "Fir"]


class _Style:
    """How one company keeps its books."""

    def __init__(self, dice):
        self.dice = dice
        self.ids = dice.choice([None, int, "inv_{}".format])
        self.has_payments, self.has_deposits = self.sometimes(0.75), self.sometimes(0.25)
        self.has_customer_ids, self.carries = self.sometimes(0.5), self.sometimes(0.2)
        self.states = dice.sample(["status", "paid", "balance", "paid_date"], dice.randint(0, 4))

    def sometimes(self, share):
        return self.dice.random() < share

    def day(self, within=330):
        return TODAY - timedelta(self.dice.randrange(within))

    def invoice(self, at, earlier):
        name, issued = self.dice.choice(_NAMES), self.day()
        row = {
            "number": f"{'a' if at % 2 else 'A'}-{at // 2}",
            "customer": name,
            "currency": "USD" if name == "Elm" else "JPY",
            "amount": self.dice.choice((1000, 2200, 3300)) + (Decimal("0.1") if name == "Elm" else 0),
            "issue_date": issued,
            "due_date": issued + timedelta(30),
        }
        if earlier and self.sometimes(0.08):
            twin = self.dice.choice(earlier)
            row |= {key: twin[key] for key in row if key != "number"}
            row["customer"] = row["customer"].upper() if row["customer"] == "Alder" else row["customer"]
        if self.ids:
            row["id"] = self.ids(at + 1)
            if earlier and self.sometimes(0.05):
                row["number"] = self.dice.choice(earlier)["number"]
        if self.has_customer_ids and self.sometimes(0.9):
            row["customer_id"] = f"c{row['customer'].lower()}"
        if self.sometimes(0.1):
            row |= self.dice.choice([{"type": "quote"}, {"type": "credit"}, {"status": "void"}])
        if self.carries and row["customer"] == "Cedar" and self.sometimes(0.4):
            row["carried_forward"] = 1000
        return row

    def settlement(self, invoice, amount):
        paid = self.dice.choice([amount] * 6 + [0, 0, amount - 500, amount + 100])
        day = min(TODAY, invoice["issue_date"] + timedelta(self.dice.randint(-5, 80)))
        said = {"paid": paid, "balance": amount - paid, "paid_date": day if paid else None}
        short = self.dice.choice(("open", "Partially paid"))
        said["status"] = invoice.get("status", "paid" if paid >= amount else short)
        if amount == invoice["amount"] and self.sometimes(0.8):
            invoice |= {name: said[name] for name in self.states}
        if not (paid and self.has_payments and self.sometimes(0.9)):
            return
        named = {"invoice": invoice["number"]}
        if self.ids and self.sometimes(0.85):
            named = {"invoice_id": invoice["id"]} | (named if self.sometimes(0.3) else {})
        row = {"date": day, "amount": paid, **named}
        other = row | {"date": self.day(), "amount": 400}
        yield from self.dice.choice(
            [[("payments", row)]] * 8
            + [
                [("payments", row | {"amount": paid - 400}), ("payments", other)],
                [("payments", row | {"amount": paid - 400}), ("credits", other | {"amount": -400})],
                [("payments", row | {"amount": paid + 400}), ("credits", other | {"amount": -400})],
                [("payments", row), ("payments", other | {"amount": -400})],
                [("payments", row | {"status": "failed"})],
                [("payments", row | {"currency": "EUR"})],
                [("payments", row), ("payments", row)],
            ]
        )
