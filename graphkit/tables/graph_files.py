"""Edges from other graph tools: their files, and their graphs in Python."""

import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import scipy.io
import scipy.sparse

from graphkit.compute.progress import log
from graphkit.errors import InputError
from graphkit.extras import import_graph_tool
from graphkit.tables.columns import plain_name
from graphkit.tables.files import LONGEST_ROW, TableFile
from graphkit.tables.sources import JSON, PARQUET, WORKBOOKS

Attributes = Mapping[str, Any]
Edge = tuple[Any, Any, Attributes, bool]  # the last says whether it goes both ways

_NAME_FIRST = ("account", "name", "nxname", "screenname", "username", "label", "id")
_LABEL_FIRST = ("account", "label", *_NAME_FIRST)
_COUNTED_KINDS = ("retweet", "reply", "quote", "mention")
_PAJEK = re.compile(r"(\s*%.*\n)*\W*\*(network|vertices)\b", re.IGNORECASE)
# As NetworkX writes edges: ann bo {'weight': 4}
_WITH_ATTRIBUTES = re.compile(r"(#.*\n|.*\{\}\r?\n)*[^#\s,]+([ ,\t])[^\s,]+\2\{'")


class Graph(NamedTuple):
    edges: pa.Table  # the source, the target and then any attributes
    unlinked: int  # vertices that have no edge, and so are no accounts


def _graph(columns: Mapping[str, Any], vertices: int, mutual: Any = False) -> Graph:
    """An edge that is `mutual` stands for one in each direction. Those back come last."""
    edges = pa.table(columns)
    back = edges.filter(np.array(np.broadcast_to(mutual, len(edges)), bool))
    back = back.select([1, 0, *range(2, len(columns))]).rename_columns(edges.column_names)
    linked = len(pa.chunked_array([*edges[0].chunks, *edges[1].chunks], edges[0].type).unique())
    return Graph(pa.concat_tables([edges, back]), max(0, vertices - linked))


def _of_edges(edges: Iterable[Edge], ids: Mapping[Any, Any]) -> Graph:
    """`ids` has each vertex's account."""
    columns: dict[str, list[str | None]] = {"source": [], "target": []}
    mutual: list[bool] = []
    for source, target, attributes, both_ways in edges:
        for row in _by_kind(attributes):
            row = {**row, "source": ids.get(source, source), "target": ids.get(target, target)}
            for name in row.keys() - columns.keys():
                columns[name] = [None] * len(mutual)
            for name, column in columns.items():
                column.append(None if row.get(name) is None else str(row[name]))
            mutual.append(both_ways and source != target)
    texts = {str(name): pa.array(column, pa.large_string()) for name, column in columns.items()}
    return _graph(texts, len(ids), mutual)


def _by_kind(attributes: Attributes) -> list[Attributes]:
    """twarc-network counts each kind of relation in an attribute, and their sum as the weight."""
    counts = {kind: str(attributes[kind]) for kind in _COUNTED_KINDS if kind in attributes}
    rows: list[Attributes] = [
        {**attributes, "kind": kind, "weight": count}
        for kind, count in counts.items()
        if re.fullmatch(r"[1-9]\d*(\.0)?", count)
    ]
    return rows if rows and "weight" in attributes else [attributes]


def _own_ids(attributes: Mapping[str, Iterable[Any]], order: Sequence[str]) -> list[Any] | None:
    """Tools that number their vertices keep the accounts' ids in an attribute."""
    by_plain_name = {plain_name(str(name)): values for name, values in attributes.items()}
    for name in order:
        values = list(by_plain_name.get(name, [None]))
        if None not in values and "" not in values and len(set(map(str, values))) == len(values):
            return values
    return None


def _accounts(nodes: Mapping[Any, Attributes], firsts: Sequence[int] = (0,)) -> dict[Any, Any]:
    """A vertex's id is its account, unless the ids only count from one of `firsts`."""
    keys = set(map(str, nodes))
    counted = any(keys == set(map(str, range(first, first + len(keys)))) for first in firsts)
    own = None
    if counted or all(re.fullmatch(r"n\d+", key) for key in keys):
        names = {name for each in nodes.values() for name in each}
        columns = {name: [each.get(name) for each in nodes.values()] for name in names}
        own = _own_ids(columns, _LABEL_FIRST if counted else _NAME_FIRST)
    return dict(zip(nodes, own or nodes, strict=True))


def _of_networkx(graph: Any, ids: Mapping[Any, Any], renamed: Mapping[str, str] = {}) -> Graph:
    edges = (
        (a, b, {renamed.get(k, k): value for k, value in data.items()}, not graph.is_directed())
        for a, b, data in graph.edges(data=True)
    )
    return _of_edges(edges, ids)


def _of_matrix(matrix: Any, first: int) -> Graph:
    """With rows numbered from `first`."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"An adjacency matrix must be square, not {matrix.shape}.")
    entries = scipy.sparse.coo_array(matrix)
    stored = entries.data != 0
    if not stored.all():
        log.info(f"{np.sum(~stored):,} stored entries of the matrix are 0, and are no edges.")
    source, target = (end[stored].astype(np.int64) + first for end in (entries.row, entries.col))
    columns = {"source": source, "target": target, "weight": entries.data[stored]}
    return _graph(columns, matrix.shape[0])


def of_object(graph: Any) -> Graph:
    """From a SciPy matrix, a NetworkX graph or an igraph graph."""
    if scipy.sparse.issparse(graph):
        return _of_matrix(graph, first=0)
    if hasattr(graph, "get_edgelist"):
        own = _own_ids({name: graph.vs[name] for name in graph.vs.attributes()}, _NAME_FIRST)
        mutual = not graph.is_directed()
        edges = ((edge.source, edge.target, edge.attributes(), mutual) for edge in graph.es)
        return _of_edges(edges, dict(enumerate(own or range(graph.vcount()))))
    if len(set(map(str, graph))) < len(graph):
        raise InputError("Two nodes of the graph are the same as text, as 1 and '1' are.")
    return _of_networkx(graph, {node: node for node in graph})


def _read_matrix_market(file: TableFile) -> Graph:
    with io.BufferedReader(file.open()) as stream:
        while (sizes := stream.readline(LONGEST_ROW)).startswith(b"%") or sizes.isspace():
            continue
        if any(b"," in block for block in iter(partial(stream.read, LONGEST_ROW), b"")):
            raise InputError("its numbers hold commas. Save it with decimal points.")  # 1,5 is 1
    counts = [int(each) for each in sizes.split()]
    if (counts[2] if len(counts) > 2 else counts[0] * counts[1]) > 40 * file.size:
        raise ValueError("its header lists more entries than it holds")  # SciPy would make room
    return _of_matrix(scipy.io.mmread(io.BufferedReader(file.open())), first=1)


def _read_graphml(file: TableFile) -> Graph:
    """Streamed, since NetworkX takes several times the memory, and no mix of directions."""
    defaults: dict[str, dict[str, str | None]] = {"node": {}, "edge": {}}  # by attribute
    attribute_of: dict[str, str] = {}  # by key; NetworkX writes one for each type of value
    nodes: dict[str, Attributes] = {}
    edges: list[Edge] = []
    graph: Any = None
    for event, element in ElementTree.iterparse(file.open(), ("start", "end")):
        tag, get = element.tag.rpartition("}")[2], element.get
        if (event, tag) == ("start", "graph"):
            graph = element
        elif (event, tag) == ("end", "key"):
            attribute_of[get("id")] = name = get("attr.name", get("id"))
            for kind in (kind for kind in defaults if get("for", "all") in (kind, "all")):
                defaults[kind][name] = element.findtext("{*}default") or defaults[kind].get(name)
        elif event == "end" and tag in defaults and graph is not None:
            data = defaults[tag] | {attribute_of.get(e.get("key"), ""): e.text for e in element}
            if tag == "node":
                nodes[get("id")] = data
            else:
                usual = "false" if graph.get("edgedefault") == "undirected" else "true"
                edges.append(
                    (get("source"), get("target"), data, get("directed", usual) == "false")
                )
            del graph[:]
    return _of_edges(edges, _accounts(nodes))


def _read_gexf(file: TableFile) -> Graph:
    """NetworkX is given one version's address, no drawing, only text, and each edge's direction."""
    import networkx as nx

    root, usual, has_kinds = ElementTree.parse(file.open()).getroot(), "", False
    for element in root.iter():
        tag, attributes = element.tag.rpartition("}")[2], element.attrib
        element.tag = f"{{http://www.gexf.net/1.2draft}}{tag}"
        if tag == "graph":
            usual, attributes["defaultedgetype"] = element.get("defaultedgetype", ""), "directed"
        elif tag == "attribute":
            attributes["type"] = "string"
        elif tag == "edge":
            attributes.pop("id", None)
            attributes["type"] = (
                "directed" if element.get("type", usual) == "directed" else "mutual"
            )
            if "kind" in attributes:  # Gephi's, which NetworkX would pass over
                attributes["label"], has_kinds = attributes["kind"], True
    graph = nx.read_gexf(io.BytesIO(ElementTree.tostring(root)))
    return _of_networkx(graph, _accounts(graph.nodes), {"label": "kind"} if has_kinds else {})


def _read_gml(file: TableFile) -> Graph:
    import networkx as nx

    # NetworkX refuses a repeated edge, unless the file says that it may have them.
    text = re.sub(r"\bgraph\s*\[", r"\g<0> multigraph 1 ", file.open_text().read(), count=1)
    graph = nx.parse_gml(text.lstrip("\ufeff"), label=None)
    weighted = any("weight" in data for *_, data in graph.edges(data=True))
    renamed = {} if weighted else {"value": "weight"}  # as Gephi names it
    return _of_networkx(graph, _accounts(graph.nodes, firsts=(0, 1)), renamed)


def _read_pajek(file: TableFile) -> Graph:
    """A section at a time, since NetworkX would read all as it reads the first."""
    import networkx as nx

    text = "".join(line.lstrip() for line in file.lines() if not line.lstrip().startswith("%"))
    nodes: dict[str, Attributes] = {}
    edges: list[Edge] = []
    for section in re.split(r"^\*", text, flags=re.MULTILINE)[1:]:
        title, *lines = section.splitlines()
        kind, *words = title.lower().split()
        if kind in ("partition", "vector", "permutation"):  # a project's, after its network
            break
        if kind == "vertices" and not nodes:
            if int(words[0]) > max(1_000_000, len(text)):
                raise ValueError("its header lists far more vertices than it holds")
            lines = [line for line in lines if len(line.split()) > 1]
            labelled = nx.parse_pajek([f"*vertices {len(lines)}", *lines]).nodes(data="id")
            nodes = {str(number + 1): {} for number in range(int(words[0]))}
            nodes |= {number: {"label": label} for label, number in labelled}
        elif kind in ("arcs", "edges", "arcslist", "edgeslist"):
            named = re.search(r':\d+\s*"(.*)"|:(\d+)', title)
            relation = {"relation": named[1] or named[2]} if named else {}
            for a, b, data in _pajek_lines(lines, kind.endswith("list")).edges(data=True):
                edges.append((a, b, data | relation, kind.startswith("edges")))
        elif kind != "network" or nodes:
            raise InputError(f"Pajek's *{title} is not read. Save one network, as arcs or edges.")
    if stray := {end for edge in edges for end in edge[:2]} - nodes.keys():
        raise ValueError(f"it has no vertex {min(stray)!r}")
    return _of_edges(edges, _accounts(nodes, firsts=(1,)))


def _pajek_lines(lines: list[str], are_lists: bool) -> Any:
    import networkx as nx

    if are_lists:
        return nx.parse_adjlist(lines, create_using=nx.MultiDiGraph)
    for line in lines:  # NetworkX would pass over these, or their weights
        if not re.match(r"\d+\s+\d+(\s*$|\s+[^\s,]+(\s|$))", line):
            raise InputError(f"{line[:40]!r} is not two vertices and a weight with a point.")
    return nx.parse_pajek(["*vertices 0", "*arcs", *lines])


def _read_with_attributes(file: TableFile) -> Graph:
    import networkx as nx

    lines = [line for line in file.lines() if line.strip() and not line.startswith("# ")]
    separator = next(filter(None, map(_WITH_ATTRIBUTES.match, lines)))[2]
    graph = nx.parse_edgelist(lines, None, separator, nx.MultiDiGraph)
    if graph.number_of_edges() < len(lines):
        raise ValueError("a line has only one account")
    return _of_networkx(graph, {})


def _read_gt(file: TableFile) -> Graph:
    graph_tool = import_graph_tool()
    core = graph_tool.libgraph_tool_core
    core.set_unpickler(lambda stream: None)  # else loading a file could run its author's code
    try:
        graph = graph_tool.load_graph(str(file.origin), "gt")
    except (RuntimeError, MemoryError) as error:
        raise OSError(error) from error
    finally:
        core.set_unpickler(graph_tool.gt_io.unpickler)
    ids = pa.array(_own_ids(dict(graph.vp.items()), _NAME_FIRST) or np.arange(graph.num_vertices()))
    edges = graph.get_edges([graph.edge_index]).astype(np.int64)
    numbers = {name: each.a for name, each in graph.ep.items() if each.a is not None}
    columns = {"source": ids.take(edges[:, 0]), "target": ids.take(edges[:, 1])}
    columns |= {
        n: np.asarray(a, float)[edges[:, 2]] for n, a in numbers.items() if n not in columns
    }
    return _graph(columns, graph.num_vertices(), not graph.is_directed())


class Format(NamedTuple):
    read: Callable[[TableFile], Graph]
    bytes_per_edge: int  # for an estimate of rows
    held_per_byte: int  # memory, since it is read whole


FORMATS = {
    ".mtx": Format(_read_matrix_market, 12, 4),
    ".npz": Format(lambda file: _of_matrix(scipy.sparse.load_npz(file.origin), first=0), 3, 5),
    ".graphml": Format(_read_graphml, 60, 10),
    ".gt": Format(_read_gt, 4, 25),
    ".gexf": Format(_read_gexf, 60, 45),
    ".gml": Format(_read_gml, 40, 25),
    "pajek": Format(_read_pajek, 10, 150),
    "attributes": Format(_read_with_attributes, 30, 50),
}


def format_of_graph(file: TableFile) -> str | None:
    """A key of `FORMATS`, or None for a table. Two formats are known by how their text begins."""
    if file.format in FORMATS:
        return file.format
    if file.format in PARQUET | JSON | WORKBOOKS:
        return None
    with file.reading(), file.open() as stream:
        start = stream.read(1 << 12).decode(errors="ignore")
    if _PAJEK.match(start):
        return "pajek"
    return "attributes" if _WITH_ATTRIBUTES.match(start) else None


def read_graph(file: TableFile, form: str) -> Graph:
    from networkx import NetworkXException

    try:
        return FORMATS[form].read(file)
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from error
    except UnicodeError:
        raise
    except (
        ValueError,
        TypeError,
        LookupError,
        SyntaxError,
        OverflowError,
        NetworkXException,
    ) as error:
        raise OSError(error) from error
