"""Edges from the files of other graph tools: Matrix Market, SciPy, GraphML and graph-tool."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import scipy.io
import scipy.sparse

from graphkit.arrays import Array
from graphkit.compute.progress import log
from graphkit.errors import InputError
from graphkit.extras import import_graph_tool
from graphkit.tables.batches import LONGEST_ROW, Batch
from graphkit.tables.columns import WEIGHTS, plain_name
from graphkit.tables.sources import open_bytes, unpacked_size

_ID_ATTRIBUTES = ("account", "name", "screenname", "username", "label", "id")


def matrix_columns(matrix: Any, first: int = 0) -> list[Array]:
    """Sources, targets and weights, with rows numbered from `first`."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"An adjacency matrix must be square, not {matrix.shape}.")
    entries = scipy.sparse.coo_array(matrix)
    stored = entries.data != 0
    if not stored.all():
        log.info(f"{np.sum(~stored):,} stored entries of the matrix are 0, and are no edges.")
    ends = [end[stored].astype(np.int64) + first for end in (entries.row, entries.col)]
    return [*ends, entries.data[stored]]


def _batch(path: Path, columns: Sequence[Any], vertices: int, mutual: Any = False) -> Batch:
    """An edge that is `mutual` stands for one in each direction."""
    arrays = [pa.array(column) for column in columns]
    edges = np.arange(len(arrays[0]))
    back = edges[np.broadcast_to(mutual, edges.shape)]
    if len(back):
        others = [arrays[1], arrays[0], *arrays[2:]]
        arrays = [pa.concat_arrays([a, b.take(back)]) for a, b in zip(arrays, others, strict=True)]
        edges = np.concatenate([edges, back])
    unlinked = max(0, vertices - len(pa.chunked_array(arrays[:2]).unique()))
    return Batch(arrays, lambda row: f"{path}, edge {edges[row] + 1}", unlinked=unlinked)


def _matrix_batch(path: Path, load: Callable[[], Any], first: int) -> Batch:
    try:
        matrix = load()
        return _batch(path, matrix_columns(matrix, first), matrix.shape[0])
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (ValueError, TypeError, KeyError, EOFError, OverflowError, zipfile.BadZipFile) as error:
        raise OSError(error) from error


def read_matrix_market(path: Path, weight: str | None) -> Batch:
    def load() -> Any:
        # SciPy makes room for as many entries as the header claims.
        if scipy.io.mminfo(path)[2] > unpacked_size(path, ratio=100):
            raise ValueError("its header lists more entries than the file can hold")
        with io.BufferedReader(open_bytes(path)) as file:  # and would read 1,5 as 1
            while file.readline(LONGEST_ROW).startswith(b"%"):
                continue
            if any(b"," in block for block in iter(partial(file.read, LONGEST_ROW), b"")):
                raise InputError("its numbers hold commas. Save it with decimal points.")
        return scipy.io.mmread(path)

    return _matrix_batch(path, load, first=1)


def read_npz(path: Path, weight: str | None) -> Batch:
    return _matrix_batch(path, lambda: scipy.sparse.load_npz(path), first=0)


def _own_ids(attributes: Mapping[str, Iterable[Any]]) -> list[Any] | None:
    """Tools that number their vertices keep the accounts' ids in an attribute."""
    by_plain_name = {plain_name(name): values for name, values in attributes.items()}
    for name in _ID_ATTRIBUTES:
        values = list(by_plain_name.get(name, [None]))
        if None not in values and "" not in values and len(set(values)) == len(values):
            return values
    return None


def _weight_name(path: Path, names: Sequence[str], chosen: str | None) -> str | None:
    if chosen is not None and chosen not in names:
        raise InputError(f"{path} has no edge attribute {chosen!r}. It has: {', '.join(names)}.")
    return chosen or next((name for name in names if plain_name(name) in WEIGHTS), None)


def read_graphml(path: Path, weight: str | None) -> Batch:
    defaults: dict[str, dict[str, str | None]] = {"node": {}, "edge": {}}  # by attribute
    attribute_of: dict[str, str] = {}  # by key; NetworkX writes one for each type of value
    nodes: dict[str, dict[str, str | None]] = {}
    sources, targets, weights, mutual = [], [], [], []
    graph: Any = None
    try:
        for event, element in ElementTree.iterparse(open_bytes(path), ("start", "end")):
            tag, get = element.tag.rpartition("}")[2], element.get
            if (event, tag) == ("start", "graph"):
                graph, weight = element, _weight_name(path, list(defaults["edge"]), weight)
            elif (event, tag) == ("end", "key"):
                attribute_of[get("id")] = name = get("attr.name", get("id"))
                for kind in (kind for kind in defaults if get("for", "all") in (kind, "all")):
                    defaults[kind][name] = element.findtext("{*}default")
            elif event == "end" and tag in defaults and graph is not None:
                data = defaults[tag] | {attribute_of.get(e.get("key"), ""): e.text for e in element}
                if tag == "node":
                    nodes[get("id")] = data
                else:
                    sources.append(get("source"))
                    targets.append(get("target"))
                    weights.append(data[weight] if weight else "1")
                    usual = "false" if graph.get("edgedefault") == "undirected" else "true"
                    mutual.append(get("directed", usual) == "false")
                del graph[:]
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise OSError(error) from error

    if all(re.fullmatch(r"n\d+", node or "") for node in nodes):
        own = _own_ids({name: [data[name] for data in nodes.values()] for name in defaults["node"]})
        names = dict(zip(nodes, own or nodes, strict=True))
        sources, targets = ([names.get(end, end) for end in ends] for ends in (sources, targets))
    columns = [pa.array(column, pa.string()) for column in (sources, targets, weights)]
    return _batch(path, columns, len(nodes), np.array(mutual, bool))


def read_gt(path: Path, weight: str | None) -> Batch:
    graph_tool = import_graph_tool()
    core = graph_tool.libgraph_tool_core
    core.set_unpickler(lambda stream: None)  # else loading a file could run its author's code
    try:
        graph = graph_tool.load_graph(str(path), "gt")
    except (ValueError, RuntimeError, EOFError, MemoryError) as error:
        raise OSError(error) from error
    finally:
        core.set_unpickler(graph_tool.gt_io.unpickler)
    own = _own_ids(dict(graph.vp.items()))
    ids = pa.array(own or np.arange(graph.num_vertices()))
    edges = graph.get_edges([graph.edge_index]).astype(np.int64)
    columns = [ids.take(edges[:, 0]), ids.take(edges[:, 1])]
    if weight := _weight_name(path, list(graph.ep.keys()), weight):
        if graph.ep[weight].a is None:
            raise InputError(f"{path}: the edge attribute {weight!r} does not hold numbers.")
        columns.append(np.asarray(graph.ep[weight].a, float)[edges[:, 2]])
    return _batch(path, columns, graph.num_vertices(), not graph.is_directed())


READERS = {".mtx": read_matrix_market, ".npz": read_npz, ".graphml": read_graphml, ".gt": read_gt}
