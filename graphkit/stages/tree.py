"""`tree`, the slow half of `cluster`: UMAP and HDBSCAN on a sample, and a place for everyone."""

from typing import Any

import numpy as np

from graphkit.arrays import UNASSIGNED, Array, Csr, has_vector
from graphkit.communities.neighbours import Index, build_index, search
from graphkit.communities.persistence import rate_sizes, suggest_sizes
from graphkit.communities.sizes import default_sizes, sample_size
from graphkit.communities.tree import Tree, grow_tree, point_weights
from graphkit.communities.umap import fuzzy_graph, lay_out, principal_start
from graphkit.compute.threads import spans
from graphkit.options.stages import TreeOptions
from graphkit.stages.chain import Chain
from graphkit.stages.job import Job
from graphkit.stages.needs import sizes_to_cut
from graphkit.stages.pieces import load_pieces, piece
from graphkit.stages.task import Task
from graphkit.store.arrays import StoredArray, read_array, write_array
from graphkit.store.records import Recorded, Stage
from graphkit.store.scratch import load_array, save_array

NEIGHBOURS, DIMENSIONS, MIN_SAMPLES = 15, 8, 10
ASSIGNED_CHUNKS = 4  # of vectors in a task: enough queries for each cell's product to be efficient
_PROBES, _PROBES_TO_ASSIGN = 6, 3
_EPOCHS, _MAP_EPOCHS = 200, 100
_MAP_SCATTER = 0.03  # so that accounts which share a sampled account do not hide each other


def tree_options(chain: Chain, last: TreeOptions) -> TreeOptions:
    """They follow from those of `cluster`."""
    cuts = chain.options("cluster")
    smallest = sizes_to_cut(chain, cuts)[0]
    return TreeOptions(sample_size(chain.facts("prune")["nodes"], smallest), cuts.seed)


def fit_tree(job: Job, chain: Chain, options: TreeOptions) -> None:
    pruned, embedded, sample, seed = chain["prune"], chain["embed"], options.sample, options.seed
    job.folders("fit", "pieces")
    vectors = embedded / "vectors"
    sampled = job.once("finding neighbours", _find_neighbours, pruned, vectors, sample, seed)
    job.once("reducing", _reduce, seed)
    job.once("growing the tree", _grow)
    stored = StoredArray(vectors)
    partitions = spans(len(stored), ASSIGNED_CHUNKS * stored.chunk_rows)
    job.each("assigning", _assign, enumerate(partitions), vectors)
    job.once("drawing the map", _draw_map, [rows.stop - rows.start for rows in partitions], seed)
    rated = job.once("rating sizes", _rate_sizes, default_sizes(len(stored)))
    job.facts = {"nodes": embedded.record.facts["nodes"], "sampled": sampled}
    job.facts |= {"sizes": rated, "suggested": suggest_sizes(rated)}


def _save(task: Task, **arrays: Array) -> None:
    for name, array in arrays.items():
        save_array(task.file("fit", name), array)


def _load(task: Task, *names: str) -> list[Array]:
    return [load_array(task.file("fit", name)) for name in names]


def _find_neighbours(task: Task, pruned: Stage, vectors: Recorded, sample: int, seed: int) -> int:
    stored = StoredArray(vectors)
    present = np.concatenate([has_vector(stored.read(rows)) for rows in stored.chunks])
    # Hubs are few and alike, and would form communities of their own.
    eligible = present & ~read_array(pruned / "hub")
    eligible = np.flatnonzero(eligible if eligible.any() else present)
    accounts = np.sort(np.random.default_rng(seed).permutation(eligible)[:sample])
    index, order = build_index(stored.take(accounts), seed, task.threads)
    _save(task, **index._asdict(), start=principal_start(index.vectors, DIMENSIONS, seed))
    write_array(task.draft / "sample", accounts[order].astype(np.uint32))

    k = min(NEIGHBOURS, max(2, len(accounts) // 4))  # a tiny graph's communities are tinier still
    with task.progress("finding neighbours") as advance:
        nearest = search(index, index.vectors, k, _PROBES, task.threads, advance)
    del index
    indptr, indices, weights = fuzzy_graph(*nearest).plain
    _save(task, indptr=indptr, indices=indices, weights=weights)
    return len(accounts)


def _lay_out(task: Task, label: str, start: Array, epochs: int, seed: int) -> Array:
    graph = Csr(*_load(task, "indptr", "indices", "weights"))
    with task.progress(label) as advance:
        return lay_out(graph, start, epochs, seed, task.threads, advance)


def _reduce(task: Task, seed: int) -> None:
    _save(task, points=_lay_out(task, "reducing", _load(task, "start")[0], _EPOCHS, seed))


def _grow(task: Task) -> None:
    (points,) = _load(task, "points")
    min_samples = min(MIN_SAMPLES, max(1, len(points) // 10))
    with task.progress("growing the tree") as advance:
        tree = grow_tree(points, min_samples, task.threads, advance)
    for name, array in tree._asdict().items():
        write_array(task.draft / name, array)


def _assign(task: Task, item: tuple[int, slice], vectors: Recorded) -> None:
    """Each account gets a point of the tree: its own if it was sampled, or else the nearest."""
    number, rows = item
    sample = task.shared("sample", lambda: read_array(task.draft / "sample"))
    points = np.full(rows.stop - rows.start, UNASSIGNED, np.int32)
    own = np.flatnonzero((sample >= rows.start) & (sample < rows.stop))
    points[sample[own] - rows.start] = own
    queries = read_array(vectors, rows)
    others = has_vector(queries) & (points == UNASSIGNED)
    if others.any():
        index = task.shared("index", lambda: Index(*_load(task, *Index._fields)))
        points[others] = search(index, queries[others], 1, _PROBES_TO_ASSIGN, threads=1)[0][:, 0]
    save_array(piece(task, "point", number), points)


def _rate_sizes(task: Task, sizes: list[int]) -> list[dict[str, Any]]:
    tree = Tree(*(read_array(task.draft / name) for name in Tree._fields))
    return rate_sizes(tree, point_weights(tree, read_array(task.draft / "point")), sizes)


def _draw_map(task: Task, lengths: list[int], seed: int) -> None:
    start = principal_start(_load(task, "points")[0], dimensions=2, seed=seed)
    places = _lay_out(task, "drawing the map", start, _MAP_EPOCHS, seed)
    points = load_pieces(task, "point", lengths, np.int32)
    scatter = np.random.default_rng(seed).standard_normal((len(points), 2), np.float32)
    everyone = places[points] + np.float32(_MAP_SCATTER) * scatter
    everyone[read_array(task.draft / "sample")] = places
    everyone[points == UNASSIGNED] = np.nan
    write_array(task.draft / "point", points)
    write_array(task.draft / "map", everyone)
