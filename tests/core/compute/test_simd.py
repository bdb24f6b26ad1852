import numpy as np
from numba import njit

from graphkit.core.compute.simd import aligned_zeros, fma, load, splat, store, sums


def test_vector_operations_match_numpy():
    @njit
    def compute(a, out):
        rows = (
            load(a, 0),
            load(a, 8),
            load(a, 16),
            load(a, 24),
            load(a, 32),
            load(a, 40),
            load(a, 48),
            load(a, 56),
        )
        store(out, 0, sums(rows))
        store(out, 8, fma(rows[0], splat(3), rows[1] - rows[2]) * rows[3] + rows[4])

    a, out = np.random.default_rng(0).random((8, 8), np.float32), np.zeros((2, 8), np.float32)
    compute(a, out)
    expected = [a.sum(axis=1), (a[0] * 3 + a[1] - a[2]) * a[3] + a[4]]
    np.testing.assert_allclose(out, expected, atol=1e-5)


def test_tables_are_aligned_and_padded():
    table = aligned_zeros(3, 13)
    assert (table.shape, table.ctypes.data % 64, table.any()) == ((3, 16), 0, False)
