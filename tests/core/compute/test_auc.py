import numpy as np
import pytest
from scipy import stats

from graphkit.core.compute.auc import auc_interval, delong


def test_groups_that_do_not_overlap_get_wilsons_interval_for_the_smaller():
    auc, variance = delong(np.arange(20), 100 + np.arange(300))
    wilson = stats.binomtest(20, 20).proportion_ci(method="wilson")
    assert auc == 1 and [*auc_interval(auc, variance, 20).values()] == pytest.approx(wilson)


@pytest.mark.parametrize("gap", [0, 2, 4])
def test_the_interval_holds_the_true_auc_even_near_one(gap):
    random, truth, held = np.random.default_rng(0), stats.norm.cdf(gap / 2**0.5), []
    for _ in range(300):
        found = auc_interval(*delong(random.normal(0, 1, 30), random.normal(gap, 1, 50)), 30)
        held.append(found["ci_low"] <= truth <= found["ci_high"])
    assert np.mean(held) >= 0.92
