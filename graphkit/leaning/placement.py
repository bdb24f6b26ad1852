"""From vectors and anchors to a leaning and a confidence. docs/leaning.md has the formulas."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphkit.arrays import Array, Vectors


class Placement(NamedTuple):
    leaning: Array
    confidence: Array
    similarities: Array  # a column for each anchor


def anchor_centres(anchors: Sequence[Vectors]) -> Array:
    means = np.array([vectors.mean(axis=0, dtype=np.float64) for vectors in anchors])
    return means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-30)


def positions(anchors: int) -> Array:
    return np.array([-1.0, 1.0]) if anchors == 2 else (2 * np.arange(anchors) + 1) / anchors - 1


def _cosines(vectors: Array, centres: Array) -> Array:
    vectors = vectors.astype(np.float64)  # arccos magnifies rounding near 1
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.clip(vectors @ centres.T / np.maximum(lengths, 1e-30)[:, None], -1, 1)


def angular_similarity(vectors: Array, centres: Array) -> Array:
    return 1 - np.arccos(_cosines(vectors, centres)) / np.pi


def _relevance(cosines: Array, centres: Array) -> Array:
    """The length of a unit vector within the anchors' span, but for what points away from all."""
    inverse = np.linalg.pinv(centres @ centres.T + 1e-9 * np.eye(len(centres)))
    towards_all = cosines @ inverse.sum(axis=1) / np.sqrt(inverse.sum())
    within = np.einsum("ij,ij->i", cosines @ inverse, cosines)
    return np.sqrt(np.clip(within - np.minimum(towards_all, 0) ** 2, 0, 1))


def place(vectors: Array, centres: Array) -> Placement:
    cosines, among, count = (
        _cosines(vectors, centres),
        angular_similarity(centres, centres),
        len(centres),
    )
    similarities, relevance = 1 - np.arccos(cosines) / np.pi, _relevance(cosines, centres)
    if count == 2:
        leaning = (similarities[:, 1] - similarities[:, 0]) / (1 - among[0, 1])
        return Placement(np.clip(leaning, -1, 1), relevance, similarities)  # only of rounding

    system = np.block([[among, np.ones((count, 1))], [np.ones((1, count)), np.zeros((1, 1))]])
    solver = np.linalg.pinv(system)[:count]
    weights = similarities @ solver[:, :count].T + solver[:, count]
    z = weights @ np.exp(1j * np.pi * positions(count))
    # In the middle of the circle, equally near to every anchor, there is no direction.
    return Placement(np.angle(z) / np.pi, np.minimum(relevance, 2 * np.abs(z)), similarities)
