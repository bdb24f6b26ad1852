"""The most segregated groups of given sizes that simulated annealing finds in a graph.

Accounts move between groups so as to put the most edges inside them, while a penalty holds each
group's sum of degrees near what it was. Early moves are partly random, which lets the search leave
poor local optima (Kirkpatrick, Gelatt and Vecchi, 1983).
"""

import numpy as np

from graphkit.core.arrays import Array, Csr
from graphkit.core.compute.jit import inline, kernel
from graphkit.core.compute.random import scramble, uniform

# One for each sweep over the accounts. Each is multiplied by the root of an account's degree, since
# its edges to a group vary that much by chance.
_TEMPERATURES = np.append(np.geomspace(0.25, 0.07, 200), np.full(3, 0.003))
_SLACK = 3  # average accounts that a group may gain or lose freely, or a small one could not change
_HOPELESS = 8  # temperatures; a move that is so much worse than the best is not worth a draw


def most_segregated(graph: Csr, groups: Array, seed: int) -> Array:
    """Rearrange `groups` in an undirected graph. Edges among the unassigned, 0, earn nothing."""
    found = groups.astype(np.int32)
    _anneal(graph.indptr, graph.indices, found, seed)
    return found


@inline
def _penalty(surplus: float, wanted: float, slack: float) -> float:
    return max(abs(surplus) - slack, 0.0) ** 2 / wanted


@kernel
def _anneal(indptr: Array, indices: Array, groups: Array, seed: int) -> None:
    state, degrees = np.array([scramble(seed)]), indptr[1:] - indptr[:-1]
    linked, wanted = np.flatnonzero(degrees), np.maximum(np.bincount(groups, degrees), 1.0)
    slack = _SLACK * len(indices) / max(len(linked), 1)
    surplus, ties = np.zeros(len(wanted)), np.zeros(len(wanted), np.int64)
    choices = np.zeros(degrees.max() + 2, np.int32)  # none, its own group, and its neighbours'
    for temperature in _TEMPERATURES:
        for account in linked:
            degree, count = degrees[account], 2
            choices[1] = groups[account]
            for neighbour in indices[indptr[account] : indptr[account + 1]]:
                group = choices[count] = groups[neighbour]
                count += (ties[group] == 0) & (group != choices[1]) & (group != 0)
                ties[group] += 1
            ties[0] = 0
            surplus[groups[account]] -= degree
            heat, best = temperature * np.sqrt(degree), -np.inf
            for group in choices[:count][::-1]:
                gain = ties[group] + _penalty(surplus[group], wanted[group], slack)
                gain -= _penalty(surplus[group] + degree, wanted[group], slack)
                ties[group] = 0
                if gain + _HOPELESS * heat > best:
                    # With Gumbel noise, a group's chance is proportional to exp(gain / heat).
                    gain -= heat * np.log(-np.log(uniform(state, 0)))
                    if gain > best:
                        groups[account], best = group, gain
            surplus[groups[account]] += degree
