"""`tree`, the slow half of `cluster`: several trials of UMAP, HDBSCAN and pieces; and the map."""

import numpy as np

from graphkit.arrays import UNASSIGNED, Array, Csr, has_vector
from graphkit.communities.groups import Groups
from graphkit.communities.moves import Mover
from graphkit.communities.neighbours import build_index, search
from graphkit.communities.sizes import fits_hubs, sample_size, trial_count
from graphkit.communities.tree import Tree, grow_tree
from graphkit.communities.trials import Trial, borrowed_points, make_trial
from graphkit.communities.umap import fuzzy_graph, lay_out, principal_start
from graphkit.graph.rows import with_mean_weight_one
from graphkit.options.stages import TreeOptions
from graphkit.stages.chain import Chain
from graphkit.stages.job import Job
from graphkit.stages.needs import sizes_to_cut
from graphkit.stages.task import Task
from graphkit.store.arrays import StoredArray, read_array, read_csr, write_array
from graphkit.store.records import Stage
from graphkit.store.scratch import load_array, save_array

DIMENSIONS = 8
# For each trial in turn. They differ, so that what all trials find does not rest on one choice.
NEIGHBOURS, MIN_SAMPLES = (15, 12, 18, 13, 21, 16, 10, 19), 10
# For many points: these are a sample or hubs, of which a small community has only a few.
FEWER_NEIGHBOURS, FEWER_MIN_SAMPLES = (10, 8, 12, 9, 14, 11, 7, 13), 5
_PROBES = 6
_EPOCHS, _FEWER_EPOCHS = 200, 100  # the second also for the map
_MANY_POINTS = 100_000
_MAP_SCATTER = 0.1  # so that accounts which share their points do not hide each other


def tree_options(chain: Chain, last: TreeOptions) -> TreeOptions:
    """They follow from those of `cluster`."""
    cuts = chain.options("cluster")
    smallest = sizes_to_cut(chain, cuts)[0]
    return TreeOptions(sample_size(chain.facts("prune")["nodes"], smallest), cuts.seed)


def fit_tree(job: Job, chain: Chain, options: TreeOptions) -> None:
    pruned, weighted = chain["prune"], chain.options("embed").weighted
    job.folders("fit")
    sampled = job.once("finding neighbours", _find_neighbours, pruned, chain["embed"], options)
    trials = trial_count(pruned.record.facts["undirected_edges"])
    job.each("trials", _try, job.with_threads(range(trials)), pruned, weighted, options.seed)
    job.once("drawing the map", _draw_map, options.seed)
    job.facts = {"nodes": chain.facts("embed")["nodes"], "sampled": sampled, "trials": trials}


def load_mover(pruned: Stage, weighted: bool, threads: int) -> Mover:
    graph = with_mean_weight_one(read_csr(pruned / "both", weighted=weighted, threads=threads))
    return Mover(graph, read_array(pruned / "hub"), threads)


def read_trial(fitted: Stage, number: int) -> Trial:
    def read(name: str) -> Array:
        return read_array(fitted / _name(number, name))

    ties = Csr(*(read(f"pieces/{name}") for name in Csr._fields))
    pieces = Groups(ties, read("pieces/volumes"), read("pieces/accounts"))
    return Trial(Tree(*map(read, Tree._fields)), read("piece"), pieces)


def _write_trial(task: Task, number: int, trial: Trial) -> None:
    ties, volumes, accounts = trial.pieces
    of_pieces = ties._asdict() | {"volumes": volumes, "accounts": accounts}
    arrays = trial.tree._asdict() | {"piece": trial.piece}
    arrays |= {f"pieces/{name}": array for name, array in of_pieces.items()}
    for name, array in arrays.items():
        write_array(task.draft / _name(number, name), array)


def _name(trial: int, array: str) -> str:
    """The first trial's tree is the stage's own, from which persistence is read."""
    return array if trial == 0 and array in Tree._fields else f"trial_{trial}/{array}"


def _save(task: Task, **arrays: Array) -> None:
    for name, array in arrays.items():
        save_array(task.file("fit", name), array)


def _load(task: Task, *names: str) -> list[Array]:
    return [load_array(task.file("fit", name)) for name in names]


def _choose_sample(pruned: Stage, options: TreeOptions) -> Array:
    """The hubs of a crawl have the most edges, and so the best vectors.

    Each part of the graph has an account in the sample, from which its others take their points.
    """
    hubs, parts = read_array(pruned / "hub"), read_array(pruned / "part")
    eligible = hubs if fits_hubs(int(hubs.sum())) else ~hubs
    chosen = np.random.default_rng(options.seed).permutation(np.flatnonzero(eligible))
    chosen = chosen[: options.sample]
    unreached = np.bincount(parts, minlength=len(parts)) > 1
    unreached[parts[chosen]] = False
    return np.union1d(chosen, np.flatnonzero(unreached))


def _find_neighbours(task: Task, pruned: Stage, embedded: Stage, options: TreeOptions) -> int:
    accounts, stored = _choose_sample(pruned, options), StoredArray(embedded / "vectors")
    vectors = stored.take(accounts, task.threads)
    accounts, vectors = accounts[has_vector(vectors)], vectors[has_vector(vectors)]
    index, order = build_index(vectors, options.seed, task.threads)
    del vectors
    _save(task, start=principal_start(index.vectors, DIMENSIONS, options.seed))
    write_array(task.draft / "sample", accounts[order].astype(np.uint32))

    k = min(max(NEIGHBOURS), max(2, len(accounts) // 4))  # a tiny graph's groups are tinier still
    with task.progress("finding neighbours") as advance:
        nearest, similarities = search(index, index.vectors, k, _PROBES, task.threads, advance)
    _save(task, nearest=nearest, similarities=similarities)
    return len(accounts)


def _neighbour_graph(task: Task, k: int) -> Csr:
    nearest, similarities = _load(task, "nearest", "similarities")
    return fuzzy_graph(nearest[:, :k].copy(), similarities[:, :k])


def _try(task: Task, item: tuple[int, int], pruned: Stage, weighted: bool, seed: int) -> None:
    def go_on(share: float) -> None:
        task.check()

    number, threads = item
    seed = int(np.random.default_rng([seed, number]).integers(2**31))
    (start,) = _load(task, "start")
    many = len(start) > _MANY_POINTS
    k = FEWER_NEIGHBOURS[number] if many else NEIGHBOURS[number]
    epochs, min_samples = (_FEWER_EPOCHS, FEWER_MIN_SAMPLES) if many else (_EPOCHS, MIN_SAMPLES)
    layout = lay_out(_neighbour_graph(task, k), start, epochs, seed, threads, go_on)
    tree = grow_tree(layout, min(min_samples, max(1, len(layout) // 10)), threads, go_on)
    mover = task.shared("graph", lambda: load_mover(pruned, weighted, task.threads)).on(threads)
    sample = read_array(task.draft / "sample")
    trial, clusters = make_trial(mover, tree, sample, seed)
    _write_trial(task, number, trial)
    if number == 0:
        write_array(task.draft / "point", borrowed_points(mover, sample, clusters, seed))
        _save(task, layout=layout, second=borrowed_points(mover, sample, clusters, seed + 1))


def _draw_map(task: Task, seed: int) -> None:
    layout, second = _load(task, "layout", "second")
    neighbours = _neighbour_graph(task, NEIGHBOURS[0])
    start = principal_start(layout, dimensions=2, seed=seed)
    with task.progress("drawing the map") as advance:
        places = lay_out(neighbours, start, _FEWER_EPOCHS, seed, task.threads, advance)
    points, random = read_array(task.draft / "point"), np.random.default_rng(seed)
    everyone = places[points]
    gaps = places[second] - everyone
    gaps /= 1 + np.linalg.norm(gaps, axis=1, keepdims=True)  # a far point would draw a streak
    everyone += random.random((len(points), 1), np.float32) * gaps
    everyone += _MAP_SCATTER * random.standard_normal(everyone.shape, np.float32)
    everyone[read_array(task.draft / "sample")] = places
    everyone[points == UNASSIGNED] = np.nan
    write_array(task.draft / "map", everyone)
