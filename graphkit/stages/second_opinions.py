"""`sbm` and `stability`: the communities of another method, and of other seeds."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from graphkit.communities.agreement import most_alike, overlaps, scores
from graphkit.communities.blocks import nested_blocks
from graphkit.communities.labels import summary
from graphkit.compute.workers import LocalThreads
from graphkit.options.stages import ClusterOptions, EmbedOptions
from graphkit.stages.job import Job
from graphkit.stages.task import Task
from graphkit.store.arrays import read_array, read_csr, write_array
from graphkit.store.records import GraphStore, Stage
from graphkit.store.scratch import load_array, save_array
from graphkit.store.writing import create_study

RECOVERED = 0.75  # the mean Jaccard index of a community that counts as stable


def fit_blocks(job: Job, pruned: Stage, seed: int) -> None:
    job.facts = job.once("fitting the block model", _fit_blocks, pruned, seed)


def _fit_blocks(task: Task, pruned: Stage, seed: int) -> dict[str, Any]:
    graph = read_csr(pruned.path / "both")
    levels, length = nested_blocks(graph, seed)
    for level, labels in enumerate(levels):
        write_array(task.draft / f"sbm_{level}", labels)
    rows = [{"level": n, **summary(graph, each, task.threads)} for n, each in enumerate(levels)]
    return {"nodes": graph.rows, "levels": rows, "description_length": length}


def measure_stability(
    job: Job, chain: dict[str, Stage], runs: int, memory: int, pipeline: Callable[..., Any]
) -> None:
    """Each run is a task, with a study of its own that shares this one's graph."""
    job.folders("runs", "matches")
    seeds = [(chain["embed"].record.options["seed"] + n + 1) % 2**31 for n in range(runs)]
    found, peaks = zip(
        *job.each("other seeds", _rerun, seeds, chain, memory, pipeline), strict=True
    )
    job.peak = max(job.peak, *peaks)
    rows = []
    for number, resolution in enumerate(chain["cluster"].record.facts["resolutions"]):
        size = resolution["size"]
        matches = np.array([load_array(job.task.file("matches", f"{s}-{size}")) for s in seeds]).T
        write_array(job.task.draft / f"jaccard_{size}", matches.astype(np.float32))
        each = {name: [run[number][name] for run in found] for name in found[0][number]}
        some = resolution["communities"] > 0
        rows.append(
            {
                "size": size,
                "communities": resolution["communities"],
                "fewest": min(each["communities"]),
                "most": max(each["communities"]),
                "ami": float(np.mean(each["ami"])) if some else None,
                "lowest_ami": min(each["ami"]) if some else None,
                "ari": float(np.mean(each["ari"])) if some else None,
                "stable": float(np.mean(matches.mean(axis=1) >= RECOVERED)) if some else None,
            }
        )
    job.facts = {"runs": runs, "seeds": seeds, "resolutions": rows}


def _rerun(
    task: Task, seed: int, chain: dict[str, Stage], memory: int, pipeline: Callable[..., Any]
) -> tuple[list[dict[str, Any]], int]:
    """The agreement at each size, and the run's peak memory."""
    store = GraphStore(task.file("runs", seed), "follows")
    create_study(store.root)
    for name in ("build", "prune"):
        store.home(name).parent.mkdir(exist_ok=True)
        store.home(name).unlink(missing_ok=True)
        store.home(name).symlink_to(chain[name].path)
    sizes = [row["size"] for row in chain["cluster"].record.facts["resolutions"]]
    stages = pipeline(store, lambda: LocalThreads(task.threads, memory))
    stages.embed(replace(EmbedOptions.of(chain["embed"].record.options), seed=seed))
    stages.cluster(ClusterOptions(sizes, seed=seed), None)

    rows = []
    for size in sizes:
        ours, theirs = (
            read_array(stage.path / f"community_{size}")
            for stage in (chain["cluster"], store.require("cluster"))
        )
        table = overlaps(ours, theirs)
        save_array(task.file("matches", f"{seed}-{size}"), most_alike(table).score[1:])
        agreement = {name: float(np.nan_to_num(value)) for name, value in scores(table).items()}
        rows.append({"communities": max(0, int(theirs.max())), **agreement})
    peak = max(store.describe()[name]["peak_memory_bytes"] for name in ("embed", "tree", "cluster"))
    shutil.rmtree(store.root)
    return rows, peak
