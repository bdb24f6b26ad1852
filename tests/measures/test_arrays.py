"""The measures, against NetworkX and plain definitions."""

from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from graphkit.measures.centrality import community_roles, pagerank
from graphkit.measures.mixing import Mixing, mixing_matrix
from tests.support import csr

ACCOUNTS = 120


@pytest.fixture(scope="module")
def network():
    """It has mutual pairs, accounts that follow nobody, and accounts with no edge."""
    graph = nx.random_partition_graph([50, 40, 25], 0.2, 0.03, seed=1, directed=True)
    graph.remove_edges_from(list(graph.out_edges(range(0, 115, 9))))
    graph.add_nodes_from(range(ACCOUNTS))
    return graph


@pytest.fixture(scope="module")
def labels():
    labels = np.repeat([1, 2, 3, 4], [50, 40, 25, 5]).astype(np.int32)
    labels[::7] = -1
    return labels


def directed(network):
    return csr(list(network.edges), ACCOUNTS, directed=True)


def undirected(network):
    return csr(list(network.edges), ACCOUNTS)


def test_the_mixing_matrix_counts_every_edge(network, labels):
    groups = labels.clip(0)
    expected = Counter((groups[a], groups[b]) for a, b in network.edges)
    assert dict(mixing_matrix(directed(network), labels).todok().items()) == expected


def test_segregation_is_that_of_networkx_among_accounts_with_a_group(network, labels):
    grouped = nx.DiGraph(network.subgraph(np.flatnonzero(labels > 0).tolist()))
    nx.set_node_attributes(grouped, dict(enumerate(labels)), "group")
    mixing = Mixing.of(mixing_matrix(directed(network), labels))
    assert mixing.assortativity == pytest.approx(
        nx.attribute_assortativity_coefficient(grouped, "group")
    )
    signs = pd.DataFrame(
        [(labels[a], -1 if labels[a] == labels[b] else 1) for a, b in grouped.edges]
    )
    assert mixing.ei_index == pytest.approx(signs[1].mean())
    np.testing.assert_allclose(mixing.group_ei_indices, [*signs.groupby(0)[1].mean(), np.nan])
    parts = [set(np.flatnonzero(labels == group)) for group in range(1, 5)]
    assert Mixing.of(mixing_matrix(undirected(network), labels)).modularity == pytest.approx(
        nx.community.modularity(grouped.to_undirected(), parts)
    )


@pytest.mark.parametrize("label", [-1, 1])
def test_assortativity_is_missing_without_two_groups(network, label):
    matrix = mixing_matrix(directed(network), np.full(ACCOUNTS, label))
    assert np.isnan(Mixing.of(matrix).assortativity)


def test_pagerank_is_that_of_networkx(network):
    expected = nx.pagerank(network, tol=1e-14, max_iter=1000)
    np.testing.assert_allclose(pagerank(directed(network)), pd.Series(expected).sort_index(), 1e-7)


def test_roles_follow_their_definitions(network, labels):
    both = network.to_undirected()
    ties = [Counter(labels[b] for b in both[a] if labels[b] > 0) for a in range(ACCOUNTS)]
    spread = [1 - sum((n / t.total()) ** 2 for n in t.values()) if t else np.nan for t in ties]
    inside = pd.Series([own[label] for own, label in zip(ties, labels, strict=True)])
    scores = inside.groupby(labels).transform(lambda own: (own - own.mean()) / own.std(ddof=0))
    participation, within_degree = community_roles(undirected(network), labels, threads=2)
    np.testing.assert_allclose(participation, spread, atol=1e-12)
    np.testing.assert_allclose(within_degree, scores, atol=1e-12)
