import numpy as np
import pytest
import scipy.sparse

from graphkit.arrays import Csr
from graphkit.leaning.agreement import agreement
from graphkit.leaning.neighbours import Kept, from_neighbours
from graphkit.leaning.placement import anchor_centres, place
from graphkit.leaning.sketch import sketching_matrix, with_unit_length
from graphkit.leaning.support import STEPS, support_from, surroundings
from graphkit.leaning.uncertainty import SCALE_ERROR, scatter, standard_errors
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


@pytest.mark.parametrize("dim", [2, 128])
def test_alike_neighbours_give_from_their_sketches_what_their_vectors_would(dim):
    random = np.random.default_rng(0)
    centres = anchor_centres(random.normal(size=(2, 1, dim)))
    groups = random.normal(size=(50, 1, dim)) / np.sqrt(dim) + centres[0]
    vectors = (groups + 0.2 * random.normal(size=(50, 4, dim)) / np.sqrt(dim)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=2, keepdims=True)
    matrix = sketching_matrix(centres)
    sketches = with_unit_length(vectors.reshape(200, dim) @ matrix, anchors=2)
    found = place(sketches.reshape(50, 4, -1).mean(axis=1), centres @ matrix).leaning
    np.testing.assert_allclose(found, place(vectors.mean(axis=1), centres).leaning, atol=0.02)


@pytest.mark.parametrize("weighted", [False, True])
def test_surroundings_are_powers_of_the_walk_matrix(weighted, monkeypatch):
    monkeypatch.setattr("graphkit.leaning.support._ROWS_AT_ONCE", 50)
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
    assert not found[160].any()


def test_support_does_not_depend_on_how_strong_a_camp_is():
    around = np.array([[0.3, 0, 0], [0, 1, 0], [0.3, 0, 0], [0, 0.04, 0], [0, 0, 1], [-1, -1, 0]])
    assert support_from(around, [[0], [1]]) == pytest.approx([1, 1, 1, 0.2, 0, 0], abs=1e-4)
    assert support_from(around / 100, [[0], [1]]).max() < 0.25  # unless hardly any is left


def test_standard_errors_by_hand():
    leaning = np.array([0.9, -0.9, NAN, 0.7])
    own, rows = np.array([0.9, 0.9, 0, NAN]), rows_of([0, 1, 2, 3], [0], [2], [0])
    found = scatter(rows, own, leaning, circular=True)
    assert found.neighbours.tolist() == [3, 1, 0, 0]
    assert found.usual == pytest.approx(0.08 / 4)
    variances = np.array([(0.08 + 0.02) / 4 / 3, 0.01, 0.01, NAN])
    np.testing.assert_allclose(
        standard_errors(own, found, 0.01), np.sqrt(variances + SCALE_ERROR**2), rtol=1e-5
    )
    heavy = rows_of([0, 1], weights=np.array([3, 1], np.float32))
    np.testing.assert_allclose(scatter(heavy, own[:1], leaning, False), [[1.6], [1.8**2 / 4]])


def test_an_account_is_placed_from_its_neighbours_or_not_at_all():
    sketches = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [NAN] * 3], np.float32)
    leaning, confidence = np.array([[-1, 1, NAN, NAN], [1, 1, 0, NAN]], np.float32)
    kept = Kept(leaning, confidence, sketches, np.eye(3)[:2], 0.01)
    found = from_neighbours(rows_of([0, 3], [0, 1], [2], [3], []), kept, 0.35)
    np.testing.assert_allclose(found.leaning, [-1, 0, NAN, NAN, NAN], atol=1e-6)
    np.testing.assert_allclose(found.confidence, [1, 1, 0, NAN, NAN], atol=1e-4)
    assert found.se[0] < found.se[1] and np.isnan(found.se[2:]).all()


def test_two_runs_are_compared_round_the_circle():
    ours, theirs = np.array([[0.95, 0.1, 0, NAN, NAN], [-0.95, 0.1, -0.1, 0.5, NAN]])
    assert list(agreement(ours, theirs, 3).values()) == pytest.approx([0.1, 0.1, 1 / 3, 1 / 4])
    assert list(agreement(ours, np.full(5, NAN), 2).values()) == [None, None, None, 1]
