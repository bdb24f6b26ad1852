import numpy as np
import pytest
import scipy.sparse

from graphkit.core.arrays import Csr
from graphkit.leaning.agreement import agreement
from graphkit.leaning.hidden_follows import hidden_follow_test
from graphkit.leaning.neighbours import is_ordinary, mean_of_neighbours, with_ordinary_averaged
from graphkit.leaning.placement import anchor_centres
from graphkit.leaning.surroundings import STEPS, sketching_matrix, support_from, surroundings
from graphkit.leaning.uncertainty import scatter, standard_errors
from graphkit.leaning.vectors import popularity_remover
from tests.support import csr, planted

NAN = np.nan


def rows_of(*lists, weights=None):
    indptr = np.cumsum([0, *map(len, lists)])
    return Csr(indptr, np.concatenate(lists).astype(np.uint32), weights)


@pytest.mark.parametrize(("anchors", "dim"), [(2, 128), (20, 128), (3, 8), (3, 2)])
def test_a_sketch_keeps_products_with_the_anchors_and_the_mean_length(anchors, dim):
    random = np.random.default_rng(1)
    centres = anchor_centres(random.normal(size=(anchors, 2, dim)))
    vectors, matrix = random.normal(size=(2000, dim)), sketching_matrix(centres)
    sketches = vectors @ matrix
    np.testing.assert_allclose(sketches @ (centres @ matrix).T, vectors @ centres.T, atol=1e-4)
    assert np.sum(sketches**2) == pytest.approx(np.sum(vectors**2), rel=0.05)


@pytest.mark.parametrize("weighted", [False, True])
def test_surroundings_are_powers_of_the_walk_matrix(weighted, monkeypatch):
    monkeypatch.setattr("graphkit.leaning.surroundings._ROWS_AT_ONCE", 50)
    random, edges = np.random.default_rng(0), planted()
    if weighted:
        edges["weight"] = random.uniform(0.1, 5, len(edges))
    graph = csr(edges, accounts=161)  # the last has no edge, and no vector
    sketches = random.normal(size=(161, 5)).astype(np.float32)
    sketches[160] = NAN
    weights = graph.weights if weighted else np.ones(len(graph.indices))
    matrix = scipy.sparse.csr_array((weights, graph.indices, graph.indptr)).toarray()[:160]
    walk = matrix / matrix.sum(axis=1, keepdims=True)
    start = sketches[:160] - np.average(sketches[:160], axis=0, weights=matrix.sum(axis=1))
    expected = np.linalg.matrix_power(walk, STEPS - 1) @ (start + walk @ start) / 2
    found = surroundings(graph, sketches, threads=2)
    np.testing.assert_allclose(found[:160], expected, atol=1e-5)
    np.testing.assert_allclose(found[160], 0, atol=1e-6)


def test_support_does_not_depend_on_how_strong_a_camp_is():
    around = np.array([[0.3, 0, 0], [0, 1, 0], [0.3, 0, 0], [0, 0.04, 0], [0, 0, 1], [-1, -1, 0]])
    assert support_from(around, [[0], [1]]) == pytest.approx([1, 1, 1, 0.2, 0, 0], abs=1e-4)
    assert support_from(around / 100, [[0], [1]]) == pytest.approx(support_from(around, [[0], [1]]))


def test_standard_errors_by_hand():
    leaning = np.array([0.9, -0.9, NAN, 0.7])
    own, rows = np.array([0.9, 0.9, 0, NAN]), rows_of([0, 1, 2, 3], [0], [2], [0])
    found = scatter(rows, own, leaning, circular=True)
    assert found.neighbours.tolist() == [3, 1, 0, 0]
    assert found.usual == pytest.approx(0.08 / 4)
    variances = np.array([(0.08 + 0.02) / 4 / 3, 0.01, 0.01, NAN])
    np.testing.assert_allclose(
        standard_errors(own, found, 0.01, 0.03), np.sqrt(variances + 0.03**2), rtol=1e-5
    )
    heavy = rows_of([0, 1], weights=np.array([3, 1], np.float32))
    np.testing.assert_allclose(scatter(heavy, own[:1], leaning, False), [[1.6], [1.8**2 / 4]])


def test_the_mean_of_neighbours_skips_those_without_a_score():
    scores, rows = np.array([-1, 0.5, NAN]), rows_of([0, 2], [0, 1], [2], [])
    np.testing.assert_allclose(mean_of_neighbours(rows, scores, threads=2), [-1, -0.25, NAN, NAN])
    heavy = rows_of([0, 1], weights=np.array([1, 3], np.float32))
    assert mean_of_neighbours(heavy, scores) == pytest.approx([0.125])
    across_the_ends = mean_of_neighbours(rows_of([0, 1]), np.array([-0.95, 0.95]), circular=True)
    assert abs(across_the_ends) == pytest.approx([1])


def test_only_ordinary_accounts_take_their_neighbours_mean():
    edges = [(fan, 0) for fan in range(2, 42)] + [(2, 1), (1, 0)]
    graph, followees = csr(edges), csr(edges, directed=True).degrees
    ordinary = is_ordinary(graph, followees, np.zeros(42, bool))
    assert np.flatnonzero(~ordinary).tolist() == [0, 1, 2]
    two_sided = is_ordinary(graph, followees, np.arange(42) < 2)
    assert np.flatnonzero(~two_sided).tolist() == [0, 1]
    own = np.array([1, 0, 9, NAN, *[9] * 38])
    np.testing.assert_allclose(
        with_ordinary_averaged(graph, own, two_sided)[:5], [1, 0, 0.5, NAN, 1]
    )


def test_popularity_is_removed_but_not_a_camp_that_has_more_links():
    random = np.random.default_rng(0)
    camp, fame = np.arange(2100) % 2, np.r_[random.uniform(0, 3, 100), np.zeros(2000)]
    edges = []
    for user in range(100, 2100):
        chances = np.exp(fame[:100]) * (camp[:100] == camp[user])
        stars = random.choice(100, 3 + 6 * camp[user], replace=False, p=chances / chances.sum())
        edges += [(user, star) for star in stars]
    vectors = np.column_stack([fame / 10, camp - 0.5, random.normal(0, 0.02, 2100), np.ones(2100)])
    kept = np.diag(popularity_remover(csr(edges), vectors.astype(np.float32)))
    assert kept[0] < 0.1 and kept[1] > 0.95


def test_hidden_follows_agree_only_if_accounts_follow_their_like():
    random, leaning = np.random.default_rng(0), np.linspace(-1, 1, 1000)
    alike = rows_of(*(start + random.choice(100, 20, replace=False) for start in range(900)))
    anyone = rows_of(*(random.choice(1000, 20, replace=False) for _ in range(900)))
    everyone, band = hidden_follow_test(alike, leaning, False)
    assert everyone["spearman"] > 0.98 and band["follows"] == "10 to 29"
    assert hidden_follow_test(alike, leaning, False, known=-leaning)[0]["spearman"] < -0.98
    assert abs(hidden_follow_test(anyone, leaning, False)[0]["spearman"]) < 0.1


def test_two_runs_are_compared_round_the_circle():
    ours, theirs = np.array([[0.95, 0.1, 0, NAN, NAN], [-0.95, 0.1, -0.1, 0.5, NAN]])
    assert list(agreement(ours, theirs, 3).values()) == pytest.approx([0.1, 0.1, 1 / 3, 1 / 4])
    assert list(agreement(ours, np.full(5, NAN), 2).values()) == [None, None, None, 1]
