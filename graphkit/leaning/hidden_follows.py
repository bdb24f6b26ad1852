"""A test of leaning that needs no labels: does it predict the follows that it was not given?"""

from typing import Any

import numpy as np

from graphkit.core.arrays import Array, Csr, offsets
from graphkit.leaning.neighbours import mean_of_neighbours
from graphkit.leaning.validation import rank_correlation

HIDDEN_SHARE = 0.3
_BANDS = {
    "2 to 9": (2, 9),
    "10 to 29": (10, 29),
    "30 to 99": (30, 99),
    "100 or more": (100, np.inf),
}
_FEWEST_ACCOUNTS = 30  # for a correlation that is worth printing


def hidden_follow_test(
    follows: Csr, leaning: Array, circular: bool, known: Array | None = None
) -> list[dict[str, Any]]:
    """Hide some of each account's follows, place it by the rest, and compare.

    Args:
        follows: A row for each account to test, with the accounts that it follows.
        leaning: Of every account that may be followed.
        circular: Whether the leanings lie on a circle.
        known: Scores by which to judge the hidden follows, in place of their leanings.

    Returns:
        Spearman's correlation of the two, over all accounts and by their number of follows.
    """
    hidden = np.random.default_rng(0).random(len(follows.indices)) < HIDDEN_SHARE
    placed = mean_of_neighbours(_only(follows, ~hidden), leaning, circular)
    judge = (leaning, circular) if known is None else (known, False)
    truth = mean_of_neighbours(_only(follows, hidden), *judge)
    rows = []
    for band, (least, most) in {"any": (2, np.inf), **_BANDS}.items():
        tested = ~np.isnan(placed + truth) & (follows.degrees >= least) & (follows.degrees <= most)
        if tested.sum() >= _FEWEST_ACCOUNTS:
            value = rank_correlation(placed[tested], truth[tested])
            rows.append({"follows": band, "accounts": int(tested.sum()), "spearman": value})
    return rows


def _only(rows: Csr, chosen: Array) -> Csr:
    return Csr(offsets(chosen)[rows.indptr], rows.indices[chosen])
