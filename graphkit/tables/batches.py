"""Streaming the chosen columns of a table whose layout is known."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, count, islice, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from graphkit.arrays import Array
from graphkit.errors import InputError
from graphkit.tables.files import LONGEST_ROW, TableFile
from graphkit.tables.json_lines import column_of, objects_in
from graphkit.tables.layout import (
    FRAME,
    HEADERS,
    TOTALS,
    Layout,
    are_numbers,
    is_empty,
    may_be_comment,
)
from graphkit.tables.sources import JSON, PARQUET
from graphkit.tables.values import Locate, all_digits, holds, matches, spellings, without_spaces

_PARQUET_ROWS = 1 << 18
_PARQUET_TEXT_ROWS = 1 << 13  # with the longest ids, 16 MiB
_NO_ROW = f"^[#%]|^$|{FRAME}"  # a line that need not have the table's width


@dataclass(frozen=True)
class Batch:
    columns: list[pa.Array]
    locate: Locate  # from a row of the batch to its file and line
    other_lines: int = 0  # comments, blank lines and repeated headers that were passed over

    def __len__(self) -> int:
        return len(self.columns[0])

    def take(self, rows: Array) -> "Batch":
        columns = [column.take(rows) for column in self.columns]
        return Batch(columns, _at(self.locate, rows), self.other_lines)


def _at(locate: Locate, rows: Sequence[int] | Array) -> Locate:
    return lambda row: locate(int(rows[row]))


def read_batches(
    file: TableFile, layout: Layout, positions: list[int], row_groups: list[int] | None = None
) -> Iterator[Batch]:
    chosen = [layout.names[at] for at in positions]
    if file.format in PARQUET:
        return _parquet_batches(file, chosen, row_groups)
    if file.format in JSON:
        return _json_batches(file, chosen)
    return _text_batches(file, layout, positions)


def _parquet_batches(
    file: TableFile, chosen: list[str], row_groups: list[int] | None
) -> Iterator[Batch]:
    parquet = file.open_parquet()
    first = sum(parquet.metadata.row_group(n).num_rows for n in range(min(row_groups or [0])))
    kinds = [each.type for each in parquet.schema_arrow if each.name in chosen]
    size = _PARQUET_ROWS if all(map(pa.types.is_primitive, kinds)) else _PARQUET_TEXT_ROWS
    batches = parquet.iter_batches(size, row_groups, list(set(chosen)), use_threads=False)
    for batch in batches:
        while batch.nbytes < LONGEST_ROW and (more := next(batches, None)):  # to check fewer
            batch = pa.concat_batches([batch, more])
        locate = _at(lambda row: f"{file.name}, row {row + 1}", range(first, first + len(batch)))
        yield Batch([batch.column(name) for name in chosen], locate)
        first += len(batch)


def _json_batches(file: TableFile, chosen: list[str]) -> Iterator[Batch]:
    for lines, blank in file.blocks():
        objects = objects_in(file, lines)
        columns = [pa.array(column_of(objects, key, file.decimal), pa.string()) for key in chosen]
        yield Batch(columns, _at(lambda line: f"{file.name}, line {line}", list(lines)), blank)


def _text_batches(file: TableFile, layout: Layout, positions: list[int]) -> Iterator[Batch]:
    left_out: list[int] = []  # lines that the parser passed over
    parsed, counted, quotes_checked = 0, bool(layout.header) - layout.skip, False

    def locate(parsed_row: int) -> str:
        line = layout.skip + parsed_row + 1
        for passed in left_out:
            line += passed <= line
        return f"{file.name}, line {line}"

    for records, following in pairwise(chain(_parse(file, layout, positions, left_out), [None])):
        assert records is not None
        where = _at(locate, range(parsed, parsed + len(records)))
        if layout.by_spaces:
            batch = _split_lines(records.column(0), layout, positions, where)
        else:
            batch = Batch([records.column(str(at)) for at in positions], where)
            if not quotes_checked and any(holds(each, b"\r\n") for each in records.columns):
                _refuse_stray_quotes(file, layout, positions[0])
                quotes_checked = True
        totals = False  # in a first column that is not read
        if 0 not in positions and not layout.by_spaces:
            totals = pc.is_in(records.column(0), pa.array(TOTALS))
        if np.any(totals) or not all(map(all_digits, batch.columns)):
            batch = _only_data(batch, layout, positions, totals, following is None)
        passed_over = len(records) - len(batch) + len(left_out) - counted
        parsed, counted = parsed + len(records), len(left_out)
        yield Batch(batch.columns, batch.locate, passed_over)


def _parse(
    file: TableFile, layout: Layout, positions: list[int], left_out: list[int]
) -> Iterator[pa.RecordBatch]:
    malformed = []

    def on_other_width(row: Any) -> str:
        if not re.match(_NO_ROW, row.text.strip(f"{layout.separator} \t")):
            malformed.append(row)
            return "error"
        left_out.append(row.number)
        return "skip"

    names = [str(at) for at in range(1 if layout.by_spaces else layout.width)]
    wanted = names if layout.by_spaces else [str(at) for at in positions]
    try:
        yield from pyarrow.csv.open_csv(
            file.open(),
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=LONGEST_ROW,
                skip_rows=layout.skip,
                column_names=names,
                encoding=file.encoding,
            ),
            pyarrow.csv.ParseOptions(
                delimiter="\x1f" if layout.by_spaces else layout.separator,
                quote_char=False if layout.by_spaces else '"',
                newlines_in_values=not layout.by_spaces,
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
            if "\n" in row.text:
                _refuse_stray_quotes(file, layout, positions[0])
            where = f"{file.name}, line {row.number}"
            raise wrong_width(where, row.actual_columns, layout, row.text) from error
        if "straddl" in str(error):
            raise InputError(
                f"{file.name} has a row of over {LONGEST_ROW:,} bytes, or a quote that is never "
                "closed."
            ) from error
        if layout.records:  # Arrow calls a file with only a header empty
            raise


def wrong_width(where: str, found: int, layout: Layout, text: str) -> InputError:
    return InputError(
        f"{where} has {found} columns where {layout.width} are expected: {text[:80]!r}"
    )


def another_table(where: str) -> InputError:
    return InputError(
        f"{where} repeats the header with other columns, or begins another table, as where nodes "
        "stand above edges. Save each table in a file of its own."
    )


def _split_lines(lines: pa.Array, layout: Layout, positions: list[int], locate: Locate) -> Batch:
    lines = pc.utf8_trim(lines, " \t\ufeff")
    cells = pc.ascii_split_whitespace(lines)
    whole = pc.equal(pc.list_value_length(cells), layout.width)
    if whole.false_count or holds(lines, b"#%"):
        if (row := pc.index(pc.or_(whole, matches(lines, _NO_ROW)), False).as_py()) >= 0:
            raise wrong_width(locate(row), len(cells[row]), layout, lines[row].as_py())
        comment = r"^[#%]\s" if 0 in positions else r"^[#%][\s\d]"  # or it is judged as a cell
        rows = np.flatnonzero(pc.and_not(whole, matches(lines, comment)))
        cells, locate = cells.take(rows), _at(locate, rows)
    columns = [pc.list_element(cells, at) for at in positions]
    if holds(lines, b'"'):
        columns = [pc.ascii_trim(column, '"') for column in columns]
    return Batch(columns, locate)


def _only_data(batch: Batch, layout: Layout, positions: list[int], totals: Any, end: bool) -> Batch:
    """Trimmed, and without blank rows, comments, totals and repeated headers."""
    batch = Batch([_cells(column) for column in batch.columns], batch.locate)
    names = [layout.names[at] for at in positions]
    headers = [*spellings(*names[:2]), *HEADERS]
    left, right = positions.index(min(positions)), positions.index(max(positions[:2]))
    firsts, lasts = batch.columns[left], batch.columns[right]
    begins_with_numbers = are_numbers(layout.values(positions[left]))

    # Only the few rows that could be something else are looked at one by one.
    totals = pc.or_(totals, pc.is_in(firsts, pa.array(TOTALS)))
    suspects = pc.or_(totals, pc.is_in(firsts, pa.array(["```", *headers])))
    if pc.less(firsts, ".").true_count:  # some are blank, or begin with a sign
        start = "^[#%(]|^---" if begins_with_numbers else r"^[#%]( |$)|^\(|^---"
        blank = pc.and_(pc.equal(firsts, ""), pc.equal(lasts, ""))
        suspects = pc.or_(pc.or_(suspects, blank), matches(firsts, start))
    if not suspects.true_count:
        return batch
    words = firsts.filter(pc.invert(pc.or_(suspects, pc.ascii_is_decimal(firsts))))
    among_numbers = begins_with_numbers and are_numbers(["0", *words.unique()[:50].to_pylist()])
    beside_numbers, may_be_sums = any(map(str.isdecimal, layout.values(positions[right]))), []
    beside_text = not (beside_numbers or np.any(pc.and_not(pc.ascii_is_decimal(lasts), suspects)))

    def is_data(row: int, cells: list[str]) -> bool:
        if is_empty(cells) or list(map(str.lower, cells)) == list(map(str.lower, names)):
            return False
        if 0 in positions and may_be_comment(cells[left]):
            is_tag, is_post = cells[left][1:2].strip(), layout.has_prose and any(cells[1:])
            return not among_numbers and bool(is_tag or is_post)
        if totals[row].as_py():
            figures = [cell for cell in cells if cell not in TOTALS]
            if are_numbers(["0", *figures]) and (beside_numbers or not cells[right]):
                may_be_sums.append(row)
            is_odd = among_numbers and cells[left] in TOTALS
            return not (is_odd or (beside_text and cells[right].isdecimal()))
        if len({*cells[:2]}.intersection(headers)) == 2:
            raise another_table(batch.locate(row))
        return True

    rows, kept = np.flatnonzero(suspects), np.ones(len(batch), bool)
    cells = zip(*(column.to_pylist() for column in batch.take(rows).columns), strict=True)
    kept[rows] = list(map(is_data, rows.tolist(), map(list, cells)))
    # Beside numeric ids or a blank, `Total` is an account unless each such row ends a table.
    if not np.append(kept[1:], not end)[np.asarray(totals)].any():
        kept[may_be_sums] = False
    return batch.take(np.flatnonzero(kept))


def _cells(column: pa.Array) -> pa.Array:
    if holds(column, b"\xef"):  # each file that was joined with `cat` may bring a byte-order mark
        column = pc.replace_substring_regex(column, '^\ufeff(?:"(.*)"$)?', r"\1")
    if holds(column, b'"'):  # Arrow takes a quote after a space for text
        column = pc.replace_substring_regex(column, r'^\s+"([^"]*)"\s*$', r"\1")
    return without_spaces(column)


def _refuse_stray_quotes(file: TableFile, layout: Layout, key: int) -> None:
    """Arrow lets a stray quote take in the rows after it, so values that span lines are checked.

    Such a record must be valid CSV, and its lines must not each be a row, with an id at `key`.
    """
    separator, lines = str(layout.separator), list[str]()

    def noted() -> Iterator[str]:
        with file.open_text() as text:
            for line in islice(iter(partial(text.readline, LONGEST_ROW), ""), layout.skip, None):
                lines.append(line.lstrip("\ufeff"))
                yield lines[-1]

    def are_rows() -> bool:
        rows = [line.rstrip("\n").split(separator) for line in lines if line.strip()]
        keys = [row[key] if len(row) == layout.width else "" for row in rows]
        return all(keys) and " " not in "".join(keys) and len({*map(str.isdecimal, keys)}) == 1

    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))
    reader = csv.reader(noted(), delimiter=separator, strict=True)
    for number in count(layout.skip + 1):
        lines.clear()
        try:
            if next(reader, None) is None:
                return
            stray = len(lines) > 1 and are_rows()
        except csv.Error:
            stray = len(lines) > 1
        if stray:
            raise InputError(
                f"{file.name}, line {number}: a quote opens and is not closed before the line "
                "break, so it takes in the rows after it. Close or remove the quote, "
                "or save the file without its columns of text."
            )
