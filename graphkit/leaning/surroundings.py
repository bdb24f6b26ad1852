"""How far an account's wider surroundings are those of an anchor.

In a loose camp, most of a vector describes the account's own small circle, so it is far from every
anchor however political it is. Further smoothing wears that away, and leaves what the camp shares.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from graphkit.core.arrays import Advance, Array, Csr, Vectors, unobserved
from graphkit.core.compute.jit import kernel
from graphkit.core.compute.simd import LANES, aligned_zeros, fma, load, prefetch, splat, store
from graphkit.core.compute.threads import in_threads, spans
from graphkit.leaning.placement import anchor_centres, cosines_with, relevance

STEPS = 12  # fewer leave the fringe of a loose camp out; more draw its neighbours in
_USUAL_WIDTH = 16  # of a sketch, in float32: one cache line
_FEWEST_RANDOM = 8  # of its columns
_ROWS_AT_ONCE = 1 << 14
_EDGES_AHEAD = 24


def sketching_matrix(centres: Array) -> Array:
    """Return a matrix that shortens vectors to a few numbers, which are quick to smooth.

    Its first columns span the anchors, so products with those are kept exactly. The others are
    random, and keep the length of all the rest on average.
    """
    count, dim = centres.shape
    width = min(dim, max(_USUAL_WIDTH, count + _FEWEST_RANDOM))
    random = np.random.default_rng(0).normal(size=(dim, width))
    matrix = np.linalg.qr(np.column_stack([centres.T, random])[:, :width])[0]
    if width > count:
        matrix[:, count:] *= np.sqrt((dim - count) / (width - count))
    return matrix.astype(np.float32)


def surroundings(
    graph: Csr, sketches: Vectors, threads: int = 1, advance: Advance = unobserved
) -> Vectors:
    """Return the mean sketch where a walk from each account ends, less that of an endless walk.

    It is the mean of the last two steps, so that neither side of a two-sided graph stands apart.
    """
    parts, width = spans(graph.rows, _ROWS_AT_ONCE), sketches.shape[1]
    before, after = aligned_zeros(graph.rows, width), aligned_zeros(graph.rows, width)
    for rows in parts:
        before[rows, :width] = np.nan_to_num(sketches[rows])
    strengths = _strengths(*graph.plain)

    def centre(vectors: Vectors) -> None:
        total = np.sum([strengths[rows] @ vectors[rows] for rows in parts], axis=0)
        vectors -= total / max(strengths.sum(), 1e-30)

    def smooth(source: Vectors, target: Vectors, rows: slice) -> None:
        _average(*graph.plain, strengths, source, target, rows.start, rows.stop)

    centre(before)
    for step in range(STEPS):
        in_threads(partial(smooth, before, after), parts, threads)
        before, after = after, before
        advance((step + 1) / STEPS)
    before += after
    before /= 2
    centre(before)  # in a dense graph, less is left than the first centring's rounding
    return before[:, :width]


def support_from(around: Vectors, anchors: Sequence[Sequence[int]]) -> Array:
    """Say, from 0 to 1, whether surroundings point where the anchors' do, and as strongly."""
    own = [around[list(accounts)] for accounts in anchors]
    centres = anchor_centres(own)
    usual = np.array([np.linalg.norm(each.mean(axis=0)) for each in own]).clip(1e-30)
    support = np.empty(len(around), np.float32)
    for rows in spans(len(around), _ROWS_AT_ONCE):
        cosines = cosines_with(around[rows], centres)
        # Surroundings that are like everyone's point somewhere too, but faintly.
        strength = np.linalg.norm(around[rows], axis=1) / usual[cosines.argmax(axis=1)]
        support[rows] = relevance(cosines, centres) * np.sqrt(np.minimum(strength, 1))
    return support


def persistence(sketches: Vectors, around: Vectors, anchors: Sequence[Sequence[int]]) -> float:
    """Return the share of the anchors' differences that outlasts one step of smoothing."""
    before, after = (
        np.array([vectors[list(accounts)].mean(axis=0, dtype=float) for accounts in anchors])
        for vectors in (sketches, around)
    )
    left = np.sqrt(after.var(axis=0).sum() / before.var(axis=0).sum())
    return float(left ** (1 / (STEPS - 0.5)))


def persistence_by_chance(graph: Csr) -> float:
    """Return the most that would outlast a step in a random graph of the same mean degree.

    That is the second eigenvalue of a random regular graph's walk (Friedman, 2008). It is smaller
    in a dense graph, where most pairs of accounts are linked and so less is left to chance.
    """
    accounts = np.count_nonzero(graph.degrees)
    degree = max(len(graph.indices) / accounts, 2)
    spread = 2 * np.sqrt((degree - 1) * max(1 - degree / accounts, 0)) / degree
    return float(spread + 1 / accounts)  # without self-loops, the eigenvalues centre on -1 / N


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
