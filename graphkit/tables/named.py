"""Tables other than edges, whose columns are known by name: accounts, labels, posts and so on."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphkit.arrays import Array, offsets
from graphkit.errors import InputError
from graphkit.tables.batches import Batch, parquet_batches, text_batches
from graphkit.tables.columns import listed, plain_name, position_of
from graphkit.tables.layout import named_layout
from graphkit.tables.sources import existing_file, is_parquet, open_parquet, reading
from graphkit.tables.times import as_times
from graphkit.tables.values import (
    Locate,
    as_flags,
    as_ids,
    as_numbers,
    as_text,
    from_frame,
    without_missing,
)

Names = Mapping[str, str]  # our name for a column, and its other usual names, between spaces

ACCOUNT = {"account": "id user author node vertex screenname username handle name"}
NO_ROW = -1
_AMOUNT = "^[-+\u2212]?[.,]?\\d([\\d.,' \u00a0\u202f]*)([eE][-+]?\\d+)?$"
_CODE = r"^0\d|^\d{16}|^\d\d?\.\d\d?\.\d"  # a postcode, an id or a date


@dataclass(frozen=True)
class Table:
    """Columns as they were saved. Each method reads one as a kind, or names the row that is not."""

    name: str
    columns: dict[str, pa.Array]
    header: list[str]  # all that the table has, as it spells them
    locate: Locate
    other_lines: int = 0

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def find(self, column: str) -> str | None:
        """The name under which a column that the user asked for is held."""
        names = list(self.columns)
        position = position_of(column, names)
        return None if position is None or column.isdecimal() else names[position]

    def require(self, column: str) -> str:
        if found := self.find(column):
            return found
        raise InputError(f"{self.name} has no column {column!r}. It has: {listed(self.header)}.")

    def ids(self, column: str, mode: str | None = None) -> pa.Array:
        return as_ids(self.columns[column], mode, self.locate)

    def saved(self, column: str) -> pa.Array:
        """Text and whole numbers of any length as text; other numbers as they are."""
        kind = self.columns[column].type
        small = pa.types.is_integer(kind) and pc.all(pc.less(self.columns[column], 10**15)).as_py()
        return self.columns[column] if small or pa.types.is_floating(kind) else self.text(column)

    def text(self, column: str) -> pa.Array:
        return as_text(self.columns[column], self.locate)

    def labels(self, column: str) -> pa.Array:
        """Text, in which R's and pandas' words for a missing value are missing."""
        return without_missing(self.text(column))

    def numbers(self, column: str, counts: bool = False) -> Array:
        return as_numbers(self.columns[column], column, self.locate, counts)

    def flags(self, column: str) -> pa.Array:
        return as_flags(self.columns[column], column, self.locate)

    def times(self, column: str, order: str | None) -> Array:
        return as_times(self.columns[column], order, self.locate)

    def values(self, column: str) -> Array | pa.Array:
        """A column of unknown kind: numbers if it holds only amounts, and otherwise labels."""
        labels = self.labels(column)
        amounts, codes = (pc.match_substring_regex(labels, each) for each in (_AMOUNT, _CODE))
        if pc.all(pc.and_not(amounts, codes)).as_py():
            return self.numbers(column)
        lower = pc.utf8_lower(labels)
        if set(pc.unique(lower)[:6].to_pylist()) <= {"true", "false", "yes", "no", None}:
            return self.flags(column).cast(pa.large_string())
        return labels

    def row_of_each(self, owners: Array, count: int, what: str | None) -> Array:
        """For each of `count` owners its last row, or NO_ROW. A negative owner is none.

        Rows of one owner that disagree are an error about that `what`, if it is given.
        """
        owned = np.flatnonzero(owners >= 0)
        rows = np.full(count, NO_ROW)
        rows[owners[owned]] = owned
        earlier = owned[rows[owners[owned]] != owned]
        for name in self.columns.keys() - {what} if what and len(earlier) else ():
            text = self.text(name).fill_null("")
            differ = pc.not_equal(text.take(earlier), text.take(rows[owners[earlier]]))
            if (at := pc.index(differ, True).as_py()) >= 0:
                first, last = int(earlier[at]), int(rows[owners[earlier[at]]])
                raise InputError(
                    f"{self.locate(first)} and {self.locate(last)} give one {what} two values of "
                    f"{name!r}. Keep one row for each."
                )
        return rows


def at_rows(values: Any, rows: Array) -> Any:
    """Numbers, times or an Arrow column at these rows, and missing at NO_ROW."""
    if isinstance(values, np.ndarray):
        return np.append(values, np.array([None], values.dtype))[rows]
    return values.take(pa.array(rows, mask=rows < 0))


def read_table(
    source: Any, required: Names, optional: Names | None = None, encoding: str = "utf-8",
    others: Callable[[str], bool] = lambda name: True,
) -> Table:  # fmt: skip
    """A file or a data frame. Columns of other names are read if `others` says so."""
    parts = list(table_batches(source, required, optional, encoding, others))
    starts = offsets([len(part) for part in parts]).tolist()
    locators = [part.locate for part in parts]

    def locate(row: int) -> str:
        number = bisect_right(starts, row, hi=len(locators)) - 1
        return locators[number](row - starts[number])

    columns = {
        name: pa.concat_arrays([_roomy(part.columns.pop(name)) for part in parts])
        for name in list(parts[0].columns)
    }
    other_lines = sum(part.other_lines for part in parts)
    return Table(parts[0].name, columns, parts[0].header, locate, other_lines)


def _roomy(column: pa.Array) -> pa.Array:
    return column.cast(pa.large_string()) if column.type == pa.string() else column


def table_batches(
    source: Any, required: Names, optional: Names | None = None, encoding: str = "utf-8",
    others: Callable[[str], bool] = lambda name: True,
) -> Iterator[Table]:  # fmt: skip
    in_memory = hasattr(source, "iloc")
    name = "The data frame" if in_memory else str(source)
    header: list[str] = []
    chosen: dict[str, int] = {}

    def choose(names: Sequence[str]) -> list[int]:
        header[:] = names
        chosen.update(_choose(name, names, required, optional or {}, others))
        return list(chosen.values())

    with reading(name, encoding):
        if in_memory:
            batches = _frame_batches(source, choose)
        elif is_parquet(path := existing_file(Path(source))):
            names = open_parquet(path).schema_arrow.names
            batches = parquet_batches(path, name, None, [names[at] for at in choose(names)])
        else:
            layout = named_layout(path, encoding, lambda row: has_columns(row, required), choose)
            batches = text_batches(path, layout)
        empty = True
        for batch in batches:
            columns = dict(zip(chosen, batch.columns, strict=True))
            empty &= not len(batch.columns[0])
            yield Table(name, columns, header, batch.locate, batch.other_lines)
    if empty:
        raise InputError(f"{name} has no rows.")


def _frame_batches(frame: Any, choose: Callable[[Sequence[str]], list[int]]) -> Iterator[Batch]:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [from_frame(frame.iloc[:, at]) for at in choose([str(name) for name in frame])]
    yield Batch(columns, lambda row: f"The data frame, row {row + 1}")


def has_columns(names: Sequence[str], required: Names) -> bool:
    return len(_recognise(names, required)) == len(required)


def _recognise(names: Sequence[str], *wanted: Names) -> dict[str, int]:
    """A column's own name comes before any other's usual name, and `user_id` before `user`."""
    plain = [plain_name(name) for name in names]
    found: dict[str, int] = {}
    for usual, aliases in product(wanted, (False, True)):
        for ours, theirs in usual.items():
            for name in theirs.split() if aliases else [plain_name(ours)]:
                free = [at for at in range(len(names)) if plain[at] == name]
                free = [at for at in free if at not in found.values()]
                if free and ours not in found:
                    exact = [at for at in free if names[at] == ours]
                    found[ours] = max(exact or free, key=lambda at: len(names[at]))
    return found


def _choose(
    table: str, names: Sequence[str], required: Names, optional: Names,
    others: Callable[[str], bool],
) -> dict[str, int]:  # fmt: skip
    found = _recognise(names, required, optional)
    for ours in required:
        if ours not in found:
            raise InputError(f"{table} needs a column named {ours!r}. It has: {listed(names)}.")
    for at, name in enumerate(names):
        is_index = not name or name.startswith(("Unnamed: ", "__index_level_"))
        if at not in found.values() and not is_index and others(name):
            found.setdefault(name, at)
    for at in found.values():
        if list(names).count(names[at]) > 1:
            raise InputError(f"{table} has two columns named {names[at]!r}. Rename one.")
    return dict(sorted(found.items(), key=lambda item: item[1]))
