"""How far an account's wider surroundings are those of an anchor.

In a loose camp, most of a vector describes the account's own small circle, so it is far from every
anchor however political it is. Further smoothing wears that away, and leaves what the camp shares.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from graphkit.arrays import Advance, Array, Csr, Vectors, unobserved
from graphkit.compute.jit import kernel
from graphkit.compute.simd import LANES, aligned_zeros, fma, load, prefetch, splat, store
from graphkit.compute.threads import in_threads, spans
from graphkit.leaning.placement import anchor_centres, cosines_with, relevance

STEPS = 12  # fewer leave the fringe of a loose camp out; more draw its neighbours in
# Of a unit vector. Where camps mix so fast that less is left of them, surroundings tell little.
_FAINTEST = 0.25
_ROWS_AT_ONCE = 1 << 14
_EDGES_AHEAD = 24


def surroundings(
    graph: Csr, sketches: Vectors, threads: int = 1, advance: Advance = unobserved
) -> Vectors:
    """The mean sketch where a walk from each account ends, less that of an endless walk.

    It is the mean of the last two steps, so that neither side of a two-sided graph stands apart.
    """
    parts, width = spans(graph.rows, _ROWS_AT_ONCE), sketches.shape[1]
    before, after = aligned_zeros(graph.rows, width), aligned_zeros(graph.rows, width)
    for rows in parts:
        before[rows, :width] = np.nan_to_num(sketches[rows])
    strengths = _strengths(*graph.plain)
    total = np.sum([strengths[rows] @ before[rows] for rows in parts], axis=0)
    before -= total / max(strengths.sum(), 1e-30)

    def smooth(source: Vectors, target: Vectors, rows: slice) -> None:
        _average(*graph.plain, strengths, source, target, rows.start, rows.stop)

    for step in range(STEPS):
        in_threads(partial(smooth, before, after), parts, threads)
        before, after = after, before
        advance((step + 1) / STEPS)
    before += after
    before /= 2
    return before[:, :width]


def support_from(around: Vectors, anchors: Sequence[Sequence[int]]) -> Array:
    """From 0 to 1: whether the surroundings point where the anchors' do, and as strongly."""
    own = [around[list(accounts)] for accounts in anchors]
    centres = anchor_centres(own)
    usual = np.array([np.linalg.norm(each.mean(axis=0)) for each in own]).clip(_FAINTEST)
    support = np.empty(len(around), np.float32)
    for rows in spans(len(around), _ROWS_AT_ONCE):
        cosines = cosines_with(around[rows], centres)
        # Surroundings that are like everyone's point somewhere too, but faintly.
        strength = np.linalg.norm(around[rows], axis=1) / usual[cosines.argmax(axis=1)]
        support[rows] = relevance(cosines, centres) * np.sqrt(np.minimum(strength, 1))
    return support


@kernel
def _strengths(indptr: Array, indices: Array, weights: Array) -> Array:
    totals = np.empty(len(indptr) - 1)
    for row in range(len(totals)):
        first, stop = indptr[row], indptr[row + 1]
        totals[row] = weights[first:stop].sum() if len(weights) else stop - first
    return totals


@kernel
def _average(
    indptr: Array,
    indices: Array,
    weights: Array,
    strengths: Array,
    source: Vectors,
    target: Vectors,
    first_row: int,
    stop_row: int,
) -> None:
    width = source.shape[1]
    for row in range(first_row, stop_row):
        share = splat(1 / strengths[row] if strengths[row] > 0 else 0)
        for k in range(0, width, LANES):
            total = splat(0)
            for edge in range(indptr[row], indptr[row + 1]):
                prefetch(source, indices[min(edge + _EDGES_AHEAD, len(indices) - 1)] * width + k)
                weight = splat(weights[edge] if len(weights) else 1)
                total = fma(weight, load(source, indices[edge] * width + k), total)
            store(target, row * width + k, total * share)
