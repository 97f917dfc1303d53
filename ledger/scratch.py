"""Books that last for one review: the same storage as imported ones, in a file that is then deleted."""

from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import InputError
from ..receivables.policy import Policy
from ..storage import book_tables
from ..storage.company import Company
from ..storage.database import Database
from ..storage.tables import companies
from .batch import Batch, Habits, ReadOptions, Upload
from .files import read_files
from .importing import ImportResult, import_batches, import_tables
from .source import Source
from .stored import StoredLedger


@contextmanager
def from_files(
    files: Sequence[Path | Upload],
    options: ReadOptions,
    policy: Policy,
    today: date,
    remembered: Mapping[str, Mapping[str, str]] | None = None,
) -> Generator[Source]:
    """`remembered` is as in `importing.habits(company, policy, today).remembered`."""
    known = Habits(policy.language, policy.currency, today, policy.time_zone, remembered or {})
    with _scratch() as company:
        yield _source(company, import_tables(company, read_files(files, options, known), today))


@contextmanager
def from_batches(batches: Iterable[Batch], today: date) -> Generator[Source]:
    with _scratch() as company:
        yield _source(company, import_batches(company, "the books", batches, today=today))


@contextmanager
def _scratch() -> Generator[Company]:
    with TemporaryDirectory(prefix="duegraph-") as folder:
        database = Database(f"sqlite:///{Path(folder, 'books.db')}", only=(companies, *book_tables.TABLES))
        try:
            yield Company(database, "scratch")
        finally:
            database.close()


def _source(company: Company, result: ImportResult) -> Source:
    if not any(part.kind == "invoices" and part.added for part in result.files):
        names = ", ".join(dict.fromkeys(part.name for part in result.files))
        raise InputError(
            f"There are no invoices in {names}. --from reviews only the files it is given: add the invoices.",
            f"{names} には請求書がありません。--from は指定したファイルだけを調べます。"
            "請求書のファイルも指定してください。",
        )
    return StoredLedger(company)
