"""A user's columns on a shared page: true of groups, and of no unnamed account."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from graphkit.core.arrays import FEWEST_USERS, UNASSIGNED
from graphkit.core.results.anonymity import SharedColumn
from graphkit.core.results.composition import Categories, Trait

COUNT = 3000
PLACES = np.arange(COUNT)
NAMED = PLACES % 100 == 0
LABELS = (1 + PLACES // 100).astype(np.int32)
POSITIONS = np.column_stack([PLACES, np.zeros(COUNT)])


def of_text(values, named=NAMED, name="party"):
    return SharedColumn.of(Trait(name, Categories.of(pa.array(values)), None), named)


def of_numbers(values):
    return SharedColumn.of(Trait("age", None, np.array(values, float)), NAMED)


def drawn(choices, seed=0):
    return np.random.default_rng(seed).choice(np.array(choices, object), COUNT).tolist()


def test_a_value_needs_a_crowd():
    values = ["common"] * COUNT
    values[1:5] = ["rare"] * 4
    column = of_text(values)
    assert column.values == ["common"] and (column.codes[1:5] == UNASSIGNED).all()
    values[5] = "rarer"
    assert (of_text(values).codes[1:6] == 1).all()  # together they are a crowd of others
    values[::100] = ["famous"] * 30
    values[7] = "famous"
    column = of_text(values)
    assert column.values == ["common", "famous"] and column.codes[[0, 7]].tolist() == [1, 2]


def test_dots_show_their_neighbourhood_and_not_themselves():
    column = of_text(drawn(["a", "b", "c", None]))
    dealt = column.dealt(PLACES, LABELS, POSITIONS)
    assert (dealt[NAMED] == column.codes[NAMED]).all()
    assert pd.crosstab(LABELS, dealt).equals(pd.crosstab(LABELS, column.codes))
    assert np.mean(dealt == column.codes) < 0.45  # a quarter by chance, and its share of its patch
    halves = of_text(np.where(PLACES % 100 < 50, "west", "east").tolist())
    assert np.mean(halves.dealt(PLACES, LABELS, POSITIONS) == halves.codes) > 0.85


def test_two_columns_are_dealt_apart():
    values = drawn(["a", "b"])
    first, second = (of_text(values, name=name).dealt(PLACES, LABELS, POSITIONS) for name in "xy")
    assert np.mean(first == second) < 0.65


def test_a_community_with_too_few_values_shows_none():
    values = [None] * COUNT
    values[1:FEWEST_USERS], values[101:150] = ["a"] * (FEWEST_USERS - 1), ["a"] * 49
    column = of_text(values)
    assert (column.dealt(PLACES, LABELS, POSITIONS)[:100] == UNASSIGNED).all()
    assert not column.counts(LABELS)[0].any() and column.counts(LABELS)[1, 0] in (48, 49, 50)


def test_counts_are_near_the_truth_but_their_difference_is_not_an_account():
    column = of_text(drawn(["a", "b", "c"]))
    counts, truth = column.counts(LABELS), pd.crosstab(LABELS, column.codes).to_numpy()
    assert np.abs(counts[:, :3] - truth).max() == 1
    assert (column.counts((31 - LABELS).astype(np.int32))[::-1] == counts).all()
    leavers = PLACES % 100 == 1
    differences = counts - column.counts(np.where(leavers, UNASSIGNED, LABELS))
    betrayed = (differences == np.eye(4)[column.codes[leavers]]).all(axis=1)
    assert betrayed.mean() < 0.2


@pytest.mark.parametrize(
    "numbers",
    [
        np.random.default_rng(0).normal(1980, 12, COUNT),
        np.random.default_rng(0).lognormal(5, 3, COUNT),
        np.random.default_rng(0).normal(0, 1e-4, COUNT),
        np.where(PLACES % 20, 0, PLACES * 1.37),
    ],
)
def test_numbers_lie_in_the_ranges_that_name_them(numbers):
    column = of_numbers([*numbers[:-2], 987_654_321, np.nan])
    assert column.ordered and len(column.values) > 1 and column.codes[-1] == UNASSIGNED
    assert not any("987" in value for value in column.values)
    for code, value in enumerate(column.values):
        own, words = numbers[:-2][column.codes[:-2] == code], value.replace(",", "").split()
        assert len(own) >= FEWEST_USERS
        assert words[0] == "under" or own.min() >= float(words[0])
        assert words[-1] == "more" or own.max() < float(words[-1])
