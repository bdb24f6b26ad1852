import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from graphkit.errors import InputError
from graphkit.leaning.anchors import refuse_close_anchors, shifts_without_each
from graphkit.leaning.circle import from_mean_point, is_mixed
from graphkit.leaning.placement import (
    Anchor,
    anchor_centres,
    angular_similarity,
    leaning_from,
    positions,
    relevance,
)
from graphkit.leaning.validation import compare_parties

E1, E2, E3, E4 = np.eye(4)


def anchor(*accounts, audience=None):
    accounts = np.array(accounts)
    return Anchor(accounts, accounts[:, None] if audience is None else np.array([audience]))


def place(vectors, anchors):
    centres = anchor_centres([each.accounts for each in anchors])
    return leaning_from(angular_similarity(np.array(vectors), centres), anchors)


def test_the_exact_cases_on_a_circle():
    found = place([E1, E2, E1 + E2, E1 + E3], [anchor(E1), anchor(E2), anchor(E3)])
    assert [*found[:3], abs(found[3])] == pytest.approx([-2 / 3, 0, -1 / 3, 1])


def test_on_an_axis_far_from_both_is_not_the_centre():
    vectors = np.array([E1, E2, E1 + E2, E3, -E1 - E2])
    assert place(vectors, [anchor(E1), anchor(E2)]) == pytest.approx([-1, 1, 0, 0, 0])
    cosines = vectors[:, :2] / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert relevance(cosines, np.eye(4)[:2]) == pytest.approx([1, 1, 1, 0, 0], abs=1e-4)


def test_a_loose_camp_stands_as_far_from_zero_as_a_tight_one():
    loose, tight = E1 + 2 * E3, E2 + 0.2 * E4
    anchors = [anchor(E1, audience=[loose]), anchor(E2, audience=[tight, tight, loose])]
    left, right, *ends = place([loose, tight, E1, E2], anchors)
    assert left == pytest.approx(-right) and right > 0.5
    assert ends == pytest.approx([-1, 1])


@pytest.mark.parametrize("count", [2, 3, 4, 6])
def test_any_anchors_stand_at_their_positions(count):
    accounts = np.random.default_rng(count).normal(size=(count, 12))
    found = place(accounts, [anchor(each) for each in accounts])
    assert found == pytest.approx(positions(count), abs=1e-6)


def test_a_mean_on_the_circle_keeps_one_leaning_and_puts_a_mixture_in_between():
    leanings = np.linspace(-0.95, 0.95, 9)
    assert from_mean_point(np.exp(1j * np.pi * leanings)) == pytest.approx(leanings)
    of_both_wings = np.exp(1j * np.pi * np.array([-0.6, -0.6, 0.55])).mean()
    assert np.angle(of_both_wings) / np.pi < -2 / 3 < from_mean_point(of_both_wings) < 0


def test_anchors_that_cannot_be_told_apart():
    for first, second in (([E1], [E1 + 0.1 * E2]), ([E1, E2], [E1 + E2 + 0.5 * E3])):
        with pytest.raises(InputError, match="'a' and 'b' are too close"):
            refuse_close_anchors("ab", [np.array(first), np.array(second)], usual=0.5)
    # In a dense graph all vectors are alike, so a small angle tells more.
    refuse_close_anchors("ab", [np.array([E1]), np.array([E1 + 0.1 * E2])], usual=0.95)


def test_an_odd_account_in_an_anchor_moves_the_result_most():
    anchors = [anchor(E1, E1, E1 + 2 * E3), anchor(E2, E2, E2), anchor(E3)]
    *shifts, alone = shifts_without_each(np.array([E1 + 0.5 * E3]), anchors)
    assert np.argmax([each["median_shift"] for each in shifts]) == 2
    assert alone["median_shift"] is None


@pytest.mark.parametrize(
    ("groups", "on_an_axis", "on_a_circle"),
    [
        ({-0.55: 80, 0.55: 20}, True, True),  # most lie near the mean, yet it is two camps
        ({-0.35: 50, 0.35: 50}, True, True),
        ({-0.55: 95, 0.55: 5}, False, False),
        ({0.05: 30, 0.25: 40, 0.45: 30}, False, False),
        ({-0.95: 50, 0.95: 50}, True, False),
        ({}, False, False),
    ],
)
def test_a_group_is_mixed_if_it_holds_more_than_one_camp(groups, on_an_axis, on_a_circle):
    counts = np.histogram(list(groups), 20, (-1, 1), weights=list(groups.values()))[0][None]
    assert [is_mixed(counts, circular)[0] for circular in (False, True)] == [
        on_an_axis,
        on_a_circle,
    ]


def test_parties_are_ordered_and_compared():
    party = np.repeat(["right", "left", "mid"], 30)
    leaning = np.repeat([0.3, -0.3, 0], 30) + np.random.default_rng(0).normal(0, 0.2, 90)
    accounts = pd.DataFrame({"party": party, "leaning": leaning})
    parties, measures = compare_parties(accounts, None, False, 1)
    assert parties["party"].tolist() == ["left", "mid", "right"]
    assert measures[0]["value"] == pytest.approx(roc_auc_score(party[30:] == "mid", leaning[30:]))
    spearman, auc = compare_parties(accounts, ["RIGHT", "left"], False, 1)[1]
    assert (spearman["accounts"], spearman["value"] < -0.7, auc["value"] < 0.1) == (60, True, True)


@pytest.mark.parametrize("circular", [False, True])
def test_parties_are_ordered_by_the_auc_that_scores_them(circular):
    leanings = {"a": [0.2, 0.21, 0.22, -0.4], "b": [0.1, 0.11, 0.12, 0.13], "c": [np.nan] * 4}
    accounts = pd.DataFrame(leanings).melt(var_name="party", value_name="leaning")
    parties, (auc,) = compare_parties(accounts, None, circular, 1)
    assert parties["party"].tolist() == ["b", "a", "c"]  # though a has the lower mean
    assert (auc["left"], auc["right"], auc["value"]) == ("b", "a", 0.75)
    assert parties["median_leaning"][:2].tolist() == pytest.approx([0.115, 0.205])
