"""Positions on known scales, such as DW-NOMINATE, by ridge regression from accounts' vectors."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from scipy.linalg import solve

from graphkit.core.arrays import Array, Csr, ranges
from graphkit.core.compute.threads import in_threads, shares
from graphkit.errors import InputError
from graphkit.leaning.neighbours import mean_of_neighbours, with_ordinary_averaged
from graphkit.leaning.uncertainty import scatter, standard_errors
from graphkit.leaning.validation import rank_correlation
from graphkit.leaning.vectors import VectorRows, blocks_of, for_each_block
from graphkit.spelling import mention

FEWEST_KNOWN = 20
_MOST_KNOWN = 50_000  # a random sample of any more is fitted
_PENALTIES = np.logspace(-3, 3, 13)
# Scores are taken for parties' if they have few distinct values, each shared by several accounts.
_FEWEST_PARTIES, _MOST_PARTIES, _USUAL_MEMBERS = 3, 40, 3


class Positions(NamedTuple):
    """The arrays have a row for each account and a column for each scale."""

    values: Array
    se: Array
    held_out: Array  # of each known account, as predicted without it
    fits: list[dict[str, Any]]  # for each scale


class _Ridge(NamedTuple):
    weights: Array
    intercept: float
    penalty: float
    held_out: Array  # the prediction for each account by the fit that leaves it out


def estimate_positions(
    graph: Csr,
    vectors: VectorRows,
    known: Mapping[str, Array],
    ordinary: Array,
    parts: Array,
    threads: int = 1,
) -> Positions:
    """Extend the scores that are known for some accounts to all that a path joins to those.

    Args:
        graph: Undirected.
        vectors: The smoothed vectors of the embedding.
        known: For each scale's name, every account's score, or NaN.
        ordinary: From `is_ordinary`. These accounts get the mean of their neighbours' positions.
        parts: Each account's connected part of the graph, from `connected_parts`.
        threads: How many to use.
    """
    rows = {name: _sample(scores, graph) for name, scores in known.items()}
    everyone = np.unique(np.concatenate(list(rows.values())))
    features = _own_and_neighbours(graph, vectors, everyone, threads)
    with_vectors = everyone[features[:, : vectors.shape[1]].any(axis=1)]
    rows = {name: np.intersect1d(own, with_vectors) for name, own in rows.items()}
    for name, own in rows.items():
        _refuse_too_few(name, known[name][own])
    samples = {n: (features[everyone.searchsorted(r)], known[n][r]) for n, r in rows.items()}
    ridges = [_fit_ridge(*sample) for sample in samples.values()]

    # The model is linear, so the neighbours' vectors need no averaging: their one number does.
    weights = np.vstack([ridge.weights.reshape(2, -1) for ridge in ridges]).T.astype(np.float32)
    terms = for_each_block(vectors, lambda block: block @ weights, threads)
    values, se, held_out = np.full((3, graph.rows, len(known)), np.nan, np.float32)
    fits = []
    for column, (name, ridge) in enumerate(zip(known, ridges, strict=True)):
        own = terms[:, 2 * column] + np.float32(ridge.intercept)
        own += mean_of_neighbours(graph, terms[:, 2 * column + 1], threads=threads)
        own[~np.isin(parts, np.unique(parts[rows[name]]))] = np.nan
        averaged = ordinary & np.isnan(known[name])
        position = with_ordinary_averaged(graph, own, averaged, threads=threads)
        fit = _quality(*samples[name], ridge)
        spread = scatter(graph, position, position, False, threads)
        values[:, column], held_out[rows[name], column] = position, ridge.held_out
        se[:, column] = standard_errors(position, spread, spread.usual, fit["rmse"])
        placed = int(np.sum(~np.isnan(position)))
        fits.append({"name": name, **fit, "placed": placed, "usual_scatter": spread.usual})
    return Positions(values, se, held_out, fits)


def _sample(scores: Array, graph: Csr) -> Array:
    rows = np.flatnonzero(~np.isnan(scores) & (graph.degrees > 0))
    return np.random.default_rng(0).permutation(rows)[:_MOST_KNOWN]


def _refuse_too_few(name: str, scores: Array) -> None:
    if len(scores) < FEWEST_KNOWN:
        raise InputError(
            f"Only {len(scores)} of the graph's kept accounts have a score in {name!r}, and a fit "
            f"needs {FEWEST_KNOWN}. Add known accounts, or name these as anchors with "
            f"{mention('anchors')}."
        )
    if not np.isfinite(scores).all() or np.ptp(scores) == 0:
        raise InputError(f"The scores in {name!r} must be finite, and not all the same.")


def _own_and_neighbours(graph: Csr, vectors: VectorRows, rows: Array, threads: int) -> Array:
    """Return these accounts' vectors beside their neighbours' means, reading the vectors once."""
    counts = graph.degrees[rows]
    edges, owners = ranges(graph.indptr[rows], counts), np.repeat(np.arange(len(rows)), counts)
    weights = np.ones(len(edges)) if graph.weights is None else graph.weights[edges]
    entries = np.concatenate([np.ones(len(rows)), weights / np.bincount(owners, weights)[owners]])
    places = np.r_[: len(rows), len(rows) + owners], np.r_[rows, graph.indices[edges]]
    means = scipy.sparse.csc_array(
        (entries.astype(np.float32), places), (2 * len(rows), graph.rows)
    )
    blocks = blocks_of(vectors)

    def add_up(share: slice) -> Any:
        return sum(means[:, block] @ np.nan_to_num(vectors[block]) for block in blocks[share])

    total = np.sum(in_threads(add_up, shares(len(blocks), threads), threads), axis=0, dtype=float)
    return np.hstack(np.split(total, 2))


def _fit_ridge(features: Array, scores: Array) -> _Ridge:
    """Choose the penalty with the least leave-one-out error, which has a closed form."""
    centre, mean = features.mean(axis=0), scores.mean()
    left, singular, right = np.linalg.svd(features - centre, full_matrices=False)
    projected, fits = left.T @ (scores - mean), []
    for penalty in _PENALTIES:
        kept = singular**2 / (singular**2 + penalty)
        residuals = scores - mean - left @ (kept * projected)
        leverage = left**2 @ kept + 1 / len(scores)
        weights = right.T @ (singular / (singular**2 + penalty) * projected)
        held_out = scores - residuals / (1 - leverage)
        fits.append(_Ridge(weights, mean - centre @ weights, float(penalty), held_out))
    return min(fits, key=lambda fit: _rmse(scores, fit.held_out))


def _quality(features: Array, scores: Array, ridge: _Ridge) -> dict[str, Any]:
    quality = {
        "known": len(scores),
        "penalty": ridge.penalty,
        "sd": float(scores.std()),
        "spearman": rank_correlation(scores, ridge.held_out),
        "rmse": _rmse(scores, ridge.held_out),
    }
    parties = np.unique(scores)
    if _FEWEST_PARTIES <= len(parties) <= min(_MOST_PARTIES, len(scores) / _USUAL_MEMBERS):
        predicted = np.empty(len(scores))
        for party in parties:
            members = scores == party
            predicted[members] = _predict(features, scores, ~members, ridge.penalty)[members]
        quality["parties"] = len(parties)
        quality["spearman_by_party"] = rank_correlation(scores, predicted)
        quality["rmse_by_party"] = _rmse(scores, predicted)
    return quality


def _predict(features: Array, scores: Array, training: Array, penalty: float) -> Array:
    centred, mean = features - features[training].mean(axis=0), scores[training].mean()
    gram = centred[training].T @ centred[training] + penalty * np.eye(centred.shape[1])
    return mean + centred @ solve(gram, centred[training].T @ (scores[training] - mean))


def _rmse(scores: Array, predicted: Array) -> float:
    return float(np.sqrt(np.mean((scores - predicted) ** 2)))
