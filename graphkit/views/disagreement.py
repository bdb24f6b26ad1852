"""Where two labellings of a graph agree, over all of its accounts."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse

from graphkit.arrays import Array, Labels
from graphkit.communities.agreement import commonest, overlaps, scores


@dataclass(frozen=True)
class Comparison:
    """One labelling's communities, from 1, in another."""

    ami: float  # as `compare` gives it, over the accounts that the other labels
    both: int  # accounts that have a community in both
    counterparts: Array  # the other's community that holds most of each, or 0
    shared: Array  # the accounts that each has in its counterpart


def compare_both_ways(first: Labels, second: Labels) -> tuple[Comparison, Comparison]:
    table = overlaps(first, second)
    return _of_rows(table), _of_rows(table.transpose())


def _of_rows(table: scipy.sparse.coo_array) -> Comparison:
    theirs = table.col > 0
    cells = table.data[theirs], (table.row[theirs], table.col[theirs])
    labelled = scipy.sparse.coo_array(cells, table.shape)
    counterparts, shares = (each[1:] for each in commonest(table))
    return Comparison(
        ami=scores(labelled)["ami"],
        both=int(labelled.data[labelled.row > 0].sum()),
        counterparts=counterparts.clip(0),
        shared=np.round(shares * table.sum(axis=1)[2:]).astype(int),
    )
