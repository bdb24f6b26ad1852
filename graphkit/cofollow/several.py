"""Several accounts' audiences side by side."""

import numpy as np
import pandas as pd
import scipy.sparse
from scipy import stats

from graphkit.cofollow.audiences import Audiences, TooThin
from graphkit.cofollow.features import compare_audiences
from graphkit.core.arrays import Array, offsets


def audience_table(
    source: Audiences, seeds: Array, names: list[str]
) -> tuple[pd.DataFrame, Array, int]:
    """Return a row for each account, their audiences' cosines, and the number of distinct users."""
    followers = source.followers(seeds)
    audiences = [each.checked() for each in source.sample(names, followers, seeds, followers)]
    users, columns = np.unique(np.concatenate([a.users for a in audiences]), return_inverse=True)
    starts = offsets([len(each.users) for each in audiences])
    members = scipy.sparse.csr_array((np.ones(len(columns)), columns, starts))
    found = compare_audiences(source.friends(users, seeds)[0], members)
    for name, homogeneity in zip(names, found.homogeneity, strict=True):
        if not homogeneity > 0:
            raise TooThin(f"No two sampled followers of {name} share a friend.")
    table = pd.DataFrame([each.row() for each in audiences])
    table = table.assign(mainstream=found.mainstream, homogeneity=found.homogeneity)
    return table, found.cosines, len(users)


def sign_test(scores: Array, sizes: Array) -> dict[str, float]:
    """Whether the rival with the higher score has the larger audience. Ties are left out."""
    signs = np.sign(np.diff(scores) * np.diff(sizes)).ravel()
    agree, pairs = int(np.sum(signs > 0)), int(np.sum(np.abs(signs) > 0))
    p = stats.binomtest(agree, pairs).pvalue if pairs else np.nan
    return {"higher_is_larger": agree, "pairs": pairs, "ties": len(signs) - pairs, "p": p}
