"""`stability`: how far other seeds give the same communities, and the same leaning."""

import shutil
from dataclasses import replace
from typing import Any

import numpy as np

from graphkit.communities.agreement import most_alike, overlaps, scores
from graphkit.communities.evidence import STABLE
from graphkit.compute.progress import log
from graphkit.compute.workers import LocalThreads
from graphkit.leaning.agreement import agreement
from graphkit.leaning.anchors import AnchorsTooClose
from graphkit.options.stages import StabilityOptions
from graphkit.stages.chain import Chain
from graphkit.stages.job import Job
from graphkit.stages.pipeline import Pipeline
from graphkit.stages.task import Task
from graphkit.store.arrays import read_array, write_array
from graphkit.store.records import GraphStore
from graphkit.store.scratch import load_array, save_array
from graphkit.store.writing import create_study

_SHARED = ("build", "prune")  # the stages that no seed changes


def with_leaning(chain: Chain, options: StabilityOptions) -> StabilityOptions:
    """So that a new leaning is tested anew. Today's method cannot repeat an earlier one's."""
    testable = "leaning" in chain and not chain.by_earlier_method("leaning")
    return replace(options, leaning=chain["leaning"].record.output if testable else None)


def measure_stability(job: Job, chain: Chain, options: StabilityOptions) -> None:
    """Each run is a task, with a study of its own that shares this one's graph."""
    job.folders("runs", "matches")
    job.at_once = 1  # a run takes all of a worker's threads
    seeds = [(chain.options("embed").seed + n + 1) % 2**31 for n in range(options.runs)]
    if "leaning" in chain.stored and not options.leaning:
        log.info(f"  leaning is left out until `{chain.command('leaning', '--force')}` is run")
    runs = job.each("other seeds", _rerun, seeds, chain, options, job.memory)
    found, leanings, peaks = zip(*runs, strict=True)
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
                "stable": float(np.mean(matches.mean(axis=1) >= STABLE)) if some else None,
            }
        )
    job.facts = {"runs": options.runs, "seeds": seeds, "resolutions": rows}
    if options.leaning:
        job.facts["leaning"] = {
            "anchors": [name for name, _ in chain.options("leaning").anchors],
            "runs": [{"seed": seed, **each} for seed, each in zip(seeds, leanings, strict=True)],
        }


def _rerun(
    task: Task, seed: int, chain: Chain, options: StabilityOptions, memory: int
) -> tuple[list[dict[str, Any]], dict[str, Any] | None, int]:
    """The agreement at each size, that of leaning, and the run's peak memory."""
    store = GraphStore(task.file("runs", seed), "follows")
    create_study(store.root)
    for name in _SHARED:
        store.home(name).parent.mkdir(exist_ok=True)
        store.home(name).unlink(missing_ok=True)
        store.home(name).symlink_to(chain[name].path)
    sizes = [row["size"] for row in chain["cluster"].record.facts["resolutions"]]
    planned = {
        "embed": replace(chain.options("embed"), seed=seed),
        "cluster": replace(chain.options("cluster"), seed=seed, sizes=sizes, default_sizes=False),
    }
    pipeline = Pipeline(store, planned, lambda: LocalThreads(task.threads, memory))
    for name in planned:
        pipeline.make(name)

    rows, rerun = [], Chain(store)
    for size in sizes:
        ours, theirs = (
            read_array(each["cluster"] / f"community_{size}") for each in (chain, rerun)
        )
        table = overlaps(ours, theirs)
        save_array(task.file("matches", f"{seed}-{size}"), most_alike(table).score[1:])
        agreed = {name: float(np.nan_to_num(value)) for name, value in scores(table).items()}
        rows.append({"communities": max(0, int(theirs.max())), **agreed})
    leaning = _compare_leaning(task, chain, store, memory) if options.leaning else None
    made = [stage for name, stage in Chain(store).stored.items() if name not in _SHARED]
    peak = max(stage.record.run["peak_memory_bytes"] for stage in made)
    shutil.rmtree(store.root)
    return rows, leaning, peak


def _compare_leaning(task: Task, chain: Chain, store: GraphStore, memory: int) -> dict[str, Any]:
    options, ours = chain.options("leaning"), read_array(chain["leaning"] / "leaning")
    pipeline = Pipeline(store, {"leaning": options}, lambda: LocalThreads(task.threads, memory))
    try:
        pipeline.make("leaning")
        theirs = read_array(Chain(store)["leaning"] / "leaning")
    except AnchorsTooClose:  # under this seed, which is a finding
        theirs = np.full_like(ours, np.nan)
    placed = int(np.sum(~np.isnan(theirs)))
    return {"placed": placed, **agreement(ours, theirs, len(options.anchors))}
