"""`embed`: node2vec vectors, as trained (`raw`) and as they are clustered (`vectors`)."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from graphkit.core.arrays import Array, Vectors, has_vector
from graphkit.core.compute.progress import log
from graphkit.core.graph.rows import numbers_of
from graphkit.core.pipeline.chain import Chain
from graphkit.core.pipeline.job import Job
from graphkit.core.pipeline.task import Task
from graphkit.core.store.arrays import StoredArray, read_array, read_csr
from graphkit.core.store.records import Stage
from graphkit.core.wording import counted
from graphkit.embedding import steps
from graphkit.embedding.options import EmbedOptions
from graphkit.embedding.pecan import require_pecanpy
from graphkit.embedding.smoothing import normalise
from graphkit.embedding.training import train_vectors
from graphkit.ingest.prune import check_weights


def check_walks(chain: Chain, options: EmbedOptions) -> None:
    check_weights(chain, options)
    pruned = chain.facts("prune")
    if options.walker == "pecanpy":
        require_pecanpy(pruned["edges"] if options.directed else 2 * pruned["undirected_edges"])


def embed(job: Job, chain: Chain, options: EmbedOptions) -> None:
    pruned, facts, draft = chain["prune"], chain.facts("prune"), job.task.draft
    accounts, hubs = facts["nodes"], facts["hubs"]
    walks, hubs_alone = steps.plan_training(accounts, hubs, options)
    log.info(f"  {counted(walks, 'walk')} of {options.length} from each of {accounts:,} accounts")
    job.folders("checkpoint", "pieces")
    out = job.task.file("pieces", "hubs") if hubs_alone else draft / "raw"
    trained = job.once("training", train_vectors, pruned, options, walks, hubs_alone, out)
    job.discard("checkpoint/*")

    shape = accounts, options.dim
    chunks = StoredArray.create(draft / "vectors", shape, np.float32).chunks
    if options.smooth:
        smoothed = draft / "raw" if hubs_alone else job.task.file("pieces", "smoothed")
        StoredArray.create(smoothed, shape, np.float32)
        arguments = pruned, options, hubs_alone, out, trained["mean"], smoothed
        mean = steps.mean_of(job.each("smoothing", _smooth, chunks, *arguments))
        counts = job.each("smoothing hubs", _smooth_hubs, chunks, pruned, options, smoothed, mean)
    else:
        counts = job.each("normalising", _normalise, chunks)
    job.facts = {
        "nodes": sum(counts),
        "nodes_without_vectors": accounts - sum(counts),
        "dim": options.dim,
        "walks": walks,
        "trained": hubs if hubs_alone else accounts,
        "dead_walks": trained["dead_walks"],
        "resumed_at_walk": trained["resumed_at"],
    }


def _smooth(
    task: Task,
    rows: slice,
    pruned: Stage,
    options: EmbedOptions,
    hubs_alone: bool,
    trained: Path,
    mean: list[float],
    out: Path,
) -> steps.Total:
    """Where hubs alone were trained, they keep their own vectors, and the result is `raw`."""
    hubs = task.shared("hubs", lambda: read_array(pruned / "hub"))
    vectors = task.shared("vectors", lambda: _read_centred(task, trained, mean))
    graph = read_csr(pruned / "both", rows, options.weighted)
    row_of = task.shared("rows", lambda: numbers_of(hubs)) if hubs_alone else None
    smoothed, total = steps.smooth_others(graph, rows, vectors, hubs, row_of)
    StoredArray(out).write(rows.start, smoothed)
    return total


def _smooth_hubs(
    task: Task, rows: slice, pruned: Stage, options: EmbedOptions, smoothed: Path, mean: Array
) -> int:
    everyone = task.shared("vectors", lambda: _read_centred(task, smoothed, mean))
    read_graph = partial(read_csr, pruned / "both", rows, options.weighted)
    is_hub = read_array(pruned / "hub", rows)
    return _write(task, rows, steps.smooth_hubs(read_graph, rows, everyone, is_hub))


def _read_centred(task: Task, path: Path, mean: Any) -> Vectors:
    return steps.centre(read_array(path, threads=task.threads), mean, task.threads)


def _normalise(task: Task, rows: slice) -> int:
    return _write(task, rows, normalise(read_array(task.draft / "raw", rows)))


def _write(task: Task, rows: slice, vectors: Vectors) -> int:
    StoredArray(task.draft / "vectors").write(rows.start, vectors)
    return int(has_vector(vectors).sum())
