"""Looking up an output column among those that the features declare.

A column that none declares stays out of an export under pseudonyms. `scripts/list_columns.py`
writes the declared ones into the manual.
"""

from graphkit.core.pipeline.feature import Column, Rows
from graphkit.core.pipeline.registry import COLUMNS


def find_column(name: str, of: Rows = "account") -> Column | None:
    """Return the declaration of a table's column. Of two that fit, the longer is the closer fit."""
    fitting = [column for column in COLUMNS if column.of == of and column.matches(name)]
    return max(fitting, key=lambda column: len(column.names), default=None)


def may_leave_under_pseudonyms(name: str, of: Rows = "account") -> bool:
    column = find_column(name, of)
    return column is not None and column.under_pseudonyms
