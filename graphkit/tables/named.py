"""Tables other than edges, whose columns are known by name: accounts, labels, posts and so on."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from os import PathLike
from typing import Any

import pyarrow as pa

from graphkit.arrays import offsets
from graphkit.errors import InputError
from graphkit.options.reading import TableSource
from graphkit.tables.batches import Batch, read_batches
from graphkit.tables.columns import (
    listed,
    names_an_id,
    plain_name,
    position_of,
    refuse_twins,
    require_position,
)
from graphkit.tables.files import TableFile
from graphkit.tables.layout import Layout, find_layout
from graphkit.tables.table import Table
from graphkit.tables.values import from_frame

Names = Mapping[str, str]  # our name for a column, and its other usual names, between spaces

ACCOUNT = {"account": "id user author did node vertex twitter screenname username handle name"}
_FRAME = "The data frame"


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
    return replace(parts[0], columns=columns, locate=locate, other_lines=other_lines, is_whole=True)


def _roomy(column: pa.Array) -> pa.Array:
    return column.cast(pa.large_string()) if column.type == pa.string() else column


def table_batches(
    source: TableSource,
    required: Names,
    optional: Names | None = None,
    others: Callable[[str], bool] = lambda name: True,
    unnamed: bool = False,
) -> Iterator[Table]:
    """With `unnamed`, one column of text without a header is the required one."""
    origin, account = source.origin, source.account_column if "account" in required else None

    def tables(
        name: str, layout: Layout, read: Callable[[list[int]], Iterable[Batch]]
    ) -> Iterator[Table]:
        chosen, rows = {"account": 0}, 0
        if layout.header is not None:
            chosen = _choose(name, layout, required, optional or {}, others, account)
        spellings = {ours: layout.names[at] for ours, at in chosen.items()}
        for batch in read(list(chosen.values())):
            rows += len(batch)
            columns = dict(zip(chosen, batch.columns, strict=True))
            described = layout.names, spellings, batch.locate, batch.other_lines
            yield Table(name, columns, *described, source.decimal, layout.separator)
        if not rows:
            raise InputError(f"{name} has no rows.")

    def is_header(cells: Sequence[str]) -> bool:
        if account and not account.isdecimal() and position_of(account, cells) is not None:
            return True
        return len(_recognise(cells, required)) == len(required)

    if hasattr(origin, "iloc"):
        frame = origin.to_frame() if origin.ndim == 1 else origin
        frame = frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame
        yield from tables(_FRAME, Layout.of_frame(frame), partial(_frame_batches, frame))
        return
    if not isinstance(origin, str | PathLike):
        raise InputError(f"A table is a file or a data frame, not a {type(origin).__name__}.")
    file, *more = TableFile.all_in(source, str(origin))
    if more:
        raise InputError(f"{origin} holds {len(more) + 1} tables. Unpack it, and name one.")
    with file.reading():
        layout = find_layout(file, is_header)
        if layout.header is None and layout.records and not (unnamed and layout.width == 1):
            layout = layout.below(layout.records[0])
        layout, source = replace(layout, has_prose=layout.width > 1), file
        yield from tables(file.name, layout, partial(read_batches, file, layout))


def _frame_batches(frame: Any, positions: list[int]) -> list[Batch]:
    columns = [from_frame(frame.iloc[:, at]) for at in positions]
    return [Batch(columns, lambda row: f"{_FRAME}, row {row + 1}")]


def _recognise(
    names: Sequence[str], *wanted: Names, known: Mapping[str, int] | None = None
) -> dict[str, int]:
    """A column's own name comes before any other's usual name, and `user_id` before `user`."""
    plain = [plain_name(name) for name in names]
    found = dict(known or {})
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
    layout: Layout,
    required: Names,
    optional: Names,
    others: Callable[[str], bool],
    account: str | None,
) -> dict[str, int]:
    names, found = list(layout.names), {}
    if "account" in required:
        found["account"] = _account_column(table, names, required["account"], account)
    if any("label" in f"{ours} {theirs}".split() for ours, theirs in optional.items()):
        names = ["" if _is_display_name(layout, at) else name for at, name in enumerate(names)]
    found = _recognise(names, required, optional, known=found)
    for ours in required:
        if ours not in found:
            raise InputError(f"{table} needs a column named {ours!r}. It has: {listed(names)}.")
    for at, name in enumerate(names):
        is_index = not name or name.startswith(("Unnamed: ", "__index_level_"))
        if at not in found.values() and not is_index and others(name):
            found.setdefault(f"{name}_" if name == "account" else name, at)
    refuse_twins(table, layout.names, list(found.values()))
    return dict(sorted(found.items(), key=lambda item: item[1]))


def _account_column(table: str, names: list[str], usual: str, given: str | None) -> int:
    if given is not None:
        return require_position(table, given, names) if len(names) > 1 else 0
    position = _recognise(names, {"account": usual}).get("account")
    if position is None:
        raise InputError(
            f"{table} needs a column named 'account'. It has: {listed(names)}. Name the one that "
            "holds the accounts with --account-column."
        )
    ids = {plain_name(name): name for name in names if names_an_id(name)}
    rivals = [name for plain, name in ids.items() if plain in usual.split()]
    if len(rivals) > 1 and plain_name(names[position]) != "account":
        raise InputError(
            f"{table}: each of {listed(rivals)} could hold the accounts. Choose with "
            "--account-column."
        )
    return position


def _is_display_name(layout: Layout, column: int) -> bool:
    """Gephi's `Label` is what it shows for a node, so nearly every row has its own."""
    values = layout.values(column)
    enough = len(layout.rows) > (2 if layout.width > 2 else 12)  # else there may be one a party
    is_label = plain_name(layout.names[column]) == "label"
    return is_label and enough and len(set(values)) >= 0.9 * len(values)
