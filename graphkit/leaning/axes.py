"""A graph's main axes, which need no anchors.

They are the vectors' maximum autocorrelation factors (Switzer and Green, 1984): the directions in
which the two ends of an edge agree most. Correspondence analysis seeks the same, among all scores.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from graphkit.core.arrays import Array, Csr, has_vector
from graphkit.core.compute.threads import spans
from graphkit.errors import InputError
from graphkit.leaning.neighbours import with_ordinary_averaged
from graphkit.leaning.vectors import VectorRows, for_each_block, popularity_remover
from graphkit.spelling import mention

_EDGES = 400_000  # a larger graph is fitted on a sample of so many
_EDGES_AT_ONCE = 1 << 15
# This share of the vectors' whole variance is added to that of every direction. Without it, the
# first axes would only set small, isolated groups apart, as correspondence analysis's often do.
_PENALTY = 0.003


class Axes(NamedTuple):
    values: Array  # a row for each account, and a column for each axis
    shares: list[float]  # of the variation that neighbours share


def main_axes(
    graph: Csr, vectors: VectorRows, ordinary: Array, count: int, threads: int = 1
) -> Axes:
    """Give each account a score on the first `count` axes, with mean 0 and standard deviation 1.

    Args:
        graph: Undirected.
        vectors: The smoothed vectors of the embedding.
        ordinary: From `is_ordinary`. These accounts get the mean of their neighbours' scores.
        count: How many axes.
        threads: How many to use.
    """
    remover = popularity_remover(graph, vectors)
    within, across = (remover @ each @ remover for each in _covariances(graph, vectors))
    penalty = (_PENALTY * np.trace(within) + 1e-12) * np.eye(len(within))
    agreement, directions = eigh(across, within + penalty)
    variation = np.maximum(agreement[::-1], 0) ** 2
    if count > (most := np.count_nonzero(variation > 1e-12)):
        raise InputError(
            f"The graph's vectors have {most} axes, fewer than {mention('count', count)}."
        )

    weights = (remover @ directions[:, ::-1][:, :count]).astype(np.float32)
    values = for_each_block(vectors, lambda block: block @ weights, threads)
    for axis in values.T:
        scores = with_ordinary_averaged(graph, axis, ordinary, threads=threads).astype(float)
        scores = (scores - np.nanmean(scores)) / np.nanstd(scores)
        axis[:] = scores * _sign(scores, graph.degrees)
    return Axes(values, (variation[:count] / variation.sum()).tolist())


def _covariances(graph: Csr, vectors: VectorRows) -> tuple[Array, Array]:
    """Return the covariance of the vector at an edge's end with itself, and with the other's."""
    total = len(graph.indices)
    edges = np.sort(np.random.default_rng(0).choice(total, min(total, _EDGES), replace=False))
    ends = np.concatenate([graph.indptr.searchsorted(edges, "right") - 1, graph.indices[edges]])
    accounts, places = np.unique(ends, return_inverse=True)
    found = vectors[accounts]
    places = places.reshape(2, -1)
    sources, targets = places = places[:, has_vector(found)[places].all(axis=0)]
    counts = np.bincount(places.ravel(), minlength=len(found)).astype(np.float32)
    found -= counts @ np.nan_to_num(found, copy=False) / places.size
    within, across = np.zeros((2, found.shape[1], found.shape[1]))
    for some in spans(len(sources), _EDGES_AT_ONCE):
        first, second = found[sources[some]], found[targets[some]]
        within += first.T @ first + second.T @ second
        across += first.T @ second
    return within / places.size, (across + across.T) / places.size


def _sign(scores: Array, degrees: Array) -> int:
    """Orient an axis by the graph alone, so that every seed gives it the same sign.

    The accounts with the most links vote, each with half the weight of the one before. Unlike a
    rule of skewness, this settles the sign of two equal camps too.
    """
    voters = np.argsort(-degrees, kind="stable")[:10]
    return 1 if np.nansum(scores[voters] * 0.5 ** np.arange(len(voters))) >= 0 else -1
