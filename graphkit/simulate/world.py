"""Who is in a simulated crawl: its communities, and which accounts were crawled.

Accounts are numbered in three tiers: crawled, then regular (five or more edges), then fringe
(one to four, so that pruning removes them). Each tier is ordered by community, and ends with
its random followers.
"""

from dataclasses import dataclass

import numpy as np

from graphkit.core.arrays import UNASSIGNED, Array, offsets

# At scale 1.
CRAWLED, KEPT, FRINGE = 220_000, 6_000_000, 35_000_000
LARGE_COMMUNITIES, SMALL_COMMUNITIES_PER_SIZE = 360, 20

SMALL_SIZES = (150, 300, 600, 1200)  # accounts that survive pruning
RANDOM_FOLLOWERS = 0.03
_FINE_PER_COARSE = 10
_FEWEST_CRAWLED = 2  # in a community; with one, it would be that account's audience
_FEWEST_DRAWS, _MOST_DRAWS = 20, 10_000  # a crawl stops at 5,000 followers and 5,000 followees


@dataclass(frozen=True)
class World:
    coarse: Array  # of each fine community, ascending
    starts: Array  # the first account of each (tier, community), and then the number of accounts
    draws: Array  # the edges that each crawled account draws, with repeats

    @property
    def accounts(self) -> int:
        return int(self.starts[-1])

    @property
    def kept(self) -> int:
        """The accounts before the fringe."""
        return int(self.starts[2 * (len(self.coarse) + 1)])

    def tier_and_community(self, accounts: Array) -> tuple[Array, Array]:
        group = np.searchsorted(self.starts, accounts, side="right") - 1
        tier, community = np.divmod(group, len(self.coarse) + 1)
        return tier, np.where(community == len(self.coarse), UNASSIGNED, community)


def plan_world(scale: float, seed: int) -> World:
    random = np.random.default_rng(seed)
    members = KEPT * scale * (1 - RANDOM_FOLLOWERS)
    small = np.repeat(SMALL_SIZES, int(SMALL_COMMUNITIES_PER_SIZE * scale**0.5 + 1e-9))
    spread = random.lognormal(0, 0.6, round(LARGE_COMMUNITIES * scale**0.5))
    large = np.sort(np.round(spread / spread.sum() * (members - small.sum())))
    sizes = np.concatenate([small, large]).astype(np.int64)

    # Dealt out in turn, so that every coarse community holds large and small fine ones.
    coarse = np.arange(len(sizes)) % max(2, round(len(sizes) / _FINE_PER_COARSE))
    order = np.argsort(coarse, kind="stable")
    sizes, coarse = sizes[order], coarse[order]

    crawled = np.maximum(_FEWEST_CRAWLED, random.binomial(sizes, CRAWLED * scale / members))
    regular = np.append(sizes - crawled, round(KEPT * scale * RANDOM_FOLLOWERS))
    fringe = np.round(regular * (FRINGE * scale / regular.sum()))
    draws = np.clip(random.lognormal(6.95, 1.15, crawled.sum()), _FEWEST_DRAWS, _MOST_DRAWS)
    return World(coarse, offsets(np.concatenate([crawled, [0], regular, fringe])), draws)


def account_ids(accounts: Array, seed: int) -> Array:
    """Distinct ids of up to 19 digits that say nothing of an account's community."""
    mask = np.uint64(2**63 - 1)
    ids = accounts.astype(np.uint64) + np.uint64(1 + seed % 2**31 * 2**32)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # each step is one-to-one
        ids = (ids * np.uint64(multiplier)) & mask
        ids ^= ids >> np.uint64(29)
    return ids.astype(np.int64)
