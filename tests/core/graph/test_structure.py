import networkx as nx
import numpy as np
import pytest

from graphkit.core.graph.rows import in_k_core
from graphkit.core.graph.structure import connected_parts, find_hubs
from tests.support import csr


@pytest.mark.parametrize("seed", range(5))
def test_parts_and_cores_match_networkx(seed):
    graph = nx.gnm_random_graph(200, 100 + 80 * seed, seed)
    rows = csr(list(graph.edges), 200)
    lowest = {node: min(part) for part in nx.connected_components(graph) for node in part}
    assert connected_parts(rows).tolist() == [lowest[node] for node in range(200)]
    for k in (1, 2, 3):
        assert set(np.flatnonzero(in_k_core(*rows[:2], k))) == set(nx.k_core(graph, k))


def test_hubs_are_the_crawled_side_even_at_low_degree():
    random = np.random.default_rng(0)
    edges = [(other, hub) for other in range(50, 1000) for hub in random.choice(49, 8, False)]
    edges += [(other, 49) for other in range(50, 55)]
    assert np.flatnonzero(find_hubs(csr(edges))).tolist() == list(range(50))


def test_an_ordinary_graph_has_no_hubs():
    assert not find_hubs(csr(list(nx.powerlaw_cluster_graph(1000, 8, 0.5, 0).edges))).any()
