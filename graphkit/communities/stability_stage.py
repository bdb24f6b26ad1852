"""`stability`: how far other seeds give the same communities, and the same leaning."""

import shutil
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from graphkit.communities.options import StabilityOptions
from graphkit.core.compute.progress import log
from graphkit.core.compute.workers import LocalThreads
from graphkit.core.graph.agreement import is_weak, most_alike, overlaps, scores
from graphkit.core.pipeline.chain import Chain
from graphkit.core.pipeline.job import Job
from graphkit.core.pipeline.levels import HDBSCAN, LEVELS, Method, Row, nearest_in_number
from graphkit.core.pipeline.pipeline import Pipeline
from graphkit.core.pipeline.task import Task
from graphkit.core.store.arrays import read_array, write_array
from graphkit.core.store.files import load_json, save_json
from graphkit.core.store.records import GraphStore
from graphkit.core.store.scratch import load_array, save_array
from graphkit.core.store.writing import create_study
from graphkit.errors import StudyError
from graphkit.leaning.agreement import agreement
from graphkit.leaning.anchors import AnchorsDoNotSeparate

_METHODS = (LEVELS, HDBSCAN)
_SHARED = ("build", "prune")  # the stages that no seed changes


def with_leaning(chain: Chain, options: StabilityOptions) -> StabilityOptions:
    """Note which leaning is tested, so that a new one is tested anew.

    A leaning that an earlier method made cannot be repeated, and is left out.
    """
    testable = "leaning" in chain and not chain.by_earlier_method("leaning")
    return replace(options, leaning=chain["leaning"].record.output if testable else None)


def check_method(chain: Chain, options: StabilityOptions) -> None:
    """Refuse labels that an earlier method made, of which today's runs would say nothing."""
    if chain.by_earlier_method("cluster"):
        raise StudyError(
            f"An earlier method made the communities of the {chain.graph} graph, and it cannot be "
            f"run again. `{chain.command('cluster', '--force')}` makes them anew."
        )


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
    job.facts = {"runs": options.runs, "seeds": seeds}
    for method in _METHODS:
        job.facts[method.rows] = [
            _summarise(job.task, method, row, dict(zip(seeds, found, strict=True)))
            for row in chain.levels(method)
        ]
    if options.leaning:
        job.facts["leaning"] = {
            "anchors": [name for name, _ in chain.options("leaning").anchors],
            "runs": [{"seed": seed, **each} for seed, each in zip(seeds, leanings, strict=True)],
        }


def _summarise(task: Task, method: Method, row: Row, runs: dict[int, dict[str, Row]]) -> Row:
    """Store one level's matches in the runs, which are given by seed, and return its row."""
    level, some = row[method.level], row["communities"] > 0
    column = method.column(level)
    matches = np.array([load_array(task.file("matches", f"{seed}-{column}")) for seed in runs])
    matches = matches.T.astype(np.float32)
    write_array(task.draft / method.column(level, "jaccard"), matches)
    found = pd.DataFrame([run[column] for run in runs.values()])
    weak = is_weak(matches.mean(axis=1))
    return {
        method.level: level,
        "communities": row["communities"],
        "fewest": int(found["communities"].min()),
        "most": int(found["communities"].max()),
        "ami": float(found["ami"].mean()) if some else None,
        "lowest_ami": float(found["ami"].min()) if some else None,
        "ari": float(found["ari"].mean()) if some else None,
        "stable": float(np.mean(~weak)) if some else None,
        "weak": int(weak.sum()),
    }


def _counterpart(method: Method, row: Row, rerun: Chain) -> str:
    """The labels of another run with which a level is compared.

    Each run numbers its own levels, so it is the one that `--communities` would choose there.
    """
    if method == LEVELS:
        theirs = rerun.levels(method)
        row = nearest_in_number(theirs, row["communities"]) or theirs[0]
    return method.column(row[method.level])


def _compare_communities(task: Task, seed: int, chain: Chain, rerun: Chain) -> dict[str, Row]:
    """The agreement of each column of labels. Each community's best match is saved."""
    found = {}
    for method in _METHODS:
        for row in chain.levels(method):
            column = method.column(row[method.level])
            theirs = read_array(rerun["cluster"] / _counterpart(method, row, rerun))
            table = overlaps(read_array(chain["cluster"] / column), theirs)
            save_array(task.file("matches", f"{seed}-{column}"), most_alike(table).score[1:])
            agreed = {name: float(np.nan_to_num(value)) for name, value in scores(table).items()}
            found[column] = {"communities": max(0, int(theirs.max())), **agreed}
    return found


def _rerun(
    task: Task, seed: int, chain: Chain, options: StabilityOptions, memory: int
) -> list[Any]:
    """The agreement of each column of labels, that of leaning, and the run's peak memory.

    They are saved before the run's study is deleted, since half of a study cannot be resumed.
    """
    store, saved = GraphStore(task.file("runs", seed), "follows"), task.file("matches", seed)
    if not saved.exists():
        save_json(saved, _run_and_compare(task, seed, store, chain, options, memory))
    shutil.rmtree(store.root, ignore_errors=True)
    return list(load_json(saved))


def _run_and_compare(
    task: Task, seed: int, store: GraphStore, chain: Chain, options: StabilityOptions, memory: int
) -> tuple[dict[str, Row], dict[str, Any] | None, int]:
    create_study(store.root)
    for name in _SHARED:
        store.home(name).parent.mkdir(exist_ok=True)
        store.home(name).unlink(missing_ok=True)
        store.home(name).symlink_to(chain[name].path)
    sizes = [row["size"] for row in chain.levels(HDBSCAN)]
    planned = {
        "embed": replace(chain.options("embed"), seed=seed),
        "cluster": replace(chain.options("cluster"), seed=seed, sizes=sizes, default_sizes=False),
    }
    pipeline = Pipeline(store, planned, lambda: LocalThreads(task.threads, memory))
    for name in planned:
        pipeline.make(name)

    found = _compare_communities(task, seed, chain, Chain(store))
    leaning = _compare_leaning(task, chain, store, memory) if options.leaning else None
    made = [stage for name, stage in Chain(store).stored.items() if name not in _SHARED]
    peak = max(stage.record.run["peak_memory_bytes"] for stage in made)
    return found, leaning, peak


def _compare_leaning(task: Task, chain: Chain, store: GraphStore, memory: int) -> dict[str, Any]:
    options, ours = chain.options("leaning"), read_array(chain["leaning"] / "leaning")
    pipeline = Pipeline(store, {"leaning": options}, lambda: LocalThreads(task.threads, memory))
    try:
        pipeline.make("leaning")
        theirs = read_array(Chain(store)["leaning"] / "leaning")
    except AnchorsDoNotSeparate:  # under this seed, which is a finding
        theirs = np.full_like(ours, np.nan)
    placed = int(np.sum(~np.isnan(theirs)))
    return {"placed": placed, **agreement(ours, theirs, len(options.anchors))}
