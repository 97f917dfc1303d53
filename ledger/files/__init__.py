"""From the bytes of a file to clean batches of records. docs/files.md says what is read, and how."""

from ..batch import Habits, Table
from .cleaner import clean_rows
from .frame import SKIP_REASONS
from .header import HeaderError
from .kinds import COLUMNS, OPTIONAL, REQUIRED, missing
from .reader import Found, Together, find_tables, read_file, read_files
from .words import PAYMENT_STATUS_WORDS, STATUS_WORDS, TYPE_WORDS

__all__ = [
    "COLUMNS",
    "OPTIONAL",
    "PAYMENT_STATUS_WORDS",
    "REQUIRED",
    "SKIP_REASONS",
    "STATUS_WORDS",
    "TYPE_WORDS",
    "Found",
    "Habits",
    "HeaderError",
    "Table",
    "Together",
    "clean_rows",
    "find_tables",
    "missing",
    "read_file",
    "read_files",
]
