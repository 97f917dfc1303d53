"""CSV and its relatives."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate, islice
from typing import TextIO

lazy from charset_normalizer import from_bytes

from ...errors import InputError
from . import limits
from .grid import CHUNK_ROWS, Chunk, Grid, Opener

_LINE_END = re.compile(r"\r\n?|\n")


def read_delimited(
    name: str, opener: Opener, encoding: str | None, language: str | None, known: Callable[[str], bool]
) -> Grid:
    """`known` tells a header from other text, which is how the separator is chosen."""
    size, sample, ends_abruptly = _survey(name, opener)
    encoding = _named(encoding) if encoding else _detect(name, sample, language)
    try:
        with _open(opener, encoding, "replace") as text:
            head = text.read(2**16)
    except UnicodeError:
        raise _undecodable(name, name) from None
    separator = max(",\t;|", key=partial(_fit, head, known))
    limits.check(name, _LINE_END.split(head, 1)[0].count(separator) + 1, limits.COLUMNS, "columns")
    chunks = partial(_chunks, name, opener, encoding, separator, size)
    return Grid(name, chunks, separator=separator, ends_abruptly=ends_abruptly)


def _survey(name: str, opener: Opener) -> tuple[int, bytes, bool]:
    """Checks the limits, and finds the lines that show the encoding, however far down they are."""
    size, lines, sample, end = 0, 0, b"", b""
    with opener() as file:
        while block := file.read(2**18):
            rest = file.readline(limits.LINE_BYTES + 1)
            if b"\r" not in rest[:-2]:
                limits.check(name, len(rest), limits.LINE_BYTES, "bytes in a line")
            block += rest
            if not size and block.count(0, 0, 200) > 2:  # UTF-16, whose lines are not lines of bytes
                sample = block[: min(len(block), 2**14) // 2 * 2]
            elif not sample and not block.isascii():
                sample = b"\n".join(islice((row for row in block.splitlines() if not row.isascii()), 200))
            size, end = size + len(block), block[-3:]
            lines += block.count(b"\n") or block.count(b"\r")
            limits.check(name, lines, limits.LINES, "lines")
    return size, sample, not end.rstrip(b"\0\x1a").endswith((b"\n", b"\r"))


def _detect(name: str, sample: bytes, language: str | None) -> str:
    wide = ["utf_16", "utf_16_le", "utf_16_be"] if sample.count(0) > 2 else []
    # Half-width kana and rows of codes look like noise to the library, so no candidate is ruled out
    # for that alone.
    matches = from_bytes(
        sample, cp_isolation=["utf_8", "cp932", "cp1252", *wide], threshold=10, preemptive_behaviour=False
    )
    # Settles a near tie. Western accents come singly, and hardly ever as the bytes that start kana.
    # A lone common kanji has the bytes of a quotation mark and a letter, so the company's language decides.
    japanese = rb"[\x80-\xff]{2}|[\x81-\x83]" + rb"|(?<![A-Za-z])[\x84-\x9f]" * (language == "ja")
    usual = "cp932" if re.search(japanese, sample) else "cp1252"
    best = min(
        matches,
        key=lambda match: (
            match.encoding not in (wide or ["utf_8"]),
            match.chaos - 0.1 * (match.encoding == usual),
        ),
        default=None,
    )
    if best is None:
        raise _undecodable(name, name)
    return best.encoding


def _named(encoding: str) -> str:
    try:
        "".encode(encoding)
        codec = codecs.lookup(encoding).name
    except LookupError, ValueError:
        raise InputError(
            f"--encoding {encoding!r} is not an encoding. Try utf-8, cp932, utf-16 or cp1252.",
            f"--encoding {encoding!r} は不明な文字コードです。utf-8 や cp932 を指定してください。",
        ) from None
    # What Windows calls Shift_JIS is cp932, which adds ㈱ and 髙.
    return "cp932" if codec == "shift_jis" else codec


def _undecodable(where: str, ja: str) -> InputError:
    return InputError(
        f"{where}: the text cannot be decoded. Give its encoding with --encoding, or save it as UTF-8.",
        f"{ja}: 文字コードを判別できません。--encoding で指定するか、UTF-8 で保存し直してください。",
    )


def _open(opener: Opener, encoding: str, errors: str = "strict") -> TextIO:
    codec = "utf-8-sig" if encoding in ("utf_8", "utf-8") else encoding
    return io.TextIOWrapper(opener(), codec, errors, newline="")


def _fit(head: str, known: Callable[[str], bool], separator: str) -> tuple[int, int, int]:
    """Most headers on one row, then most rows of one width."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(csv.reader(io.StringIO(head, newline=""), delimiter=separator), 40))
    rows = [row for row in rows if len(row) > 1]
    width, count = max(Counter(map(len, rows)).items(), key=lambda item: item[1], default=(0, 0))
    return max((sum(map(known, row)) for row in rows), default=0), count, width


def _chunks(name: str, opener: Opener, encoding: str, separator: str, size: int) -> Iterator[Chunk]:
    with _open(opener, encoding) as text:
        # Strict, or a stray quotation mark would swallow the rows after it.
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
        while True:
            first = reader.line_num + 1
            rows: list[list[str]] = []
            try:
                rows.extend(islice(reader, CHUNK_ROWS))
            except csv.Error as error:
                raise _malformed(name, _starts(rows, first)[-1], error) from None
            except UnicodeError:
                line = _first_undecodable(opener, encoding)
                raise _undecodable(f"{name}, line {line}", f"{name} {line}行目") from None
            if not rows:
                return
            lines = range(first, reader.line_num + 1)
            done = text.buffer.tell() / size
            yield Chunk(rows, lines if len(lines) == len(rows) else _starts(rows, first)[:-1], done)


def _starts(rows: list[list[str]], first: int) -> Sequence[int]:
    """The line of each row and of the next, where cells hold line breaks."""
    return list(accumulate((1 + len(_LINE_END.findall(",".join(row))) for row in rows), initial=first))


def _first_undecodable(opener: Opener, encoding: str) -> int:
    with _open(opener, encoding, "replace") as text:
        return next((number for number, line in enumerate(text, 1) if "\ufffd" in line), 1)


def _malformed(name: str, line: int, error: csv.Error) -> InputError:
    if "field limit" in str(error):
        where = f"{name}, line {line} (or a quotation mark left open there)"
        return limits.past(where, limits.CELL_CHARACTERS, "characters in a cell")
    return InputError(
        f'{name}, line {line}: a quotation mark (") is not closed, or text follows it. '
        "Correct the line, or export the file again.",
        f'{name} {line}行目: 引用符（"）の対応が取れていません。この行を直すか、出力し直してください。',
    )
