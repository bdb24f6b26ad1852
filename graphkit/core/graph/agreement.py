"""How far two labellings of the same accounts agree. Labels count from 0, or are UNASSIGNED."""

from typing import NamedTuple

import numpy as np
import scipy.sparse
from scipy.special import entr, gammaln

from graphkit.core.arrays import UNASSIGNED, Array, Labels, ranges
from graphkit.core.graph.groups import top_of_each

STABLE = 0.75  # the mean Jaccard index of a community that counts as found again (Hennig, 2007)


def overlaps(first: Labels, second: Labels, weights: Array | None = None) -> scipy.sparse.coo_array:
    """Accounts by their two labels, each raised by one so that 0 is the unassigned."""
    counts = np.ones(len(first)) if weights is None else weights.astype(float)
    shape = first.max() + 2, second.max() + 2
    if int(shape[0]) * int(shape[1]) <= 4 * len(first):  # which spares a sort
        cells = (first.astype(np.int64) + 1) * shape[1] + second + 1
        return scipy.sparse.coo_array(np.bincount(cells, counts, np.prod(shape)).reshape(shape))
    return scipy.sparse.csr_array((counts, (first + 1, second + 1)), shape).tocoo()


class Matches(NamedTuple):
    """Indexed by the first labelling's labels."""

    label: Array  # of the second, or UNASSIGNED
    score: Array


def _best(table: scipy.sparse.coo_array, scores: Array) -> Matches:
    both = (table.row > 0) & (table.col > 0)
    rows, columns, scores = table.row[both] - 1, table.col[both] - 1, scores[both]
    best = top_of_each(rows, scores, 1)
    found = Matches(np.full(table.shape[0] - 1, UNASSIGNED), np.zeros(table.shape[0] - 1))
    found.label[rows[best]], found.score[rows[best]] = columns[best], scores[best]
    return found


def commonest(table: scipy.sparse.coo_array) -> Matches:
    """Match each first label with the second that most of its accounts have, and that share."""
    return _best(table, table.data / table.sum(axis=1)[table.row])


def most_alike(table: scipy.sparse.coo_array) -> Matches:
    """Match each first label with the second of the highest Jaccard index, and that index."""
    rows, columns = (np.bincount(side, table.data)[side] for side in (table.row, table.col))
    return _best(table, table.data / (rows + columns - table.data))


def scores(table: scipy.sparse.coo_array) -> dict[str, float]:
    """Return AMI, ARI, homogeneity and completeness, as scikit-learn defines them.

    The unassigned count as one more class on either side.
    """
    total, sides = table.sum(), [table.sum(axis=axis) for axis in (1, 0)]
    first, second = (entr(side / total).sum() for side in sides)
    information = max(0, first + second - entr(table.data / total).sum())
    chance = _information_by_chance(*sides)
    together, *paired = ((each * (each - 1)).sum() for each in (table.data, *sides))
    expected = paired[0] * paired[1] / max(total * (total - 1), 1)

    def share(part: float, whole: float) -> float:
        return float(part / whole) if abs(whole) > 1e-12 else np.nan

    return {
        "ami": share(information - chance, (first + second) / 2 - chance),
        "ari": share(together - expected, sum(paired) / 2 - expected),
        "homogeneity": share(information, second),  # of the first's groups, in the second's labels
        "completeness": share(information, first),
    }


def _information_by_chance(rows: Array, columns: Array) -> float:
    """scikit-learn sums over every overlap that two classes could have, which takes minutes on
    millions of accounts. This leaves out those with a chance below 1e-15."""
    total = int(rows.sum())
    factorial = gammaln(np.arange(total + 1) + 1)  # logarithms
    sizes, times = np.unique(columns[columns > 0].astype(np.int64), return_counts=True)

    def ways(n: Array | int, k: Array) -> Array:
        return factorial[n] - factorial[k] - factorial[n - k]

    expected = 0.0
    for row, repeats in zip(
        *np.unique(rows[rows > 0].astype(int), return_counts=True), strict=True
    ):
        means = row * sizes / total
        reach = 9 * means**0.5 + 25
        low = np.maximum(np.maximum(1, row + sizes - total), (means - reach).astype(int))
        counts = np.minimum(np.minimum(row, sizes), (means + reach).astype(int)) - low + 1
        which = np.repeat(np.arange(len(sizes)), counts)
        overlap = ranges(low, counts)
        size = sizes[which]
        chance = np.exp(ways(row, overlap) + ways(total - row, size - overlap) - ways(total, size))
        terms = chance * overlap / total * np.log(overlap / means[which])
        expected += repeats * (times[which] @ terms)
    return expected


def is_weak(stability: Array) -> Array:
    """Whether each community is one that another run may well not find again."""
    return stability < STABLE
