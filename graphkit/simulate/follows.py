"""The edges of a simulated snowball crawl: each joins an account to a crawled one."""

import numpy as np

from graphkit.arrays import UNASSIGNED, Array
from graphkit.compute.jit import kernel
from graphkit.compute.random import stream, uniform
from graphkit.simulate.world import World

OWN_FINE, OWN_COARSE = 0.44, 0.28  # shares of draws; the second leaves out the fine community
_FRINGE_DEGREES = (0.60, 0.23, 0.11, 0.06)  # shares with one to four edges
_REDRAWS = 4  # of a crawled account that is already linked, before the edge is given up


def draw_edges(world: World, piece: slice, seed: int) -> tuple[Array, Array]:
    """The edges drawn by a range of accounts, as (account, crawled account)."""
    random = np.random.default_rng([seed, piece.start])
    accounts = np.arange(piece.start, piece.stop)
    tier, community = world.tier_and_community(accounts)
    degrees = np.where(
        tier == 2,
        1 + random.choice(4, len(accounts), p=_FRINGE_DEGREES),
        np.minimum(5 + random.lognormal(3.22, 1.1, len(accounts)), len(world.popularity) / 4),
    ).astype(np.int64)

    # Each community's stretch of the line along which popularity is laid out.
    line = np.concatenate([[0], np.cumsum(world.popularity)])
    fine = line[world.starts[: len(world.coarse) + 1]]
    coarse_low = fine[np.searchsorted(world.coarse, world.coarse)]
    coarse_high = fine[np.searchsorted(world.coarse, world.coarse, side="right")]
    stretches = np.column_stack([fine[:-1], fine[1:], coarse_low, coarse_high])
    return _draw(accounts, community, degrees, line, stretches, seed)


@kernel
def _draw(
    accounts: Array, communities: Array, degrees: Array, line: Array, stretches: Array, seed: int
) -> tuple[Array, Array]:
    ends, crawled = np.empty(degrees.sum(), np.uint32), np.empty(degrees.sum(), np.uint32)
    last_linked = np.full(len(line) - 1, -1)
    state = np.empty(1, np.uint64)
    count = 0
    for row, account in enumerate(accounts):
        state[0] = stream(seed, account)
        for _ in range(degrees[row]):
            low, high, gap_low, gap_high = 0.0, line[-1], 0.0, 0.0
            if communities[row] != UNASSIGNED:
                fine_low, fine_high, coarse_low, coarse_high = stretches[communities[row]]
                kind = uniform(state, 0)
                if kind < OWN_FINE:
                    low, high = fine_low, fine_high
                else:
                    gap_low, gap_high = fine_low, fine_high
                    if kind < OWN_FINE + OWN_COARSE:
                        low, high = coarse_low, coarse_high
            for _ in range(_REDRAWS):
                mark = low + uniform(state, 0) * (high - low - (gap_high - gap_low))
                if mark >= gap_low:
                    mark += gap_high - gap_low
                other = min(np.searchsorted(line, mark, side="right"), len(line) - 1) - 1
                if other != account and last_linked[other] != account:
                    last_linked[other] = account
                    ends[count], crawled[count] = account, other
                    count += 1
                    break
    return ends[:count], crawled[:count]
