"""How much memory and disk `embed` needs."""

from typing import TYPE_CHECKING

from graphkit.core.pipeline.needs import MIB, Facts, Needs, graph_bytes
from graphkit.embedding.hubs_first import trains_hubs_alone
from graphkit.embedding.options import EmbedOptions

if TYPE_CHECKING:
    from graphkit.core.pipeline.chain import Chain

_PECANPY = 350 * MIB


def for_embed(chain: "Chain", options: EmbedOptions) -> Needs:
    return of_embedding(chain.facts("prune"), options)


def of_embedding(pruned: Facts, options: EmbedOptions) -> Needs:
    nodes, row = pruned["nodes"], 4 * (-(-options.dim // 8) * 8)
    trained = pruned["hubs"] if trains_hubs_alone(nodes, pruned["hubs"], options) else nodes
    table, model = row * nodes, 2 * row * trained
    graph = graph_bytes(pruned, options.weighted)
    walker = graph if options.weighted else 0  # cumulative weights
    if options.walker == "pecanpy":
        walker = _PECANPY + (0 if options.p == options.q == 1 else graph)
    return Needs(
        alone=model + graph + walker + 60 * nodes + 80 * trained + min(8 * graph, 128 * MIB),
        shared=table,
        partition=6 * min(table, 16 * MIB) + graph * min(table, 32 * MIB) // table,
        disk=max(3 * table, 2 * model),  # one checkpoint is written while the last still stands
    )
