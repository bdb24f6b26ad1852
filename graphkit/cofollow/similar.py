"""One account's audience against that of every well-followed account."""

import numpy as np
import pandas as pd

from graphkit.arrays import Array, Csr
from graphkit.cofollow.features import idf
from graphkit.compute.jit import kernel
from graphkit.compute.machine import allotted_threads
from graphkit.compute.progress import progress
from graphkit.compute.random import below, stream
from graphkit.compute.threads import in_threads, shares


def rank_similar(
    out: Csr,
    into: Csr,
    account: int,
    users: Array,
    usable: Array,
    fewest: int,
    most: int,
    seed: int,
) -> pd.DataFrame:
    """`users` are the account's sample; others sample `most` of their `usable` followers.

    Pairs of a user with themself are left out, so the similarity does not grow with the samples.
    """
    weights = idf(into.degrees, int(np.count_nonzero(out.degrees))).astype(np.float32)
    weights[account] = 0
    squares = _squared_lengths(out.indptr, out.indices, weights)
    own, in_sample = np.zeros(out.rows, np.float32), np.zeros(out.rows, bool)
    users = users[squares[users] > 0]
    in_sample[users] = True
    for user in users:
        friends = out.indices[out.indptr[user] : out.indptr[user + 1]]
        own[friends] += weights[friends] / np.sqrt(squares[user])
    own_square = np.square(own, dtype=float).sum()
    candidates = np.setdiff1d(np.flatnonzero(into.degrees >= fewest), account)
    graph = out.indptr, out.indices, into.indptr, into.indices
    threads, found = allotted_threads(), [np.empty((0, 6))]

    def compare(some: Array) -> Array:
        return _compare(some, graph, weights, squares, usable, own, in_sample, most, seed)

    with progress("comparing audiences") as advance:
        for span in shares(len(candidates), 1 + len(candidates) // 5000):
            parts = [candidates[span][part] for part in shares(span.stop - span.start, threads)]
            found += in_threads(compare, parts, threads)
            advance(span.stop / len(candidates))
    sampled, shared, product, square, self_product, self_cut = np.concatenate(found).T
    with np.errstate(invalid="ignore", divide="ignore"):
        between = (product - self_product) / (len(users) * sampled - shared)
        theirs = (square - sampled) / (sampled * (sampled - 1))
        ours = (own_square - own[candidates] ** 2 - len(users) + self_cut) / (
            len(users) * (len(users) - 1)
        )
        similarity = np.clip(between / np.sqrt(ours * theirs), 0, 1)
    table = pd.DataFrame({
        "account": candidates, "similarity": similarity, "followers": into.degrees[candidates],
        "sampled": sampled.astype(int), "sampled_in_common": shared.astype(int),
    })  # fmt: skip
    table = table[(sampled >= min(fewest, most)) & (theirs > 0) & (ours > 0)]
    return table.sort_values("similarity", ascending=False, kind="stable", ignore_index=True)


@kernel
def _squared_lengths(indptr: Array, indices: Array, weights: Array) -> Array:
    squares = np.zeros(len(indptr) - 1)
    for user in range(len(squares)):
        for friend in indices[indptr[user] : indptr[user + 1]]:
            squares[user] += np.float64(weights[friend]) ** 2
    return squares


@kernel
def _compare(
    accounts: Array, graph: tuple[Array, Array, Array, Array], weights: Array, squares: Array,
    usable: Array, own: Array, in_sample: Array, most: int, seed: int,
) -> Array:  # fmt: skip
    """For each account, sums over its sampled users' unit vectors, without its own dimension."""
    indptr, indices, in_indptr, in_indices = graph
    found, total = np.zeros((len(accounts), 6)), np.zeros(len(weights), np.float32)
    touched, state = np.empty(len(weights) + 1, np.uint32), np.empty(1, np.uint64)
    for row, account in enumerate(accounts):
        followers = in_indices[in_indptr[account] : in_indptr[account + 1]].copy()
        state[0], count, cut = stream(seed, account), 0, np.float64(weights[account]) ** 2
        for turn in range(len(followers)):
            other = turn + below(state, 0, len(followers) - turn)
            user, followers[other] = followers[other], followers[turn]
            if in_sample[user]:
                found[row, 5] += cut / squares[user]
            if found[row, 0] == most or not usable[user] or squares[user] - cut < 1e-9:
                continue
            length = np.sqrt(squares[user] - cut)
            found[row, 0] += 1
            if in_sample[user]:
                found[row, 1] += 1
                found[row, 4] += length / np.sqrt(squares[user])
            for friend in indices[indptr[user] : indptr[user + 1]]:
                if friend != account and weights[friend] > 0:
                    touched[count] = friend
                    count += total[friend] == 0
                    total[friend] += weights[friend] / length
        for friend in touched[:count]:
            found[row, 2] += np.float64(total[friend]) * own[friend]
            found[row, 3] += np.float64(total[friend]) ** 2
            total[friend] = 0
    return found
