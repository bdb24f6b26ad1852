"""Where the cells of a spreadsheet's XML are, and the same XML with its cells moved together."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

MOST_CELLS = 30_000_000


class TooManyCells(Exception):
    pass


@dataclass(frozen=True)
class Places:
    """Some rows and columns of a sheet, in order and from 0."""

    rows: Sequence[int] = range(2**31)
    columns: Sequence[int] = range(2**31)


class Xlsx:
    """Each sheet is a part of the archive, and each cell names its place."""

    _CELL = rb"<(?:c|\w++:c)"
    # The start of a cell that holds something, in three parts: `<c r="`, `AB` and `12`.
    _PLACED = re.compile(
        rb"(" + _CELL + rb'(?: |\s[^<>]*?\b)r=")([A-Z]{1,3})(\d{1,9})(?="[^<>/]*>)'
    )
    _UNPLACED = re.compile(_CELL + rb'(?=[\s>])(?![^<>]*\br=")')  # it follows the cell before

    def holds_cells(self, part: str) -> bool:
        return part.startswith("xl/worksheets/")

    def needed(self, blocks: Iterable[bytes]) -> Places | None:
        """The places that must stay. None if no cell may be moved."""
        from xlsxwriter.utility import xl_cell_to_rowcol

        rows: set[int] = set()
        columns: set[int] = set()
        height, movable = 0, True
        for block in blocks:
            movable &= not self._UNPLACED.search(block)
            if cells := self._PLACED.findall(block):
                _, letters, digits = zip(*cells, strict=True)
                numbers = set(map(int, digits))
                rows |= numbers
                columns.update(xl_cell_to_rowcol(f"{each.decode()}1")[1] for each in set(letters))
                height = max(height, *numbers)
                if height * (max(columns) + 1) > MOST_CELLS:
                    raise TooManyCells
        return Places(sorted(row - 1 for row in rows), sorted(columns)) if movable else None

    def moved(self, blocks: Iterable[bytes], kept: Places) -> Iterator[bytes]:
        from xlsxwriter.utility import xl_col_to_name

        letters = {
            xl_col_to_name(old).encode(): xl_col_to_name(new).encode()
            for new, old in enumerate(kept.columns)
        }

        def move(cell: re.Match[bytes]) -> bytes:
            row = bisect_left(kept.rows, int(cell[3]) - 1) + 1
            return b"%s%s%d" % (cell[1], letters[cell[2]], row)

        return (self._PLACED.sub(move, block) for block in blocks)


class Ods:
    """One part holds all sheets, and a row or a cell may say how often it is repeated."""

    _TAG = re.compile(rb"<table:(?:covered-)?(table|table-row|table-cell)(?=[\s/>])[^<>]*>")
    _REPEATS = re.compile(rb'(?<=-repeated=")\d{1,18}')

    def holds_cells(self, part: str) -> bool:
        return part == "content.xml"

    def needed(self, blocks: Iterable[bytes]) -> Places | None:
        """The places of the values, and the first place of each empty stretch before them."""
        rows: set[int] = set()
        columns: set[int] = set()
        height = width = sheet_height = sheet_width = 0
        at = _Cursor()
        for tag in (tag for block in blocks for tag in self._TAG.finditer(block)):
            at.advance(tag[1], self._repeats(tag[0]))
            rows.add(at.rows.start)
            columns.add(at.columns.start)
            if tag[1] == b"table":
                sheet_height = sheet_width = 0
            elif b"office:value-type=" in tag[0]:
                sheet_height, sheet_width = at.rows.stop, max(sheet_width, at.columns.stop)
                if sheet_height * sheet_width > MOST_CELLS:
                    raise TooManyCells
                height, width = max(height, sheet_height), max(width, sheet_width)
                rows.update(at.rows)
                columns.update(at.columns)
        return Places(
            sorted(r for r in rows if r < height), sorted(c for c in columns if c < width)
        )

    def moved(self, blocks: Iterable[bytes], kept: Places) -> Iterator[bytes]:
        at = _Cursor()

        def shorten(tag: re.Match[bytes]) -> bytes:
            at.advance(tag[1], self._repeats(tag[0]))
            is_row = tag[1] == b"table-row"
            places, stretch = (kept.rows, at.rows) if is_row else (kept.columns, at.columns)
            count = bisect_left(places, stretch.stop) - bisect_left(places, stretch.start)
            return self._REPEATS.sub(b"%d" % max(1, count), tag[0])

        return (self._TAG.sub(shorten, block) for block in blocks)

    def _repeats(self, tag: bytes) -> int:
        found = self._REPEATS.search(tag)
        return int(found[0]) if found else 1


class _Cursor:
    """The rows and columns that the latest tags of an .ods file stand for."""

    rows = columns = range(0)

    def advance(self, kind: bytes, repeats: int) -> None:
        if kind == b"table":
            self.rows = self.columns = range(0)
        elif kind == b"table-row":
            self.rows, self.columns = range(self.rows.stop, self.rows.stop + repeats), range(0)
        else:
            self.columns = range(self.columns.stop, self.columns.stop + repeats)
