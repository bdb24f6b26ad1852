"""The area under the ROC curve (AUC) of two groups' scores, and its 95% interval."""

import numpy as np
from scipy import stats

from graphkit.core.arrays import Array

_Z = stats.norm.ppf(0.975)


def delong(first: Array, second: Array) -> tuple[float, float]:
    """Return the chance that one of `second` is the higher, and the variance of that estimate.

    The variance is that of DeLong, DeLong and Clarke-Pearson (1988). A group of one has none.
    """
    ranks = stats.rankdata(np.concatenate([first, second]))
    above = (ranks[: len(first)] - stats.rankdata(first)) / len(second)
    below = (ranks[len(first) :] - stats.rankdata(second)) / len(first)
    if min(len(first), len(second)) < 2:
        return below.mean(), np.nan
    return below.mean(), above.var(ddof=1) / len(first) + below.var(ddof=1) / len(second)


def auc_interval(auc: float, variance: float, smaller_group: int) -> dict[str, float]:
    """Return Wilson's interval for a share that has this AUC's value and variance.

    Groups that do not overlap show no variance, and yet prove no perfection. They count as one
    trial for each member of the smaller group, which bounds the variance of any AUC.
    """
    trials = auc * (1 - auc) / variance if variance > 0 and 0 < auc < 1 else smaller_group
    pull = _Z**2 / trials
    centre = (auc + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * auc * (1 - auc) + pull**2 / 4) / (1 + pull)
    # At an AUC of 0 or 1, rounding could leave the estimate just outside.
    return {"ci_low": np.clip(centre - reach, 0, auc), "ci_high": np.clip(centre + reach, auc, 1)}
