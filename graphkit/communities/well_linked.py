"""Placing an account with many edges by the rule that `moves.py` applies to kept accounts."""

from typing import NamedTuple

import numpy as np
import scipy.sparse

from graphkit.arrays import UNASSIGNED, Array, Csr, Labels
from graphkit.communities.moves import Model, checked_labels
from graphkit.communities.placing import EdgeSample

FEWEST_EDGES = 5  # with fewer, the rule is too sure of itself


class Planted(NamedTuple):
    """Its arrays begin with an entry for the unassigned, who are never chosen."""

    model: Model
    chances: Array  # each community's share of all edge ends


def fit_planted(labels: Labels, sample: EdgeSample) -> Planted:
    """`labels` count from 1."""
    classes, half = labels.clip(0), len(sample.edge_weights)
    accounts = np.bincount(classes)
    ends = classes[sample.accounts[:half]], classes[sample.neighbours[:half]]
    volumes = np.bincount(np.concatenate(ends), np.tile(sample.edge_weights, 2), len(accounts)) + 1
    stay = 2 * np.bincount(ends[0], sample.edge_weights * (ends[0] == ends[1]), len(accounts))
    total, assigned = float(np.sum(volumes)), np.arange(len(accounts)) > 0
    return Planted(Model.fit(stay * assigned, volumes * assigned, accounts, total), volumes / total)


def as_if_kept(rows: Csr, labels: Labels, planted: Planted) -> tuple[Labels, Array]:
    """The likeliest community if the edges bear it out, else the commonest that they do.

    Also the confidence. The weights of a row add up to its number of edges.
    """
    model, chances = planted
    shape = rows.rows, len(chances)
    entries = rows.weights, labels[rows.indices].clip(0), rows.indptr
    tally = scipy.sparse.csr_array(entries, shape, copy=True)
    edges = tally.sum(axis=1, dtype=float)
    tally.sum_duplicates()
    tally = tally.tocoo()
    named = tally.col > 0
    row, label, inside = tally.row[named], tally.col[named].astype(np.int32), tally.data[named]

    pairs = edges[row] * model.volume[label]
    scores = inside * model.gain[label] - pairs * model.cost[label] + model.prior[label]
    most = np.full(rows.rows, -np.inf)
    np.maximum.at(most, row, scores)
    odds = np.bincount(row, np.exp(scores - most[row]), rows.rows)
    likeliest = scores == most[row]
    sure = np.where(likeliest, 1 / odds[row], inside / edges[row])

    borne_out = checked_labels(label, inside, edges[row], edges[row], chances) != UNASSIGNED
    order = np.lexsort((-inside, ~likeliest, row))
    order = order[borne_out[order]]
    chosen = order[np.unique(row[order], return_index=True)[1]]
    found = np.full(rows.rows, UNASSIGNED, np.int32)
    confidence = np.full(rows.rows, np.nan, np.float32)
    found[row[chosen]], confidence[row[chosen]] = label[chosen], sure[chosen]
    return found, confidence
