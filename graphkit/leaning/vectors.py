"""The vectors that politics is read from: with popularity removed and, for anchors, smoothed."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from graphkit.core.arrays import Advance, Array, Csr, Vectors, has_vector, unobserved
from graphkit.core.compute.threads import in_threads, spans
from graphkit.embedding.smoothing import centred, neighbour_means, normalise

SMOOTHING_STEPS = 3
_BLOCK_BYTES = 16 << 20
_PAIRS = 100_000  # from which popularity's direction is estimated


class VectorRows(Protocol):
    """A vector for each account. A NumPy array is one, and so is an array that stays on disk."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: Any, /) -> Array:
        """Return the rows of a slice, or those with the given numbers."""


def for_each_block(vectors: VectorRows, work: Callable[[Vectors], Array], threads: int) -> Array:
    """Apply `work` to a block of rows at a time, and join its results as float32."""
    blocks = blocks_of(vectors)
    return np.concatenate(
        in_threads(lambda rows: work(vectors[rows]).astype(np.float32), blocks, threads)
    )


def blocks_of(vectors: VectorRows) -> list[slice]:
    """Return ranges of rows that are each quick to read and small to hold."""
    accounts, dim = vectors.shape
    return spans(accounts, _BLOCK_BYTES // (4 * dim))


def popularity_remover(graph: Csr, vectors: VectorRows) -> Array:
    """Return the matrix that takes popularity out of the vectors that are multiplied by it.

    Popularity's direction is the one in which vectors differ when their accounts' log degrees do.
    Only accounts with a neighbour in common are compared. They are mostly of one camp, so a camp
    with more links than another is not mistaken for popularity. If degree explains a share r of the
    variance along it, it is shortened to (1 - r)²: nearly to nothing, unless the tie is weak.
    """
    random, degrees = np.random.default_rng(0), graph.degrees
    common = random.choice(np.flatnonzero(degrees), _PAIRS)
    pairs = graph.indices[graph.indptr[common] + random.integers(degrees[common], size=(2, _PAIRS))]
    first, second = vectors[pairs.ravel()].reshape(2, _PAIRS, -1)
    differences = np.nan_to_num(normalise(first) - normalise(second))
    in_degree = np.log(degrees[pairs[0]] / degrees[pairs[1]]).astype(np.float32)

    direction = normalise((in_degree @ differences)[None])[0]
    along = differences @ direction
    explained = (along @ in_degree) ** 2 / max((along @ along) * (in_degree @ in_degree), 1e-30)
    removed = 1 - (1 - explained) ** 2
    return np.eye(len(direction), dtype=np.float32) - removed * np.outer(direction, direction)


def smoothed_for_leaning(
    graph: Csr, raw: VectorRows, threads: int = 1, advance: Advance = unobserved
) -> Vectors:
    """Remove popularity from node2vec's vectors, centre them, and average them over neighbours.

    The result is the sum of the last two steps of averaging, at unit length. Any one step would
    leave the two sides of a graph of users and politicians apart.
    """
    remover, blocks = popularity_remover(graph, raw), blocks_of(raw)
    before, after = np.empty(raw.shape, np.float32), np.empty(raw.shape, np.float32)

    def start(rows: slice) -> Array:
        after[rows] = normalise(raw[rows].astype(np.float32)) @ remover
        return np.nansum(after[rows], axis=0, dtype=float)

    def smooth(rows: slice) -> None:
        part = graph._replace(indptr=graph.indptr[rows.start : rows.stop + 1])
        neighbour_means(part, before, np.ones(part.rows, bool), out=after[rows])

    total = np.sum(in_threads(start, blocks, threads), axis=0)
    centred(after, total / has_vector(after).sum())
    for step in range(SMOOTHING_STEPS):
        before, after = after, before
        in_threads(smooth, blocks, threads)
        advance((step + 1) / SMOOTHING_STEPS)
    after += before
    return normalise(after)
