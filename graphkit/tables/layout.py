"""How a table is laid out, worked out from its first parsed records."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, takewhile
from typing import Any, NamedTuple

import pyarrow as pa

from graphkit.errors import InputError
from graphkit.options.reading import SEPARATORS
from graphkit.tables.files import LONGEST_ROW, TableFile
from graphkit.tables.ids import BLANK_WORDS, SHEET_ERROR
from graphkit.tables.json_lines import column_of, sample_objects
from graphkit.tables.sources import JSON, PARQUET
from graphkit.tables.values import BLANK_SIGNS, spellings

WHITESPACE = " "
# What a database's console, or Markdown, puts around a table.
FRAME = r"^[-+:|,; \t]*---[-+:|,; \t]*$|^\(?\d+ rows?( affected| in set .*)?\)$|^```\w*$"
# What a spreadsheet calls its row of sums.
TOTALS = spellings("total", "total:", "totals", "Grand total", "Total général", "sum", "summe")
_ENDS = "source target src dst from to follower followee following node1 node2"
# Names of columns, no two of which are likely to be handles that follow each other.
HEADERS = spellings("id", "label", "name", "user_id", "friend_id", *_ENDS.split())
HEADERS += spellings(*(f"{end}_id" for end in _ENDS.split()))
SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 1 << 16  # also the longest first line
_TOP = re.compile(r'\A\ufeff?(?:[ \t]*+(?:"?[#%].*)?\n)*+')  # comments, which are not in the sample
_MOST_COMMENTS = 250_000  # characters, since Arrow must skip them in one block
_HEADER_RECORDS = 50
_FITS = 0.75  # the share of records that must have one width
BLANKS = {"", *BLANK_SIGNS, *BLANK_WORDS}
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)*([eE][-+]?\d+)?")

IsHeader = Callable[[Sequence[str]], bool]


class Record(NamedTuple):
    line: int  # on which it ends, from 1
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    records: list[Record]  # the first of the data, without comments
    width: int
    separator: str | None = None  # None unless it is text
    by_spaces: bool = False  # split at any white space, and not parsed as CSV
    skip: int = 0  # lines before the data
    line_bytes: float = 1
    has_prose: bool = False  # so that a whole row may begin as a comment does

    @classmethod
    def of_columns(cls, header: list[str], columns: Sequence[Sequence[Any]]) -> "Layout":
        """For a table whose columns have names and types."""
        texts = [["" if value is None else str(value) for value in each] for each in columns]
        rows = map(list, zip(*texts, strict=True))
        return cls(header, [Record(*each) for each in enumerate(rows, 1)], len(header))

    @classmethod
    def of_table(cls, table: pa.Table | pa.RecordBatch) -> "Layout":
        columns = [  # Python's dates do not reach as far as Arrow's
            (each.cast(pa.string()) if pa.types.is_temporal(each.type) else each).to_pylist()
            for each in table[:SAMPLE_ROWS].columns
        ]
        return cls.of_columns(table.schema.names, columns)

    @classmethod
    def of_frame(cls, frame: Any) -> "Layout":
        columns = [column.tolist() for _, column in frame.iloc[:SAMPLE_ROWS].items()]
        return cls.of_columns([str(name) for name in frame], columns)

    @property
    def names(self) -> list[str]:
        return self.header or [f"column {number + 1}" for number in range(self.width)]

    @property
    def rows(self) -> list[list[str]]:
        """The records that have the table's width."""
        return [cells for _, cells in self.records if len(cells) == self.width]

    @property
    def fit(self) -> float:
        return len(self.rows) / len(self.records) if self.records else 1

    def values(self, column: int) -> list[str]:
        """Without the blanks."""
        return [row[column] for row in self.rows if row[column] not in BLANKS]

    def below(self, header: Record) -> "Layout":
        """The same text, with this record as its header."""
        records = [each for each in self.records if each.line > header.line]
        names = header.cells
        if records and all(len(cells) == len(names) + 1 for _, cells in records):
            if not any(cells[-1] for _, cells in records):  # each row ends in a separator
                names = [*names, ""]
            elif counts_rows(records) or (self.separator == WHITESPACE and not self.by_spaces):
                names = ["", *names]  # R leaves its row names unnamed
        return replace(self, header=names, records=records, width=len(names), skip=header.line)


def are_numbers(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell not in BLANKS]
    return bool(filled) and all(map(_NUMBER.fullmatch, filled))


def counts_rows(records: Sequence[Record]) -> bool:
    """Whether the first column rises, as an index does."""
    firsts = [int(cells[0]) for _, cells in records if re.fullmatch("[0-9]{1,9}", cells[0])]
    return 0 < len(firsts) == len(records) and firsts == sorted(set(firsts))


def find_layout(file: TableFile, is_header: IsHeader) -> Layout:
    """Text has a header only if `is_header` knows one. Else its records begin after any titles."""
    if file.format in PARQUET:
        parquet = file.open_parquet()
        schema, first = parquet.schema_arrow, None
        plain = {*schema.names} <= {"source", "target", "weight"}
        if not plain or not all(map(pa.types.is_integer, schema.types[:2])):  # else none is needed
            first = next(parquet.iter_batches(SAMPLE_ROWS, use_threads=False), None)
        return Layout.of_table(first or schema.empty_table())
    if file.format in JSON:
        objects, lines = sample_objects(file, SAMPLE_ROWS)
        keys = list(dict.fromkeys(chain.from_iterable(objects)))
        layout = Layout.of_columns(keys, [column_of(objects, key, file.decimal) for key in keys])
        return replace(layout, line_bytes=file.size / lines)
    text = first_text(file)
    present = [each for each in SEPARATORS.values() if each in text or each in ", "]
    separators = [file.separator] if file.separator else present
    return _best(file, [_laid_out(text, each, is_header) for each in separators])


def first_text(file: TableFile) -> str:
    """Whole lines."""
    with file.open_text() as stream:
        text = stream.read(_SAMPLE_CHARACTERS)
        if len(_TOP.findall(text)[0]) > _SAMPLE_CHARACTERS / 2:
            text += stream.read(_MOST_COMMENTS)
        is_cut = bool(stream.read(1))
    if "\0" in text:
        raise UnicodeError
    if is_cut and _TOP.fullmatch(text := text[: text.rfind("\n") + 1]):
        line, most = text.count("\n") + 1, f"{_MOST_COMMENTS:,} of comments"
        problem = f"is longer than {_SAMPLE_CHARACTERS:,} characters, or is below over {most}"
        raise InputError(f"{file.name}, line {line} {problem}.")
    if not text.strip("\ufeff \t\n"):
        raise InputError(f"{file.name} is empty.")
    return text.removeprefix("\ufeff")


def _parse(lines: list[str], separator: str, by_spaces: bool) -> Iterator[Record]:
    if by_spaces:
        for number, line in enumerate(lines, 1):
            yield Record(number, [cell.strip('"') for cell in line.split()])
        return
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        yield Record(reader.line_num, [cell.strip().lstrip("\ufeff") for cell in cells])


def is_empty(cells: list[str]) -> bool:
    return not any(cells) or bool(re.match(FRAME, " ".join(cells).strip()))


def may_be_comment(first: str) -> bool:
    """By a row's first cell. A spreadsheet's #N/A or #NAME? is a value."""
    return first[:1] in ("#", "%") and first not in BLANKS and not re.match(SHEET_ERROR, first)


def _without_comments(records: list[Record]) -> list[Record]:
    """`#tag` is an account where one of the other text ids stands beside it."""
    rows = [cells for _, cells in records if not may_be_comment(cells[0])]
    ids, widest = [cell for row in rows for cell in row[:2]], max(map(len, rows), default=0)
    words = {*ids} - {""} if sum(map(str.isdecimal, ids)) < len(ids) / 2 else set()
    beside = [row[0] for _, row in records if words & {*row[1:2]} and len(row) <= widest]
    tags = {first for first in beside if re.fullmatch(r".\w+", first)}
    return [each for each in records if each.cells[0] in tags or not may_be_comment(each.cells[0])]


def _laid_out(text: str, separator: str, is_header: IsHeader) -> Layout:
    lines = text.split("\n")
    # R's write.table quotes its values, and has one space between them.
    by_spaces = separator == WHITESPACE and not re.match(r'"[^"\n]*" "', text)
    filled = (each for each in _parse(lines, separator, by_spaces) if not is_empty(each.cells))
    top = _TOP.findall(text)[0].count("\n") + _HEADER_RECORDS
    records = list(islice(filled, top + SAMPLE_ROWS))
    data = _without_comments(records)
    if len(data) > 2 and data[-1].cells[0] in TOTALS:  # it says nothing of its columns
        data.pop()
    widths = Counter(len(cells) for _, cells in reversed(data))
    width = max(widths, key=lambda each: (widths[each], each > 1), default=1)
    line_bytes = sum(len(line) + 1 for line in lines[: data[-1].line]) / len(data) if data else 1
    bare = Layout(None, data, width, separator, by_spaces, line_bytes=line_bytes)

    headed = []
    for line, cells in records[:top]:
        if commented := may_be_comment(cells[0]):  # SNAP and numpy.savetxt write the header so
            first = cells[0].lstrip("#% ")
            cells = [first, *cells[1:]] if first or len(cells) == width else cells[1:]
        if cells and is_header(cells) and not _is_among_its_like(cells, data):
            layout = bare.below(Record(line, cells))
            is_first = not commented and line == data[0].line
            fits = layout.fit >= _FITS and (bool(layout.records) or not data or is_first)
            above = [each.cells for each in data if each.line < line]
            may_misfit = not commented and (separator != WHITESPACE or is_first)
            if (fits or may_misfit) and _are_titles(above, layout):
                headed.append((fits, layout))
    if headed:
        return max(headed, key=lambda each: each[0])[1]
    start = next((at for at, each in enumerate(data) if not _is_title(each.cells, bare, at)), 0)
    ends = (line for line, _ in _parse(lines, separator, by_spaces))  # a record may span lines
    skip = max(takewhile(lambda line: data and line < data[start].line, ends), default=0)
    return replace(bare, records=data[start:], skip=skip)


def _is_among_its_like(cells: list[str], data: list[Record]) -> bool:
    """Whether a record such as `user1,user2` or `u,v` is data, as the other records suggest."""

    def shapes(row: list[str]) -> set[str]:
        return {re.sub(r"\d+", "0", cell) for cell in row}

    own = shapes(cells)
    if not all("0" in shape or len(shape) == 1 for shape in own):
        return False
    return any(own & shapes(other) for _, other in data if set(other) != set(cells))


def _are_titles(rows: list[list[str]], below: Layout) -> bool:
    """Whether the rows above a header can be passed over, and are no data."""
    if below.width == 1:
        return all(" " in " ".join(row) for row in rows)
    ends = {cell for row in below.rows for cell in row[:2]} - BLANKS
    filled = [row for row in rows if sum(map(bool, row)) > 1]
    full = [row for row in filled if len(row) == below.width]
    if any(row[0] in ends for row in filled) or any(are_numbers(row[:1]) for row in full):
        return False
    words = [row for row in full if all(re.fullmatch(r"@?[\w.-]+", cell) for cell in row[:2])]
    return len(words) < 2 or are_numbers(list(ends))


def _is_title(cells: list[str], layout: Layout, at: int) -> bool:
    full = len(cells) == layout.width and sum(map(bool, cells)) >= min(2, layout.width)
    if full or are_numbers(cells[:1]):
        return False
    return not any({*cells} & {*other[:2]} - {""} for _, other in layout.records[at + 1 :])


def _best(file: TableFile, layouts: list[Layout]) -> Layout:
    """Of the layouts by each separator, which are in order of preference."""
    fitting = {each.separator: each for each in layouts if each.width > 1 and each.fit >= _FITS}

    def is_clean(layout: Layout) -> bool:
        """Whether its first two columns are free of the other separators that fit."""
        others = fitting.keys() - {layout.separator}
        return not any(others & set("".join(row[:2])) for row in layout.rows)

    def rank(layout: Layout) -> tuple[int, bool, bool, float]:
        believable = layout.header and (layout.separator != WHITESPACE or layout.fit >= _FITS)
        header, fits = min(layout.width, 2) if believable else 0, layout.separator in fitting
        return header, fits, is_clean(layout), layout.fit * min(layout.width - 1, 1)

    spaced, tabbed = fitting.get(WHITESPACE), fitting.get("\t")
    spaces_separate = spaced and is_clean(spaced)  # names and prose have spaces too
    if spaced and tabbed:  # KONECT mixes tabs and spaces between numbers
        numbers = spaced.width > tabbed.width and all(map(are_numbers, spaced.rows))
        spaces_separate = not tabbed.header and bool(numbers or spaced.header)
    if fitting and not spaces_separate:
        fitting.pop(WHITESPACE, None)
        layouts = [each for each in layouts if each.separator != WHITESPACE]
    best = max(layouts, key=rank)
    rivals = [n for n, s in SEPARATORS.items() if s in fitting and rank(fitting[s]) == rank(best)]
    if len(rivals) > 1 and not best.header and best.separator != "\t":
        choices = " or ".join(f"--separator {name}" for name in rivals)
        raise InputError(f"{file.name}: cannot tell what separates its columns. Add {choices}.")
    return best
