"""Tables other than edges, whose columns are known by name: accounts, labels, posts and so on."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa

from graphkit.arrays import offsets
from graphkit.errors import InputError
from graphkit.options.reading import TableSource
from graphkit.tables.batches import Batch, parquet_batches, text_batches
from graphkit.tables.columns import listed, names_an_id, plain_name
from graphkit.tables.layout import named_layout
from graphkit.tables.sources import existing_file, is_parquet, open_parquet, reading
from graphkit.tables.table import Table
from graphkit.tables.values import (
    from_frame,
)

Names = Mapping[str, str]  # our name for a column, and its other usual names, between spaces

ACCOUNT = {"account": "id user author node vertex screenname username handle name"}


def read_table(
    source: TableSource,
    required: Names,
    optional: Names | None = None,
    others: Callable[[str], bool] = lambda name: True,
) -> Table:
    """A file or a data frame. Columns of other names are read if `others` says so."""
    return joined(list(table_batches(source, required, optional, others)))


def joined(parts: list[Table]) -> Table:
    """It empties the parts as it goes, so that the table is never held twice."""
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
    return replace(parts[0], columns=columns, locate=locate, other_lines=other_lines)


def _roomy(column: pa.Array) -> pa.Array:
    return column.cast(pa.large_string()) if column.type == pa.string() else column


def table_batches(
    source: TableSource,
    required: Names,
    optional: Names | None = None,
    others: Callable[[str], bool] = lambda name: True,
) -> Iterator[Table]:
    origin, encoding = source.origin, source.encoding
    in_memory = hasattr(origin, "iloc")
    if not in_memory and not isinstance(origin, str | PathLike):
        raise InputError(f"A table is a file or a data frame, not a {type(origin).__name__}.")
    name = "The data frame" if in_memory else str(origin)
    header: list[str] = []
    chosen: dict[str, int] = {}

    def choose(names: Sequence[str]) -> list[int]:
        header[:] = names
        chosen.update(_choose(name, names, required, optional or {}, others))
        return list(chosen.values())

    with reading(name, encoding):
        if in_memory:
            batches = _frame_batches(origin, choose)
        elif is_parquet(path := existing_file(Path(origin))):
            names = open_parquet(path).schema_arrow.names
            batches = parquet_batches(path, name, None, [names[at] for at in choose(names)])
        else:
            layout = named_layout(path, encoding, lambda row: has_columns(row, required), choose)
            batches = text_batches(path, layout)
        empty = True
        for batch in batches:
            columns = dict(zip(chosen, batch.columns, strict=True))
            empty &= not len(batch.columns[0])
            spellings = {ours: header[at] for ours, at in chosen.items()}
            yield Table(name, columns, header, spellings, batch.locate, batch.other_lines)
    if empty:
        raise InputError(f"{name} has no rows.")


def _frame_batches(frame: Any, choose: Callable[[Sequence[str]], list[int]]) -> Iterator[Batch]:
    if frame.ndim == 1:
        frame = frame.to_frame()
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
            ranked = theirs.split() if aliases else [plain_name(ours)]
            fitting = [
                (name != ours, not names_an_id(name), ranked.index(plain[at]), -len(name), at)
                for at, name in enumerate(names)
                if plain[at] in ranked and at not in found.values()
            ]
            if fitting and ours not in found:
                found[ours] = min(fitting)[-1]
    return found


def _choose(
    table: str,
    names: Sequence[str],
    required: Names,
    optional: Names,
    others: Callable[[str], bool],
) -> dict[str, int]:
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
