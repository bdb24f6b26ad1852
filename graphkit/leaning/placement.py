"""From vectors and anchors to a leaning and a confidence. docs/leaning.md has the formulas."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphkit.arrays import Array, Vectors

_ROUNDING = 1e-6


class Placement(NamedTuple):
    leaning: Array
    confidence: Array
    similarities: Array  # a column for each anchor


def anchor_centres(anchors: Sequence[Vectors]) -> Array:
    means = np.array([vectors.mean(axis=0, dtype=np.float64) for vectors in anchors])
    return means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-30)


def positions(anchors: int) -> Array:
    return np.array([-1.0, 1.0]) if anchors == 2 else (2 * np.arange(anchors) + 1) / anchors - 1


def cosines_with(vectors: Array, centres: Array) -> Array:
    vectors = vectors.astype(np.float64)  # arccos magnifies rounding near 1
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.clip(vectors @ centres.T / np.maximum(lengths, 1e-30)[:, None], -1, 1)


def angular_similarity(vectors: Array, centres: Array) -> Array:
    return 1 - np.arccos(cosines_with(vectors, centres)) / np.pi


def relevance(cosines: Array, centres: Array) -> Array:
    """The length of a unit vector within the anchors' span, but for what points away from all."""
    inverse = np.linalg.pinv(centres @ centres.T + 1e-9 * np.eye(len(centres)))
    towards_all = cosines @ inverse.sum(axis=1) / np.sqrt(inverse.sum())
    within = np.einsum("ij,ij->i", cosines @ inverse, cosines)
    return np.sqrt(np.clip(within - np.minimum(towards_all, 0) ** 2, 0, 1))


def place(vectors: Array, centres: Array, support: Array | float = 0) -> Placement:
    """`support` is the confidence that each account's surroundings give it."""
    cosines, count = cosines_with(vectors, centres), len(centres)
    among = angular_similarity(centres, centres)
    similarities, own = 1 - np.arccos(cosines) / np.pi, relevance(cosines, centres)
    if count == 2:
        leaning = (similarities[:, 1] - similarities[:, 0]) / (1 - among[0, 1])
        leaning = np.clip(leaning, -1, 1)  # only of rounding
        return Placement(leaning, np.maximum(own, support), similarities)

    system = np.block([[among, np.ones((count, 1))], [np.ones((1, count)), np.zeros((1, 1))]])
    solver = np.linalg.pinv(system)[:count]
    weights = similarities @ solver[:, :count].T + solver[:, count]
    z = weights @ np.exp(1j * np.pi * positions(count))
    # In the middle of the circle, equally near to every anchor, there is no direction. A short z
    # may also be that of a loose camp, so support is held only to its length within the span.
    supported = np.minimum(support, np.abs(z) / np.maximum(own, _ROUNDING))
    confidence = np.maximum(np.minimum(own, 2 * np.abs(z)), supported)
    return Placement(np.angle(z) / np.pi, confidence, similarities)
