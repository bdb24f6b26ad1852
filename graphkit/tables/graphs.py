"""A graph or a matrix in memory as a table of edges."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import scipy.sparse

from graphkit.compute.progress import log
from graphkit.errors import InputError
from graphkit.tables.columns import plain_name

Attributes = Mapping[str, Any]
Edge = tuple[Any, Any, Attributes, bool]  # the last says whether it goes both ways

NAME_FIRST = ("account", "name", "nxname", "screenname", "username", "label", "id")
_LABEL_FIRST = ("account", "label", *NAME_FIRST)
_COUNTED_KINDS = ("retweet", "reply", "quote", "mention")


class Graph(NamedTuple):
    edges: pa.Table  # the source, the target and then any attributes
    unlinked: int  # vertices that have no edge, and so are no accounts


def of_columns(columns: Mapping[str, Any], vertices: int, mutual: Any = False) -> Graph:
    """An edge that is `mutual` stands for one in each direction. Those back come last."""
    edges = pa.table(columns)
    back = edges.filter(np.array(np.broadcast_to(mutual, len(edges)), bool))
    back = back.select([1, 0, *range(2, len(columns))]).rename_columns(edges.column_names)
    linked = len(pa.chunked_array([*edges[0].chunks, *edges[1].chunks], edges[0].type).unique())
    return Graph(pa.concat_tables([edges, back]), max(0, vertices - linked))


def of_edges(edges: Iterable[Edge], ids: Mapping[Any, Any]) -> Graph:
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
    return of_columns(texts, len(ids), mutual)


def _by_kind(attributes: Attributes) -> list[Attributes]:
    """twarc-network counts each kind of relation in an attribute, and their sum as the weight."""
    counts = {kind: str(attributes[kind]) for kind in _COUNTED_KINDS if kind in attributes}
    rows: list[Attributes] = [
        {**attributes, "kind": kind, "weight": count}
        for kind, count in counts.items()
        if re.fullmatch(r"[1-9]\d*(\.0)?", count)
    ]
    return rows if rows and "weight" in attributes else [attributes]


def own_ids(attributes: Mapping[str, Iterable[Any]], order: Sequence[str]) -> list[Any] | None:
    """Tools that number their vertices keep the accounts' ids in an attribute."""
    by_plain_name = {plain_name(str(name)): values for name, values in attributes.items()}
    for name in order:
        values = list(by_plain_name.get(name, [None]))
        if None not in values and "" not in values and len(set(map(str, values))) == len(values):
            return values
    return None


def accounts_of(nodes: Mapping[Any, Attributes], firsts: Sequence[int] = (0,)) -> dict[Any, Any]:
    """A vertex's id is its account, unless the ids only count from one of `firsts`."""
    keys = set(map(str, nodes))
    counted = any(keys == set(map(str, range(first, first + len(keys)))) for first in firsts)
    own = None
    if counted or all(re.fullmatch(r"n\d+", key) for key in keys):
        names = {name for each in nodes.values() for name in each}
        columns = {name: [each.get(name) for each in nodes.values()] for name in names}
        own = own_ids(columns, _LABEL_FIRST if counted else NAME_FIRST)
    return dict(zip(nodes, own or nodes, strict=True))


def of_networkx(graph: Any, ids: Mapping[Any, Any]) -> Graph:
    mutual = not graph.is_directed()
    return of_edges(((a, b, data, mutual) for a, b, data in graph.edges(data=True)), ids)


def of_matrix(matrix: Any, first: int) -> Graph:
    """With rows numbered from `first`."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"An adjacency matrix must be square, not {matrix.shape}.")
    entries = scipy.sparse.coo_array(matrix)
    stored = entries.data != 0
    if not stored.all():
        log.info(f"{np.sum(~stored):,} stored entries of the matrix are 0, and are no edges.")
    source, target = (end[stored].astype(np.int64) + first for end in (entries.row, entries.col))
    columns = {"source": source, "target": target, "weight": entries.data[stored]}
    return of_columns(columns, matrix.shape[0])


def of_object(graph: Any) -> Graph:
    """From a SciPy matrix, a NetworkX graph or an igraph graph."""
    if scipy.sparse.issparse(graph):
        return of_matrix(graph, first=0)
    if hasattr(graph, "get_edgelist"):
        own = own_ids({name: graph.vs[name] for name in graph.vs.attributes()}, NAME_FIRST)
        mutual = not graph.is_directed()
        edges = ((edge.source, edge.target, edge.attributes(), mutual) for edge in graph.es)
        return of_edges(edges, dict(enumerate(own or range(graph.vcount()))))
    if len(set(map(str, graph))) < len(graph):
        raise InputError("Two nodes of the graph are the same as text, as 1 and '1' are.")
    return of_networkx(graph, {node: node for node in graph})
