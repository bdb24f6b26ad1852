"""Placing a vector among the anchors. docs/methods/leaning.md has the formulas."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphkit.core.arrays import Array, Vectors
from graphkit.leaning.scale import is_circular


class Anchor(NamedTuple):
    """The vectors of an anchor's accounts and, for each of those, of some of its neighbours."""

    accounts: Vectors
    audiences: Vectors

    def without(self, account: int) -> "Anchor":
        return Anchor(*(np.delete(vectors, account, axis=0) for vectors in self))


def anchor_centres(anchors: Sequence[Vectors]) -> Array:
    """Return each anchor's direction: the mean of its accounts' vectors, at unit length."""
    means = np.array([vectors.mean(axis=0, dtype=np.float64) for vectors in anchors])
    return means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-30)


def positions(anchors: int) -> Array:
    """Return the leaning at which each of so many anchors stands."""
    return np.array([-1.0, 1.0]) if anchors == 2 else (2 * np.arange(anchors) + 1) / anchors - 1


def cosines_with(vectors: Array, centres: Array) -> Array:
    vectors = vectors.astype(np.float64)  # arccos magnifies rounding near 1
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.clip(vectors @ centres.T / np.maximum(lengths, 1e-30)[:, None], -1, 1)


def angular_similarity(vectors: Array, centres: Array) -> Array:
    return 1 - np.arccos(cosines_with(vectors, centres)) / np.pi


def relevance(cosines: Array, centres: Array) -> Array:
    """Return how much of each unit vector lies within the anchors' span, from 0 to 1.

    The part that points away from all the anchors at once does not count.
    """
    inverse = np.linalg.pinv(centres @ centres.T + 1e-9 * np.eye(len(centres)))
    towards_all = cosines @ inverse.sum(axis=1) / np.sqrt(inverse.sum())
    within = np.einsum("ij,ij->i", cosines @ inverse, cosines)
    return np.sqrt(np.clip(within - np.minimum(towards_all, 0) ** 2, 0, 1))


def leaning_from(similarities: Array, anchors: Sequence[Anchor]) -> Array:
    """Turn angular similarities, with a column for each anchor, into leanings from -1 to 1."""
    centres = anchor_centres([anchor.accounts for anchor in anchors])
    place = _on_a_circle if is_circular(len(anchors)) else _on_an_axis
    return place(similarities, anchors, centres)


def _on_an_axis(similarities: Array, anchors: Sequence[Anchor], centres: Array) -> Array:
    between = 1 - angular_similarity(centres, centres)[0, 1]

    def difference(of: Array) -> Array:
        return np.clip((of[:, 1] - of[:, 0]) / between, -1, 1)  # it clips only rounding

    def typical(anchor: Anchor, side: int) -> float:
        vectors = anchor.audiences.reshape(-1, centres.shape[1])
        audience = side * difference(angular_similarity(vectors, centres))
        return float(np.median(audience[audience > 0])) if (audience > 0).any() else 0

    # A loose camp lies farther from its anchor than a tight one does. So the scale is slid, with
    # its ends fixed, until the two camps' typical members are equally far from zero.
    left, right = np.arctanh(np.minimum([typical(anchors[0], -1), typical(anchors[1], 1)], 0.99))
    middle = np.tanh((right - left) / 2)
    leaning = difference(similarities)
    return (leaning - middle) / (1 - middle * leaning)


def _on_a_circle(similarities: Array, anchors: Sequence[Anchor], centres: Array) -> Array:
    """Write each account as a mixture of the anchors, and take the angle of that mixture."""
    count = len(anchors)
    typical = np.column_stack(
        [angular_similarity(anchor.accounts, centres).mean(axis=0) for anchor in anchors]
    )
    system = np.block([[typical, np.ones((count, 1))], [np.ones((1, count)), np.zeros((1, 1))]])
    solver = np.linalg.pinv(system)[:count]
    weights = similarities @ solver[:, :count].T + solver[:, count]
    return np.angle(weights @ np.exp(1j * np.pi * positions(count))) / np.pi
