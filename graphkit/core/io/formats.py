"""Choosing the reader for a table's format, and refusing by name the formats that have none."""

import re
from dataclasses import replace

from graphkit.core.io.files import TableFile
from graphkit.core.io.header import IsHeader, first_text, text_layout
from graphkit.core.io.json_lines import JsonLayout
from graphkit.core.io.layout import Layout, ParquetLayout
from graphkit.core.io.sources import JSON, PARQUET
from graphkit.errors import InputError

AS_EDGES = "Save it with one row for each edge."
_KONECT = r"% *a?sym +\w+"
_COMMENTS = r"\A(?:\s*(?:[#%]|/[/*]|-- ).*\n)*\s*"
_OTHER_FORMATS = (  # suffixes, how the text begins, and what the file then is
    (".gdf", r"nodedef>", f"a GDF file, with nodes above edges. {AS_EDGES}"),
    (".dot .gv", r"(strict )?(di)?graph\b[^\n,;]*\s*\{", f"a Graphviz DOT file. {AS_EDGES}"),
    (".tgf", r"(\d+ [^\d\n].*\n)+#\s*\n", f"a TGF file, with nodes above edges. {AS_EDGES}"),
    (".dl .vna .sif .dimacs", r"dl\b\W*n\s*=|\*node data", f"not a table. {AS_EDGES}"),
    (".adjlist .lgl", r"([\w.@-]+:([ \t].*)?\n)+\Z", f"an adjacency list. {AS_EDGES}"),
    (".sql", r"insert into |create table |copy .* from stdin", "an SQL dump. Export it as CSV."),
    ("", r"(creator .*\s*)?(version .*\s*)?graph\s*\[", "a GML file. Rename it to end in .gml."),
    ("", r"<(\?xml|graphml|gexf)\b", "XML. If GraphML or GEXF, rename it to .graphml or .gexf."),
    ("", r'\[?\s*\{\s*"', "JSON. If it has one object a line, rename it to end in .jsonl."),
    ("", r"%%MatrixMarket", "a Matrix Market file. Rename it to end in .mtx."),
    ("", r"""\[?[(\[]['"\d].*,.*[\d'"][)\]]+,?\n""", "printed tuples or lists. Save it as CSV."),
    (
        "",
        r"window\.YTD\.",
        "part of one account's Twitter archive, which lists only the other end of each edge. Make "
        "a table with that account's id in one column, and the listed ids in another.",
    ),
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


def find_layout(file: TableFile, is_header: IsHeader, all_keys: bool = False) -> Layout:
    """Open a table. JSON Lines is read until its keys satisfy `is_header`, or for `all_keys`."""
    if file.format in PARQUET:
        return ParquetLayout.of(file)
    if file.format in JSON:
        return JsonLayout.of(file, lambda keys: not all_keys and is_header(keys))
    text = first_text(file)
    starts = text, re.sub(_COMMENTS, "", text).rstrip() + "\n"
    for suffixes, pattern, what in _OTHER_FORMATS:
        begins = any(re.match(pattern, each, re.IGNORECASE) for each in starts)
        if begins or file.format in suffixes.split():
            raise InputError(f"{file.name} is {what}")
    if not re.match(_KONECT, text):
        return text_layout(file, text, is_header)
    bare = text_layout(replace(file, separator=file.separator or " "), text, lambda cells: False)
    names = ["source", "target", "weight", "time", *bare.names[4:]][: len(bare.names)]
    return replace(bare, names=names, first=None)
