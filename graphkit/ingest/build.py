"""The stage `build`, which stores the directed graph's rows in both directions, out of core."""

from typing import Any

import numpy as np

from graphkit.core.arrays import Array, offsets
from graphkit.core.compute.jit import kernel
from graphkit.core.compute.simd import EDGES_AHEAD, prefetch
from graphkit.core.graph.rows import rows_from_edges
from graphkit.core.pipeline.job import Job
from graphkit.core.pipeline.task import Task
from graphkit.core.store.scratch import load_joined, save_array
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
    numbers = load_joined([task.file("places", number) for number in range(len(cuts))], cuts)
    range_of = np.repeat(np.arange(len(cuts), dtype=np.uint16), np.diff(cuts).ravel())
    numbers += starts.astype(np.uint32)[range_of]
    edges, weights = load_block(task, name)
    if weights is None:
        weights = np.ones(edges.shape[1] if weighted else 0)
    pairs, moved = np.empty((edges.shape[1], 2), np.uint32), np.empty_like(weights)
    bounds = []
    for side, direction in enumerate(DIRECTIONS):
        sizes = np.zeros(len(cuts), np.int64)
        _deal((edges[side], edges[1 - side], weights), numbers, range_of, (pairs, moved, sizes))
        bounds.append(offsets(sizes).tolist())
        save_array(task.file("routed", f"{name}.{direction}"), pairs)
        if weighted:
            save_array(task.file("routed", f"{name}.{direction}.weights"), moved)
    return bounds


@kernel
def _deal(edges: Any, numbers: Array, range_of: Array, out: Any) -> None:
    """Write the edges under their final numbers, grouped by their row's range, and count those."""
    rows, columns, weights = edges
    pairs, moved_weights, sizes = out
    for row in rows:
        sizes[range_of[row]] += 1
    next_places, start = np.empty_like(sizes), 0
    for group, size in enumerate(sizes):
        next_places[group], start = start, start + size
    for edge, row in enumerate(rows):
        coming = min(edge + EDGES_AHEAD, len(rows) - 1)
        prefetch(range_of, rows[coming])
        prefetch(numbers, rows[coming])
        prefetch(numbers, columns[coming])
        place = next_places[range_of[row]]
        next_places[range_of[row]] = place + 1
        pairs[place, 0], pairs[place, 1] = numbers[row], numbers[columns[edge]]
        if len(weights):
            moved_weights[place] = weights[edge]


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
        return load_joined(files, cuts)

    pairs, weights = gather(""), gather(".weights") if weighted else None
    pairs[:, 0] -= np.uint32(starts[number])
    accounts = int(starts[number + 1] - starts[number])
    csr = rows_from_edges(pairs[:, 0], pairs[:, 1], weights, accounts, add_repeats)
    return save_rows(task, direction, number, csr)
