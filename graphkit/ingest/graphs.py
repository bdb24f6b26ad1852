"""A graph or a matrix in memory as a table of edges."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse

from graphkit.core.compute.progress import log
from graphkit.core.io.columns import plain_name
from graphkit.errors import InputError

Attributes = Mapping[str, Any]
Edge = tuple[Any, Any, Attributes, bool]  # the last says whether it goes both ways

NAME_FIRST = ("account", "name", "nxname", "screenname", "username", "label", "id")
_LABEL_FIRST = ("account", "label", *NAME_FIRST)
_ROLE = r"[a-z_]*(author|user)[a-z_]*"
_HELD_AS_OBJECTS = 1 << 14  # edges, before they become columns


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


def of_edges(edges: Iterable[Edge], accounts: Callable[[], Mapping[Any, Any]]) -> Graph:
    """`accounts` gives each vertex's account. It is asked last, since a file is read only once."""
    parts, mutual, rest = [], [np.empty(0, bool)], iter(edges)
    while some := list(islice(rest, _HELD_AS_OBJECTS)):
        sources, targets, attributes, both_ways = zip(*some, strict=True)
        names = dict.fromkeys(name for each in attributes for name in each)
        columns = {str(name): _texts(each.get(name) for each in attributes) for name in names}
        ends = {"source": _texts(sources), "target": _texts(targets)}
        parts.append(pa.table(columns | ends))
        mutual.append(np.asarray(pc.not_equal(*ends.values()).fill_null(False)) & both_ways)
    empty = pa.table({"source": _texts([]), "target": _texts([])})
    table, ids = pa.concat_tables([empty, *parts], promote_options="default"), accounts()
    columns = dict(zip(table.column_names, table.columns, strict=True))
    vertices, names = _texts(ids), _texts(ids.values())
    for end in ("source", "target"):
        columns[end] = pc.coalesce(names.take(pc.index_in(table[end], vertices)), table[end])
    return of_columns(columns, len(names.unique()), np.concatenate(mutual))


def _texts(values: Iterable[Any]) -> pa.Array:
    return pa.array([None if each is None else str(each) for each in values], pa.large_string())


def weighted_by_retweets(edges: pa.Table) -> pa.Table:
    """twarc-network counts each kind of relation in an attribute, and their sum as the weight."""
    if not {"weight", "retweet"} <= {*edges.column_names}:
        return edges
    return edges.drop_columns("weight").append_column("weight", edges["retweet"].fill_null("0"))


def own_ids(attributes: Mapping[str, Iterable[Any]], order: Sequence[str]) -> list[Any] | None:
    """Tools that number their vertices keep the accounts' ids in an attribute."""
    by_plain_name = {plain_name(str(name)): values for name, values in attributes.items()}
    for name in order:
        values = list(by_plain_name.get(name, [None]))
        if None not in values and "" not in values and len(set(map(str, values))) == len(values):
            return values
    return None


def accounts_of(nodes: Mapping[Any, Attributes], numbered: bool = False) -> dict[Any, Any]:
    """Give each vertex its account: its id, unless the ids only number the vertices."""
    keys, labels = list(map(str, nodes)), [each.get("label") for each in nodes.values()]
    # 4CAT writes an account once for each of its roles, as in author-ann and retweeted_user-ann.
    roles = {key.removesuffix(f"-{label}") for key, label in zip(keys, labels, strict=True)}
    has_roles = 1 < len(roles) < len(keys) and all(re.fullmatch(_ROLE, role) for role in roles)
    if has_roles and len({*labels}) < len(keys):
        return dict(zip(nodes, labels, strict=True))
    counted = {*keys} == set(map(str, range(len(keys))))
    if numbered:  # with any gaps, but not as high as a platform's own ids
        counted = all(key.isdecimal() and int(key) <= max(10**6, len(keys)) for key in keys)
    own = None
    if counted or all(re.fullmatch(r"n\d+", key) for key in keys):
        names = {name for each in nodes.values() for name in each}
        columns = {name: [each.get(name) for each in nodes.values()] for name in names}
        own = own_ids(columns, _LABEL_FIRST if counted else NAME_FIRST)
    return dict(zip(nodes, own or nodes, strict=True))


def of_networkx(graph: Any) -> Graph:
    mutual = not graph.is_directed()
    edges = ((a, b, data, mutual) for a, b, data in graph.edges(data=True))
    return of_edges(edges, lambda: {node: node for node in graph})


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
        return of_edges(edges, lambda: dict(enumerate(own or range(graph.vcount()))))
    if len(set(map(str, graph))) < len(graph):
        raise InputError("Two nodes of the graph are the same as text, as 1 and '1' are.")
    return of_networkx(graph)
