"""Whether a table is a list of edges. Any other shape is refused by its name."""

import re
from collections.abc import Sequence
from dataclasses import replace

from graphkit.errors import InputError
from graphkit.options.stages import BuildOptions
from graphkit.tables.batches import wrong_width
from graphkit.tables.columns import (
    RETWEETED,
    Columns,
    are_numbered,
    choose_columns,
    listed,
    may_be_ids,
    names_both_ends,
    plain_name,
    position_of,
    role_of,
)
from graphkit.tables.files import TableFile
from graphkit.tables.headerless import begins_with_header, check_first_columns
from graphkit.tables.layout import Layout, are_numbers, find_layout, first_text
from graphkit.tables.sources import JSON, PARQUET

_AS_EDGES = "Save it with one row for each edge."
_ADJACENCY_LIST = f"an adjacency list, with an account and all its neighbours a line. {_AS_EDGES}"
_COMMENTS = r"(?:\s*(?:[#%]|/[/*]).*\n)*\s*"
_FORMATS = (  # a suffix, how the text begins, and what it then is
    (".gdf", r"nodedef>", f"a GDF file, with nodes above edges. {_AS_EDGES}"),
    (".dot .gv", r"(strict )?(di)?graph\b[^\n,;]*\s*\{", f"a Graphviz DOT file. {_AS_EDGES}"),
    (".tgf", r"(\d+ [^\d\n].*\n)+#\s*\n", f"a TGF file, with nodes above edges. {_AS_EDGES}"),
    (".dl", r"dl\b\W*n\s*=", f"a UCINET DL file. {_AS_EDGES}"),
    (".vna", r"\*(node|tie) data", f"a VNA file, with nodes above edges. {_AS_EDGES}"),
    (".dimacs", r"(c\b.*\n)*p [a-z]+ \d+ \d+", f"a DIMACS file. {_AS_EDGES}"),
    (".sif", r"(?!)", f"a SIF file, with a relation before its targets. {_AS_EDGES}"),
    (".adjlist .lgl", r"([\w.@-]+:([ \t].*)?\n)+\Z", _ADJACENCY_LIST),
    ("", r"(creator .*\s*)?(version .*\s*)?graph\s*\[", "a GML file. Rename it to end in .gml."),
    ("", r"<(\?xml|graphml|gexf)\b", "XML. If GraphML or GEXF, rename it to .graphml or .gexf."),
    ("", r'\[?\s*\{\s*"', "JSON. If it has one object a line, rename it to end in .jsonl."),
)
_FIRST_LINES = (
    (r"%%MatrixMarket", "a Matrix Market file. Rename it to end in .mtx."),
    (
        r"% *bip\b",
        "a bipartite KONECT network, whose two sides are each numbered from 1. Give one side's ids "
        "a prefix, and remove the first line.",
    ),
    (
        r"% *a?sym +(dynamic|\w*signed)\b",
        "a KONECT network in which -1 marks a removed or a hostile edge. Save only the edges that "
        "stand, without the first line.",
    ),
)
_KONECT = r"% *a?sym +\w+"


def edge_table(file: TableFile, options: BuildOptions, retweets: bool) -> tuple[Layout, Columns]:
    """With `retweets`, whose counts matter, a third column without a name is not passed over."""
    if file.format in PARQUET | JSON:
        layout = find_layout(file, bool)
        if "nodes" in layout.names and {"links", "edges"} & {*layout.names}:
            raise InputError(f"{file.name} is one document of nodes and links. {_AS_EDGES}")
        return layout, edge_columns(file.name, layout, options)
    text = first_text(file)
    _refuse_other_formats(file, text)
    chosen = (options.source, options.target, options.weight)
    named = [each for each in chosen if each and (not each.isdecimal() or each == "0")]

    def is_header(cells: Sequence[str]) -> bool:
        if options.source in named and options.target in named:
            return all(position_of(each, cells) is not None for each in named[:2])
        return names_both_ends(cells)

    layout = find_layout(file, is_header)
    if layout.header is None:
        _refuse_other_rows(file.name, layout)
        if named or begins_with_header(layout):
            layout = layout.below(layout.records[0])
    if layout.header is None:
        if re.match(_KONECT, text) and layout.width > 2:
            options = replace(options, weight=options.weight or "3")
        else:
            _refuse_other_unnamed(file.name, layout, options)
            if not (options.source and options.target):
                check_first_columns(file.name, layout, retweets and not options.weight)
        options = replace(options, source=options.source or "1", target=options.target or "2")
    columns = edge_columns(file.name, layout, options)
    return layout.with_ids_in(columns[:2]), columns


def refuse_unread_counts(table: str, layout: Layout, columns: Columns) -> None:
    """Of retweets: a column that would be passed over, though it may say what a row counts for."""
    if len(columns.by_role) > 2 or role_of(layout.names[columns.target]) in RETWEETED.split():
        return
    counts = "|value|freq(uency)?|times|retweets" if layout.width == 3 else ""
    pattern = f"replies|mentions|quotes|is(reply|mention|quote){counts}"
    if found := [name for name in layout.names if re.fullmatch(pattern, plain_name(name))]:
        raise InputError(
            f"{table}: {listed(found)} suggests that a row is not always one retweet. Name the "
            "column that counts retweets with --weight, or the rows that are retweets with --where."
        )


def edge_columns(table: str, layout: Layout, options: BuildOptions) -> Columns:
    if layout.header and (are_numbered(layout.header[-3:]) or not names_both_ends(layout.header)):
        _refuse_matrix(table, layout)
        if layout.width == 2:  # before any advice to name them
            _refuse_other_cells(table, layout, (0, 1), options)
    columns = choose_columns(table, layout, options)
    _refuse_other_cells(table, layout, columns[:2], options)
    return columns


def _refuse_other_cells(
    table: str, layout: Layout, ends: tuple[int, int], options: BuildOptions
) -> None:
    for end, other in (ends, ends[::-1]) if options.ids != "exact" else ():
        where = f"{table}: {layout.names[end]!r}"
        if not may_be_ids(layout, end):
            raise InputError(f"{where} holds values such as {layout.values(end)[0]!r}, and no ids.")
        if cell := _list_among(layout.values(end), layout.values(other)):
            raise InputError(f"{where} holds lists in its cells, as {cell[:60]!r}. {_AS_EDGES}")


def _refuse_other_formats(file: TableFile, text: str) -> None:
    start = re.sub(rf"\A{_COMMENTS}", "", text).rstrip() + "\n"
    found = [what for pattern, what in _FIRST_LINES if re.match(pattern, text)]
    for suffixes, pattern, what in _FORMATS:
        if file.format in suffixes.split() or re.match(pattern, start, re.IGNORECASE):
            found.append(what)
    if found:
        raise InputError(f"{file.name} is {found[0]}")


def _refuse_other_rows(table: str, layout: Layout) -> None:
    """Of text in which no header was recognised."""
    if layout.width < 2 and all(len(cells) < 2 for _, cells in layout.records):
        raise InputError(
            f"{table} has no rows with two columns, for a source and a target. If there is one "
            "such list for each account, join them, with that account in a column of its own. If "
            "another character separates the columns, give it as --separator."
        )
    shape = "".join("e" if are_numbers(row[1:2]) else "n" for row in layout.rows)
    if re.fullmatch("nn+e+", shape) and are_numbers(layout.values(0)):
        raise InputError(f"{table} has rows of nodes above its edges. Save the edges alone.")
    for at, (line, cells) in enumerate(layout.records[1:], 1):
        if len(cells) < 20 and not are_numbers(cells[:1]) and names_both_ends(cells):
            above = replace(layout, records=layout.records[:at])
            below = [cell for _, row in layout.records[at + 1 :] for cell in row[:2]]
            if are_numbers(below) or (above.rows and begins_with_header(above)):
                raise InputError(
                    f"{table}, line {line} is a header below other rows, as where nodes stand "
                    "above edges. Save the edges in a file of their own."
                )


def _refuse_matrix(table: str, layout: Layout) -> None:
    rows = layout.rows
    labelled = len(rows) > 1 and [row[0] for row in rows] == layout.names[1 : len(rows) + 1]
    for body in (rows, [row[1:] for row in rows]):
        cells = [cell for row in body for cell in row]
        size = len(body[0]) if body else 0
        if size < 2 or not are_numbers(cells) or not (labelled or any(row[-1] for row in body)):
            continue
        sparse = sum(bool(re.fullmatch(r"[0.,]*(e.*)?", cell)) for cell in cells) >= len(cells) / 3
        square = len(body) == size > 2 and (sparse or (size > 4 and body is rows))
        if (
            (labelled and (layout.width > 3 or not are_numbers(layout.names)))
            or square
            or (size > 20 and sparse)
        ):
            raise InputError(
                f"{table} is an adjacency matrix, with a row and a column for each account. "
                f"{_AS_EDGES} In Python, a SciPy sparse matrix or a NetworkX graph is read as well."
            )


def _refuse_other_unnamed(table: str, layout: Layout, options: BuildOptions) -> None:
    """Shapes of a table without a header, which naming its first two columns does not mend."""
    first = layout.records[0].cells
    has_labels = not are_numbers(first[:1])
    # Three or four weighted edges can look like a small matrix.
    if layout.width > (4 if options.source and options.target and not has_labels else 2):
        _refuse_matrix(table, layout)
    may_name_columns = len({*first[1:]}) == len(first[1:])
    if may_name_columns and layout.width > (2 if has_labels else 3):
        _refuse_matrix(table, layout.below(layout.records[0]))
    firsts = [cells[0] for _, cells in layout.records]
    if len(set(firsts)) == len(firsts) and not options.weight and options.target in (None, "2"):
        for line, cells in layout.records:
            if len(cells) != max(2, layout.width):
                error = wrong_width(f"{table}, line {line}", len(cells), layout, " ".join(cells))
                raise InputError(f"{error}. It may be {_ADJACENCY_LIST}")
        ends = {cell for row in layout.rows for cell in row[:2]}
        others = [cell for row in layout.rows for cell in row[2:] if cell]
        could_be_weights = are_numbers(others) and (layout.width == 3 or len({*others}) < 3)
        least = len(others) / (2 if are_numbers(others) else 4)
        second_is_id = {*layout.values(1)} & {*firsts, *others}
        if sum(cell in ends for cell in others) > least and second_is_id and not could_be_weights:
            raise InputError(f"{table} looks like {_ADJACENCY_LIST}")
    if layout.width == 2:
        _refuse_other_cells(table, layout, (0, 1), options)


def _list_among(values: list[str], others: list[str]) -> str | None:
    """A cell that joins ids by a character which the other end's ids never hold."""
    ids, beside = {*values, *others}, "".join(others)
    cells = [value for value in values if "\n" not in value and not are_numbers([value])]
    for mark in (mark for mark in ";|, " if mark not in beside):
        for value in (cell for cell in cells if mark in cell):
            known = sum(part.strip("[]{}()'\" ") in ids for part in value.split(mark))
            handles = " " not in beside and re.fullmatch(r"[\w.@-]+(, ?[\w.@-]+)+", value)
            if mark in ";|" or handles or known > (len({*others}) < len(others)):
                return value
    return None
