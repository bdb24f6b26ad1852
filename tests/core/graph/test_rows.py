import numpy as np
import pyarrow as pa
import pytest
import scipy.sparse

from graphkit.core.graph import ids
from graphkit.core.graph.rows import rows_from_edges


@pytest.mark.parametrize("size", [0, 1, 2, 50, 5000])
@pytest.mark.parametrize("highest", [0, 40, 2**64 - 1])
def test_integer_ids_are_numbered_as_numpy_does(size, highest):
    values = np.random.default_rng(size).integers(highest, size=size, dtype="u8", endpoint=True)
    values[:1], values[1:2] = highest, 0
    distinct, places = ids.number(pa.array(values))
    expected, inverse = np.unique(values, return_inverse=True)
    assert distinct.to_pylist() == expected.tolist()
    assert places.tolist() == inverse.tolist()


@pytest.mark.parametrize("edges", [0, 1, 2000])
@pytest.mark.parametrize("repeats", ["unweighted", "sum", "mean"])
def test_rows_match_scipy(edges, repeats):
    random = np.random.default_rng(edges)
    rows = random.integers(30, size=edges)
    columns = random.choice([*range(20), ids.MOST_ACCOUNTS - 1], edges)
    weights = random.integers(4, size=edges).astype(float)
    given = None if repeats == "unweighted" else weights
    found = rows_from_edges(rows, columns, given, 33, add_repeats=repeats == "sum")

    sums, counts = (
        scipy.sparse.coo_array((values, (rows, columns)), (33, ids.MOST_ACCOUNTS)).tocsr()
        for values in (weights, np.ones(edges))
    )
    assert found.indptr.tolist() == counts.indptr.tolist()
    assert found.indices.tolist() == counts.indices.tolist()
    if given is None:
        assert found.weights is None
    else:
        expected = sums.data if repeats == "sum" else sums.data / counts.data
        assert found.weights.tolist() == expected.astype(np.float32).tolist()
