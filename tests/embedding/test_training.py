import networkx as nx
import numpy as np
import pytest
from scipy.special import expit

from graphkit.core.compute.threads import spans
from graphkit.embedding.node2vec import default_walks, train_batches
from graphkit.embedding.options import EmbedOptions
from graphkit.embedding.skipgram import Model, draw_negatives, new_model, train
from graphkit.embedding.smoothing import neighbour_means
from tests.support import csr

RATE = 1e-3  # so small that the order of updates within a walk hardly matters


def plain_step(centres, contexts, walk, window, negatives):
    """The changes that word2vec makes on average, one pair at a time."""
    changes = np.zeros((2, *centres.shape))
    for i, centre in enumerate(walk):
        for j, context in enumerate(walk):
            chance = max(0, window + 1 - abs(i - j)) / window * (i != j)
            examples = [(context, 1, 1)] + [(each, 0, 5 / len(negatives)) for each in negatives]
            for other, label, count in examples:
                step = RATE * chance * count * (label - expit(centres[centre] @ contexts[other]))
                changes[0, centre] += step * contexts[other]
                changes[1, other] += step * centres[centre]
    return changes


def kernel_step(tables, walk, window, negatives, seed):
    model = new_model(*tables.shape[1:], seed=0)
    dim = tables.shape[2]
    model.centres[:, :dim], model.contexts[:, :dim] = tables
    padded = np.array([[*walk, 0, 0, 0]], np.uint32)
    pool = np.resize(np.array(negatives, np.uint32), 64)
    train(model, padded, np.array([len(walk)], np.uint32), pool, window, RATE, seed, 2**33)
    assert np.flatnonzero(model.trained).tolist() == sorted(set(walk))
    assert not model.centres[:, dim:].any()
    return np.array([model.centres[:, :dim], model.contexts[:, :dim]]) - tables


@pytest.mark.parametrize("dim", [5, 16, 128])
@pytest.mark.parametrize(("window", "draws", "tolerance"), [(1, 1, 0.01), (5, 1500, 0.04)])
@pytest.mark.parametrize("walk", [[1, 2], [1, 2, 1, 3, 4, 5, 6, 2, 7, 8, 3]])
def test_a_step_is_word2vecs(dim, window, draws, tolerance, walk):
    tables = np.random.default_rng(dim).normal(0, dim**-0.25, (2, 14, dim)).astype(np.float32)
    negatives = [10, 11, 12, 13]
    expected = plain_step(*tables, walk, window, negatives)
    found = np.mean(
        [kernel_step(tables, walk, window, negatives, seed) for seed in range(draws)], 0
    )
    assert np.linalg.norm(found - expected) < tolerance * np.linalg.norm(expected) * max(
        1, dim**0.5 / 4
    )
    assert not found[:, 0].any()  # padding is no account


def test_shares_of_a_batch_draw_the_negatives_of_the_whole():
    random = np.random.default_rng(0)
    walks, lengths = random.integers(50, size=(12, 10), dtype=np.uint32), np.full(12, 10, np.uint32)
    pool = random.integers(50, size=64, dtype=np.uint32)

    def trained_in(share):
        model = new_model(50, 8, seed=0)
        for rows in spans(12, share):
            train(model, walks[rows], lengths[rows], pool, 1, 0.1, 0, rows.start)
        return model.contexts

    np.testing.assert_array_equal(trained_in(5), trained_in(12))


def test_rows_past_32_bit_offsets(tmp_path):
    rows = 2**25 + 3
    tables = np.asarray(np.memmap(tmp_path / "sparse", np.float32, "w+", shape=(2, rows, 128)))
    walk = np.array([[2**24 + 1, 2**25 + 2]], np.uint32)
    tables[0, walk[0]] = 1
    model = Model(*tables, np.zeros(rows, bool))
    train(model, walk, np.array([2], np.uint32), np.full(64, 5, np.uint32), 1, 0.1, 0, 0)
    np.testing.assert_allclose(tables[1, walk[0]], 0.05, rtol=1e-3)
    assert not tables[:, :4].any()


def test_the_schedule_holds_past_2_to_the_31_tokens(monkeypatch):
    rates = []

    def recording(*args):
        rates.append(args[5])
        train(*args)

    monkeypatch.setattr("graphkit.embedding.node2vec.train", recording)
    graph, walks = csr(list(nx.cycle_graph(10).edges)), 2**31
    steps = train_batches(new_model(10, 8, 0), graph, EmbedOptions(), walks, 10 * walks - 15, 1)
    assert list(steps) == [(10 * walks - 10, 10 * walks), (10 * walks, 10 * walks)]
    assert [min(rates), max(rates)] == pytest.approx([0.0001, 0.0001])  # word2vec's last


def test_several_threads_learn_once_from_each_of_the_walks_of_one(monkeypatch):
    def learnt(threads):
        walks = []

        def recording(model, tokens, lengths, *rest):
            walks.extend(enumerate(tokens.tolist(), rest[-1]))
            train(model, tokens, lengths, *rest)

        monkeypatch.setattr("graphkit.embedding.node2vec.train", recording)
        model, graph = new_model(50, 8, 0), csr(list(nx.cycle_graph(50).edges))
        list(train_batches(model, graph, EmbedOptions(length=10), 40, 0, threads))
        assert model.trained.all() and np.isfinite(model.centres).all()
        return sorted(walks)

    shared = learnt(3)
    assert [number for number, _ in shared] == list(range(2000)) and shared == learnt(1)


def test_negatives_follow_visits_to_the_three_quarters():
    pool = draw_negatives(np.array([0, 1, 16, 81]), 36_000, seed=0)
    np.testing.assert_allclose(np.bincount(pool), [0, 1000, 8000, 27_000], atol=1)


def test_larger_graphs_get_fewer_walks():
    budgets = [default_walks(10**power) for power in range(1, 9)]
    assert budgets == sorted(budgets, reverse=True)
    assert budgets[0] > 10 > budgets[-1] >= 3


def test_smoothing_is_a_weighted_mean_that_passes_over_missing_vectors():
    vectors = np.random.default_rng(0).normal(size=(5, 7)).astype(np.float32)
    vectors[3] = np.nan
    graph = csr([(0, 1, 2), (0, 2, 1), (0, 3, 5), (3, 4, 1)])
    smoothed = neighbour_means(graph, vectors, np.array([1, 0, 1, 1, 1], bool))
    mean = 2 * vectors[1] + vectors[2]
    np.testing.assert_allclose(smoothed[0], mean / np.linalg.norm(mean), atol=1e-6)
    assert np.isnan(smoothed).all(axis=1).tolist() == [False, True, False, False, True]
