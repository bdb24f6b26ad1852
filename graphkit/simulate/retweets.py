"""Retweets on a circular political landscape, beside a block that takes no part in it."""

from dataclasses import dataclass

import numpy as np

from graphkit.core.arrays import UNASSIGNED, Array
from graphkit.simulate.world import World

RETWEETERS = 1_200_000  # at scale 1
APOLITICAL = 0.15
ANCHORS = {"left": -2 / 3, "centre": 0.0, "right": 2 / 3}
_WITHIN_COMMUNITY, _REACH = 0.08, 0.12  # spreads of leaning, and of whom an account retweets
_STRAY = 0.05  # of retweets, to any political account
_ONCE = 0.1  # of edges have one retweet, and are pruned
_ACCOUNTS_PER_ANCHOR = 5


@dataclass(frozen=True)
class Landscape:
    """Political accounts in order of leaning, and then the apolitical ones."""

    accounts: Array  # their numbers in the world
    community: Array
    leaning: Array  # NaN if apolitical
    popularity: Array

    def anchors(self) -> dict[str, Array]:
        """The most popular accounts near each pole."""
        found = {}
        for name, position in ANCHORS.items():
            near = np.argsort(abs(self.leaning - position))[: len(self.accounts) // 30]
            found[name] = self.accounts[near[np.argsort(-self.popularity[near])]]
        return {name: accounts[:_ACCOUNTS_PER_ANCHOR] for name, accounts in found.items()}


def _wrapped(leaning: Array) -> Array:
    return (leaning + 1) % 2 - 1


def plan_landscape(world: World, scale: float, seed: int) -> Landscape:
    """Every crawled account, and a share of the other kept ones. Leaning follows community."""
    random, crawled = np.random.default_rng([seed, 1, 1]), len(world.draws)
    others = random.choice(world.kept - crawled, round(RETWEETERS * scale) - crawled, replace=False)
    accounts = np.concatenate([np.arange(crawled), crawled + np.sort(others)])
    community = world.tier_and_community(accounts)[1]
    groups = np.where(community == UNASSIGNED, len(world.coarse), community)
    rank = np.lexsort((random.random(len(accounts)), groups)).argsort()
    along = 2 * rank / (len(accounts) * (1 - APOLITICAL)) - 1
    leaning = _wrapped(along + random.normal(0, _WITHIN_COMMUNITY, len(accounts)))
    leaning[along >= 1] = np.nan
    popularity = random.lognormal(0, 1.2, len(accounts))
    popularity[:crawled] = 30 * world.draws / world.draws.mean()
    order = np.argsort(leaning, kind="stable")
    return Landscape(accounts[order], community[order], leaning[order], popularity[order])


def draw_retweets(landscape: Landscape, piece: slice, seed: int) -> tuple[Array, Array, Array]:
    """Draw who retweets whom, and how often, for a range of the landscape."""
    random = np.random.default_rng([seed, 1, 2, piece.start])
    degrees = 2 + random.lognormal(2.62, 1, piece.stop - piece.start).astype(int)
    sources = np.repeat(np.arange(piece.start, piece.stop), degrees)
    line = np.cumsum(landscape.popularity)
    political = np.count_nonzero(~np.isnan(landscape.leaning))
    border, even = line[political - 1], random.random(len(sources))
    aims = _wrapped(landscape.leaning[sources] + random.normal(0, _REACH, len(sources)))
    marks = np.where(
        sources < political,
        np.interp(aims, landscape.leaning[:political], line[:political]),
        border + even * (line[-1] - border),
    )
    marks = np.where(random.random(len(sources)) < _STRAY, even * border, marks)
    pairs = np.unique(sources << 32 | np.minimum(line.searchsorted(marks), len(line) - 1))
    sources, targets = pairs >> 32, pairs & 0xFFFFFFFF
    counts = np.where(random.random(len(pairs)) < _ONCE, 1, 1 + random.geometric(0.5, len(pairs)))
    two = sources != targets
    return landscape.accounts[sources[two]], landscape.accounts[targets[two]], counts[two]
