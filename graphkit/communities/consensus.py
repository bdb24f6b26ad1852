"""One labelling from those of several trials, and how well the trials bear it out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse

from graphkit.arrays import UNASSIGNED, Array, Labels, offsets
from graphkit.communities.agreement import most_alike, overlaps
from graphkit.communities.groups import compact
from graphkit.compute.jit import kernel


def consensus(trials: Sequence[Labels], accounts: Array) -> Labels:
    """Each item stands for so many `accounts`. Labels are compact, or UNASSIGNED.

    Every community of every trial is a candidate. Those that the other trials match best are
    taken first, unless most of one is taken already. Each item then goes where the trials put it.
    """
    firsts = offsets([each.max() + 1 for each in trials])
    members = scipy.sparse.hstack([_indicator(each) for each in trials], format="csr")
    shared = (members.T @ (members * accounts[:, None])).tocsr()
    sizes = shared.diagonal().astype(np.float64)
    trial_of = np.repeat(np.arange(len(trials)), np.diff(firsts))
    support = _support(*_rows(shared), sizes, trial_of, len(trials))
    order = np.argsort(-support, kind="stable")
    chosen = np.flatnonzero(_choose(*_rows(shared), sizes, order))
    if not len(chosen):
        return np.full(len(accounts), UNASSIGNED, np.int32)

    # A candidate speaks for a chosen community if either lies within the other.
    links = shared[:, chosen].tocoo()
    links.data = links.data / np.minimum(sizes[links.row], sizes[chosen][links.col])
    votes = (members @ links.tocsr()).tocsr()
    labels = _most_voted(*_rows(votes))
    labels[2 * np.diff(members.indptr) < len(trials)] = UNASSIGNED
    return compact(labels)


def _rows(matrix: scipy.sparse.csr_array) -> tuple[Array, Array, Array]:
    """In the same types whatever SciPy chose, so that each kernel is compiled once."""
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data


def _indicator(labels: Labels) -> scipy.sparse.csr_array:
    assigned = labels != UNASSIGNED
    entries = np.ones(assigned.sum()), labels[assigned], offsets(assigned)
    return scipy.sparse.csr_array(entries, (len(labels), labels.max() + 1))


@kernel
def _support(
    indptr: Array, indices: Array, shared: Array, sizes: Array, trial_of: Array, trials: int
) -> Array:
    """Each candidate's mean Jaccard index with its best match in each trial."""
    support = np.empty(len(sizes))
    for own in range(len(sizes)):
        best = np.zeros(trials)
        for entry in range(indptr[own], indptr[own + 1]):
            other = indices[entry]
            jaccard = shared[entry] / (sizes[own] + sizes[other] - shared[entry])
            best[trial_of[other]] = max(best[trial_of[other]], jaccard)
        support[own] = best.mean()
    return support


@kernel
def _choose(indptr: Array, indices: Array, shared: Array, sizes: Array, order: Array) -> Array:
    chosen, covered = np.zeros(len(sizes), np.bool_), np.zeros(len(sizes))
    for own in order:
        if covered[own] < 0.5:
            chosen[own] = True
            for entry in range(indptr[own], indptr[own + 1]):
                other = indices[entry]
                covered[other] += shared[entry] / min(sizes[own], sizes[other])
    return chosen


@kernel
def _most_voted(indptr: Array, indices: Array, votes: Array) -> Labels:
    labels = np.full(len(indptr) - 1, UNASSIGNED, np.int32)
    for item in range(len(labels)):
        if indptr[item] < indptr[item + 1]:
            labels[item] = indices[indptr[item] + votes[indptr[item] : indptr[item + 1]].argmax()]
    return labels


class Recovery(NamedTuple):
    stability: Array  # of each community: its mean Jaccard index with its best match in a trial
    agreeing: Array  # of each item: the share of the trials in which it is in that match
    agreement: Array  # of each community: the mean of that over its items


def recovery(labels: Labels, trials: Sequence[Labels], accounts: Array, count: int) -> Recovery:
    """How well the trials bear out labels from 1 to `count`. Items stand for so many `accounts`."""
    stability, agreeing = np.zeros(count + 1), np.zeros(len(labels))
    for trial in trials:
        match, jaccard = most_alike(overlaps(labels, trial, accounts))
        stability[: len(jaccard)] += jaccard / len(trials)
        agreeing += (np.append(match, UNASSIGNED)[labels] == trial) & (trial != UNASSIGNED)
    agreeing /= len(trials)
    agreed, members = (
        np.bincount(np.maximum(labels, 0), each, count + 1)[1:]
        for each in (accounts * agreeing, accounts)
    )
    return Recovery(stability[1:], agreeing, agreed / np.maximum(members, 1))
