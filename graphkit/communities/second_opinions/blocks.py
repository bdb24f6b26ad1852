"""A second opinion: graph-tool's nested, degree-corrected stochastic block model."""

import numpy as np

from graphkit.communities.labels import number_by_size
from graphkit.core.arrays import UNASSIGNED, Csr, Labels
from graphkit.core.extras import import_graph_tool

MOST_EDGES = 500_000


def nested_blocks(graph: Csr, seed: int) -> tuple[list[Labels], float]:
    """Each level's labels, finest first, and the description length in nats."""
    graph_tool = import_graph_tool("draw", "inference")  # the second needs the first
    linked = graph.degrees > 0
    numbers = np.cumsum(linked) - 1
    sources = np.repeat(np.arange(graph.rows), graph.degrees)
    once = sources < graph.indices
    model = graph_tool.Graph(int(linked.sum()), directed=False)
    model.add_edge_list(np.column_stack([numbers[sources[once]], numbers[graph.indices[once]]]))
    graph_tool.seed_rng(seed + 1)  # 0 would mean any
    with graph_tool.openmp.openmp_context(nthreads=1):  # so that a seed repeats
        state = graph_tool.inference.minimize_nested_blockmodel_dl(model)

    levels: list[Labels] = []
    blocks = np.arange(linked.sum())
    for above in state.get_bs():
        blocks = np.asarray(above)[blocks]
        labels = np.full(graph.rows, UNASSIGNED, np.int32)
        labels[linked] = blocks
        labels = number_by_size(labels, np.zeros(graph.rows, np.int32), 1)
        if not levels or 1 < labels.max() < levels[-1].max():
            levels.append(labels)
    return levels, float(state.entropy())
