"""The standard error of a leaning, from how many neighbours it rests on and how they differ."""

from typing import NamedTuple

import numpy as np

from graphkit.arrays import Array, Csr
from graphkit.compute.jit import kernel

# Between anchors the scale is not quite even, whatever the number of edges. With this allowance,
# 1.96 standard errors hold the truth for 95% of simulated accounts, on average over worlds.
SCALE_ERROR = 0.033
# One or two neighbours who agree prove little, so the graph's usual scatter counts as this many.
_PRIOR_NEIGHBOURS = 2


class Scatter(NamedTuple):
    """For each account, over its neighbours that have a leaning."""

    neighbours: Array  # with weights, the number of equal ones that would tell as much
    mean_square: Array  # of their distances from its own leaning

    @property
    def usual(self) -> float:
        """The mean square over all accounts."""
        return float(self.neighbours @ self.mean_square / max(self.neighbours.sum(), 1))


def scatter(rows: Csr, own: Array, leaning: Array, circular: bool) -> Scatter:
    """`own` has the leaning of each row, and `leaning` that of each account that rows name."""
    return Scatter(*_scatter(*rows.plain, own, leaning, circular))


def standard_errors(own: Array, found: Scatter, usual: float) -> Array:
    count = np.maximum(found.neighbours, 1)
    squares = found.neighbours * found.mean_square + _PRIOR_NEIGHBOURS * usual
    variance = squares / (count - 1 + _PRIOR_NEIGHBOURS)
    errors = np.sqrt(variance / count + SCALE_ERROR**2)
    return np.where(np.isnan(own), np.nan, errors).astype(np.float32)


@kernel
def _scatter(
    indptr: Array, indices: Array, weights: Array, own: Array, leaning: Array, circular: bool
) -> tuple[Array, Array]:
    neighbours, mean_square = np.zeros(len(own)), np.zeros(len(own))
    for row in range(len(own)):
        total = total_squared = squares = 0.0
        for edge in range(indptr[row], indptr[row + 1]):
            apart = abs(leaning[indices[edge]] - own[row])
            if not np.isnan(apart):
                weight = weights[edge] if len(weights) else 1.0
                total += weight
                total_squared += weight * weight
                squares += weight * (min(apart, 2 - apart) if circular else apart) ** 2
        if total > 0:
            neighbours[row], mean_square[row] = total * total / total_squared, squares / total
    return neighbours, mean_square
