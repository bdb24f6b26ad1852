"""A few numbers that stand for a vector, as far as some anchors are concerned."""

import numpy as np

from graphkit.arrays import Array, Vectors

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


def with_unit_length(sketches: Vectors, anchors: int) -> Vectors:
    """In place, give the sketches of unit vectors their true length, by their random columns.

    Those few columns miss it by about a fifth, alike for alike vectors, so no mean would mend it.
    """
    parts = sketches[:, :anchors], sketches[:, anchors:]
    spanned, rest = (np.einsum("ij,ij->i", each, each) for each in parts)
    sketches[:, anchors:] *= np.sqrt(np.maximum(1 - spanned, 0) / np.maximum(rest, 1e-30))[:, None]
    return sketches
