"""Chance, against igraph's rewiring, and on random graphs in which nothing is segregated."""

import random

import igraph
import numpy as np
import pytest

from graphkit.core.graph.rewiring import rewired, ties_between
from graphkit.measures import null_models
from graphkit.measures.mixing import Mixing, mixing_matrix
from tests.support import csr


@pytest.fixture(autouse=True)
def _seeded_igraph():
    random.seed(0)


@pytest.fixture(params=["whole", "sampled"])
def size_limit(request, monkeypatch):
    monkeypatch.setattr(null_models, "_MOST_COPIES", 20)
    monkeypatch.setattr(null_models, "_SEARCHES", 5)
    if request.param == "sampled":
        monkeypatch.setattr(null_models, "MOST_EDGES", 1000)


def judge(network, labels, found, hubs=0):
    """Return the table of measures, and the verdict. The first so many accounts are hubs."""
    count, labels = network.vcount(), np.asarray(labels, np.int32)
    out, both = (csr(network.get_edgelist(), count, directed) for directed in (True, False))
    mixings = [Mixing.of(mixing_matrix(graph, labels)) for graph in (out, both)]
    is_hub = np.arange(count) < hubs
    if found:
        null = null_models.null_of_found_groups(out, is_hub, labels, both.degrees, 0)
    else:
        null = null_models.null_of_given_groups(out, is_hub, labels, mixings[0].sent.sum(), 0)
    table = null_models.against_chance(*mixings, null).set_index("measure")
    return table, null_models.is_segregated(*mixings, null)


def random_crawl():
    numbers = np.random.default_rng(0)
    edges = np.column_stack([np.repeat(np.arange(40, 740), 4), numbers.integers(40, size=2800)])
    return igraph.Graph(edges.tolist(), directed=True).simplify()


RANDOM_GRAPHS = {
    "sparse": lambda: igraph.Graph.Erdos_Renyi(1000, m=1600),
    "dense": lambda: igraph.Graph.Erdos_Renyi(150, m=3000, directed=True),
    "mutual": lambda: igraph.Graph.Erdos_Renyi(300, m=1500).as_directed(),
    "heavy-tailed": lambda: igraph.Graph.Static_Power_Law(500, 2500, 2.1),
    "crawl": random_crawl,
}


def test_rewiring_keeps_each_kind_of_degree_and_moves_most_edges():
    graph = csr(igraph.Graph.Erdos_Renyi(60, m=500, directed=True).get_edgelist(), 60, True)
    hubs, everyone = np.arange(60) < 25, np.ones(60)
    ties = ties_between(graph, hubs, everyone, everyone, 0)

    def as_matrix(rows):
        matrix = np.zeros((60, 60), int)
        np.add.at(matrix, (np.repeat(np.arange(60), rows.degrees), rows.indices), 1)
        return matrix

    before, after = as_matrix(graph), as_matrix(rewired(ties, 1).as_graph(60, directed=True))
    assert (as_matrix(ties.as_graph(60, directed=True)) == before).all()
    assert after.max() == 1 and not after.trace()
    for part in (lambda m: m, lambda m: m.T, lambda m: m * m.T):
        for side in (hubs, ~hubs):
            assert (part(before) @ side == part(after) @ side).all()
    assert (before * after).sum() < 0.3 * before.sum()


def test_the_null_of_given_groups_is_that_of_igraphs_rewiring():
    network = igraph.Graph.Static_Power_Law(150, 900, 2.1)
    labels = 1 + (np.array(network.degree()) > 12)  # so that repeated edges would bias it
    table, _ = judge(network.as_directed(), labels, found=False)
    theirs = []
    for _ in range(200):
        network.rewire(5000)
        theirs.append(network.modularity(labels))
    assert table.null_mean["modularity"] == pytest.approx(np.mean(theirs), abs=np.std(theirs) / 3)
    assert table.null_sd["modularity"] == pytest.approx(np.std(theirs), rel=0.25)


@pytest.mark.parametrize("kind", RANDOM_GRAPHS)
def test_nothing_is_segregated_in_a_random_graph(kind, size_limit):
    network, hubs = RANDOM_GRAPHS[kind](), 40 * (kind == "crawl")
    for resolution in (0.7, 1, 4):
        found = network.as_undirected().community_leiden("modularity", resolution=resolution)
        assert not judge(network, np.add(found.membership, 1), True, hubs)[1]
    by_id = 1 + 2 * np.arange(network.vcount()) // network.vcount()
    by_degree = 1 + (np.array(network.degree()) > np.median(network.degree()))
    for column in (by_id, by_degree):
        assert not judge(network, column, False, hubs)[1]


def test_the_search_finds_a_little_more_than_leiden_in_a_random_graph(size_limit):
    network = igraph.Graph.Erdos_Renyi(600, m=3000)
    found = network.community_leiden("modularity", n_iterations=4)
    table, _ = judge(network, np.add(found.membership, 1), found=True)
    # Annealing is the better search here, and a model of 200 accounts is easier to divide.
    assert 1 < table.null_mean["modularity"] / found.modularity < 1.2


@pytest.mark.parametrize("found", [True, False])
@pytest.mark.parametrize("groups", [2, 12])
def test_planted_groups_are_segregated_even_in_a_sparse_graph(found, groups, size_limit):
    size = 1200 // groups
    chances = np.where(np.eye(groups), 4.5 / size, 0.5 / (1200 - size))
    network = igraph.Graph.SBM(pref_matrix=chances.tolist(), block_sizes=[size] * groups)
    assert judge(network, 1 + np.arange(1200) // size, found)[1]
