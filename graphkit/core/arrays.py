"""The array types that numeric functions share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Vectors = NDArray[np.float32]  # one row per account; NaN where it has no vector
Labels = NDArray[np.int32]  # one community per account, or UNASSIGNED
Advance = Callable[[float], None]  # told what share of a long computation is done

UNASSIGNED = -1  # internal only: users see a missing value

FEWEST_USERS = 5  # who must share a word or a value for a page to show it, so that it names nobody


class Csr(NamedTuple):
    """Rows of a sparse graph, each with its neighbours in ascending order."""

    indptr: NDArray[np.int64]
    indices: NDArray[np.uint32]
    weights: NDArray[np.float32] | None = None

    @property
    def rows(self) -> int:
        return len(self.indptr) - 1

    @property
    def degrees(self) -> NDArray[np.int64]:
        return np.diff(self.indptr)

    @property
    def plain(self) -> tuple[Array, Array, Array]:
        """The arrays for a kernel. No weights are an empty array, so one compilation serves."""
        weights = np.empty(0, np.float32) if self.weights is None else self.weights
        return self.indptr, self.indices, weights


def offsets(counts: Any) -> NDArray[np.int64]:
    """Return where each of consecutive runs starts, and where the last ends."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def unobserved(share: float) -> None:
    """The `Advance` of a caller that shows no progress."""


def ranges(starts: Array, counts: Array) -> Array:
    """Return, in one array, each start followed by the rest of its count of whole numbers."""
    bounds = offsets(counts)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], counts)


def has_vector(vectors: Vectors) -> Array:
    return ~np.isnan(vectors[:, 0])
