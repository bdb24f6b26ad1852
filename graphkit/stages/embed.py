"""`embed`: node2vec vectors, as trained (`raw`) and as they are clustered (`vectors`)."""

import numpy as np

from graphkit.arrays import Array, Vectors, has_vector
from graphkit.compute.progress import log
from graphkit.embedding.node2vec import default_walks
from graphkit.embedding.pecan import require_pecanpy
from graphkit.embedding.smoothing import centred, neighbour_means, normalise
from graphkit.errors import InputError
from graphkit.options.stages import EmbedOptions
from graphkit.stages.chain import Chain
from graphkit.stages.job import Job
from graphkit.stages.pieces import load_pieces, piece
from graphkit.stages.task import Task
from graphkit.stages.training import train_vectors
from graphkit.store.arrays import StoredArray, read_array, read_csr
from graphkit.store.records import Stage
from graphkit.store.scratch import save_array


def check_walks(chain: Chain, options: EmbedOptions) -> None:
    pruned = chain.facts("prune")
    if options.weighted and not pruned["weighted"]:
        raise InputError(
            "--weighted needs weights. Build again, and name their column as --weight."
        )
    if options.walker == "pecanpy":
        require_pecanpy(pruned["edges"] if options.directed else 2 * pruned["undirected_edges"])


def embed(job: Job, chain: Chain, options: EmbedOptions) -> None:
    pruned = chain["prune"]
    accounts = pruned.record.facts["nodes"]
    walks = options.walks or default_walks(accounts)
    log.info(f"  {walks} walks of {options.length} from each of {accounts:,} accounts")
    job.folders("checkpoint", "pieces")
    trained = job.once("training", train_vectors, pruned, options, walks)
    job.discard("checkpoint")

    chunks = StoredArray.create(
        job.task.draft / "vectors", (accounts, options.dim), np.float32
    ).chunks
    if options.smooth:
        sums = job.each("smoothing", _smooth, enumerate(chunks), pruned, options, trained["mean"])
        mean = np.sum([total for total, _ in sums], axis=0) / sum(count for _, count in sums)
        lengths = [rows.stop - rows.start for rows in chunks]
        counts = job.each("smoothing hubs", _smooth_hubs, chunks, pruned, options, lengths, mean)
    else:
        counts = job.each("normalising", _normalise, chunks)
    job.facts = {
        "nodes": sum(counts),
        "nodes_without_vectors": accounts - sum(counts),
        "dim": options.dim,
        "walks": walks,
        "resumed_at_walk": trained["resumed_at"],
    }


def _means(
    graph: Stage, rows: slice, options: EmbedOptions, vectors: Vectors, wanted: Array
) -> Vectors:
    return neighbour_means(read_csr(graph / "both", rows, options.weighted), vectors, wanted)


def _smooth(
    task: Task, item: tuple[int, slice], graph: Stage, options: EmbedOptions, mean: list[float]
) -> tuple[list[float], int]:
    number, rows = item
    raw = task.shared("raw", lambda: centred(normalise(read_array(task.draft / "raw")), mean))
    hubs = read_array(graph / "hub", rows)
    smoothed = _means(graph, rows, options, raw, ~hubs)
    save_array(piece(task, "smoothed", number), smoothed)
    present = smoothed[has_vector(smoothed)]
    return present.sum(axis=0, dtype=np.float64).tolist(), len(present)


def _smooth_hubs(
    task: Task, rows: slice, graph: Stage, options: EmbedOptions, lengths: list[int], mean: Array
) -> int:
    """A hub takes the mean of its neighbours' smoothed vectors, not of their raw ones.

    The two sides of a crawl train into different regions, and one step for all would only swap
    them, leaving the crawled accounts apart from their own communities.
    """

    def load() -> Vectors:
        return centred(load_pieces(task, "smoothed", lengths, np.float32, options.dim), mean)

    smoothed = task.shared("smoothed", load)
    hubs = read_array(graph / "hub", rows)
    vectors = smoothed[rows].copy()
    if hubs.any():
        vectors[hubs] = _means(graph, rows, options, smoothed, hubs)[hubs]
    return _write(task, rows, vectors)


def _normalise(task: Task, rows: slice) -> int:
    return _write(task, rows, normalise(read_array(task.draft / "raw", rows)))


def _write(task: Task, rows: slice, vectors: Vectors) -> int:
    StoredArray(task.draft / "vectors").write(rows.start, vectors)
    return int(has_vector(vectors).sum())
