"""Which stored record each record of a file is. The pairs go to the temporary table `pairs`."""

from ..errors import InputError
from .book_settling import INVOICES, OPEN
from .book_staging import INVOICE_NAMED, Stage

UNPAIRED = "NOT EXISTS (SELECT 1 FROM pairs WHERE pairs.seq = s.seq)"
UNCLAIMED = "NOT EXISTS (SELECT 1 FROM pairs WHERE pairs.pk = t.pk)"

_WHOSE = "coalesce({0}.invoice_id, {0}.invoice, {0}.customer_id, {0}.customer, '')"
# What makes a record without an id the one it is. `ledger.readings` makes its key of the same.
_CONTENT = {
    "book_payments": ("{0}.date", "{0}.amount", _WHOSE),
    "book_deposits": ("{0}.date", "{0}.amount", "{0}.payer", "{0}.currency"),
    "book_notes": ("{0}.text", "coalesce({0}.date, '0001-01-01')", _WHOSE),
    "book_customers": ("{0}.name",),
}


def pair(stage: Stage) -> None:
    """Ids decide where both sides have them. Otherwise invoices go by number, and the rest by content."""
    if stage.kind == "invoices":
        _pair_invoices(stage)
        return
    content = _CONTENT[stage.table.name]
    if stage.kind == "notes" and "date" not in stage.present:
        content = content[::2]
    if "id" in stage.present:
        if stage.kind in ("payments", "credits"):
            _join(stage, f"t.id = s.id AND {INVOICE_NAMED.format('t')} = {INVOICE_NAMED.format('s')}")
        _in_turn(stage, ("{0}.id",), "s.id IS NOT NULL", "t.id IS NOT NULL")
        _in_turn(stage, content, "s.id IS NOT NULL", "t.id IS NULL")
    _in_turn(stage, content, "s.id IS NULL", "TRUE")


def superseded(stage: Stage) -> str | None:
    """The condition for stored rows that the file replaces by rows of another shape."""
    if stage.kind in ("payments", "credits") and "id" in stage.present:
        return f"t.id IN (SELECT id FROM {stage.name}) AND {UNCLAIMED}"  # split otherwise before
    if stage.kind != "invoices":
        return None
    # An instalment is never taken for settled, and that has an index.
    in_parts = (f"{INVOICES} AND settled_on {still} AND instalment > 0" for still in (f"= {OPEN}", "IS NULL"))
    if "instalment" not in stage.present and not any(map(stage.sql.exists, in_parts)):
        return None
    reshaped = " UNION ".join(
        f"""SELECT t.pk, t.number, s.line FROM {stage.name} AS s JOIN book_invoices AS t ON {same}
        WHERE {stage.stored} AND (t.instalment = 0) <> ({stage.value("instalment")} = 0) AND {UNCLAIMED}"""
        for same in (f"t.id = s.id AND t.type = {stage.value('type')}", _same_number(stage))
    )
    if "instalment" not in stage.present:
        for _, number, line in stage.sql.rows(f"{reshaped} LIMIT 1"):
            raise InputError(
                f"{stage.file}, line {line}: invoice {number} is in the books in instalments, and this file "
                "has no instalment column. Add the column; an empty cell replaces the instalments.",
                f"{stage.file} {line}行目: 請求書 {number} は分割払いとして登録されていますが、"
                "このファイルには分割回（instalment）の列がありません。列を追加してください。"
                "空欄にすると分割を置き換えます。",
            )
    return f"t.pk IN (SELECT pk FROM ({reshaped}) AS reshaped)"


def _same_number(stage: Stage) -> str:
    number, kind = stage.value("number"), stage.value("type")
    return f"t.number = {number} AND t.type = {kind} AND (s.id IS NULL OR t.id IS NULL)"


def _is_same_series(stage: Stage) -> str:
    sales = "IN ('invoice', 'quote')"
    return f"t.number = {stage.value('number')} OR (t.type {sales} AND {stage.value('type')} {sales})"


def _pair_invoices(stage: Stage) -> None:
    part = f"t.instalment = {stage.value('instalment')}"
    if "id" in stage.present:
        # A quote may become an invoice under its id, but credit notes often have a series of their own.
        kind = stage.value("type")
        _join(stage, f"t.id = s.id AND {part} AND t.type = {kind}")
        _join(stage, f"t.id = s.id AND {part} AND ({_is_same_series(stage)})")
    _join(stage, f"{_same_number(stage)} AND {part} AND t.customer = s.customer")
    # Some books start their numbers again. A correction leaves something of the invoice as it was.
    kept = "t.amount = s.amount OR t.due_date = s.due_date OR t.issue_date = s.issue_date"
    known = "t.customer_id = s.customer_id OR t.status = 'draft'"
    _join(stage, f"{_same_number(stage)} AND {part} AND ({kept} OR {known})")
    for side in ("seq", "pk"):
        for number, line in stage.sql.rows(f"""
            SELECT s.number, s.line FROM {stage.name} AS s WHERE s.seq IN
            (SELECT max(seq) FROM pairs GROUP BY {side} HAVING count(*) > 1) ORDER BY s.line LIMIT 1"""):
            raise InputError(
                f"{stage.file}, line {line}: several invoices have the number {number}, and only some "
                "rows have ids to tell them apart. Give every row its id, or undo the import that has none.",
                f"{stage.file} {line}行目: 番号 {number} の請求書が複数あり、IDのない行がどれを指すのか"
                "分かりません。すべての行にIDを付けるか、IDのない取り込みを取り消してください。",
            )


def _join(stage: Stage, condition: str) -> None:
    # CROSS JOIN keeps SQLite, which has no statistics, going from the file to the books' indexes.
    stage.sql.run(f"""
        INSERT INTO pairs SELECT s.seq, t.pk FROM {stage.name} AS s CROSS JOIN {stage.table.name} AS t
        WHERE {stage.stored} AND {condition} AND {UNPAIRED} AND {UNCLAIMED}""")


def _in_turn(stage: Stage, keys: tuple[str, ...], staged: str, stored: str) -> None:
    """Among equal records, pair first with first and second with second, so that two stay two."""

    def ranked(side: str, row: str, status: str) -> str:
        parts = [key.format(side) for key in keys]
        order = f"{status}, {row}" if "status" in stage.fields else row
        named = ", ".join(f"{part} AS key_{at}" for at, part in enumerate(parts))
        return (
            f"SELECT {row}, {named}, row_number() OVER (PARTITION BY {', '.join(parts)} ORDER BY {order}) n"
        )

    candidates = f"{stage.name} AS s WHERE {staged} AND {UNPAIRED}"
    if not stage.sql.exists(candidates):
        return
    stage.sql.run(f"""
        INSERT INTO pairs
        WITH new AS MATERIALIZED ({ranked("s", "s.seq", stage.value("status"))} FROM {candidates}),
        old AS MATERIALIZED ({ranked("t", "t.pk", "t.status")} FROM {stage.table.name} AS t
            WHERE {stage.stored} AND {stored} AND {UNCLAIMED}
            AND {keys[0].format("t")} IN (SELECT key_0 FROM new))
        SELECT seq, pk FROM new JOIN old USING (n, {", ".join(f"key_{at}" for at in range(len(keys)))})""")
