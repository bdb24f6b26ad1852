"""`cluster`: the tree cut at each minimum size."""

from pathlib import Path
from typing import Any

import numpy as np

from graphkit.arrays import UNASSIGNED
from graphkit.communities.labels import settle, summary
from graphkit.communities.tree import Tree, cut_tree, point_weights
from graphkit.stages.job import Job
from graphkit.stages.task import Task
from graphkit.store.arrays import read_array, read_csr, write_array
from graphkit.store.records import Stage


def cluster(job: Job, chain: dict[str, Stage], sizes: list[int], earlier: Stage | None) -> None:
    """Sizes that `earlier` cut from the same tree are copied, not cut again."""
    known = {row["size"]: row for row in earlier.record.facts["resolutions"]} if earlier else {}
    if earlier and (copied := [size for size in sizes if size in known]):
        job.each("copying", _copy, copied, earlier.path)
    weighted = chain["embed"].record.options["weighted"]
    paths = [chain[name].path for name in ("prune", "tree")]
    fresh = [size for size in sizes if size not in known]
    threads = job.task.threads // max(1, min(len(fresh), job.at_once))
    cuts = job.each("cutting", _cut, fresh, *paths, weighted, threads)
    known |= {row["size"]: row for row in cuts}
    nodes = chain["prune"].record.facts["nodes"]
    job.facts = {"nodes": nodes, "resolutions": [known[size] for size in sizes]}


def _copy(task: Task, size: int, earlier: Path) -> None:
    write_array(task.draft / f"community_{size}", read_array(earlier / f"community_{size}"))


def _cut(
    task: Task, size: int, pruned: Path, fitted: Path, weighted: bool, threads: int
) -> dict[str, Any]:
    tree = Tree(*(read_array(fitted / name) for name in Tree._fields))
    points = read_array(fitted / "point")
    clusters, _ = cut_tree(tree, point_weights(tree, points), size)
    proposed = np.where(points != UNASSIGNED, clusters[points], UNASSIGNED)

    graph = task.shared("graph", lambda: read_csr(pruned / "both", weighted=weighted))
    labels = settle(
        graph, proposed, read_array(pruned / "hub"), read_array(pruned / "part"), size, threads
    )
    write_array(task.draft / f"community_{size}", labels)
    return {"size": size, **summary(graph, labels, threads)}
