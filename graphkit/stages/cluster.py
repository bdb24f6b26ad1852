"""`cluster`: the levels of communities, HDBSCAN's of each size, and how sure they all are."""

import numpy as np

from graphkit.communities.evidence import is_weak, suggest_sizes
from graphkit.communities.levels import Level, find_levels
from graphkit.communities.resolution import Resolver
from graphkit.communities.tree import point_weights
from graphkit.options.stages import ClusterOptions
from graphkit.stages.chain import Chain
from graphkit.stages.job import Job
from graphkit.stages.levels import HDBSCAN, LEVELS, Row, make_levels, nearest_in_number
from graphkit.stages.needs import sizes_to_cut
from graphkit.stages.task import Task
from graphkit.stages.tree import load_mover, read_trial
from graphkit.store.arrays import read_array, write_array
from graphkit.store.records import Stage


def cluster(job: Job, chain: Chain, options: ClusterOptions) -> None:
    """What was made from the same tree before is copied, and not made again."""

    def cut(sizes: list[int]) -> list[Row]:
        # The largest first, since they may take no time, and the last task gets the idle threads.
        return job.each("cutting", _cut, job.with_threads(sizes[::-1]), chain)

    earlier = chain.current.get("cluster")
    levels = _levels(job, chain, earlier)
    sizes = make_levels(job, HDBSCAN, sizes_to_cut(chain, options), earlier, cut)
    if options.communities:
        suggested = nearest_in_number(levels, options.communities)
    else:
        suggested = next((row for row in levels if row["best"]), None)
    job.facts = {
        "nodes": chain.facts("prune")["nodes"],
        LEVELS.rows: levels,
        LEVELS.suggested: [suggested["level"]] if suggested else [],
        HDBSCAN.rows: sizes,
        HDBSCAN.suggested: suggest_sizes(sizes),
        "dead_walks": chain.facts("embed").get("dead_walks", False),
    }


def _levels(job: Job, chain: Chain, earlier: Stage | None) -> list[Row]:
    if earlier is None:
        return list(job.once("finding levels", _write_levels, chain))
    numbers = [row["level"] for row in earlier.record.facts[LEVELS.rows]]
    return make_levels(job, LEVELS, numbers, earlier, make=list)


def _write_levels(task: Task, chain: Chain) -> list[Row]:
    """Each row's `best` says whether the method itself would suggest that level."""
    levels, best = _find_levels(task, chain)
    rows = []
    for index, level in enumerate(levels):
        arrays = level.labels, level.confidence, level.stability
        for name, array in zip(LEVELS.arrays(index + 1), arrays, strict=True):
            write_array(task.draft / name, array)
        weak = int(is_weak(level.stability).sum())
        rows.append({"level": index + 1, **level.facts, "weak": weak, "best": index == best})
    return rows


def _find_levels(task: Task, chain: Chain) -> tuple[list[Level], int | None]:
    pruned = chain["prune"]
    mover = load_mover(pruned, chain.options("embed").weighted, task.threads)
    return find_levels(mover, read_array(pruned / "part"), chain.options("tree").seed)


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
    for name, array in zip(HDBSCAN.arrays(size), arrays, strict=True):
        write_array(task.draft / name, array)
    return {"size": size, **facts}
