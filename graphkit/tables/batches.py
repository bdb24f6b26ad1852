"""Streaming the chosen columns of a table whose layout is known."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from graphkit.arrays import Array
from graphkit.errors import InputError
from graphkit.tables.files import LONGEST_ROW, TableFile
from graphkit.tables.ids import SHEET_ERROR
from graphkit.tables.json_lines import json_tables
from graphkit.tables.layout import COMMENT, FRAME, TOTALS, Layout, are_numbers
from graphkit.tables.sources import JSON, PARQUET
from graphkit.tables.values import BLANK_SIGNS, Locate, all_digits, holds, spellings, without_spaces

_PARQUET_ROWS = 1 << 18
_PARQUET_TEXT_ROWS = 1 << 13  # with the longest ids, 16 MiB
_OTHER_HEADERS = ("source", "target", "id", "label", "name")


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
    if file.format in PARQUET:
        return _parquet_batches(file, [layout.names[at] for at in positions], row_groups)
    if file.format in JSON:
        return _json_batches(file, layout, positions)
    return _text_batches(file, layout, positions)


def _parquet_batches(
    file: TableFile, chosen: list[str], row_groups: list[int] | None
) -> Iterator[Batch]:
    parquet = file.open_parquet()
    first = sum(parquet.metadata.row_group(n).num_rows for n in range(min(row_groups or [0])))
    only_numbers = all(
        pa.types.is_primitive(each.type) for each in parquet.schema_arrow if each.name in chosen
    )
    size = _PARQUET_ROWS if only_numbers else _PARQUET_TEXT_ROWS
    for batch in parquet.iter_batches(size, row_groups, list(set(chosen)), use_threads=False):
        locate = _at(lambda row: f"{file.name}, row {row + 1}", range(first, first + len(batch)))
        yield Batch([batch.column(name) for name in chosen], locate)
        first += len(batch)


def _json_batches(file: TableFile, layout: Layout, positions: list[int]) -> Iterator[Batch]:
    types = {layout.names[at]: layout.types[at] for at in positions}
    for name, kind in types.items():
        if kind is None:
            raise InputError(f"{file.name}: {name!r} must hold only text or only numbers.")
    for table, lines, blank in json_tables(file, pa.schema(types)):
        columns = [table[layout.names[at]].combine_chunks() for at in positions]
        yield Batch(columns, _at(lambda line: f"{file.name}, line {line}", lines), blank)


def _text_batches(file: TableFile, layout: Layout, positions: list[int]) -> Iterator[Batch]:
    left_out: list[int] = []  # lines that the parser passed over
    parsed, counted, quotes_checked = 0, bool(layout.header) - layout.skip, False

    def locate(parsed_row: int) -> str:
        line = layout.skip + parsed_row + 1
        for passed in left_out:
            line += passed <= line
        return f"{file.name}, line {line}"

    for records in _parse(file, layout, positions, left_out):
        where = _at(locate, range(parsed, parsed + len(records)))
        if layout.by_spaces:
            batch = _split_lines(records.column(0), layout, positions, where)
        else:
            batch = Batch([records.column(str(at)) for at in positions], where)
            if not quotes_checked and any(holds(each, b"\r\n") for each in records.columns):
                _refuse_stray_quotes(file, layout, positions[0])
                quotes_checked = True
        if not all(map(all_digits, batch.columns)):
            batch = _only_data(batch, layout, positions)
        passed_over = len(records) - len(batch) + len(left_out) - counted
        parsed, counted = parsed + len(records), len(left_out)
        yield Batch(batch.columns, batch.locate, passed_over)


def _parse(
    file: TableFile, layout: Layout, positions: list[int], left_out: list[int]
) -> Iterator[pa.RecordBatch]:
    malformed = []

    def on_other_width(row: Any) -> str:
        text = row.text.strip(f"{layout.separator} \t")
        if text and not text.startswith(COMMENT) and not re.match(FRAME, text):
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


def _split_lines(lines: pa.Array, layout: Layout, positions: list[int], locate: Locate) -> Batch:
    lines = pc.utf8_trim(lines, " \t\ufeff")
    cells = pc.ascii_split_whitespace(lines)
    whole = pc.equal(pc.list_value_length(cells), layout.width)
    if whole.false_count or holds(lines, b"#%"):
        other = pc.match_substring_regex(lines, f"^[#%]|^$|{FRAME}")
        if (row := pc.index(pc.or_(whole, other), False).as_py()) >= 0:
            raise wrong_width(locate(row), len(cells[row]), layout, lines[row].as_py())
        rows = np.flatnonzero(pc.and_not(whole, _is_comment(lines, layout.comment)))
        cells, locate = cells.take(rows), _at(locate, rows)
    columns = [pc.list_element(cells, at) for at in positions]
    if holds(lines, b'"'):
        columns = [pc.ascii_trim(column, '"') for column in columns]
    return Batch(columns, locate)


def _is_comment(starts: pa.Array, pattern: str) -> pa.Array:
    """A spreadsheet's #N/A or #NAME? is a value."""
    values = "|".join([SHEET_ERROR, *(f"^{sign}$" for sign in BLANK_SIGNS if sign[0] == "#")])
    first_words = pc.replace_substring_regex(starts, r"\s.*", "")
    comment = pc.match_substring_regex(starts, pattern or "^[#%] ")
    return pc.and_not(comment, pc.match_substring_regex(first_words, values))


def _only_data(batch: Batch, layout: Layout, positions: list[int]) -> Batch:
    """Trimmed, and without blank rows, comments, totals and repeated headers."""
    batch = Batch([_cells(column) for column in batch.columns], batch.locate)
    columns, names = batch.columns, [layout.names[at] for at in positions]
    words = spellings(*names[:2], *_OTHER_HEADERS)
    by_position, ends = dict(zip(positions, columns, strict=True)), sorted(positions[:2])
    leftmost = by_position[ends[0]]
    may_comment = 0 in by_position and holds(by_position[0], b"#%")
    suspects = pc.is_in(leftmost, pa.array(["", "```", *words, *TOTALS]))
    if not (suspects.true_count or may_comment or pc.starts_with(leftmost, "---").true_count):
        return batch

    def spell(choices: Sequence[Sequence[str]], columns: list[pa.Array]) -> pa.Array:
        found = map(pc.is_in, columns, map(pa.array, choices))
        return reduce(pc.and_, found, pa.repeat(True, len(batch)))

    blanks = [[""]] * len(positions)
    ruled = reduce(pc.and_, (pc.match_substring_regex(each, FRAME) for each in columns[:2]))
    repeated = spell([spellings(name) for name in names], columns)
    other = [spell(blanks, columns), ruled, repeated, _is_total(by_position, layout, ends)]
    if may_comment:
        comment = _is_comment(by_position[0], layout.comment)
        # A post may begin like one, but has other cells beside it.
        other.append(comment if layout.comment else pc.and_(comment, spell(blanks, columns[1:])))
    if len(columns) > 1:
        headers = pc.and_(spell([words, words], columns), pc.not_equal(*columns[:2]))
        if (row := pc.index(pc.and_not(headers, repeated), True).as_py()) >= 0:
            raise InputError(
                f"{batch.locate(row)} repeats the header with other columns, or begins another "
                "table, as where nodes stand above edges. Save each table in a file of its own."
            )
    return batch.take(np.flatnonzero(pc.invert(reduce(pc.or_, other))))


def _is_total(columns: dict[int, pa.Array], layout: Layout, ends: list[int]) -> pa.Array:
    """`Total` is an account unless it stands among numbers, or beside a number among text."""
    named = pc.is_in(columns[ends[0]], pa.array(TOTALS))
    if are_numbers(layout.values(ends[0])):
        return named
    among_text = not any(are_numbers([value]) for value in layout.values(ends[-1]))
    return pc.and_(pc.and_(named, among_text), pc.ascii_is_decimal(columns[ends[-1]]))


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
        for line in islice(file.lines(), layout.skip, None):
            lines.append(line)
            yield line

    def are_rows() -> bool:
        keys = []
        for line in lines:
            if line.count(separator) == layout.width - 1:
                keys.append(line.rstrip("\n").split(separator)[key])
            elif line.strip():
                return False
        return (
            len({each.isdecimal() for each in keys}) == 1 and all(keys) and " " not in "".join(keys)
        )

    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))
    reader, number = csv.reader(noted(), delimiter=separator, strict=True), layout.skip
    while True:
        lines.clear()
        number += 1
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
