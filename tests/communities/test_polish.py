"""The kernels by which the graph corrects the tree, against plain references."""

import networkx as nx
import numpy as np
import pytest
import scipy.sparse

from graphkit.arrays import UNASSIGNED
from graphkit.communities.consensus import consensus, recovery
from graphkit.communities.groups import (
    Objective,
    agglomerate,
    climb,
    densities,
    fitted_resolution,
    joined,
)
from graphkit.communities.labels import number_by_size
from graphkit.communities.moves import Mover
from graphkit.communities.pieces import divide, without_outsiders
from graphkit.communities.polish import enlarge, polish
from tests.support import csr


def planted(seed, weighted=False, groups=5, size=30, inside=0.3):
    graph = nx.planted_partition_graph(groups, size, inside, 0.03, seed=seed)
    weights = np.random.default_rng(seed).uniform(0.5, 1.5, len(graph.edges))
    edges = [(*edge, w) for edge, w in zip(graph.edges, weights, strict=True)]
    return csr(edges if weighted else list(graph.edges))


def dense(graph):
    weights = np.ones(len(graph.indices)) if graph.weights is None else graph.weights
    shape = graph.rows, graph.rows
    return scipy.sparse.csr_array((weights, graph.indices, graph.indptr), shape).toarray()


def partition(labels):
    return {frozenset(np.flatnonzero(labels == each)) for each in set(labels) - {UNASSIGNED}}


def runs(*lengths):
    return np.repeat(np.arange(len(lengths)), lengths).astype(np.int32)


def plain_likelihood(matrix, labels, outside):
    """Poisson edges, with a density for each community and one between; and the labels' cost."""
    expected = np.outer(matrix.sum(1), matrix.sum(1)) / matrix.sum()
    density = np.full(matrix.shape, outside)
    for members in map(list, partition(labels)):
        block = np.ix_(members, members)
        density[block] = max(outside, matrix[block].sum() / expected[block].sum())
    edges = (matrix * np.log(density) - expected * density).sum() / 2
    return edges + np.log(np.bincount(labels)[labels]).sum()


@pytest.mark.parametrize("weighted", [False, True])
def test_joined_groups_are_a_matrix_product(weighted, monkeypatch):
    monkeypatch.setattr("graphkit.communities.groups._BATCH_ENDS", 100)
    graph = planted(0, weighted)
    labels = np.random.default_rng(0).integers(-1, 20, graph.rows).astype(np.int32)
    members = labels[:, None] == np.arange(20)
    groups = joined(Mover(graph).groups, labels, threads=2)
    np.testing.assert_allclose(groups.matrix.toarray(), members.T @ dense(graph) @ members, 1e-5)
    np.testing.assert_allclose(groups.volumes, dense(graph).sum(1) @ members, 1e-5)
    assert (groups.accounts == members.sum(0)).all()


@pytest.mark.parametrize("seed", range(3))
def test_a_climb_ends_where_no_move_raises_the_plain_likelihood(seed):
    graph = planted(seed, weighted=True, groups=3, size=14)
    mover, matrix = Mover(graph), dense(graph).astype(float)
    pieces = np.arange(graph.rows, dtype=np.int32) // 2
    groups, labels = joined(mover.groups, pieces), np.arange(21, dtype=np.int32) % 4
    for _ in range(5):  # a move wakes only the neighbours
        labels = climb(groups, labels, Objective(mover.ends, 0.3), seed)
    reached = plain_likelihood(matrix, labels[pieces], 0.3)
    for piece, other in zip(*groups.matrix.nonzero(), strict=True):
        moved = np.where(np.arange(21) == piece, labels[other], labels)
        assert plain_likelihood(matrix, moved[pieces], 0.3) < reached + 1e-3


def test_agglomeration_by_modularity_is_as_good_as_louvain():
    graph = nx.les_miserables_graph()
    graph = nx.Graph(list(nx.convert_node_labels_to_integers(graph).edges))
    mover = Mover(csr(list(graph.edges)))
    found = partition(
        agglomerate(joined(mover.groups, runs(*[1] * 77)), Objective(mover.ends, 1.0, 1.0), seed=0)
    )
    peer = nx.community.louvain_communities(graph, seed=0)
    assert nx.community.modularity(graph, found) > nx.community.modularity(graph, peer) - 0.02


def test_dividing_keeps_within_each_community():
    mover = Mover(planted(0))
    parts = divide(mover.groups, runs(60, 90), Objective(mover.ends, 1.0, 1.0), 0, threads=2)
    assert partition(parts) == partition(runs(*[30] * 5))


def test_the_graph_splits_merges_and_moves_what_the_tree_proposes():
    proposed = runs(15, 15, 60, 30, 30)
    proposed[[100, 140]] = 0, UNASSIGNED
    found = polish(
        joined(Mover(planted(1, inside=0.5)).groups, runs(*[1] * 150)),
        proposed,
        np.ones(150),
        10,
        seed=0,
    )
    assert partition(found) == partition(runs(*[30] * 5))


def test_a_small_group_joins_where_it_is_clearly_tied_or_is_left_out():
    cliques = nx.disjoint_union_all(nx.complete_graph(n) for n in (12, 12, 12, 4, 4))
    tied, even = [(36, 12), (37, 13), (38, 14), (39, 0)], [(40, 1), (41, 15), (42, 24)]
    groups = joined(Mover(csr([*cliques.edges, *tied, *even])).groups, runs(12, 12, 12, 4, 4))
    assert enlarge(groups, 10).tolist() == [0, 1, 2, 1, UNASSIGNED]


def test_hubs_and_strays_move_and_random_followers_stay_out():
    cliques = nx.disjoint_union_all(nx.complete_graph(size) for size in (10, 14, 12))
    hub, follower = 36, 37
    edges = [*cliques.edges, *((hub, n) for n in range(8, 24))]
    edges += [(follower, n) for n in (0, 10, 24)]
    proposed = np.array([5] * 10 + [6] * 14 + [7] * 12 + [5, 5], np.int32)
    proposed[11], proposed[25] = 7, UNASSIGNED
    mover = Mover(csr(edges), np.arange(38) == hub)
    labels = mover.checked(*mover.settle(mover.spread(proposed))[:2])
    labels = number_by_size(labels, np.zeros(38, np.int32), 5)
    assert labels.tolist() == [3] * 10 + [1] * 14 + [2] * 12 + [1, UNASSIGNED]


def test_a_hubs_own_followers_do_not_hold_it():
    """Its 30 followers each have one edge to the first group, and one to the hub."""
    cliques = nx.disjoint_union_all(nx.complete_graph(20) for _ in range(2))
    followers = [(41 + n, end) for n in range(30) for end in (n % 20, 40)]
    graph = csr([*cliques.edges, *followers])
    start = runs(20, 51)
    hub = np.arange(71) == 40
    assert Mover(graph).settle(start)[0][40] == 1
    assert Mover(graph, hub).settle(start)[0].tolist() == [0] * 20 + [1] * 20 + [0] * 31


@pytest.mark.parametrize("weighted", [False, True])
def test_settling_keeps_exact_counts_on_any_threads(weighted, monkeypatch):
    monkeypatch.setattr("graphkit.communities.moves._SMALLEST_SHARED", 0)
    graph, random = planted(2, weighted), np.random.default_rng(0)
    start = np.where(random.random(150) < 0.4, random.integers(5, size=150), runs(*[30] * 5))
    (labels, inside, certainty), other = (Mover(graph, None, n).settle(start) for n in (1, 3))
    assert (labels == other[0]).all() and (certainty == other[2]).all()
    assert (labels == runs(*[30] * 5)).mean() > 0.97
    together = labels[:, None] == labels
    np.testing.assert_allclose(inside, (dense(graph) * together).sum(1), atol=1e-4)


def test_a_community_is_divided_between_unconnected_parts():
    labels = np.array([4, 4, 2, 4, 4, 4, UNASSIGNED, 2, 7])
    parts = np.array([0, 1, 0, 0, 1, 1, 0, 0, 0])
    assert number_by_size(labels, parts, 2).tolist() == [2, 1, 3, 2, 1, 1, -1, 3, -1]


def test_consensus_takes_the_majority_of_each_split_and_merge():
    """No single trial is right, but most are right about each community."""
    trials = [runs(20, 10, 10), runs(10, 10, 20), runs(10, 10, 5, 5, 10), runs(10, 20, 10)]
    trials.append(np.where(np.arange(40) == 3, 2, runs(10, 10, 10, 10)).astype(np.int32))
    assert partition(consensus(trials, np.ones(40))) == partition(runs(10, 10, 10, 10))


def test_recovery_of_known_trials():
    found = recovery(runs(4, 4) + 1, [runs(4, 4), runs(3, 5)], np.ones(8), count=2)
    assert found.stability == pytest.approx([(1 + 3 / 4) / 2, (1 + 4 / 5) / 2])
    assert found.agreeing.tolist() == [1, 1, 1, 0.5, 1, 1, 1, 1]
    assert found.agreement == pytest.approx([3.5 / 4, 1])


def test_one_huge_community_has_a_resolution_though_its_tie_is_rounded_up():
    ends = 666_666_666.0
    inside = np.float32([ends])
    assert float(inside[0]) > ends + 1
    assert fitted_resolution(*densities(inside, np.array([ends]), ends)) == pytest.approx(1)


def test_a_piece_that_is_mostly_outsiders_keeps_only_its_core():
    core, crowd, outsiders = nx.complete_graph(5), nx.complete_graph(range(12, 20)), range(5, 12)
    ties = [(each, other) for each in outsiders for other in (each % 5, 12, 13)]
    mover = Mover(csr([*core.edges, *crowd.edges, *ties]))
    swamped = np.int32([0] * 12 + [1] * 8)
    assert list(without_outsiders(mover, swamped)) == [0] * 5 + [1] * 15
    sound = np.int32([0] * 6 + [1] * 14)
    assert (without_outsiders(mover, sound) == sound).all()
