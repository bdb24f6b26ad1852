"""Streaming the chosen columns of a text or Parquet file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from graphkit.errors import InputError
from graphkit.tables.layout import COMMENT, WHITESPACE, Layout
from graphkit.tables.sources import open_bytes, open_parquet
from graphkit.tables.values import holds

LONGEST_ROW = 1 << 20  # bytes; as many are read at a time
_PARQUET_ROWS = 1 << 18
_PARQUET_TEXT_ROWS = 1 << 13  # with the longest ids, 16 MiB


@dataclass(frozen=True)
class Batch:
    columns: list[pa.Array]
    locate: Callable[[int], str]  # from a row of the batch to its file and line
    other_lines: int = 0  # comments, blank lines and repeated headers that were passed over
    unlinked: int = 0  # vertices of a graph file that have no edge, and so are no accounts


def parquet_batches(
    path: Path, name: str, row_groups: list[int] | None, chosen: list[str]
) -> Iterator[Batch]:
    file = open_parquet(path)
    first = sum(file.metadata.row_group(group).num_rows for group in range(min(row_groups or [0])))
    only_numbers = all(
        pa.types.is_primitive(each.type) for each in file.schema_arrow if each.name in chosen
    )
    rows = _PARQUET_ROWS if only_numbers else _PARQUET_TEXT_ROWS
    for batch in file.iter_batches(rows, row_groups, chosen, use_threads=False):

        def locate(row: int, first: int = first) -> str:
            return f"{name}, row {first + row + 1}"

        yield Batch([batch.column(column) for column in chosen], locate)
        first += len(batch)


def text_batches(path: Path, layout: Layout) -> Iterator[Batch]:
    positions = layout.columns
    keys = 2 if layout.edges else len(positions)  # the columns that tell data from other lines
    left_out: list[int] = []  # lines that the parser passed over
    parsed, counted = 0, bool(layout.header) - layout.skip

    def locate(parsed_row: int) -> str:
        line = layout.skip + parsed_row + 1
        for passed in left_out:
            line += passed <= line
        return f"{path}, line {line}"

    for batch in _parse(path, layout, left_out):
        if layout.separator == WHITESPACE:
            columns, rows = _split_lines(batch.column(0), layout, parsed, locate)
        else:
            _refuse_swallowed_rows(batch, layout, parsed, locate)
            columns = [_cells(batch.column(str(at))) for at in positions]
            rows = np.arange(parsed, parsed + len(batch))
        if 0 in positions:  # each file that was joined with `cat` may bring a byte-order mark
            first = positions.index(0)
            columns[first] = pc.utf8_ltrim(columns[first], "\ufeff")
        other = _spell(columns, [""] * keys)
        if 0 in positions:
            comment = _is_comment(columns[positions.index(0)], layout)
            if not layout.edges and keys > 1:  # a post, a tag or #N/A may begin a row
                worded = pc.and_(pc.starts_with(columns[0], "# "), layout.numeric)
                comment = pc.and_(comment, pc.or_(worded, _spell(columns[1:], [""] * keys)))
            other = pc.or_(other, comment)
        if layout.header:
            names = [layout.header[at] for at in positions[:keys]]
            other = pc.or_(other, _spell(columns, names))
            if keys > 1 and (row := pc.index(_spell(columns, names[::-1]), True).as_py()) >= 0:
                raise InputError(
                    f"{locate(int(rows[row]))} repeats the header with its columns swapped. "
                    "Give the files that were joined here one by one."
                )
        if pc.any(other).as_py():
            data = pc.invert(other)
            columns, rows = [column.filter(data) for column in columns], rows[np.asarray(data)]

        def locate_kept(row: int, rows: Any = rows) -> str:
            return locate(int(rows[row]))

        passed_over = len(batch) - len(rows) + len(left_out) - counted
        parsed, counted = parsed + len(batch), len(left_out)
        yield Batch(columns, locate_kept, passed_over)


def _cells(column: pa.Array) -> pa.Array:
    if holds(column, b'"'):  # Arrow takes a quote after a space for text
        column = pc.replace_substring_regex(column, r'^\s+"([^"]*)"\s*$', r"\1")
    return pc.utf8_trim_whitespace(column)


def _spell(columns: list[pa.Array], words: list[str]) -> pa.Array:
    """The rows that begin with these words."""
    return reduce(pc.and_, map(pc.equal, columns, words))


def _refuse_swallowed_rows(
    batch: Any, layout: Layout, first: int, locate: Callable[[int], str]
) -> None:
    """A stray quote in a name or a bio makes one value of the rows that follow it.

    Such a value holds a row's worth of separators for each line break. Prose has a space after
    its commas, so those do not count.
    """
    for at in set(range(layout.width)) - set(layout.columns if layout.edges else []):
        values = batch.column(str(at))
        if not holds(values, b"\r\n"):
            continue
        breaks = np.asarray(pc.count_substring_regex(values, r"[\r\n]+[^\r\n]"))
        separators = np.asarray(pc.count_substring(values, layout.separator))
        if layout.separator != "\t":
            separators = separators - pc.count_substring(values, layout.separator + " ").to_numpy()
        suspects = np.flatnonzero((breaks > 0) & (separators >= breaks * (layout.width - 1)))
        for row in suspects.tolist():
            start, value = (each[row].cast(pa.binary()).as_py() for each in (batch[0], values))
            if not layout.edges and not _goes_on_like_rows(start, value, layout):
                continue
            raise InputError(
                f"{locate(first + row)}: a quote opens in column {at + 1} and takes in the rows "
                "after it. Close or remove the quote, or save the file without that column."
            )


def _goes_on_like_rows(first_cell: bytes, value: bytes, layout: Layout) -> bool:
    """Among millions of posts, some hold many commas by chance. Rows also begin with an id."""
    starts = [line.split(layout.separator.encode())[0] for line in value.splitlines()[1:] if line]
    if layout.numeric:
        return all(each.isdigit() and abs(len(each) - len(first_cell)) < 2 for each in starts)
    return len(starts) > 1 and not any(b" " in each for each in starts)


def _is_comment(starts: pa.Array, layout: Layout) -> pa.Array:
    """Among text ids, `#tag` is an account and only `# words` is a comment."""
    marks = [mark if layout.numeric else mark + " " for mark in COMMENT]
    return pc.or_(*(pc.starts_with(starts, mark) for mark in marks))


def _wrong_width(where: str, found: int, layout: Layout, text: str) -> InputError:
    return InputError(
        f"{where} has {found} columns where {layout.width} are expected: {text[:80]!r}"
    )


def _parse(path: Path, layout: Layout, left_out: list[int]) -> Iterator[Any]:
    malformed = []

    def on_other_width(row: Any) -> str:
        if row.text.strip(layout.separator + " \t") and not row.text.lstrip().startswith(COMMENT):
            malformed.append(row)
            return "error"
        left_out.append(row.number)
        return "skip"

    whole_lines = layout.separator == WHITESPACE
    names = [str(at) for at in range(1 if whole_lines else layout.width)]
    wanted = names if whole_lines else [str(at) for at in layout.columns]
    try:
        yield from pyarrow.csv.open_csv(
            open_bytes(path),
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=LONGEST_ROW,
                skip_rows=layout.skip,
                column_names=names,
                encoding=layout.encoding,
            ),
            pyarrow.csv.ParseOptions(
                delimiter="\x1f" if whole_lines else layout.separator,
                quote_char=False if whole_lines else '"',
                newlines_in_values=not whole_lines,
                ignore_empty_lines=False,
                invalid_row_handler=on_other_width,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.binary()) | dict.fromkeys(wanted, pa.string())
            ),
        )
    except pa.ArrowInvalid as error:
        if malformed:
            row = malformed[0]
            where = f"{path}, line {row.number}"
            raise _wrong_width(where, row.actual_columns, layout, row.text) from error
        if "straddl" in str(error):
            raise InputError(
                f"{path} has a row of over {LONGEST_ROW:,} bytes, or a quote that is never closed."
            ) from error
        if layout.has_rows:
            raise


def _split_lines(
    lines: pa.Array, layout: Layout, first: int, locate: Callable[[int], str]
) -> tuple[list[pa.Array], Any]:
    lines = pc.utf8_trim_whitespace(lines)
    cells = pc.ascii_split_whitespace(lines)
    whole = pc.equal(pc.list_value_length(cells), layout.width)
    comment = pc.is_in(pc.utf8_slice_codeunits(lines, 0, 1), pa.array(["", *COMMENT]))
    if (row := pc.index(pc.or_(whole, comment), False).as_py()) >= 0:
        raise _wrong_width(locate(first + row), len(cells[row]), layout, lines[row].as_py())
    data = pc.and_not(whole, _is_comment(lines, layout))
    cells = cells.filter(data)
    columns = [pc.list_element(cells, at) for at in layout.columns]
    return [pc.ascii_trim(column, '"') for column in columns], first + np.flatnonzero(data)
