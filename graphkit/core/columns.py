"""The one table of output columns.

A feature declares its columns as `COLUMNS`, in a file `output_columns.py` of its own folder, and
this module gathers every such file. A column that none declares stays out of an export under
pseudonyms. `scripts/list_columns.py` writes the table into the manual.
"""

import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Literal

Rows = Literal["account", "community"]

_TEXT_PLACEHOLDERS = ("<name>", "<anchor>")  # any other placeholder stands for a number
_SECOND_GRAPH = "(?:follows_|retweets_)?"


@dataclass(frozen=True)
class Column:
    """A column of graphkit's tables, or a family of columns with one meaning.

    Args:
        names: Its name. Commas part several, and a placeholder makes a pattern: `level_<n>`.
        type: What its values are. Any of them may be missing.
        meaning: Whole sentences of plain text, for the manual, the explorer and Parquet files.
        under_pseudonyms: Whether `--pseudonymise` lets it out. Say so only of a column that cannot
            be matched with a public profile or a shared page.
        of: What a row of its table is about.
    """

    names: str
    type: Literal["text", "integer", "number", "boolean", "vector"]
    meaning: str
    under_pseudonyms: bool = False
    of: Rows = "account"

    def matches(self, name: str) -> bool:
        def expression(placeholder: re.Match[str]) -> str:
            return ".+" if placeholder[0] in _TEXT_PLACEHOLDERS else r"\d[\d.e+-]*"

        patterns = re.sub(r"<\w+>", expression, self.names).replace(", ", "|")
        return re.fullmatch(f"{_SECOND_GRAPH}(?:{patterns})", name, re.DOTALL) is not None


@cache
def all_columns() -> tuple[Column, ...]:
    """Gather the declared columns. Those of accounts as such come first."""
    root = Path(__file__).parent
    files = sorted(root.rglob("output_columns.py"), key=lambda f: (f.parent.name != "graph", f))
    modules = (".".join(file.relative_to(root.parent).with_suffix("").parts) for file in files)
    return tuple(column for module in modules for column in import_module(module).COLUMNS)


def find_column(name: str, of: Rows = "account") -> Column | None:
    """Return the declaration of a table's column. Of two that fit, the longer is the closer fit."""
    fitting = [column for column in all_columns() if column.of == of and column.matches(name)]
    return max(fitting, key=lambda column: len(column.names), default=None)


def may_leave_under_pseudonyms(name: str, of: Rows = "account") -> bool:
    column = find_column(name, of)
    return column is not None and column.under_pseudonyms
