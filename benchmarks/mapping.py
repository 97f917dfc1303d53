"""Times a whole review through a mapping, request to saved draft, beside hand-written SQL on the same schema.

    python benchmarks/mapping.py [INVOICES]

The hand-written SQL fetches what the report is made of: each invoice that was open today or at the last
month-end, its payments, payments for no invoice, duplicates, and the dates that the books cover. It writes
no report. "Balances only" is its first query alone. Times are seconds on the clock, the median of five
taken in turn. PostgreSQL and MariaDB are timed too where TEST_POSTGRES_URL and TEST_MARIADB_URL are set.
"""

import gc
import os
import sys
import time
import uuid
from contextlib import contextmanager
from itertools import batched
from pathlib import Path
from statistics import median_low
from tempfile import TemporaryDirectory

import sqlalchemy as sa
from duegraph import Client
from importing import TODAY, books

SCHEMA = """
CREATE TABLE clients (id INTEGER PRIMARY KEY, tenant_id INTEGER, name VARCHAR(100));
CREATE TABLE invoices (id INTEGER PRIMARY KEY, tenant_id INTEGER, client_id INTEGER, number VARCHAR(20),
    issued_on DATE, due_on DATE, total BIGINT, currency VARCHAR(3), state VARCHAR(10));
CREATE TABLE payments (id INTEGER PRIMARY KEY, tenant_id INTEGER, invoice_id INTEGER,
    paid_on DATE, amount BIGINT)
"""
INDEXES = """
CREATE INDEX invoices_by_tenant ON invoices (tenant_id);
CREATE INDEX payments_by_invoice ON payments (tenant_id, invoice_id)
"""
MAPPING = '''[ledger]
url = "{url}"
invoices = """SELECT i.tenant_id AS company, i.id, i.number, c.name AS customer, i.client_id AS customer_id,
    i.issued_on AS issue_date, i.due_on AS due_date, i.total AS amount, i.currency, i.state AS status
    FROM invoices i JOIN clients c ON c.id = i.client_id"""
payments = "SELECT tenant_id AS company, id, invoice_id, paid_on AS date, amount FROM payments"
'''
BALANCES = """
SELECT i.id, i.number, c.name, i.issued_on, i.due_on, i.currency, i.total,
    i.total - coalesce(p.by_today, 0), i.total - coalesce(p.by_month_end, 0)
FROM invoices i JOIN clients c ON c.id = i.client_id
LEFT JOIN (SELECT invoice_id, sum(CASE WHEN paid_on <= '2026-09-30' THEN amount END) AS by_today,
        sum(CASE WHEN paid_on <= '2026-08-31' THEN amount END) AS by_month_end
    FROM payments WHERE tenant_id = 1 GROUP BY invoice_id) p ON p.invoice_id = i.id
WHERE i.tenant_id = 1 AND i.state = 'sent'
    AND (i.total <> coalesce(p.by_today, 0) OR i.total <> coalesce(p.by_month_end, 0))
"""
THE_REST = """
SELECT * FROM payments WHERE tenant_id = 1 AND invoice_id IN ({open});
SELECT * FROM payments p WHERE tenant_id = 1
    AND NOT EXISTS (SELECT 1 FROM invoices i WHERE i.id = p.invoice_id AND i.state = 'sent');
SELECT due_on, total, client_id, issued_on, min(number), max(number) FROM invoices
    WHERE tenant_id = 1 AND state = 'sent' GROUP BY due_on, total, client_id, issued_on HAVING count(*) > 1;
SELECT min(issued_on), max(issued_on) FROM invoices WHERE tenant_id = 1;
SELECT min(paid_on), max(paid_on) FROM payments WHERE tenant_id = 1
"""


def rows(size):
    """Company 1 has `size` invoices. Every tenth is copied to company 2."""
    clients, id = {}, 0
    for at, ((number, name, issued, due, amount, currency), payment) in enumerate(books(size)):
        for tenant in (1, 2) if at % 10 == 0 else (1,):
            id += 1
            if (tenant, name) not in clients:
                clients[tenant, name] = id
                yield "clients", (id, tenant, name)
            days = issued.isoformat(), due.isoformat()
            yield "invoices", (id, tenant, clients[tenant, name], number, *days, amount, currency, "sent")
            if payment:
                yield "payments", (id, tenant, id, payment[1].isoformat(), amount)


def fill(engine, size):
    mark = "?" if engine.name == "sqlite" else "%s"
    with engine.begin() as connection:
        for statement in SCHEMA.split(";"):
            connection.exec_driver_sql(statement)
        for chunk in batched(rows(size), 50_000, strict=False):
            for table in ("clients", "invoices", "payments"):
                values = [row for name, row in chunk if name == table]
                if values and engine.name == "postgresql":
                    with connection.connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                        for row in values:
                            copy.write_row(row)
                elif values:
                    marks = ", ".join([mark] * len(values[0]))
                    connection.exec_driver_sql(f"INSERT INTO {table} VALUES ({marks})", values)
        analyze = "ANALYZE TABLE clients, invoices, payments" if engine.name == "mysql" else "ANALYZE"
        for statement in (*INDEXES.split(";"), analyze):
            connection.exec_driver_sql(statement)


def by_hand(engine, *, whole):
    """The overdue total."""
    with engine.connect() as connection:
        cursor = connection.connection.cursor()
        cursor.execute(BALANCES)
        found = cursor.fetchall()
        for statement in THE_REST.format(open=",".join(str(row[0]) for row in found)).split(";") * whole:
            cursor.execute(statement)
            cursor.fetchall()
    return sum(row[7] for row in found if str(row[4]) < str(TODAY) and row[7] > 0)


def review(folder):
    storage = f"sqlite:///{folder / uuid.uuid4().hex}.db"
    with Client(storage, company="1", ledger=folder / "map.toml", today=TODAY) as client:
        start = time.perf_counter()
        result = client.run()
        return time.perf_counter() - start, int(result.to_dict()["report"]["totals"][0]["overdue"])


def timed(work):
    start = time.perf_counter()
    total = work()
    return time.perf_counter() - start, total


@contextmanager
def scratch(server):
    name = f"benchmark_{uuid.uuid4().hex}"
    with sa.create_engine(server, isolation_level="AUTOCOMMIT").connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            yield connection.engine.url.set(database=name).render_as_string(hide_password=False)
        finally:
            connection.exec_driver_sql(f"DROP DATABASE {name}")


def compare(label, url, folder, size):
    engine = sa.create_engine(url.replace("mariadb+", "mysql+"), poolclass=sa.NullPool)
    fill(engine, size)
    (folder / "map.toml").write_text(MAPPING.format(url=url))
    rounds = [
        (
            review(folder),
            timed(lambda: by_hand(engine, whole=True)),
            timed(lambda: by_hand(engine, whole=False)),
        )
        for _ in range(5)
    ]
    assert len({total for each in rounds for _, total in each}) == 1, rounds
    ours, whole, balances = (median_low(times)[0] for times in zip(*rounds, strict=True))
    cells = f"{ours:.2f} | {whole:.2f} | {ours / whole:.2f}× | {balances:.2f} | {ours / balances:.2f}×"
    print(f"| {label} | {cells} |", flush=True)


def main(size):
    gc.set_threshold(100_000, 20, 100)  # as the service does
    print(f"| {size:,} invoices | Review | Hand-written | Ratio | Balances only | Ratio |")
    print("|---|---:|---:|---:|---:|---:|")
    with TemporaryDirectory() as name:
        folder = Path(name)
        compare("SQLite", f"sqlite:///{folder / 'billing.db'}", folder, size)
        for label, variable in (("PostgreSQL", "TEST_POSTGRES_URL"), ("MariaDB", "TEST_MARIADB_URL")):
            if server := os.environ.get(variable):
                with scratch(server) as url:
                    compare(label, url, folder, size)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
