"""Closing the empty rows and columns of an .xlsx or .ods file, before it is read.

The reader takes 32 bytes for every cell up to the farthest, and aborts if it cannot have them, so
one stray cell could cost a gibibyte.
"""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

from graphkit.errors import InputError
from graphkit.tables.sheet_xml import MOST_CELLS, Ods, Places, TooManyCells, Xlsx

_MOST_BYTES = 1 << 30
_HARMLESS_CELLS = 1_000_000  # empty ones; so few are not worth a copy of the file
_BLOCK = 1 << 20


def without_gaps(path: Path) -> tuple[Path | io.BytesIO, Places]:
    """A workbook that is cheap to read, and where its rows and columns are in the user's."""
    if not zipfile.is_zipfile(path):
        return path, Places()
    try:
        with zipfile.ZipFile(path) as archive:
            dialect = Ods() if "content.xml" in archive.namelist() else Xlsx()
            kept = _places_to_keep(archive, dialect)
            return (_rewritten(archive, dialect, kept), kept) if kept else (path, Places())
    except TooManyCells:
        raise InputError(
            f"{path} spans over {MOST_CELLS:,} cells, or 1 GiB unpacked. Clear any stray cell far "
            "from the table, or save it as CSV."
        ) from None


def _places_to_keep(archive: zipfile.ZipFile, dialect: Xlsx | Ods) -> Places | None:
    """None if the workbook is to be read as it is."""
    if sum(part.file_size for part in archive.infolist()) > _MOST_BYTES:
        raise TooManyCells
    parts = [
        dialect.needed(_blocks(archive, n)) for n in archive.namelist() if dialect.holds_cells(n)
    ]
    filled = [places for places in parts if places and places.rows]
    if None in parts or sum(map(_cells_in_gaps, filled)) <= _HARMLESS_CELLS:
        return None
    return Places(
        sorted({row for each in filled for row in each.rows}),
        sorted({column for each in filled for column in each.columns}),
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


def _cells_in_gaps(used: Places) -> int:
    return (used.rows[-1] + 1) * (used.columns[-1] + 1) - len(used.rows) * len(used.columns)


def _rewritten(archive: zipfile.ZipFile, dialect: Xlsx | Ods, kept: Places) -> io.BytesIO:
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as moved:
        for name in archive.namelist():
            blocks = _blocks(archive, name)
            if dialect.holds_cells(name):
                blocks = dialect.moved(blocks, kept)
            with moved.open(name, "w") as part:
                part.writelines(blocks)
    copy.seek(0)
    return copy
