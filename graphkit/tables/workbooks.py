"""A spreadsheet as CSV, so that its layout is worked out as any other table's is."""

import csv
import io
import re
import zipfile
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any

from graphkit.compute.progress import log
from graphkit.errors import InputError

_say_once = lru_cache(1)(log.info)  # a file is opened for its layout, and again for its rows
_EXCEL_DIGITS = 15
_MOST_CELLS, _MOST_BYTES = 30_000_000, 1 << 30


def sheet_as_csv(path: Path) -> bytes:
    """The first visible sheet that is not empty, in UTF-8, with a line for each of its rows."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _refuse_huge(path)
        with CalamineWorkbook.from_path(path) as book:
            visible = SheetVisibleEnum.Visible
            shown = [each.name for each in book.sheets_metadata if each.visible == visible]
            sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in shown]
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise OSError(error) from error
    filled = [sheet for sheet in sheets if sheet.height]
    if not filled:
        return b""
    for other in filled[1:]:
        if other.to_python(nrows=1) == filled[0].to_python(nrows=1):
            raise InputError(
                f"{path}: the sheets {filled[0].name!r} and {other.name!r} begin alike, and only "
                "one is read. Save each in a file of its own."
            )
    if len(filled) > 1:
        _say_once(f"Of the {len(filled)} sheets of {path}, only {filled[0].name!r} is read.")
    text = io.StringIO()
    rows = filled[0].to_python(skip_empty_area=False)
    csv.writer(text).writerows(map(_as_shown, row) for row in rows)
    return text.getvalue().encode()


def _refuse_huge(path: Path) -> None:
    """The reader holds every cell up to the farthest, and aborts if it cannot."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        huge = sum(part.file_size for part in archive.infolist()) > _MOST_BYTES
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            with archive.open(name) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
            if corner:
                columns = sum((c - 64) * 26**n for n, c in enumerate(corner[1][::-1]))
                huge |= columns * int(corner[2]) > _MOST_CELLS
    if huge:
        raise InputError(
            f"{path} spans over {_MOST_CELLS:,} cells, or 1 GiB unpacked. Clear any stray cell far "
            "from the table, or save it as CSV."
        )


def _as_shown(cell: Any) -> Any:
    """A number that Excel has rounded is written so that it is refused as an id."""
    if isinstance(cell, bool) or not isinstance(cell, int | float):
        return cell
    if abs(cell) >= 10**_EXCEL_DIGITS:
        return f"{cell:.{_EXCEL_DIGITS - 1}E}"
    return int(cell) if cell == int(cell) else cell
