"""Whether a table is a list of edges. Any other shape is refused by its name."""

import re
from collections.abc import Sequence
from dataclasses import replace

from graphkit.errors import InputError
from graphkit.options.stages import BuildOptions
from graphkit.tables.batches import wrong_width
from graphkit.tables.columns import (
    OF_POSTS,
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
from graphkit.tables.headerless import begins_with_header, check_first_columns, refuse_other_rows
from graphkit.tables.layout import BLANKS, Layout, are_numbers, find_layout, first_text
from graphkit.tables.relations import kind_of
from graphkit.tables.sources import JSON, PARQUET
from graphkit.tables.values import FALSE, TRUE

_AS_EDGES = "Save it with one row for each edge."
_ADJACENCY_LIST = f"an adjacency list, with an account and all its neighbours a line. {_AS_EDGES}"
_COMMENTS = r"(?:\s*(?:[#%]|/[/*]|-- ).*\n)*\s*"
_SQL = r"insert into \S+ (values|\()|create table |copy .* from stdin|pragma .*;|set \w+ ?=.*;"
_TUPLES = r"""\[?[(\[]['"\d].*,.*[\d'"][)\]]+,?\n"""
_FORMATS = (  # a suffix, how the text begins, with or without its comments, and what it then is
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
    (".sql", _SQL, "an SQL dump. Load it, and export the table of edges as CSV."),
    ("", _TUPLES, "printed tuples or lists. Save it as CSV, without the brackets."),
    ("", r"%%MatrixMarket", "a Matrix Market file. Rename it to end in .mtx."),
    (
        "",
        r"% *(?-i:bip)\b",
        "a bipartite KONECT network, whose two sides are each numbered from 1. Give one side's ids "
        "a prefix, and remove the first line.",
    ),
    (
        "",
        r"% *a?sym +(dynamic|\w*signed)\b",
        "a KONECT network in which -1 marks a removed or a hostile edge. Save only the edges that "
        "stand, without the first line.",
    ),
)
_KONECT = r"% *a?sym +\w+"
_OTHER_POSTS = "replies|mentions|quotes|is(reply|mention|quote)"
_COUNTS = "value|freq(uency)?|times|retweets|rts|cnt|size|total|0"  # the last is pandas' name
_MARKS = dict.fromkeys([*TRUE, *"✓✔*+•"], "1") | dict.fromkeys([*FALSE, *BLANKS], "")  # in a matrix


def edge_table(file: TableFile, options: BuildOptions, retweets: bool) -> tuple[Layout, Columns]:
    """With `retweets`, whose counts matter, a third column without a name is not passed over."""
    text = "" if file.format in PARQUET | JSON else first_text(file)
    _refuse_other_formats(file, text)
    chosen = (options.source, options.target, options.weight)
    named = [each for each in chosen if each and (not each.isdecimal() or each == "0")]

    def is_header(cells: Sequence[str]) -> bool:
        if options.source in named and options.target in named:
            return all(position_of(each, cells) is not None for each in named[:2])
        return names_both_ends(cells)

    layout = find_layout(file, is_header)
    if file.format in JSON and "nodes" in layout.names and {"links", "edges"} & {*layout.names}:
        raise InputError(f"{file.name} is one document of nodes and links. {_AS_EDGES}")
    if layout.header is None:
        refuse_other_rows(file.name, layout)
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
    return layout, edge_columns(file.name, layout, options, retweets)


def edge_columns(table: str, layout: Layout, options: BuildOptions, retweets: bool) -> Columns:
    if layout.header and (are_numbered(layout.header[-3:]) or not names_both_ends(layout.header)):
        _refuse_matrix(table, layout)
    columns = choose_columns(table, layout, options, retweets)
    for end in columns[:2]:
        if options.ids != "exact" and not may_be_ids(layout, end):
            name, value = layout.names[end], layout.values(end)[0]
            raise InputError(f"{table}: {name!r} holds values such as {value!r}, and no ids.")
    if retweets and columns.weight is None and columns.where is None:
        _refuse_unread_counts(table, layout, columns)
    return columns


def _refuse_unread_counts(table: str, layout: Layout, columns: Columns) -> None:
    """Of retweets: a column that would be passed over, though it may say what a row counts for."""
    kinds = [] if columns.kind is None else layout.values(columns.kind)
    if {*map(kind_of, kinds)} - {"direction"} or role_of(layout.names[columns.target]) in RETWEETED:
        return
    of_pairs = layout.width < 5 and not OF_POSTS & {*map(plain_name, layout.names)}
    pattern = f"{_OTHER_POSTS}|{_COUNTS}" if of_pairs else _OTHER_POSTS
    others = [name for at, name in enumerate(layout.names) if at not in columns]
    if found := [name for name in others if re.fullmatch(pattern, plain_name(name))]:
        raise InputError(
            f"{table}: {listed(found)} suggests that a row is not always one retweet. Name the "
            "column that counts retweets with --weight, or the rows that are retweets with --where."
        )


def _refuse_other_formats(file: TableFile, text: str) -> None:
    start = re.sub(rf"\A{_COMMENTS}", "", text).rstrip() + "\n"
    for suffixes, pattern, what in _FORMATS:
        begins = any(re.match(pattern, each, re.IGNORECASE) for each in (text, start))
        if begins or file.format in suffixes.split():
            raise InputError(f"{file.name} is {what}")


def _refuse_matrix(table: str, layout: Layout) -> None:
    rows = layout.rows
    labelled = len(rows) > 1 and [row[0] for row in rows] == layout.names[1 : len(rows) + 1]
    for body in (rows, [row[1:] for row in rows]):
        cells = [_MARKS.get(cell.lower(), cell) for row in body for cell in row]
        size = len(body[0]) if body else 0
        if size < 2 or not are_numbers(cells) or not (labelled or any(row[-1] for row in body)):
            continue
        sparse = sum(bool(re.fullmatch(r"[0.,]*(e.*)?", cell)) for cell in cells) >= len(cells) / 3
        if (
            (labelled and (layout.width > 3 or not are_numbers(layout.names)))
            or (len(body) == size > 2 and (sparse or (size > 4 and body is rows)))
            or (size > 20 and sparse)
            or (size > 3 and {*cells} == {"", "1"})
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
