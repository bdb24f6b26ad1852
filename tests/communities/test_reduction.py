import numpy as np
import pytest
import scipy.sparse
from sklearn.datasets import load_digits, make_blobs
from sklearn.manifold import trustworthiness

from graphkit.communities.neighbours import build_index, search
from graphkit.communities.umap import fuzzy_graph, lay_out, principal_start
from graphkit.embedding.smoothing import normalise


@pytest.mark.parametrize(("count", "recall"), [(500, 0.999), (12_000, 0.95)])
def test_neighbours_match_brute_force(count, recall):
    vectors = normalise(make_blobs(count, 16, centers=40, random_state=0)[0].astype(np.float32))
    index, order = build_index(vectors, 0, 2)
    places, similarities = search(index, vectors[:300], 10, 6, 2)
    exact = np.argsort(-vectors[:300] @ vectors.T, axis=1)[:, :10]
    assert (order[places][:, :, None] == exact[:, None]).any(axis=2).mean() >= recall
    assert (np.diff(similarities) <= 0).all()


@pytest.fixture(scope="module")
def digits():
    index, _ = build_index(normalise(load_digits().data[:900].astype(np.float32)), 0, 1)
    return index.vectors, search(index, index.vectors, 15, 1, 1)


def test_the_fuzzy_graph_is_umap_learns(digits):
    from umap.umap_ import fuzzy_simplicial_set

    vectors, (places, similarities) = digits
    distances = 1 - similarities
    distances[:, 0] = 0
    expected = fuzzy_simplicial_set(vectors, 15, None, "cosine", {}, places, distances)[0]
    found = scipy.sparse.csr_array(fuzzy_graph(places, similarities)[::-1])
    np.testing.assert_allclose(found.toarray(), expected.toarray(), atol=2e-3)


def test_the_layout_keeps_neighbours_as_umap_learn_does(digits):
    from umap import UMAP

    vectors, nearest = digits
    ours = lay_out(fuzzy_graph(*nearest), principal_start(vectors, 2, 0), 200, 0, 2)
    theirs = UMAP(a=1, b=1, metric="cosine", random_state=0, n_jobs=1).fit_transform(vectors)
    assert trustworthiness(vectors, ours) > trustworthiness(vectors, theirs) - 0.01


def test_a_seed_repeats_the_layout_on_any_number_of_threads(digits):
    graph, start = fuzzy_graph(*digits[1]), principal_start(digits[0], 8, 0)
    assert (
        lay_out(graph, start, 20, 3, threads=1) == lay_out(graph, start, 20, 3, threads=3)
    ).all()
