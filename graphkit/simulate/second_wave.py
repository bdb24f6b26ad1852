"""The same world later: communities split and merge, and accounts drift, leave and come."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from graphkit.core.arrays import Array, offsets
from graphkit.simulate.retweets import Landscape
from graphkit.simulate.world import World

_DRIFT = _TURNOVER = 1 / 6  # of the accounts that were not crawled, at a change of 1
_FEWEST_CRAWLED = 12  # in a community that splits or merges
_MOST_UNEQUAL = 3  # the ratio of two merging communities' sizes
_PARTING = (0.35, 0.5)  # of a splitting community
_LEANING_SHIFT = 0.1


@dataclass(frozen=True)
class SecondWave:
    world: World
    earlier: Array  # each account's number in the first world; past its last for a newcomer
    successors: Array  # two for each of the first world's communities; unless it split, the same


def plan_second_wave(world: World, change: float, seed: int) -> SecondWave:
    """About a share `change` of the communities split or merge, as many of each event."""
    random, count = np.random.default_rng([seed, 4]), len(world.coarse)
    splits, merges = _choose_events(world, round(change * count / 3), random)
    parts = np.ones(count, int)
    parts[splits], parts[merges[:, 1]] = 2, 0
    first = offsets(parts)[:-1]
    successors = np.column_stack([first, first + parts - 1])
    successors[merges[:, 1]] = successors[merges[:, 0]]
    coarse = np.repeat(world.coarse, parts)

    tiers = np.diff(world.starts).reshape(3, -1)
    parting = random.uniform(*_PARTING, count)
    orders, sizes = [], []
    for tier, members in enumerate(tiers):
        later = np.concatenate(
            [
                np.where(random.permutation(size) < share * size, second, own).astype(np.int32)
                for size, share, (own, second) in zip(members, parting, successors, strict=False)
            ]
        )
        if tier:  # drifters trade places, so that sizes hold
            drifters = np.flatnonzero(random.random(len(later)) < change * _DRIFT)
            later[drifters] = random.permutation(later[drifters])
        later = np.append(later, np.full(members[-1], len(coarse), np.int32))
        order = (tiers[:tier].sum() + np.argsort(later, kind="stable")).astype(np.uint32)
        if tier:
            order[random.random(len(order)) < change * _TURNOVER] += np.uint32(world.accounts)
        orders.append(order)
        sizes.append(np.bincount(later, minlength=len(coarse) + 1))
    later_world = World(coarse, offsets(np.concatenate(sizes)), world.draws[orders[0]])
    return SecondWave(later_world, np.concatenate(orders), successors)


def _choose_events(world: World, each: int, random: np.random.Generator) -> tuple[Array, Array]:
    """Communities to split, and pairs within a coarse one to merge; fewer if too few are fit."""
    crawled, regular, _ = np.diff(world.starts).reshape(3, -1)
    sizes = crawled + regular
    free = random.permutation(np.flatnonzero(crawled >= _FEWEST_CRAWLED)).tolist()
    splits, free = free[:each], free[each:]
    merges: list[tuple[int, int]] = []
    while free and len(merges) < each:
        one = free.pop()
        for other in free:
            smaller, larger = sorted(sizes[[one, other]])
            if world.coarse[one] == world.coarse[other] and larger <= _MOST_UNEQUAL * smaller:
                merges.append((one, other))
                free.remove(other)
                break
    return np.array(splits, int), np.array(merges, int).reshape(-1, 2)


def shift_leaning(landscape: Landscape, shifts: Array) -> Landscape:
    """Move each community's leaning by its entry in `shifts`."""
    leaning = (landscape.leaning + np.append(shifts, 0)[landscape.community] + 1) % 2 - 1
    order = np.argsort(leaning, kind="stable")
    moved = replace(landscape, leaning=leaning)
    return Landscape(**{name: values[order] for name, values in vars(moved).items()})


def plan_shifts(landscape: Landscape, count: int, change: float, seed: int) -> Array:
    """Draw each community's shift. Those with an anchor stay, since they hold the scale."""
    random = np.random.default_rng([seed, 5])
    shifts = random.choice([-_LEANING_SHIFT, _LEANING_SHIFT], count)
    shifts[random.random(count) >= change] = 0
    anchors = np.isin(landscape.accounts, np.concatenate(list(landscape.anchors().values())))
    political = np.isin(np.arange(count), landscape.community[~np.isnan(landscape.leaning)])
    return np.where(political & ~np.isin(np.arange(count), landscape.community[anchors]), shifts, 0)


def events(wave: SecondWave, shifts: Array) -> pa.Table:
    """A row for each of the first world's communities. Both waves number theirs from 1."""
    first, second = wave.successors.T
    merged = np.bincount(first)[first] > 1
    return pa.table(
        {
            "fine": np.arange(len(first)) + 1,
            "fate": np.select([first != second, merged], ["split", "merged"], "continued"),
            "successors": [" ".join(map(str, sorted({*both}))) for both in wave.successors + 1],
            "leaning_shift": shifts,
        }
    )
