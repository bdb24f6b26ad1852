import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_mutual_info_score

from scripts.benchmarks.scores import ami


@pytest.mark.parametrize(("accounts", "classes"), [(40, 3), (3000, 60), (200_000, 4)])
def test_ami_is_scikit_learns(accounts, classes):
    random = np.random.default_rng(0)
    truth = (random.random(accounts) ** 2 * classes).astype(int)
    labels = np.where(random.random(accounts) < 0.3, random.permutation(truth), truth)
    found = ami(pd.Series(truth), pd.Series(labels, dtype="Int32").mask(labels == 0))
    assert found == pytest.approx(adjusted_mutual_info_score(truth, labels), abs=1e-9)
