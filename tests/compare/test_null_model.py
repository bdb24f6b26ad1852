"""Dealing two graphs' edges again."""

import networkx as nx
import numpy as np
import pytest

from graphkit.compare.null_model import _refitted, gap_against_chance

HALVES = np.arange(120) < 60


def matrix(graph):
    return nx.to_scipy_sparse_array(graph, range(120), dtype=np.int32)


def two_groups(between, seed):
    return nx.planted_partition_graph(2, 60, 0.2 - between, between, seed=seed)


def modularity(graph, in_first):
    return nx.community.modularity(graph, [np.flatnonzero(in_first), np.flatnonzero(~in_first)])


def test_the_gap_is_the_difference_of_networkxs_assortativities():
    graphs = two_groups(0.02, 0), two_groups(0.1, 1)
    own, other = (nx.attribute_assortativity_coefficient(each, "block") for each in graphs)
    found = gap_against_chance(*map(matrix, graphs), HALVES)
    assert found.gap == pytest.approx(own - other) and found.gap > found.chance_gap


def test_after_the_fit_no_single_move_raises_modularity():
    graph = two_groups(0.1, 0)
    fitted = _refitted(matrix(graph).indptr, matrix(graph).indices, HALVES)
    moved = [modularity(graph, fitted ^ (np.arange(120) == each)) for each in graph]
    assert modularity(graph, HALVES) < modularity(graph, fitted) >= max(moved) - 1e-12


@pytest.mark.parametrize("other_density", [0.05, 0.1, 0.3])
def test_a_split_that_only_fits_the_luck_of_a_random_graph_is_chance(other_density):
    for seed in range(5):
        own = nx.gnp_random_graph(120, 0.1, seed)
        other = nx.gnp_random_graph(120, other_density, 100 + seed)
        first, _ = nx.community.kernighan_lin_bisection(own, seed=seed)
        found = gap_against_chance(matrix(own), matrix(other), np.isin(range(120), list(first)))
        assert 0.2 < found.gap < found.chance_gap


def test_a_graph_that_only_gains_edges_can_merge():
    earlier = two_groups(0.002, 0)
    later = nx.compose(earlier, nx.bipartite.random_graph(60, 60, 0.2, seed=0))
    found = gap_against_chance(matrix(earlier), matrix(later), HALVES)
    assert found.gap > found.chance_gap
