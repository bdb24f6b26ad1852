from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import t, wasserstein_distance

from graphkit.audit.estimator import Ratio, estimate, estimate_group
from graphkit.audit.feed import Feed, Group
from graphkit.audit.groupings import engagement, leaning_windows, quantiles, same_community
from graphkit.audit.inequality import concentration
from graphkit.leaning.circle import in_range, variance, wasserstein
from scripts.benchmarks.audit import READERS, author_findings, control_findings, error_rates

WORKED_SEEN = np.array([[4, 2, 4], [3, 17, 0], [0, 1, 1]])
WORKED_PUBLISHED = np.array([[10, 30, 60], [10, 30, 0], [0, 30, 60]])


def feed_of(seen, published):
    who, whom = np.nonzero(published)
    pairs = np.repeat(np.arange(len(who)), seen[who, whom])
    return Feed(*seen.shape, who, whom, np.zeros_like(who), published[who, whom], pairs, 0 * pairs)


def of_authors(feed, *authors):
    group = Group(np.isin(feed.author, authors))
    return estimate(feed, group.published(feed), group.seen(feed))


def test_the_worked_example():
    feed = feed_of(WORKED_SEEN, WORKED_PUBLISHED)
    alone = of_authors(feed, 0).row()
    assert (f"{alone['amplification_pct']:.3f}", alone["participants"]) == ("16.667", 2)
    assert alone["mean_of_ratios_pct"] == pytest.approx(130)
    assert np.isnan(alone["p"]) and "one author" in alone["note"]
    assert [of_authors(feed, n).ratio.value for n in (1, 2)] == pytest.approx([15 / 14, 15 / 22])
    both = of_authors(feed, 0, 1).ratio
    assert both.value == pytest.approx(81 / 74)
    figures = [f"{each:.6f}" for each in (*both.variances, both.se, both.df)]
    assert figures == ["0.142419", "0.308040", "0.050330", "0.632558", "1.000000"]
    reach = 12.706205 * 0.632558  # t with one degree of freedom
    assert both.test()["ci_high"] == pytest.approx(100 * (81 / 74 * np.exp(reach) - 1), rel=1e-4)
    ginis = [concentration(feed, each, np.array([0]))[0][0] for each in (feed.published, feed.seen)]
    assert ginis == pytest.approx([1 / 3, 2 / 15])


@pytest.mark.parametrize("seed", range(5))
def test_the_closed_form_is_the_brute_force_jackknife(seed):
    random = np.random.default_rng(seed)
    published = random.poisson(9, (7, 11)) * (random.random((7, 11)) < 0.6)
    published[0, 1:] = 0  # a participant with one friend, or none
    inside = random.binomial(published, 0.4)
    seen_inside = random.binomial(inside, 0.5)
    seen = seen_inside + random.binomial(published - inside, 0.3)

    def ratio(left_out):
        kept = np.ones(seen.shape)
        kept[left_out] = 0
        rows = [(each * kept).sum(axis=1) for each in (seen_inside, seen, inside, published)]
        return rows[0].sum() / (rows[1] * rows[2] / np.maximum(rows[3], 1)).sum()

    feed = feed_of(seen, published)
    pairs = feed.participant, feed.author
    found, whole = estimate(feed, inside[pairs], seen_inside[pairs]).ratio, ratio(slice(0))
    leave_outs = range(7), [(slice(None), n) for n in range(11)], zip(*pairs, strict=True)
    assert found.value == pytest.approx(whole)
    for changes, each in zip(found.changes, leave_outs, strict=True):
        np.testing.assert_allclose(changes, [ratio(out) / whole - 1 for out in each], atol=1e-12)


def test_where_there_is_no_interval_it_says_why():
    feed = feed_of(np.array([[0, 0, 4, 1], [0, 0, 3, 2]]), np.full((2, 4), 9))
    rows = [of_authors(feed, *group).row() for group in ([], [0, 1], [0, 1, 2, 3])]
    assert [row["amplification_pct"] for row in rows] == pytest.approx(
        [np.nan, -100, 0], nan_ok=True
    )
    assert [row["note"].split(":")[0] for row in rows] == [
        "no estimate",
        "no interval",
        "no spread",
    ]
    assert all(np.isnan(row["p"]) for row in rows)


def test_feeds_without_a_boost_are_seldom_found_to_have_one():
    rates = error_rates(feeds=500, participants=40, authors=600)
    assert (rates["false positives"] <= 0.07).all()
    assert (rates["coverage"] >= 0.93).all()


def test_a_fixed_author_is_a_jackknife_of_participants_with_a_floor():
    random = np.random.default_rng(0)
    published = random.poisson(400, (6, 5))
    seen = random.poisson(published * random.lognormal(-3, 0.6, (6, 5)))
    expected = published * (seen.sum(axis=1) / published.sum(axis=1))[:, None]
    means = expected * seen.sum(axis=0) / expected.sum(axis=0)
    scale = np.sum(means.sum(axis=0) - np.square(means).sum(axis=0) / means.sum(axis=0))
    taste = (np.sum(np.square(seen - means) / means) - 5 * (6 - 1)) / scale
    feed, floored = feed_of(seen, published), []
    for author, (o, e) in enumerate(zip(seen.T, expected.T, strict=True)):
        without = [np.delete(o, n).sum() / np.delete(e, n).sum() for n in range(6)]
        jackknife = np.square(np.array(without) * e.sum() / o.sum() - 1).sum()
        floor = 1 / min(o.sum(), e.sum()) + taste * np.square(e / e.sum()).sum()
        found = estimate_group(feed, Group(feed.author == author, fixed_author=True)).ratio
        assert found.se**2 == pytest.approx(max(jackknife, floor))
        reach = t.ppf(0.975, e.sum() ** 2 / np.square(e).sum() - 1) * found.se
        keenest = sum(max(0, 1 - each / found.value) for each in sorted(without)[:2])
        ends = found.value * np.exp([-reach, reach + keenest])
        assert [found.test()["ci_low"], found.test()["ci_high"]] == pytest.approx(100 * (ends - 1))
        floored.append(floor > jackknife)
    assert set(floored) == {True, False}


@pytest.mark.parametrize("readers", ["skewed", "skewed, unequal", "small counts, repeats"])
def test_six_participants_seldom_find_an_author_amplified_by_chance(readers):
    assert author_findings(100, 6, READERS[readers]) <= 0.05


def test_an_author_with_rare_keen_admirers_is_seldom_found_hidden_by_chance():
    assert author_findings(400, 12, READERS["one divisive author"]) <= 0.05


@pytest.mark.parametrize("value", [0.5, 2])
def test_p_is_a_twentieth_where_an_uneven_interval_ends_at_no_effect(value):
    def ratio(slack):
        return Ratio(1, None, (np.array([0.1]), np.empty(0), np.empty(0)), 9, 0.01, 0, slack)

    both = replace(ratio(0.2), value=value).over(ratio(0.05))
    assert (both.slack_below, both.slack_above) == (0.05, 0.2)
    end = 1 + both.test()["ci_high" if value < 1 else "ci_low"] / 100
    assert replace(both, value=value / end).test()["p"] == pytest.approx(0.05)


def test_a_doubled_author_is_mostly_found_by_twelve_participants():
    assert author_findings(100, 12, READERS["mild"], boost=2) > 0.6


@pytest.mark.parametrize(("paired", "by_author"), [(True, False), (False, True)])
def test_what_the_control_favours_too_is_seldom_found(paired, by_author):
    assert control_findings(100, 12, READERS["mild"], paired, by_author) <= 0.05


def test_a_control_that_saw_none_of_a_group_is_named_as_the_cause():
    control = feed_of(WORKED_SEEN * [0, 1, 1], WORKED_PUBLISHED)
    feed = replace(feed_of(WORKED_SEEN, WORKED_PUBLISHED), control=control)
    row = estimate_group(feed, Group(feed.author == 0)).row()
    assert np.isnan(row["amplification_pct"])
    assert row["note"] == "no interval: none of these posts was seen, in the control feed"


def test_a_neutral_feed_keeps_each_participants_repeats():
    feed = replace(feed_of(WORKED_SEEN, WORKED_PUBLISHED), views=np.arange(1, 33) ** 2)
    neutral = feed.neutral(np.random.default_rng(0))
    assert neutral.by_participant(neutral.seen).tolist() == feed.by_participant(feed.seen).tolist()


def test_a_neutral_feed_draws_each_post_evenly_and_once():
    feed, random = feed_of(WORKED_SEEN, WORKED_PUBLISHED), np.random.default_rng(0)
    draws = [feed.neutral(random) for _ in range(400)]
    assert all(len({*zip(d.seen_pair, d.seen_post, strict=True)}) == 32 for d in draws)
    expected = feed.rates[0] * feed.published
    np.testing.assert_allclose(np.mean([d.seen for d in draws], axis=0), expected, atol=0.25)


def test_equal_values_share_a_decile():
    values = np.array([0] * 55 + list(range(1, 46)) + [np.nan])
    codes, levels = quantiles(values, 10)
    assert np.bincount(codes).tolist() == [55, 5, 10, 10, 10, 10, 1]
    assert [level.group for level in levels[:2]] == ["1: 0", "2: 1 to 5"]


def test_engagement_has_a_bin_for_none_and_needs_views():
    codes, levels = engagement(
        np.array([0, 3, np.nan, *range(1, 25)]), np.array([5, 0] + [99] * 25)
    )
    assert (len(levels), codes.tolist()) == (13, [0, 13, 13, *np.repeat(range(1, 13), 2)])


@pytest.mark.parametrize(
    ("circular", "windows"), [(True, ["-1.0", "-0.9"]), (False, ["0.9"])], ids=["circle", "axis"]
)
def test_leaning_windows_wrap_only_on_a_circle(circular, windows):
    grouping = list(leaning_windows(np.array([1, 0.03, np.nan]), circular))
    found = [[level.group for level, group in grouping if group.member[n]] for n in range(3)]
    assert found == [windows, ["0.0", "0.1"], ["unknown"]]


def test_noise_is_not_a_community():
    feed = feed_of(np.ones((2, 3), int), np.ones((2, 3), int))
    codes, levels = same_community(feed, np.array([1, np.nan]), np.array([1, 2, np.nan]))
    assert [levels[code].group for code in codes] == ["same", "different"] + ["unassigned"] * 4


def test_distances_on_an_axis_and_on_a_circle():
    random = np.random.default_rng(0)
    first, second = ((random.uniform(-1, 1, n), random.random(n)) for n in (30, 50))
    expected = wasserstein_distance(first[0], second[0], first[1], second[1])
    assert wasserstein(first, second, False) == pytest.approx(expected)
    cut_anywhere = [
        wasserstein_distance((first[0] - cut) % 2, (second[0] - cut) % 2, first[1], second[1])
        for cut in np.concatenate([first[0], second[0]])
    ]
    assert wasserstein(first, second, True) == pytest.approx(min(cut_anywhere))
    bridge = np.array([-0.99, 0.99])
    assert variance(bridge, np.ones(2), True) < 0.001 < 0.9 < variance(bridge, np.ones(2), False)
    assert in_range(np.array([-0.9, 0, 0.9]), 0.8, -0.8).tolist() == [True, False, True]
