"""`sbm`: graph-tool's nested block model, as a second opinion.

The whole stage is here. The table imports this module, so what is slow is imported by the task.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from graphkit.core.options import Options, seed_option
from graphkit.core.pipeline.needs import MIB, Needs
from graphkit.core.store.records import Stage
from graphkit.core.wording import table_lines
from graphkit.errors import InputError

if TYPE_CHECKING:
    from graphkit.core.pipeline.chain import Chain
    from graphkit.core.pipeline.job import Job
    from graphkit.core.pipeline.task import Task


@dataclass(frozen=True)
class BlockOptions(Options):
    seed: int = seed_option()


def check_size(chain: "Chain", options: BlockOptions) -> None:
    from graphkit.communities.second_opinions.blocks import MOST_EDGES

    if (edges := chain.facts("prune")["undirected_edges"]) > MOST_EDGES:
        raise InputError(
            f"The block model is fitted for up to {MOST_EDGES:,} edges, and this graph has "
            f"{edges:,}. Prune it further, or export one community's subgraph and study that."
        )


def needs(chain: "Chain", options: BlockOptions) -> Needs:
    edges = chain.facts("prune")["undirected_edges"]
    return Needs(alone=700 * MIB + 2000 * edges, shared=0, partition=0, disk=40 * edges)


def fit_blocks(job: "Job", chain: "Chain", options: BlockOptions) -> None:
    job.facts = job.once("fitting the block model", _fit, chain["prune"], options.seed)


def _fit(task: "Task", pruned: Stage, seed: int) -> dict[str, Any]:
    from graphkit.communities import labels
    from graphkit.communities.second_opinions import blocks
    from graphkit.core.store.arrays import read_csr, write_array

    graph = read_csr(pruned / "both")
    levels, length = blocks.nested_blocks(graph, seed)
    rows = []
    for level, found in enumerate(levels):
        write_array(task.draft / f"sbm_{level}", found)
        rows.append({"level": level, **labels.summary(graph, found, task.threads)})
    return {"nodes": graph.rows, "levels": rows, "description_length": length}


def summary(info: dict[str, Any]) -> list[str]:
    length = f"description length {info['description_length']:,.0f} nats"
    return [f"a nested block model; {length}", *table_lines(info["levels"])]
