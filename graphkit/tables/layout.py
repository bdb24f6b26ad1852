"""Working out how a text table is laid out, from its first lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from graphkit.errors import InputError
from graphkit.options.stages import BuildOptions
from graphkit.tables.columns import Columns, find_columns, numbered, require_columns
from graphkit.tables.sources import is_workbook, open_bytes

WHITESPACE = " "
COMMENT = ("#", "%")
_SEPARATORS = ("\t", ";", ",", "|", WHITESPACE)  # on a tie, the one less likely inside a value
_SAMPLE = 1 << 16  # characters; also the longest first line
_SAMPLE_LINES, _HEADER_LINES = 300, 50

Row = tuple[int, list[str]]  # line number from 1, and cells


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int
    skip: int  # lines before the data
    columns: list[int]  # the positions to read; for edges, source, target and any weight
    header: list[str] | None
    edges: bool
    encoding: str
    numeric: bool  # whether the first ids are numbers, so that none can begin with # or %
    has_rows: bool
    line_bytes: float


Choose = Callable[[Sequence[str]], list[int]]  # from a header to the positions to read


class _Sample:
    """A file's first lines, split in every way that they might be."""

    def __init__(self, path: Path, encoding: str):
        self.encoding = "utf-8" if is_workbook(path) else encoding
        self.lines = _first_lines(path, self.encoding)
        separators = (",",) if is_workbook(path) else _SEPARATORS
        self.tables = {separator: _split(self.lines, separator) for separator in separators}
        self.by_fit = sorted(separators, key=lambda s: -_usual_width(_data(self.tables[s]))[1])

    def layout(
        self, separator: str, skip: int, header: list[str] | None, choose: Choose, edges: bool
    ) -> Layout:
        rows = [row for row in _data(self.tables[separator]) if row[0] > skip]
        width = len(header) if header else _usual_width(rows)[0]
        if header and rows and _usual_width(rows) == (width + 1, 1) and _has_row_numbers(rows):
            header, width = ["", *header], width + 1  # R leaves its row names unnamed
        columns = choose(header or numbered(width))
        keys = columns[:2] if edges else [0]
        ids = [cells[key] for _, cells in rows if len(cells) == width for key in keys]
        line_bytes = sum(map(len, self.lines)) / len(self.lines) + 1
        return Layout(
            separator,
            width,
            skip,
            columns,
            header,
            edges,
            self.encoding,
            any(ids) and _numbers(ids),
            bool(rows),
            line_bytes,
        )


def named_layout(
    path: Path, encoding: str, is_header: Callable[[Sequence[str]], bool], choose: Choose
) -> Layout:
    """For a table that must have a header."""
    sample = _Sample(path, encoding)
    found = []
    for separator in sample.by_fit:
        rows = sample.tables[separator]
        width, share = _usual_width(_data(rows))
        headers = [row for row in _uncommented(rows, width) if is_header(row[1])]
        fitting = [row for row in headers if width - 1 <= len(row[1]) <= width]
        if headers:
            line, cells = (fitting or headers)[0]
            several = len(cells) > 1 and (separator != WHITESPACE or (fitting and share == 1))
            found.append(((bool(several), separator != WHITESPACE), separator, line, cells))
    if not found:
        rows = sample.tables[sample.by_fit[0]]
        width = _usual_width(_data(rows))[0]
        choose(next((cells for _, cells in rows if not _is_title(cells, width)), rows[0][1]))
        raise InputError(f"{path} has no header in its first {_HEADER_LINES} lines.")
    _, separator, line, cells = max(found, key=lambda each: each[0])
    return sample.layout(separator, line, cells, choose, edges=False)


def list_layout(
    path: Path, encoding: str, is_header: Callable[[Sequence[str]], bool]
) -> Layout | None:
    """For one value a line, without a header. None if the file is not like that."""
    sample = _Sample(path, encoding)
    if any(len(cells) > 1 for rows in sample.tables.values() for _, cells in _data(rows)):
        return None
    rows = _data(sample.tables[","])
    if not rows or is_header(rows[0][1]):
        return None
    numeric = _numbers([cells[0] for _, cells in rows])
    return Layout(",", 1, rows[0][0] - 1, [0], None, False, sample.encoding, numeric, True, 1)


def edge_layout(path: Path, options: BuildOptions, counts_matter: bool) -> Layout:
    """With `counts_matter`, a third column without a name may not be passed over."""
    sample = _Sample(path, options.encoding)
    tables, by_fit = sample.tables, sample.by_fit

    def layout(separator: str, skip: int, given: BuildOptions, header: list[str] | None) -> Layout:
        def choose(names: Sequence[str]) -> list[int]:
            return require_columns(path, names, given).positions

        return sample.layout(separator, skip, header, choose, edges=True)

    by_number = all((choice or "").isdecimal() for choice in (options.source, options.target))
    for separator in by_fit:
        found = _find_header(tables[separator], BuildOptions() if by_number else options)
        if found:
            return layout(separator, found[0], options, found[1])

    separator = by_fit[0]
    rows = _data(tables[separator])
    width = _usual_width(rows)[0]
    if width < 2:
        raise InputError(f"{path} has no rows with two columns, for a source and a target.")
    while len(rows) > 1 and _is_title(rows[0][1], width):
        rows = rows[1:]
    line, first = rows[0]
    by_name = any(
        not (c or "1").isdecimal() or c == "0"
        for c in (options.source, options.target, options.weight)
    )
    indexed = first[:3] == ["", "0", "1"]  # by pandas, from a frame without column names
    if by_name or indexed or _stands_out(first, rows[1:]):
        return layout(separator, line, options, first)
    if not by_number:
        _check_unnamed(path, rows, width, counts_matter and options.weight is None)
    unnamed = replace(options, source=options.source or "1", target=options.target or "2")
    return layout(separator, line - 1, unnamed, None)


def _first_lines(path: Path, encoding: str) -> list[str]:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError:
        raise InputError(f"--encoding {encoding} is not an encoding that Python knows.") from None
    with io.TextIOWrapper(open_bytes(path), encoding) as file:
        text = file.read(_SAMPLE)
    if "\0" in text:
        raise UnicodeError
    lines = text.removeprefix("\ufeff").split("\n")
    if len(text) == _SAMPLE:
        lines.pop()
        if not lines:
            raise InputError(f"{path}, line 1 is longer than {_SAMPLE:,} characters.")
    if not any(line.strip() for line in lines):
        raise InputError(f"{path} is empty.")
    return lines[:_SAMPLE_LINES]


def _split(lines: list[str], separator: str) -> list[Row]:
    def cells(line: str) -> list[str]:
        if separator == WHITESPACE:
            return [cell.strip('"') for cell in line.split()]
        return [
            cell.strip()
            for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        ]

    rows = [(number, cells(line)) for number, line in enumerate(lines, 1)]
    return [row for row in rows if any(row[1])]


def _data(rows: list[Row]) -> list[Row]:
    return [row for row in rows if not row[1][0].startswith(COMMENT)]


def _usual_width(rows: list[Row]) -> tuple[int, float]:
    """The commonest number of columns, from two, and the share of rows that have it."""
    widths = Counter(len(cells) for _, cells in reversed(rows) if len(cells) > 1)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return width, count / max(1, len(rows))


def _uncommented(rows: list[Row], width: int) -> Iterator[Row]:
    """The rows that could be a header."""
    for line, cells in rows[:_HEADER_LINES]:
        if cells[0].startswith(COMMENT):  # SNAP and numpy.savetxt write the header as a comment
            first = cells[0].lstrip("#% ")
            cells = [first, *cells[1:]] if first or len(cells) == width else cells[1:]
            if width and len(cells) != width:
                continue
        yield line, cells


def _find_header(rows: list[Row], options: BuildOptions) -> Row | None:
    width = _usual_width(_data(rows))[0]
    for line, cells in _uncommented(rows, width):
        columns = (
            find_columns(cells, options) if not width or abs(len(cells) - width) <= 1 else None
        )
        if columns and not _among_its_like(line, cells, columns, _data(rows)):
            return line, cells
    return None


def _among_its_like(line: int, cells: list[str], columns: Columns, rows: list[Row]) -> bool:
    """Whether a row such as `user1,user2` is an edge after all, as the other rows suggest."""

    def shapes(row: list[str]) -> set[str]:
        return {re.sub(r"\d+", "0", row[end]) for end in columns[:2]}

    others = [row for row in rows if len(row[1]) == len(cells) and set(row[1]) != set(cells)]
    if any("0" in shape or len(shape) == 1 for shape in shapes(cells)) and any(
        shapes(cells) & shapes(other) for _, other in others
    ):
        return True
    above = [
        other
        for number, other in others
        if number < line and all(other[end] for end in columns[:2])
    ]
    return len(above) > 1 and not _numbers(
        [o[end] for n, o in others if n > line for end in columns[:2]]
    )


def _numbers(cells: list[str]) -> bool:
    return all(re.fullmatch(r"[-+]?\d[\d.,]*([eE][-+]?\d+)?|", cell) for cell in cells)


def _is_title(cells: list[str], width: int) -> bool:
    return (len(cells) != width or sum(map(bool, cells)) < 2) and not _numbers(cells[:1])


def _stands_out(first: list[str], rest: list[Row]) -> bool:
    """Whether words stand above a column of numbers, as only a header would."""
    columns = zip(*(cells for _, cells in rest if len(cells) == len(first)), strict=True)
    return not any(cell and _numbers([cell]) for cell in first) and any(
        any(column) and _numbers(list(column)) and name
        for name, column in zip(first, columns, strict=False)
    )


def _has_row_numbers(rows: list[Row]) -> bool:
    firsts = [cells[0] for _, cells in rows]
    if not all(first.isascii() and first.isdecimal() and len(first) < 10 for first in firsts):
        return False
    return all(int(earlier) < int(later) for earlier, later in pairwise(firsts))


def _check_unnamed(path: Path, rows: list[Row], width: int, counts_matter: bool) -> None:
    line, first = rows[0]
    later = {cell for _, cells in rows[1:] for cell in cells[:2]}
    # pandas calls unnamed columns 0 and 1.
    by_pandas = first[:2] == ["0", "1"] and later and all(len(cell) > 3 for cell in later)
    if by_pandas or (not _numbers(first[:2]) and not later & set(first[:2])):
        raise InputError(
            f"{path}, line {line}: cannot tell whether {first[0][:40]!r} and {first[1][:40]!r} are "
            "column names or accounts. If names, give them as --source and --target; if accounts, "
            "add --source 1 --target 2."
        )
    if width > 2 and (counts_matter or (len(rows) > 3 and _has_row_numbers(rows))):
        raise InputError(
            f"{path} has {width} columns and no header. Say which is which by number, such as "
            "--source 1 --target 2, with --weight 3 if the third holds counts."
        )
