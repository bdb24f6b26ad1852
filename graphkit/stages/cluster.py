"""`cluster`: the communities of each minimum size, and how sure they are."""

import numpy as np

from graphkit.communities.evidence import suggest_sizes
from graphkit.communities.resolution import Resolver
from graphkit.communities.tree import point_weights
from graphkit.options.stages import ClusterOptions
from graphkit.stages.chain import Chain
from graphkit.stages.job import Job
from graphkit.stages.levels import Row, make_levels
from graphkit.stages.needs import sizes_to_cut
from graphkit.stages.table import labellings
from graphkit.stages.task import Task
from graphkit.stages.tree import load_mover, read_trial
from graphkit.store.arrays import read_array, write_array

_METHOD = labellings()["cluster"]  # its arrays are in the order of a `Resolution`


def cluster(job: Job, chain: Chain, options: ClusterOptions) -> None:
    """Sizes that were cut from the same tree before are copied, not cut again."""

    def cut(sizes: list[int]) -> list[Row]:
        # The largest first, since they may take no time, and the last task gets the idle threads.
        return job.each("cutting", _cut, job.with_threads(sizes[::-1]), chain)

    earlier = chain.current.get("cluster")
    rows = make_levels(job, _METHOD, sizes_to_cut(chain, options), earlier, cut)
    job.facts = {
        "nodes": chain.facts("prune")["nodes"],
        "resolutions": rows,
        "suggested": suggest_sizes(rows),
        "dead_walks": chain.facts("embed").get("dead_walks", False),
    }


def _load_resolver(chain: Chain, threads: int) -> Resolver:
    pruned, fitted = chain["prune"], chain["tree"]
    mover = load_mover(pruned, chain.options("embed").weighted, threads)
    trials = [read_trial(fitted, number) for number in range(fitted.record.facts["trials"])]
    weights = point_weights(trials[0].tree, read_array(fitted / "point")).astype(np.float64)
    parts, sample = read_array(pruned / "part"), read_array(fitted / "sample")
    return Resolver(mover, parts, trials, sample, weights)


def _cut(task: Task, item: tuple[int, int], chain: Chain) -> Row:
    size, threads = item
    resolver = task.shared("resolver", lambda: _load_resolver(chain, task.threads))
    *arrays, facts = resolver.resolve(size, chain.options("tree").seed, threads)
    for name, array in zip(_METHOD.arrays(size), arrays, strict=True):
        write_array(task.draft / name, array)
    return {"size": size, **facts}
