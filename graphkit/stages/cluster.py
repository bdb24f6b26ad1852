"""`cluster`: the tree cut at each minimum size."""

from typing import Any

import numpy as np

from graphkit.arrays import UNASSIGNED
from graphkit.communities.labels import settle, summary
from graphkit.communities.tree import Tree, cut_tree, point_weights
from graphkit.options.stages import ClusterOptions
from graphkit.stages.chain import Chain
from graphkit.stages.job import Job
from graphkit.stages.needs import sizes_to_cut
from graphkit.stages.task import Task
from graphkit.store.arrays import read_array, read_csr, write_array
from graphkit.store.records import Stage


def cluster(job: Job, chain: Chain, options: ClusterOptions) -> None:
    """Sizes that were cut from the same tree before are copied, not cut again."""
    sizes, earlier = sizes_to_cut(chain, options), chain.current.get("cluster")
    known = {row["size"]: row for row in earlier.record.facts["resolutions"]} if earlier else {}
    if earlier and (copied := [size for size in sizes if size in known]):
        job.each("copying", _copy, copied, earlier)
    weighted = chain.options("embed").weighted
    fresh = [size for size in sizes if size not in known]
    threads = job.task.threads // max(1, min(len(fresh), job.at_once))
    cuts = job.each("cutting", _cut, fresh, chain["prune"], chain["tree"], weighted, threads)
    known |= {row["size"]: row for row in cuts}
    nodes = chain["prune"].record.facts["nodes"]
    job.facts = {"nodes": nodes, "resolutions": [known[size] for size in sizes]}


def _copy(task: Task, size: int, earlier: Stage) -> None:
    write_array(task.draft / f"community_{size}", read_array(earlier / f"community_{size}"))


def _cut(
    task: Task, size: int, pruned: Stage, fitted: Stage, weighted: bool, threads: int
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
