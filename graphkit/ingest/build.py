"""The stage `build`, which stores the directed graph's rows in both directions, out of core."""

import numpy as np

from graphkit.core.arrays import Array, offsets
from graphkit.core.graph.rows import rows_from_edges
from graphkit.core.pipeline.job import Job
from graphkit.core.pipeline.task import Task
from graphkit.core.store.scratch import load_array, save_array
from graphkit.ingest.edges import Source
from graphkit.ingest.numbering import load_block, number_accounts
from graphkit.ingest.options import BuildOptions
from graphkit.ingest.pieces import assemble_graph, save_rows

DIRECTIONS = ("out", "in")


def build(
    job: Job, partitions: list[list[Source]], options: BuildOptions, add_repeats: bool
) -> None:
    numbering = number_accounts(job, partitions, options)
    weighted = numbering.weighted or add_repeats
    job.folders("routed")
    calls = [
        (name, numbering.cuts[:, block : block + 2]) for block, name in enumerate(numbering.blocks)
    ]
    routed = job.each("routing edges", _route, calls, numbering.starts, weighted)
    job.discard("blocks/*", "places/*")

    for side, direction in enumerate(DIRECTIONS):
        cuts = np.array([each[side] for each in routed])
        ranges = [(number, cuts[:, number : number + 2]) for number in range(len(numbering.cuts))]
        sizes = job.each(
            f"sorting {direction}",
            _sort,
            ranges,
            direction,
            numbering.blocks,
            numbering.starts,
            weighted,
            add_repeats,
        )
        job.discard(f"routed/*.{direction}*")
        edges = assemble_graph(job, direction, sizes, weighted)

    facts = job.facts
    repeats = facts["rows"] - facts["blank_rows"] - facts["self_loops"] - edges
    job.facts = {"nodes": int(numbering.starts[-1]), "edges": edges, **facts, "repeats": repeats}
    job.facts |= {"weighted": weighted, "ids": "text" if numbering.text else "integer"}
    job.notes["ranges"] = numbering.starts.tolist()


def _route(task: Task, block: tuple[str, Array], starts: Array, weighted: bool) -> list[list[int]]:
    """Give a block's edges their final numbers, and order them by the range of either end."""
    name, cuts = block
    numbers = np.concatenate(
        [
            load_array(task.file("places", number), slice(*cut)) + np.uint32(starts[number])
            for number, cut in enumerate(cuts)
        ]
    )
    range_of = np.repeat(np.arange(len(cuts), dtype=np.uint16), np.diff(cuts).ravel())
    edges, weights = load_block(task, name)
    if weighted and weights is None:
        weights = np.ones(edges.shape[1])
    numbered = numbers[edges]
    bounds = []
    for side, direction in enumerate(DIRECTIONS):
        ranges = range_of[edges[side]]
        order = np.argsort(ranges, kind="stable")
        pairs = np.column_stack([numbered[side][order], numbered[1 - side][order]])
        save_array(task.file("routed", f"{name}.{direction}"), pairs)
        if weights is not None:
            save_array(task.file("routed", f"{name}.{direction}.weights"), weights[order])
        bounds.append(offsets(np.bincount(ranges, minlength=len(cuts))).tolist())
    return bounds


def _sort(
    task: Task,
    item: tuple[int, Array],
    direction: str,
    blocks: list[str],
    starts: Array,
    weighted: bool,
    add_repeats: bool,
) -> tuple[int, int]:
    number, cuts = item

    def gather(suffix: str) -> Array:
        files = [task.file("routed", f"{name}.{direction}{suffix}") for name in blocks]
        return np.concatenate([load_array(file, slice(*cuts[n])) for n, file in enumerate(files)])

    pairs, weights = gather(""), gather(".weights") if weighted else None
    shape = (int(starts[number + 1] - starts[number]), int(starts[-1]))
    rows = pairs[:, 0] - np.uint32(starts[number])
    csr = rows_from_edges(rows, pairs[:, 1], weights, shape, add_repeats)
    return save_rows(task, direction, number, csr)
