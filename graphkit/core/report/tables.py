"""A table as a page shows it: its cells as text, and the room that it needs."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import pandas as pd

from graphkit.core.wording import column_cells

# Widths are in digits. A longer word is broken, and a long text gets a third of its length.
_WIDEST_TEXT, _LINES_OF_TEXT, _PADDING = 20, 3, 1.4  # 20 holds a 64-bit id
_LETTER_WIDTHS = dict.fromkeys("fijlrtI.,:;-' ", 0.65) | dict.fromkeys("mwMW%@", 1.6)


@dataclass(frozen=True)
class Column:
    title: str
    is_number: bool
    least_width: float


@dataclass(frozen=True)
class PageTable:
    caption: str | None
    columns: list[Column]
    rows: list[tuple[str, ...]]
    more: int  # rows that only the CSV file has

    @property
    def least_width(self) -> int:
        """The width that the table needs. With much less, the page sets each row as a block."""
        return ceil(sum(column.least_width + _PADDING for column in self.columns))


def page_table(table: pd.DataFrame, caption: str | None, most: int | None) -> PageTable:
    shown = table.dropna(axis="columns", how="all")[:most]
    records: Any = shown.to_dict("records")
    columns, cells = [], []
    for name in shown.columns:
        title, texts = str(name).replace("_", " "), column_cells(records, name, _text)
        is_number = pd.api.types.infer_dtype(shown[name].dropna()).endswith(
            ("integer", "floating", "float")
        )
        width = max(map(_width if is_number else _wrapped_width, texts))
        columns.append(Column(title, is_number, max(width, _wrapped_width(title))))
        cells.append(texts)
    return PageTable(caption, columns, list(zip(*cells, strict=True)), len(table) - len(shown))


def _width(text: str) -> float:
    return sum(_LETTER_WIDTHS.get(each, 1.15 if each.isupper() else 1) for each in text)


def _wrapped_width(text: str) -> float:
    longest_word = max(map(_width, text.split()), default=0)
    return min(max(longest_word, _width(text) / _LINES_OF_TEXT), _WIDEST_TEXT) + 0.3


def _text(value: Any) -> str:
    if pd.isna(value):
        return "\N{EN DASH}"
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    return str(value)
