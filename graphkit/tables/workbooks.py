"""A spreadsheet as CSV, so that its layout is worked out as any other table's is."""

import csv
import io
import zipfile
import zlib
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from graphkit.compute.progress import log
from graphkit.errors import InputError
from graphkit.tables.sheet_gaps import without_gaps
from graphkit.tables.sheet_xml import Places

say_once = lru_cache(1)(log.info)  # a file is opened for its layout, and again for its rows
_EXCEL_DIGITS = 15


def sheet_as_csv(path: Path, decimal: str = ".") -> bytes:
    """The first visible sheet that is not empty, in UTF-8, with a line for each of its rows."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        readable, places = without_gaps(path)
        with CalamineWorkbook.from_object(readable) as book:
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
        say_once(f"Of the {len(filled)} sheets of {path}, only {filled[0].name!r} is read.")
    return _as_csv(filled[0], places, decimal)


def _as_csv(sheet: Any, places: Places, decimal: str) -> bytes:
    """Each cell is on the line and in the column where the user sees it."""
    (top, left), (bottom, right) = sheet.start, sheet.end
    columns = places.columns[left : right + 1]
    cells = [""] * (columns[-1] + 1)
    blank, lines = "," * columns[-1] + "\r\n", 0
    with io.TextIOWrapper(encoded := io.BytesIO(), "utf-8", newline="") as text:
        writer = csv.writer(text)
        rows = islice(sheet.iter_rows(preserve_errors=True), top, None)  # from the sheet's first
        for line, row in zip(places.rows[top : bottom + 1], rows, strict=True):
            for column, cell in zip(columns, row, strict=True):
                cells[column] = _as_shown(cell, decimal)
            text.write(blank * (line - lines))
            writer.writerow(cells)
            lines = line + 1
        text.flush()
        return encoded.getvalue()


def _as_shown(cell: Any, decimal: str) -> Any:
    """A number that Excel has rounded is written so that it is refused as an id."""
    if isinstance(cell, bool) or not isinstance(cell, int | float):
        return getattr(cell, "value", cell)  # an error's is its text, such as #NAME?
    if abs(cell) >= 10**_EXCEL_DIGITS:
        return f"{cell:.{_EXCEL_DIGITS - 1}E}".replace(".", decimal)
    return int(cell) if cell == int(cell) else str(cell).replace(".", decimal)
