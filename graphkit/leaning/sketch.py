"""A few numbers that stand for a vector, as far as some anchors are concerned."""

import numpy as np

from graphkit.arrays import Array

_USUAL_WIDTH = 16  # of float32: one cache line
_FEWEST_RANDOM = 8


def sketch_width(anchors: int, dim: int) -> int:
    return min(dim, max(_USUAL_WIDTH, anchors + _FEWEST_RANDOM))


def sketching_matrix(centres: Array) -> Array:
    """Multiplying by it keeps products with the anchors exactly, and lengths on average.

    Its first columns span the anchors. The others are random, and stand for all the rest.
    """
    count, dim = centres.shape
    random = np.random.default_rng(0).normal(size=(dim, sketch_width(count, dim)))
    matrix = np.linalg.qr(np.column_stack([centres.T, random])[:, : random.shape[1]])[0]
    if matrix.shape[1] > count:
        matrix[:, count:] *= np.sqrt((dim - count) / (matrix.shape[1] - count))
    return matrix.astype(np.float32)
