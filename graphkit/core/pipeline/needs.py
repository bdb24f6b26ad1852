"""How much memory and disk a stage needs, from the size of its input.

Large arrays are counted exactly. The costs per row of a partition are measured peaks with some
room to spare; scripts/benchmarks/scale.py prints each stage's peak beside its estimate.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphkit.communities.sizes import MOST_CORE_EDGES, MOST_LEVELS, SMALLEST_CORE, default_sizes
from graphkit.embedding.hubs_first import trains_hubs_alone
from graphkit.errors import TooLarge
from graphkit.options.base import Options, format_bytes
from graphkit.options.stages import (
    AxesOptions,
    ClusterOptions,
    EmbedOptions,
    LeaningOptions,
    PositionOptions,
    StabilityOptions,
    TreeOptions,
)

if TYPE_CHECKING:
    from graphkit.compute.workers import Workers
    from graphkit.stages.chain import Chain

MIB = 1 << 20
BLOCK_ROWS = 4_000_000  # edges in a partition
_PROGRAM = 550 * MIB  # Python, the libraries and the compiler
_PECANPY = 350 * MIB

Facts = dict[str, Any]


@dataclass(frozen=True)
class Needs:
    alone: int  # bytes, for the largest step that runs as one task
    shared: int  # for what the partitions of a step share
    partition: int  # for each partition under way
    disk: int  # at the peak, with scratch files

    @property
    def memory(self) -> int:
        """The least with which the stage runs: one partition at a time."""
        return self.memory_for(1)

    def memory_for(self, at_once: int) -> int:
        return _PROGRAM + max(self.alone, self.shared + at_once * self.partition)

    def tasks_at_once(self, workers: "Workers") -> int:
        room = workers.memory - _PROGRAM - self.shared
        return max(1, min(workers.threads, room // max(1, self.partition)))


def check_fit(stage: str, needs: Needs, workers: "Workers", folder: Path, spent: int = 0) -> None:
    """`spent` is disk that earlier stages will take, or, if negative, that this one already has."""
    if needs.memory > workers.memory:
        limit = "a worker has" if workers.remote else "the budget is"
        raise TooLarge(
            f"{stage} needs {format_bytes(needs.memory)} of memory, and {limit} "
            f"{format_bytes(workers.memory)}. Give it more (--memory), or make the job smaller "
            "(a higher --min-degree, a lower --dim)."
        )
    free = shutil.disk_usage(folder).free
    if needs.disk + spent > free:
        raise TooLarge(
            f"{stage} needs {format_bytes(needs.disk + spent)} of disk in {folder}, and "
            f"{format_bytes(free)} is free."
        )


def for_build(rows: int, held_whole: int = 0) -> Needs:
    """`held_whole` is the bytes that the largest file takes which cannot be streamed."""
    partition = 220 * min(rows, BLOCK_ROWS) + held_whole
    return Needs(alone=4 * rows, shared=0, partition=partition, disk=45 * rows)


def _entry(facts: Facts) -> int:
    return 8 if facts["weighted"] else 4


def for_prune(chain: "Chain", options: Options) -> Needs:
    built = chain.facts("build")
    nodes, edges = built["nodes"], built["edges"]
    return Needs(
        alone=8 * edges + 20 * nodes + 64 * MIB,
        shared=4 * nodes,
        partition=20 * _entry(built) * min(edges, BLOCK_ROWS),
        disk=6 * _entry(built) * edges + 16 * nodes,
    )


def _graph(pruned: Facts, weighted: bool) -> int:
    return int((16 if weighted else 8) * pruned["undirected_edges"] + 8 * pruned["nodes"])


def for_embed(chain: "Chain", options: EmbedOptions) -> Needs:
    return of_embedding(chain.facts("prune"), options)


def of_embedding(pruned: Facts, options: EmbedOptions) -> Needs:
    nodes, row = pruned["nodes"], 4 * (-(-options.dim // 8) * 8)
    trained = pruned["hubs"] if trains_hubs_alone(nodes, pruned["hubs"], options) else nodes
    table, model = row * nodes, 2 * row * trained
    graph = _graph(pruned, options.weighted)
    walker = graph if options.weighted else 0  # cumulative weights
    if options.walker == "pecanpy":
        walker = _PECANPY + (0 if options.p == options.q == 1 else graph)
    return Needs(
        alone=model + graph + walker + 60 * nodes + 80 * trained + min(8 * graph, 128 * MIB),
        shared=table,
        partition=6 * min(table, 16 * MIB) + graph * min(table, 32 * MIB) // table,
        disk=max(3 * table, 2 * model),  # one checkpoint is written while the last still stands
    )


def for_tree(chain: "Chain", options: TreeOptions) -> Needs:
    return of_tree(chain.facts("prune"), chain.options("embed"), options.sample)


def of_tree(pruned: Facts, embedding: EmbedOptions, sample: int) -> Needs:
    nodes, (points, core) = pruned["nodes"], _core(pruned, sample)
    among = 0 if pruned["hubs"] else 20 * pruned["undirected_edges"]  # before they are sampled
    return Needs(
        alone=max(
            _graph(pruned, embedding.weighted) + 100 * nodes + 400 * points + core,
            points * (8 * embedding.dim + 400) + 6 * core + among + 30 * nodes,
        ),
        shared=400 * points + core,
        partition=1000 * points,
        disk=460 * points + core + 12 * nodes,
    )


def _core(pruned: Facts, sample: int) -> tuple[int, int]:
    """Return about how many accounts the core has, and the bytes of its graph."""
    points = min(sample, max(SMALLEST_CORE, pruned["hubs"] or sample))
    return points, 16 * min(pruned["undirected_edges"], MOST_CORE_EDGES) + 500 * points


def sizes_to_cut(chain: "Chain", options: ClusterOptions) -> list[int]:
    usual = default_sizes(chain.facts("prune")["nodes"]) if options.default_sizes else []
    return sorted({*usual, *(options.sizes or [])})


def for_cluster(chain: "Chain", options: ClusterOptions) -> Needs:
    pruned, sizes = chain.facts("prune"), len(sizes_to_cut(chain, options))
    graph, nodes = _graph(pruned, chain.options("embed").weighted), pruned["nodes"]
    points, core = _core(pruned, chain.options("tree").sample)
    shared, labelling = graph + 20 * nodes + core, 60 * nodes
    return Needs(
        alone=shared + 600 * points + max(4 * core, labelling + 8 * nodes * MOST_LEVELS),
        shared=shared,
        partition=labelling + 200 * points,
        disk=8 * nodes * (sizes + MOST_LEVELS),
    )


def for_stability(chain: "Chain", options: StabilityOptions) -> Needs:
    stages = [
        for_embed(chain, chain.options("embed")),
        for_tree(chain, chain.options("tree")),
        for_cluster(chain, chain.options("cluster")),
    ]
    if options.leaning:
        stages += [for_blend(chain, options), for_leaning(chain, chain.options("leaning"))]
    most = max(each.memory for each in stages) - _PROGRAM
    return Needs(alone=most, shared=0, partition=0, disk=sum(each.disk for each in stages))


def for_leaning(chain: "Chain", options: LeaningOptions) -> Needs:
    nodes, anchors = chain.facts("prune")["nodes"], len(options.anchors or [])
    sketches = 4 * nodes * max(16, anchors + 8)
    disk = for_blend(chain, options).disk + 4 * nodes * (anchors + 3)
    return _of_scores(chain, 3 * sketches + 24 * nodes * anchors, disk)


def for_blend(chain: "Chain", options: Options) -> Needs:
    table = 4 * chain.facts("prune")["nodes"] * chain.options("embed").dim
    return _of_scores(chain, memory=2 * table, disk=table)


def for_positions(chain: "Chain", options: PositionOptions) -> Needs:
    columns = chain.facts("prune")["nodes"] * len(options.columns or [])
    return _of_scores(chain, memory=40 * columns, disk=8 * columns)


def for_axes(chain: "Chain", options: AxesOptions) -> Needs:
    nodes = chain.facts("prune")["nodes"]
    sample = 8 * min(nodes, 800_000) * chain.options("embed").dim
    return _of_scores(chain, sample + 8 * nodes * options.count, disk=4 * nodes * options.count)


def _of_scores(chain: "Chain", memory: int, disk: int) -> Needs:
    """Each of these stages is one task, which holds the graph and reads vectors in blocks."""
    pruned, embedding = chain.facts("prune"), chain.options("embed")
    reading = 6 * min(4 * pruned["nodes"] * embedding.dim, 64 * MIB)
    held = _graph(pruned, embedding.weighted) + 70 * pruned["nodes"] + reading
    return Needs(alone=held + memory, shared=0, partition=0, disk=disk)
