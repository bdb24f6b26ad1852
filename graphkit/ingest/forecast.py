"""What a whole run will need, before it has built anything."""

from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa

from graphkit.core.arrays import Array
from graphkit.core.compute.machine import allotted_threads
from graphkit.core.compute.progress import log
from graphkit.core.compute.threads import in_threads
from graphkit.core.compute.workers import Workers
from graphkit.core.graph.ids import hashes
from graphkit.core.options import Options, format_bytes
from graphkit.core.pipeline.needs import check_fit
from graphkit.core.pipeline.registry import STAGES
from graphkit.errors import TooLarge
from graphkit.ingest.edges import Source, read_edges
from graphkit.ingest.needs import for_build
from graphkit.ingest.options import BuildOptions, PruneOptions

_CRAWL_EDGES_PER_KEPT_ACCOUNT = 60
_CRAWLED_SHARE = 0.04  # of the kept accounts
_GRAPH_BYTES_PER_EDGE = 24  # on disk, in `build` and `prune`
_SURVEYED_ROWS = 500_000
_SURVEY_MARGIN = 0.9  # for sampling error: a refusal must not be mistaken


def forecast(
    sources: list[Source],
    reading: BuildOptions,
    pruning: PruneOptions,
    embedding: Options,
    workers: Workers,
    folder: Path,
) -> None:
    """Say what the run needs if it prunes like a crawl. If that is too much, look, and refuse."""

    def check(accounts: float, edges: float, say: bool) -> None:
        hubs = int(_CRAWLED_SHARE * accounts)
        pruned = {"nodes": max(1, int(accounts)), "undirected_edges": int(edges), "hubs": hubs}
        later = {n: kind.forecast(pruned, embedding) for n, kind in STAGES.items() if kind.forecast}
        need, stored = later["embed"], int(_GRAPH_BYTES_PER_EDGE * edges)
        if say:
            memory = format_bytes(max(each.memory for each in (for_build(rows), *later.values())))
            log.info(
                f"About {rows:,} rows. If they prune as a snowball crawl does, the run needs about "
                f"{memory} of memory and {format_bytes(need.disk + stored)} of disk."
            )
        check_fit("embed", need, workers, folder, stored)

    rows = sum(source.rows for source in sources)
    try:
        check(rows / _CRAWL_EDGES_PER_KEPT_ACCOUNT, rows, say=True)
    except TooLarge:
        if pruning.k_core or pruning.min_weight:  # degrees alone do not tell what these keep
            return
        log.info("That may not fit, so a sample of the accounts is counted first.")
        accounts, edges = survey(sources, reading, pruning.min_degree or 0)
        try:
            check(_SURVEY_MARGIN * accounts, _SURVEY_MARGIN * edges, say=False)
        except TooLarge as error:
            raise TooLarge(
                f"Pruning would keep about {accounts:,.0f} accounts, "
                f"and even for a tenth fewer, {error.message}"
            ) from None


def survey(sources: list[Source], options: BuildOptions, min_degree: int) -> tuple[float, float]:
    """About how many accounts one pass of pruning keeps, and at least how many edges.

    Accounts are sampled by the hash of their id, so each comes with all its neighbours.
    """
    rows = sum(source.rows for source in sources)
    one_in = 1 << (rows // _SURVEYED_ROWS).bit_length()

    def sampled_pairs(source: Source) -> Array:
        pairs = [np.empty((0, 2), np.uint64)]
        for edges in read_edges(source, options, Counter()):
            ends = hashes(edges.sources), hashes(edges.targets)
            for own, other in (ends, ends[::-1]):
                chosen = np.flatnonzero((own & np.uint64(one_in - 1) == 0) & (own != other))
                pairs.append(np.column_stack([own[chosen], other[chosen]]))
        return np.concatenate(pairs)

    pairs = np.concatenate(in_threads(sampled_pairs, sources, min(4, allotted_threads())))
    table = pa.table(list(pairs.T), ["account", "neighbour"]).group_by("account")
    degrees = table.aggregate([("neighbour", "count_distinct")])[
        "neighbour_count_distinct"
    ].to_numpy()
    kept = degrees >= min_degree
    # One sampled celebrity must not stand for hundreds.
    ends = np.minimum(degrees[kept], max(1, rows // one_in // 20)).sum() - degrees[~kept].sum()
    return float(kept.sum() * one_in), max(0.0, float(ends * one_in / 2))
