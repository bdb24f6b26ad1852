"""How clearly the tree holds its clusters, and the sizes at which it holds them best."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graphkit.arrays import UNASSIGNED, Array
from graphkit.communities.agreement import most_alike, overlaps
from graphkit.communities.tree import Tree, cut_tree

_MOST_SUGGESTED = 3
_UNLIKE = 1.5  # times as many clusters, for two suggestions to be worth both
_WORTH_SUGGESTING = 0.5  # of the best score


def rate_sizes(tree: Tree, weights: Array, sizes: Sequence[int]) -> list[dict[str, Any]]:
    """A size is good if its clusters persist down the tree, and outlast a doubling of the size."""
    rows = []
    for size in sizes:
        labels, persistence = cut_tree(tree, weights, size)
        members = np.bincount(labels + 1, weights)[1:]
        lasting = most_alike(overlaps(labels, cut_tree(tree, weights, 2 * size)[0], weights)).score
        assigned = labels != UNASSIGNED
        rows.append(
            {
                "size": size,
                "clusters": int(np.count_nonzero(members)),
                "persistence": float(persistence[assigned] @ weights[assigned] / weights.sum()),
                "lasting": float(lasting @ members / max(members.sum(), 1)),
            }
        )
    return rows


def suggest_sizes(rated: Sequence[dict[str, Any]]) -> list[int]:
    """The best first, and then others that show the graph at a clearly different grain."""

    def score(row: dict[str, Any]) -> float:
        return float(row["persistence"] * row["lasting"])

    chosen: list[dict[str, Any]] = []
    for row in sorted((row for row in rated if row["clusters"]), key=score, reverse=True):
        ratios = [row["clusters"] / other["clusters"] for other in chosen]
        unlike = all(max(ratio, 1 / ratio) >= _UNLIKE for ratio in ratios)
        if not chosen or (unlike and score(row) >= _WORTH_SUGGESTING * score(chosen[0])):
            chosen.append(row)
    return [row["size"] for row in chosen[:_MOST_SUGGESTED]]
