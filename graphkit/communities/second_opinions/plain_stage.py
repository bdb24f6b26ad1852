"""`plain`: umap-learn and hdbscan on the vectors, as a second opinion.

The table imports this module, so what is slow is imported by the tasks.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from graphkit.communities.options import sizes_option
from graphkit.communities.sizes import default_sizes
from graphkit.communities.stored_levels import (
    LevelledOptions,
    make_levels,
    of_highest_modularity,
    to_build_on,
)
from graphkit.core.extras import check_second_opinion
from graphkit.core.pipeline.levels import Method, Row
from graphkit.core.pipeline.needs import MIB, Needs
from graphkit.core.store.records import Stage
from graphkit.core.wording import table_lines
from graphkit.errors import InputError
from graphkit.spelling import mention

if TYPE_CHECKING:
    from graphkit.core.pipeline.chain import Chain
    from graphkit.core.pipeline.job import Job
    from graphkit.core.pipeline.task import Task

METHOD = Method(
    "plain", prefix="plain", rows="resolutions", level="size", level_title="minimum size"
)
MOST_ACCOUNTS = 250_000


@dataclass(frozen=True)
class PlainOptions(LevelledOptions):
    LEVELS = "sizes"

    sizes: list[int] | None = sizes_option()


def check(chain: "Chain", options: PlainOptions) -> None:
    check_second_opinion("hdbscan")
    if (accounts := chain.facts("prune")["nodes"]) > MOST_ACCOUNTS:
        raise InputError(
            f"umap-learn and hdbscan are run on up to {MOST_ACCOUNTS:,} accounts, and this graph "
            f"has {accounts:,}. Prune it further, or use {mention('method', 'leiden')}."
        )


def _sizes(chain: "Chain", options: PlainOptions) -> list[int]:
    return options.levels(default_sizes(chain.facts("prune")["nodes"]))


def needs(chain: "Chain", options: PlainOptions) -> Needs:
    nodes, edges = (chain.facts("prune")[name] for name in ("nodes", "undirected_edges"))
    return Needs(
        alone=600 * MIB + nodes * (4000 + 16 * chain.options("embed").dim) + 16 * edges,
        shared=0,
        partition=0,
        disk=nodes * (200 + 4 * len(_sizes(chain, options))),
    )


def find_communities(job: "Job", chain: "Chain", options: PlainOptions) -> None:
    """Further sizes are cut from the same points, so the earlier ones stay as they were."""
    earlier, weighted = to_build_on(chain, "plain"), chain.options("embed").weighted

    def cut(sizes: list[int]) -> list[Row]:
        return list(job.once("cutting", _cut, chain["prune"], sizes, weighted))

    job.once("reducing", _reduce, chain["embed"], earlier, options.seed)
    rows = make_levels(job, METHOD, _sizes(chain, options), earlier, cut)
    job.facts = {"nodes": chain.facts("prune")["nodes"], "resolutions": rows}
    job.facts["suggested"] = of_highest_modularity(rows, "size")


def _reduce(task: "Task", embedded: Stage, earlier: Stage | None, seed: int) -> None:
    from graphkit.communities.second_opinions.plain import lay_out
    from graphkit.core.store.arrays import read_array, write_array

    if earlier:
        points = read_array(earlier / "points")
    else:
        points = lay_out(read_array(embedded / "vectors"), seed)
    write_array(task.draft / "points", points)


def _cut(task: "Task", pruned: Stage, sizes: list[int], weighted: bool) -> list[Row]:
    from graphkit.communities import labels
    from graphkit.communities.second_opinions import plain
    from graphkit.core.store.arrays import read_array, read_csr, write_array

    graph, points = read_csr(pruned / "both", weighted=weighted), read_array(task.draft / "points")
    rows = []
    for size in sizes:
        task.check()
        found = plain.cut(points, size, cache=task.scratch / "tree")
        write_array(task.draft / METHOD.column(size), found)
        rows.append({"size": size, **labels.summary(graph, found, task.threads)})
    return rows


def summary(info: dict[str, Any]) -> list[str]:
    return ["umap-learn and hdbscan, with nothing after them", *table_lines(info["resolutions"])]
