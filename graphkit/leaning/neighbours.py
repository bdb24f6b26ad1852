"""The leaning of accounts that have no vector of their own, from their kept neighbours."""

from typing import NamedTuple

import numpy as np
import scipy.sparse

from graphkit.arrays import Array, Csr, Vectors
from graphkit.embedding.smoothing import neighbour_means
from graphkit.leaning.placement import place
from graphkit.leaning.scale import is_circular
from graphkit.leaning.uncertainty import scatter, standard_errors


class Kept(NamedTuple):
    """What the stage `leaning` stores under these names."""

    leaning: Array
    confidence: Array
    sketch: Vectors  # of what each account hands to its neighbours in smoothing
    anchor_sketch: Array  # a row for each anchor
    usual_scatter: float


class Estimate(NamedTuple):
    leaning: Array
    confidence: Array
    se: Array
    similarities: Array  # a column for each anchor


def from_neighbours(rows: Csr, kept: Kept, min_confidence: float) -> Estimate:
    """Each row lists an account's neighbours, by their places among the kept.

    It takes the last step of smoothing as a kept account would, so the two are on one scale.
    Their mean leaning is not, on a graph of users and politicians.
    """
    vectors = neighbour_means(rows, kept.sketch, np.ones(rows.rows, bool))
    placed = place(vectors, kept.anchor_sketch, _mean_confidence(rows, kept.confidence))
    leaning, confidence, similarities = (each.astype(np.float32) for each in placed)
    leaning[confidence < min_confidence] = np.nan
    around = scatter(rows, leaning, kept.leaning, is_circular(len(kept.anchor_sketch)))
    errors = standard_errors(leaning, around, kept.usual_scatter)
    return Estimate(leaning, confidence, errors, similarities)


def _mean_confidence(rows: Csr, confidence: Array) -> Array:
    """Over the neighbours that have one."""
    theirs = confidence[rows.indices]
    weights = np.where(np.isnan(theirs), 0, 1 if rows.weights is None else rows.weights)

    def row_sums(values: Array) -> Array:
        shape = rows.rows, len(confidence)
        return scipy.sparse.csr_array((values, rows.indices, rows.indptr), shape).sum(axis=1)

    return row_sums(weights * np.nan_to_num(theirs)) / np.maximum(row_sums(weights), 1e-30)
