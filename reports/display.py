"""A report in a notebook."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, get_args

from ..errors import DuegraphError, InputError
from ..receivables.money import to_major
from ..receivables.policy import Language
from ..receivables.report import Report
from .table import Column, Table
from .tables import Tables
lazy from .page import report_fragment

if TYPE_CHECKING:
    import pandas as pd

TableName = Literal["invoices", "customers", "totals", "due_today", "unapplied", "left_out"]

# Given, so that an empty or partly blank column has the type of a full one.
_DTYPES = {"text": "str", "money": "object", "date": "datetime64[s]", "count": "Int64", "share": "float64"}


def report_html(report: Report, language: Language | None = None, top: int = 20) -> str:
    """A fragment with its own scoped styles. It takes the notebook's colours, light or dark."""
    return report_fragment(report, language, top)


def to_dataframe(report: Report, table: TableName = "invoices") -> pd.DataFrame:
    """Every row, with the JSON's names and codes. Amounts are `Decimal`s in major units."""
    if table not in get_args(TableName):
        raise InputError(f"There is no table {table!r}. The tables are: {', '.join(get_args(TableName))}.")
    try:
        import pandas as pd
    except ImportError as error:
        raise DuegraphError("A DataFrame needs pandas. Install it with: pip install pandas") from error
    chosen: Table = getattr(Tables(report), table).without("reference").head(None)
    return pd.DataFrame(
        {c.key: pd.Series(_values(c, chosen.rows), dtype=_DTYPES[c.kind]) for c in chosen.columns}
    )


def _values(column: Column, rows: Sequence[Any]) -> list[Any]:
    values = column.read(rows)
    if column.kind != "money":
        return values
    pairs = zip(rows, values, strict=True)
    return [None if value is None else to_major(value, row.currency) for row, value in pairs]
