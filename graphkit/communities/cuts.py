"""Communities of a minimum size: HDBSCAN on UMAP layouts of the core's vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graphkit.communities.assignment import Neighbourhoods
from graphkit.communities.core import Core
from graphkit.communities.extension import Extension, Level
from graphkit.communities.tally import Tally
from graphkit.communities.tree import Tree, cut_tree, grow_tree
from graphkit.communities.trials import recovery, trial_seed
from graphkit.communities.umap import fuzzy_graph, lay_out, principal_start
from graphkit.core.arrays import UNASSIGNED, Advance, Array, Csr, Labels, Vectors, unobserved

# For each trial in turn. They differ, so that what all trials find does not rest on one choice.
UMAP_NEIGHBOURS = (7, 5, 9, 6, 8)
LARGE_CORE = 10_000  # accounts; a smaller core takes up to twice the neighbours
MAP_NEIGHBOURS = 15  # more than a trial's, so that a community is drawn in one piece
EPOCHS = 100
MIN_SAMPLES = 4


def trial_layout(
    core: Core, trial: int, seed: int, threads: int, advance: Advance = unobserved
) -> Vectors:
    """Return one trial's UMAP layout of the core, in eight dimensions."""
    # Few neighbours keep a crawl's tiny communities apart, but break up a small graph's groups.
    factor = np.clip(LARGE_CORE / len(core.accounts), 1, 2)
    graph = _neighbour_graph(core, round(factor * UMAP_NEIGHBOURS[trial]))
    return lay_out(graph, core.start, EPOCHS, trial_seed(seed, trial), threads, advance)


def map_layout(core: Core, seed: int, threads: int, advance: Advance = unobserved) -> Vectors:
    """Return the core's places on the map: a layout in eight dimensions, flattened into two."""
    graph = _neighbour_graph(core, MAP_NEIGHBOURS)
    deep = lay_out(graph, core.start, EPOCHS // 2, seed, threads, lambda share: advance(share / 2))
    start = principal_start(deep, dimensions=2, seed=seed)
    return lay_out(graph, start, EPOCHS, seed, threads, lambda share: advance((1 + share) / 2))


def _neighbour_graph(core: Core, count: int) -> Csr:
    return fuzzy_graph(core.nearest[:, :count].copy(), core.similarities[:, :count])


def tree_of(layout: Vectors, threads: int, advance: Advance = unobserved) -> Tree:
    return grow_tree(layout, min(MIN_SAMPLES, max(1, len(layout) // 10)), threads, advance)


def filled_cut(tree: Tree, weights: Array, size: int, core: Neighbourhoods) -> Labels:
    """Return HDBSCAN's clusters, with the points that it calls noise filled in from neighbours.

    Each point counts for `weights` accounts.
    """
    clusters = cut_tree(tree, weights.astype(np.float64), size)[0]
    numbers = np.unique(np.append(clusters, UNASSIGNED), return_inverse=True)[1] - 1
    labels = numbers[:-1].astype(np.int32)
    core.fill(labels, np.ones(len(labels), np.float32))
    return labels


def finest_cut(tree: Tree, core: Neighbourhoods) -> Labels:
    """Return the smallest clusters of the core, within which other accounts borrow a point."""
    return filled_cut(tree, np.ones(core.graph.rows), MIN_SAMPLES, core)


def cut_at_size(
    trees: Sequence[Tree], weights: Array, size: int, core: Neighbourhoods, extension: Extension
) -> Level:
    """Return the communities of the trial whose cut the other trials agree with most."""
    cuts = [filled_cut(tree, weights, size, core) for tree in trees]

    def support(labels: Labels) -> float:
        """A trial without clusters is borne out by each other one that has none."""
        if labels.max() == UNASSIGNED:
            return float(np.mean([other.max() == UNASSIGNED for other in cuts]))
        return float(np.append(recovery(labels, cuts).stability, 0)[labels].mean())

    chosen = cuts.pop(int(np.argmax([support(labels) for labels in cuts])))
    score = Tally.of(core, chosen).score(extension.core_degree)
    return extension.level(chosen, cuts, size, score=score)


def suggest_sizes(rows: Sequence[dict[str, Any]]) -> list[int]:
    """Return the size with the best score, if any has communities."""
    filled = [row for row in rows if row["communities"] and row["score"] > 0]
    return [max(filled, key=lambda row: row["score"])["size"]] if filled else []
