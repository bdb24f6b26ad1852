"""The edges of a data frame, a matrix or another library's graph, with its own node names.

A study turns every id into text. Here a name stays the object that it is, such as a tuple.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse

from graphkit.core.arrays import Array
from graphkit.core.io.ids import without_floats
from graphkit.core.io.layout import MemoryLayout
from graphkit.core.io.numbers import Notation
from graphkit.core.io.values import Locate, from_frame
from graphkit.errors import InputError
from graphkit.ingest.edge_columns import choose_columns
from graphkit.ingest.graphs import NAME_FIRST, own_ids
from graphkit.ingest.options import BuildOptions


class NamedEdges(NamedTuple):
    """The ends of each edge are positions in `names`."""

    names: pd.Index
    sources: Array
    targets: Array
    weights: Array | None
    directed: bool = True


def as_names(nodes: Any) -> pd.Index:
    """Return an index in which no tuple is taken apart, and no integer becomes a float."""
    names = pd.Index(np.fromiter(nodes, object), dtype=object, name="account", tupleize_cols=False)
    return names.infer_objects() if names.inferred_type in ("integer", "string") else names


def named_edges(graph: Any, options: BuildOptions) -> NamedEdges:
    """Read any kind of graph. Each is told by its own methods, so that none is imported."""
    if isinstance(graph, pd.DataFrame):
        return _of_frame(graph, options)
    if options.source or options.target:
        raise InputError("`source` and `target` name columns, and `graph` is not a data frame.")
    if scipy.sparse.issparse(graph):
        return _of_matrix(graph, options.weight)
    if hasattr(graph, "adjacency"):
        return _of_networkx(graph, options.weight)
    if hasattr(graph, "get_edgelist"):
        return _of_igraph(graph, options.weight)
    if hasattr(graph, "vertex_properties"):
        return _of_graph_tool(graph, options.weight)
    raise InputError(
        "`graph` must be a SciPy sparse matrix, a pandas data frame of edges, or a graph of "
        f"NetworkX, igraph or graph-tool, not {type(graph).__name__}. Give a dense matrix to "
        "scipy.sparse.csr_array first, and files to graphkit.Study."
    )


def _of_frame(frame: pd.DataFrame, options: BuildOptions) -> NamedEdges:
    """The accounts are in the order in which the rows first name them."""
    if list(frame.columns) == [0, 1] and not (options.source or options.target):
        frame = frame.set_axis(["source", "target"], axis="columns")
    layout = replace(MemoryLayout.of_frame(frame), name="`graph`")
    columns = choose_columns(layout, options, retweets=False)
    ends = [_ids(frame.iloc[:, at]) for at in (columns.source, columns.target)]
    if ends[0].dtype != ends[1].dtype:  # NumPy would join int64 and uint64 as floats
        ends = [end.astype(object) for end in ends]
    codes, distinct = pd.factorize(np.column_stack(ends).ravel())
    names = as_names(distinct) if distinct.dtype == object else pd.Index(distinct, name="account")
    if names.dtype == object and not names.map(str).is_unique:
        raise InputError("`graph` has an id both as a number and as text. Give them one type.")
    weights = None if columns.weight is None else _weights(frame.iloc[:, columns.weight], _row)
    return NamedEdges(names, codes[::2], codes[1::2], weights)


def _ids(column: pd.Series) -> Array:
    if (missing := column.isna().to_numpy()).any():
        raise InputError(f"{_row(missing.argmax())}: {column.name!r} is missing. Drop such rows.")
    ids: Array = column.to_numpy()
    if ids.dtype.kind == "f":
        return np.asarray(without_floats(from_frame(pd.Series(ids)), _row))
    if pd.api.types.infer_dtype(ids) in ("floating", "mixed-integer-float"):
        raise InputError(f"`graph` has floats in {column.name!r}. Give ids as integers or text.")
    if len(ids) and not pd.api.types.is_hashable(ids[0]):
        raise InputError(f"`graph` has lists in {column.name!r}. Give it one row for each edge.")
    return ids


def _of_matrix(matrix: Any, weight: str | None) -> NamedEdges:
    if weight:
        raise InputError("A matrix has no `weight` to name. For its entries, give `weighted=True`.")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"`graph` must be a square matrix, not one of shape {matrix.shape}.")
    entries = scipy.sparse.coo_array(matrix, copy=True)
    entries.sum_duplicates()
    entries.eliminate_zeros()
    names = pd.RangeIndex(matrix.shape[0], name="account")
    return NamedEdges(names, entries.row, entries.col, _weights(pd.Series(entries.data), _edge))


def _of_networkx(graph: Any, weight: str | None) -> NamedEdges:
    position = {node: number for number, node in enumerate(graph)}
    edges = list(graph.edges(data=weight or "weight"))
    ends = (np.array([position[edge[side]] for edge in edges], np.int64) for side in (0, 1))
    sources, targets = ends
    weights = _attribute_weights([edge[2] for edge in edges], weight)
    return NamedEdges(as_names(graph), sources, targets, weights, graph.is_directed())


def _of_igraph(graph: Any, weight: str | None) -> NamedEdges:
    own = own_ids({name: graph.vs[name] for name in graph.vs.attributes()}, NAME_FIRST)
    sources, targets = np.array(graph.get_edgelist(), np.int64).reshape(-1, 2).T
    attribute = weight or "weight"
    values = graph.es[attribute] if attribute in graph.es.attributes() else []
    names = as_names(own or range(graph.vcount()))
    weights = _attribute_weights(values, weight)
    return NamedEdges(names, sources, targets, weights, graph.is_directed())


def _of_graph_tool(graph: Any, weight: str | None) -> NamedEdges:
    """A filtered graph keeps its vertices' numbers, so those may have gaps."""
    vertices, edges = graph.get_vertices(), graph.get_edges([graph.edge_index]).astype(np.int64)
    sources, targets = vertices.searchsorted(edges[:, :2]).T
    own = own_ids(dict(graph.vertex_properties.items()), (*NAME_FIRST, "ids"))
    values = graph.edge_properties.get(weight or "weight")
    if values is not None and values.a is None:
        raise InputError(f"The edge property {weight or 'weight'!r} of `graph` must be numbers.")
    weights = _attribute_weights([] if values is None else values.a[edges[:, 2]], weight)
    return NamedEdges(as_names(own or vertices), sources, targets, weights, graph.is_directed())


def _attribute_weights(values: Any, asked_for: str | None) -> Array | None:
    """An edge without the attribute weighs 1, as it does in NetworkX."""
    if any(value is not None for value in values):
        return _weights(pd.Series([1 if each is None else each for each in values]), _edge)
    if asked_for:
        raise InputError(f"No edge of `graph` has the attribute {asked_for!r} that `weight` names.")
    return None


def _weights(values: pd.Series, locate: Locate) -> Array:
    column = from_frame(values.rename("weight of `graph`"))
    return Notation(lambda: [column]).weights(column, locate)


def _row(number: Any) -> str:
    return f"`graph`, row {number + 1:,}"


def _edge(number: Any) -> str:
    return f"`graph`, edge {number + 1:,}"
