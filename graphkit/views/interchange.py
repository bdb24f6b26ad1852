"""A study's graph as SciPy and graph-tool objects."""

from typing import Any

import numpy as np
import scipy.sparse

from graphkit.errors import InputError
from graphkit.store.arrays import read_csr
from graphkit.store.records import Stage


def adjacency(stage: Stage) -> scipy.sparse.csr_array:
    """Row i, column j holds the weight of the edge from i to j."""
    graph = read_csr(stage.path / "out", weighted=stage.record.facts["weighted"])
    weights = np.ones(len(graph.indices), np.float32) if graph.weights is None else graph.weights
    index = np.int32 if len(weights) < 2**31 else np.int64
    parts = weights, graph.indices.astype(index), graph.indptr.astype(index)
    return scipy.sparse.csr_array(parts, shape=(graph.rows, graph.rows))


def graph_tool_graph(stage: Stage, accounts: list[str]) -> Any:
    try:
        import graph_tool
    except ImportError as error:
        raise InputError(
            "graph-tool is not installed, and is not on PyPI. Create the environment of graphkit's "
            "environment.yml, or run `conda install -c conda-forge graph-tool-base`."
        ) from error
    edges = adjacency(stage).tocoo()
    graph = graph_tool.Graph(len(accounts), directed=True)
    graph.add_edge_list(np.column_stack([edges.row, edges.col]))
    graph.vp["account"] = graph.new_vertex_property("string", accounts)
    if stage.record.facts["weighted"]:
        graph.ep["weight"] = graph.new_edge_property("double")
        graph.ep["weight"].a = edges.data
    return graph
