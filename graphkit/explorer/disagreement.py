"""Where two labellings of a graph agree, over all of its accounts."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse

from graphkit.core.arrays import Array, Labels
from graphkit.core.graph.agreement import commonest, overlaps, scores


@dataclass(frozen=True)
class Comparison:
    """One labelling's communities, from 1, in another."""

    ami: float  # as `compare` gives it, with the unassigned as one more class
    both: int  # accounts that have a community in both
    counterparts: Array  # the other's community that holds most of each, or 0
    shared: Array  # the accounts that each has in its counterpart


def compare_both_ways(first: Labels, second: Labels) -> tuple[Comparison, Comparison]:
    table = overlaps(first, second)
    ami, both = scores(table)["ami"], int(table.data[(table.row > 0) & (table.col > 0)].sum())
    there, back = (Comparison(ami, both, *_counterparts(each)) for each in (table, table.T))
    return there, back


def _counterparts(table: scipy.sparse.coo_array) -> tuple[Array, Array]:
    counterparts, shares = (each[1:] for each in commonest(table))
    return counterparts.clip(0), np.round(shares * table.sum(axis=1)[2:]).astype(int)
