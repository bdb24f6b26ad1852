"""Samples of accounts' followers, with their friends, read from a study's unpruned graph."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import scipy.sparse

from graphkit.cofollow.options import CofollowOptions
from graphkit.core.arrays import Array
from graphkit.core.store.accounts import find_accounts, ids_of
from graphkit.core.store.arrays import StoredArray, take_rows
from graphkit.core.store.records import Stage
from graphkit.errors import InputError
from graphkit.spelling import mention

FEWEST_USERS, FEWEST_MEDIAN_FRIENDS = 25, 3


class TooThin(InputError):
    pass


@dataclass(frozen=True)
class Audience:
    name: str
    followers: int
    usable: int  # of them: those that pass the filter, and have enough friends
    users: Array  # the sample, ascending
    friends: Array  # how many each has, beside the seeds

    @property
    def problem(self) -> str | None:
        if len(self.users) < FEWEST_USERS:
            return (
                f"{self.name} has {self.usable:,} usable followers of {self.followers:,}, and "
                f"{FEWEST_USERS} are needed. In a snowball crawl, only crawled accounts have whole "
                "lists; the others' followers and friends are mostly unknown."
            )
        if (median := np.median(self.friends)) < FEWEST_MEDIAN_FRIENDS:
            return (
                f"The sampled followers of {self.name} have a median of {median:g} other friends, "
                f"which is too few to compare. Sample those with more, by "
                f"{mention('min_friends', FEWEST_MEDIAN_FRIENDS)} or above."
            )
        return None

    def checked(self) -> "Audience":
        if self.problem:
            raise TooThin(self.problem)
        return self

    def row(self) -> dict[str, object]:
        quartiles = (
            np.quantile(self.friends, [0.25, 0.5, 0.75]) if len(self.users) else [np.nan] * 3
        )
        return {
            "account": self.name,
            "followers": self.followers,
            "usable": self.usable,
            "sampled": len(self.users),
            **dict(zip(("friends_q1", "friends_median", "friends_q3"), quartiles, strict=True)),
        }


class Audiences:
    """Accounts have their `build` numbers. Only the rows that are needed are held."""

    def __init__(self, built: Stage, options: CofollowOptions):
        self.built, self.options = built, options
        self.allowed: Array | None = None  # whether each account may be sampled

    def __len__(self) -> int:
        return int(self.built.record.facts["nodes"])

    def find(self, ids: pa.Array) -> Array:
        return find_accounts(self.built, ids)

    def ids(self, numbers: Array | slice) -> pa.Array:
        chosen = np.arange(*numbers.indices(len(self))) if isinstance(numbers, slice) else numbers
        return ids_of(self.built, chosen)

    def followers(self, seeds: Array) -> list[Array]:
        wanted, order = np.unique(seeds, return_inverse=True)
        rows = take_rows(self.built / "in", wanted)
        return [rows.indices[rows.indptr[at] : rows.indptr[at + 1]].astype(int) for at in order]

    def sample(
        self,
        names: Sequence[str],
        groups: Sequence[Array],
        seeds: Array,
        followers: Sequence[Array],
    ) -> list[Audience]:
        """Each group is some of the `followers` of the `seeds`."""
        everyone, seeds_followed = np.unique(np.concatenate(followers), return_counts=True)
        starts = StoredArray(self.built / "out/indptr")
        friends = starts.take(everyone + 1) - starts.take(everyone) - seeds_followed
        usable = (friends >= self.options.min_friends) & ~np.isin(everyone, seeds)
        if self.allowed is not None:
            usable &= self.allowed[everyone]
        audiences = []
        for name, group in zip(names, groups, strict=True):
            places = everyone.searchsorted(group)
            places = places[usable[places]]
            # By the group alone, so that the order of the accounts changes nothing.
            random = np.random.default_rng([self.options.seed, len(group), int(group.sum())])
            chosen = np.sort(random.permutation(places)[: self.options.sample])
            audiences.append(
                Audience(name, len(group), len(places), everyone[chosen], friends[chosen])
            )
        return audiences

    def friends(self, users: Array, seeds: Array) -> tuple[scipy.sparse.csr_array, Array]:
        """A row for each user and a column for each friend but the seeds; and those friends."""
        wanted, order = np.unique(users, return_inverse=True)
        rows = take_rows(self.built / "out", wanted)
        accounts, columns = np.unique(rows.indices, return_inverse=True)
        follows = (~np.isin(accounts, seeds))[columns].astype(np.float32)
        matrix = scipy.sparse.csr_array((follows, columns, rows.indptr), (rows.rows, len(accounts)))
        matrix.eliminate_zeros()
        return matrix[order], accounts
