"""Closing the empty rows and columns of an .xlsx file, before it is read.

The reader takes 32 bytes for every cell up to the farthest, and aborts if it cannot have them, so
one stray cell could cost a gibibyte.
"""

import io
import re
import zipfile
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from graphkit.errors import InputError

_MOST_CELLS, _MOST_BYTES = 30_000_000, 1 << 30
_HARMLESS_CELLS = 1_000_000  # empty ones; so few are not worth a copy of the file
_BLOCK = 1 << 20
_CELL = rb"<(?:\w+:)?c"
# The start of a cell that holds something, in three parts: `<c r="`, `AB` and `12`.
_PLACED = re.compile(rb"(" + _CELL + rb'\s[^<>]*?\br=")([A-Z]{1,3})(\d{1,9})(?="[^<>/]*>)')
_UNPLACED = re.compile(_CELL + rb'(?=[\s>])(?![^<>]*\br=")')  # it follows the cell before


@dataclass(frozen=True)
class Places:
    """Where, from 0, the rows and columns that the reader sees are in the user's sheet."""

    rows: Sequence[int] = range(2**31)
    columns: Sequence[int] = range(2**31)


def without_gaps(path: Path) -> tuple[Path | io.BytesIO, Places]:
    """A workbook that is cheap to read: this one, or a copy whose cells are moved together."""
    if not zipfile.is_zipfile(path):
        return path, Places()
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > _MOST_BYTES:
            raise _too_large(path)
        sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
        used = [_used_places(path, archive, name) for name in sheets]
        if None in used:
            return path, Places()
        filled = [places for places in used if places and places.rows]
        if sum(map(_cells_in_gaps, filled)) <= _HARMLESS_CELLS:
            return path, Places()
        places = Places(
            sorted({row for each in filled for row in each.rows}),
            sorted({column for each in filled for column in each.columns}),
        )
        return _moved_together(archive, sheets, places), places


def _too_large(path: Path) -> InputError:
    return InputError(
        f"{path} spans over {_MOST_CELLS:,} cells, or 1 GiB unpacked. Clear any stray cell far "
        "from the table, or save it as CSV."
    )


def _blocks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """A part's XML, cut only between tags."""
    with archive.open(name) as part:
        rest = b""
        while block := part.read(_BLOCK):
            start, bracket, end = block.rpartition(b"<")
            if bracket or len(rest) > _BLOCK:  # else a tag may be under way
                yield rest + start
                rest = b""
            rest += bracket + end
        yield rest


def _used_places(path: Path, archive: zipfile.ZipFile, sheet: str) -> Places | None:
    """None if a cell does not say where it is, so that none may be moved."""
    rows: set[int] = set()
    columns: set[int] = set()
    last_row, movable = 0, True
    for block in _blocks(archive, sheet):
        movable &= not _UNPLACED.search(block)
        if cells := _PLACED.findall(block):
            _, letters, digits = zip(*cells, strict=True)
            numbers = set(map(int, digits))
            rows |= numbers
            columns.update(map(_column_number, set(letters)))
            last_row = max(last_row, *numbers)
            if last_row * (max(columns) + 1) > _MOST_CELLS:
                raise _too_large(path)
    return Places(sorted(row - 1 for row in rows), sorted(columns)) if movable else None


def _cells_in_gaps(used: Places) -> int:
    return (used.rows[-1] + 1) * (used.columns[-1] + 1) - len(used.rows) * len(used.columns)


def _moved_together(archive: zipfile.ZipFile, sheets: list[str], places: Places) -> io.BytesIO:
    letters = {_letters(column): _letters(new) for new, column in enumerate(places.columns)}

    def move(cell: re.Match[bytes]) -> bytes:
        row = bisect_left(places.rows, int(cell[3]) - 1) + 1
        return b"%s%s%d" % (cell[1], letters[cell[2]], row)

    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as moved:
        for name in archive.namelist():
            with moved.open(name, "w") as part:
                for block in _blocks(archive, name):
                    part.write(_PLACED.sub(move, block) if name in sheets else block)
    copy.seek(0)
    return copy


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**n for n, letter in enumerate(letters[::-1])) - 1


def _letters(column: int) -> bytes:
    from xlsxwriter.utility import xl_col_to_name

    return str(xl_col_to_name(column)).encode()
