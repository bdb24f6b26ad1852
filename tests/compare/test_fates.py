import numpy as np
import pytest
import scipy.sparse

from graphkit.compare.fates import find_fates


def fates_of(table, left=0, came=0):
    """Rows and columns from community 1."""
    both = scipy.sparse.coo_array(np.pad(table, ((1, 0), (1, 0))))
    before, after = both.sum(axis=1), both.sum(axis=0)
    before[1:] += left
    after[1:] += came
    found = find_fates(both, before, after)
    return " ".join(found.fate[1:]), (1 + np.flatnonzero(found.born[1:])).tolist()


@pytest.mark.parametrize(
    ("table", "fates", "born"),
    [
        ([[0, 90], [80, 0]], "continued continued", []),
        ([[70, 30], [25, 75]], "continued continued", []),
        ([[60, 40]], "split", []),
        ([[10] * 10], "split", []),
        ([[90, 10]], "continued", [2]),
        ([[50], [40]], "merged merged", []),
        ([[500], [40]], "continued merged", []),
        ([[55, 45], [0, 1000]], "split continued", []),
        ([[99, 0, 0], [0, 99, 0], [0, 0, 99], [11, 10, 9]], "continued " * 3 + "dissolved", []),
        ([[90, 0, 0, 9], [0, 90, 0, 9], [0, 0, 90, 9]], "continued continued continued", [4]),
    ],
)
def test_fates(table, fates, born):
    assert fates_of(table) == (fates, born)


def test_a_community_that_left_dissolved_and_one_of_newcomers_is_born():
    table = [[100, 0, 0], [0, 3, 0], [0, 0, 100]]
    assert fates_of(table, [0, 97, 0], [0, 97, 0]) == ("continued dissolved continued", [2])


def test_crawls_that_share_few_accounts_still_continue():
    assert fates_of([[10, 0], [0, 8]], 90, 90) == ("continued continued", [])


def test_without_a_common_community_all_dissolve():
    assert fates_of([[0, 0]], 9, 9) == ("dissolved", [1, 2])
