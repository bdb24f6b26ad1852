import importlib.util
from collections import Counter, defaultdict

import numpy as np
import pytest
from scipy.stats import chisquare

from graphkit.core.arrays import Csr
from graphkit.embedding.pecan import PecanpyWalker, require_pecanpy
from graphkit.embedding.walks import NativeWalker
from graphkit.errors import InputError
from tests.support import csr

HAS_PECANPY = importlib.util.find_spec("pecanpy") is not None
WALKERS = [
    NativeWalker,
    pytest.param(PecanpyWalker, marks=pytest.mark.skipif(not HAS_PECANPY, reason="no PecanPy")),
]
EDGES = [
    (0, 1, 1),
    (1, 2, 2),
    (2, 0, 3),
    (2, 3, 1),
    (3, 4, 5),
    (4, 2, 1),
    (1, 4, 2),
    (4, 5, 1),
    (5, 0, 2),
]
BACK = [(1, 0, 2), (3, 2, 2)]


def exact_probabilities(graph, p, q, previous, current):
    def row(account):
        span = slice(*graph.indptr[account : account + 2])
        weights = np.ones(len(graph.indices)) if graph.weights is None else graph.weights
        return dict(zip(graph.indices[span].tolist(), weights[span].tolist(), strict=True))

    def bias(candidate):
        return 1 / p if candidate == previous else 1 if candidate in row(previous) else 1 / q

    weights = {candidate: weight * bias(candidate) for candidate, weight in row(current).items()}
    return {candidate: weight / sum(weights.values()) for candidate, weight in weights.items()}


def check_transitions(walker, p, q, weighted, directed):
    edges = [edge if weighted else edge[:2] for edge in EDGES + BACK * directed]
    graph = csr(edges, directed=directed)
    walks, lengths = walker(graph, p, q, 40, 1, 2)(np.arange(3000, dtype=np.uint32) % 6, 0)
    assert (lengths == 40).all()
    seen = defaultdict(Counter)
    for walk in walks.tolist():
        for previous, current, following in zip(walk, walk[1:], walk[2:], strict=False):
            seen[previous, current][following] += 1
    for pair, counts in seen.items():
        exact = exact_probabilities(graph, p, q, *pair)
        assert set(counts) <= set(exact)
        expected = [counts.total() * chance for chance in exact.values()]
        assert len(exact) == 1 or chisquare([counts[n] for n in exact], expected).pvalue > 1e-6


@pytest.mark.parametrize("walker", WALKERS)
@pytest.mark.parametrize(
    ("p", "q", "weighted", "directed"),
    [(1, 1, False, False), (0.5, 2, False, False), (3, 0.4, True, True)],
)
def test_transitions_follow_node2vec(walker, p, q, weighted, directed):
    check_transitions(walker, p, q, weighted, directed)


@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.2, 1), (50, 50), (0.02, 0.5), (4, 0.05)])
@pytest.mark.parametrize("directed", [False, True])
def test_native_transitions_hold_for_weights_and_extreme_bias(p, q, directed):
    check_transitions(NativeWalker, p, q, True, directed)


@pytest.mark.parametrize("walker", WALKERS)
def test_a_dead_end_ends_the_walk(walker):
    graph = csr([(0, 1), (2, 3)], directed=True)
    walks, lengths = walker(graph, 1, 1, 10, 0, 1)(np.array([2, 3], np.uint32), 0)
    assert [walk[:length].tolist() for walk, length in zip(walks, lengths, strict=True)] == [
        [2, 3],
        [3],
    ]


@pytest.mark.skipif(not HAS_PECANPY, reason="no PecanPy")
def test_pecanpy_leaves_a_hub_only_along_its_edges():
    # In float32, adding a light edge to the heavy one changes nothing, so 0.5% is never reached.
    leaves = np.arange(2, 200_002)
    graph = csr([(0, 1, 1), *((0, leaf, 2.5e-8) for leaf in leaves)])
    steps = PecanpyWalker(graph, 1, 1, 2, 0, 1)(np.zeros(3000, np.uint32), 0)[0][:, 1]
    assert steps.all()  # the edge after the hub's last is account 1's, which leads to 0
    assert 3 <= np.isin(steps, leaves).sum() <= 35


def test_native_walks_do_not_depend_on_threads_or_batches():
    graph, starts = csr(EDGES), np.arange(500, dtype=np.uint32) % 6
    alone, paired = (NativeWalker(graph, 0.5, 2, 20, 7, threads) for threads in (1, 2))
    in_batches = np.concatenate([paired(starts[:99], 0)[0], paired(starts[99:], 99)[0]])
    assert (alone(starts, 0)[0] == in_batches).all()
    assert (alone(starts, 2**32)[0] != in_batches).any()  # walk numbers do not wrap


def test_a_star_needs_no_transition_tables():
    graph = csr([(0, leaf) for leaf in range(1, 100_001)])
    walks, _ = NativeWalker(graph, 1, 0.5, 9, 0, 2)(np.arange(1, 100_001, dtype=np.uint32), 0)
    assert not walks[:, 1::2].any()
    assert len(np.unique(walks[:, 2])) == pytest.approx(100_000 * (1 - 1 / np.e), rel=0.02)


def test_offsets_past_32_bits(tmp_path):
    far = 2**32 + 5
    indices = np.memmap(tmp_path / "sparse", np.uint32, "w+", shape=(far + 2,))
    indices[far:] = [2, 1]
    graph = Csr(np.array([0, far, far + 1, far + 2]), np.asarray(indices))
    walks, _ = NativeWalker(graph, 0.5, 2, 4, 0, 1)(np.array([1], np.uint32), 0)
    assert walks.tolist() == [[1, 2, 1, 2]]
    with pytest.raises(InputError, match='walker="native"'):
        require_pecanpy(len(indices))


@pytest.mark.skipif(HAS_PECANPY, reason="PecanPy is installed")
def test_a_missing_pecanpy_says_how_to_get_it():
    with pytest.raises(InputError, match="pip install pecanpy"):
        require_pecanpy(10)
