"""Numbering communities, and the figures that every method reports of them."""

from typing import Any

import numpy as np

from graphkit.communities.assignment import Neighbourhoods
from graphkit.communities.tally import Tally
from graphkit.core.arrays import UNASSIGNED, Array, Csr, Labels
from graphkit.core.compute.jit import kernel


def summary(graph: Csr, labels: Labels, threads: int) -> dict[str, Any]:
    """Return the number and sizes of the communities, and their modularity."""
    return Tally.of(Neighbourhoods(graph, threads), labels).summary()


def number_by_size(labels: Labels, parts: Array, min_size: int) -> Labels:
    """From 1, largest first. A community is divided if it spans unconnected parts of the graph."""
    groups, sizes = _groups(labels.astype(np.int32), parts.astype(np.int32))
    numbers = np.empty(len(sizes), np.int32)
    numbers[np.argsort(-sizes, kind="stable")] = np.arange(1, len(sizes) + 1)
    numbers[sizes < min_size] = UNASSIGNED
    return np.append(numbers, np.int32(UNASSIGNED))[groups]


@kernel
def _groups(labels: Labels, parts: Array) -> tuple[Labels, Array]:
    """A number for each pair of a label and a part, in the order of their first accounts."""
    groups, sizes = np.full(len(labels), UNASSIGNED, np.int32), np.zeros(len(labels), np.int32)
    numbers = {(np.int32(UNASSIGNED), np.int32(0)): np.int32(UNASSIGNED)}
    last_part = np.full(labels.max() + 2, -1, np.int32)  # which spares most looks at `numbers`
    last_group = np.empty(labels.max() + 2, np.int32)
    for account, label in enumerate(labels):
        if label == UNASSIGNED:
            continue
        if last_part[label] != parts[account]:
            last_part[label] = parts[account]
            if (label, parts[account]) not in numbers:
                numbers[label, parts[account]] = np.int32(len(numbers) - 1)
            last_group[label] = numbers[label, parts[account]]
        groups[account] = last_group[label]
        sizes[last_group[label]] += 1
    return groups, sizes[: len(numbers) - 1].copy()
