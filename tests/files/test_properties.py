import csv
import io
from contextlib import suppress
from datetime import date
from decimal import Decimal

from duegraph.errors import InputError
from duegraph.ledger.files import COLUMNS
from duegraph.ledger.files.kinds import READABLE
from duegraph.ledger.files.layout import built_in
from hypothesis import given, settings
from hypothesis import strategies as st
from saved_files import read, workbook

NAMES = [
    "青葉商事",
    "ｶ)ﾔﾏﾀﾞ",
    "㈱髙橋",
    "Acme, Inc.",
    'The "Best"; Ltd',
    "Total",
    "合計堂",
    "a\tb",
    "=1+1",
    "two\nlines",
]
HEADERS = [
    ["number", "customer", "due_date", "amount"],
    ["Invoice No.", "Client", "Due Date", "Total"],
    ["請求書番号", "取引先名", "お支払期限", "請求金額（税込）"],
]
WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
DAYS = [
    date.isoformat,
    lambda day: f"{day.year}/{day.month}/{day.day}",
    lambda day: f"{day:%Y%m%d}",
    lambda day: f"{day:%Y年%m月%d日}".translate(WIDE),
    lambda day: f"R{day.year - 2018}.{day.month}.{day.day}",
    lambda day: f"{day:%d %b %Y}",
    lambda day: f"{day:%d.%m.%Y}",
    lambda day: f"{day:%m/%d/%Y} 12:00 AM",
]
AMOUNTS = [
    "{:.2f}".format,
    "{:,.2f}".format,
    "{:,.2f}円".format,
    lambda amount: f"\\{amount:,.2f}".translate(WIDE | {0x5C: "￥"}),
    lambda amount: f"{amount:,.2f}".translate(str.maketrans(",.", ".,")),
    lambda amount: f"({-amount:.2f})" if amount < 0 else f"{amount:.2f} ",
    lambda amount: f"{amount:,.2f}".replace("-", "▲"),
]

invoices = st.lists(
    st.tuples(
        st.from_regex(r"(INV-|00)?[0-9]{1,6}", fullmatch=True),
        st.sampled_from(NAMES),
        st.none() | st.dates(date(2020, 1, 1), date(2028, 12, 31)),
        st.integers(-(10**12), 10**12).map(lambda cents: Decimal(cents) / 100),
    ),
    max_size=8,
    unique_by=lambda row: row[0],
).map(lambda rows: [*rows, ("LAST", "山田商店", date(2026, 9, 25), Decimal(1))])


@st.composite
def saved(draw, books):
    one_of, order = lambda items: draw(st.sampled_from(items)), draw(st.permutations(range(4)))
    is_workbook = draw(st.integers(0, 4)) == 0
    write_day, write_amount = one_of(DAYS), one_of(AMOUNTS)
    if is_workbook and draw(st.booleans()):
        write_day, write_amount = (lambda day: day), float
    rows = [
        [number, name, write_day(day) if day else "", write_amount(it)] for number, name, day, it in books
    ]
    rows.insert(draw(st.integers(0, len(rows))), [""] * 4)
    if draw(st.booleans()):
        rows.append([one_of(["合計", "TOTAL"]), "", "", write_amount(sum(row[3] for row in books))])
    rows = one_of([[], [["Open items"], []]]) + [
        [row[at] for at in order] for row in [one_of(HEADERS), *rows]
    ]
    if is_workbook:
        return workbook(Sheet1=rows)
    text = io.StringIO()
    quoting = one_of([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(
        text, delimiter=one_of(",;\t|"), lineterminator=one_of(["\n", "\r\n"]), quoting=quoting
    ).writerows(rows)
    return text.getvalue().encode(one_of(["utf-8", "utf-8-sig", "utf-16", "cp932"]))


@settings(max_examples=200)
@given(invoices, st.data())
def test_any_books_saved_in_any_way_read_back_the_same(books, data):
    result = read(data.draw(saved(books)), currency="JPY")
    assert result.of("number", "customer", "due_date", "amount") == books


def result_or_message(content, **options):
    with suppress(InputError):
        result = read(content, "x.csv", **options)
        for row, kind in zip(result, result.kinds, strict=True):
            assert set(row) <= set(COLUMNS[kind])
            assert all(isinstance(value, str | int | Decimal | date) for value in row.values())
            assert b"\0" not in "".join(map(str, row.values())).encode()
            assert kind in ("notes", "customers") or "amount" in row


@given(
    st.sampled_from([b"", b"PK\x03\x04", b"\xff\xfe", b"<?xml ", b"1030" + b"0" * 22]),
    st.binary(max_size=600),
)
def test_any_bytes_give_a_result_or_a_message(start, rest):
    result_or_message(start + rest)


@given(invoices.flatmap(saved), st.lists(st.tuples(st.integers(0), st.binary(max_size=3)), max_size=4))
def test_any_damage_gives_a_result_or_a_message(content, changes):
    content = bytearray(content)
    for at, new in changes:
        content[at % len(content) : at % len(content) + 1] = new
    result_or_message(bytes(content), currency="JPY")


CELLS = [
    "",
    "",
    "1",
    "2",
    "-5",
    "$1.234",
    "12,000",
    "2026-09-01",
    "4/9/2026",
    "4月30日",
    "2月31日",
    "合計",
    "収入",
]
CELLS += ["true", "paid", "draft", "credit", "取消", "USD", "A", "\0", "²", "9" * 30]


@st.composite
def tables(draw):
    if draw(st.booleans()):
        layout = draw(st.sampled_from(list(built_in().values())))
        header = list(
            {*layout.recognise, *(name for it in layout.columns for name in layout.headers(it)[:1])}
        )
    else:
        header = list(READABLE[draw(st.sampled_from(list(READABLE)))])
    header = [name for name in sorted(header) if draw(st.integers(0, 7))]
    # One full row and changes to it, so that many tables get past the first check.
    row = st.lists(st.sampled_from(CELLS[:4] * 6 + CELLS), min_size=len(header), max_size=len(header))
    dated = [any(word in name.lower() for word in ("date", "日", "期限")) for name in header]
    rows = [
        [
            "2026-09-01" if is_date and cell in "12" and cell else cell
            for cell, is_date in zip(cells, dated, strict=True)
        ]
        for cells in draw(st.lists(row, max_size=4))
    ]
    return "\n".join(map("\t".join, [header, *rows]))


@settings(max_examples=400)
@given(tables(), st.sampled_from([None, 2026]))
def test_any_cells_under_a_known_header_give_a_result_or_a_message(text, year):
    result_or_message(text, year=year, currency="JPY")
