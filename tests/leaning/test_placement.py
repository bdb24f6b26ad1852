import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from graphkit.errors import InputError
from graphkit.leaning.anchors import refuse_close_anchors, shifts_without_each
from graphkit.leaning.placement import anchor_centres, place, positions
from graphkit.leaning.validation import compare_parties

E1, E2, E3, E4 = np.eye(4)


def test_the_exact_cases_on_a_circle():
    found = place(np.array([E1, E2, E1 + E2, E1 + E3, E4, E1 + E2 + E3]), np.eye(4)[:3])
    assert [*found.leaning[:3], abs(found.leaning[3])] == pytest.approx([-2 / 3, 0, -1 / 3, 1])
    assert found.confidence[[0, 1, 4, 5]] == pytest.approx([1, 1, 0, 0], abs=1e-6)
    assert found.similarities[0] == pytest.approx([1, 0.5, 0.5])


def test_on_an_axis_far_from_both_is_not_the_centre():
    found = place(np.array([E1, E2, E1 + E2, E3, -E1 - E2]), np.eye(4)[:2])
    assert found.leaning == pytest.approx([-1, 1, 0, 0, 0])
    assert found.confidence == pytest.approx([1, 1, 1, 0, 0], abs=1e-4)


def test_support_raises_confidence_but_not_in_the_middle_of_a_circle():
    loose = E1 + 5 * E4
    for count in (2, 3):
        alone, helped = (place(np.array([loose]), np.eye(4)[:count], each) for each in (0, 0.6))
        assert alone.confidence < 0.2 and helped.confidence == 0.6
        assert helped.leaning == alone.leaning
    nowhere = place(np.array([E1 + E2 + E3, E4]), np.eye(4)[:3], 0.9)
    assert nowhere.confidence == pytest.approx([0, 0], abs=1e-3)


@pytest.mark.parametrize("count", [2, 3, 4, 6])
def test_any_anchors_stand_at_their_positions(count):
    centres = anchor_centres(np.random.default_rng(count).normal(size=(count, 3, 12)))
    assert place(centres, centres).leaning == pytest.approx(positions(count), abs=1e-6)


def test_anchors_that_cannot_be_told_apart():
    for first, second in (([E1], [E1 + 0.1 * E2]), ([E1, E2], [E1 + E2 + 0.5 * E3])):
        with pytest.raises(InputError, match="'a' and 'b' are too close"):
            refuse_close_anchors("ab", [np.array(first), np.array(second)])


def test_an_odd_account_in_an_anchor_moves_the_result_most():
    anchors = [np.array([E1, E1, E1 + 2 * E2]), np.array([E2])]
    *shifts, alone = shifts_without_each(np.array([E1 + E2]), anchors, np.zeros(1), 0)
    assert np.argmax([each["median_shift"] for each in shifts]) == 2
    assert alone["median_shift"] is None


def test_parties_are_ordered_and_compared():
    party = np.repeat(["right", "left", "mid"], 30)
    leaning = np.repeat([0.3, -0.3, 0], 30) + np.random.default_rng(0).normal(0, 0.2, 90)
    accounts = pd.DataFrame({"party": party, "leaning": leaning})
    parties, measures = compare_parties(accounts, None, False)
    assert parties["party"].tolist() == ["left", "mid", "right"]
    assert measures[0]["value"] == pytest.approx(roc_auc_score(party[30:] == "mid", leaning[30:]))
    spearman, auc = compare_parties(accounts, ["RIGHT", "left"], False)[1]
    assert (spearman["accounts"], spearman["value"] < -0.7, auc["value"] < 0.1) == (60, True, True)


@pytest.mark.parametrize("circular", [False, True])
def test_parties_are_ordered_by_the_auc_that_scores_them(circular):
    leanings = {"a": [0.2, 0.21, 0.22, -0.4], "b": [0.1, 0.11, 0.12, 0.13], "c": [np.nan] * 4}
    accounts = pd.DataFrame(leanings).melt(var_name="party", value_name="leaning")
    parties, (auc,) = compare_parties(accounts, None, circular)
    assert parties["party"].tolist() == ["b", "a", "c"]  # though a has the lower mean
    assert (auc["left"], auc["right"], auc["value"]) == ("b", "a", 0.75)
    assert parties["median_leaning"][:2].tolist() == pytest.approx([0.115, 0.205])
