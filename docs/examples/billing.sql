-- A multi-tenant billing product, in SQL that SQLite, PostgreSQL and MariaDB all accept.
CREATE TABLE tenants (
    id INTEGER PRIMARY KEY,
    name VARCHAR(200) NOT NULL,
    time_zone VARCHAR(64) NOT NULL
);
CREATE TABLE clients (
    id INTEGER PRIMARY KEY,
    tenant_id INTEGER NOT NULL,
    name VARCHAR(200) NOT NULL,
    billing_email VARCHAR(200)
);
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    tenant_id INTEGER NOT NULL,
    client_id INTEGER NOT NULL,
    kind VARCHAR(20) NOT NULL,          -- invoice or quote
    number VARCHAR(40) NOT NULL,
    state INTEGER NOT NULL,             -- 0 draft, 1 sent, 2 cancelled
    issued_on DATE NOT NULL,
    due_on DATE,
    currency CHAR(3) NOT NULL,
    total_cents BIGINT NOT NULL,
    deleted_at DATE
);
CREATE TABLE receipts (
    id INTEGER PRIMARY KEY,
    tenant_id INTEGER NOT NULL,
    received_on DATE NOT NULL,
    state VARCHAR(20) NOT NULL          -- succeeded, pending or failed
);
CREATE TABLE allocations (              -- one receipt may pay several documents
    id INTEGER PRIMARY KEY,
    receipt_id INTEGER NOT NULL,
    document_id INTEGER NOT NULL,
    amount_cents BIGINT NOT NULL
);
CREATE TABLE comments (
    id INTEGER PRIMARY KEY,
    document_id INTEGER NOT NULL,
    written_on DATE NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX documents_by_tenant ON documents (tenant_id);
CREATE INDEX receipts_by_tenant ON receipts (tenant_id);
CREATE INDEX allocations_by_receipt ON allocations (receipt_id);
CREATE INDEX allocations_by_document ON allocations (document_id);

INSERT INTO tenants VALUES (1, 'Harbor Print', 'America/New_York'), (2, 'Kestrel Freight', 'Europe/London');
INSERT INTO clients VALUES
    (10, 1, 'Alder Books', 'ap@alder.example'), (11, 1, 'Birch Cafe', NULL), (20, 2, 'Alder Books', NULL);
INSERT INTO documents VALUES
    (100, 1, 10, 'invoice', 'INV-1', 1, '2026-06-01', '2026-06-30', 'USD', 120000, NULL),
    (101, 1, 10, 'invoice', 'INV-2', 1, '2026-08-01', '2026-08-31', 'USD', 80050, NULL),
    (102, 1, 11, 'invoice', 'INV-3', 1, '2026-07-01', '2026-07-31', 'USD', 45000, NULL),
    (103, 1, 11, 'invoice', 'INV-4', 1, '2026-09-15', '2026-10-15', 'USD', 30000, NULL),
    (104, 1, 11, 'invoice', 'INV-5', 2, '2026-07-01', '2026-07-31', 'USD', 99900, NULL),
    (105, 1, 11, 'invoice', 'INV-6', 1, '2026-07-01', '2026-07-31', 'USD', 11100, '2026-07-02'),
    (106, 1, 10, 'quote', 'Q-1', 1, '2026-07-01', '2026-07-31', 'USD', 500000, NULL),
    (200, 2, 20, 'invoice', 'INV-1', 1, '2026-06-01', '2026-06-30', 'GBP', 77700, NULL);
INSERT INTO receipts VALUES (1, 1, '2026-09-05', 'succeeded'), (2, 1, '2026-09-10', 'failed');
INSERT INTO allocations VALUES (1, 1, 100, 120000), (2, 1, 101, 30000), (3, 2, 102, 45000);
INSERT INTO comments VALUES (1, 102, '2026-09-12', 'The card was declined. They will pay by transfer.');
